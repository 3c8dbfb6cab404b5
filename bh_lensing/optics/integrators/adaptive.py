"""The integrator for OSL: steps along each ray until it escapes, falls in or meets something.

Its two programs hold loops with early exits, so they run in OSL or NumPy but not as nodes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple, cast

from ...expr import Scalar, Vector, choose_in_script, constant, group, repeat
from ...expr.functions import clamp, distance, length, maximum, minimum, mix, normalize
from ...expr.textures import detached
from ..geodesics.arc import ESCAPED, GOING, STOPPED, Arc, Stepper, geodesic_along
from ..geodesics.mino import Mino, MinoState
from ..geodesics.observer import Shift, observe, total_shift
from ..geodesics.runge_kutta import RayState, Superposed
from ..geodesics.segment import Geodesic
from ..geodesics.superposition import launch_at, outset
from ..hole import Hole
from ..media import Medium
from ..media.gas import Gas
from ..media.transfer import OPAQUE, Layer, Transfer, composited
from ..media.turbulence import Clock
from ..spacetime.launch import head_start
from .compositing import Media
from .objects import Landing, Probe, Search, Surface, searched, surface_at
from .ray import Ray, Traced

_ABSENT = 1e20
_MOST_STEPS = 1000  # a ray that needs more is winding round a photon orbit, and counts as captured


class Marched(NamedTuple):
    """Its names are those of the exported shader's outputs."""

    sky: Vector
    escapes: Scalar
    shift: Shift
    light: Vector
    transmittance: Scalar
    surface: Surface | None


@dataclass(frozen=True)
class Departure[State]:
    stepper: Stepper[State]
    state: State
    fate: Scalar
    shift: Shift


@dataclass(frozen=True)
class _RaySoFar[State]:
    state: State
    fate: Scalar
    transfer: Transfer
    objects: tuple[Search, Surface] | None


@dataclass(frozen=True)
class Adaptive:
    is_scripted = True

    def sky_direction(self, holes: Sequence[Hole], origin: Vector, view: Vector) -> Vector:
        return _sky_direction(tuple(holes), origin, view)

    def trace(
        self, holes: Sequence[Hole], clock: Clock, ray: Ray, shift: Shift | None = None
    ) -> Traced:
        sky, escapes, shift, light, transmittance, surface = march(tuple(holes), clock, ray, shift)
        gas = Transfer(light, transmittance)
        return Traced(sky, escapes, shift, surface, lambda far: far.behind(gas), lambda _: gas)


def set_out(
    holes: Sequence[Hole], origin: Vector, view: Vector
) -> Departure[MinoState] | Departure[RayState]:
    if len(holes) > 1:
        start = outset(holes, origin, view)
        fate = mix(STOPPED, GOING, start.possible)
        return Departure(*Superposed.launched(holes, start), fate, start.shift)
    (hole,) = holes
    sight, doppler = observe(hole, origin, view, stepped=True)
    launch = launch_at(hole, sight)
    blueshift = mix(1, launch.blueshift, hole.frame.present)
    shift = total_shift(hole, doppler, maximum(blueshift, 1e-3))
    return Departure(*Mino.launched(hole, sight, launch), mix(STOPPED, GOING, blueshift > 0), shift)


@group("March", scripted=True)
def march(holes: tuple[Hole, ...], clock: Clock, ray: Ray, shift: Shift | None = None) -> Marched:
    media = [Media.of(hole, clock) for hole in holes]
    marched = _marched(holes, media, ray, shift)
    return marched._replace(sky=detached(marched.sky))


@group("Sky Direction", scripted=True)
def _sky_direction(holes: tuple[Hole, ...], origin: Vector, view: Vector) -> Vector:
    return _marched(holes, (), Ray(origin, view, constant(0)), None).sky


def _marched(
    holes: Sequence[Hole], media: Sequence[Media], ray: Ray, shift: Shift | None
) -> Marched:
    start, probe = cast(Departure[object], set_out(holes, ray.origin, ray.view)), ray.probe
    stepper, seen_shift = start.stepper, shift or start.shift

    def step(_: Scalar, last: _RaySoFar[object]) -> _RaySoFar[object]:
        arc, state, fate = stepper.step(last.state)
        objects, until = last.objects, arc.end
        if objects and probe:
            found = _objects_along(holes, arc, objects[0], ray.origin, probe)
            objects, until = choose_in_script(probe.active, found, (objects, until))
            fate = mix(fate, STOPPED, objects[1].found)
        layers = []
        for index, own in enumerate(media):
            lead = head_start(length(holes[index].frame.local_point(ray.origin)))
            geodesic = geodesic_along(arc, index, until, seen_shift, ray.jitter, lead)
            nearest = arc.nearest(index) + _ABSENT * (1 - holes[index].frame.present)
            layers += _layers(own, geodesic, nearest)
        gas = last.transfer.over(composited(layers))
        return _RaySoFar(state, mix(fate, STOPPED, gas.transmittance < OPAQUE), gas, objects)

    unmet = probe and (Search.begun(probe.start), Surface.missed())
    first = _RaySoFar(start.state, start.fate, Transfer.clear(), unmet)
    last = repeat(_MOST_STEPS, first, step, lambda one: one.fate)
    escapes, surface = abs(last.fate - ESCAPED) < 0.5, last.objects and last.objects[1]
    return choose_in_script(
        sum((hole.frame.present for hole in holes), constant(0)),
        Marched(stepper.heading(last.state), escapes, seen_shift, *last.transfer, surface),
        Marched(ray.view, constant(1), seen_shift, *first.transfer, unmet and unmet[1]),
    )


def _layers(media: Media, geodesic: Geodesic, nearest: Scalar) -> list[Layer]:
    """Their depths are fractions of the arc, so that those of several holes can be compared."""
    clear = Layer.clear(constant(0))
    if not media.members:
        return []
    layers = tuple(_layer(media.gas, medium, geodesic) for medium in media.members)
    reach = reduce(maximum, (bounds.reach for bounds in media.bounds))
    return list(choose_in_script(nearest < reach, layers, (clear,) * len(layers)))


def _layer(gas: Gas, medium: Medium, geodesic: Geodesic) -> Layer:
    """An arc is far shorter than pi, so at most it ends one crossing and begins the next."""
    crossings = medium.bounds(gas).crossings(geodesic)

    def add(order: Scalar, last: tuple[Layer, Scalar]) -> tuple[Layer, Scalar]:
        segment = replace(crossings.segment(geodesic, order), order=constant(0))
        further = medium.layer(gas, segment)
        depth = clamp(further.depth, segment.start, segment.finish) / geodesic.trajectory.end
        layer = Layer(last[0].transfer.over(further.transfer), mix(depth, last[0].depth, order))
        return layer, crossings.segment(geodesic, order + 1).is_met

    first = Layer.clear(constant(0)), crossings.segment(geodesic, 0).is_met
    return repeat(2, first, add, lambda last: 1 - last[1])[0]


def _objects_along(
    holes: Sequence[Hole], arc: Arc, last: Search, camera: Vector, probe: Probe
) -> tuple[tuple[Search, Surface], Scalar]:
    """And the fraction of the arc that lies in front of any surface."""
    # A step is at most a seventh of a path round one hole, and much less among several.
    count = max(holes[0].style.quality.adaptive_chords // (1 if len(holes) == 1 else 3), 1)
    step, come = arc.end / count, distance(probe.start, camera)

    def corner_at(fraction: Scalar, so_far: Search) -> Vector:
        """Chords that end inside the lens's shell would find the shell."""
        corner = arc.point(arc.end * fraction)[0]
        return mix(so_far.corner, corner, distance(corner, camera) > come)

    begun = last._replace(chords=constant(0))
    search = searched(begun, corner_at, constant(count), constant(0), lambda one: 1 - one.searching)
    (first, near), (corner, far) = (arc.point(step * (search.chords - k)) for k in (1, 0))
    met = search.met
    ahead, behind = distance(met, first) * near, distance(met, corner) * far
    fraction = step * (search.chords - behind / (ahead + behind))
    before, after = (
        arc.point(clamp(fraction + step * side, 0, arc.end))[0] for side in (-0.02, 0.02)
    )
    scale = reduce(minimum, (distance(met, hole.frame.centre) for hole in holes))
    surface = surface_at(
        probe, constant(1), Landing(met, normalize(corner - first), (before, after), scale)
    )
    found = (search, surface), mix(arc.end, fraction, surface.found)
    return choose_in_script(
        last.searching - search.searching, found, ((search, Surface.missed()), arc.end)
    )
