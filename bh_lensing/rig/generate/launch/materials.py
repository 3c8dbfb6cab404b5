"""Shifts a launched object's light by its motion in EEVEE, whose rays can read no attribute.

There the modifier swaps each material for a tinted copy. The lens adds what a hovering object would
get, so the copy's tint is the rest. The user's own materials are not touched.
"""

import zlib
from collections.abc import Iterable, Iterator

import bpy
from bpy.types import Material, NodeTree, Object

from ....expr import Kind, Light, Vector, constant, variable
from ....expr.blender import Given, both, emission, node
from ....expr.functions import maximum
from ....expr.structure import Function
from ....optics.geodesics.clocks import lapse, object_tint
from ....optics.geodesics.observer import Shift
from ....optics.geodesics.timelike.shift import (
    MOTION_ATTRIBUTES,
    BodyMotion,
    heading_to,
    shift_along,
)
from ....optics.hole import Hole
from ...analysis.material_flags import flags_of
from ...blender import stored
from ...blender.blocks import claim, new_tree, role_of
from ...blender.drivers import Source, is_animated
from ...blender.groups import library, write_group
from ...blender.live import formula, live_group
from ...blender.node_copy import carries, describe
from ...blender.shapes import Geometry, either
from ...live.cameras import camera_position
from ..plan import with_own_style
from .flight import TREE

_ROLE = "launched material"
_CURVES = ("color_ramp", "mapping")  # of a node, which `describe` leaves out
_READ = ("spin", "object_redshift", "object_dimming")

type Copies = dict[Material | None, Material]  # None is for geometry that has no material


def materials_of(things: Iterable[Object]) -> set[Material | None]:
    """Those that can be tinted. Glass would lose its refraction."""
    found = {one for thing in things for one in _materials_in(thing)}
    return {one for one in found if one is None or not (role_of(one) or flags_of(one).is_glass)}


def is_bare(thing: Object) -> bool:
    others = (one for one in thing.modifiers if isinstance(one, bpy.types.NodesModifier))
    may_gain = any(not role_of(one.node_group) for one in others)
    return hasattr(thing.data, "materials") and not (thing.material_slots or may_gain)


def tinted_copies(originals: Iterable[Material | None], hole: Object) -> Copies:
    shader, live = variable("Shader", Kind.LIGHT), with_own_style(hole, names=_READ)
    function = Function("Motion Shift", (shader,), (("Shader", _tinted(shader, _tint(live))),))
    tree = write_group(new_tree(function.title, role=_ROLE), function, library({}))
    return {one: _copy(one, tree) for one in originals}


def swapped(geometry: Geometry, copies: Copies, is_bare: bool) -> Geometry:
    tinted = geometry
    for original, copy in copies.items():
        if original:
            tinted = node(
                "GeometryNodeReplaceMaterial", {0: tinted, 1: Given(original), 2: Given(copy)}
            ).opaque()
        elif is_bare:
            tinted = node("GeometryNodeSetMaterial", {0: tinted, "Material": Given(copy)}).opaque()
    in_eevee = formula("engine == 0", engine=Source(None, "render.engine"))
    return either(live_group("Engine", in_eevee, TREE), tinted, geometry)


def stale_copies() -> list[Material]:
    copies = (one for one in bpy.data.materials if role_of(one) == _ROLE and one.is_editable)
    return [
        one
        for one in copies
        if one.get(stored.ORIGINAL) and one[stored.CONTENTS] != _fingerprint(one[stored.ORIGINAL])
    ]


def renew(copy: Material) -> None:
    groups = (one.node_tree for one in copy.node_tree.nodes if one.type == "GROUP")
    tree = next(one for one in groups if role_of(one) == _ROLE)
    copy.user_remap(_copy(copy[stored.ORIGINAL], tree))


def _materials_in(thing: Object) -> Iterator[Material | None]:
    yield from filter(None, (slot.material for slot in thing.material_slots))
    if is_bare(thing):
        yield None
    if thing.instance_type == "COLLECTION" and thing.instance_collection:
        for member in thing.instance_collection.all_objects:
            yield from filter(None, _materials_in(member))


def _copy(original: Material | None, tint: NodeTree) -> Material:
    copy = original.copy() if original else bpy.data.materials.new("Material")
    claim(copy, _ROLE, f"BH Launched {original.name if original else 'Material'}"[:55])
    copy.use_fake_user, copy[stored.ORIGINAL] = False, original or False
    if original:
        copy[stored.CONTENTS] = _fingerprint(original)
    tree = copy.node_tree
    placed = tree.nodes.new("ShaderNodeGroup")
    placed.node_tree, output = tint, tree.get_output_node("EEVEE")
    if output and output.inputs["Surface"].is_linked:
        # Cycles keeps the plain output, or the copy would be taken for a transmissive material.
        own = tree.nodes.new("ShaderNodeOutputMaterial")
        output.target, own.target = "CYCLES", "EEVEE"
        for socket, twin in zip(output.inputs, (placed.inputs[0], *own.inputs[1:]), strict=True):
            for link in socket.links:
                tree.links.new(link.from_socket, twin)
        tree.links.new(placed.outputs[0], own.inputs["Surface"])
    return copy


def _fingerprint(material: Material) -> str:
    """Of all that a copy does not share with it, as it does groups, images and keys."""
    tree, held = material.node_tree, material.node_tree.animation_data
    sockets = (one for each in tree.nodes for one in (*each.inputs, *each.outputs))
    numbers = [
        one.default_value[:] if one.type in ("VECTOR", "RGBA") else one.default_value
        for one in sockets
        if hasattr(one, "default_value")
        and not is_animated(tree, one.path_from_id("default_value"))
    ]
    parts = (
        [material.surface_render_method, material.use_backface_culling, material.diffuse_color[:]],
        [(one.name, one.bl_idname, *describe(one)) for one in tree.nodes],
        [
            (one.from_socket.path_from_id(), one.to_socket.path_from_id())
            for one in filter(carries, tree.links)
        ],
        held
        and (held.action and held.action.name, [one.driver.expression for one in held.drivers]),
        numbers,
        [
            list(describe(getattr(one, key)))
            for one in tree.nodes
            for key in _CURVES
            if hasattr(one, key)
        ],
    )
    return f"{zlib.crc32(repr(parts).encode()):08x}"


def _tint(hole: Hole) -> Vector:
    point, viewer = node("ShaderNodeNewGeometry").vector("Position"), camera_position()
    velocity, clock = (
        node("ShaderNodeAttribute", attribute_name=name).vector("Vector")
        for name in MOTION_ATTRIBUTES
    )
    heading = heading_to(hole.frame, point, viewer)
    moving = shift_along(
        hole.frame, hole.settings.spin, point, heading, BodyMotion(velocity, clock.x)
    )
    seen = (hole,), viewer, point, Shift(constant(1), 1 / lapse(hole, viewer))
    return object_tint(*seen, moving) / maximum(object_tint(*seen), 1e-6)


def _tinted(shader: Light, tint: Vector) -> Light:
    shaded = node("ShaderNodeShaderToRGB", {0: shader})
    clear = node("ShaderNodeBsdfTransparent", {"Color": 1 - shaded.scalar("Alpha")}).light()
    return both(emission(shaded.vector("Color") * tint), clear)
