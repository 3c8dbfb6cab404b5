"""The tabulated paths round a hole with no spin, through the NumPy emitter."""

import numpy as np
import pytest
from references import rays, table, triples, wrapped
from scipy.integrate import quad
from sightlines import (
    SKY_TOLERANCE,
    SPHERICAL,
    aim,
    assert_sees,
    integrated,
    look,
    run,
    shadow_edge,
    tabulated,
)

from bh_lensing.expr import variable


def synge_angle(radius):
    """The shadow's angular radius (Synge 1966)."""
    angle = np.arcsin(np.minimum(27**0.5 / radius * np.sqrt(1 - 2 / radius), 1))
    return np.where(radius > 3, angle, np.pi - angle)


def in_plane(wanted, radius, alpha, **more):
    return run(wanted, *aim(radius, np.pi / 2, alpha, np.pi / 2), **more)


def test_sweep_matches_the_deflection_table():
    rows = table("schwarzschild_deflection")
    escapes, sky = in_plane((SPHERICAL.escapes, SPHERICAL.sky), rows["r"], rows["alpha"])
    np.testing.assert_array_equal(escapes, 1 - rows["captured"])
    # Near the edge the sweep grows as minus the logarithm of the angle from it.
    gain = np.maximum(1, 1 / np.abs(rows["alpha"] - synge_angle(rows["r"])) / np.pi)
    error = wrapped(np.arctan2(sky[:, 1], sky[:, 0]) - rows["phi"])
    assert np.nanmax(np.abs(error) / gain) < SKY_TOLERANCE


def test_reference_rays():
    rows = rays(0)
    assert_sees(look(SPHERICAL, triples(rows), triples(rows, "d")), *tabulated(rows), SKY_TOLERANCE)


@pytest.mark.parametrize("radius", [2.2, 2.9, 3.1, 4, 15, 1000, 1e6])
def test_any_camera_looking_any_way(radius):
    random, count = np.random.default_rng(1), 150
    edge = synge_angle(np.array(radius))
    alpha = np.concatenate(
        [
            np.arccos(random.uniform(-1, 1, count)),
            edge * (1 + random.choice([-1, 1], count) * 10 ** random.uniform(-4, 0, count)),
            np.pi - 10 ** random.uniform(-7, 0, count),
        ]
    )
    # From 1e6 M, float32 resolves the shadow only along an axis.
    colatitude = 0 if radius > 1e4 else np.arccos(random.uniform(-1, 1, len(alpha)))
    origin, view = aim(radius, colatitude, alpha, random.uniform(0, 7, len(alpha)))
    # A camera inside the photon sphere is shown no gas that is inside it too.
    radii = (2.05 if radius > 3 else 3, 200)
    truth = integrated(0.0, origin, view)
    assert_sees(look(SPHERICAL, origin, view), *truth, SKY_TOLERANCE, radii)


def test_the_shadow_has_synges_size():
    radius = np.geomspace(2.05, 1e6, 200)
    edge = shadow_edge(lambda alpha: in_plane(SPHERICAL.escapes, radius, alpha), radius.shape)
    assert edge == pytest.approx(synge_angle(radius), rel=3e-5)


def test_far_rays_bend_by_einsteins_angle():
    impact = np.geomspace(300, 2e4, 50)
    alpha = np.arcsin(impact / 1e6)
    sky = in_plane(SPHERICAL.sky, 1e6, alpha)
    bend = alpha - np.arctan2(sky[:, 1], -sky[:, 0])
    assert bend == pytest.approx(4 / impact + 15 * np.pi / 4 / impact**2, abs=3e-6)


@pytest.mark.parametrize("radius", [4, 40, 1000])
@pytest.mark.parametrize("impact", [1e-3, 0.1, 3])
def test_rays_aimed_almost_at_the_hole_keep_their_radius(radius, impact):
    alpha = np.arcsin(impact / radius * np.sqrt(1 - 2 / radius))
    radii, angle = np.geomspace(0.99 * radius, 2.1, 12), variable("angle")

    def slowness(u):
        return impact / np.sqrt(1 - (impact * u) ** 2 * (1 - 2 * u))

    angles = [quad(slowness, 1 / radius, 1 / r)[0] for r in radii]
    found = in_plane(SPHERICAL.radius(angle), radius, alpha, more={angle: angles})
    assert found == pytest.approx(radii, rel=1e-3)
