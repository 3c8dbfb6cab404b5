"""The node emitter in Cycles, against the NumPy emitter."""

import numpy as np
from hypothesis import Phase, given, settings
from programs import OPERATIONS, Step, assert_steps_hold, build, columns, inputs, programs
from shaders import shade

from bh_lensing.expr import Kind, group, repeat, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.expr.functions import mix, sin
from bh_lensing.expr.textures import ramp, texel

# Each example is a render, which makes shrinking too slow. A failure names its step anyway.
RENDERED = settings(derandomize=True, deadline=None, database=None, phases=[Phase.generate])
INPUTS = inputs()


def unknowns(arrays):
    kinds = (Kind.VECTOR if np.shape(one)[1:] == (3,) else Kind.SCALAR for one in arrays)
    return [variable("input", kind) for kind in kinds]


def in_numpy(program, arrays, tables=None):
    names = unknowns(arrays)
    squeezed = (one[:, 0] if np.shape(one)[1:] == (1,) else one for one in arrays)
    return evaluate(tuple(program(*names)), dict(zip(names, squeezed, strict=True)), tables)


def step_in_numpy(name, *operands):
    (result,) = in_numpy(lambda *given: [OPERATIONS[name][1](*given)], operands)
    return result.reshape(len(operands[0]), -1)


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
