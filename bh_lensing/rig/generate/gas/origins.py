"""All that an object's volume is made from: whether it can change by frame, and whether it has."""

import re
import zlib
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import cast

import bpy
import numpy as np
from bpy.types import ID, Collection, Curve, Mesh, NodeTree, Object, Texture, Volume, bpy_struct

from ....files import LAST_NUMBER
from ...blender.animation_copy import describe_keys, keyed_curves
from ...blender.node_copy import carries

_SIMULATION = "GeometryNodeSimulationOutput"
_TIMED_NODES = {_SIMULATION, "GeometryNodeInputSceneTime", "GeometryNodeBake"}
_TIMED_NODES |= {"GeometryNodeInputActiveCamera"}
_TIMED_MODIFIERS = {"BUILD", "CLOTH", "DYNAMIC_PAINT", "EXPLODE", "FLUID", "MESH_CACHE", "OCEAN"}
_TIMED_MODIFIERS |= {"MESH_SEQUENCE_CACHE", "PARTICLE_SYSTEM", "SOFT_BODY", "WAVE"}
_PLACING_NODES = {"GeometryNodeSelfObject"}
_UNTELLING = re.compile(
    r"rna_type|name|select|is_active|active_|show_expanded|open_|use_pin|panels"
)
_UNTELLING_WHOLE = {"bakes", "node_warnings", "paired_output", "execution_time", "persistent_uid"}
_OF_ANY_NODE = {one.identifier for one in bpy.types.Node.bl_rna.properties} - {"mute"}
_OF_ANY_BLOCK = {one.identifier for one in ID.bl_rna.properties} | {"animation_data"}
_OF_A_SEQUENCE = ("is_sequence", "frame_start", "frame_duration", "frame_offset", "sequence_mode")
_HEADER = 256  # bytes of a VDB file, which hold an identifier that is new each time it is written
_DEEPEST = 4


class _Dependencies:
    """Values that are keyed or driven are told by their curves, so the frame does not count."""

    def __init__(self, thing: Object) -> None:
        self.parts: list[object] = []
        self.varies = self.simulates = False
        self._blocks: list[ID] = [thing]
        self._animated: set[str] = set()
        for block in self._blocks:  # which grows
            self._visit(block)
        objects = [one for one in self._blocks if isinstance(one, Object)]
        if len(objects) > 1 or _PLACING_NODES & {one for one in self.parts if isinstance(one, str)}:
            for one in objects:
                self._place(one)

    def _visit(self, block: ID) -> None:
        self._note_animation(block, ("modifiers", "[") if isinstance(block, Object) else ("",))
        if isinstance(block, Object):
            self._tell(block.data)
            for modifier in block.modifiers:
                self.varies |= modifier.type in _TIMED_MODIFIERS
                self._settings(modifier)
        elif isinstance(block, NodeTree):
            self._tree(block)
        elif isinstance(block, Volume):
            self.varies |= block.is_sequence
            self.parts += [*(getattr(block, name) for name in _OF_A_SEQUENCE), *_files_of(block)]
        elif isinstance(block, Texture):
            self._settings(block, _OF_ANY_BLOCK)
        elif isinstance(block, Collection):
            self._tell(list(block.all_objects))
        elif isinstance(block, Curve):
            for spline in block.splines:
                self._tell([one.co for one in (*spline.points, *spline.bezier_points)])
        elif "position" in (attributes := getattr(block, "attributes", {})):
            points = attributes["position"].data
            places = np.empty(3 * len(points), np.float32)
            points.foreach_get("vector", places)
            self.parts.append(zlib.crc32(places))
        if isinstance(block, Mesh | Curve):
            self._tell(block.shape_keys)

    def _tree(self, tree: NodeTree) -> None:
        for node in tree.nodes:
            if node.type == "FRAME":
                continue
            self.parts.append(node.bl_idname)
            self.varies |= node.bl_idname in _TIMED_NODES
            self.simulates |= node.bl_idname == _SIMULATION
            self._settings(node, _OF_ANY_NODE)
            for socket in (*node.inputs, *node.outputs):
                if hasattr(socket, "default_value") and not self._is_animated(
                    socket, "default_value"
                ):
                    self._tell(socket.default_value)
        for link in filter(carries, tree.links):
            ends = link.from_node.name, link.from_socket.identifier
            self.parts.append((*ends, link.to_node.name, link.to_socket.identifier))

    def _place(self, thing: Object | None) -> None:
        """Where one object reads another, their transforms count too."""
        while thing:
            self._note_animation(thing, ("",))
            self.varies |= bool(thing.constraints or thing.rigid_body)
            if not self._animated and not thing.rigid_body:
                self._tell(thing.matrix_basis)
            thing = thing.parent

    def _note_animation(self, block: ID, paths: tuple[str, ...]) -> None:
        animation = getattr(block, "animation_data", None)
        curves = [*keyed_curves(cast(Object, block)), *animation.drivers] if animation else []
        curves = [one for one in curves if one.data_path.startswith(paths)]
        self._animated = {one.data_path for one in curves}
        self.varies |= bool(curves)
        self.parts += [
            describe_keys(curves),
            *(one.driver.expression for one in curves if one.driver),
        ]

    def _is_animated(self, owner: bpy_struct, name: str) -> bool:
        try:
            return bool(self._animated) and owner.path_from_id(name) in self._animated
        except ValueError:  # it has no path, and so no keys
            return False

    def _settings(self, struct: bpy_struct, skipped: Container[str] = (), depth: int = 0) -> None:
        for one in struct.bl_rna.properties:
            name = one.identifier
            is_set = one.type in ("POINTER", "COLLECTION") or not one.is_readonly
            is_told = not (name in skipped or name in _UNTELLING_WHOLE or _UNTELLING.match(name))
            if is_set and is_told and not self._is_animated(struct, name):
                self._tell(getattr(struct, name), depth)

    def _tell(self, value: object, depth: int = 0) -> None:
        if isinstance(value, bpy.types.Material):
            return
        if isinstance(value, ID):
            if value not in self._blocks:
                self._blocks.append(value)
            self.parts.append(self._blocks.index(value))
        elif isinstance(value, bpy_struct):
            if depth < _DEEPEST:
                self._settings(value, depth=depth + 1)
        elif hasattr(value, "__len__") and not isinstance(value, str):
            for item in sorted(value) if isinstance(value, set) else cast(Iterable[object], value):
                self._tell(item, depth)
        else:
            self.parts.append(value)


def may_vary(thing: Object) -> bool:
    """From frame to frame, in its own space. If in doubt, it may."""
    return _Dependencies(thing).varies


def simulates(thing: Object) -> bool:
    return _Dependencies(thing).simulates


def stamp(thing: Object, more: object) -> str:
    """Changes with an edit to its nodes, modifiers or files, but not with a name or a folder."""
    return f"{zlib.crc32(repr([_Dependencies(thing).parts, more]).encode()):08x}"


def _files_of(volume: Volume) -> Iterator[object]:
    if volume.packed_file or not volume.filepath:
        yield volume.packed_file.size if volume.packed_file else None
        return
    path = Path(bpy.path.abspath(volume.filepath, library=volume.library))
    paths = [path]
    try:
        if volume.is_sequence:
            family = LAST_NUMBER.sub("#", path.name)
            paths = [
                one for one in path.parent.iterdir() if LAST_NUMBER.sub("#", one.name) == family
            ]
        for one in sorted(paths):
            with one.open("rb") as file:
                yield zlib.crc32(file.read(_HEADER)), one.stat().st_size
    except OSError:
        yield None
