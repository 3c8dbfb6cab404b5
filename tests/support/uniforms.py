"""Counts what EEVEE would bind for a World or a lens, with no render.

Python can ask only for the inlined tree that Cycles gets, whose loops are unrolled. So the loops
are built to run once, with values that Blender cannot fold, which leaves the nodes that EEVEE has.
"""

from types import SimpleNamespace
from typing import NamedTuple

import bpy

from bh_lensing.expr import Kind
from bh_lensing.expr.nodes import TreeWriter

_BYTES = {"VALUE": 4, "INT": 4, "VECTOR": 12, "RGBA": 16}
_MAPPING = 88  # bytes that a texture may have beside its inputs
_UNSEEN = 512  # bytes. The blocks in the GLSL that Mesa gets are up to 430 over the count
_FOR_RAYCAST = 3  # samplers: of depth, normals and objects
_OURS = "Not Folded"


class Bindings(NamedTuple):
    block: int  # bytes of uniforms
    samplers: int


def keep_loops(monkeypatch):
    """Before a hole is added. Its shaders are then fit only for `bindings`."""
    zone = TreeWriter._zone

    def once(writer, count, state):
        if writer.tree.bl_idname != "ShaderNodeTree" or state[-1][1] is Kind.LIGHT:
            return zone(writer, count, state)

        def tied(value, other):
            idname = "ShaderNodeVectorMath" if value.type == "VECTOR" else "ShaderNodeMath"
            return writer._place(idname, {0: value, 1: other}, label=_OURS).outputs[0]

        def opaque(node, unknown):
            """EEVEE works out the whole state, even if nothing reads a part of it."""
            outputs = node.outputs[:-1]
            for one in outputs:
                unknown = tied(one, unknown)
            return SimpleNamespace(
                inputs=node.inputs, outputs=[tied(one, unknown) for one in outputs]
            )

        opening, closing = zone(writer, 1, state)
        unknown = writer.add("ShaderNodeLightPath").outputs[0]
        first = opaque(opening, unknown)
        return first, opaque(closing, unknown)

    monkeypatch.setattr(TreeWriter, "_zone", once)


def uniform_bytes(tree):
    """Of each node. Every unlinked input is a uniform, even one that a Math node hides."""
    sources = {link.to_socket: link.from_node for link in tree.links}
    sizes, waiting = {}, [node for node in tree.nodes if node.type.startswith("OUTPUT_")]
    while waiting:
        node = waiting.pop()
        if node in sizes:
            continue
        inputs = [one for one in node.inputs if one.enabled or node.type != "MIX"]
        shown = (one for one in inputs if not (one in sources or one.hide_value))
        size = sum(_BYTES.get(one.type, 0) for one in shown)
        sizes[node] = (size + _MAPPING * hasattr(node, "texture_mapping")) * (node.label != _OURS)
        waiting += (sources[one] for one in inputs if one in sources)
    return sizes


def bindings(scene):
    world = scene.world.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return _bindings_of(bpy.types.InlineShaderNodes.from_world(world))


def lens_bindings():
    """Python can ask only for Cycles' output, so EEVEE's takes its place."""
    material = bpy.data.materials["BH EEVEE Lens"]
    tree = material.node_tree
    tree.nodes.remove(tree.get_output_node("CYCLES"))
    tree.get_output_node("EEVEE").target = "ALL"
    material = material.evaluated_get(bpy.context.evaluated_depsgraph_get())
    block, samplers = _bindings_of(bpy.types.InlineShaderNodes.from_material(material))
    return Bindings(block, samplers + _FOR_RAYCAST)


def _bindings_of(inlined):
    sizes = uniform_bytes(inlined.node_tree)
    images = {
        (node.image.name, node.interpolation) for node in sizes if getattr(node, "image", None)
    }
    has_ramps = any(node.type == "VALTORGB" for node in sizes)  # which share one texture
    return Bindings(sum(sizes.values()) + _UNSEEN, len(images) + has_ramps)
