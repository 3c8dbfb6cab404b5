"""Where a released body is at a given time, or where it is seen.

It steps towards the moment by Newton's method, with steps no longer than the path allows.
"""

from typing import NamedTuple

from ....expr import Scalar, Vector, constant, group, repeat
from ....expr.functions import clamp, maximum, minimum, mix, rotate_z, sqrt
from ....expr.structure import unfolded
from ...spacetime.orbits import horizon_radius, inner_horizon_radius
from .delay import FROZEN, LET_THROUGH, Viewer, ingoing, travel_time
from .particle import Particle, ParticleState, released, velocity_past_hoverer
from .periods import skipped
from .shift import BodyMotion
from .stepping import force_about, longest_step, radial_rates, stepped

_APPROACH = 0.85  # of the way to the end of a fall, in one step
_DEEPEST = 0.5  # M


class Watch(NamedTuple):
    """The time counts from when the body is seen to leave, so that it does not jump."""

    time: Scalar
    light_delay: Scalar  # from 0 to 1
    viewer: Vector
    first_viewer: Vector  # where that was as the body left
    rides: Scalar  # 1 if the camera goes with the body, which then crosses the horizon

    @staticmethod
    def undelayed(time: Scalar, rides: Scalar) -> "Watch":
        nowhere = unfolded((0, 0, 10))
        return Watch(time, unfolded(0), nowhere, nowhere, rides)


class Progress(NamedTuple):
    state: ParticleState
    time: Scalar  # coordinate time, from the last whole period
    delay: Scalar
    delay_slope: Scalar  # against the time, over the last step
    tortoise_slope: Scalar
    turn: Scalar  # about Z, from the state's frame to the hole's


@group("Worldline")
def follow_body(
    spin: Scalar, point: Vector, velocity: Vector, watch: Watch, steps: Scalar
) -> tuple[Particle, ParticleState]:
    """The state is turned to the hole's frame. One that needs more `steps` lags behind."""
    particle, start = released(spin, point, velocity)
    outer, inner = horizon_radius(spin), inner_horizon_radius(spin)
    hold = mix(FROZEN, LET_THROUGH, watch.rides)
    end = 1 / mix(outer + FROZEN, maximum(mix(inner, outer, 0.1), _DEEPEST), watch.rides)
    viewer, first_viewer = (
        Viewer.at(spin, one, unfolded(FROZEN), unfolded(LET_THROUGH))
        for one in (watch.viewer, watch.first_viewer)
    )
    first = ingoing(spin, 1 / start.u, hold)
    first_delay = travel_time(first_viewer, point, first.tortoise)

    def measured(state: ParticleState) -> Progress:
        here = ingoing(spin, 1 / state.u, hold)
        turn = state.drag - (here.winding - first.winding)
        place = rotate_z(state.direction, turn) / state.u
        delay = (travel_time(viewer, place, here.tortoise) - first_delay) * watch.light_delay
        time = state.time - (here.tortoise - first.tortoise)
        return Progress(state, time, delay, unfolded(0), here.slope, turn)

    near = skipped(particle, start, watch.time)
    left, is_free = watch.time - near.time, 1 - particle.is_circling(start)

    def step(_: Scalar, last: Progress) -> Progress:
        state, force = last.state, force_about(particle, last.state.u)
        rate = radial_rates(particle, state.u, state.infall)[1]
        rate += particle.polar_time(state.direction.z**2)
        rate += last.tortoise_slope * state.infall / state.u**2
        wanted = (left - last.time - last.delay) / (rate * (1 + last.delay_slope))
        longest = longest_step(particle, state, force)
        to_end = _APPROACH * _time_to_cover(maximum(end - state.u, 0), state.infall, force[0])
        length = clamp(wanted, -longest, minimum(longest, to_end))
        new = measured(stepped(particle, state, (force[0] * is_free, *force[1:]), length))
        passed = new.time - last.time
        slope = (new.delay - last.delay) * passed / (passed**2 + 1e-6)
        return new._replace(delay_slope=clamp(slope, -0.6, 1))

    begun = near._replace(infall=near.infall * is_free, time=unfolded(0))
    found = repeat(steps, measured(begun), step)
    state = found.state
    return particle, state._replace(
        direction=rotate_z(state.direction, found.turn),
        velocity=rotate_z(state.velocity, found.turn),
        drag=found.turn,
        time=near.time + found.time,
    )


def motion_of(particle: Particle, state: ParticleState) -> BodyMotion:
    """In the hole's frame. Where it is held over the horizon, its clock runs down all the same."""
    velocity, clock = velocity_past_hoverer(particle, state)
    room = (1 / state.u - horizon_radius(particle.spin)) / FROZEN - 1
    return BodyMotion(velocity, clock * clamp(room, 1e-3, 1) ** 4)


def _time_to_cover(gap: Scalar, speed: Scalar, force: Scalar) -> Scalar:
    """At a steady force, and were the speed inwards."""
    inwards = maximum(speed, constant(0))
    return 2 * gap / (inwards + sqrt(inwards**2 + 2 * maximum(force, 0) * gap) + 1e-9)
