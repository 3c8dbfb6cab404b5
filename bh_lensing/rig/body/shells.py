"""The geometry of the lens, which follows the active camera with no script."""

from typing import Any

from ...expr import Scalar, Vector, constant
from ...expr.blender import Given, emission, node, transparent
from ...expr.functions import distance, length, maximum, vector
from ...optics.hole import Frame, Hole
from .. import shaders
from ..blender.drivers import Source
from ..blender.shapes import (
    IN_VIEWPORT,
    POSITION,
    Geometry,
    joined,
    moved,
    only_if,
    painted,
    sphere,
)
from ..hole.inputs import camera_position, driven_group
from ..hole.plan import Plan
from . import materials, path_map


def shells(plan: Plan, hole: Any, live: Hole) -> Geometry:
    """A box just beyond the camera's near clip, a far sphere, and a sink at the hole's centre."""
    camera = node("GeometryNodeInputActiveCamera").opaque()
    placed = node("GeometryNodeObjectInfo", {0: camera})
    eye = placed.vector("Location")
    turned = {
        0: POSITION * _box_size(camera, distance(eye, live.frame.centre)),
        1: placed.opaque("Rotation"),
    }
    offset = node("FunctionNodeRotateVector", turned).vector()
    stored: dict[Any, Any] = {
        0: node("GeometryNodeMeshCube", {0: (2.0, 2.0, 2.0)}).opaque(),
        "Value": offset,
    }
    stored_as = {**stored, "Name": Given(shaders.OFFSET_ATTRIBUTE)}
    box = node("GeometryNodeStoreNamedAttribute", stored_as, data_type="FLOAT_VECTOR").opaque()

    beyond = 1.01 * _catcher_radius(plan.live[hole].frame, camera_position())
    own = node("GeometryNodeObjectInfo", {0: node("GeometryNodeSelfObject").opaque()})
    to_local = node("FunctionNodeInvertMatrix", {0: own.opaque("Transform")}).opaque()

    def at_camera(geometry: Geometry, offset: Vector) -> Geometry:
        place = node("FunctionNodeTransformPoint", {0: eye + offset, 1: to_local}).vector()
        return moved(geometry, place)

    box, parts, is_mapped = at_camera(box, offset), [], constant(0)
    if hole == path_map.mapped_hole(plan):
        is_mapped = path_map.is_of_use(live, eye, lenses_objects=hole == plan.carrier)
        lens = materials.shell(plan, "Lens from Map", *shaders.mapped_surface(plan, beyond))
        chart = painted(path_map.mesh(live, eye), materials.shell(plan, "Map", transparent()))
        parts.append(only_if(is_mapped, joined(painted(box, lens), chart)))
    if hole == plan.carrier:
        lens = materials.shell(plan, "Lens", *shaders.lens_surface(plan, beyond))
        catcher = materials.shell(plan, "Catcher", shaders.catcher_surface(plan, beyond))
        sink = materials.shell(plan, "Sink", emission((0.0, 0.0, 0.0)))
        parts += [
            only_if(1 - is_mapped, painted(box, lens)),
            painted(at_camera(sphere(_catcher_radius(live.frame, eye), 3), POSITION), catcher),
            painted(sphere(live.settings.mass * shaders.SINK_RADIUS, 2), sink, True),
        ]

    shown = length(placed.vector("Scale")) > 0  # there is a camera
    if not hole.bh_lensing.lens_viewport:
        shown *= 1 - IN_VIEWPORT
    return only_if(shown * live.frame.present, joined(*parts))


def _box_size(camera: Any, to_hole: Scalar) -> Vector:
    optics = node("GeometryNodeCameraInfo", {0: camera})
    paths = {"Focus": ("use_dof", 0), "F-Stop": ("aperture_fstop", 2.8)}
    sources = {
        name: Source(None, f"camera.data.dof.{path}", usual)
        for name, (path, usual) in paths.items()
    }
    dof = driven_group("Aperture", sources, "GeometryNodeTree")
    focal_length = optics.scalar("Focal Length")
    aperture = dof["Focus"] * focal_length / maximum(dof["F-Stop"], 1e-5) / 1000
    # The last term outgrows float32's error in a mesh that is stored relative to the hole.
    depth = 1.25 * optics.scalar("Clip Start") + aperture + 2e-4 * to_hole
    spread = length(optics.vector("Sensor")) / focal_length * (1 + length(optics.vector("Shift")))
    side = depth * maximum(spread, 1)
    return vector(side, side, depth)


def _catcher_radius(frame: Frame, eye: Vector) -> Scalar:
    return 200 * (distance(eye, frame.centre) + 20 * frame.unit)
