"""The command line's options and output names, which need no Blender."""

import os
from pathlib import Path

import pytest

from bh_lensing.cli import options
from bh_lensing.cli.console import quiet_blender
from bh_lensing.cli.destination import Destination
from bh_lensing.errors import UserError
from bh_lensing.files import check_outputs, whole_file


@pytest.mark.parametrize(
    ("out", "frames", "names"),
    [
        ("a.png", "7", ["a.png"]),
        ("a.png", "9-10", ["a_0009.png", "a_0010.png"]),
        ("#1/take#2_##.exr", "9-101x92", ["#1/take#2_09.exr", "#1/take#2_101.exr"]),
        ("{a}%s\\1###.PNG", "7", ["{a}%s\\1007.PNG"]),
        ("a.mp4", "3", ["a.mp4.frames/0003.png"]),
    ],
)
def test_frames_are_numbered(out, frames, names):
    images = Destination(Path(out)).images(options.frames(frames))
    assert list(images.values()) == [Path(name) for name in names]


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_under_another_name(tmp_path, link):
    sky, alias = tmp_path / "sky.png", tmp_path / "alias.png"
    sky.touch()
    link(sky, alias)
    with pytest.raises(UserError, match="is an input"):
        check_outputs([alias], [sky], overwrite=True)


def test_an_input_is_known_through_a_folder_that_is_yet_to_be_made(tmp_path):
    (tmp_path / "sky.png").touch()
    with pytest.raises(UserError, match="is an input"):
        check_outputs([tmp_path / "new/../sky.png"], [tmp_path / "sky.png"], overwrite=True)


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "frame.png"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert [(one, one.read_text()) for one in tmp_path.iterdir()] == [(path, "old")]


def test_only_blenders_complaints_are_passed_on(capfd):
    with quiet_blender():
        os.write(1, b"00:01.250  render           | Saved: 'a.png'\n")
        os.write(1, b"00:01.500  cycles           | ERROR Out of SVM stack space\n" * 2)
    assert capfd.readouterr() == ("", "bh-lensing: warning: Out of SVM stack space\n")
