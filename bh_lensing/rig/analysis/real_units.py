"""A hole's lengths and times in the real universe, from its mass in suns."""

import math
from typing import NamedTuple

from bpy.types import Object, Scene

from ...errors import UserError
from ...expr import constant
from ...expr.evaluate import evaluate
from ...optics.geodesics.clocks import lapse
from ...optics.geodesics.observer import observe
from ...optics.hole import Style, fixed_hole
from ...parameters import KEYABLE
from ..model.binaries import growth_of
from ..model.holes import number_of
from ..model.spacetimes import present_spacetime
from .readouts import METRES_PER_SUN, measure

_LIGHT_SPEED = 299_792_458.0
_DAY, _AU = 86400.0, 149_597_870_700.0
_YEAR = 365.25 * _DAY
_LENGTHS = ((_LIGHT_SPEED * _YEAR, "light years"), (_AU, "AU"), (1e9, "million km"), (1e3, "km"))
_TIMES = ((_YEAR, "years"), (_DAY, "days"), (3600.0, "h"), (60.0, "min"), (1.0, "s"))


class RealSizes(NamedTuple):
    """In metres, and seconds of a distant clock. What needs a camera is None without one."""

    suns: float
    second: float  # M of the hole's time in one
    horizon: float
    period: float  # of the innermost stable orbit
    camera: float | None
    clock_rate: float | None  # the camera's. None too inside the horizon


def real_sizes(scene: Scene, hole: Object) -> RealSizes:
    sizes = measure(scene, hole)
    suns = number_of(hole, "solar_masses") * growth_of(hole) or sizes.suns
    metres = suns * METRES_PER_SUN
    period = math.tau * (sizes.stable_orbit**1.5 + sizes.spin)
    is_outside = sizes.camera is not None and sizes.camera > sizes.horizon
    return RealSizes(
        suns=suns,
        second=_LIGHT_SPEED / metres if metres else math.inf,
        horizon=sizes.horizon * metres,
        period=period * metres / _LIGHT_SPEED,
        camera=sizes.camera and sizes.camera * metres,
        clock_rate=_clock_rate(scene, hole, sizes.unit) if is_outside else None,
    )


def speed_for(scene: Scene, hole: Object, multiple: float) -> float:
    """The hole's Speed at which a second of the film shows so many real ones."""
    real, most = real_sizes(scene, hole), KEYABLE["disk_speed"].limits[1]
    speed = real.second * multiple
    if not abs(speed) <= most:
        raise UserError(
            f"For {real.suns:.3g} suns that is {speed:.3g} M a second, and Speed ends at {most:g}:"
            " set Solar Masses, or a smaller multiple"
        )
    return speed


def length_text(metres: float) -> str:
    return _text(metres, (*_LENGTHS, (1.0, "m")))


def time_text(seconds: float) -> str:
    return _text(seconds, (*_TIMES, (1e-3, "ms"), (1e-6, "µs")))


def _text(value: float, units: tuple[tuple[float, str], ...]) -> str:
    size, name = next((one for one in units if value >= one[0]), units[-1])
    return f"{float(f'{value / size:.3g}'):,g} {name}"


def _clock_rate(scene: Scene, hole: Object, unit: float) -> float:
    """A launched camera is taken to hover."""
    rotation, motion = hole.matrix_world.to_quaternion(), hole.bh_lensing.observer
    offset = scene.camera.matrix_world.translation - hole.matrix_world.translation
    here = constant(tuple(rotation.inverted() @ offset / unit))
    values = {name: number_of(hole, name) for name in KEYABLE} | {"mass": 1.0}
    moves = motion if motion in ("ORBIT", "VELOCITY") else "HOVER"
    alone = fixed_hole(Style(present_spacetime(hole), observer=moves), values)
    # Over two opposite views, the mean of one over the Doppler factor is the Lorentz factor.
    lorentz = sum(0.5 / observe(alone, here, constant((0, 0, up)))[1] for up in (1, -1))
    hovering = lapse(alone, here)
    return float(evaluate(hovering**2 if motion == "FALL" else hovering / lorentz, {}))
