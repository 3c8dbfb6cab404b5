"""Blender's own nodes as expressions: scene inputs, closures, geometry. Node trees only."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

from .functions import mix
from .graph import (
    Expr,
    Kind,
    Light,
    Scalar,
    Value,
    Vector,
    constant,
    item,
    make,
    make_scalar,
)
from .structure import group, pairwise, repeat, unfolded
from .wiring import Key

if TYPE_CHECKING:
    from bpy.types import NodeSocket


@dataclass(frozen=True)
class Given:
    """A socket's value that is no number: a string, a menu choice, a data-block."""

    value: Hashable


@dataclass(frozen=True)
class Node:
    """A placed node. Its outputs are asked for by kind."""

    expr: Expr

    def scalar(self, output: Key = 0) -> Scalar:
        return item(self.expr, output, Kind.SCALAR)

    def vector(self, output: Key = 0) -> Vector:
        return item(self.expr, output, Kind.VECTOR)

    def light(self, output: Key = 0) -> Light:
        return item(self.expr, output, Kind.LIGHT)

    def opaque(self, output: Key = 0) -> Expr:
        return item(self.expr, output, Kind.OPAQUE)


type _Inputs[K] = Mapping[K, Value | Given]


@overload
def node(idname: str, inputs: _Inputs[Key] | None = None, **properties: Hashable) -> Node: ...
@overload
def node[K: Key](idname: str, inputs: _Inputs[K], **properties: Hashable) -> Node: ...
def node[K: Key](idname: str, inputs: _Inputs[K] | None = None, **properties: Hashable) -> Node:
    """Any node. Inputs are keyed by index or name, and are set after the properties."""
    inputs = inputs or {}
    args = [
        make("given", Kind.OPAQUE, detail=value.value) if isinstance(value, Given) else value
        for value in inputs.values()
    ]
    return Node(make("node", Kind.OPAQUE, args, (idname, tuple(inputs), tuple(properties.items()))))


def fed(feed: Callable[[NodeSocket], None]) -> Scalar:
    """A value that a function gives to a socket, as by adding a driver."""
    return make_scalar("fed", detail=feed)


def emission(colour: Value) -> Light:
    return node("ShaderNodeEmission", {"Color": colour}).light()


def transparent() -> Light:
    return node("ShaderNodeBsdfTransparent").light()


def portal(tint: Value, start: Vector, direction: Vector) -> Light:
    inputs = {"Color": tint, "Position": start, "Direction": direction}
    return node("ShaderNodeBsdfRayPortal", inputs).light()


def both(a: Light, b: Light) -> Light:
    return node("ShaderNodeAddShader", {0: a, 1: b}).light()


def choose_shader[N](condition: Scalar, then: N, otherwise: N) -> N:
    """For each ray. It is the only way to skip work in Cycles: what one side alone needs.

    A closure that is used on both sides is run for both, and so is everything behind its weight.
    Between values it is a plain mix, so that what draws a light can also measure it.
    """

    def choose(then: Expr, otherwise: Expr) -> Expr:
        if then.kind is not Kind.LIGHT:
            return mix(otherwise, then, condition)
        return node("ShaderNodeMixShader", {0: condition, 1: otherwise, 2: then}).light()

    return pairwise(choose, then, otherwise)


def only_where(condition: Scalar, light: Light) -> Light:
    """As `choose_shader`, with nothing for the other rays."""
    return node("ShaderNodeMixShader", {0: condition, 2: light}).light()


def choose_per_frame[N](condition: Scalar, then: N, otherwise: N) -> N:
    """For a condition that is 0 or 1 for a whole frame. Only the chosen side is compiled.

    `choose_shader` would drop the other too, but only after Cycles has spent time on it that grows
    as the square of its size.
    """

    def choose(then: Expr, otherwise: Expr) -> Expr:
        is_same = then is otherwise
        return then if is_same else _either(condition, unfolded(then), unfolded(otherwise))

    if condition.op == "constant":
        return then if condition.detail else otherwise
    return pairwise(choose, then, otherwise)


@group("For This Frame")
def _either(condition: Scalar, then: Expr, otherwise: Expr) -> Expr:
    """One node in a tree, where a zone is two and far slower to make."""
    return make("either", then.kind, (condition, then, otherwise))


@group("Is Cycles")
def unrolls_loops() -> Scalar:
    """1 in Cycles. EEVEE keeps the loop, and `choose_per_frame` takes what it cannot fold for 0."""
    return repeat(1, constant(0), lambda _, count: count + 1)
