"""A new medium is one file, and so is a new spacetime. The developers' docs show these two."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from rigs import run_elsewhere
from scipy.integrate import quad
from scipy.optimize import brentq

import bh_lensing

TOYS = Path(__file__).with_name("toys")
CAMERA = 40 * np.array([0, -np.cos(np.radians(6.5)), np.sin(np.radians(6.5))])


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toys")
    optics = shutil.copytree(bh_lensing.__path__[0], folder / "bh_lensing") / "optics"
    shutil.copy(TOYS / "corona.py", optics / "media")
    shutil.copy(TOYS / "backspin.py", optics / "spacetime")
    run_elsewhere(str(TOYS / "render_toys.py"), str(folder))
    return np.load(folder / "pictures.npz")


def length_inside(radius, impact):
    """The affine length of an escaping ray. With r = turn + s^2, nothing is singular."""

    def speed_squared(r):
        return 1 - impact**2 * (1 - 2 / r) / r**2

    turn = brentq(speed_squared, 3, impact)
    return 4 * quad(lambda s: s / np.sqrt(speed_squared(turn + s**2)), 0, np.sqrt(radius - turn))[0]


@pytest.mark.parametrize("geodesic", ["tables", "leapfrog", "osl"])
def test_a_toy_medium_glows_and_absorbs_along_any_geodesic(pictures, geodesic):
    if geodesic not in pictures:
        pytest.skip("Blender has no OSL")
    impacts = np.linalg.norm(np.cross(pictures["views"], CAMERA), axis=-1) / np.sqrt(1 - 2 / 40)
    passes = (impacts > 6) & (impacts < 17)
    clear = np.exp([-0.02 * length_inside(18, impact) for impact in impacts[passes]])
    red, green = pictures[geodesic][passes][:, :2].T
    assert passes.sum() > 100
    assert red == pytest.approx(clear, abs=0.02) and green == pytest.approx(1 - clear, abs=0.02)


def test_a_toy_spacetime_is_a_choice_of_the_model(pictures):
    assert np.abs(pictures["toy"] - pictures["other"]).max() > 0.1
    assert np.abs(pictures["toy"] - pictures["same"]).mean() < 1e-3
