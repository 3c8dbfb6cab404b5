"""Where a shell sends a ray on to, and how it tints what Cycles finds there."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.blender import choose_per_frame
from ...expr.functions import dot, mix
from ...expr.structure import unfolded
from ..sky.stars import Stars
from .backdrop import NEVER_SUNK, Backdrop, Onward, Sink
from .objects import Surface

_GAIN, _FLOOR = 2e4, 1.02
_THIRDS = (1 / 3, 1 / 3, 1 / 3)


@dataclass(frozen=True)
class Exits:
    camera: Vector
    beyond: Scalar  # a distance from the camera at which only the World is left
    sink: Sink
    has_sheet: Scalar  # on this frame, the disk's mid-plane is a sink too
    clear_film: Scalar
    own_sky: Callable[[Vector], Vector] | None
    paints: Scalar  # on this frame, a camera ray finds a World that is 1 / `paint_gain` all over
    from_camera: Scalar
    tints_objects: bool
    fraction: Scalar  # of the ray that is sent to the World's sky


class Skyward(NamedTuple):
    view: Vector
    sky: Vector
    escapes: Scalar
    tint: Vector
    stars: Stars | None
    foreground: Scalar


def paint_gain(has_data_passes: Scalar) -> Scalar:
    """For those passes even a black sky's portal must pass half, which the gain makes negligible.

    It costs the sky its Denoising Albedo, which Cycles multiplies by the portal's weight.
    """
    return mix(1, _GAIN, has_data_passes)


def to_sky(exits: Exits, ray: Skyward) -> Backdrop:
    own = (exits.own_sky(ray.sky), exits.own_sky(ray.view)) if exits.own_sky else None
    return _to_sky(replace(exits, own_sky=None), ray, own)


@group("To the Sky")
def _to_sky(exits: Exits, ray: Skyward, own: tuple[Vector, Vector] | None) -> Backdrop:
    """`own` is the user's sky, bent and straight."""
    black, opaque = unfolded((0, 0, 0)), 1 - exits.clear_film
    # Cycles takes a transparent film's alpha from what reaches the World, so that stays untinted.
    tint = choose_per_frame(exits.clear_film, constant((1, 1, 1)), ray.tint) * ray.escapes
    stars = ray.stars.colour() * (tint * opaque) if ray.stars else black
    air, sky = black, constant((0, 0, 0))
    weight = tint * exits.fraction
    if own:
        in_front = ray.foreground * opaque
        weight, sky = weight * (1 - in_front), own[0]
        air = choose_per_frame(in_front > 0, own[1] * in_front * exits.fraction, black)

    paints = choose_per_frame(exits.paints, exits.from_camera, constant(0))
    gain = paint_gain(exits.sink.is_open)
    painted = (stars + sky * weight) * gain + ray.escapes * (_FLOOR * exits.sink.is_open)
    onward = Onward(
        tint=choose_per_frame(exits.paints, mix(weight, painted, paints), weight),
        start=exits.camera + ray.sky * exits.beyond,
        direction=ray.sky,
        sink=exits.sink,
        fraction=_fraction(exits, mix(dot(weight, _THIRDS), ray.escapes, paints)),
        air=air,
        air_gain=paints * gain,
        is_painted=exits.paints,
        is_sent=exits.fraction + exits.paints > 0,
        is_skyward=unfolded(1),
    )
    # Where they are known as a colour, stars that skip work would only keep its parts on the stack.
    skipping = ray.stars and replace(ray.stars, tint=tint * (opaque * (1 - exits.paints)))
    return Backdrop(choose_per_frame(exits.paints, stars * (1 - paints), black), onward, skipping)


def to_surface(exits: Exits, surface: Surface, tint: Vector) -> Backdrop:
    black, fraction = unfolded((0, 0, 0)), _fraction(exits, dot(tint, _THIRDS))
    return Backdrop(
        black,
        Onward(
            tint,
            surface.start,
            surface.direction,
            exits.sink,
            fraction,
            black,
            air_gain=unfolded(0),
            is_painted=unfolded(0),
            is_sent=unfolded(1),
            is_skyward=unfolded(0),
        ),
    )


def to_either(sky: Backdrop, surface: Backdrop, found: Scalar) -> Backdrop:
    assert sky.onward and surface.onward
    far, near, missed = sky.onward, surface.onward, 1 - found
    onward = far._replace(
        tint=mix(far.tint, near.tint, found),
        start=mix(far.start, near.start, found),
        direction=mix(far.direction, near.direction, found),
        fraction=mix(far.fraction, near.fraction, found),
        air=far.air * missed,
        is_sent=mix(found, 1, far.is_sent),
        is_skyward=missed,
    )
    stars = sky.stars and replace(sky.stars, tint=sky.stars.tint * missed)
    return Backdrop(sky.colour * missed, onward, stars, sky.gas_tint)


def _fraction(exits: Exits, fraction: Scalar) -> Scalar:
    """Only a camera ray writes passes."""
    return mix(NEVER_SUNK, fraction, exits.from_camera)
