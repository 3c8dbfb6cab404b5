"""Presets and their files, shots, and the binary's orbit."""

import json
import math

import bpy
import numpy as np
import pytest
import scenes
from bpy_extras.object_utils import world_to_camera_view
from rigs import contents, keys, quick

from bh_lensing import presets, rig
from bh_lensing.errors import UserError
from bh_lensing.rig.analysis.readouts import measure
from bh_lensing.rig.editing import lifecycle, shots
from bh_lensing.rig.model.holes import holes_in, settings_of
from bh_lensing.rig.model.ramp import stops_of

TEXT = json.dumps({"version": 1, "settings": {"spin": 0.5, "disk": "THIN"}}, indent=2)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(presets, "user_folder", lambda: tmp_path)
    return tmp_path


def test_a_look_is_saved_applied_and_deleted(scene, folder):
    name, ramp = "Mon trou noir é 黑洞 v1.2", ((0.25, (1.0, 0.0, 0.0)), (0.75, (0.0, 0.0, 2.0)))
    hole = quick(scene, disk_colour="RAMP", ramp=ramp, disk_seed=7, disk_dust=0.1, bloom=True)
    look = settings_of(hole)
    bpy.ops.bh_lensing.save_preset(name=name)

    scene = scenes.fresh()
    hole = quick(scene, mass=3.0, disk_density=9)
    bpy.ops.bh_lensing.apply_preset(preset=name)
    assert settings_of(hole) == look | {"mass": 3.0}
    assert stops_of(hole) == ramp
    assert lifecycle.look_of(hole)[presets.BLOOM]
    assert keys(scene, hole) == []
    bpy.ops.bh_lensing.delete_preset(preset=name)
    assert not list(folder.iterdir())
    with pytest.raises(RuntimeError, match="not a preset that you saved"):
        bpy.ops.bh_lensing.delete_preset(preset="bare")


def test_a_name_in_another_case_is_the_same_preset(folder):
    presets.save("Mine", {"spin": 0.1})
    with pytest.raises(UserError, match=r"Mine\.json' exists"):
        presets.save("MINE", {"spin": 0.2})
    assert presets.load("mine") == {"spin": 0.1}
    presets.save("MINE", {"spin": 0.2}, overwrite=True)
    for stray in ("._Mine.json", "bare.json", "notes.txt"):
        (folder / stray).write_text("")
    assert presets.names() == [*presets.BUILT_IN, "Mine"]
    assert presets.load("mine") == {"spin": 0.2}


@pytest.mark.parametrize("name", ["", " ", "../up", "a:b", ".hid", "a\nb", "NUL", "Bare", "x" * 61])
def test_unfit_names_are_refused(folder, name):
    with pytest.raises(UserError, match="name"):
        presets.save(name, {})
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.replace("0.5", '"0.5"').replace("THIN", " thin").replace(": 1", ': "1"').encode(),
    ],
)
def test_files_as_editors_save_them(folder, saved):
    (folder / "Mine.JSON").write_bytes(saved)
    for name in ("Mine", str(folder / "Mine.JSON")):
        assert presets.load(name) == {"spin": 0.5, "disk": "THIN"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "line 1"),
        ("[" * 100000, ""),
        (TEXT.replace("0.5", "0,5"), "line 4"),
        (TEXT.replace("0.5", '"0,5"'), "spin is a number"),
        (TEXT.replace("0.5", '0.5, "spin": 0.1'), "'spin' is given twice"),
        (TEXT.replace("0.5", "NaN"), "spin must be"),
        (TEXT.replace('"THIN"', "null"), "'disk' is null"),
        (TEXT.replace("spin", "spinn"), "did you mean 'spin'"),
        (TEXT.replace(": 1", f": {presets.FORMAT_VERSION + 1}"), "newer bh_lensing"),
        ('{"spin": 0.5}', 'no "settings"'),
        ('{"settings": {"ramp": [[0.5, [1, NaN, 1]]]}}', "stops"),
        ('{"settings": {"companion": 3}}', "set of parameters"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_bad_file_is_named_with_its_fault(folder, text, cause):
    (folder / "Bad.json").write_text(text)
    with pytest.raises(UserError, match=f"'Bad.json'.*{cause}"):
        presets.load("Bad")


def _film(scene, hole):
    """The camera's distance in M, and the hole's place in the frame, on each frame."""
    distances, places = [], []
    for frame in range(scene.frame_start, scene.frame_end + 2):
        scene.frame_set(frame)
        distances.append(measure(scene, hole).camera)
        places.append(world_to_camera_view(scene, scene.camera, hole.matrix_world.translation))
    return np.array(distances), np.array(places)


def test_shots_follow_the_hole(scene, capfd):
    scene.frame_start, scene.frame_end = 11, 30
    hole = scenes.add(scene, mass=0.2)
    hole.location, hole.rotation_euler, hole.scale = (5, 6, 7), (1, 0, 2), (3, 3, 3)
    for name in [one for one in shots.SHOTS if one != "FLY_THROUGH"]:
        bpy.ops.bh_lensing.add_shot(shot=name)
        distances, places = _film(scene, hole)
        if name == "PLUNGE":
            assert (np.diff(distances[:-1]) < 0).all()
            assert distances[0] > 30 > 2 > distances[-1]
        else:
            assert distances.min() > 12
            assert np.abs(places[:, :2] - 0.5).max() < 0.1
        if name == "ORBIT":
            last = scene.camera.matrix_world.copy()
            scene.frame_set(scene.frame_start)
            np.testing.assert_allclose(scene.camera.matrix_world, last, atol=1e-4)
        assert keys(scene, hole) == []

    hole["spin"] = 0.9
    bpy.ops.bh_lensing.add_shot(shot="PLUNGE")
    assert 0.57 < _film(scene, hole)[0].min() < 1.43, "between the two horizons"
    assert keys(scene, hole) == []
    assert "Dependency cycle" not in "".join(capfd.readouterr())

    before = contents()
    scene.timeline_markers.new("Cut").camera = scene.camera
    for name, cause in (("orbit", "Markers"), ("dolly", "no shot 'dolly'")):
        with pytest.raises(UserError, match=cause):
            shots.add_shot(scene, hole, name)
    assert contents() == before


def test_a_binary_keeps_keplers_law_and_is_filmed_from_outside(scene, capfd):
    before = contents()
    quick(scene, mass=2.0, companion={"mass": 0.5})
    first, second = holes_in(scene)
    assert second["mass"] == 1.0

    def apart(frame):
        scene.frame_set(frame)
        one, other = first.matrix_world.translation, second.matrix_world.translation
        assert (2 * one + other).length < 1e-4
        return other - one

    for scene.render.fps, speed in ((24, 12.0), (60, 100.0)):
        rig.configure(first, {"disk_speed": speed})
        time = 100 / scene.render.fps * speed * first["mass"]
        turn = math.sqrt(3 / apart(0).length ** 3) * time
        assert apart(0).xy.angle_signed(apart(100).xy) == pytest.approx(-turn, rel=1e-3)

    scene.frame_end = 12
    camera = shots.add_shot(scene, first, "orbit")
    for hole in (first, second):
        assert np.abs(_film(scene, hole)[1][:, :2] - 0.5).max() < 0.5
    assert "Dependency cycle" not in "".join(capfd.readouterr())
    for hole in (first, second):
        rig.remove_hole(hole)
    assert contents() == before | {("objects", camera.name)}
