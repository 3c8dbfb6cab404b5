"""`render --resume` carries on one render, and never joins two."""

import shutil
from pathlib import Path

import bpy
import pytest
from commands import contents, expected_area, listing, refusal, render, shadow_area

from bh_lensing.cli import render_job, scenes


@pytest.mark.parametrize(
    ("first", "second", "named"),
    [
        ("", "--size 16x16", "--size was 32x32, and is now 16x16"),
        ("", "--samples 2", "--samples was 1, and is now 2"),
        ("", "--fps 30", "--fps was 12, and is now 30"),
        ("--distance 20", "--distance 30", "--distance was 20.0, and is now 30.0"),
        ("--shot orbit", "--shot plunge", "--shot was orbit, and is now plunge"),
        ("--shot orbit", "--shot orbit --length 9", "--length was 3, and is now 9"),
        ("--set mass=2", "", "mass was 2.0, and is now not given"),
    ],
)
def test_other_options_are_refused_by_name(shot, capfd, first, second, named):
    assert render(shot, *first.split(), "--frames", 1, "-o", "#.png") == 0
    said = refusal(capfd, shot, *second.split(), "--frames", "1-2", "-o", "#.png", "--resume")
    assert f"another render: {named}." in said


def test_another_preset_is_refused(capfd):
    words = "--preset", "bare", "--size", "8x8", "--samples", 1, "-o", "#.png", "--frames"
    assert render(*words, 1) == 0
    assert "disk was NONE" in refusal(capfd, *words, "1-2", "--resume", "--set", "disk=thin")
    assert render(*words, "1-2", "--resume", "--set", "disk=none", "--elevation", 6.5) == 0


def test_a_changed_scene_or_sky_is_refused(shot, capfd):
    def sky(side):
        bpy.data.images.new("Sky", side, side).save(filepath=str(Path("sky.png").absolute()))

    shutil.copy(shot, "a.blend")
    words = "a.blend", "--world", "sky.png", "-o", "#.png"
    sky(4)
    assert render(*words, "--frames", 1) == 0
    sky(400)
    assert "another render: the content of 'sky.png' differs." in refusal(capfd, *words, "--resume")
    scenes.open_scene(shot).camera.location.x += 1
    scenes.save_scene(Path("a.blend"))
    assert "the content of the .blend differs" in refusal(capfd, *words, "--resume")


def test_each_frame_has_its_own_record(shot, capfd):
    assert render(shot, "--frames", 1, "-o", "#.png") == 0
    assert render(shot, "--frames", 2, "-o", "#.png", "--samples", 2) == 0
    assert "'1.png' is of another" in refusal(
        capfd, shot, "-o", "#.png", "--resume", "--samples", 2
    )
    assert "'2.png' is of another" in refusal(capfd, shot, "-o", "#.png", "--resume")


def test_frames_with_no_record_are_checked_by_size(shot, capfd):
    assert render(shot, "--frames", 1, "-o", "1.png") == 0
    assert "was 32x32" in refusal(capfd, shot, "-o", "#.png", "--resume", "--size", "16x16")


def test_a_video_is_resumed_by_the_same_command_and_no_other(shot, capfd, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    words = shot, "-o", "a.mp4", "--save-blend", "a.blend"
    with monkeypatch.context() as patch:
        patch.setattr(render_job, "encode_video", interrupt)
        assert render(*words) == 130
    Path("a.mp4.frames/0003.png").unlink()
    assert "--size was" in refusal(capfd, *words, "--resume", "--size", "16x16")
    assert render(*words, "--resume") == 0
    assert listing() == ["a.blend", "a.mp4"]
    assert bpy.data.movieclips.load(str(Path("a.mp4").absolute())).frame_duration == 3


def test_with_no_name_the_latest_render_is_resumed(shot):
    assert render(shot, "--frames", "1-2") == 0
    earlier = contents()
    assert render(shot, "--frames", "1-2", "--samples", 2) == 0
    assert render(shot, "--frames", "1-3", "--samples", 2, "--resume") == 0
    assert shadow_area("black_hole-2_0003.png") == expected_area(1.5)
    assert len(listing()) == 5 and earlier.items() < contents().items()
