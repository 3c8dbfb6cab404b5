"""Put a black hole in front of a picture or an image sequence, with no render."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

from .. import parameters
from ..errors import UserError
from ..files import check_outputs
from ..imaging.job import lens_files
from ..imaging.lens import ImageLens
from ..imaging.reading import PIXEL_LIMIT
from ..imaging.sequence import pair_frames
from ..optics.plate import OUTSIDE
from .console import print_names

_PROJECTIONS = ("flat", "panorama")
_SECTIONS = ("Light Model", "Observer")
_OTHERS = ("spin", "radiometry", "throat_length", "lensing_width")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"Pictures may have up to {PIXEL_LIMIT // 10**6} megapixels."
    add = parser.add_argument
    add("input", metavar="IN", type=Path, help="a picture, or a sequence such as shot_####.png")
    add("output", metavar="OUT", type=Path, help="a .png, .jpg, .tif, .hdr or .exr to write")
    add(
        "--distance",
        metavar="M",
        type=_number("--distance", 0, 1e8),
        default=20.0,
        help="from the camera to the hole, whose horizon is at 2 (default: 20)",
    )
    add(
        "--projection",
        type=str.lower,
        choices=_PROJECTIONS,
        help="of the input (default: an equirectangular panorama if it is 2:1, else flat)",
    )
    add("--view", type=str.lower, choices=_PROJECTIONS, help="of the output (default: the input's)")
    add(
        "--position",
        nargs=2,
        metavar=("X", "Y"),
        type=_number("--position", -10, 10),
        default=(0.5, 0.5),
        help="of the hole in the frame, from 0 0 at the lower left to 1 1 (default: 0.5 0.5)",
    )
    add(
        "--fov",
        metavar="DEGREES",
        type=_number("--fov", 0.001, 179),
        default=60.0,
        help="horizontal field of view of a flat picture (default: 60)",
    )
    add("--size", metavar="WxH", type=_size, help="of the output (default: the input's)")
    add(
        "--zoom",
        type=_number("--zoom", 0.01, 1e4),
        default=1.0,
        help="magnifies the frame about the hole (default: 1)",
    )
    models = ", ".join(parameters.PARAMETERS["model"].choices).lower()
    add("--model", help=f"how light bends: {models} (default: the first)")
    add("--spin", help="from -0.998 to 0.998; any but 0 chooses kerr")
    for name, effect in ("tilt", "towards the camera"), ("roll", "anticlockwise"):
        add(
            f"--{name}",
            metavar="DEGREES",
            type=_number(f"--{name}", -360, 360),
            default=0.0,
            help=f"turns the upright spin axis {effect}",
        )
    leaving = parser.add_mutually_exclusive_group()
    leaving.add_argument(
        "--outside",
        type=str.lower,
        choices=[name.lower() for name in OUTSIDE if name != "PANORAMA"],
        default="clamp",
        help="what a ray that leaves a flat picture shows (default: clamp)",
    )
    leaving.add_argument(
        "--fallback", metavar="FILE", type=Path, help="a panorama for such rays to show instead"
    )
    add("--far-sky", metavar="FILE", type=Path, help="a panorama of a wormhole's other side")
    add("--st-map", metavar="FILE", type=Path, help="also write the remap, as a 32-bit EXR")
    add("--overwrite", action="store_true", help="replace files that exist")
    add(
        "--set",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="an option of the light model, or of the observer; may be repeated",
    )


def run(arguments: argparse.Namespace) -> None:
    lens = ImageLens(
        distance=arguments.distance,
        projection=arguments.projection and arguments.projection.upper(),
        view=arguments.view and arguments.view.upper(),
        position=tuple(arguments.position),
        field_of_view=arguments.fov,
        size=arguments.size,
        zoom=arguments.zoom,
        tilt=arguments.tilt,
        roll=arguments.roll,
        outside="PANORAMA" if arguments.fallback else arguments.outside.upper(),
        settings=_settings(arguments),
    )
    frames = pair_frames(arguments.input, arguments.output)
    sources, targets = zip(*frames, (arguments.fallback, arguments.st_map), strict=True)
    check_outputs(
        filter(None, targets), filter(None, (*sources, arguments.far_sky)), arguments.overwrite
    )
    for path in lens_files(frames, lens, arguments.fallback, arguments.st_map, arguments.far_sky):
        print_names(path)


def _settings(arguments: argparse.Namespace) -> dict[str, float | str]:
    given = {name.strip(): value for name, _, value in (s.partition("=") for s in arguments.set)}
    for name in ("model", "spin"):
        if getattr(arguments, name) is not None:
            given[name] = getattr(arguments, name)
    settings = parameters.checked(given)
    for name in settings:
        if parameters.PARAMETERS[name].section not in _SECTIONS and name not in _OTHERS:
            raise UserError(f"{name} has no effect on a picture, which is only bent and tinted")
    return settings


def _number(name: str, low: float, high: float) -> Callable[[str], float]:
    return parameters.Parameter(name, name, 0.0, "", limits=(low, high)).check


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*([1-9][0-9]{0,8})\s*[xX]\s*([1-9][0-9]{0,8})\s*", text)
    if match is None:
        raise UserError(f"--size is a width and a height, such as 1920x1080, not '{text}'")
    return int(match[1]), int(match[2])
