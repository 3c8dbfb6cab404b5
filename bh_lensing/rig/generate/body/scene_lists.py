"""The two groups through which the shells read the scene's objects. A sync fills them in place."""

import zlib
from collections.abc import Callable, Iterable, Sequence

import bpy
from bpy.types import ID, Collection, NodeTree, Object

from ....expr import Expr, Scalar, Vector, constant
from ....expr.blender import Given, node
from ....expr.functions import maximum, vector
from ....expr.nodes import TreeWriter
from ...analysis.transmissive import ObjectLists, Transmissive
from ...blender import stored
from ...blender.blocks import claim, new_tree, role_of
from ...blender.groups import library
from ...blender.shapes import POSITION, Geometry, attribute, joined, moved, with_attribute
from .lens_shape import lens_round

_BOXES, _LENSES = "transmissive objects", "other cameras"
_TREE = "GeometryNodeTree"
_NOTES = "bh_box"
BOX_IS_FOG, BOX_MARGIN = attribute(_NOTES).x, attribute(_NOTES).y


def transmissive_boxes() -> Geometry:
    """In the scene's frame: eight corners for each object or instance, with X changing fastest."""
    tree = _new_list(_BOXES)
    titles = (f"{kind} {way}" for kind in ("Surfaces", "Volumes") for way in ("Whole", "Mixed"))
    tree[stored.LISTS] = {
        title: claim(bpy.data.collections.new(title), _BOXES, f"BH {title}") for title in titles
    }
    return node("GeometryNodeGroup", node_tree=tree).opaque()


def other_lenses(centre: Vector, radius: Scalar) -> Geometry:
    """As `active_lens`, for each of the other cameras."""
    tree = _new_list(_LENSES)
    for name, kind in ("Centre", "NodeSocketVector"), ("Radius", "NodeSocketFloat"):
        tree.interface.new_socket(name, in_out="INPUT", socket_type=kind)
    return node("GeometryNodeGroup", {0: centre, 1: radius}, node_tree=tree).opaque()


def list_transmissive(body: NodeTree, found: Transmissive) -> None:
    for tree in _lists_in(body, _BOXES):
        _list_boxes(tree, {"Surfaces": found.surfaces, "Volumes": found.volumes})


def list_cameras(body: NodeTree, cameras: Iterable[Object]) -> None:
    given, listed = node("NodeGroupInput"), _by_name(cameras)

    def lenses() -> list[Geometry]:
        return [lens_round(one, given.vector(0), given.scalar(1)) for one in listed]

    for tree in _lists_in(body, _LENSES):
        _write(tree, [one.name_full for one in listed], lenses)


def _list_boxes(tree: NodeTree, kinds: dict[str, ObjectLists]) -> None:
    held, named = tree[stored.LISTS], list[object]()
    for kind, lists in kinds.items():
        _fill(held[f"{kind} Whole"], lists.whole)
        _fill(held[f"{kind} Mixed"], lists.mixed)
        named += [[one.name_full for one in _by_name(lists.materials)]]
        named += [sorted((one.name_full, reach) for one, reach in lists.scatterers.items())]

    def boxes() -> Iterable[Geometry]:
        for kind, lists in kinds.items():
            is_fog, whole, mixed = kind == "Volumes", held[f"{kind} Whole"], held[f"{kind} Mixed"]
            faces = _faces_in(_instance_of(mixed), _by_name(lists.materials))
            yield _noted(_boxes_of(joined(_instance_of(whole), faces)), is_fog, 0.0)
            for thing in _by_name(lists.scatterers):
                yield _noted(_box_of(thing), is_fog, lists.scatterers[thing])

    _write(tree, named, boxes)


def _fill(collection: Collection, wanted: set[Object]) -> None:
    held = set(collection.objects)
    for thing in held - wanted:
        collection.objects.unlink(thing)
    for thing in _by_name(wanted - held):
        collection.objects.link(thing)


def _instance_of(collection: Collection) -> Geometry:
    return node("GeometryNodeCollectionInfo", {0: Given(collection)}).opaque()


def _faces_in(geometry: Geometry, materials: Sequence[ID]) -> Geometry:
    each = [node("GeometryNodeMaterialSelection", {0: Given(one)}).scalar() for one in materials]
    is_in = _in_pairs(maximum, each) if each else constant(0)
    return node("GeometryNodeDeleteGeometry", {0: geometry, 1: 1 - is_in}, domain="FACE").opaque()


def _boxes_of(geometry: Geometry) -> Geometry:
    """Blender bounds each geometry once, however often it is instanced."""
    boxes = node("GeometryNodeBoundBox", {0: geometry}).opaque()
    return node("GeometryNodeRealizeInstances", {0: boxes}).opaque()


def _box_of(thing: Object) -> Geometry:
    info = node("GeometryNodeObjectInfo", {0: Given(thing)})
    placing = node("FunctionNodeTransformPoint", {0: POSITION, 1: info.opaque("Transform")})
    return moved(_boxes_of(info.opaque("Geometry")), placing.vector())


def _noted(boxes: Geometry, is_fog: bool, margin: float) -> Geometry:
    return with_attribute(boxes, _NOTES, vector(float(is_fog), margin, 0))


def _in_pairs[E: Expr](join: Callable[[E, E], E], parts: Sequence[E]) -> E:
    """A chain of a thousand would be too deep."""
    half = len(parts) // 2
    return join(_in_pairs(join, parts[:half]), _in_pairs(join, parts[half:])) if half else parts[0]


def _by_name[Block: ID](blocks: Iterable[Block]) -> list[Block]:
    return sorted(blocks, key=lambda one: one.name_full)


def _new_list(role: str) -> NodeTree:
    tree = new_tree(role.title(), _TREE, role)
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    return tree


def _lists_in(body: NodeTree, role: str) -> list[NodeTree]:
    trees = (one.node_tree for one in body.nodes if one.type == "GROUP")
    return [tree for tree in trees if role_of(tree) == role and tree.is_editable]


def _write(tree: NodeTree, named: object, parts: Callable[[], Iterable[Geometry]]) -> None:
    """Unless its nodes are those for what is `named`, and none has lost its block."""
    checksum = f"{zlib.crc32(repr(named).encode()):08x}"
    readers = (one for one in tree.nodes if one.type in ("OBJECT_INFO", "MATERIAL_SELECTION"))
    if tree.get(stored.CONTENTS) == checksum and all(
        one.inputs[0].default_value for one in readers
    ):
        return
    tree.animation_data_clear()
    tree.nodes.clear()
    every = list(parts())
    writer = TreeWriter(tree, library({}, _TREE))
    writer.write([node("NodeGroupOutput", {0: _in_pairs(joined, every)} if every else {}).expr])
    writer.arrange()
    tree[stored.CONTENTS], tree[stored.SIZE] = checksum, [len(tree.nodes), len(tree.links)]
