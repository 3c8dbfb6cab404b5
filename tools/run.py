"""Runs the project from a checkout, first getting Python 3.13 and bpy if it has to.

  python3 tools/run.py render [...]             or any other bh-lensing command
  python3 tools/run.py test [...]               pytest, in the bpy wheel
  python3 tools/run.py test -m quick            only the tests that need no render
  python3 tools/run.py test --blender PATH      pytest, in that Blender
  python3 tools/run.py lint                     ruff and mypy
  python3 tools/run.py build [...]              tools/build_extension.py
  python3 tools/run.py python [...]             the environment's Python

--bpy 5.3, before the command, chooses another release of the wheel. All that is fetched is kept
in the checkout's .cache folder. This script itself runs on any Python from 3.6.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from python313 import make_environment, python_in

_CHECKOUT = Path(__file__).resolve().parents[1]
_CACHE = _CHECKOUT / ".cache"
_LIBRARIES = "libegl1 libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1"


def _environment(release: str, extra: str = "") -> str:
    """The Python of an environment that has this checkout, bpy and one of our extras."""
    folder = _CACHE / f"bpy-{release}"
    python = str(python_in(folder))
    if not (folder / "created").exists() or not Path(python).exists():
        print(f"Setting up Python 3.13 and bpy {release} in {folder}", file=sys.stderr)
        make_environment(folder, _CACHE)
        (folder / "created").touch()

    stamp = folder / f"installed-{extra or 'base'}"
    wanted = os.fsencode(_CHECKOUT) + (_CHECKOUT / "pyproject.toml").read_bytes()
    if not stamp.exists() or stamp.read_bytes() != wanted:
        project = f".[{extra}]" if extra else "."
        install = [python, "-m", "pip", "install", "--quiet", f"bpy=={release}.*", "-e", project]
        subprocess.run(install, cwd=_CHECKOUT, stdout=sys.stderr, check=True)
        if subprocess.call([python, "-c", "import bpy"]):
            sys.exit(f"bpy does not load. On Debian or Ubuntu: apt install {_LIBRARIES}")
        stamp.write_bytes(wanted)
    return python


def _test(release: str, arguments: "list[str]") -> int:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--blender")
    options, rest = parser.parse_known_args(arguments)
    if options.blender:
        blender = shutil.which(options.blender)
        if not blender:
            sys.exit(f"There is no Blender executable at {options.blender}")
        rest = [
            "-p",
            "pytest-blender",
            "--blender-executable",
            str(Path(blender).absolute()),
            *rest,
        ]
        rest += ["--", "--factory-startup", "--python-exit-code", "1"]
    else:  # most of a small render is compiling, on one core
        rest = ["--numprocesses", "auto", "--maxprocesses", "8", "--dist", "worksteal", *rest]
    pytest = [_environment(release, "test"), "-m", "pytest", *rest]
    # Blender reads this as it starts, before any conftest can keep it out of the user's profile.
    with tempfile.TemporaryDirectory() as profile:
        variables = dict(os.environ, BLENDER_USER_RESOURCES=profile, OPENBLAS_NUM_THREADS="1")
        return subprocess.call(pytest, cwd=_CHECKOUT, env=variables)


def _lint(release: str) -> int:
    python = _environment(release, "lint")
    checks = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"])
    return max(abs(subprocess.call([python, "-m", *check], cwd=_CHECKOUT)) for check in checks)


def _become(*command: str) -> int:
    """Hands over this process, so that a signal sent to it reaches the render."""
    if os.name == "nt":  # where exec returns to the shell at once
        return subprocess.call(command)
    os.execv(command[0], command)


def main() -> int:
    parser = argparse.ArgumentParser(usage=argparse.SUPPRESS, description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("--bpy", choices=("5.2", "5.3"), default="5.2", help=argparse.SUPPRESS)
    parser.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.command:
        parser.print_help()
        return 0
    command, *rest = options.command
    if command == "test":
        return _test(options.bpy, rest)
    if command == "lint":
        return _lint(options.bpy)
    programs = {"python": [], "build": [str(_CHECKOUT / "tools/build_extension.py")]}
    program = programs.get(command, ["-m", "bh_lensing", command])
    return _become(_environment(options.bpy), *program, *rest)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"Set-up failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
