"""Lowered expressions give the values that they gave before, from fewer uniforms."""

from typing import NamedTuple

import numpy as np
import pytest
from emitters import INPUTS, in_numpy, unknowns
from hypothesis import given, settings
from programs import OPERATIONS, Step, assert_steps_hold, build, columns, programs
from shaders import shade

from bh_lensing.expr import Kind, Scalar, Vector, group, repeat, variable
from bh_lensing.expr.functions import cross, length, maximum, mix, normalize, sin, smoothstep
from bh_lensing.expr.graph import ordered
from bh_lensing.expr.lowering import lowered
from bh_lensing.expr.structure import Closure


def anchored(program):
    """All its inputs then vary, as a ray's do."""

    def lowered_program(x, y, p, q):
        return lowered(tuple(program(x, y + x * 1e-30, p + x * 1e-30, q + x * 1e-30)), anchor=x)

    return lowered_program


def check(program, wrap=lambda body: body):
    values, operands = build(program, *unknowns(INPUTS))
    body = anchored(wrap(lambda x, y, p, q: tuple(build(program, x, y, p, q)[0])))
    assert_steps_hold(program, operands, columns(values, in_numpy(body, INPUTS), len(INPUTS[0])))


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_operation(name):
    check([Step(name, pick) for pick in [(0, 1, 0), (2, 3, 2), (1, 2, 3), (4, 2, 3)]])


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(programs(24))
def test_any_program_alone_and_in_a_group(program):
    check(program)
    check(program, group("Program"))


class Pair(NamedTuple):
    size: Scalar
    turned: Vector


@group("Wobble")
def wobble(point, phase):
    return repeat(2, point, lambda index, inner: sin(inner * 0.7 + phase + index))


@group("Apply")
def applied(function, point):
    return function(normalize(point)).size - function(point).turned


def nested(x, y, p, q):
    """The state swaps two items, and the outer loop shares values with an inner one."""
    steep = smoothstep(-1, 2, y)
    measure = Closure.of(lambda a: Pair(length(a) * steep, cross(a, q)), a=Kind.VECTOR)

    def step(index, state):
        first, second, point = state
        return second, first, wobble(point + q, maximum(first, steep) + index)

    first, second, point = repeat(3, (x, abs(y), p), step)
    return first, second, mix(point, q, steep), applied(measure, p)


def test_loops_groups_and_closures_inside_each_other():
    found, wanted = (in_numpy(one, INPUTS) for one in (anchored(nested), nested))
    np.testing.assert_allclose(np.column_stack(found), np.column_stack(wanted), atol=2e-5)


@pytest.mark.slow
def test_eevee_gives_those_values_too():
    """Its film holds half floats, and none below 0."""

    def both_signs(*given):
        return lowered([one * sign for sign in (1, -1) for one in nested(*given)])

    found = np.column_stack(shade(both_signs, INPUTS, engine="BLENDER_EEVEE"))
    wanted = np.column_stack(in_numpy(nested, INPUTS))
    np.testing.assert_allclose(found, np.hstack([wanted, -wanted]).clip(0), rtol=2e-3, atol=2e-3)


def test_only_what_varies_is_lowered():
    ray, setting = variable("ray"), variable("setting")
    steady, moving = lowered((maximum(setting * 2, 1), maximum(ray * 2, 1)), anchor=ray)
    assert steady is maximum(setting * 2, 1)
    with_numbers = [one for one in ordered([moving]) if any(a.op == "constant" for a in one.args)]
    assert all(one.args[0] is (ray < ray) for one in with_numbers)  # these are the pool
