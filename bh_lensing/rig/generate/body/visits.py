"""The places at which the survey measures the light as it is: the camera's, and some objects'.

Drivers find the objects by name, and so hold no claim on them. Others can be chosen with no build.
"""

import zlib
from collections.abc import Sequence

import numpy as np
from bpy.types import NodeSocket, NodeTree, Object
from bpy.utils import escape_identifier

from ....expr import Scalar, Vector
from ....expr.blender import node
from ....optics.lights.stations import MOST_VISITS
from ...analysis.scene_features import takes_light
from ...analysis.transmissive import ancestor, may_render
from ...blender import stored
from ...blender.blocks import new_tree, role_of
from ...blender.drivers import Source, drive, drive_by_formula
from ...model.holes import scenes_of

_ROLE = "visits"
_TOGETHER = 0.04  # of their distance from the hole. Parts of one thing that are so near share one


def live_visits(hole: Object) -> tuple[Scalar, list[Vector]]:
    """Geometry Nodes: how many there are, and their places in the scene."""
    tree = new_tree("Lit Places", "GeometryNodeTree", _ROLE)
    for index in range(MOST_VISITS):
        tree.interface.new_socket(f"Place {index}", in_out="OUTPUT", socket_type="NodeSocketVector")
    tree.interface.new_socket("Count", in_out="OUTPUT", socket_type="NodeSocketFloat")
    tree.nodes.new("NodeGroupOutput")
    _follow(hole, tree)
    placed = node("GeometryNodeGroup", node_tree=tree, label="Lit Places")
    return placed.scalar(MOST_VISITS), [placed.vector(index) for index in range(MOST_VISITS)]


def follow_objects(hole: Object, body: NodeTree) -> None:
    for tree in (one.node_tree for one in body.nodes if one.type == "GROUP"):
        if role_of(tree) == _ROLE and tree.is_editable:
            _follow(hole, tree)


def _follow(hole: Object, tree: NodeTree) -> None:
    """The choice stands while the same objects are there, so that moving them changes none."""
    named = _lit_objects(hole)
    things = [named[name] for name in sorted(named)]
    checksum = f"{zlib.crc32(repr(sorted(named)).encode()):08x}"
    if tree.get(stored.CAST) == checksum and all(
        _holds(things[int(index)], centre) for index, centre in tree[stored.CENTRES].items()
    ):
        return
    chosen = _spread_out(hole, things)
    tree[stored.CAST] = checksum
    tree[stored.CENTRES] = {str(things.index(one)): _centre(one) for one in chosen}
    _point_at(tree, chosen)


def _point_at(tree: NodeTree, things: Sequence[Object]) -> None:
    tree.animation_data_clear()
    sockets = next(one for one in tree.nodes if one.type == "GROUP_OUTPUT").inputs
    sockets[MOST_VISITS].default_value = 1 + len(things)
    for axis in range(3):
        drive(sockets[0], "default_value", Source(None, f"camera.matrix_world[3][{axis}]"), axis)
    for socket, thing in zip(sockets[1:], things, strict=False):
        _drive_by_centre(socket, thing)


def _drive_by_centre(socket: NodeSocket, thing: Object) -> None:
    matrix = f'objects["{escape_identifier(thing.name)}"].matrix_world'
    formula = " + ".join(f"{{}} * {one:.7g}" for one in (*_centre(thing), 1))
    for axis in range(3):
        row = [Source(None, f"{matrix}[{column}][{axis}]") for column in range(4)]
        drive_by_formula(socket, "default_value", row, lambda names: formula.format(*names), axis)


def _lit_objects(hole: Object) -> dict[str, Object]:
    layers = (layer for scene in scenes_of(hole) for layer in scene.view_layers)
    things = (one for layer in layers for one in layer.objects if one and takes_light(one))
    return {one.name: one for one in filter(may_render, things)}


def _spread_out(hole: Object, things: Sequence[Object]) -> list[Object]:
    """The largest, and then each time the one that is worst served."""
    things = sorted(things, key=lambda one: (-one.dimensions.length, one.name))
    places = np.array([(np.array(one.matrix_world) @ (*_centre(one), 1))[:3] for one in things])
    places = places.reshape(-1, 3) - hole.matrix_world.translation
    families = np.array([ancestor(one).session_uid for one in things])
    gaps, chosen = np.full(len(things), np.inf), list[Object]()
    while len(chosen) < MOST_VISITS - 1 and (gaps >= 0).any():
        best = int(gaps.argmax())
        chosen.append(things[best])
        apart = np.linalg.norm(places - places[best], axis=1)
        apart /= np.maximum(np.linalg.norm(places, axis=1), 1e-9)
        gaps = np.where(
            (apart < _TOGETHER) & (families == families[best]), -1, np.minimum(gaps, apart)
        )
    return chosen


def _centre(thing: Object) -> list[float]:
    return np.nan_to_num(np.mean(thing.bound_box, axis=0), posinf=0, neginf=0).tolist()


def _holds(thing: Object, point: Sequence[float]) -> bool:
    """Not after its origin has been moved far, or its transform applied."""
    size = np.linalg.norm(np.ptp(thing.bound_box, axis=0))
    return not np.linalg.norm(np.subtract(point, _centre(thing))) > size / 2
