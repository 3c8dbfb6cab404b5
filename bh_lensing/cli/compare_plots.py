"""The figures of `bh-lensing compare`."""

import math
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.patches import Circle

from ..files import whole_file
from ..optics.spacetime import spacetime_of
from ..solver.fan import aim_fan, trace_fan
from ..solver.models import Schwarzschild, light_model

type Cases = Mapping[str, Mapping[str, float | str]]  # settings, by label

_COLUMNS = 4
_DPI = 100
_ESCAPES, _CAPTURED, _EXACT = "#d9730d", "#2b6cb0", "#c4c4c4"


def plot_paths(cases: Cases, distance: float, path: Path) -> None:
    """One fan of rays in the disk's plane under each model, over the exact one in grey."""
    spread = 2 * math.atan(10 / distance)
    fan = aim_fan(np.array([-distance, 0, 0]), np.array([0.0, 1, 0]), 14, spread)
    drawn = {label: one for label, one in cases.items() if spacetime_of(one).has_paths}
    figure = Figure(layout="constrained")
    for label, axes in _panels(figure, drawn, (2.4, 2.6)):
        settings, spin = drawn[label], float(drawn[label].get("spin", 0))
        for ray in trace_fan(Schwarzschild(), fan):
            axes.plot(*ray.points.T[:2], color=_EXACT, linewidth=0.6)
        for ray in spacetime_of(settings).fan(fan, spin):
            axes.plot(*ray.points.T[:2], color=_ESCAPES if ray.escapes else _CAPTURED, linewidth=1)
        axes.add_patch(Circle((0, 0), 1 + math.sqrt(1 - spin**2), color="black", zorder=3))
        axes.set(xlim=(-14, 14), ylim=(-14, 14), aspect="equal")
    figure.supxlabel(
        "Orange rays escape, blue are captured, grey are Schwarzschild's. Each panel is 28 M wide.",
        fontsize=9,
    )
    _save(figure, path)


def plot_deflection(cases: Cases, path: Path) -> None:
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    for index, (label, settings) in enumerate(cases.items()):
        # Neither a spinning hole nor the polynomial has a bend that depends on b alone.
        if not settings.get("spin") and (model := light_model(settings)).has_paths:
            b = model.critical_impact + np.geomspace(1e-3, 100, 400)
            curve = b, np.degrees(model.deflection(b))
            if model == Schwarzschild():
                axes.plot(*curve, label=label, color=_EXACT, linewidth=6, zorder=1.9)
            else:  # dashes of different lengths show where one curve lies on another
                axes.plot(*curve, label=label, linestyle=(0, (2 + index, 1 + index % 3)))
    axes.set(xscale="log", yscale="log", xlim=(2, 100), ylim=(1, 720))
    axes.set(xlabel="Impact parameter b (M)", ylabel="Deflection (degrees)")
    axes.set_xticks(ticks := [2, 3, 5, 10, 20, 50, 100], map(str, ticks))
    axes.set_yticks(ticks := [1, 3, 10, 30, 90, 180, 360], map(str, ticks))
    axes.minorticks_off()
    axes.grid(color="#e6e6e6")
    if axes.lines:
        axes.legend()
    _save(figure, path)


def contact_sheet(pictures: Mapping[str, Path], path: Path) -> None:
    pixels = {label: imread(picture) for label, picture in pictures.items()}
    height, width = next(iter(pixels.values())).shape[:2]
    inches = max(width / _DPI, 2.4)
    figure = Figure(layout="constrained")
    for label, axes in _panels(figure, pixels, (inches + 0.1, inches * height / width + 0.35)):
        axes.imshow(pixels[label])
    _save(figure, path)


def _panels(
    figure: Figure, labels: Collection[str], inches: tuple[float, float]
) -> Iterator[tuple[str, Axes]]:
    columns = min(max(len(labels), 1), _COLUMNS)
    rows = max(math.ceil(len(labels) / columns), 1)
    figure.set_size_inches(columns * inches[0], rows * inches[1])
    for place, label in enumerate(labels, 1):
        axes = figure.add_subplot(rows, columns, place, xticks=[], yticks=[])
        axes.set_title(label, fontsize=10)
        yield label, axes


def _save(figure: Figure, path: Path) -> None:
    with whole_file(path) as partial:
        figure.savefig(partial, format=path.suffix[1:], dpi=_DPI)
