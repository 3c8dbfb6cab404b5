"""The gas's pattern, which shears at the Keplerian rate and yet never winds up.

Eddies live for about one inner orbit. Two generations overlap, half a life apart, with weights
whose squares add to 1, so contrast is constant. Their births are staggered in radius, so the disk
never pulses as a whole.
"""

import math
from dataclasses import dataclass

from ..expr import Scalar, Vector
from ..expr.functions import exp, floor, log, maximum, minimum, mix, modulo, rotate_z, sin, vector
from ..expr.textures import noise
from .hole import Settings
from .orbits import orbital_rate

_GENERATIONS = 61  # before the pattern recurs, which keeps the noise's coordinates small
_AROUND = 0.75  # noise cells per radian
_OUTWARD = 7.0  # noise cells per e-fold of radius
_UPWARD = 0.3  # e-folds of the noise's girth per scale height
_LEAN = 0.03  # e-folds of radius per scale height
_SPIRAL = 1.3  # radians by which eddies trail per e-fold of radius


@dataclass(frozen=True)
class Clock:
    seconds: Scalar
    frame_rate: Scalar


@dataclass(frozen=True)
class Flow:
    spin: Scalar
    time: Scalar
    lifetime: Scalar
    generations: Scalar
    seed: Vector
    cells: Vector

    @staticmethod
    def of(settings: Settings, spin: Scalar, inner: Scalar, clock: Clock) -> "Flow":
        natural = 2 * math.pi / orbital_rate(spin, maximum(inner, 5))
        loop_time = abs(settings.disk_speed) * settings.disk_loop / clock.frame_rate
        loops = loop_time > 0
        generations = mix(_GENERATIONS, maximum(floor(loop_time / natural + 0.5), 1), loops)
        lifetime = mix(natural, loop_time / generations, loops)
        time = settings.disk_time + settings.disk_speed * clock.seconds
        seed = modulo(settings.disk_seed * vector(7.548777, 5.698403, 4.301597), 97.0)
        around = _AROUND * minimum(settings.disk_pattern_scale, settings.disk_pattern_scale**0.5)
        cells = vector(around, around, _OUTWARD * settings.disk_pattern_scale)
        return Flow(spin, modulo(time, generations * lifetime), lifetime, generations, seed, cells)

    def eddies(
        self, bearing: Vector, radius: Scalar, height: Scalar | float, lag: Scalar
    ) -> list[tuple[Vector, Scalar]]:
        """Each generation's place in the noise, and its weight. `height` is in scale heights."""
        e_folds = log(radius)
        # Azimuth runs round a cylinder, so there is no seam, and height changes its girth.
        girth = exp(height * _UPWARD)
        at_rest = (
            vector(bearing.x * girth, bearing.y * girth, e_folds - _LEAN * height) * self.cells
        )
        lives = (self.time - lag) / self.lifetime + 0.9 * e_folds
        turn = orbital_rate(self.spin, radius) * self.lifetime
        result = []
        for half in (0.0, 0.5):
            born = floor(lives + half)
            age = lives + half - born
            where = rotate_z(at_rest, turn * (0.5 - age) + _SPIRAL * e_folds)
            generation = modulo(born, self.generations) + half
            result.append(
                (where + self.seed + vector(0.74, 2.62, 1.38) * generation * 3, sin(age * math.pi))
            )
        return result


def streaks(eddies: list[tuple[Vector, Scalar]]) -> tuple[Scalar, Scalar]:
    """Broad lanes, and the fine filaments that wind along them. Each has a deviation of about 1."""
    lanes, filaments = [], []
    for where, weight in eddies:
        broad = noise(where, 1, 0.6)
        fine = noise(where * (2.0, 2.0, 3.6) + vector(0, 0, 1.5) * broad, 4, 0.8)
        lanes.append(broad * weight)
        filaments.append(fine * weight)
    return (lanes[0] + lanes[1]) * 3.2, (filaments[0] + filaments[1]) * 2.4


def billows(eddies: list[tuple[Vector, Scalar]]) -> Scalar:
    """For the haze: between the lanes and the filaments of `streaks` in size."""
    first, second = (noise(where * 2.2, 1, 0.75) * weight for where, weight in eddies)
    return (first + second) * 3.2
