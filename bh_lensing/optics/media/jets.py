"""Two cones of thin, glowing outflow along the spin axis. They emit, and absorb nothing."""

import math
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.blender import choose_per_frame
from ...expr.functions import (
    atan2,
    cos,
    dot,
    exp,
    floor,
    log,
    maximum,
    minimum,
    mix,
    rotate_z,
    sign,
    sin,
    smoothstep,
    sqrt,
    vector,
)
from ...expr.ordering import computed_after, march
from ...expr.textures import noise
from ..appearance import Jets
from ..geodesics.bounds import Cone
from ..geodesics.segment import PathSegment, Photon
from ..hole import Hole
from .gas import Gas
from .march import Coefficients, Sample
from .medium import Medium
from .transfer import Layer, Transfer

EDGE = 2.0  # widths from the axis at which a jet ends
_RADIAL = 6.0  # an e-fold of radius needs as many samples as so many widths do
_PER_PULSE = 2**16 / math.comb(16, 8)  # 1 over the mean of cos^16


class JetPair(Medium):
    @staticmethod
    def is_in(hole: Hole) -> bool:
        return hole.style.jets

    def bounds(self, gas: Gas) -> Cone:
        return Cone(gas.settings.jet_length, EDGE * gas.settings.jet_width)

    def coefficients(self, gas: Gas, photon: Photon, sample: Sample) -> Coefficients:
        point = sample.point
        glow = _emission(gas, photon, point.outward, point.radius, sample.outflow, point.delay)
        return Coefficients(constant((0, 0, 0)), constant(0), glow)

    def layer(self, gas: Gas, segment: PathSegment) -> Layer:
        return Layer(Transfer(_radiance(gas, segment), constant(1)), segment.centre)


@group("Jet Crossing")
def _radiance(gas: Gas, segment: PathSegment) -> Vector:
    """Steps of equal angle crowd towards the hole, where a jet is brightest."""
    geodesic, trajectory = segment.geodesic, segment.geodesic.trajectory
    middle, half = (segment.start + segment.finish) / 2, (segment.finish - segment.start) / 2
    there, (last_radius, *_) = geodesic.places_at((middle, segment.finish))
    frame_drag, delay, impact = there.frame_drag, geodesic.delay(there), trajectory.impact
    # Knots are small enough to show where the ray turns outwards, and how long it takes to cross.
    curving = maximum(1 - 3 / there.radius, 0.1)
    turning = middle + atan2(
        there.radius / last_radius - cos(half), sin(maximum(half, 1e-9)) * curving
    )
    widths = 2 * maximum(
        half / gas.settings.jet_width, _RADIAL * abs(log(there.radius / last_radius))
    )
    quality = gas.style.quality
    samples = segment.samples(
        constant(quality.jet_samples), widths * quality.adaptive_samples / 2.5
    )
    step = 2 * half / samples

    def sample(_: Scalar, angle: Scalar, radiance: Vector) -> tuple[Scalar, Vector]:
        radius = minimum(trajectory.place(angle).radius, gas.settings.jet_length)
        outflow = sign(turning - angle) * sqrt(1 - (impact / radius) ** 2 * (1 - 2 / radius))
        direction = rotate_z(trajectory.circle.at(angle), frame_drag)
        along = (angle - middle) * radius * there.radius / impact
        later = delay + along / maximum(1 - 2 / radius, 0.3)
        glow = _emission(gas, geodesic.photon, direction, radius, outflow, later)
        return angle + step, radiance + glow * (radius**2 * (step / impact))

    first = computed_after(segment.start + step * geodesic.jitter, frame_drag, delay, turning)
    return march(samples, (first, vector(0, 0, 0)), sample)


class _Beat(NamedTuple):
    """Time, as angles that go round once before the pattern recurs."""

    now: Scalar
    launched: Scalar
    travel: Scalar  # of the outflow in that time
    ring: Vector  # a place in the noise that goes round with `launched`

    def number(self, spacing: float) -> Scalar:
        """Of things about so far apart. It is whole, so that they recur too."""
        return maximum(floor(self.travel / spacing + 0.5), 1)


@group("Jet")
def _emission(
    gas: Gas, photon: Photon, direction: Vector, radius: Scalar, outflow: Scalar, delay: Scalar
) -> Vector:
    """Radiance per unit length. `outflow` is as a `Sample` has it."""
    settings, flow = gas.settings, gas.flow
    across = vector(direction.x, direction.y, 0) / settings.jet_width
    level = minimum((across.x**2 + across.y**2) / EDGE**2, 1)
    along = smoothstep(2, 5, radius) * smoothstep(0, 0.8, 1 - radius / settings.jet_length)

    # The pattern rides outwards. Its time runs round a circle, so a looping disk loops its jets.
    period, speed = flow.generations * flow.lifetime, maximum(settings.jet_speed, 0.05)
    now = (flow.time - delay * settings.light_delay) / period * math.tau
    phase = now - radius / speed / period * math.tau
    ring = vector(sin(phase), cos(phase), 0) * minimum(period / 90, 60) + flow.seed
    strands = rotate_z(across, 2.5 * log(radius)) * 1.1
    mottle = noise(ring + vector(strands.x, direction.z, strands.y), 2, 0.6)

    plain, amount = (1 - level) ** 4, settings.jet_structure
    shaped = _shaped(
        across, level, sign(direction.z), radius, _Beat(now, phase, period * speed, ring)
    )
    section = choose_per_frame(1 - (amount > 0), plain, mix(plain, shaped, amount))
    spread = settings.jet_width * radius * (1 + radius / 8)
    colour, beam = gas.in_its_style("palette", lambda one: _shifted(one, photon, radius, outflow))
    strength = section * along * exp(2.6 * settings.disk_turbulence * mottle) * beam / spread
    return colour * (strength * settings.jet_brightness)


def _shaped(across: Vector, level: Scalar, side: Scalar, radius: Scalar, beat: _Beat) -> Scalar:
    """A spine of knots, two strands that wind round it, and a sheath of wisps.

    Over the cross-section and over time, each has the same sum as the plain cone.
    """
    coil = Jets.COIL * sqrt(radius) - beat.now * beat.number(Jets.COIL_TRAVEL) + side
    turned = rotate_z(across, coil)
    streaks = vector(turned.x, side, turned.y) * Jets.WISP_CELLS
    gust = noise(beat.ring * Jets.WISP_HASTE + streaks, 2, 0.6) * Jets.PER_DEVIATION
    wisps = 2 * maximum(gust, 0) ** 2

    def thread(offset: Vector, width: float) -> Scalar:
        return exp(dot(offset, offset) * (-1 / width**2)) * (EDGE**2 / 5 / width**2)

    off_spine = turned - (0.0, Jets.SWAY, 0.0)
    knots = beat.number(Jets.KNOT_SPACING)
    unevenness = sin(beat.launched * floor(knots * 0.382)) * (Jets.UNEVENNESS * (knots > 4))
    bow = Jets.BOW * dot(off_spine, off_spine)
    pulse = (0.5 + 0.5 * cos(beat.launched * knots + unevenness + side - bow)) ** 4
    parts = (
        thread(off_spine, Jets.SPINE),
        thread(off_spine, Jets.KNOT) * pulse**2 * _PER_PULSE,
        thread(abs(turned) - (Jets.STRANDS_APART, 0.0, 0.0), Jets.STRAND) * (0.38 + 0.12 * wisps),
        0.6 * (1 - level) ** 2 * wisps,
    )
    return sum(
        (part * fraction for part, fraction in zip(parts, Jets.FRACTIONS, strict=True)), constant(0)
    )


def _shifted(gas: Gas, photon: Photon, radius: Scalar, outflow: Scalar) -> tuple[Vector, Scalar]:
    """The outflow's colour, and how much brighter it is seen than at rest."""
    settings, palette = gas.settings, gas.style.palette
    speed, temperature, motion = settings.jet_speed, settings.jet_temperature, photon.shift.motion
    doppler = sqrt(1 - speed**2) / (1 - speed * outflow)
    if palette.radiometry == "BOLOMETRIC":
        beam = doppler ** (2 * settings.doppler_beaming) * motion ** (4 * settings.observer_beaming)
        return palette.blackbody(temperature), beam
    # Thin gas with a black body's spectrum: shifted as one is, along a path 1 / g times as long.
    lapse = sqrt(maximum(1 - 2 / radius, 0.01))
    hue, beam = gas.seen_shifts(photon, doppler, lapse)
    path = (doppler * lapse) ** -settings.doppler_opacity
    return palette.blackbody(temperature * hue), palette.gain(temperature, beam) * path
