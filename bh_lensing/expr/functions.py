"""Maths on expressions. Everything element-wise takes scalars or vectors."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Protocol, cast, overload

from .graph import (
    Expr,
    Kind,
    Real,
    Scalar,
    Triple,
    Value,
    Vector,
    WidenedByArgument,
    apply,
    constant,
    is_constant,
    make,
    make_scalar,
    make_vector,
    widest,
)
from .graph import vector as vector


class _OfTwo(Protocol):
    @overload
    def __call__(self, a: Real, b: Real, /) -> Scalar: ...
    @overload
    def __call__(self, a: Triple, b: Real | Triple, /) -> Vector: ...
    @overload
    def __call__(self, a: Real, b: Triple, /) -> Vector: ...


def _of_one(op: str) -> WidenedByArgument:
    return cast(WidenedByArgument, partial(apply, op))


def _of_two(op: str) -> _OfTwo:
    return cast(_OfTwo, partial(apply, op))


sign, floor = _of_one("sign"), _of_one("floor")
sin, cos, tan = _of_one("sin"), _of_one("cos"), _of_one("tan")
asin, acos, atan = _of_one("asin"), _of_one("acos"), _of_one("atan")
exp, log, tanh = _of_one("exp"), _of_one("log"), _of_one("tanh")
minimum, maximum = _of_two("minimum"), _of_two("maximum")
power, atan2 = _of_two("power"), _of_two("atan2")
modulo = _of_two("modulo")
"""The remainder with the sign of the divisor, and 0 where that is."""


def whole_modulo(a: Real, b: Real) -> Scalar:
    """Of whole numbers. Where division is approximate, as on a GPU, 61 / 61 may be under 1."""
    return modulo(constant(a) + 0.5, b) - 0.5


def wrapped(a: Vector, period: float) -> Vector:
    """`modulo` with no division, for a seed: every device must wrap it at the same place."""
    return a - floor(a * (1 / period)) * period


@overload
def sqrt(a: Real) -> Scalar: ...
@overload
def sqrt(a: Triple) -> Vector: ...
def sqrt(a: Real | Triple) -> Expr:
    if isinstance(a, Vector | tuple):  # Vector Math has a power but no square root
        return maximum(a, 0) ** 0.5
    return apply("sqrt", a)


@overload
def clamp(a: Real, low: Real = ..., high: Real = ...) -> Scalar: ...
@overload
def clamp(a: Triple, low: Real | Triple = ..., high: Real | Triple = ...) -> Vector: ...
def clamp(a: Value, low: Value = 0.0, high: Value = 1.0) -> Expr:
    if constant(a).kind is Kind.VECTOR or constant(a).op == "constant":
        return apply("minimum", apply("maximum", a, low), high)
    return make_scalar("clamp", (a, low, high))


@overload
def mix(a: Real, b: Real, fraction: Real) -> Scalar: ...
@overload
def mix(a: Triple, b: Real | Triple, fraction: Real) -> Vector: ...
@overload
def mix(a: Real, b: Triple, fraction: Real) -> Vector: ...
@overload
def mix(a: Expr, b: Expr, fraction: Real) -> Expr: ...
def mix(a: Value, b: Value, fraction: Real) -> Expr:
    """(1 - fraction) a + fraction b. Exact at 0 and 1, so it also selects between finite values."""
    a, b, fraction = constant(a), constant(b), constant(fraction)
    if fraction.op == "constant" or is_constant(a, 0):
        return apply("add", apply("multiply", a, 1 - fraction), apply("multiply", b, fraction))
    return a if a is b else make("mix", widest(a, b), (a, b, fraction))


def smoothstep(low: Real, high: Real, a: Real) -> Scalar:
    """Rises smoothly from 0 at `low` to 1 at `high`, which must be the greater."""
    return make_scalar("smoothstep", (low, high, a))


def dot(a: Triple, b: Triple) -> Scalar:
    return make_scalar("dot", (a, b))


def cross(a: Triple, b: Triple) -> Vector:
    return make_vector("cross", (a, b))


def length(a: Triple) -> Scalar:
    return make_scalar("length", (a,))


def distance(a: Triple, b: Triple) -> Scalar:
    return make_scalar("distance", (a, b))


def normalize(a: Triple) -> Vector:
    """The unit vector, or zero for zero."""
    return make_vector("normalize", (a,))


def rotate_z(a: Triple, angle: Real) -> Vector:
    """Turns counter-clockwise seen from +Z."""
    return constant(a) if is_constant(constant(angle), 0) else make_vector("rotate_z", (a, angle))


def rotate(a: Triple, axis: Triple, angle: Real) -> Vector:
    """Turns counter-clockwise seen from the tip of a unit axis. Not in OSL."""
    if is_constant(constant(angle), 0):
        return constant(a)
    return make_vector("rotate", (a, axis, angle))


class _OfTerms(Protocol):
    @overload
    def __call__(self, terms: Sequence[Scalar], x: Real, /) -> Scalar: ...
    @overload
    def __call__(self, terms: Sequence[Scalar], x: Triple, /) -> Vector: ...
    @overload
    def __call__(self, terms: Sequence[Vector], x: Real, /) -> Vector: ...


def _horner(terms: Sequence[Expr], x: Value) -> Expr:
    return reduce(lambda total, term: apply("add", apply("multiply", total, x), term), terms[::-1])


def _horner_slope(terms: Sequence[Expr], x: Value) -> Expr:
    return _horner([apply("multiply", term, k) for k, term in enumerate(terms)][1:], x)


polynomial, polynomial_slope = cast(_OfTerms, _horner), cast(_OfTerms, _horner_slope)
"""The terms start with the constant one."""
