"""The colour and luminance of a black body."""

from functools import cache

import numpy as np

from .models.base import Array

type Matrix = tuple[tuple[float, ...], ...]

REC709: Matrix = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
RAMP_MIDPOINT = 4000.0  # K. A ramp's position is T / (T + this), so that all temperatures fit
_SECOND_RADIATION_CONSTANT = 1.438777e7  # nm K

# The CIE 1931 observer as lobes of (height, centre, width below, width above), in nm
# (Wyman, Sloan and Shirley 2013).
_OBSERVER = (
    ((1.056, 599.8, 37.9, 31.0), (0.362, 442.0, 16.0, 26.7), (-0.065, 501.1, 20.4, 26.2)),
    ((0.821, 568.8, 46.9, 40.5), (0.286, 530.9, 16.3, 31.1)),
    ((1.217, 437.0, 11.8, 36.0), (0.681, 459.0, 26.0, 13.8)),
)
_XYZ_TO_REC709 = ((3.2406, -1.5372, -0.4986), (-0.9689, 1.8758, 0.0415), (0.0557, -0.2040, 1.0570))
LUMINANCE = (0.2126, 0.7152, 0.0722)
_WAVELENGTHS = np.linspace(380, 780, 81)
_RULE_TEMPERATURE = 2500.0  # K, at which `luminance_rule` is best


def as_matrix(array: Array) -> Matrix:
    return tuple(tuple(row) for row in array.tolist())


def inverse(matrix: Matrix) -> Matrix:
    return as_matrix(np.linalg.inv(matrix))


def blackbody(temperature: float, from_rec709: Matrix = REC709) -> Array:
    """In a linear space, clipped to its gamut, with a luminance of 1."""
    energy = _SECOND_RADIATION_CONSTANT / _WAVELENGTHS
    xyz = _observer() @ (_WAVELENGTHS**-5 / np.expm1(energy / temperature))
    rgb = np.maximum(np.array(from_rec709) @ _XYZ_TO_REC709 @ xyz, 0)
    return rgb / (np.linalg.solve(from_rec709, rgb) @ LUMINANCE)


@cache
def blackbody_stops(from_rec709: Matrix) -> tuple[tuple[float, tuple[float, ...]], ...]:
    return tuple(
        (float(at), tuple(blackbody(RAMP_MIDPOINT * at / (1 - at), from_rec709).tolist()))
        for at in np.linspace(0.16, 0.99, 32)
    )


@cache
def luminance_rule() -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Three energies E, in K, and weights w: luminance goes as the sum of w / (exp(E / T) - 1).

    It is Gauss's quadrature, with the light that the eye takes from a cool body for its measure.
    """
    energy = _SECOND_RADIATION_CONSTANT / _WAVELENGTHS / _RULE_TEMPERATURE
    measure = _observer()[1] * _WAVELENGTHS**-5 * np.exp(-energy)
    moments = np.array([measure @ energy**power for power in range(6)]) / measure.sum()
    hankel = [moments[row : row + 3] for row in range(3)]
    nodes = np.polynomial.Polynomial([*np.linalg.solve(hankel, -moments[3:]), 1]).roots().real
    weights = np.linalg.solve([nodes**power for power in range(3)], moments[:3]) * np.exp(nodes)
    return tuple((nodes * _RULE_TEMPERATURE).tolist()), tuple(weights.tolist())


def _observer() -> Array:
    """The curves of X, Y and Z."""
    curves = np.zeros((3, len(_WAVELENGTHS)))
    for curve, lobes in zip(curves, _OBSERVER, strict=True):
        for height, centre, below, above in lobes:
            width = np.where(centre > _WAVELENGTHS, below, above)
            curve += height * np.exp(-0.5 * ((_WAVELENGTHS - centre) / width) ** 2)
    return curves
