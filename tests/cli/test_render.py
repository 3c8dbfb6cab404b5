"""`bh-lensing render`, called as a user would call it."""

import math
import os
import re
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import bpy
import numpy as np
import pytest
import worlds
from commands import expected_area, listing, pixels, render, shadow_area
from scenes import ball

from bh_lensing.cli import progress, scenes
from bh_lensing.rig.model.holes import holes_in

TINY = ["--size", "32x32", "--samples", "1"]


def test_with_no_options_a_disk_is_rendered_quietly(capfd):
    assert render(*TINY) == 0
    picture, (out, err) = pixels("black_hole.png"), capfd.readouterr()
    assert picture.max() > 0.6 > 0.2 > np.median(picture[:6])
    assert out == "black_hole.png\n"
    assert "1.0/1 frames" in err and err.count("\n") == 1
    assert listing() == ["black_hole.png"]


def test_a_panorama_is_lensed_and_the_scene_saved(shot):
    sky = bpy.data.images.new("Sky", 4, 4)
    sky.pixels = [1.0, 0.0, 0.0, 1.0] * 16
    sky.save(filepath=str(Path("sky.png").absolute()))
    out = "穴 {blend_name} 'é'/a.exr"
    options = "--preset", "bare", "--world", "sky.png", "--set", "mass=3", "--distance", 20
    assert render(*options, *TINY, "-o", out, "--save-blend", "new/a.blend") == 0
    assert shadow_area(out) == expected_area(1)
    assert pixels(out)[0, 0] == pytest.approx([1, 0, 0], abs=1e-3)

    assert render("new/a.blend", "-o", "again.exr") == 0
    assert pixels("again.exr") == pytest.approx(pixels(out))
    before = Path("sky.png").read_bytes()
    assert render("new/a.blend", "-o", "sky.png", "--overwrite") == 2
    assert Path("sky.png").read_bytes() == before


def test_a_blend_keeps_its_own_range_and_keys(shot):
    before = shot.read_bytes()
    assert render(shot, "-o", "f##.png") == 0
    assert listing() == ["f01.png", "f02.png", "f03.png"]
    assert [shadow_area(name) for name in listing()] == [*map(expected_area, (0.5, 1, 1.5))]
    assert shot.read_bytes() == before


def test_set_overrides_a_keyed_value(shot):
    assert render(shot, "--frames", 3, "--set", "mass=0.75", "-o", "a.png") == 0
    assert shadow_area("a.png") == expected_area(0.75)


def test_the_camera_is_placed_in_the_holes_frame(shot):
    scene = scenes.open_scene(shot)
    (hole,) = holes_in(scene)
    hole.location, hole.rotation_euler, hole.scale = (1, 2, 3), (math.pi / 2, 0, 0), (4, 4, 4)
    scene.timeline_markers.new("Cut", frame=1).camera = scene.camera
    scenes.save_scene(Path("turned.blend"))
    assert render("turned.blend", "--distance", 10, "--elevation", 30, "--azimuth", 90) == 0
    place = bpy.context.scene.camera.matrix_world.translation
    assert tuple(place) == pytest.approx((1 + 10 * 3**0.5, 2 - 10, 3), abs=1e-4)
    assert shadow_area("black_hole.png") == expected_area(2)


@pytest.mark.parametrize("name", ["a #{b}.mp4", "a.webm"])
def test_a_video_holds_every_frame(shot, name):
    assert render(shot, "-o", name) == 0
    assert listing() == [name]
    scene = bpy.context.scene
    strip = scene.sequence_editor_create().strips.new_movie("A", str(Path(name).absolute()), 1, 1)
    assert strip.fps == pytest.approx(12)
    scenes.save_scene(Path("player.blend"))
    assert render("player.blend", "--frames", "1-4", "-o", "played/#.exr") == 0
    areas = [shadow_area(f"played/{frame}.exr") for frame in (1, 2, 3, 4)]
    assert areas == [*map(expected_area, (0.5, 1, 1.5)), 32 * 32]


def test_old_frames_are_kept_or_replaced_only_when_asked(shot, capfd):
    Path("1.png").write_text("done")
    Path("2.png").touch()
    assert render(shot, "-o", "#.png") == 2
    assert "--resume" in capfd.readouterr().err
    assert render(shot, "-o", "#.png", "--resume") == 0
    assert Path("1.png").read_text() == "done"
    assert shadow_area("2.png") == expected_area(1)
    assert render(shot, "-o", "#.png", "--overwrite") == 0
    assert shadow_area("1.png") == expected_area(0.5)


@pytest.mark.skipif(bool(bpy.app.binary_path), reason="needs the bpy wheel")
@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_render_is_resumed(shot, blow, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    arguments = [shot, "-o", "###.png", "--frames"]
    command = [sys.executable, "-m", "bh_lensing", "render", *arguments, "3-999"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if re.search(r" (?![01]\.)\d+\.0/997", line))
        process.send_signal(blow)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == -blow

    last = 4 + len(list(Path().glob("*.png")))
    assert render(*arguments, f"3-{last}", "--resume") == 0
    assert listing() == [f"{frame:03}.png" for frame in range(3, last + 1)]
    assert all(shadow_area(name) == expected_area(1.5) for name in listing())


def test_a_shot_spans_the_length_whichever_frames_are_rendered(shot):
    assert render(shot, "--shot", "orbit", "--length", 8, "--frames", "4-5") == 0
    assert listing() == ["black_hole_0004.png", "black_hole_0005.png"]
    x, y, _ = bpy.context.scene.camera.matrix_world.translation.normalized()
    assert abs(x) < 1e-3 and y > 0.9  # half way round, from -Y


PLAIN = "--set", "model=POLYNOMIAL", "--set", "disk=NONE", "--set", "sky=WORLD", "--no-render"


def test_a_merger_is_the_same_whichever_part_is_rendered():
    assert render("--preset", "merger", *PLAIN, "--frames", "61-64") == 0
    scene = bpy.context.scene
    scene.frame_set(1)
    assert holes_in(scene)[0].parent["distance"] == pytest.approx(11)
    scene.frame_set(64)
    assert holes_in(scene)[0].parent["distance"] > 6


def test_a_presets_place_in_the_sky_is_behind_the_hole():
    assert render("--preset", "m87", *PLAIN, "--azimuth", 30, "--elevation", 0) == 0
    (hole,) = holes_in(bpy.context.scene)
    assert math.degrees(hole["sky_right_ascension"]) == pytest.approx(187.7 - 30.8, abs=0.1)
    assert render("--preset", "m87", *PLAIN, "--azimuth", 30, "--set", "sky_declination=1") == 0
    assert holes_in(bpy.context.scene)[0]["sky_declination"] == 1


def test_the_camera_backs_away_from_a_wide_disk():
    scene, _ = scenes.preset_scene({"disk": "NONE", "sky": "WORLD", "disk_outer": 45, "mass": 2})
    assert scene.camera.location.length == pytest.approx(200)


def test_a_missing_denoiser_is_a_warning(shot, capfd, monkeypatch):
    scenes.open_scene(shot).cycles.use_denoising = True
    scenes.save_scene(Path("denoised.blend"))
    monkeypatch.setattr("_cycles.with_openimagedenoise", False)
    assert render("denoised.blend", "--frames", 3) == 0
    assert "no denoiser" in capfd.readouterr().err
    assert shadow_area("black_hole.png") == expected_area(1.5)


@pytest.fixture
def gpus(monkeypatch):
    """What Cycles is told that the machine has, beside its processor."""
    import _cycles

    cpu, found = _cycles.available_devices("NONE")[0], []

    def available(kind):
        return [cpu, *((name, kind, name, *cpu[3:]) for name, its in found if its == kind)]

    monkeypatch.setattr(_cycles, "available_devices", available)
    monkeypatch.setattr(_cycles, "get_device_types", lambda: (True, True) + (False,) * 4)
    preferences = bpy.context.preferences.addons["cycles"].preferences
    yield found
    preferences.compute_device_type = "NONE"
    preferences.devices.clear()


def test_a_device_is_enabled_or_refused_with_those_that_there_are(shot, gpus, capfd):
    gpus += [("First", "CUDA"), ("Second", "CUDA")]
    for kind, cause in (("optix", "finds no OPTIX device"), ("METAL", "built for no METAL")):
        assert render(shot, "--device", kind) == 2
        said = capfd.readouterr().err
        assert cause in said and "CPU (" in said and "CUDA (First), CUDA (Second)" in said
    assert render(shot, "--device", "CUDA", "--no-render", "--save-blend", "gpu.blend") == 0
    preferences = bpy.context.preferences.addons["cycles"].preferences
    assert (bpy.context.scene.cycles.device, preferences.get_num_gpu_devices()) == ("GPU", 2)
    assert not preferences.has_multi_device()
    assert render("gpu.blend", "--device", "CPU", "--frames", 3) == 0
    assert bpy.context.scene.cycles.device == "CPU"
    assert shadow_area("black_hole.png") == expected_area(1.5)


def _sequence(image, node):
    image.source, node.image_user.frame_duration = "SEQUENCE", 3


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda *_: Path("sky_01.png").unlink(), "'Sky' is missing"),
        (lambda *_: Path("sky_01.png").write_text("junk"), "'Sky' cannot be read"),
        (lambda _, node: setattr(node, "image", None), "no image"),
        (_sequence, "sky_03.png"),
    ],
)
def test_a_lost_sky_is_refused_before_any_frame_is_touched(shot, capfd, spoil, cause):
    node = scenes.open_scene(shot).world.node_tree.nodes["Environment Texture"]
    for name in ("sky_01.png", "sky_02.png"):
        bpy.data.images.new(name, 4, 4).save(filepath=str(Path(name).absolute()))
    node.image = scenes.load_image(Path("sky_01.png"))
    node.image.name = "Sky"
    spoil(node.image, node)
    scenes.save_scene(Path("lost.blend"))
    Path("1.png").write_text("done")
    assert render("lost.blend", "-o", "#.png", "--overwrite") == 2
    assert cause in capfd.readouterr().err
    assert Path("1.png").read_text() == "done"
    if spoil is _sequence:
        assert render("lost.blend", "--frames", 2) == 0
        assert not re.search("warning|error", capfd.readouterr().err)


def test_a_lost_texture_is_a_warning_before_the_first_frame(shot, capfd):
    scenes.open_scene(shot)
    tree = ball((0, 0, 0), 1, bpy.data.materials.new("Hull")).active_material.node_tree
    image = bpy.data.images.new("Paint", 1, 1)
    image.source, image.filepath = "FILE", "//paint.png"
    texture = worlds.out(tree, "TexImage", image=image)
    tree.links.new(texture, tree.nodes["Material Output"].inputs[0])
    scenes.save_scene(Path("ship.blend"))
    assert render("ship.blend", "--no-render") == 0
    assert "warning: The material Hull's image 'Paint' is missing" in capfd.readouterr().err


@pytest.mark.parametrize("verbose", [(), ("--verbose",)])
def test_a_shader_that_overflows_fails_the_render(shot, capfd, verbose):
    scenes.open_scene(shot)
    tree = ball((0, 0, 0), 5, bpy.data.materials.new("Vast")).active_material.node_tree
    tree.links.new(worlds.greedy(tree, 90), tree.nodes["Material Output"].inputs[0])
    scenes.save_scene(Path("vast.blend"))
    assert render("vast.blend", *verbose) == 2
    out, err = capfd.readouterr()
    assert "'Vast' overflows Cycles' stack" in err
    assert ("SVM stack" in out) == bool(verbose)
    assert listing() == ["vast.blend"]


def test_a_video_is_made_in_its_own_folder(shot):
    """A file that is moved in keeps the access that it was made with: on Linux, its group."""
    if os.name == "nt" or os.geteuid():
        pytest.skip("needs the right to give a folder to another group")
    os.chown(".", -1, 4242)
    Path().chmod(0o2775)
    assert render(shot, "--frames", 1, "-o", "a.mp4") == 0
    assert Path("a.mp4").stat().st_gid == 4242


def test_a_problem_is_a_warning(shot, capfd):
    assert render(shot, "--distance", 1, "--no-render") == 0
    assert "horizon" in capfd.readouterr().err.partition("warning:")[2]
    assert listing() == []


def test_a_scene_without_a_camera_is_refused(shot, capfd):
    scene = scenes.open_scene(shot)
    bpy.data.objects.remove(scene.camera)
    scenes.save_scene(Path("blind.blend"))
    assert render("blind.blend") == 2
    assert "no camera" in capfd.readouterr().err


def test_one_of_several_holes_must_be_named(shot, capfd):
    assert render(shot, "--preset", "bare", "--no-render", "--save-blend", "two.blend") == 0
    first, second = (hole.name for hole in holes_in(bpy.context.scene))
    change = "two.blend", "--set", "disk_seed=5", "--no-render"
    assert render(*change) == 2
    assert f"--hole one of {first}, {second}" in capfd.readouterr().err
    assert render(*change, "--hole", second) == 0
    assert [bpy.data.objects[name]["disk_seed"] for name in (first, second)] == [0, 5]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--preset nope", "no preset 'nope'"),
        ("gargantua", "use --preset"),
        ("--set mas=2", "did you mean 'mass'"),
        ("--set mass=-1", "mass must be from"),
        ("--set mass", "NAME=VALUE"),
        ("--size 100", "WIDTHxHEIGHT"),
        ("--size 0x0", "must be from 4"),
        ("--size 65536x65536", "at most as many pixels as 16384x16384"),
        ("--frames 1-1000000", "at most 100000 frames"),
        ("--device tpu", "invalid choice: 'TPU'"),
        ("SHOT --device cpu --engine eevee", "add --engine cycles"),
        ("SHOT --length 1000000 -o #.png", "choose some with --frames"),
        ("SHOT --size 20000x4 -o a.webp", "at most 16383 pixels a side"),
        ("SHOT --size 20000x4 -o a.mp4", "at most 16384 pixels a side"),
        ("--samples 1.5", "whole number"),
        ("--distance nan", "give a number"),
        ("--frames 9-3", "ends before it starts"),
        ("--frames 1-3x0", "must be from 1"),
        ("--shot orbit --fov 30", "leave out --fov"),
        ("--hole A", "cannot go with a preset"),
        ("--wat", "unrecognized arguments: --wat"),
        ("-o a.gif", "end its name in .png"),
        ("--save-blend a.txt", "end its name in .blend"),
        ("--world junk.blend", "Cannot read 'junk.blend'"),
        ("missing.blend", "no file 'missing.blend'"),
        ("junk.blend", "Cannot open 'junk.blend'"),
        ("SHOT --save-blend SHOT", "is an input"),
        ("SHOT -o junk.blend/a.png", "no folder"),
        ("SHOT -o a.mp4 --size 33x32", "even width and height"),
        ("SHOT --hole Nope", "no hole 'Nope'"),
        ("SHOT --shot nope", "no shot 'nope'"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(shot, capfd, arguments, cause):
    Path("junk.blend").write_text("junk")
    assert render(*(shot if word == "SHOT" else word for word in arguments.split())) == 2
    last_line = capfd.readouterr().err.splitlines()[-1]
    assert last_line.startswith("bh-lensing: error: ") and cause in last_line
    assert listing() == ["junk.blend"]


def test_on_a_terminal_the_bar_moves_within_a_frame(shot, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setattr(progress, "tqdm", partial(progress.tqdm, mininterval=0))
    assert render(shot, "--frames", "1-2", "--samples", 4) == 0
    counts = [*map(float, re.findall(r"([\d.]+)/2 frames", capsys.readouterr().err))]
    assert counts[-1] == 2 and any(1 < count < 2 for count in counts)


@pytest.mark.parametrize(
    ("media_type", "file_format", "name", "magic"),
    [
        ("IMAGE", "JPEG2000", "a.JPEG", b"JFIF"),
        ("IMAGE", "PNG", "a.tiff", b"II*"),
        ("VIDEO", "FFMPEG", "a.webp", b"WEBP"),
        ("MULTI_LAYER_IMAGE", "OPEN_EXR_MULTILAYER", "a.exr", b"Combined"),
    ],
)
def test_the_name_decides_the_format(shot, media_type, file_format, name, magic):
    settings = scenes.open_scene(shot).render.image_settings
    settings.media_type, settings.file_format = media_type, file_format
    scenes.save_scene(Path("a.blend"))
    assert render("a.blend", "-o", name) == 0
    assert magic in Path(name).read_bytes()
