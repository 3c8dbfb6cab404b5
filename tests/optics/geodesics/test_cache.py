"""Paths that are read from the cache, against an independent integration and the closed form."""

import numpy as np
import pytest
from path_maps import MAPPED, readings
from sightlines import (
    DISK_TOLERANCE,
    KERR,
    KERR_SKY_TOLERANCE,
    SPIN,
    aim,
    hit_errors,
    integrated,
    run,
    seen_along,
    sky_error,
)

from bh_lensing.expr import constant, variable

CAMERAS = [(0.9, 40, 83.5), (0.998, 15, 90), (-0.7, 5, 50), (0.5, 1000, 0)]


def rays(radius, colatitude, count):
    """Half of them pass within 25 M."""
    rng = np.random.default_rng(0)
    near = np.arctan(rng.uniform(0, 25, count // 2) / radius)
    alpha = np.concatenate([near, rng.uniform(0, np.pi, count // 2)])
    origin, views = aim(radius, np.radians(colatitude), alpha, rng.uniform(0, 2 * np.pi, count))
    return origin[0], views


@pytest.mark.parametrize(("spin", "radius", "colatitude"), CAMERAS)
def test_the_map_sees_what_an_integration_does(spin, radius, colatitude):
    origin, views = rays(radius, colatitude, 400)
    read = readings(spin, origin, views)
    seen = run(seen_along(MAPPED, SPIN), origin, views, spin, read)
    truth, gain = integrated(spin, np.broadcast_to(origin, views.shape), views)
    np.testing.assert_array_equal(seen.escapes, truth.escapes)
    assert sky_error(seen.sky, truth, gain).max() < KERR_SKY_TOLERANCE

    # As the sky's error is, a crossing's is judged against how fast it moves with the ray.
    judged = (truth.first_hit[:, 0] > 3) & (truth.first_hit[:, 0] < 30)
    allowed = DISK_TOLERANCE * np.fmax(gain / 10, 1)[judged, None]
    assert judged.sum() > 30
    assert np.nanmax(hit_errors(seen.first_hit, truth.first_hit)[judged] / allowed) < 1
    assert np.abs(seen.times[judged, 0] - truth.times[judged, 0]).max() < 0.25


@pytest.mark.parametrize(("spin", "radius", "colatitude"), CAMERAS[:3])
def test_slopes_and_bounds(spin, radius, colatitude):
    origin, views = rays(radius, colatitude, 600)
    read = readings(spin, origin, views)
    first, second = run(MAPPED.slopes(), origin, views, spin, read)
    escapes, end = run((KERR.escapes, KERR.end), origin, views, spin)
    right = np.cross(views, (0.3, 0.5, 0.8))
    right *= 1e-3 / np.linalg.norm(right, axis=-1, keepdims=True)
    moved = [
        (run(KERR.sky, origin, views + side, spin) - run(KERR.sky, origin, views - side, spin))
        / 2e-3
        for side in (right, np.cross(views, right))
    ]
    area, true_area = (np.linalg.norm(np.cross(*two), axis=-1) for two in ((first, second), moved))
    smooth = (escapes > 0) & (end < 4) & (true_area > 0.2)
    assert np.quantile(np.abs(area / np.maximum(true_area, 1e-9) - 1)[smooth], 0.98) < 0.05

    fraction, limit = variable("share"), 18
    fractions = {fraction: np.linspace(0, 1, 80)[:, None]}
    wanted = (
        MAPPED.radius(fraction * MAPPED.end),
        fraction * MAPPED.end,
        *MAPPED.within(constant(limit)),
    )
    radii, angles, near, far = run(wanted, origin, views, spin, read | fractions)
    inside = (radii < 0.97 * limit) & (end < 10)
    assert inside.any() and ((angles >= near) & (angles <= far + 1e-5))[inside].all()
