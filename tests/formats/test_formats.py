"""Files and presets that earlier releases saved open whole, and keep their picture."""

import json
from pathlib import Path

import bpy
import props
import pytest
import scenes
from rigs import assert_alike, built, keys, run_elsewhere

from bh_lensing import presets, rig
from bh_lensing.rig.analysis.scene_features import summary, survey
from bh_lensing.rig.blender.stored import FORMAT_VERSION, VERSION
from bh_lensing.rig.editing.lifecycle import apply_preset, look_of
from bh_lensing.rig.generate.compositing import bloom
from bh_lensing.rig.model.holes import holes_in, settings_of

HERE = Path(__file__).parent
VERSIONS = sorted(int(path.stem) for path in HERE.glob("*.zip"))
# What format 1 lacks, and the values that keep its picture.
NEWER = dict.fromkeys(["doppler_opacity", "disk_clouds", "sky_foreground", "object_redshift"], 0)
NEWER |= {"milky_way_detail": 0, "radiometry": "BOLOMETRIC", "lamps": "SIMPLE"}


@pytest.fixture(scope="module", params=VERSIONS)
def sample(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(f"format {request.param}")
    run_elsewhere(HERE / "save_sample.py", str(request.param), folder)
    return folder


@pytest.fixture
def scene(sample):
    scenes.fresh()
    bpy.ops.wm.open_mainfile(filepath=str(sample / "sample.blend"))
    return bpy.context.scene


def assert_settings_kept(sample):
    saved = json.loads((sample / "settings.json").read_text())
    assert len(saved) == 2
    for name, then in saved.items():
        now = settings_of(bpy.data.objects[name])
        assert {key: now[key] for key in then} == pytest.approx(then)
        assert now.items() >= NEWER.items()


def test_every_earlier_format_has_its_code():
    assert set(range(1, FORMAT_VERSION)) | {1} <= set(VERSIONS)


def test_a_file_keeps_its_settings_and_picture(scene, sample):
    then, nodes = scenes.read(sample / "sample.exr"), built()
    assert then[..., :3].max() > 1
    (hole,) = holes_in(scene)
    assert_settings_kept(sample)
    assert set(keys(scene, hole)) <= ({"stale"} if hole[VERSION] < FORMAT_VERSION else set())
    assert_alike(scenes.render(scene), then)
    assert nodes == built()

    bpy.ops.bh_lensing.bake()
    assert nodes != built()
    assert hole["object_redshift"] == 0
    assert_settings_kept(sample)
    assert keys(scene, hole) == []
    # New nodes place their samples differently, so the noise is another.
    change = (scenes.render(scene) - then)[..., :3] / (0.5 + then[..., :3])
    assert abs(change).max() < 0.05 and abs(change).mean() < 0.005 and abs(change.mean()) < 1e-3


def test_a_glossy_material_asks_for_a_bake(scene):
    (hole,) = holes_in(scene)
    props.set_inputs(scene.objects["Cube"].active_material, Roughness=0.1)
    assert keys(scene, hole) == ["unfitted"]


def test_a_newer_value_asks_for_newer_nodes(scene):
    (hole,) = holes_in(scene)
    hole["object_redshift"] = 0.5
    assert keys(scene, hole) == ["stale"]
    rig.configure(hole, {"disk_clouds": 0.0})
    assert keys(scene, hole) == [] and hole["object_redshift"] == 0.5


def test_removing_its_holes_leaves_nothing_of_ours(scene):
    for one in reversed(bpy.data.scenes):
        rig.remove_hole(*holes_in(one))
    (world,) = bpy.data.worlds
    assert sorted(world.node_tree.nodes.keys()) == ["Background", "Noise Texture", "World Output"]
    assert not bpy.data.node_groups


def test_a_preset_gives_the_look_that_it_was_saved_from(scene, sample):
    then = json.loads((sample / "preset.json").read_text())["settings"]
    preset, look = presets.load(str(sample / "preset.json")), look_of(*holes_in(scene))
    assert json.loads(json.dumps(preset)).items() >= then.items()
    assert preset.items() >= NEWER.items()
    assert {name: look[name] for name in preset} == preset

    added = rig.add_hole(scene, {"model": "POLYNOMIAL"})
    assert [one["object_redshift"] for one in holes_in(scene)] == [0, 1]
    apply_preset(added, preset)
    assert added["object_redshift"] == 0


def test_a_preset_brings_the_bloom_that_it_was_saved_with(sample):
    scene = scenes.fresh()
    hole = rig.add_hole(scene, {"model": "POLYNOMIAL", "bloom": True})
    now = presets.load(str(presets.save("Now", look_of(hole), sample)))
    apply_preset(hole, presets.load(str(sample / "preset.json")) | {"model": "POLYNOMIAL"})
    assert bloom.bloom_node(scene).type == "GLARE"
    apply_preset(hole, now)
    assert bloom.bloom_node(scene).type == "GROUP"


def test_scenery_has_the_checksum_that_files_from_1_1_hold():
    """With another, they would be rebuilt unasked at their first render."""
    scene = scenes.fresh()
    scenes.add(scene, model="POLYNOMIAL")
    props.before_camera(scene, props.principled(Alpha=0), 1, 2)
    assert summary(scene, survey(scene, lenses_objects=True)) == "69752643"
