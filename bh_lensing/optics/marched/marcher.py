"""The back end for OSL: steps along each ray until it escapes, falls in or meets something.

This module is a `Backend`. Its two programs are groups that hold loops with early exits, so they
run in OSL or NumPy but not as nodes.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ...expr import Scalar, Vector, choose_in_script, constant, group, repeat
from ...expr.functions import maximum, mix
from ...expr.textures import detached
from ..geodesics.arc import ESCAPED, GOING, STOPPED, Stepper
from ..geodesics.mino import Mino
from ..geodesics.observer import Shift, observe, total_shift
from ..geodesics.runge_kutta import Superposed
from ..geodesics.superposition import launch_at, outset
from ..hole import Hole
from ..integrators.backdrop import OPAQUE, Veil
from ..integrators.ray import Ray, Traced
from ..media.gas import Gas, gas_of
from ..media.turbulence import Clock
from ..sampled.chords import Surface
from .gas import gather
from .objects import Search, search_along

_MOST_STEPS = 1000  # a ray that needs more is winding round a photon orbit, and counts as captured


class Marched(NamedTuple):
    sky: Vector
    escapes: Scalar
    shift: Shift
    veil: Veil
    surface: Surface | None


class Start(NamedTuple):
    stepper: Stepper[Any]
    state: Any
    fate: Scalar
    shift: Shift


class _Progress(NamedTuple):
    state: Any
    fate: Scalar
    veil: Veil
    search: Search | None


def sky_direction(holes: Sequence[Hole], origin: Vector, view: Vector) -> Vector:
    return _sky_direction(tuple(holes), origin, view)


def trace(holes: Sequence[Hole], clock: Clock, ray: Ray, shift: Shift | None = None) -> Traced:
    sky, escapes, shift, veil, surface = march(tuple(holes), clock, ray, shift)
    return Traced(
        sky, escapes, shift, surface, lambda backdrop: backdrop.behind(veil), lambda: veil
    )


def set_out(holes: Sequence[Hole], origin: Vector, view: Vector) -> Start:
    if len(holes) > 1:
        start = outset(holes, origin, view)
        fate = mix(STOPPED, GOING, start.possible)
        return Start(*Superposed.launched(holes, start), fate, start.shift)
    (hole,) = holes
    sight, doppler = observe(hole, origin, view, stepped=True)
    launch = launch_at(hole, sight)
    blueshift = mix(1, launch.blueshift, hole.frame.present)
    shift = total_shift(hole, doppler, maximum(blueshift, 1e-3))
    return Start(*Mino.launched(hole, sight, launch), mix(STOPPED, GOING, blueshift > 0), shift)


@group("March", scripted=True)
def march(holes: tuple[Hole, ...], clock: Clock, ray: Ray, shift: Shift | None = None) -> Marched:
    stepper, state, fate, own_shift = set_out(holes, ray.origin, ray.view)
    shift = shift or own_shift
    gases = [_gas(hole, clock) for hole in holes]
    # A step is at most a seventh of a path round one hole, and much less among several.
    chords = holes[0].style.quality.marched_chords // (1 if len(holes) == 1 else 3)

    def step(_: Scalar, progress: _Progress) -> _Progress:
        arc, state, fate = stepper.step(progress.state)
        search, stop = progress.search, arc.end
        if search is not None and ray.probe is not None:
            search, stop = search_along(arc, search, ray.origin, ray.probe, max(chords, 1))
            fate = mix(fate, STOPPED, search.surface.found)
        veil = gather(gases, shift, arc, stop, ray.jitter, progress.veil)
        return _Progress(state, mix(fate, STOPPED, veil.transmittance < OPAQUE), veil, search)

    first = _Progress(state, fate, Veil.clear(), ray.probe and Search.begun(ray.probe))
    last = repeat(_MOST_STEPS, first, step, lambda progress: progress.fate)
    surface = last.search and last.search.surface
    marched = Marched(stepper.heading(last.state), _escaped(last.fate), shift, last.veil, surface)
    unbent = Marched(
        ray.view, constant(1), shift, first.veil, first.search and first.search.surface
    )
    marched = choose_in_script(_any_present(holes), marched, unbent)
    return marched._replace(sky=detached(marched.sky))


@group("Sky Direction", scripted=True)
def _sky_direction(holes: tuple[Hole, ...], origin: Vector, view: Vector) -> Vector:
    stepper, state, fate, _ = set_out(holes, origin, view)
    first = _Progress(state, fate, Veil.clear(), None)

    def step(_: Scalar, progress: _Progress) -> _Progress:
        return _Progress(*stepper.step(progress.state)[1:], progress.veil, None)

    last = repeat(_MOST_STEPS, first, step, lambda progress: progress.fate)
    return choose_in_script(_any_present(holes), stepper.heading(last.state), view)


def _gas(hole: Hole, clock: Clock) -> Gas:
    """A hidden hole has no jets either."""
    length = hole.settings.jet_length * hole.frame.present
    return gas_of(replace(hole, settings=replace(hole.settings, jet_length=length)), clock)


def _escaped(fate: Scalar) -> Scalar:
    return abs(fate - ESCAPED) < 0.5


def _any_present(holes: Sequence[Hole]) -> Scalar:
    return sum((hole.frame.present for hole in holes), constant(0))
