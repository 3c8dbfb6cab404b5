"""A small expression type, so that the optics is written once.

`graph` holds the type, `functions` the maths, `structure` groups and loops, `textures` the
lookups and `blender` the rest of its nodes. `evaluate` (NumPy), `nodes` (Blender) and `osl` are
the emitters.
"""

from .graph import Expr, Kind, Light, Real, Scalar, Triple, Value, Vector, constant, variable
from .structure import choose_in_script, group, repeat

__all__ = [
    "Expr",
    "Kind",
    "Light",
    "Real",
    "Scalar",
    "Triple",
    "Value",
    "Vector",
    "choose_in_script",
    "constant",
    "group",
    "repeat",
    "variable",
]
