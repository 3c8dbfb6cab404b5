"""Ready-made camera moves. The camera is the hole's child, so the shot goes where the hole does."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import bpy
from bpy.types import Object, Scene
from mathutils import Euler, Matrix, Vector

from ...errors import UserError
from ..analysis.readouts import measure
from ..live.clock import key_frame
from ..model.holes import is_hole, number_of, unit_of
from .binary import pivot_of
from .lifecycle import configure

_MOST_KEYS = 500
_INSIDE = 0.2  # where a fall ends: 0 is midway between the two horizons, and 1 the outer one


class Pose(NamedTuple):
    """In the hole's frame, in M."""

    position: Vector
    target: Vector
    roll: float  # degrees


class Move(NamedTuple):
    label: str
    tooltip: str
    pose: Callable[[float, float, float], Pose]  # of progress, the disk's radius, and a fall's last
    lens: float
    settings: Mapping[str, object] = {}
    loops: bool = False


def _polar(radius: float, azimuth: float, elevation: float) -> Vector:
    """Azimuth is in turns from -Y, elevation in degrees."""
    turned = Euler((-math.radians(elevation), 0, 2 * math.pi * azimuth))
    return turned.to_matrix() @ Vector((0, -radius, 0))


def _orbit(progress: float, reach: float, _end: float) -> Pose:
    elevation = 9 - 4 * math.cos(2 * math.pi * progress)
    return Pose(_polar(2.3 * reach, progress, elevation), Vector(), -8)


def _fly_by(progress: float, reach: float, _end: float) -> Pose:
    along = 2 * progress - 1
    position = Vector((2.4 * along, -0.95, 0.09 + 0.3 * along**2)) * reach
    return Pose(position, Vector((-0.1 * along * reach, 0, 0)), -14 * along)


def _plunge(progress: float, reach: float, end: float) -> Pose:
    radius = 2.6 * reach * (end / (2.6 * reach)) ** progress
    position = _polar(radius, 0.12 * progress, 7 + 13 * progress)
    # The shadow comes to fill the view ahead, so the camera turns to watch its edge.
    sideways = position.cross(Vector((0, 0, 1))).normalized()
    return Pose(position, sideways * radius * 1.1 * progress**2.5, -12 * progress)


SHOTS = {
    "ORBIT": Move("Orbit", "One turn round the hole, which loops", _orbit, 35, loops=True),
    "FLY_BY": Move("Fly-By", "A straight pass, low over the disk's edge", _fly_by, 24),
    "PLUNGE": Move(
        "Plunge",
        "A free fall through the horizon",
        _plunge,
        20,
        {"observer": "FALL"},
    ),
}


def add_shot(scene: Scene, hole: Object, name: str) -> Object:
    """Makes the new camera the scene's, and returns it."""
    move = SHOTS.get(name.upper().replace("-", "_"))
    if move is None:
        raise UserError(f"There is no shot '{name}': choose from {', '.join(SHOTS)}")
    scene.view_layers[0].update()
    if unit_of(hole) == 0:
        raise UserError(f"'{hole.name}' has no mass to film")
    if any(marker.camera for marker in scene.timeline_markers):
        raise UserError("Markers choose this scene's camera: unbind them to add a shot")
    if move.settings:
        configure(hole, move.settings)
    sizes = measure(scene, hole)
    end = 1 + _INSIDE * (sizes.horizon - 1)
    parent: Object | None = hole
    tilt = Matrix.Identity(3)
    centre, unit, reach = Vector(), number_of(hole, "mass"), _reach(hole)
    if pivot := pivot_of(hole):  # a child would turn with the pair, and see it stand still
        parent, centre, unit = None, pivot.matrix_world.translation.copy(), sizes.unit
        axis = pivot.matrix_world.col[2].xyz
        tilt = Vector((0, 0, 1)).rotation_difference(axis).to_matrix()
        reach = max(
            ((one.matrix_world.translation - centre).length + _reach(one) * unit_of(one)) / unit
            for one in filter(is_hole, pivot.children)
        )

    camera = bpy.data.objects.new(move.label, bpy.data.cameras.new(move.label))
    camera.data.lens, camera.parent = move.lens, parent
    camera.data.clip_start, camera.data.clip_end = sizes.unit / 50, max(sizes.unit, 1) * 1e4
    scene.collection.objects.link(camera)
    span = max(scene.frame_end - scene.frame_start + move.loops, 1)
    keys = min(span, _MOST_KEYS)
    for key in range(keys + 1):
        pose = move.pose(key / keys, reach, end)
        facing = tilt @ (pose.target - pose.position).to_track_quat("-Z", "Y").to_matrix()
        facing @= Matrix.Rotation(math.radians(pose.roll), 3, "Z")
        camera.location = centre + tilt @ pose.position * unit
        camera.rotation_euler = facing.to_euler("XYZ", camera.rotation_euler)
        frame = key_frame(scene, scene.frame_start + span * key / keys)
        for path in ("location", "rotation_euler"):
            camera.keyframe_insert(path, frame=frame)
    scene.camera = camera
    scene.frame_set(scene.frame_current)
    return camera


def _reach(hole: Object) -> float:
    return max(number_of(hole, "disk_outer") * (hole.bh_lensing.disk != "NONE"), 14.0)
