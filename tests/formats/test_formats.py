"""Files and presets that earlier releases saved open whole, and keep their picture."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import bpy
import props
import pytest
import scenes
from rigs import assert_alike, built, keys, run_elsewhere

from bh_lensing import presets, rig
from bh_lensing.errors import UserError
from bh_lensing.parameters import defaults
from bh_lensing.rig.blender.animation_copy import describe_keys, keyed_curves
from bh_lensing.rig.blender.blocks import building
from bh_lensing.rig.blender.stored import FORMAT_VERSION, VERSION
from bh_lensing.rig.editing.lifecycle import apply_preset, look_of
from bh_lensing.rig.generate.compositing import bloom
from bh_lensing.rig.model.holes import holes_in, settings_of

HERE = Path(__file__).parent
# What 1.0 lacks, and the values that keep its picture.
ABSENT = dict.fromkeys(["doppler_opacity", "disk_clouds", "sky_foreground", "object_redshift"], 0)
ABSENT |= {"milky_way_detail": 0, "jet_structure": 0, "radiometry": "BOLOMETRIC"}


class Sample(NamedTuple):
    release: str
    folder: Path

    @property
    def blend(self):
        return str(self.folder / "sample.blend")

    def settings(self, name):
        saved = json.loads((self.folder / "settings.json").read_text())[name]
        saved.pop("lamps", None)
        return ABSENT | saved


@pytest.fixture(scope="module", params=sorted(path.stem for path in HERE.glob("*.zip")))
def sample(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(f"release {request.param}")
    run_elsewhere(HERE / "save_sample.py", request.param, folder)
    return Sample(request.param, folder)


@pytest.fixture
def scene(sample):
    scenes.fresh()
    bpy.ops.wm.open_mainfile(filepath=sample.blend)
    return bpy.context.scene


def assert_settings_kept(sample, *holes):
    for hole in holes:
        then, now = sample.settings(hole.name), settings_of(hole)
        assert {name: now[name] for name in then} == pytest.approx(then)


def assert_as_unlit(scene, sample):
    """New nodes place their samples differently, so it takes many for the noise to go.

    They also draw clouds otherwise, and would leave out the detail that is finer than a pixel.
    """
    rig.configure(*holes_in(scene), {"disk_clouds": 0.0})
    scenes.unfiltered(scene)
    scene.frame_set(5)
    scene.render.use_compositing, scene.cycles.samples = False, 256
    then, now = scenes.read(sample.folder / "unlit.exr"), scenes.render(scene)
    change = (now - then)[..., :3] / (0.5 + then[..., :3])
    assert abs(change).max() < 0.04 and abs(change).mean() < 0.002 and abs(change.mean()) < 5e-4


def animation_of(scene):
    (hole,) = holes_in(scene)
    keyed = hole, scene.world.node_tree, bloom.bloom_node(scene).id_data
    drivers = [(one.data_path, one.driver.expression) for one in hole.animation_data.drivers]
    return [describe_keys(keyed_curves(one)) for one in keyed], drivers


def test_a_file_renders_as_saved_until_it_is_baked(scene, sample, tmp_path):
    then, nodes = scenes.read(sample.folder / "lit.exr"), built()
    assert then[..., :3].max() > 1
    (hole,), (odd,) = holes_in(scene), holes_in(bpy.data.scenes["Switches"])
    animation = animation_of(scene)
    assert all(animation[0]) and animation[1] == [('["disk_time"]', "frame * 3")]
    assert_settings_kept(sample, hole, odd)
    assert keys(scene, hole) == ["older"]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"))
    assert_alike(scenes.render(scene), then)
    assert nodes == built()
    assert not scene.eevee.use_raytracing and scene.cycles.adaptive_min_samples == 0

    bpy.ops.bh_lensing.bake()
    assert nodes != built()
    assert (hole[VERSION], odd[VERSION]) == (FORMAT_VERSION, int(sample.release[0]))
    assert "lamps" not in hole.bh_lensing and hole.visible_camera
    assert_settings_kept(sample, hole, odd)
    assert animation_of(scene) == animation
    assert keys(scene, hole) == []
    assert_as_unlit(scene, sample)


def fetch(way, scene, sample, path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    with building():  # or the bloom would go with the hole
        bpy.data.objects.remove(*holes_in(scene))
        way(directory=f"{sample.blend}/Object/", filename="Black Hole")
    (hole,) = holes_in(scene)
    assert_settings_kept(sample, hole)
    return hole


def test_an_appended_hole_is_converted(scene, sample, tmp_path):
    hole = fetch(bpy.ops.wm.append, scene, sample, tmp_path / "shot.blend")
    assert keys(scene, hole) == []
    assert hole[VERSION] == FORMAT_VERSION and hole.visible_camera
    assert len(keyed_curves(hole)) == 2 and len(hole.animation_data.drivers) == 1


def test_a_linked_hole_keeps_its_picture_with_no_add_on(scene, sample, tmp_path):
    hole = fetch(bpy.ops.wm.link, scene, sample, tmp_path / "shot.blend")
    hole.library.reload()
    assert_settings_kept(sample, *holes_in(scene))
    bpy.ops.wm.save_mainfile()
    then = scenes.read(sample.folder / "lit.exr")
    if sample.release >= "2":  # its shells are built anew in the linking file, with today's clouds
        saved, then = then, scenes.render(scene)
        assert then[..., :3].mean() == pytest.approx(saved[..., :3].mean(), rel=0.1)
    with scenes.without_the_add_on():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
        assert_alike(scenes.render(bpy.context.scene), then)


def test_an_override_takes_only_what_it_can_save(sample):
    scenes.fresh()
    with bpy.data.libraries.load(sample.blend, link=True) as (_, fetched):
        fetched.objects = ["Black Hole"]
    bpy.data.collections.new("Linked").objects.link(fetched.objects[0])  # or 5.3 overrides nothing
    hole = fetched.objects[0].override_create()
    rig.configure(hole, {"disk_dust": 0.125})
    assert hole["disk_dust"] == 0.125
    if sample.release == "1.0":
        with pytest.raises(UserError, match="Bake 'Black Hole' in its own file"):
            rig.configure(hole, {"sky_foreground": 0.5})


def test_a_file_that_is_open_before_the_add_on(sample):
    scenes.fresh()
    with scenes.without_the_add_on():
        bpy.ops.wm.open_mainfile(filepath=sample.blend)
    assert_settings_kept(sample, *holes_in(bpy.context.scene))
    assert bpy.data.scenes["Footage"].bh_lensing_footage.tint == (sample.release != "1.0")


def test_an_edit_that_old_nodes_miss_is_told(scene, sample):
    (hole,), nodes = holes_in(scene), built()
    props.set_inputs(scene.objects["Cube"].active_material, Roughness=0.1)
    hole["object_redshift"] = 0.5
    assert keys(scene, hole) == ["stale" if sample.release == "1.0" else "older"]
    assert nodes == built()
    rig.configure(hole, {"model": "POLYNOMIAL", "disk": "NONE", "lens_objects": False})
    assert not {"stale", "older"} & set(keys(scene, hole)) and hole["object_redshift"] == 0.5


@pytest.mark.slow
def test_a_launch_brings_the_nodes_that_shift_its_light(scene, sample):
    (hole,) = holes_in(scene)
    rig.launch(scene, [scene.objects["Cube"]], speed=0)
    assert hole[VERSION] == FORMAT_VERSION


def test_removing_its_holes_leaves_nothing_of_ours(scene):
    with bpy.context.temp_override(scene=bpy.data.scenes["Footage"]):
        bpy.ops.bh_lensing.remove_footage()
    for name in "Switches", "Scene":
        rig.remove_hole(*holes_in(bpy.data.scenes[name]))
    (world,) = bpy.data.worlds
    assert sorted(world.node_tree.nodes.keys()) == ["Background", "Noise Texture", "World Output"]
    assert len(keyed_curves(world.node_tree)) == 1
    assert not bpy.data.node_groups


def test_a_preset_gives_the_look_that_it_was_saved_from(scene, sample):
    path = sample.folder / "preset.json"
    then = json.loads(path.read_text())["settings"]
    preset, look = presets.load(str(path)), look_of(*holes_in(scene))
    kept = {name: then[name] for name in then.keys() - {"lamps", "flare"}}
    assert json.loads(json.dumps(defaults() | preset)).items() >= (ABSENT | kept).items()
    assert {name: look[name] for name in preset} == preset

    added = rig.add_hole(scenes.fresh(), {"model": "POLYNOMIAL"})
    apply_preset(added, preset | {"model": "POLYNOMIAL"})
    assert added["object_redshift"] == preset["object_redshift"] != 1
    assert added.bh_lensing.star_field == "RANDOM"


@pytest.mark.parametrize("header", [{}, {"version": 1}])
def test_a_preset_written_by_hand_takes_the_defaults(tmp_path, header):
    settings = {"spin": 0.5, "lamps": "SIMPLE", "flare": False, "companion": {"lamps": "SIMPLE"}}
    (tmp_path / "old.json").write_text(json.dumps(header | {"settings": settings}))
    assert presets.load("old", tmp_path) == {"spin": 0.5, "companion": {}}


@pytest.mark.skipif(
    not (bpy.app.binary_path and shutil.which("xvfb-run")), reason="needs an executable and Xvfb"
)
def test_a_window_opens_it_and_undoes_with_no_rebuild(sample):
    blender = [bpy.app.binary_path, "--factory-startup", "--python-exit-code", "1"]
    script = ["--python", HERE / "open_in_window.py", "--", sample.blend]
    unset = ("EGL_PLATFORM", "WAYLAND_DISPLAY")
    done = subprocess.run(
        ["xvfb-run", "-a", "timeout", "300", *blender, *script],
        env={name: value for name, value in os.environ.items() if name not in unset},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
