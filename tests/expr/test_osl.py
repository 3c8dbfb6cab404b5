"""The OSL emitter in Cycles, against the NumPy emitter and Blender's own nodes."""

import numpy as np
import pytest
from emitters import INPUTS, RENDERED, in_numpy, step_in_numpy, unknowns
from hypothesis import given, settings
from programs import OPERATIONS, Step, assert_steps_hold, build, columns, programs
from scenes import needs_osl
from shaders import shade

from bh_lensing.expr import choose_in_script, constant, group, repeat, variable
from bh_lensing.expr.functions import floor, sin, tanh, vector
from bh_lensing.expr.graph import component
from bh_lensing.expr.osl import shader
from bh_lensing.expr.structure import Function
from bh_lensing.expr.textures import noise, ramp, white_noise


def in_osl(program):
    return shade(group("Program", scripted=True)(program), INPUTS, osl=True)


def check(*several):
    """Programs share a render, and each its own part of the results."""

    def body(x, y, p, q):
        return tuple(value for one in several for value in build(one, x, y, p, q)[0])

    rendered = iter(in_osl(body))
    for program in several:
        values, operands = build(program, *unknowns(INPUTS))
        results = columns(values, [next(rendered) for _ in values], len(INPUTS[0]))
        assert_steps_hold(program, operands, results, step_in_numpy)


def assert_emitters_agree(program):
    for found, wanted in zip(in_osl(program), in_numpy(program, INPUTS), strict=True):
        np.testing.assert_allclose(found, wanted, atol=5e-5, rtol=1e-5)


@needs_osl
def test_every_operation_on_the_inputs():
    """Each runs on scalars, on vectors and on a mixture, where its kinds allow."""
    short = [
        [
            Step(name, pick)
            for pick in ([(2, 3, 2), (1, 2, 3), (4, 2, 3)] if "e" in kinds else [(0, 1, 0)])
        ]
        for name, (kinds, *_) in OPERATIONS.items()
    ]
    for batch in range(4):
        check(*short[batch::4])


@needs_osl
@settings(RENDERED, max_examples=8)
@given(programs(24))
def test_any_program(program):
    check(program)


@needs_osl
@pytest.mark.parametrize("seed", range(4))
def test_terms_that_are_left_inline_keep_their_brackets(seed):
    random = np.random.default_rng(seed)
    forms = [
        lambda a, b: a + b,
        lambda a, b: a - b,
        lambda a, b: a * b,
        lambda a, b: a / (b * b + 1),
        lambda a, b: -a - -b,
        lambda a, b: a - (b - -1.5),
        lambda a, b: component(a + b, 1) * -2,
    ]
    picks = random.integers(0, 28, 400)

    def program(x, y, p, q):
        draw = iter(picks)

        def tree(depth):
            if not depth:
                return (x, y, p, q)[next(draw) % 4] * 0.3
            return forms[next(draw) % len(forms)](tree(depth - 1), tree(depth - 1))

        return tuple(tree(3) for _ in range(8))

    assert_emitters_agree(program)


@needs_osl
def test_loops_choices_and_groups_inside_each_other():
    @group("Halve")
    def halve(point, time):
        return repeat(9, point, lambda _, v: v * 0.5, lambda v: abs(v.x) < abs(time) * 0.13 + 0.01)

    def program(x, y, p, q):
        def step(index, state):
            a, b, point, count = state
            moved = choose_in_script(
                a > b + 0.01, halve(point + q, y), choose_in_script(x > 0.1, point * 0.5, -point)
            )
            return b, a * 0.5 + sin(index), moved, count + 1  # each reads the other's old value

        return repeat(7, (x, y, p, constant(0)), step, lambda state: state[3] > x + 3.3)

    assert_emitters_agree(program)


@needs_osl
def test_ramps():
    stops = ((0.25, (1, 0, 0)), (0.5, (0, 3, 0)), (0.75, (0, 0, 2)))
    assert_emitters_agree(lambda x, y, p, q: (ramp(stops, x * 0.2 + 0.5), ramp(stops[1:], y)))


@needs_osl
def test_noise_is_that_of_blenders_nodes():
    def program(x, y, p, q):
        return (
            noise(p * 7.3),
            noise(q + 40.1, 4, 0.7),
            noise(p + q, 1.5, 0.4),
            white_noise(floor(p)),
        )

    for found, wanted in zip(in_osl(program), shade(program, INPUTS), strict=True):
        assert wanted.std() > 0.1
        np.testing.assert_allclose(found, wanted, atol=1e-5)


def test_a_choice_holds_what_it_alone_needs():
    x = variable("x")
    shared = sin(x)
    result = choose_in_script(x > 0, tanh(shared), constant(0)) + shared
    source = shader(Function("Test", (x,), (("result", result),))).source
    assert source.count("sin(") == 1
    assert source.index("sin(") < source.index("if (") < source.index("tanh(")


def test_the_sides_of_a_choice_must_match():
    x = variable("x")
    with pytest.raises(TypeError, match="one shape"):
        choose_in_script(x, x, vector(x, x, x))
