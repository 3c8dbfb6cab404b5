"""The Lens Footage node group. Its sockets never change, so keys and links survive a rebuild."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple, Protocol, cast

from bpy.types import NodeTree, Object, Scene

from ..... import parameters
from .....expr import Expr, Kind, Scalar, Vector, constant, group, variable
from .....expr.blender import node
from .....expr.compositing import Image, join, over, places, render_size, size_of
from .....expr.functions import clamp, distance, dot, maximum, mix, normalize, vector
from .....expr.structure import Function
from .....optics.geodesics.observer import Shift
from .....optics.hole import Hole, Style, fixed_hole, shared_spacetime
from .....optics.integrators.analytic import sky_of
from .....optics.plate import Flat, Panorama, Plate, as_environment, footprint, staged
from .....optics.sky.tint import sky_tint
from .....optics.spacetime import Spacetime, spacetime_of
from ....blender.blocks import new_tree
from ....blender.drivers import Source, drive_by_any
from ....blender.groups import library
from ....blender.live import driven_group
from ....live.inputs import live_hole
from ....model.holes import holes_in
from ....model.spacetimes import chosen_spacetime
from ...plan import heeded_of, style_of
from ...tables import table_images
from .far_side import FarView, far_colour
from .sampling import Beam, beam_of, filtered

_TREE_TYPE = "CompositorNodeTree"
_SPIN_SWITCH = "Spinning"
# With the centre, these lie on five rows and five columns of the pixel.
_EDGE_RAYS = ((0.2, 0.4), (0.4, -0.2), (-0.2, -0.4), (-0.4, 0.2))
_CLEAR = {"default_value": (0, 0, 0, 0), "hide_value": True}
_TURN = {"subtype": "ANGLE", "min_value": -math.tau, "max_value": math.tau}
_SPIN = parameters.KEYABLE["spin"]

# fmt: off
_INPUTS: dict[str, tuple[Kind, str, dict[str, object]]] = {
    "Image": (Kind.OPAQUE, "The footage to lens", _CLEAR),
    "Fallback": (Kind.OPAQUE, "A panorama for rays that leave a flat plate", _CLEAR),
    "Disk": (Kind.OPAQUE, "A render with a transparent film, to lay over the footage", _CLEAR),
    "Position": (Kind.VECTOR, "Of the hole in the frame, from 0 at the lower left to 1",
                 {"dimensions": 2, "default_value": (0.5, 0.5)}),
    "Distance": (Kind.SCALAR, "From the camera to the hole, in M. The horizon is at 2",
                 {"default_value": 100.0, "min_value": 2.1, "max_value": 1e8}),
    "Field of View": (Kind.SCALAR, "Across the frame's width",
                      {"subtype": "ANGLE", "default_value": math.radians(60),
                       "min_value": 1e-4, "max_value": 3.1}),
    "Spin": (Kind.SCALAR, "For the Kerr model, as a fraction of the maximum",
             {"min_value": _SPIN.limits[0], "max_value": _SPIN.limits[1]}),
    "Tilt": (Kind.SCALAR, "Turns the upright spin axis towards the camera", _TURN),
    "Roll": (Kind.SCALAR, "Turns the spin axis anticlockwise", _TURN),
}
# fmt: on


class Switches(Protocol):
    """`scene.bh_lensing_footage`."""

    placement: str
    plate: str
    view: str
    outside: str
    model: str
    disk: bool
    tint: bool


class _Bent(NamedTuple):
    sky: Vector
    lit: Scalar  # the fraction of the pixel that is outside the shadow
    shift: Vector  # the two parts of a `Shift`
    far: Vector | None = None  # the sky's direction on a far side, if there is one


class _PlateLookup(NamedTuple):
    frame: Flat
    sky: Vector  # in the camera's frame, and zero in the shadow
    lit: Scalar
    as_world: Callable[[Vector], Vector]  # into the frame of a panorama that lies as a World does
    tint: Vector = constant((1, 1, 1))
    far: FarView | None = None


def footage_group(scene: Scene, switches: Switches) -> NodeTree:
    """Call it inside `blocks.building`."""
    given = {name: variable(name, kind) for name, (kind, _, _) in _INPUTS.items()}
    size = render_size()
    place = places(size)
    if switches.placement == "HOLE":
        holes = holes_in(scene)
        holes = [hole for hole in holes if hole.bh_lensing.lensing] or holes
        spacetime = chosen_spacetime(holes[0])
        sight = _through_camera(holes, place, size, switches.tint)
    else:
        holes, spacetime = [], spacetime_of({"model": switches.model})
        sight = _over_frame(given, switches, spacetime, place, size)
    inside = far_colour(sight.far, place, size) * sight.tint if sight.far else constant((0, 0, 0))
    results = _pictures(given, switches, sight, beam_of(sight.sky, place, size), inside)

    function = Function("Lens Footage", tuple(given.values()), tuple(results.items()))
    tree = new_tree(function.title, _TREE_TYPE, "footage")
    library(table_images(spacetime), _TREE_TYPE).write(tree, function)
    _describe(tree, list(results))
    for switch in (one for one in tree.nodes if one.label == _SPIN_SWITCH):
        drive_by_any(switch.inputs[0], "default_value", [Source(one, '["spin"]') for one in holes])
    return tree


def _through_camera(
    objects: list[Object], place: Vector, size: Vector, is_tinted: bool
) -> _PlateLookup:
    names = "type", "shift_x", "shift_y"
    sources = {name: Source(None, f"camera.data.{name}") for name in names}
    kind, shift_x, shift_y = driven_group("Camera Data", {**sources}, _TREE_TYPE).values()
    position, axes, frame = _camera(size)
    beam = _camera_beam(frame, axes, place, kind > 1.5, vector(shift_x, shift_y, 0))
    holes = tuple(
        live_hole(one, _bare(style_of(one)), _TREE_TYPE, heeded_of(one)) for one in objects
    )
    usual = shared_spacetime(holes)
    sky, lit, shift, far = _bent(holes, position, beam, usual)
    if (with_spin := usual.with_spin()) and with_spin != usual:
        # The compositor skips a Switch's other side only if nothing is linked to its condition.
        switch = partial(node, "GeometryNodeSwitch", label=_SPIN_SWITCH)
        spinning = _bent(holes, position, beam, with_spin)
        sky = switch({1: sky, 2: spinning.sky}, input_type="VECTOR").vector()
        lit = switch({1: lit, 2: spinning.lit}, input_type="FLOAT").scalar()
        shift = switch({1: shift, 2: spinning.shift}, input_type="VECTOR").vector()
    sight = _PlateLookup(frame, _resolved(axes, sky), lit, partial(_as_world, axes))
    if far is not None:
        image = objects[0].bh_lensing.far_sky
        sight = sight._replace(far=FarView(holes[0], far, distance(beam.sky, beam.above), image))
    return sight._replace(tint=sky_tint(holes[0], Shift(shift.x, shift.y))) if is_tinted else sight


def _over_frame(
    given: Mapping[str, Expr],
    switches: Switches,
    spacetime: Spacetime,
    place: Vector,
    size: Vector,
) -> _PlateLookup:
    names = "Field of View", "Spin", "Distance", "Tilt", "Roll"
    field, spin, away, tilt, roll = (cast(Scalar, given[name]) for name in names)
    frame = Flat.spanning(size, clamp(field, 1e-4, 3.1))
    lens = frame if switches.view == "FLAT" else Panorama(size)
    hole = fixed_hole(Style(), {"spin": clamp(spin, *_SPIN.limits)})
    hole = _staged(hole, lens, cast(Vector, given["Position"]), away, tilt, roll)
    beam = _beam(lens, place)
    sky, lit, _, far = _bent((hole,), vector(0, 0, 0), beam, spacetime)
    inside = None if far is None else FarView(hole, far, distance(beam.sky, beam.above))
    return _PlateLookup(frame, sky, lit, lambda direction: direction, far=inside)


def _pictures(
    given: Mapping[str, Expr], switches: Switches, sight: _PlateLookup, beam: Beam, inside: Vector
) -> dict[str, Image]:
    """`inside` is the shadow's colour."""
    in_world = Beam(*map(sight.as_world, beam))
    plate: Plate = Panorama(size_of(given["Image"]))
    if switches.plate == "FLAT":
        plate = sight.frame.covered_by(plate.size, switches.outside)
    elif switches.plate == "SKY":
        beam = in_world
    area = footprint(plate, *beam)
    colour, alpha = filtered(given["Image"], area, isinstance(plate, Panorama))
    if switches.plate == "FLAT" and switches.outside == "PANORAMA":
        behind = footprint(Panorama(size_of(given["Fallback"])), *in_world)
        more = filtered(given["Fallback"], behind, True)
        missing = 1 - sum((place.z for place in area.places), constant(0)) / len(area.places)
        colour, alpha = colour + more[0] * missing, alpha + more[1] * missing
    colour = mix(inside, colour * sight.tint, sight.lit)
    picture, shadow, st_map = _shadowed(colour, alpha, sight.lit, plate, beam.sky)
    picture = over(given["Disk"], picture) if switches.disk else picture
    return {"Image": picture, "Shadow": shadow, "ST Map": st_map}


@group("Camera")
def _camera(size: Vector) -> tuple[Vector, tuple[Vector, ...], Flat]:
    """The active camera's position, axes and frame."""
    camera = node("GeometryNodeInputActiveCamera").opaque()
    thing, data = (node(f"GeometryNode{kind}Info", {0: camera}) for kind in ("Object", "Camera"))
    placed, lens = (node("FunctionNodeSeparateMatrix", {0: one.opaque()}) for one in (thing, data))
    *axes, position = (vector(*(placed.scalar(4 * i + row) for row in range(3))) for i in range(4))
    focal = vector(lens.scalar(0), lens.scalar(5), 0) / 2
    axis = vector((1 - lens.scalar(8)) / 2, (1 - lens.scalar(9)) / 2, 0)
    return position, tuple(map(normalize, axes)), Flat(size, focal, axis)


@group("Camera Rays")
def _camera_beam(
    frame: Flat, axes: tuple[Vector, ...], place: Vector, is_panorama: Scalar, shift: Vector
) -> Beam:
    both = zip(_beam(frame, place), _beam(Panorama(frame.size), place + shift), strict=True)
    return Beam(*(_combined(axes, mix(flat, sphere, is_panorama)) for flat, sphere in both))


@group("Pixel's Rays")
def _beam(lens: Plate, place: Vector) -> Beam:
    steps = (0, 0, 0), (1, 0, 0), (0, 1, 0)
    return Beam(*(lens.ray(place + vector(*step) / lens.size) for step in steps))


@group("Hole in Frame")
def _staged(
    hole: Hole, lens: Plate, position: Vector, away: Scalar, tilt: Scalar, roll: Scalar
) -> Hole:
    return staged(hole, lens.ray(position), maximum(away, 1e-3), tilt, roll)


@group("Bent Rays")
def _bent(holes: tuple[Hole, ...], origin: Vector, beam: Beam, spacetime: Spacetime) -> _Bent:
    holes = tuple(hole.restyled(spacetime=spacetime) for hole in holes)
    view, across, up = beam.sky, beam.right - beam.sky, beam.above - beam.sky
    sky, escapes, shift, _ = _follow(holes, origin, view)
    others = (_follow(holes, origin, normalize(view + across * x + up * y)) for x, y in _EDGE_RAYS)
    lit = sum((one.lit for one in others), escapes) / (len(_EDGE_RAYS) + 1)
    far = sky * (1 - escapes) if spacetime.has_far_side else None
    return _Bent(sky * escapes, lit, shift, far)


@group("Bent Ray")
def _follow(holes: tuple[Hole, ...], origin: Vector, view: Vector) -> _Bent:
    sky, escapes, shift = sky_of(holes, origin, view)
    return _Bent(sky, escapes, vector(*shift, 0))


@group("Shadow")
def _shadowed(
    colour: Vector, alpha: Scalar, lit: Scalar, plate: Plate, centre: Vector
) -> tuple[Image, Scalar, Image]:
    place = plate.place(centre)
    st_map = join(vector(place.x * (lit > 0), place.y * (lit > 0), 1 - lit), place.z * lit)
    return join(colour, mix(1, alpha, lit)), 1 - lit, st_map


@group("To Scene")
def _combined(axes: tuple[Vector, ...], parts: Vector) -> Vector:
    return axes[0] * parts.x + axes[1] * parts.y + axes[2] * parts.z


@group("To Camera")
def _resolved(axes: tuple[Vector, ...], direction: Vector) -> Vector:
    return vector(*(dot(direction, axis) for axis in axes))


@group("To World Panorama")
def _as_world(axes: tuple[Vector, ...], direction: Vector) -> Vector:
    return as_environment(_combined(axes, direction))


def _bare(style: Style) -> Style:
    return Style(spacetime=style.spacetime, observer=style.observer, palette=style.palette)


def _describe(tree: NodeTree, outputs: list[str]) -> None:
    sockets = list(tree.interface.items_tree)  # the outputs come first
    for index, name in enumerate([*outputs, *_INPUTS]):
        sockets[index].name = name
    for name, (_, tooltip, settings) in _INPUTS.items():
        for key, value in ({"description": tooltip} | settings).items():
            # A new subtype makes a new kind of socket, so it is looked up each time.
            setattr(tree.interface.items_tree[len(outputs) + list(_INPUTS).index(name)], key, value)
