"""Finds or fetches the Python that bpy needs. Like run.py, this runs on any Python from 3.6."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

_VERSION = "3.13"
# Some distributions ship a Python without ensurepip, which cannot make an environment.
_PROBE = (
    "import ensurepip, sys; print(sys.executable);"
    "sys.exit(None if sys.version_info[:2] == (3, 13) else 'it is ' + sys.version.split()[0])"
)
_failures = []  # of the commands that were tried


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def find_python(cache: Path) -> str:
    """The path of a Python 3.13. One that has to be fetched goes under `cache`."""
    for source in (_installed, _from_uv, _from_conda_forge):
        for command in source(cache):
            executable = _output(*command, "-c", _PROBE)
            if executable:
                return executable
    advice = f"Could not find or fetch Python {_VERSION}: install it, and run this again"
    sys.exit("\n".join([*_failures, advice]))


def _installed(cache: Path) -> "Iterator[list[str]]":
    yield [sys.executable]
    yield [f"python{_VERSION}"]
    yield ["py", f"-{_VERSION}"]
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    for version in sorted(pyenv.glob(f"versions/{_VERSION}.*"), reverse=True):
        yield [str(version / "bin/python")]


def _from_uv(cache: Path) -> "Iterator[list[str]]":
    print(f"Fetching Python {_VERSION} with uv", file=sys.stderr)
    uv = ["uv"]
    if not shutil.which("uv"):
        uv = [str(python_in(cache / "uv")), "-m", "uv"]
        _output(sys.executable, "-m", "venv", str(cache / "uv"))
        _output(uv[0], "-m", "pip", "install", "uv")
    _output(*uv, "python", "install", "--no-bin", _VERSION)
    found = _output(*uv, "python", "find", "--no-project", "--system", _VERSION)
    if found:
        yield [found]


def _from_conda_forge(cache: Path) -> "Iterator[list[str]]":
    prefix = cache / "conda"
    for conda in filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))):
        print(f"Fetching Python {_VERSION} from conda-forge", file=sys.stderr)
        python = prefix / ("python.exe" if os.name == "nt" else "bin/python")
        if not python.exists():
            channel = ["--override-channels", "--channel", "conda-forge"]
            _output(conda, "create", "--yes", "-p", str(prefix), *channel, f"python={_VERSION}")
        yield [str(python)]


def _output(*command: str) -> str:
    """What the command prints, or nothing if it is missing or fails."""
    # uv writes UTF-8, and so must Python, which on Windows would use the local code page.
    variables = dict(os.environ, PYTHONIOENCODING="utf-8:surrogateescape")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    try:
        done = subprocess.run(
            command, env=variables, encoding="utf-8", errors="surrogateescape", **pipes
        )
    except OSError as error:
        _failures.append(f"{command[0]}: {error.strerror}")
        return ""
    if done.returncode:
        _failures.append(f"{command[0]}: {done.stderr.strip() or f'status {done.returncode}'}")
        return ""
    return done.stdout.strip()
