"""The search for Python 3.13, among programs that the test makes."""

import runpy
import sys
from pathlib import Path

import pytest

SCRIPT = str(Path(__file__).parents[1] / "tools/python313.py")


def test_a_search_that_fails_tells_what_went_wrong(tmp_path, monkeypatch):
    for name, complaint in (("python3.13", "no ensurepip"), ("uv", "the disk is full")):
        (tmp_path / name).write_text(f"#!/bin/sh\necho {complaint} >&2\nexit 1\n")
        (tmp_path / name).chmod(0o755)
    for variable in ("PATH", "PYENV_ROOT"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setattr("sys.executable", str(tmp_path / "gone"))
    with pytest.raises(SystemExit, match=r"(?s)gone: No such.*no ensurepip.*disk is full.*install"):
        runpy.run_path(SCRIPT)["find_python"](tmp_path)


def test_a_path_survives_another_code_page(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    output = runpy.run_path(SCRIPT)["_output"]
    assert output(sys.executable, "-c", "print('C:/Ren\\xe9e')") == "C:/Renée"
