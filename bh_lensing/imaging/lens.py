"""A black hole before a picture: what is chosen, and the rays and plates that follow from it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from .. import parameters
from ..errors import UserError
from ..expr import Vector, constant, variable
from ..expr.evaluate import evaluate
from ..expr.functions import maximum, vector
from ..optics.colour import Palette
from ..optics.geodesics.analytic import follow
from ..optics.geodesics.observer import crosses_horizon, observe, total_shift
from ..optics.hole import Hole, Style, fixed_hole
from ..optics.plate import Flat, Panorama, Plate, staged
from ..optics.sky.tint import sky_tint
from ..optics.spacetime import spacetime_of
from .rays import Follow, RayGrid
from .srgb import Floats

type Size = tuple[int, int]
type Tint = Callable[[Floats, Floats], Floats]
"""From x and y in pixels to the factors of red, green and blue, components first."""

_X, _Y = variable("x"), variable("y")


@dataclass(frozen=True)
class ImageLens:
    """Angles are in degrees. `settings` are checked parameters of the hole."""

    distance: float
    projection: str | None = None  # of the input: FLAT or PANORAMA. None goes by its shape
    view: str | None = None  # of the output. None is the input's
    position: tuple[float, float] = (0.5, 0.5)
    field_of_view: float = 60.0
    size: Size | None = None
    zoom: float = 1.0
    tilt: float = 0.0
    roll: float = 0.0
    outside: str = "CLAMP"
    settings: Mapping[str, float | str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        values = self._values
        hole = fixed_hole(self._style, values)
        if values["spin"] and not hole.spacetime.spins:
            raise UserError(f"The {values['model']} model has no spin: leave one of the two out")
        nearest, where = float(evaluate(hole.horizon, {})), "inside the horizon"
        if self.has_far_side:
            nearest, where = 0.0, "infinitely far into the wormhole"
        elif crosses_horizon(hole):
            nearest = float(evaluate(hole.spacetime.end_of_fall(hole.spin), {}))
            where = "deeper inside the horizon than a fall is followed"
        if self.distance <= nearest:
            raise UserError(
                f"A distance of {self.distance:g} M is {where}: it must be more than {nearest:.4g}"
            )

    @property
    def has_far_side(self) -> bool:
        return self._style.spacetime.has_far_side

    def output_size(self, source: Size) -> Size:
        if self.size is not None:
            return self.size
        given, seen = self._projections(source)
        if given == seen:
            return source
        width = max(round(source[0] * self.field_of_view / 360), 16)
        return (width, width * 9 // 16) if seen == "FLAT" else (2 * source[0], source[0])

    def plate(self, source: Size) -> Plate:
        given, seen = self._projections(source)
        if given == "PANORAMA":
            return Panorama(vector(*source, 0))
        frame = self._flat(self.output_size(source) if seen == "FLAT" else source)
        return frame.covered_by(vector(*source, 0), self.outside)

    def rays(self, source: Size, far_side: bool = False) -> RayGrid:
        return RayGrid(self.follower(source, far_side), *self.output_size(source))

    def follower(self, source: Size, far_side: bool = False) -> Follow:
        """For the `far_side`, it is all that lies round the mouth that is in shadow."""
        hole, view = self._staged(source)
        leg = follow(hole, vector(0, 0, 0), view)
        tables = hole.spacetime.tables()

        def follow_pixels(xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
            sky, escapes = evaluate((leg.sky, leg.escapes), {_X: xs, _Y: ys}, tables)
            return np.moveaxis(sky, -1, 0), 1 - escapes if far_side else escapes

        return follow_pixels

    def tint(self, source: Size) -> Tint | None:
        """None if colours are left as they are."""
        hole, view = self._staged(source)
        if hole.style.observer == "HOVER" and not self._values["sky_blueshift"]:
            return None
        sight, doppler = observe(hole, vector(0, 0, 0), view)
        blueshift = maximum(hole.spacetime.launch(sight, hole.spin).blueshift, 1e-3)
        tint = sky_tint(hole, total_shift(hole, doppler, blueshift))

        def tint_pixels(xs: Floats, ys: Floats) -> Floats:
            return np.moveaxis(
                np.broadcast_to(evaluate(tint, {_X: xs, _Y: ys}), (*xs.shape, 3)), -1, 0
            )

        return tint_pixels

    def _staged(self, source: Size) -> tuple[Hole, Vector]:
        """And the view through the pixel at `_X` and `_Y`."""
        size = self.output_size(source)
        is_flat = self._projections(source)[1] == "FLAT"
        frame = self._flat(size) if is_flat else Panorama(vector(*size, 0))
        position = vector(*self.position, 0)
        hole = staged(
            fixed_hole(self._style, self._values),
            frame.ray(position),
            *map(constant, (self.distance, math.radians(self.tilt), math.radians(self.roll))),
        )
        place = position + (vector(_X / size[0], _Y / size[1], 0) - position) / self.zoom
        return hole, frame.ray(place)

    @property
    def _values(self) -> dict[str, float | str]:
        return parameters.defaults() | {"sky_blueshift": 0.0} | dict(self.settings)

    @property
    def _style(self) -> Style:
        values = self._values
        spacetime = spacetime_of(values).at_spin(float(values["spin"]))
        palette = Palette(str(values["radiometry"]))
        return Style(spacetime, observer=str(values["observer"]), palette=palette)

    def _projections(self, source: Size) -> tuple[str, str]:
        width, height = source
        given = self.projection or ("PANORAMA" if abs(width - 2 * height) <= 1 else "FLAT")
        return given, self.view or given

    def _flat(self, size: Size) -> Flat:
        return Flat.spanning(vector(*size, 0), constant(math.radians(self.field_of_view)))
