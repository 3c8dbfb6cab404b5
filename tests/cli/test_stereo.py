"""`render` of a scene with Stereoscopy on."""

import math
from pathlib import Path

import bpy
import numpy as np
import pytest
from commands import listing, pixels, refusal, render

from bh_lensing.cli import scenes

# Parallel eyes, each 3 M to the side of a hole that is 20 M away, in 32 pixels and 55 degrees.
PARALLAX = 16 * (3 / 20) / math.tan(math.radians(27.5))


def stereo(shot, views_format="INDIVIDUAL", file_format="PNG", change=lambda render: None):
    scene = scenes.open_scene(shot)
    eyes, settings = scene.camera.data.stereo, scene.render.image_settings
    eyes.convergence_mode, eyes.pivot, eyes.interocular_distance = "PARALLEL", "CENTER", 6
    scene.render.use_multiview = True
    settings.file_format, settings.views_format = file_format, views_format
    settings.stereo_3d_format.display_mode = "SIDEBYSIDE"
    change(scene.render)
    scenes.save_scene(Path("3d/shot.blend"))
    return "3d/shot.blend"


def assert_eyes(left, right):
    offsets = [np.nonzero(eye.max(axis=-1) < 0.3)[1].mean() - 15.5 for eye in (left, right)]
    assert offsets == pytest.approx([PARALLAX, -PARALLAX], abs=0.7)


def first_frame(video):
    scene = scenes.empty_scene()
    clip = bpy.data.movieclips.load(str(Path(video).absolute()))
    assert clip.frame_duration == 3
    scenes.set_quality(scene, size=clip.size)
    scene.sequence_editor_create().strips.new_movie("A", clip.filepath, 1, 1)
    scenes.save_scene(Path("played/player.blend"))
    assert render("played/player.blend", "-o", f"played/{video}.png") == 0
    return pixels(f"played/{video}.png")


@pytest.mark.parametrize("saved", [("INDIVIDUAL", "PNG"), ("MULTIVIEW", "OPEN_EXR")])
def test_each_eye_gets_a_file(shot, capfd, saved):
    blend = stereo(shot, *saved)
    capfd.readouterr()
    assert render(blend, "-o", "a.b.png") == 0
    assert capfd.readouterr().out.split() == listing()[1:] == ["a.b_L.png", "a.b_R.png"]
    assert_eyes(pixels("a.b_L.png"), pixels("a.b_R.png"))
    Path("a.b_L.png").unlink()
    assert "'a.b_R.png' exists" in refusal(capfd, blend, "-o", "a.b.png")


def test_one_image_holds_both_eyes_side_by_side(shot):
    assert render(stereo(shot, "STEREO_3D"), "-o", "a.jpg") == 0
    assert listing() == ["3d", "a.jpg"]
    assert_eyes(*np.hsplit(pixels("a.jpg"), 2))


def test_one_exr_holds_both_views(shot):
    assert render(stereo(shot, "MULTIVIEW", "OPEN_EXR"), "-o", "a.exr") == 0
    assert listing() == ["3d", "a.exr"]
    header = Path("a.exr").read_bytes()
    assert b"left" in header and b"right" in header


def test_any_views_get_their_own_suffixes(shot):
    def three_views(render):
        render.views_format, render.views["right"].use = "MULTIVIEW", False
        render.views.new("top").camera_suffix = "_T"
        bpy.context.scene.camera.name = "Camera_L"

    assert render(stereo(shot, change=three_views), "-o", "a.png") == 0
    assert listing() == ["3d", "a_L.png", "a_T.png"]


def test_a_sequence_is_resumed_from_a_frame_with_one_eye(shot):
    blend = stereo(shot)
    assert render(blend, "--frames", "1-2", "-o", "f/#.png") == 0
    Path("f/2_R.png").unlink()
    kept = Path("f/2_L.png").stat().st_ino
    assert render(blend, "-o", "f/#.png", "--resume") == 0
    assert listing("f") == [f"{frame}_{eye}.png" for frame in (1, 2, 3) for eye in "LR"]
    assert Path("f/2_L.png").stat().st_ino == kept
    assert_eyes(pixels("f/2_L.png"), pixels("f/2_R.png"))


def test_each_eye_gets_a_video(shot):
    assert render(stereo(shot), "-o", "a.mp4") == 0
    assert listing() == ["3d", "a_L.mp4", "a_R.mp4"]
    assert_eyes(first_frame("a_L.mp4"), first_frame("a_R.mp4"))


def test_one_video_holds_both_eyes_side_by_side(shot):
    assert render(stereo(shot, "STEREO_3D"), "-o", "a.mp4") == 0
    assert listing() == ["3d", "a.mp4"]
    assert_eyes(*np.hsplit(first_frame("a.mp4"), 2))


def test_a_stereo_image_with_one_eye_is_refused(shot, capfd):
    blend = stereo(shot, "STEREO_3D", change=lambda r: setattr(r.views["left"], "use", False))
    assert "needs the views 'left' and 'right'" in refusal(capfd, blend)
