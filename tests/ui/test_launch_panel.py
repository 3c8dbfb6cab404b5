from pathlib import Path

import pytest
from windowed import needs_a_window, run_in_a_window


@pytest.mark.slow
@needs_a_window
def test_a_launch_is_dragged_deleted_and_undone(tmp_path):
    run_in_a_window(Path(__file__).with_name("launch_tour.py"), tmp_path, tmp_path)
