"""Multi-plane lensing: holes bend a ray one after another, nearest first.

It serves only the approximate light models, which have no law to step along.
"""

from collections.abc import Sequence
from dataclasses import replace

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import cross, distance, dot, length, mix, normalize
from ...expr.ordering import computed_after
from ...expr.rolling import selected
from ..hole import Hole
from .analytic import Flyby, follow

_ABSENT = 1e20


@group("Nearest First")
def ranks(holes: tuple[Hole, ...], camera: Vector) -> tuple[Scalar, ...]:
    """How many holes are nearer than each. They are found in the shader, since holes orbit."""
    far = [distance(one.frame.centre, camera) + _ABSENT * (1 - one.frame.present) for one in holes]
    return tuple(
        sum((1 - (own < other) for other in far[:index]), constant(0))
        + sum((other < own for other in far[index + 1 :]), constant(0))
        for index, own in enumerate(far)
    )


def ranked[N](things: Sequence[N], ranks: Sequence[Scalar | int], wanted: Scalar | int) -> N:
    """The one of that rank."""
    return selected(things, [abs(constant(rank) - wanted) < 0.5 for rank in ranks])


def lens_planes(holes: Sequence[Hole], origin: Vector, view: Vector) -> list[Flyby]:
    """Nearest first. Each has the first hole's settings."""
    order, frames = ranks(tuple(holes), origin), [hole.frame for hole in holes]
    first, *others = (replace(holes[0], frame=ranked(frames, order, i)) for i in range(len(holes)))
    planes = [follow(first, origin, view)]
    for hole in others:
        last = planes[-1]
        origin = mix(origin, _virtual_origin(last), last.hole.frame.present)
        view = computed_after(last.sky, origin)
        planes.append(follow(hole.restyled(observer="HOVER"), origin, view))
    return planes


def _virtual_origin(flyby: Flyby) -> Vector:
    """Where the camera would be, had the ray that leaves this hole been straight all along."""
    sight, path = flyby.sight, flyby.path
    aside = normalize(cross(path.sky, cross(path.circle.start, path.circle.across)))
    miss = aside * length(cross(sight.origin, sight.view))
    return flyby.hole.frame.scene_point(miss + path.sky * dot(sight.origin, sight.view))
