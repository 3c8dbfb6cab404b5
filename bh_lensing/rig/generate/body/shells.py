"""The geometry of the lens, which follows the active camera with no script."""

from collections.abc import Callable

from bpy.types import Object

from ....expr import Expr, Scalar, Vector, constant
from ....expr.blender import Given, emission, node, transparent
from ....expr.functions import distance, length, maximum, vector
from ....optics.hole import Hole
from ....optics.integrators.exits import Exits
from ....optics.lights.probes import ball_radius
from ....optics.media.gas import disk_radii
from ...blender.drivers import Source
from ...blender.live import driven_group
from ...blender.shapes import (
    IN_VIEWPORT,
    POSITION,
    Geometry,
    either,
    joined,
    moved,
    only_if,
    painted,
    sphere,
)
from ...live.cameras import IS_FLAT, of_camera
from ...live.inputs import to_object
from ...live.passes import live_passes
from .. import geodesic_cache, shaders
from ..hosts import can_show_shells, held_out
from ..plan import Plan
from . import materials
from .pockets import Room, room_for
from .sheet import turning_sheet

_TREE = "GeometryNodeTree"
_CAMERA = node("GeometryNodeInputActiveCamera").opaque()
_PLACED = node("GeometryNodeObjectInfo", {0: _CAMERA})
_OPTICS = node("GeometryNodeCameraInfo", {0: _CAMERA})
_EYE = _PLACED.vector("Location")

type Placer = Callable[[Geometry, Vector], Geometry]


def shells(plan: Plan, hole: Object, live: Hole) -> Geometry:
    """A lens just beyond the camera's near clip, a far sphere, and a sink at the hole's centre."""

    def at(geometry: Geometry, place: Vector) -> Geometry:
        return moved(geometry, to_object(hole, place))

    scenery, is_carrier = plan.scenery, hole == plan.carrier
    exits = shaders.exits_of(plan, hole)
    room = room_for(scenery, live.frame, _EYE, _OPTICS.scalar("Clip End"))
    shape = _lens_shape(plan, live, room, at)
    parts = _lenses(plan, hole, live, shape, exits)
    if is_carrier or scenery.is_glossy:
        catcher = materials.shell(plan, "Catcher", shaders.catcher_surface(plan, hole, exits))
        far = at(sphere(shaders.catcher_radius(live.frame, _EYE), 3), _EYE + POSITION)
        parts.append(painted(far, catcher))
    if is_carrier or scenery.needs_lens:
        sink = materials.shell(plan, "Sink", emission((0.0, 0.0, 0.0)))
        ball = painted(sphere(live.settings.mass * shaders.SINK_RADIUS, 2), sink, True)
        # A camera that falls right to the centre would find it in the way.
        parts.append(only_if(distance(_EYE, live.frame.centre) > 0.1 * live.frame.unit, ball))
    if room.pockets is not None:
        pocket = materials.shell(plan, "Pocket", shaders.pocket_surface(plan, hole, exits))
        parts.append(painted(at(room.pockets, POSITION), pocket))
    if scenery.has_shade:
        parts.append(
            painted(_round_lamps(live), materials.shell(plan, "Shade", shaders.shade_surface(plan)))
        )
    if scenery.has_depth:
        sheet = materials.shell(plan, "Sheet", shaders.sheet_surface())
        parts.append(painted(turning_sheet(live), sheet))

    is_held, nothing = held_out(plan, hole, _TREE), node("GeometryNodeJoinGeometry").opaque()
    matte = nothing
    if scenery.has_holdout:
        matte = painted(shape, materials.shell(plan, "Matte", shaders.matte_surface(plan, hole)))
    every = either(is_held, matte, joined(*parts) if parts else nothing)

    shown = length(_PLACED.vector("Scale")) > 0  # there is a camera
    if not (is_carrier and hole.bh_lensing.lens_viewport):
        shown *= 1 - IN_VIEWPORT
    return only_if(shown * live.frame.present * can_show_shells(plan, hole), every)


def _lenses(plan: Plan, hole: Object, live: Hole, shape: Geometry, exits: Exits) -> list[Geometry]:
    """At most one of them is there on any frame."""
    parts, is_mapped, is_carrier = [], constant(0), hole == plan.carrier
    if plan.scenery.has_fog and not is_carrier:
        return []
    if hole == geodesic_cache.mapped_hole(plan):
        is_mapped = geodesic_cache.is_of_use(live, _EYE) * (1 if is_carrier else _is_untold())
        lens = materials.shell(plan, "Lens from Map", *shaders.mapped_surface(plan, hole, exits))
        chart = geodesic_cache.mesh(live, _EYE, geodesic_cache.corner_count(plan, hole))
        chart = painted(chart, materials.shell(plan, "Map", transparent()))
        parts.append(only_if(is_mapped, joined(painted(shape, lens), chart)))
    if is_carrier or plan.scenery.needs_lens:
        lens = materials.shell(plan, "Lens", *shaders.lens_surface(plan, hole, exits))
        parts.append(
            only_if((1 - is_mapped) * (1 if is_carrier else _is_opaque()), painted(shape, lens))
        )
    return parts


def _round_lamps(live: Hole) -> Geometry:
    _, outer = disk_radii(live.settings, live.orbits)
    brim = {"Vertices": constant(32), "Radius": 1.02 * outer, "Depth": constant(0.02)}
    ball = sphere(1.03 * ball_radius(live), 3)
    whole = joined(ball, node("GeometryNodeMeshCylinder", brim).opaque())
    return moved(whole, POSITION * live.settings.mass)


def _is_untold() -> Scalar:
    """A lens that is only there for speed goes where a pass could tell it from the World."""
    passes = live_passes(_TREE)
    return _is_opaque() * (1 - passes.of_data) * (1 - passes.of_light)


def _is_opaque() -> Scalar:
    """With Lens Objects off, transparent film drops the whole hole, as it does any World."""
    return (
        1 - driven_group("Film", {"Clear": Source(None, "render.film_transparent")}, _TREE)["Clear"]
    )


def _lens_shape(plan: Plan, live: Hole, room: Room, at: Placer) -> Geometry:
    def round_camera(geometry: Geometry, offset: Vector) -> Geometry:
        named: dict[int | str, Expr | Given] = {
            0: geometry,
            "Name": Given(shaders.OFFSET_ATTRIBUTE),
            "Value": offset,
        }
        marked = node("GeometryNodeStoreNamedAttribute", named, data_type="FLOAT_VECTOR").opaque()
        return at(marked, _EYE + offset)

    is_flat, size = _box(distance(_EYE, live.frame.centre))
    turned = node("FunctionNodeRotateVector", {0: POSITION * size, 1: _PLACED.opaque("Rotation")})
    box = round_camera(node("GeometryNodeMeshCube", {0: (2.0, 2.0, 2.0)}).opaque(), turned.vector())
    if not plan.scenery.has_room:
        return box
    ball = round_camera(sphere(maximum(room.radius, length(size) * 1.05), 3), POSITION)
    is_round = (room.radius > 0) * (1 - is_flat)
    return either(is_round, ball, box)


def _box(to_hole: Scalar) -> tuple[Scalar, Vector]:
    """Whether the camera is flat, and half of each side of a box round the start of every ray."""
    aperture = "aperture * lens / max(f_stop, 1e-5) / 1000 / clamp(ratio, 0.01, 1)"
    shifted = "(1 + sqrt(shift_x * shift_x + shift_y * shift_y))"
    sensor = "sqrt(sensor_width * sensor_width + sensor_height * sensor_height)"
    formulas = {
        "Is Flat": IS_FLAT,
        "Depth": f"1.25 * clip_start + {aperture} + 1.1 * views * eyes",
        "Widening": f"1 if {IS_FLAT} else max({sensor} / lens * {shifted}, 1)",
        "Flat Side": f"4 * ortho_scale * {shifted} * ({IS_FLAT})",
    }
    live = driven_group("Camera", {name: of_camera(one) for name, one in formulas.items()}, _TREE)
    # This term outgrows float32's error in a mesh that is stored relative to the hole.
    depth = live["Depth"] + 2e-4 * to_hole
    side = depth * live["Widening"] + live["Flat Side"]
    return live["Is Flat"], vector(side, side, depth)
