"""`bh-lensing compare`."""

from pathlib import Path

import numpy as np
import pytest

from bh_lensing.cli.main import main


def test_compare_writes_a_table_and_three_figures(tmp_path):
    image = pytest.importorskip("matplotlib.image")
    models = "--models", "newtonian", "polynomial", "kerr"
    assert main(["compare", *models, "--size", "24x16", "--samples", "2", "-o", str(tmp_path)]) == 0

    lines = (tmp_path / "models.md").read_text("utf-8").splitlines()[2:]
    newtonian, polynomial, kerr = (line.strip("| ").split(" | ") for line in lines)
    # From 20 M, Newtonian steering captures where b = r sin(alpha) exp(1 / r) is e.
    shadow = np.degrees(np.arcsin(np.exp(1 - 1 / 20) / 20)) - 14.269
    assert float(newtonian[1].removesuffix("°")) == pytest.approx(shadow, abs=2e-3)
    assert polynomial[:2] == ["Polynomial", "+0.000°"]
    assert kerr[:2] == ["Kerr, spin 0.9", "exact"]
    for name in ("paths", "deflection", "models"):
        coloured = np.ptp(image.imread(tmp_path / f"{name}.png")[..., :3], axis=-1) > 0.1
        assert coloured.sum() > 200


def test_compare_says_when_matplotlib_is_missing(monkeypatch, capsys):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    assert main(["compare"]) == 2
    assert "needs matplotlib" in capsys.readouterr().err


def test_compare_replaces_no_file_unasked(capfd):
    pytest.importorskip("matplotlib")
    words = ["compare", "--models", "polynomial", "--size", "8x8", "--samples", "2"]
    table = Path("comparison/models.md")
    table.parent.mkdir()
    table.write_text("mine")
    assert main([*words, "-o", "comparison"]) == 2
    assert "add --overwrite" in capfd.readouterr().err
    assert main(words) == 0
    assert "Polynomial" in Path("comparison-2/models.md").read_text("utf-8")
    assert table.read_text() == "mine"
    assert main([*words, "--overwrite"]) == 0
    assert "Polynomial" in table.read_text("utf-8")
