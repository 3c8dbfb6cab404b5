"""How much of Cycles' stack of 255 floats a shader leaves free.

Cycles tells only that it has run out. So ballast is kept on the stack while the shader runs: values
that both a Mix Shader's factor and its second branch read, with the shader as its first branch.
"""

import bisect
from contextlib import ExitStack, contextmanager

import bpy
import scenes

from bh_lensing.expr import Kind
from bh_lensing.expr.blender import choose_shader, emission, node
from bh_lensing.expr.functions import cross, length, sin
from bh_lensing.expr.nodes import Library, TreeWriter
from bh_lensing.streams import STDERR, STDOUT, captured

FLOATS = 255


def hosts(scene):
    """The node trees that draw the lensed picture, by name."""
    names = "BH Lens", "BH Catcher"
    shells = [one for one in bpy.data.materials if one.name.startswith(names)]
    return {one.name: one.node_tree for one in (scene.world, *shells) if one.users}


@contextmanager
def _ballast(tree, floats):
    socket = tree.get_output_node("CYCLES").inputs["Surface"]
    shader, writer = socket.links[0].from_socket, TreeWriter(tree, Library(None, None))
    values = [node("ShaderNodeNewGeometry").vector("Incoming")]
    for _ in range(floats // 3):
        values.append(sin(values[-1]))
    total = product = values[1]
    for value in values[2:]:
        total, product = total + value, cross(product, value)
    loaded = choose_shader(length(total), emission(product), writer.given(shader, Kind.LIGHT))
    tree.links.new(writer.write([loaded])[0], socket)
    try:
        yield
    finally:
        tree.links.new(shader, socket)
        for one in writer.nodes:
            tree.nodes.remove(one)


@contextmanager
def picture_in_world():
    """As a viewport has it. A final render's World leaves it out where shells take every ray."""
    gauges = [one.modifiers[0] for one in bpy.data.objects if one.name.startswith("BH Lens Gauge")]
    for gauge in gauges:
        gauge.show_render = False
    try:
        yield
    finally:
        for gauge in gauges:
            gauge.show_render = True


def overflows(scene, floats, trees=None):
    """Cycles' complaints, with that many floats of ballast in each tree, or in every host."""
    # The add-on would wrap the ballast.
    with scenes.without_the_add_on(), picture_in_world(), ExitStack() as loads:
        for tree in trees or hosts(scene).values():
            loads.enter_context(_ballast(tree, floats))
        return render(scene)[1]


def render(scene):
    """The picture, and Cycles' complaints of a full stack."""
    with captured(STDOUT) as out, captured(STDERR) as error:
        picture = scenes.render(scene)
        return picture, [line for line in (out() + error()).splitlines() if "SVM stack" in line]


def free_floats(scene, tree):
    """To within 3. It takes seven renders."""
    loads = range(3, FLOATS, 3)
    return 3 * bisect.bisect(loads, False, key=lambda load: bool(overflows(scene, load, [tree])))
