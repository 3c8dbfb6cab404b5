"""Compare the light models: a table of error and cost, plots of paths, and a contact sheet."""

import importlib.util
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import UserError
from ..files import free_name
from ..solver.models import integrator_choices, model_choices
from . import options

_FOLDER = Path("comparison")
_STEP = 0.1  # coarse, so that the integrators differ visibly


def _cases() -> dict[str, tuple[str, dict[str, float | str]]]:
    """Label and settings, by the name that --models takes."""
    cases: dict[str, tuple[str, dict[str, float | str]]] = {
        name: (label, {"model": name}) for name, (label, _) in model_choices().items()
    }
    cases["KERR"] = "Kerr, spin 0.9", {"model": "KERR", "spin": 0.9}
    for name, (label, _) in integrator_choices().items():
        if name != "EXACT":
            cases[name] = f"{label}, step {_STEP}", {"integrator": name, "step_size": _STEP}
    return cases


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--out", type=Path, help=f"a folder ({_FOLDER}, or a free name)")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")
    parser.add_argument(
        "--models",
        nargs="+",
        type=str.upper,
        choices=_cases(),
        metavar="NAME",
        help=f"models, or integrators of the exact one, from {', '.join(_cases())} (all)",
    )
    parser.add_argument(
        "--distance", type=options.number(8, 1000), default=20.0, help="of the camera, in M (20)"
    )
    parser.add_argument(
        "--size", type=options.size, default=(240, 160), metavar="WxH", help="a picture (240x160)"
    )
    parser.add_argument(
        "--samples", type=options.whole_number(2, 4096), default=16, help="a pixel (16)"
    )


def run(arguments: Namespace) -> None:
    if importlib.util.find_spec("matplotlib") is None:
        raise UserError("compare needs matplotlib, which this Python lacks: use the pip package")
    from .compare_job import compare

    cases = dict(_cases()[name] for name in arguments.models or _cases())
    folder = arguments.out or (_FOLDER if arguments.overwrite else free_name(_FOLDER))
    compare(
        cases, folder, arguments.distance, arguments.size, arguments.samples, arguments.overwrite
    )
