"""The add-on in a real window. BH_SCREENSHOTS=docs/images also renews the manual's pictures."""

import os
import shutil
from pathlib import Path

from windowed import needs_a_window, run_in_a_window


@needs_a_window
def test_a_new_users_first_minutes(tmp_path):
    run_in_a_window(Path(__file__).with_name("window_tour.py"), tmp_path, tmp_path)
    if folder := os.environ.get("BH_SCREENSHOTS"):
        for picture in (*tmp_path.glob("panel*.png"), tmp_path / "viewport.jpg"):
            shutil.copy(picture, folder)
