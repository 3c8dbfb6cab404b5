"""The artist's own gas. It circles the spin axis as the disk does, wherever it is."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import atan2, clamp, cos, maximum, minimum, mix, sin, smoothstep, sqrt
from ...expr.ordering import computed_after, march
from ...expr.textures import users_group
from ..geodesics.bounds import Ball
from ..geodesics.fits import ChebyshevFit
from ..geodesics.segment import PathSegment, Photon
from ..geodesics.trajectory import Interval
from ..hole import Hole
from ..own import Box, NodeGas, VolumeGas
from .gas import Gas
from .march import Coefficients, Sample
from .medium import Medium

_CHORDS = 8  # with which a box is looked for
_NEVER = 1e3
_TOP_SPEED = 0.65  # more than that of any stable orbit. At the photon orbit it would be light's
_FIRST_GLOW = (500.0, 1200.0)  # K. Colder gas only absorbs


class OwnGas(Medium):
    @staticmethod
    def is_in(hole: Hole) -> bool:
        return bool(hole.own)

    def bounds(self, gas: Gas) -> Ball:
        reaches = (
            one.shown * (gas.settings.disk_outer if isinstance(one, NodeGas) else one.box.reach)
            for one in gas.own
        )
        return Ball(reduce(maximum, reaches))

    def coefficients(self, gas: Gas, photon: Photon, sample: Sample) -> Coefficients:
        point = sample.point
        return Coefficients(*_own_gas(gas, photon, point.outward, point.radius, point.delay))

    def narrowed(
        self, gas: Gas, segment: PathSegment, fit: ChebyshevFit, span: Interval
    ) -> Interval:
        """From the first place where there may be gas to the last."""
        if all(isinstance(one, NodeGas) for one in gas.own):
            return span
        near, far = constant(_NEVER), constant(0)
        for source in gas.own:
            if isinstance(source, NodeGas):
                reach = computed_after(maximum(gas.settings.disk_outer, 1e-3), far)
                ball = segment.geodesic.trajectory.within(reach)
                one = Interval(maximum(ball.near, span.near), minimum(ball.far, span.far))
            else:
                one = _through_box(source.box, fit, span)
            met = (one.near < one.far) * source.shown
            near, far = minimum(near, mix(_NEVER, one.near, met)), maximum(far, one.far * met)
        far = maximum(far, span.near)
        return Interval(minimum(near, far), far)


class _Part(NamedTuple):
    density: Scalar
    seen: Callable[[Scalar, Scalar], Vector]  # its radiance, from the shifts of hue and brightness


@group("Own Gas")
def _own_gas(
    gas: Gas, photon: Photon, direction: Vector, radius: Scalar, delay: Scalar
) -> tuple[Vector, Scalar]:
    """Radiance were it opaque, and optical depth per unit of affine length."""
    settings, point = gas.settings, direction * radius
    parts = [
        _of_nodes(gas, one, point, radius, delay)
        if isinstance(one, NodeGas)
        else _of_volume(gas, one, point)
        for one in gas.own
    ]
    # The artist's nodes get the stack to themselves.
    later = computed_after(radius, *(part.density for part in parts))
    doppler, clock = _emitted_shift(gas, photon, direction.z, later)
    hue, beam = gas.seen_shifts(photon, doppler, clock)
    colour, density = parts[0].seen(hue, beam), parts[0].density
    for other in parts[1:]:
        density += other.density
        colour = mix(colour, other.seen(hue, beam), other.density / maximum(density, 1e-20))
    # In the gas's own frame a path is 1 / g times as long.
    lengthening = (doppler * clock) ** -settings.doppler_opacity
    return colour * settings.gas_brightness, density * settings.gas_density * lengthening


def _of_nodes(gas: Gas, own: NodeGas, point: Vector, radius: Scalar, delay: Scalar) -> _Part:
    inputs = {"Position": point, "Time": gas.time - delay * gas.settings.light_delay}
    outputs = users_group(own.group, inputs)
    colour, density = outputs.vector("Color"), outputs.scalar("Density")
    inside = (radius < gas.settings.disk_outer) * own.shown
    return _Part(
        maximum(density, 0) * inside,
        lambda hue, beam: (
            colour
            * gas.in_its_style("palette", lambda one: one.style.palette.shifted_white(hue, beam))
        ),
    )


def _of_volume(gas: Gas, own: VolumeGas, point: Vector) -> _Part:
    inputs, palette = {"Position": own.box.place_of(point)}, gas.style.palette
    heat, density = map(users_group(own.group, inputs).scalar, ("Heat", "Density"))
    temperature, glows = gas.settings.gas_temperature, constant(1)
    if own.hottest != 0:
        temperature = heat if own.hottest is None else heat * (temperature / own.hottest)
        glows = smoothstep(_FIRST_GLOW[0], _FIRST_GLOW[1], temperature)
        temperature = maximum(temperature, _FIRST_GLOW[0])

    def seen(hue: Scalar, beam: Scalar) -> Vector:
        gain = gas.in_its_style("palette", lambda one: one.style.palette.gain(temperature, beam))
        return palette.blackbody(temperature * hue) * (gain * glows)

    return _Part(density * (own.per_density * own.shown), seen)


def _emitted_shift(
    gas: Gas, photon: Photon, height: Scalar, radius: Scalar
) -> tuple[Scalar, Scalar]:
    """As `CircularOrbits.emitted_shift`, which it equals in the plane. A shell turns as one, so
    gas on the axis is at rest. The metric is taken at the equator, which errs by a^2 / r^3.
    """
    spin = gas.orbits.spin
    girth_squared = radius**2 + spin**2 + 2 * spin**2 / radius
    lapse_squared = maximum((radius * (radius - 2) + spin**2) / girth_squared, 1e-5)
    dragging, per_speed = 2 * spin / radius / girth_squared, sqrt(lapse_squared / girth_squared)
    speed = minimum(abs(gas.orbits.rate(radius) - dragging) / per_speed, _TOP_SPEED)
    rate = dragging + speed * per_speed
    clock = sqrt(lapse_squared * (1 - speed**2 * (1 - height**2)))
    return 1 / maximum(abs(1 - rate * photon.angular_momentum), 0.02), clock


class _BoxSearch(NamedTuple):
    found: Interval
    corner: Vector  # in the box
    radius: Scalar
    frame_drag: Scalar


@group("Find Volume")
def _through_box(box: Box, fit: ChebyshevFit, span: Interval) -> Interval:
    """Chords of the path are cut by the box, which is widened by as much as they can sag."""
    step = maximum(span.far - span.near, 0) / _CHORDS

    def reaching(angle: Scalar, found: Interval) -> _BoxSearch:
        direction, radius, frame_drag = fit.at(angle)
        return _BoxSearch(found, box.place_of(direction * radius), radius, frame_drag)

    def cut(_: Scalar, start: Scalar, last: _BoxSearch) -> tuple[Scalar, _BoxSearch]:
        ahead = reaching(start + step, last.found)
        dragged = minimum(abs(ahead.frame_drag - last.frame_drag), 1) * minimum(
            last.radius, ahead.radius
        )
        half = box.per_length * (0.6 * step**2 + 0.3 * dragged) + 0.52
        per_place = 1 / (ahead.corner - last.corner + 1e-12)
        centre, half = -last.corner * per_place, half * abs(per_place)
        low, high = centre - half, centre + half
        enters = reduce(maximum, (low.x, low.y, low.z, constant(0)))
        leaves = reduce(minimum, (high.x, high.y, high.z, constant(1)))

        def angle_at(fraction: Scalar) -> Scalar:
            weight = clamp(fraction) * ahead.radius
            return start + atan2(
                weight * sin(step), (1 - clamp(fraction)) * last.radius + weight * cos(step)
            )

        met = enters < leaves
        near = minimum(last.found.near, mix(_NEVER, angle_at(enters), met))
        found = Interval(near, maximum(last.found.far, angle_at(leaves) * met))
        return start + step, ahead._replace(found=found)

    first = reaching(span.near, Interval(constant(_NEVER), constant(0)))
    return march(_CHORDS, (span.near, first), cut).found
