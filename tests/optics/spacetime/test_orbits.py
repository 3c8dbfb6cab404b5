"""Circular orbits and the Page-Thorne flux, against `reference/landmarks.csv`."""

import numpy as np
import pytest
from references import table
from scipy.integrate import cumulative_simpson

from bh_lensing.expr import variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.optics.spacetime.orbits import (
    PageThorne,
    horizon_radius,
    hottest_radius,
    innermost_stable_orbit,
    photon_orbit,
)

SPIN, RADIUS = variable("spin"), variable("radius")
FLUX = PageThorne.of(SPIN).flux(RADIUS)


def landmark(name):
    """Spins of both signs, and the landmark for gas that turns counter-clockwise."""
    rows = table("landmarks")
    spins = np.concatenate([np.abs(rows["spin"]), -np.abs(rows["spin"])])
    return spins, np.concatenate([rows[f"{name}_pro"], rows[f"{name}_retro"]])


def test_horizon():
    rows = table("landmarks")
    found = evaluate(horizon_radius(SPIN), {SPIN: rows["spin"]})
    assert found == pytest.approx(rows["horizon"], rel=1e-5)


@pytest.mark.parametrize(
    ("name", "orbit"), [("isco", innermost_stable_orbit), ("photon_orbit", photon_orbit)]
)
def test_orbits(name, orbit):
    spins, radii = landmark(name)
    assert evaluate(orbit(SPIN), {SPIN: spins}) == pytest.approx(radii, rel=1e-5)


def test_the_innermost_stable_orbit_passes_smoothly_through_no_spin():
    spins = np.linspace(-2e-3, 2e-3, 401)
    found = evaluate(innermost_stable_orbit(SPIN), {SPIN: spins})
    assert found == pytest.approx(6 - (32 / 3) ** 0.5 * spins, abs=2e-5)


def test_flux_peaks():
    (spins, radii), (_, peaks) = landmark("flux_peak_r"), landmark("flux_peak")
    around = evaluate(FLUX, {SPIN: spins, RADIUS: radii * np.array([[1], [0.97], [1.03]])})
    assert around[0] == pytest.approx(peaks, rel=3e-4)
    assert (around[0] > around[1:]).all()
    fitted = PageThorne.of(SPIN).flux(hottest_radius(innermost_stable_orbit(SPIN)))
    assert evaluate(fitted, {SPIN: spins}) == pytest.approx(peaks, rel=0.01)


def test_the_disk_radiates_the_binding_energy_of_its_inner_edge():
    (a, inner), (_, efficiency) = landmark("isco"), landmark("efficiency")
    e_folds = np.linspace(0, 14, 1401)
    r = inner * np.exp(e_folds)[:, None]
    energy = (1 - 2 / r + a * r**-1.5) / np.sqrt(1 - 3 / r + 2 * a * r**-1.5)
    flux = evaluate(FLUX, {SPIN: a, RADIUS: r})
    radiated = cumulative_simpson(4 * np.pi * r**2 * energy * flux, x=e_folds, axis=0)[-1]
    assert radiated == pytest.approx(efficiency, rel=1e-3)
