"""The expression type, its folding, groups and loops, and the NumPy emitter."""

import dataclasses
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from programs import OPERATIONS, Step, assert_steps_hold, build, columns, inputs, programs

from bh_lensing.expr import Expr, Kind, constant, group, repeat, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.expr.functions import floor, mix, modulo, sin, vector
from bh_lensing.expr.graph import component, ordered
from bh_lensing.expr.textures import noise, ramp, texel
from bh_lensing.optics.settings import Settings
from bh_lensing.parameters import KEYABLE

QUICK = settings(max_examples=40, derandomize=True, deadline=None, database=None)
X, Y = variable("x"), variable("y")
P, Q = variable("p", Kind.VECTOR), variable("q", Kind.VECTOR)
GIVEN = dict(zip((X, Y, P, Q), inputs(), strict=True))


def check(program, *leaves):
    values, operands = build(program, *leaves)
    results = columns(values, evaluate(tuple(values), GIVEN), len(GIVEN[X]))
    assert_steps_hold(program, operands, results)


def test_constant_factors_and_terms_leave_one_product_and_one_sum():
    assert X * 2 * 3 is X * 6
    assert Y - X * 2 is Y + X * -2
    assert X * Y - 1 is X * Y + -1


def assert_same(found, wanted):
    for one, other in zip(evaluate(found, GIVEN), evaluate(wanted, GIVEN), strict=True):
        np.testing.assert_array_equal(*np.broadcast_arrays(one, other))


@pytest.mark.parametrize("name", OPERATIONS)
def test_each_operation_on_every_kind_of_operand(name):
    picks = np.random.default_rng(0).integers(0, 11, (40, 3))
    for pick in [(0, 1, 2), (2, 3, 0), *picks]:
        check([Step(name, tuple(pick))], *GIVEN)


@QUICK
@given(programs(16))
def test_numpy_runs_any_program(program):
    check(program, *GIVEN)


@QUICK
@given(programs(12), st.lists(st.integers(-12, 12), min_size=4, max_size=4))
def test_folding_keeps_the_meaning(program, quarters):
    x, y, *rest = (number / 4 for number in quarters)
    check(program, constant(x), constant(y), constant((*rest, x)), Q)


@QUICK
@given(programs(12))
def test_equal_programs_are_one_object(program):
    first, second = build(program, *GIVEN)[0], build(program, *GIVEN)[0]
    assert all(one is other for one, other in zip(first, second, strict=True))


@QUICK
@given(programs(12))
def test_ordered_lists_each_node_once_after_its_arguments(program):
    values = build(program, *GIVEN)[0]
    order = ordered(values)
    place = {node: index for index, node in enumerate(order)}
    assert len(place) == len(order)
    assert set(values) <= set(place)
    assert all(place[arg] < place[node] for node in order for arg in node.args)


@QUICK
@given(programs(10))
def test_a_group_is_its_body(program):
    def body(x, y, p, q):
        return tuple(build(program, x, y, p, q)[0])

    grouped = group("Body")(body)
    assert_same(grouped(X, Y, P, Q), body(X, Y, P, Q))
    assert_same(grouped(Y, constant(2), Q, Q), body(Y, constant(2), Q, Q))


@QUICK
@given(programs(6), st.integers(0, 4))
def test_a_loop_is_its_body_repeated(program, count):
    def step(index, state):
        last = build(program, state[0], Y + index, state[1], Q)[0][-1]
        return sin(component(last, 1) + state[0]), sin(state[1] + last)

    unrolled = X, P
    for index in range(count):
        unrolled = step(constant(index), unrolled)
    looped = repeat(count, (X, P), step)
    for one, other in zip(evaluate(looped, GIVEN), evaluate(unrolled, GIVEN), strict=True):
        np.testing.assert_array_equal(one, other)


def test_each_case_leaves_a_loop_in_its_own_time():
    def collatz(_, state):
        n, steps = state
        return mix(n / 2, 3 * n + 1, modulo(n, 2)), steps + 1

    _, steps = repeat(200, (X, constant(0)), collatz, until=lambda state: state[0] < 1.5)
    assert evaluate(steps, {X: [1, 2, 3, 6, 7, 27]}).tolist() == [0, 1, 7, 8, 16, 111]


def test_nested_loops_see_both_indices():
    total = repeat(4, X, lambda i, outer: repeat(3, outer, lambda j, inner: inner + i * j * Y))
    assert evaluate(total, {X: 1, Y: 2}) == 1 + 6 * 3 * 2


def test_a_loop_refuses_a_state_that_changes_shape():
    with pytest.raises(TypeError, match="shape"):
        repeat(2, X, lambda _, state: state * P)


def test_a_group_is_traced_once_and_has_sockets_only_for_what_it_computes():
    @dataclass(frozen=True)
    class Pair:
        used: Expr
        passed: Expr

    traces = []

    @group("Double")
    def double(pair, factor=2):
        traces.append(factor)
        return Pair(pair.used * factor, pair.passed)

    first, second = double(Pair(X, P)), double(Pair(Y, Q))
    assert traces == [2]
    assert (first.passed, second.passed) == (P, Q)
    assert first.used.args[0].args == (X,)
    assert evaluate(double(Pair(X, P), 3).used, {X: 5}) == 15


def test_what_folds_leaves_no_node():
    assert X + 0 is X * 1 is X / 1 is X**1 is mix(X, Y, 0) is mix(X, X, Y) is X
    assert vector(X, Y, 1).y is Y
    assert 2 * X is X * 2
    assert X * 0 is constant(0)
    assert P * 0 is constant((0, 0, 0))
    assert floor(constant(2.5) * (1, 2, 3)) is constant((2, 5, 7))
    assert (X * (1, 1, 1)).kind is Kind.VECTOR


def test_ties_are_not_less():
    assert evaluate((X < Y, X > Y), {X: 2, Y: 2}) == (0, 0)


def test_texels_are_the_nearest_and_the_edges_extend():
    table = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    where = [[0.1, 0.1, 0], [0.5, 0.9, 0], [-4, 7, 0], [1, 0.49, 0]]
    colour, alpha = evaluate(texel("table", P), {P: where}, {"table": table})
    np.testing.assert_array_equal(np.c_[colour, alpha], table[[0, 1, 1, 0], [0, 1, 0, 2]])


def test_a_ramp_blends_its_stops():
    colour = evaluate(ramp(((0.25, (1, 0, 0)), (0.75, (0, 0, 2))), X), {X: [0, 0.5, 1]})
    assert colour.tolist() == [[1, 0, 0], [0.5, 0, 1], [0, 0, 2]]


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="mix"):
        bool(X < Y)
    with pytest.raises(KeyError, match="'y'"):
        evaluate(X + Y, {X: 1})
    with pytest.raises(TypeError, match="noise"):
        evaluate(noise(P), {P: [1, 2, 3]})


def test_the_typed_record_has_each_keyable_parameter():
    assert [field.name for field in dataclasses.fields(Settings)] == list(KEYABLE)
