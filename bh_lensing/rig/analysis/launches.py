"""Whether a launch is possible, and how its object stands to the scene's camera."""

from collections.abc import Iterator
from enum import Enum
from functools import cache

from bpy.types import Object, Scene
from mathutils import Vector

from ...expr import Kind, Scalar, variable
from ...expr.evaluate import evaluate
from ...optics.geodesics.timelike.particle import TOP_SPEED, Throw, circular_speed
from ..model.holes import number_of, unit_of
from ..model.launches import path_carrying
from ..model.spacetimes import may_spin
from .scene_features import render_cameras

_SPIN, _POINT = variable("spin"), variable("point", Kind.VECTOR)
_THROW = Throw(variable("speed"), variable("heading"), variable("tilt"))
_CLEARANCE = 2e-3  # M over the horizon


class Vantage(Enum):
    """Whence a launched object is seen. Its nodes may not read a camera that depends on it."""

    CAMERA = "the active camera, wherever it is"
    RIDING = "a camera that goes with it"
    LAUNCHED = "a camera on a path of its own"
    TRACKING = "a camera that follows it, as that stood at the launch"


def in_hole(hole: Object, point: Vector) -> Vector:
    """A point of the scene in the hole's frame and in M, as `optics.hole.frame_of` has them."""
    x, _, z, centre = (column.xyz for column in hole.matrix_world.col)
    y, offset = z.cross(x).normalized(), (point - centre) / unit_of(hole)
    mirroring = -1 if hole.matrix_world.is_negative else 1
    axes = y.cross(z).normalized(), y * mirroring, z.normalized()
    return Vector([axis.dot(offset) for axis in axes])


def speed_of(hole: Object, start: Vector, speed: float, tilt: float) -> float:
    """As a fraction of light's."""
    circular = evaluate(
        _circular_speed(),
        {_SPIN: _spin(hole), _POINT: start[:], _THROW.speed: speed, _THROW.tilt: tilt},
    )
    return abs(speed) * float(circular)


def obstacle(hole: Object, start: Vector, speed: float, tilt: float) -> str | None:
    """Why nothing can start so, as the end of a sentence about the object."""
    horizon = 1 + (1 - _spin(hole) ** 2) ** 0.5
    if start.length < horizon + _CLEARANCE:
        return f"starts inside the horizon: it is at {start.length:.3g} M, of {horizon:.3g} M"
    fraction = speed_of(hole, start, speed, tilt)
    if fraction <= TOP_SPEED:
        return None
    if abs(speed) == 1:
        return (
            f"is at {start.length:.3g} M, inside the photon orbit, where no circular orbit exists"
        )
    most = abs(speed) / fraction * TOP_SPEED
    return (
        f"would be as fast as light, or faster: at {start.length:.3g} M, Speed ends at {most:.3g}"
    )


def vantage_of(scene: Scene, path: Object) -> Vantage:
    cameras = cameras_of(scene)
    if path in map(path_carrying, cameras):
        return Vantage.RIDING
    if path_carrying(scene.camera):
        return Vantage.LAUNCHED
    is_followed = any(path_carrying(one) for one in _placing(cameras))
    return Vantage.TRACKING if is_followed else Vantage.CAMERA


def cameras_of(scene: Scene) -> set[Object]:
    cuts = (marker.camera for marker in scene.timeline_markers)
    return set(filter(None, (scene.camera, *cuts, *render_cameras(scene))))


def _placing(things: set[Object]) -> set[Object]:
    """They, and all the objects that their transforms depend on."""
    found, waiting = set[Object](), list(things)
    while waiting:
        thing = waiting.pop()
        if thing not in found:
            found.add(thing)
            waiting += (one for one in _read_by(thing) if isinstance(one, Object))
    return found


def _read_by(thing: Object) -> Iterator[object]:
    yield thing.parent
    yield from (getattr(one, "target", None) for one in thing.constraints)
    for curve in thing.animation_data.drivers if thing.animation_data else ():
        yield from (target.id for one in curve.driver.variables for target in one.targets)


def _spin(hole: Object) -> float:
    return number_of(hole, "spin") * may_spin(hole)


@cache
def _circular_speed() -> Scalar:
    return circular_speed(_SPIN, _POINT, _THROW.sideways(_POINT))
