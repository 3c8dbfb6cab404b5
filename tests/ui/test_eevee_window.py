"""EEVEE's lens in a real window."""

from pathlib import Path

from props import thorough
from windowed import needs_a_window, run_in_a_window


@thorough
@needs_a_window
def test_the_viewport_lenses_from_any_view_and_lets_clicks_through(tmp_path, monkeypatch):
    (shaders := tmp_path / "shaders").mkdir()
    monkeypatch.setenv("MESA_SHADER_DUMP_PATH", str(shaders))
    run_in_a_window(Path(__file__).with_name("eevee_tour.py"), tmp_path, tmp_path)
