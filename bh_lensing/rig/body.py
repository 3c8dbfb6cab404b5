"""The hole's own geometry: its horizon, the ring that lights the scene, and the lens's shells."""

from typing import Any

from ..expr import Scalar, Vector
from ..expr.blender import Given, emission, node
from ..expr.functions import distance, length, maximum, vector
from ..expr.structure import Function
from ..optics.gas import TOP, disk_radii
from ..optics.hole import Frame, Hole, horizon_radius
from ..optics.jets import EDGE
from . import materials, shaders
from .blocks import new_tree, role_of
from .drivers import Source
from .groups import library, write_group
from .inputs import camera_position, driven_group
from .plan import Plan, with_own_style
from .shapes import POSITION, Geometry, annulus, joined, moved, only_if, painted, revolved, sphere

_ROLE = "body"
_TREE = "GeometryNodeTree"
_MODIFIER = "Black Hole"
_SHAPING = ("mass", "spin", "disk_inner", "disk_outer", "disk_thickness", "jet_length", "jet_width")


def body_tree(plan: Plan, hole: Any) -> Any:
    live = with_own_style(hole, 0, _TREE, _SHAPING)
    horizon = sphere(horizon_radius(live.settings.spin), 4)
    parts = [painted(horizon, materials.horizon(plan, hole), smooth=True), *_gas(plan, hole, live)]
    geometry = moved(joined(*parts), POSITION * live.settings.mass)
    if hole == plan.carrier:
        geometry = joined(geometry, _shells(plan, hole, live))
    function = Function("Body", (), (("Geometry", geometry),))
    tree = write_group(new_tree("Body", _TREE, _ROLE), function, library({}, _TREE))
    tree.is_modifier = True
    return tree


def modifier_of(hole: Any) -> Any:
    for modifier in hole.modifiers:
        if modifier.type == "NODES" and (
            modifier.name == _MODIFIER or role_of(modifier.node_group) == _ROLE
        ):
            return modifier
    return None


def attach(plan: Plan, hole: Any, tree: Any) -> None:
    modifier = modifier_of(hole) or hole.modifiers.new(_MODIFIER, "NODES")
    modifier.node_group, modifier.show_render, modifier.show_viewport = tree, True, True
    hole.visible_camera = hole == plan.carrier or not hole.bh_lensing.lensing
    hole.visible_shadow = hole.visible_raycast = False


def _gas(plan: Plan, hole: Any, live: Hole) -> list[Geometry]:
    style, settings, unlensed = live.style, live.settings, not hole.bh_lensing.lensing
    inner, outer = disk_radii(settings, live.settings.spin)
    thickness = maximum(settings.disk_thickness * (style.disk == "VOLUME"), 1e-3)
    parts = []
    if style.disk != "NONE":

        def plump(x: Scalar, y: Scalar) -> tuple[Scalar, Scalar]:
            radius = inner * (outer / inner) ** ((x + 1) / 2)
            return radius, y * thickness * radius

        ring = painted(revolved(plump, 48, 12), materials.emitter(plan, hole), smooth=True)
        parts.append(only_if(outer > 0, ring))
        if unlensed:
            plane = painted(annulus(inner * 0.99, outer * 1.01, 64), materials.sheet(plan, hole))
            parts.append(only_if(outer > 0, plane))
    if unlensed and (style.disk == "VOLUME" or style.jets):
        reach = outer * (style.disk == "VOLUME")
        jet = settings.jet_length * style.jets
        size = {"Radius": maximum(reach, jet * EDGE * settings.jet_width) * 1.01}
        size["Depth"] = 2 * maximum(reach * TOP * thickness, jet)
        bounds = node("GeometryNodeMeshCylinder", size).opaque()
        parts.append(painted(bounds, materials.volume(plan, hole)))
    return parts


def _shells(plan: Plan, hole: Any, live: Hole) -> Geometry:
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

    beyond = 2.5 * _catcher_radius(plan.live[hole].frame, camera_position())
    lens = materials.shell(plan, "Lens", *shaders.lens_surface(plan, beyond))
    catcher = materials.shell(plan, "Catcher", shaders.catcher_surface(plan, beyond))
    far = sphere(_catcher_radius(live.frame, eye), 1)
    in_scene = joined(
        painted(moved(box, eye + offset), lens), painted(moved(far, eye + POSITION), catcher)
    )
    own = node("GeometryNodeObjectInfo", {0: node("GeometryNodeSelfObject").opaque()})
    to_local = node("FunctionNodeInvertMatrix", {0: own.opaque("Transform")}).opaque()
    local = node("FunctionNodeTransformPoint", {0: POSITION, 1: to_local}).vector()
    sink = materials.shell(plan, "Sink", emission((0.0, 0.0, 0.0)))
    shells = joined(moved(in_scene, local), painted(sphere(live.settings.mass / 50, 2), sink, True))

    shown = length(placed.vector("Scale")) > 0  # there is a camera
    if not hole.bh_lensing.lens_viewport:
        shown *= 1 - node("GeometryNodeIsViewport").scalar()
    return only_if(shown * live.frame.present, shells)


def _box_size(camera: Any, to_hole: Scalar) -> Vector:
    optics = node("GeometryNodeCameraInfo", {0: camera})
    paths = {"Focus": ("use_dof", 0), "F-Stop": ("aperture_fstop", 2.8)}
    sources = {
        name: Source(None, f"camera.data.dof.{path}", usual)
        for name, (path, usual) in paths.items()
    }
    dof = driven_group("Aperture", sources, _TREE)
    focal_length = optics.scalar("Focal Length")
    aperture = dof["Focus"] * focal_length / maximum(dof["F-Stop"], 1e-5) / 1000
    # The last term outgrows float32's error in a mesh that is stored relative to the hole.
    depth = 1.25 * optics.scalar("Clip Start") + aperture + 2e-4 * to_hole
    spread = length(optics.vector("Sensor")) / focal_length * (1 + length(optics.vector("Shift")))
    side = depth * maximum(spread, 1)
    return vector(side, side, depth)


def _catcher_radius(frame: Frame, eye: Vector) -> Scalar:
    return 200 * (distance(eye, frame.centre) + 20 * frame.unit)
