"""Chooses a sub-command and runs it.

A sub-command is a module of this package with `add_arguments(parser)` and `run(arguments)`. The
first line of its docstring is its help. All are imported for `--help`, so they import bpy, and
anything else that is slow or optional, inside `run`.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from ..errors import UserError, message_of

_COMMANDS = ("render", "lens_image", "compare")
_REFUSED = 2
_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see {self.prog} --help)")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="bh-lensing", description="Renders black holes with Blender.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    parser.set_defaults(run=lambda _: parser.print_help())
    for name in _COMMANDS:
        module = import_module(f".{name}", __package__)
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(name.replace("_", "-"), help=summary, description=summary)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command line and returns its exit status."""
    try:
        arguments = _parser().parse_args(argv)
        arguments.run(arguments)
    except (UserError, OSError) as error:
        print("bh-lensing: error:", *message_of(error).splitlines(), file=sys.stderr)
        return _REFUSED
    except ModuleNotFoundError as error:  # in a distribution's Blender, which has no wheels
        print(f"bh-lensing: error: This Python lacks {error.name}: install it", file=sys.stderr)
        return _REFUSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except SystemExit as finished:  # how argparse ends --help
        return int(finished.code or 0)
    return 0
