"""Getting Python 3.13, from programs that the test makes."""

import runpy
from pathlib import Path

import pytest

SCRIPT = str(Path(__file__).parents[1] / "tools/python313.py")


@pytest.fixture
def make_with(tmp_path, monkeypatch):
    for variable in ("PATH", "PYENV_ROOT"):
        monkeypatch.setenv(variable, str(tmp_path))

    def make(programs):
        for name, script in programs.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)
        runpy.run_path(SCRIPT)["make_environment"](tmp_path / "environment", tmp_path / "cache")

    return make


def test_a_search_that_fails_tells_what_went_wrong(make_with, capfd):
    with pytest.raises(SystemExit, match=r"Python 3\.13: install it"):
        make_with({"uv": "echo the disk is full; exit 1", "mamba": "echo no network; exit 1"})
    out, err = capfd.readouterr()
    assert "the disk is full" in err and "no network" in err and not out


def test_uv_sees_pyenvs_python_before_its_shim(make_with, capfd):
    real = "versions/3.13.2/bin/python3.13"
    make_with({"uv": "python3.13", "python3.13": "exit 127", real: "echo found"})
    assert capfd.readouterr().err == "found\n"


def test_conda_forge_serves_where_uv_cannot(make_with, tmp_path, capfd):
    make_with({"uv": "exit 1", "cache/conda/bin/python": 'echo "$@"'})
    assert f"-m venv --clear {tmp_path / 'environment'}" in capfd.readouterr().err
