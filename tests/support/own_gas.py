"""Gas of an artist's own whose shape is known: as shader groups, and as volumes."""

import bpy
import numpy as np
import pytest
from worlds import place


def _group(kind, sockets):
    tree = bpy.data.node_groups.new("Mine", kind)
    for side, name, socket in sockets:
        tree.interface.new_socket(name, in_out=side, socket_type=f"NodeSocket{socket}")
    return tree, tree.nodes.new("NodeGroupInput").outputs, tree.nodes.new("NodeGroupOutput").inputs


def _in_ball(tree, position, centre, radius, density):
    off = place(tree, "ShaderNodeVectorMath", position, centre, operation="DISTANCE")
    off.name = "Centre"
    inside = place(tree, "ShaderNodeMath", off.outputs[1], radius, operation="LESS_THAN")
    return place(tree, "ShaderNodeMath", inside.outputs[0], density, operation="MULTIPLY")


def ball_nodes(centre, radius, density, colour=(1, 1, 1)):
    inputs = [("INPUT", "Position", "Vector"), ("INPUT", "Time", "Float")]
    outputs = [("OUTPUT", "Density", "Float"), ("OUTPUT", "Color", "Color")]
    tree, given, results = _group("ShaderNodeTree", inputs + outputs)
    tree.links.new(_in_ball(tree, given[0], centre, radius, density).outputs[0], results[0])
    results[1].default_value = (*colour, 1)
    return tree


def ball_object(scene, radius, density, centre=(0, 0, 0), voxels=32):
    """A mesh whose Geometry Nodes make a ball of volume."""
    tree, _, results = _group("GeometryNodeTree", [("OUTPUT", "Geometry", "Geometry")])
    position = tree.nodes.new("GeometryNodeInputPosition").outputs[0]
    field = _in_ball(tree, position, centre, radius, density).outputs[0]
    corners = [np.add(centre, side * 1.1 * radius) for side in (-1, 1)]
    cube = place(tree, "GeometryNodeVolumeCube", field, 0.0, *corners, voxels, voxels, voxels)
    tree.links.new(cube.outputs[0], results[0])
    thing = bpy.data.objects.new("Puff", bpy.data.meshes.new("Puff"))
    thing.modifiers.new("Puff", "NODES").node_group = tree
    scene.collection.objects.link(thing)
    return thing


def ball_voxels(count):
    """1 inside the ball that fills a cube of that many voxels a side."""
    offsets = np.indices((count,) * 3) - (count - 1) / 2
    return (np.linalg.norm(offsets, axis=0) < count / 2).astype(np.float32)


def write_vdb(path, voxel=0.125, corner=None, half=False, **arrays):
    """Each array is a grid. They lie about the origin, unless their first voxel is given."""
    if hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()
    vdb, grids = pytest.importorskip("openvdb"), []
    for name, array in arrays.items():
        grid = vdb.FloatGrid() if array.ndim == 3 else vdb.Vec3SGrid()
        grid.copyFromArray(array, ijk=corner or tuple(-(one // 2) for one in array.shape[:3]))
        grid.name, grid.saveFloatAsHalf = name, half
        grid.transform = vdb.createLinearTransform(voxel)
        grids.append(grid)
    vdb.write(str(path), grids=grids)
    return path


def volume_object(scene, path, **settings):
    volume = bpy.data.volumes.new("Smoke")
    volume.filepath = str(path)
    for name, value in settings.items():
        setattr(volume, name, value)
    thing = bpy.data.objects.new("Smoke", volume)
    scene.collection.objects.link(thing)
    return thing


def heavy_nodes(floats):
    """Gas that keeps so many floats on Cycles' stack at once, in a chain that is then unwound."""
    tree = ball_nodes((9, 0, 0), 3.0, 1.0)
    chain = [tree.nodes["Group Input"].outputs[0]]
    for _ in range(floats // 3):
        chain.append(place(tree, "ShaderNodeVectorMath", chain[-1], operation="SINE").outputs[0])
    total = chain.pop()
    for value in reversed(chain):
        total = place(tree, "ShaderNodeVectorMath", total, value, operation="ADD").outputs[0]
    tree.links.new(total, tree.nodes["Centre"].inputs[0])
    return tree
