"""Maths on expressions. Everything element-wise takes scalars or vectors."""

from .graph import Expr, Kind, Scalar, Value, Vector, apply, constant, is_constant, make, widest
from .graph import vector as vector


def minimum(a: Value, b: Value) -> Expr:
    return apply("minimum", a, b)


def maximum(a: Value, b: Value) -> Expr:
    return apply("maximum", a, b)


def power(base: Value, exponent: Value) -> Expr:
    return apply("power", base, exponent)


def modulo(a: Value, b: Value) -> Expr:
    """The remainder with the sign of `b`, and 0 where `b` is."""
    return apply("modulo", a, b)


def whole_modulo(a: Value, b: Value) -> Expr:
    """Of whole numbers. Where division is approximate, as on a GPU, 61 / 61 may be under 1."""
    return modulo(constant(a) + 0.5, b) - 0.5


def wrapped(a: Value, period: float) -> Expr:
    """`modulo` with no division, for a seed: every device must wrap it at the same place."""
    return a - floor(constant(a) * (1 / period)) * period


def sign(a: Value) -> Expr:
    return apply("sign", a)


def floor(a: Value) -> Expr:
    return apply("floor", a)


def sin(a: Value) -> Expr:
    return apply("sin", a)


def cos(a: Value) -> Expr:
    return apply("cos", a)


def tan(a: Value) -> Expr:
    return apply("tan", a)


def sqrt(a: Value) -> Expr:
    if constant(a).kind is Kind.VECTOR:  # Vector Math has a power but no square root
        return maximum(a, 0) ** 0.5
    return apply("sqrt", a)


def exp(a: Value) -> Expr:
    return apply("exp", a)


def log(a: Value) -> Expr:
    return apply("log", a)


def tanh(a: Value) -> Expr:
    return apply("tanh", a)


def asin(a: Value) -> Expr:
    return apply("asin", a)


def acos(a: Value) -> Expr:
    return apply("acos", a)


def atan(a: Value) -> Expr:
    return apply("atan", a)


def atan2(y: Value, x: Value) -> Expr:
    return apply("atan2", y, x)


def clamp(a: Value, low: Value = 0.0, high: Value = 1.0) -> Expr:
    if widest(constant(a)) is Kind.VECTOR or constant(a).op == "constant":
        return minimum(maximum(a, low), high)
    return make("clamp", Kind.SCALAR, (a, low, high))


def mix(a: Value, b: Value, share: Value) -> Expr:
    """(1 - share) a + share b. Exact at 0 and 1, so it also selects, between finite values."""
    a, b, share = constant(a), constant(b), constant(share)
    if share.op == "constant" or is_constant(a, 0):
        return a * (1 - share) + b * share
    return a if a is b else make("mix", widest(a, b), (a, b, share))


def smoothstep(low: Value, high: Value, a: Value) -> Scalar:
    """Rises smoothly from 0 at `low` to 1 at `high`, which must be the greater."""
    return make("smoothstep", Kind.SCALAR, (low, high, a))


def dot(a: Value, b: Value) -> Scalar:
    return make("dot", Kind.SCALAR, (a, b))


def cross(a: Value, b: Value) -> Vector:
    return make("cross", Kind.VECTOR, (a, b))


def length(a: Value) -> Scalar:
    return make("length", Kind.SCALAR, (a,))


def distance(a: Value, b: Value) -> Scalar:
    return make("distance", Kind.SCALAR, (a, b))


def normalize(a: Value) -> Vector:
    """The unit vector, or zero for zero."""
    return make("normalize", Kind.VECTOR, (a,))


def rotate_z(a: Value, angle: Value) -> Vector:
    """Turns counter-clockwise seen from +Z."""
    return (
        constant(a)
        if is_constant(constant(angle), 0)
        else make("rotate_z", Kind.VECTOR, (a, angle))
    )


def rotate(a: Value, axis: Value, angle: Value) -> Vector:
    """Turns counter-clockwise seen from the tip of a unit axis. Not in OSL."""
    if is_constant(constant(angle), 0):
        return constant(a)
    return make("rotate", Kind.VECTOR, (a, axis, angle))


def computed_after(value: Expr, *earlier: Expr) -> Expr:
    """`value`, but Cycles computes `earlier` before it, and frees all that they were made from.

    Left to itself, Cycles finishes one result at a time, and what the others still need can fill
    its stack. The factor is too small to matter, yet is not folded away as 0 would be.
    """
    total = sum(earlier[1:], earlier[0])
    return value + (dot(total, (1e-30,) * 3) if total.kind is Kind.VECTOR else total * 1e-30)
