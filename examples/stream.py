"""A star that has come too near, drawn out into a stream that winds round the hole.

python3 tools/run.py python examples/stream.py stream.blend
"""

import math
import sys
from typing import Any

import bpy

import bh_lensing

STAR_ORBIT, STAR_HEIGHT, STAR_RADIUS, RING = 17.5, 3.0, 2.3, 8.5  # M
STAR_BEARING = math.radians(-12)


class Nodes:
    """Adds nodes to a tree, with sockets or plain values for their inputs."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def add(self, kind: str, *inputs: Any, **settings: Any) -> Any:
        node, place = self.tree.nodes.new(kind), len(self.tree.nodes)
        node.location = 200 * (place // 4), -220 * (place % 4)
        for name, value in settings.items():
            setattr(node, name, value)
        for socket, value in zip([one for one in node.inputs if one.enabled], inputs, strict=False):
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, socket)
            else:
                socket.default_value = value
        return node

    def math(self, operation: str, *inputs: Any) -> Any:
        return self.add("ShaderNodeMath", *inputs, operation=operation).outputs[0]

    def vector(self, operation: str, *inputs: Any) -> Any:
        outputs = self.add("ShaderNodeVectorMath", *inputs, operation=operation).outputs
        return outputs["Value" if operation in ("LENGTH", "DISTANCE") else "Vector"]

    def combine(self, *parts: Any) -> Any:
        return self.add("ShaderNodeCombineXYZ", *parts).outputs[0]

    def fade(self, value: Any, start: float, end: float, first: Any, last: Any) -> Any:
        ends = (start, end, first, last)
        return self.add(
            "ShaderNodeMapRange", value, *ends, interpolation_type="SMOOTHSTEP"
        ).outputs[0]

    def noise(self, place: Any, detail: float) -> Any:
        return self.add("ShaderNodeTexNoise", place, 1.0, detail, 0.68).outputs[0]

    def ramp(self, value: Any, *stops: tuple[float, tuple[float, ...]]) -> Any:
        node = self.add("ShaderNodeValToRGB", value)
        elements = node.color_ramp.elements
        for position, _ in stops[1:-1]:
            elements.new(position)
        for element, (_, colour) in zip(elements, stops, strict=True):
            element.color = (*colour, 1)
        return node.outputs[0]


def stream(n: Nodes, x: Any, y: Any, z: Any, radius: Any, time: Any) -> tuple[Any, Any]:
    """Its density and its heat. It falls quickly from the star, and settles on to the ring."""
    turned = n.math("SUBTRACT", n.math("ARCTAN2", y, x), STAR_BEARING)
    along = n.math("WRAP", turned, math.tau - 0.4, -0.4)  # radians from the star
    to_fall = n.math("POWER", 0.42, along)
    outward = n.math("SUBTRACT", radius, n.math("MULTIPLY_ADD", to_fall, STAR_ORBIT - RING, RING))
    upward = n.math("MULTIPLY_ADD", to_fall, -STAR_HEIGHT, z)
    width = n.fade(n.math("ABSOLUTE", along), -0.5, 1.3, 2.5, 1.3)
    aside = n.vector("DIVIDE", n.combine(0, outward, upward), width)
    drift = n.math("MULTIPLY_ADD", time, -0.04, n.math("MULTIPLY", along, 1.5))
    strands = n.noise(n.vector("MULTIPLY_ADD", aside, (0, 1.9, 1.9), n.combine(drift, 0, 0)), 3)
    body = n.math("MULTIPLY_ADD", n.vector("LENGTH", aside), -0.2, strands)
    body = n.fade(along, 0, 0.9, n.math("ADD", body, 0.1), body)  # the neck is full, and hot
    ends = n.math("MINIMUM", n.fade(along, -0.1, 0.1, 0, 1.3), n.fade(along, 3, 5.8, 1.3, 0))
    return n.fade(body, 0.28, 0.54, 0, ends), n.fade(body, 0.24, 0.62, 0.12, 0.95)


def ring(n: Nodes, position: Any, z: Any, radius: Any, time: Any) -> tuple[Any, Any]:
    """What has already come round, in thin lanes that are hotter inwards."""
    turn = n.math("MULTIPLY_ADD", time, -0.05, n.math("MULTIPLY", radius, 0.5))
    level = n.vector("NORMALIZE", position)
    turned = n.add("ShaderNodeVectorRotate", level, (0, 0, 0), turn, rotation_type="Z_AXIS")
    lanes = n.noise(n.vector("MULTIPLY_ADD", radius, (0, 0, 1.2), turned.outputs[0]), 3)
    tube = n.vector("MULTIPLY_ADD", n.combine(radius, z, 0), (0.065, 0.3, 0), (-0.46, 0, 0))
    body = n.math("SUBTRACT", lanes, n.vector("LENGTH", tube))
    heat = n.math("MULTIPLY", n.fade(radius, 3, 13, 1.7, 0.25), lanes)
    return n.fade(body, 0.28, 0.54, 0, 0.8), heat


def star(n: Nodes, position: Any) -> Any:
    centre = STAR_ORBIT * math.cos(STAR_BEARING), STAR_ORBIT * math.sin(STAR_BEARING), STAR_HEIGHT
    return n.fade(n.vector("DISTANCE", position, centre), 0.5 * STAR_RADIUS, STAR_RADIUS, 5, 0)


def gas_nodes() -> Any:
    tree = bpy.data.node_groups.new("Star and Stream", "ShaderNodeTree")
    for side, name, kind in (
        ("INPUT", "Position", "Vector"),
        ("INPUT", "Time", "Float"),
        ("OUTPUT", "Density", "Float"),
        ("OUTPUT", "Color", "Color"),
    ):
        tree.interface.new_socket(name, in_out=side, socket_type=f"NodeSocket{kind}")
    n = Nodes(tree)
    position, time, _ = n.add("NodeGroupInput").outputs
    x, y, z = n.add("ShaderNodeSeparateXYZ", position).outputs
    radius = n.vector("LENGTH", n.combine(x, y, 0))

    parts = stream(n, x, y, z, radius, time), ring(n, position, z, radius, time)
    density = heat = star(n, position)  # whose heat is 1
    for more, warmth in parts:
        density, heat = n.math("ADD", density, more), n.math("MULTIPLY_ADD", more, warmth, heat)
    colour = n.ramp(
        n.math("DIVIDE", heat, density),
        (0.0, (0.02, 0.001, 0.0005)),
        (0.25, (0.28, 0.022, 0.002)),
        (0.5, (1.3, 0.26, 0.02)),
        (0.75, (4.0, 1.7, 0.35)),
        (1.0, (16.0, 12.5, 8.0)),
    )
    n.add("NodeGroupOutput", density, colour)
    return tree


def build() -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bh_lensing.register()
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples = "CYCLES", 32
    scene.render.compositor_device = "CPU"
    tilt = math.radians(17)
    position = (4.6, -46 * math.cos(tilt), 46 * math.sin(tilt) + 1.6)
    bpy.ops.object.camera_add(location=position, rotation=(math.pi / 2 - tilt, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.lens = 40
    scene.camera.rotation_euler.rotate_axis("Z", math.radians(-9))

    bpy.ops.bh_lensing.add(preset="bare")
    hole = bpy.context.object
    hole["mass"], hole["disk_outer"] = 1.0, 21.5
    hole["doppler_beaming"], hole["gravitational_redshift"] = 0.6, 0.5
    hole.bh_lensing.sky = "STARS"
    hole.bh_lensing.gas_nodes = gas_nodes()
    bpy.ops.bh_lensing.bloom(enable=True)
    return scene


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build()
    bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1], relative_remap=False)
