"""The NumPy emitter as the judge of the others."""

import numpy as np
from hypothesis import Phase, settings
from programs import OPERATIONS, inputs

from bh_lensing.expr import Kind, variable
from bh_lensing.expr.evaluate import evaluate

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
