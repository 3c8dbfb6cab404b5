"""Render a still, a range of frames or a video, from a preset or a .blend."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from . import options
from .viewpoint import Viewpoint


def add_arguments(parser: ArgumentParser) -> None:
    scene = parser.add_argument_group("the scene")
    scene.add_argument("blend", nargs="?", type=Path, metavar="SCENE.blend", help="a saved scene")
    scene.add_argument(
        "--preset", help="a preset's name or .json file. With a .blend, adds a hole at its cursor"
    )
    scene.add_argument(
        "--set",
        action="append",
        default=[],
        type=options.assignment,
        metavar="NAME=VALUE",
        help="a parameter of the hole, such as spin=0.9. May be repeated",
    )
    scene.add_argument("--hole", metavar="NAME", help="which hole, if the .blend has several")
    scene.add_argument("--world", type=Path, metavar="IMAGE", help="a panorama to use as the sky")

    camera = parser.add_argument_group("the camera", "Any of these replaces a .blend's own camera.")
    camera.add_argument("--shot", help="a moving camera: orbit, fly-by, plunge or fly-through")
    camera.add_argument(
        "--distance", type=options.number(0.5, 1e6), help="in M (40, or more to fit the gas)"
    )
    for name, reader, meaning in (
        ("elevation", options.number(-90, 90), "degrees above the disk"),
        ("azimuth", options.number(-360, 360), "degrees round the spin axis"),
        ("roll", options.number(-360, 360), "degrees about the line of sight"),
        ("fov", options.number(0.4, 170), "degrees across the frame"),
    ):
        camera.add_argument(
            f"--{name}", type=reader, help=f"{meaning} ({getattr(Viewpoint, name):g})"
        )

    quality = parser.add_argument_group("quality", "A .blend has its own defaults.")
    quality.add_argument("--size", type=options.size, metavar="WxH", help="in pixels (960x540)")
    quality.add_argument("--samples", type=options.whole_number(1, 2**24), help="a pixel (8)")
    quality.add_argument("--engine", type=str.lower, choices=("cycles", "eevee"), help="(cycles)")
    quality.add_argument(
        "--device",
        type=str.upper,
        choices=("CPU", "CUDA", "OPTIX", "HIP", "METAL", "ONEAPI"),
        help="Cycles renders on every device of this kind (CPU)",
    )
    quality.add_argument(
        "--length", type=options.whole_number(1, 10**6), help="of the scene and a shot (120 frames)"
    )
    quality.add_argument("--fps", type=options.whole_number(1, 1000), help="frames a second (24)")

    output = parser.add_argument_group("output")
    output.add_argument(
        "-o",
        "--out",
        type=Path,
        help="an image, frames such as shot/####.exr, or a video (black_hole.png, or a free name)",
    )
    output.add_argument(
        "--frames",
        type=options.frames,
        metavar="RANGE",
        help="12, 1-48 or 1-48x2 (the current frame for an image, or else the scene's range)",
    )
    output.add_argument("--resume", action="store_true", help="keep the frames that are done")
    output.add_argument("--overwrite", action="store_true", help="replace files that exist")
    output.add_argument("--save-blend", type=Path, metavar="FILE", help="save the scene too")
    output.add_argument("--no-render", action="store_true", help="only check and save the scene")
    output.add_argument("--verbose", action="store_true", help="show all that Blender prints")


def run(arguments: Namespace) -> None:
    from .render_job import render

    render(arguments)
