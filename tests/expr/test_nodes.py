"""The node emitter in Cycles, against the NumPy emitter."""

import numpy as np
from emitters import INPUTS, RENDERED, in_numpy, step_in_numpy, unknowns
from hypothesis import given, settings
from programs import OPERATIONS, Step, assert_steps_hold, build, columns, programs
from shaders import shade

from bh_lensing.expr import group, repeat
from bh_lensing.expr.functions import mix, sin
from bh_lensing.expr.textures import ramp, texel


def check(program, wrap=lambda body: body):
    def body(x, y, p, q):
        return tuple(build(program, x, y, p, q)[0])

    values, operands = build(program, *unknowns(INPUTS))
    results = columns(values, shade(wrap(body), INPUTS), len(INPUTS[0]))
    assert_steps_hold(program, operands, results, step_in_numpy)


def assert_emitters_agree(program, tables=None):
    rendered = shade(program, INPUTS, tables)
    for found, wanted in zip(rendered, in_numpy(program, INPUTS, tables), strict=True):
        np.testing.assert_allclose(found, wanted, atol=2e-5)


def test_every_operation_on_the_inputs():
    """Each runs on scalars, on vectors and on a mixture, where its kinds allow."""
    for name, (kinds, *_) in OPERATIONS.items():
        picks = [(0, 1, 0)] if "e" not in kinds else [(2, 3, 2), (1, 2, 3), (4, 2, 3)]
        check([Step(name, pick) for pick in picks])


@settings(RENDERED, max_examples=12)
@given(programs(24))
def test_any_program(program):
    check(program)


@settings(RENDERED, max_examples=6)
@given(programs(24))
def test_any_program_in_a_group(program):
    check(program, group("Program"))


def test_loops_and_groups_inside_each_other():
    @group("Wobble")
    def wobble(point, phase):
        return repeat(2, point, lambda index, inner: sin(inner * 0.7 + phase + index))

    def program(x, y, p, q):
        def step(index, state):
            return mix(state[0], state[1].z, 0.5) + index * y, wobble(state[1] + q, x)

        return repeat(5, (x, p), step)

    assert_emitters_agree(program)


def test_tables_and_ramps():
    table = np.random.default_rng(0).uniform(-50, 50, (5, 7, 4)).astype(np.float32)

    def program(x, y, p, q):
        # Cycles samples a ramp at 257 places, and these stops fall on them.
        stops = ((0.25, (1, 0, 0)), (0.5, (0, 3, 0)), (0.75, (0, 0, 2)))
        return *texel("table", p * 0.31 + 0.503), ramp(stops, x * 0.2 + 0.5)

    assert_emitters_agree(program, {"table": table})
