"""Ready-made camera moves. The camera is the hole's child, so the shot goes where the hole does."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import bpy
from bpy.types import Object, Scene
from mathutils import Euler, Matrix, Vector

from ...errors import UserError
from ...optics.spacetime import Spacetime
from ...optics.spacetime.wormhole import Wormhole
from ...solver.wormhole import THROAT, winding_rate
from ..analysis.readouts import measure
from ..live.clock import key_frame
from ..model.holes import is_hole, number_of, unit_of
from ..model.spacetimes import chosen_spacetime
from .binary import pivot_of
from .lifecycle import configure

_MOST_KEYS = 500
_MOUTH = 0.16  # a wormhole's angular radius at each end of a flight
_INSIDE = 0.2  # where a fall ends: 0 is midway between the two horizons, and 1 the outer one


class Pose(NamedTuple):
    """In the hole's frame, in M."""

    position: Vector
    target: Vector
    roll: float  # degrees
    pitch: float = 0.0  # degrees upwards, after that


class Stage(NamedTuple):
    """What a move is laid out round, in M."""

    reach: float  # of the disk
    end_of_fall: float
    spacetime: Spacetime


class Move(NamedTuple):
    label: str
    tooltip: str
    pose: Callable[[float, Stage], Pose]  # of progress, from 0 to 1
    lens: float
    settings: Mapping[str, object] = {}
    loops: bool = False


def _polar(radius: float, azimuth: float, elevation: float) -> Vector:
    """Azimuth is in turns from -Y, elevation in degrees."""
    turned = Euler((-math.radians(elevation), 0, 2 * math.pi * azimuth))
    return turned.to_matrix() @ Vector((0, -radius, 0))


def _orbit(progress: float, stage: Stage) -> Pose:
    elevation = 9 - 4 * math.cos(2 * math.pi * progress)
    return Pose(_polar(2.3 * stage.reach, progress, elevation), Vector(), -8)


def _fly_by(progress: float, stage: Stage) -> Pose:
    along, reach = 2 * progress - 1, stage.reach
    position = Vector((2.4 * along, -0.95, 0.09 + 0.3 * along**2)) * reach
    return Pose(position, Vector((-0.1 * along * reach, 0, 0)), -14 * along)


def _plunge(progress: float, stage: Stage) -> Pose:
    if not stage.spacetime.has_gravity:
        raise UserError("A wormhole has no gravity to fall by: choose Fly-Through")
    radius = 2.6 * stage.reach * (stage.end_of_fall / (2.6 * stage.reach)) ** progress
    position = _polar(radius, 0.12 * progress, 7 + 13 * progress)
    # The shadow comes to fill the view ahead, so the camera turns to watch its edge.
    sideways = position.cross(Vector((0, 0, 1))).normalized()
    return Pose(position, sideways * radius * 1.1 * progress**2.5, -12 * progress)


def _fly_through(progress: float, stage: Stage) -> Pose:
    """It is paced by the picture: the far sky opens at an even rate, from a spot to all but one."""
    wormhole = stage.spacetime
    if not isinstance(wormhole, Wormhole):
        raise UserError("Only a wormhole can be flown through: choose Plunge, or that preset")
    # At one speed through the mouths, unless the throat would then take up most of the shot.
    throat = min(wormhole.throat_length / (THROAT * winding_rate(wormhole.lensing_width)), 2)
    gone = _eased(progress) * (math.pi + throat - 2 * _MOUTH) + _MOUTH - math.pi / 2
    within = min(max(gone, 0), throat)
    mouth = wormhole.far_mouth if gone > throat else THROAT
    if 0 < gone < throat:
        mouth += (wormhole.far_mouth - THROAT) * within / throat
    opening = math.cos(gone - within)
    radius = mouth / opening if gone < 0 else mouth * opening
    # The far sky comes upside down, so the half loop that looks back also rights it.
    return Pose(_polar(radius, 0.1 * progress, 6), Vector(), 0, 165 * _eased(2.2 * progress - 1.2))


def _eased(progress: float) -> float:
    """From rest to rest."""
    return (1 - math.cos(math.pi * max(progress, 0))) / 2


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
    "FLY_THROUGH": Move(
        "Fly-Through", "Through a wormhole and out into the other sky", _fly_through, 20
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

    span = max(scene.frame_end - scene.frame_start + move.loops, 1)
    keys, stage = min(span, _MOST_KEYS), Stage(reach, end, chosen_spacetime(hole))
    poses = [move.pose(key / keys, stage) for key in range(keys + 1)]
    if move.settings:
        configure(hole, move.settings)
    camera = bpy.data.objects.new(move.label, bpy.data.cameras.new(move.label))
    camera.data.lens, camera.parent = move.lens, parent
    camera.data.clip_start, camera.data.clip_end = sizes.unit / 50, max(sizes.unit, 1) * 1e4
    scene.collection.objects.link(camera)
    for key, pose in enumerate(poses):
        facing = tilt @ (pose.target - pose.position).to_track_quat("-Z", "Y").to_matrix()
        facing @= Matrix.Rotation(math.radians(pose.roll), 3, "Z")
        facing @= Matrix.Rotation(math.radians(pose.pitch), 3, "X")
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
