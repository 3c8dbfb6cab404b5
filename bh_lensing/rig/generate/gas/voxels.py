"""Reads an object's volume through Geometry Nodes, which every Blender has, unlike `openvdb`."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy.types import FloatVectorAttribute, GeometrySet, NodeTree, Object, Scene
from numpy.typing import NDArray

from ....errors import UserError
from ....expr import Expr, Scalar, Value, Vector, constant
from ....expr.blender import Given, node
from ....expr.functions import floor, mix, vector
from ....expr.structure import Function
from ...blender.groups import library, write_group
from ...blender.holders import geometry_of
from ...live.clock import key_frames

_TREE = "GeometryNodeTree"
_BLOCK = 8  # voxels
_INDEX = node("GeometryNodeInputIndex").scalar()


class Names(NamedTuple):
    """Of the two grids."""

    density: str
    temperature: str


class Lattice(NamedTuple):
    """A box of the density's voxels, in the object's space."""

    counts: tuple[int, ...]
    first: tuple[float, ...]  # the centre of its lowest voxel
    steps: tuple[tuple[float, ...], ...]  # from one voxel to the next, along each axis

    @property
    def size(self) -> int:
        return math.prod(self.counts)

    @property
    def least_counts(self) -> tuple[int, ...]:
        """Blender measures a grid in whole blocks, so one that straddles them seems larger."""
        return tuple(max(count - _BLOCK, min(count, _BLOCK)) for count in self.counts)

    @property
    def box(self) -> NDArray[np.float64]:
        """The centre and the three edges, out to the centres of the empty voxels round it."""
        counts, steps = np.array(self.counts), np.array(self.steps)
        return np.vstack([self.first + (counts - 1) / 2 @ steps, steps * (counts[:, None] + 1)])


class Found(NamedTuple):
    """What an object holds on one frame."""

    lattice: Lattice | None
    names: Names  # as the volume spells them. One that it lacks is empty
    file: str
    lack: str = ""  # why there is no lattice


@dataclass
class Reader:
    thing: Object
    wanted: Names
    scene: Scene  # of our own, so that the user's stays on its frame
    probe: Object

    def go_to(self, frame: int) -> None:
        self.scene.frame_set(frame)

    def survey(self) -> Found:
        """It reads no voxel, so it is quick however large the volume is."""
        self._run("Volume", self._geometry())
        geometry = self._result()
        volume, none = geometry.volume, Names("", "")
        if volume is None:
            return Found(None, none, "", "makes no volume")
        grids = volume.grids
        is_read = grids.load() or len(grids) > 0  # a missing frame's error outlasts that frame
        file = bpy.path.abspath(grids.frame_filepath or volume.filepath)
        if not is_read:
            lack = f"cannot be read: {grids.error_message}"
            if file and not Path(file).is_file():
                lack = f"is missing: there is no '{file}'"
            return Found(None, none, file, lack)
        kinds = {grid.name: grid.data_type for grid in grids}
        names = Names(*(_spelling(name, kinds) for name in self.wanted))
        if not names.density:
            others = ", ".join(f"'{name}'" for name in kinds)
            lack = f"has no grid '{self.wanted.density}', only {others}. Name one as Density Grid"
            return Found(None, none, file, lack if kinds else "")
        for name in filter(None, names):
            if kinds[name] != "FLOAT":
                kind = kinds[name].lower().replace("_", " ")
                raise UserError(
                    f"The grid '{name}' of '{self.thing.name}' holds {kind} values, not floats"
                )
        return Found(self._lattice(names.density), names, file)

    def voxels(self, lattice: Lattice, names: Names) -> NDArray[np.float32]:
        """Density and temperature, as (z, y, x, 2). What is negative or no number is 0."""
        across, along, _ = lattice.counts
        rows = _whole("DIVIDE", _INDEX, across)
        x, y = _whole("MODULO", _INDEX, across), _whole("MODULO", rows, along)
        place = constant(lattice.first)
        for index, step in zip((x, y, _whole("DIVIDE", rows, along)), lattice.steps, strict=True):
            place += constant(step) * index
        density, heat = (self._sampled(name, place) for name in names)
        values = self._points(lattice.size, vector(density, heat, 0))[:, :2]
        values = np.nan_to_num(values, nan=0, posinf=0, neginf=0).clip(0, 1e15)
        return values.reshape(*lattice.counts[::-1], 2)

    def _lattice(self, name: str) -> Lattice | None:
        grid = self._grid(name)
        matrix = node("GeometryNodeGridInfo", {0: grid}).opaque("Transform")
        identity = node("FunctionNodeCombineTransform").opaque()
        plain = node("GeometryNodeSetGridTransform", {0: grid, 1: identity}).opaque("Grid")
        alone = node("GeometryNodeStoreNamedGrid", {"Name": Given("alone"), "Grid": plain}).opaque()
        bounds = node("GeometryNodeBoundBox", {0: alone})
        corners = node("GeometryNodeAttributeDomainSize", {0: bounds.opaque()}).scalar()
        low, high = floor(bounds.vector("Min") + 0.75), floor(bounds.vector("Max") + 0.25)
        values = [
            (high - low + 1) * (corners > 0),
            node("FunctionNodeTransformPoint", {0: low, 1: matrix}).vector(),
            *(
                node("FunctionNodeTransformDirection", {0: tuple(axis), 1: matrix}).vector()
                for axis in np.eye(3)
            ),
        ]
        chosen = values[0]
        for index, value in enumerate(values[1:]):
            chosen = mix(chosen, value, index + 0.5 < _INDEX)
        counts, first, *steps = map(tuple, self._points(len(values), chosen).tolist())
        return Lattice(tuple(map(round, counts)), first, tuple(steps)) if min(counts) > 0 else None

    def _geometry(self) -> Expr:
        own = geometry_of(self.thing)
        return node("GeometryNodeRealizeInstances", {0: own}).opaque()

    def _grid(self, name: str) -> Expr:
        inputs: dict[int | str, Value | Given] = {0: self._geometry(), "Name": Given(name)}
        return node("GeometryNodeGetNamedGrid", inputs | {"Remove": 0}).opaque("Grid")

    def _sampled(self, name: str, place: Vector) -> Scalar:
        if not name:
            return constant(0)
        return node("GeometryNodeSampleGrid", {0: self._grid(name), "Position": place}).scalar()

    def _points(self, count: int, value: Vector) -> NDArray[np.float32]:
        self._run("Points", node("GeometryNodePoints", {"Count": count, 1: value}).opaque())
        geometry, values = self._result(), np.empty((count, 3), np.float32)
        places = cast(FloatVectorAttribute, geometry.pointcloud.attributes["position"])
        places.data.foreach_get("vector", values.ravel())
        return values

    def _run(self, title: str, geometry: Expr) -> None:
        tree: NodeTree = bpy.data.node_groups.new(title, _TREE)
        modifier = self.probe.modifiers[0]
        before, function = modifier.node_group, Function(title, (), (("Geometry", geometry),))
        modifier.node_group = write_group(tree, function, library({}, _TREE))
        if before:
            bpy.data.node_groups.remove(before)
        self.go_to(self.scene.frame_current)

    def _result(self) -> GeometrySet:
        depsgraph = self.scene.view_layers[0].depsgraph
        return self.probe.evaluated_get(depsgraph).evaluated_geometry()


@contextmanager
def reading(thing: Object, wanted: Names, like: Scene, simulates: bool) -> Iterator[Reader]:
    scene, mesh = bpy.data.scenes.new("Reading"), bpy.data.meshes.new("Reading")
    probe = bpy.data.objects.new("Reading", mesh)
    modifier = probe.modifiers.new("Reading", "NODES")
    frame = math.floor(like.frame_current_final)  # our scene's time is not stretched
    try:
        scene.collection.objects.link(probe)
        scene.render.fps, scene.render.fps_base = like.render.fps, like.render.fps_base
        frames = key_frames(like, like.frame_start, like.frame_end)
        scene.frame_start, scene.frame_end = frames[0], frames[-1]
        scene.frame_current, scene.camera = frame, like.camera
        if simulates:
            # Only a depsgraph that has been updated so steps a simulation. It also writes keyed
            # values back to the user's objects, which is why the frame is put back.
            scene.view_layers[0].update()
        yield Reader(thing, wanted, scene, probe)
    finally:
        if simulates:
            scene.frame_set(frame, subframe=like.frame_current_final - frame)
        bpy.data.batch_remove(list(filter(None, (modifier.node_group, probe, mesh, scene))))


def trimmed(lattice: Lattice, voxels: NDArray[np.float32]) -> tuple[Lattice, NDArray[np.float32]]:
    """To the box round its gas, of which it must have some. A ray's samples are spent there."""
    holds_gas = voxels[..., 0] > 0
    x, y, z = (np.flatnonzero(holds_gas.any(others)) for others in ((0, 1), (0, 2), (1, 2)))
    voxels = voxels[z[0] : z[-1] + 1, y[0] : y[-1] + 1, x[0] : x[-1] + 1]
    first = lattice.first + np.array([x[0], y[0], z[0]]) @ np.array(lattice.steps)
    return Lattice(voxels.shape[2::-1], tuple(first.tolist()), lattice.steps), voxels


def _spelling(name: str, grids: dict[str, str]) -> str:
    if name in grids:
        return name
    return next((one for one in grids if one.lower() == name.lower()), "")


def _whole(operation: str, a: Value, b: Value) -> Scalar:
    """In integers, since a float cannot count so many voxels."""
    return node("FunctionNodeIntegerMath", {0: a, 1: b}, operation=operation).scalar()
