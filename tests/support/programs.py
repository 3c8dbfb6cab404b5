"""Random programs over the expression type, and what each of their steps should give.

Every step is judged on the operands that the emitter itself computed, so that rounding does not
grow along a program and tolerances can stay tight.
"""

import itertools
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

from bh_lensing.expr import Kind, constant
from bh_lensing.expr import functions as f


def _or_zero(defined, value):
    return np.where(defined, value, 0)


def _norm(a):
    return np.linalg.norm(a, axis=-1, keepdims=True)


def _rotated(a, angle):
    turned = (a[:, :1] + 1j * a[:, 1:2]) * np.exp(1j * angle)
    return np.hstack([turned.real, turned.imag, a[:, 2:]])


def _power(a, b):
    b = np.clip(b, -2, 2)
    return _or_zero(np.isfinite(a**b), a**b)


def _smoothstep(low, a):
    fraction = np.clip((a - low) / 2, 0, 1)
    return 3 * fraction**2 - 2 * fraction**3


# Operand kinds (scalar, vector or either), the expression, and its meaning on (cases, 1 or 3).
OPERATIONS = {
    "add": ("ee", lambda a, b: a + b, np.add),
    "subtract": ("ee", lambda a, b: a - b, np.subtract),
    "multiply": ("ee", lambda a, b: a * b, np.multiply),
    "multiply_add": ("eee", lambda a, b, c: a * b + c, lambda a, b, c: a * b + c),
    "add_product": ("eee", lambda a, b, c: c + a * b, lambda a, b, c: a * b + c),
    "divide": ("ee", lambda a, b: a / b, lambda a, b: _or_zero(b != 0, a / b)),
    "from_numbers": ("e", lambda a: 3 - 2 / a, lambda a: 3 - _or_zero(a != 0, 2 / a)),
    "negate": ("e", lambda a: -a / 4, lambda a: -a / 4),
    "cube": ("e", lambda a: a**3, lambda a: a**3),
    "power": ("ee", lambda a, b: abs(a) ** f.clamp(b, -2, 2), lambda a, b: _power(abs(a), b)),
    "less": ("ee", lambda a, b: a < b, lambda a, b: 1.0 * (a < b)),
    "greater": ("ee", lambda a, b: a > b, lambda a, b: 1.0 * (a > b)),
    "minimum": ("ee", f.minimum, np.minimum),
    "maximum": ("ee", f.maximum, np.maximum),
    "modulo": ("ee", f.modulo, lambda a, b: _or_zero(b != 0, a - b * np.floor(a / b))),
    "sign": ("e", f.sign, np.sign),
    "floor": ("e", f.floor, np.floor),
    "sin": ("e", f.sin, np.sin),
    "cos": ("e", f.cos, np.cos),
    "tan": ("e", f.tan, np.tan),
    "sqrt": ("e", f.sqrt, lambda a: _or_zero(a > 0, np.sqrt(a))),
    "exp": ("e", lambda a: f.exp(f.minimum(a, 3)), lambda a: np.exp(np.minimum(a, 3))),
    "log": ("e", f.log, lambda a: _or_zero(a > 0, np.log(a))),
    "tanh": ("e", f.tanh, np.tanh),
    "asin": ("e", f.asin, lambda a: np.arcsin(np.clip(a, -1, 1))),
    "acos": ("e", f.acos, lambda a: np.arccos(np.clip(a, -1, 1))),
    "atan": ("e", f.atan, np.arctan),
    # Emitters may differ in the sign of a zero.
    "atan2": ("ee", lambda a, b: f.atan2(a + 0.3, b), lambda a, b: np.arctan2(a + 0.3, b)),
    "clamp": ("e", lambda a: f.clamp(a, -1, 2), lambda a: np.clip(a, -1, 2)),
    "mix": ("ees", f.mix, lambda a, b, fraction: (1 - fraction) * a + fraction * b),
    "smoothstep": ("ss", lambda low, a: f.smoothstep(low, low + 2, a), _smoothstep),
    "vector": ("sss", f.vector, lambda *parts: np.hstack(parts)),
    "components": ("v", lambda a: a.x - a.y * a.z, lambda a: a[:, :1] - a[:, 1:2] * a[:, 2:]),
    "dot": ("vv", f.dot, lambda a, b: np.sum(a * b, axis=-1, keepdims=True)),
    "cross": ("vv", f.cross, np.cross),
    "length": ("v", f.length, _norm),
    "distance": ("vv", f.distance, lambda a, b: _norm(a - b)),
    "normalize": ("v", f.normalize, lambda a: _or_zero(_norm(a) > 0, a / _norm(a))),
    "rotate_z": ("vs", f.rotate_z, _rotated),
}
_CONSTANTS = (0.0, 1.0, -1.5, 2.0, (0.0, 0.0, 0.0), (1.0, 1.0, 1.0), (0.5, -2.0, 1.0))


class Step(NamedTuple):
    name: str
    picks: tuple[int, ...]  # operands, counted back from the newest value of the right kind


def programs(longest):
    step = st.builds(Step, st.sampled_from(list(OPERATIONS)), st.tuples(*[st.integers(0, 14)] * 3))
    return st.lists(step, min_size=longest // 2, max_size=longest)


def inputs(cases=48):
    """Two scalars and two vectors, half of them round numbers that make ties and zeros."""
    random = np.random.default_rng(0)
    values = random.uniform(-3, 3, (cases, 8)).astype(np.float32)
    values[::2] = values[::2].round()
    return [values[:, 0], values[:, 1], values[:, 2:5], values[:, 5:]]


def build(program, *given):
    """Every value of a program, and the indices of each step's operands among them."""
    values, operands = [*map(constant, _CONSTANTS), *given], []
    for name, picks in program:
        kinds, expression, _ = OPERATIONS[name]
        chosen = []
        for letter, pick in zip(kinds, picks, strict=False):
            unfit = {"s": Kind.VECTOR, "v": Kind.SCALAR}.get(letter)
            fit = [index for index, value in enumerate(values) if value.kind is not unfit]
            chosen.append(fit[-1 - pick % len(fit)])
        values.append(expression(*(values[index] for index in chosen)))
        operands.append(chosen)
    return values, operands


def columns(values, results, cases):
    widths = (3 if value.kind is Kind.VECTOR else 1 for value in values)
    return [
        np.broadcast_to(np.reshape(result, (-1, width)), (cases, width)).astype(float)
        for result, width in zip(results, widths, strict=True)
    ]


def assert_steps_hold(program, operands, results, meaning=None):
    """`meaning(name, *arrays)` stands in for the table's own, to compare two emitters."""
    tame = np.all([np.abs(result).max(axis=1) < 1e4 for result in results], axis=0)
    for (name, _), chosen, found in zip(program, operands, results[-len(program) :], strict=True):
        given, law = [results[index] for index in chosen], OPERATIONS[name][2]
        with np.errstate(all="ignore"):
            wanted = meaning(name, *given) if meaning else law(*given)
            # What the last bits of the operands are worth.
            nudged = [
                law(*(a * by for a, by in zip(given, factors, strict=True)))
                for factors in itertools.product([1 - 1e-6, 1 + 1e-6], repeat=len(given))
            ]
            slack = np.ptp(nudged, axis=0)
            if name in ("dot", "cross", "components", "rotate_z", "modulo"):
                slack = slack + 1e-6 * np.prod([1 + _norm(a) for a in given], axis=0) ** 2
        assert found.shape == wanted.shape, name
        wrong = ~(np.abs(found - wanted) <= 2 * slack + 1e-5 * (1 + np.abs(wanted)))
        assert not wrong[tame].any(), name
