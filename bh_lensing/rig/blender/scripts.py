"""Scripted groups, as node groups that hold one compiled Script node."""

import sys
from dataclasses import dataclass, field
from typing import cast

import bpy
from bpy.types import Node, NodeTree

from ...errors import UserError
from ...expr import Kind, Light, Scalar, group
from ...expr.blender import node
from ...expr.graph import make, make_scalar
from ...expr.nodes import Library, TreeWriter
from ...expr.osl import Named, shader
from ...expr.structure import Function
from ...streams import STDERR, captured
from .blocks import claim


def has_osl() -> bool:
    return bpy.app.build_options.cycles_osl and "cycles" in bpy.context.preferences.addons


def scripts_run() -> Scalar:
    """1 where Script nodes run, and 0 where they are ignored. It is the same for a whole frame."""
    # An input that is linked to an ignored node takes its own default, which here is 0.5.
    ignored = _running() < 0.75
    # Cycles simplifies a Mapping of zero scale to 0 if its input is linked, and otherwise gives its
    # location. So it drops the unused nodes before OSL spends seconds on them. This is only for
    # speed: without the simplification the factor is 1.
    ones, zeros = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)
    hint = node("ShaderNodeMapping", {"Vector": _running(), "Location": ones, "Scale": zeros})
    return 1 - ignored * hint.vector().x


def lazy_branch(condition: Scalar, then: Light, otherwise: Light) -> Light:
    """As `branch`, for where scripts run: under OSL, Mix Shader runs both of its sides."""
    return _either(condition, then, otherwise)


@group("Either", scripted=True)
def _either(condition: Scalar, then: Light, otherwise: Light) -> Light:
    return cast(Light, make("either", Kind.LIGHT, (condition, then, otherwise)))


@group("Scripts Run", scripted=True)
def _running() -> Scalar:
    return make_scalar("running")


@dataclass
class ScriptLibrary(Library):
    baked: Named = field(default_factory=dict)

    def write(self, tree: NodeTree, function: Function) -> None:
        if not function.scripted:
            return super().write(tree, function)
        source, inputs, outputs = shader(function, self.baked)
        writer = TreeWriter(tree, self)
        given = writer.open_group(function)
        script = writer.add("ShaderNodeScript")
        _compile(script, function.title, source)
        for name, socket in zip(inputs, given, strict=False):
            writer.connect(socket, script.inputs[name])
        writer.close_group([script.outputs[name] for name in outputs])


def _compile(script: Node, title: str, source: str) -> None:
    """The node stores the bytecode, so the file renders with no compiler and no add-on."""
    if hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()  # the bpy wheel hides the module that reads bytecode
    from cycles.osl import update_script_node

    text = claim(bpy.data.texts.new(title), "script", f"BH {title}.osl")
    text.use_fake_user = False
    text.from_string(source)
    with captured(STDERR) as printed:
        script.script = text
        reports: list[str] = []
        # Cycles has compiled it by now, but only if it is the scene's engine.
        is_compiled = script.bytecode or update_script_node(
            script, lambda _kind, message: reports.append(message)
        )
        messages = printed()
    if not is_compiled:
        cause = "\n".join(dict.fromkeys(messages.splitlines() or reports))
        raise UserError(f"Blender could not compile the OSL, so choose Nodes:\n{cause}")
    print(messages, end="", file=sys.stderr)
