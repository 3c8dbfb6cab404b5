"""The gas's pattern, which shears at the Keplerian rate and yet never winds up.

Eddies live for about one inner orbit. Two generations overlap, half a life apart, with weights
whose squares add to 1, so contrast is constant. Their births are staggered in radius, so the disk
never pulses as a whole.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import (
    clamp,
    exp,
    floor,
    log,
    maximum,
    minimum,
    mix,
    modulo,
    rotate_z,
    sin,
    sqrt,
    vector,
    wrapped,
)
from ...expr.textures import noise
from ..appearance import Pattern
from ..hole import time_at
from ..settings import Settings
from ..spacetime.orbits import CircularOrbits

_FILAMENT_WARP = vector(0, 0, Pattern.FILAMENT_WARP)
_FINEST = 0.4  # cells to a pixel, past which an octave fades. It is gone at twice that
_LEVEL = vector(1, 1, 0)
_APART = vector(2.22, 7.86, 4.14)  # in the noise, from one generation to the next


@dataclass(frozen=True)
class Clock:
    seconds: Scalar
    frame_rate: Scalar


@dataclass(frozen=True)
class Flow:
    orbits: CircularOrbits
    time: Scalar
    lifetime: Scalar
    generations: Scalar
    seed: Vector
    cells: Vector
    overlap: int = 2  # generations. One is as good for a mean over time, at half the cost

    @staticmethod
    def of(settings: Settings, orbits: CircularOrbits, inner: Scalar, clock: Clock) -> "Flow":
        natural = 2 * math.pi / orbits.rate(maximum(inner, 5))
        loop_time = abs(settings.disk_speed) * settings.disk_loop / clock.frame_rate
        loops = loop_time > 0
        generations = mix(Pattern.GENERATIONS, maximum(floor(loop_time / natural + 0.5), 1), loops)
        lifetime = mix(natural, loop_time / generations, loops)
        time = time_at(settings, clock.seconds)
        seed = wrapped(settings.disk_seed * vector(7.548777, 5.698403, 4.301597), 97.0)
        around = Pattern.AROUND * minimum(
            settings.disk_pattern_scale, settings.disk_pattern_scale**0.5
        )
        cells = vector(around, around, Pattern.OUTWARD * settings.disk_pattern_scale)
        return Flow(
            orbits, modulo(time, generations * lifetime), lifetime, generations, seed, cells
        )

    def eddies(
        self,
        direction: Vector,
        frame_drag: Scalar,
        radius: Scalar,
        height: Scalar | None,
        delay: Scalar,
    ) -> "Eddies":
        """`height` is in scale heights, and None in the mid-plane."""
        e_folds, cells = log(radius), self.cells
        if height is None:
            around, outward = cells * _LEVEL, e_folds
        else:
            # Azimuth runs round a cylinder, so there is no seam, and height changes its girth.
            around = cells * _LEVEL * exp(height * Pattern.UPWARD)
            outward = e_folds - Pattern.LEAN * height
        at_rest = direction * around + cells * (1 - _LEVEL) * outward
        return self.sheared(at_rest, frame_drag, radius, e_folds, delay)

    @group("Eddies")
    def sheared(
        self, at_rest: Vector, turned: Scalar, radius: Scalar, e_folds: Scalar, delay: Scalar
    ) -> "Eddies":
        """For a place in the noise that is still to be `turned` about Z."""
        per_life = 1 / self.lifetime
        lives = Pattern.STAGGER * e_folds + (delay * -per_life + self.time * per_life)
        turn = self.orbits.rate(radius) * -self.lifetime
        at_birth = turn * -0.5 + (e_folds * Pattern.SPIRAL + turned)
        return Eddies(at_rest, lives, turn, at_birth, self.seed, self.generations, self.overlap)


@dataclass(frozen=True)
class Eddies:
    at_rest: Vector
    lives: Scalar
    turn: Scalar  # in one life
    at_birth: Scalar
    seed: Vector
    generations: Scalar
    overlap: int

    @group("Generation")
    def generation(self, index: Scalar) -> tuple[Vector, Scalar]:
        """The place in the noise, and the weight, of the first or of the one half a life ahead."""
        ahead = mix(self.lives, self.lives + 0.5, index)
        born = floor(ahead)
        age = ahead - born
        where = rotate_z(self.at_rest, self.turn * age + self.at_birth)
        # The half keeps a whole number from the edge, where a GPU's division may fall short.
        number = modulo(born + 0.5, self.generations) + (index - 1) / 2
        weight = sin(age * math.pi) if self.overlap > 1 else constant(1)
        return where + mix(self.seed, self.seed + _APART, number), weight


class Octaves(NamedTuple):
    """Those of a noise that a pixel can show."""

    detail: Scalar
    gain: Scalar  # of the first, which fades last
    variance: Scalar  # over that of them all

    @staticmethod
    def within(cells: Scalar, most: float, roughness: float) -> "Octaves":
        """For a footprint of so many of its `cells`."""
        seen = log(maximum(cells, 1e-9) * (1 / _FINEST)) * (-1 / math.log(2))
        detail, gain, ratio = clamp(seen, 0, most), clamp(seen + 1), constant(roughness**2)
        return Octaves(
            detail, gain, (1 - ratio ** (detail + 1)) / (1 - ratio ** (most + 1)) * gain**2
        )


class Streaks(NamedTuple):
    lanes: Scalar  # broad, with a deviation of about 1
    filaments: Scalar  # fine ones that wind along them, likewise but for what is unseen
    unseen: Scalar  # the deviation of those that are finer than a pixel


def streaks(eddies: Eddies, footprint: Scalar) -> Streaks:
    """The footprint is in the lanes' cells."""
    octaves = Octaves.within(footprint * Pattern.FILAMENT_CELLS[2], 4, 0.8)

    def add(index: Scalar, sums: tuple[Scalar, Scalar]) -> tuple[Scalar, Scalar]:
        where, weight = eddies.generation(index)
        broad = noise(where, 1, 0.6)
        fine = noise(where * Pattern.FILAMENT_CELLS + _FILAMENT_WARP * broad, octaves.detail, 0.8)
        return sums[0] + broad * weight, sums[1] + fine * weight

    lanes, filaments = repeat(eddies.overlap, (constant(0), constant(0)), add)
    return Streaks(lanes * 3.2, filaments * octaves.gain * 2.4, sqrt(1 - octaves.variance))


def billows(eddies: Eddies) -> Scalar:
    """For the haze: between the lanes and the filaments of `streaks` in size."""

    def add(index: Scalar, total: Scalar) -> Scalar:
        where, weight = eddies.generation(index)
        return total + noise(where, 1, 0.75, Pattern.WISP_CELLS) * weight

    return repeat(eddies.overlap, constant(0), add) * 3.2
