"""The element-wise operations, with what each emitter makes of them.

All follow Cycles' safe maths: where there is no real answer, the result is 0.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating]

NO_LIMIT = 3.4e38  # of a clamp


class Primitive(NamedTuple):
    numpy: Callable[..., Floats]
    node: str  # operation of the Math node
    osl: str
    has_vector_node: bool = False


def _divide(a: Floats, b: Floats) -> Floats:
    return np.where(b != 0, a / b, 0)


def _power(a: Floats, b: Floats) -> Floats:
    undefined = ((a < 0) & (b != np.floor(b))) | ((a == 0) & (b < 0))
    return np.where(undefined, 0, np.power(a, b))


def _log(a: Floats) -> Floats:
    return np.where(a > 0, np.log(a), 0)


PRIMITIVES = {
    "add": Primitive(np.add, "ADD", "{0} + {1}", True),
    "subtract": Primitive(np.subtract, "SUBTRACT", "{0} - {1}", True),
    "multiply": Primitive(np.multiply, "MULTIPLY", "{0} * {1}", True),
    "divide": Primitive(_divide, "DIVIDE", "{0} / {1}", True),
    "power": Primitive(_power, "POWER", "pow({0}, {1})", True),
    "minimum": Primitive(np.minimum, "MINIMUM", "min({0}, {1})", True),
    "maximum": Primitive(np.maximum, "MAXIMUM", "max({0}, {1})", True),
    "absolute": Primitive(np.abs, "ABSOLUTE", "abs({0})", True),
    "sign": Primitive(np.sign, "SIGN", "sign({0})", True),
    "floor": Primitive(np.floor, "FLOOR", "floor({0})", True),
    "sin": Primitive(np.sin, "SINE", "sin({0})", True),
    "cos": Primitive(np.cos, "COSINE", "cos({0})", True),
    "tan": Primitive(np.tan, "TANGENT", "tan({0})", True),
    "less": Primitive(lambda a, b: np.heaviside(b - a, 0), "LESS_THAN", "float({0} < {1})"),
    "modulo": Primitive(
        lambda a, b: np.where(b != 0, np.mod(a, b), 0), "FLOORED_MODULO", "modulo({0}, {1})"
    ),
    "sqrt": Primitive(lambda a: np.sqrt(np.maximum(a, 0)), "SQRT", "sqrt({0})"),
    "exp": Primitive(np.exp, "EXPONENT", "exp({0})"),
    "log": Primitive(_log, "LOGARITHM", "safe_log({0})"),
    "tanh": Primitive(np.tanh, "TANH", "tanh({0})"),
    "asin": Primitive(lambda a: np.arcsin(np.clip(a, -1, 1)), "ARCSINE", "arcsine({0})"),
    "acos": Primitive(lambda a: np.arccos(np.clip(a, -1, 1)), "ARCCOSINE", "arccosine({0})"),
    "atan": Primitive(np.arctan, "ARCTANGENT", "atan({0})"),
    "atan2": Primitive(np.arctan2, "ARCTAN2", "atan2({0}, {1})"),
}
