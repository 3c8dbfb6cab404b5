"""Makes an environment of the Python that bpy needs. Like run.py, this runs on any from 3.6."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

_VERSION = "3.13"


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def make_environment(folder: Path, cache: Path) -> None:
    """With pip in it. The tools that have to be fetched go under `cache`."""
    for make in (_with_uv, _with_conda):
        try:
            return make(folder, cache)
        except (OSError, subprocess.CalledProcessError) as error:
            print(error, file=sys.stderr)
    sys.exit(f"Could not find or fetch Python {_VERSION}: install it, and run this again")


def _with_uv(folder: Path, cache: Path) -> None:
    """uv finds a Python, or downloads one."""
    uv = shutil.which("uv") or _install_uv(cache / "uv")
    # It sees only pyenv's shims, and the shim of a version that is not selected stops it.
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    path = os.pathsep.join(
        [*map(str, pyenv.glob(f"versions/{_VERSION}.*/bin")), *os.get_exec_path()]
    )
    _run(uv, "venv", "--no-project", "--clear", "--seed", "--python", _VERSION, folder, PATH=path)


def _install_uv(folder: Path) -> Path:
    python = python_in(folder)
    _run(sys.executable, "-m", "venv", folder)
    install = python, "-m", "pip", "install", "--quiet"
    if sys.version_info < (3, 8):  # noqa: UP036
        _run(*install, "pip==21.3.1")  # its own may not know uv's wheels
    _run(*install, "--ignore-requires-python", "uv")  # only its executable is used
    return python.with_name("uv")


def _with_conda(folder: Path, cache: Path) -> None:
    """For a network that reaches conda-forge, but not uv's downloads."""
    conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda") or "conda"
    prefix = cache / "conda"
    python = prefix / ("python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        channel = "--override-channels", "--channel", "conda-forge"
        _run(conda, "create", "--yes", "--quiet", "-p", prefix, *channel, f"python={_VERSION}")
    _run(python, "-m", "venv", "--clear", folder)


def _run(*command: "str | Path", **variables: str) -> None:
    """Standard output is kept for the command that the user asked for."""
    environment = dict(os.environ, **variables)
    subprocess.run([*map(str, command)], env=environment, stdout=sys.stderr, check=True)
