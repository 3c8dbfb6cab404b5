"""The colour of a black body."""

from functools import cache

import numpy as np

from .models.base import Array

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


def blackbody(temperature: float) -> Array:
    """Linear Rec. 709, clipped to its gamut, with a luminance of 1."""
    wavelength = np.linspace(380, 780, 81)
    spectrum = wavelength**-5 / np.expm1(_SECOND_RADIATION_CONSTANT / (wavelength * temperature))
    xyz = np.zeros(3)
    for channel, lobes in enumerate(_OBSERVER):
        for height, centre, below, above in lobes:
            width = np.where(wavelength < centre, below, above)
            xyz[channel] += height * spectrum @ np.exp(-0.5 * ((wavelength - centre) / width) ** 2)
    rgb = np.maximum(np.array(_XYZ_TO_REC709) @ xyz, 0)
    return rgb / (rgb @ LUMINANCE)


@cache
def blackbody_stops() -> tuple[tuple[float, tuple[float, ...]], ...]:
    return tuple(
        (float(at), tuple(map(float, blackbody(RAMP_MIDPOINT * at / (1 - at)))))
        for at in np.linspace(0.16, 0.99, 32)
    )
