"""What the disk and the lens rely on in any path: it is finite, and `within` holds it."""

import numpy as np
import pytest
from sightlines import ANY_LAW, KERR, SPHERICAL, SPIN, aim, run, seen_along

from bh_lensing.expr import variable
from bh_lensing.solver.models import light_model
from bh_lensing.solver.models.base import REGISTRY

FRACTION, LIMIT = variable("share"), variable("limit")


@pytest.mark.parametrize("name", ["KERR", *(name for name in REGISTRY if REGISTRY[name].has_paths)])
def test_within_holds_all_of_the_path_inside_a_radius_and_little_else(name):
    random, count = np.random.default_rng(1), 3000
    exact = name in ("KERR", "SCHWARZSCHILD")
    radius = random.choice([2.5, 4, 6, 40, 300] if exact else [6, 10, 40, 300], count)
    limit = 10 ** random.uniform(0.3, 2.5, count)
    aims = [7 / radius, limit / radius, np.full(count, 2.1)]
    alpha = np.minimum(np.choose(random.integers(0, 3, count), aims), 2.1)
    alpha *= random.uniform(0, 1.5, count)
    rays = aim(radius, random.uniform(0, np.pi, count), alpha, random.uniform(0, 7, count))

    path = {"KERR": KERR, "SCHWARZSCHILD": SPHERICAL}.get(name, ANY_LAW)
    (near, far), angle, along = run(
        (path.within(LIMIT), FRACTION * path.end, path.radius(FRACTION * path.end)),
        *rays,
        spin=random.choice([0.998, 0.5, -0.9], count),
        more={LIMIT: limit, FRACTION: np.linspace(0.001, 0.999, 60)[:, None]},
        model=None if name == "KERR" else light_model({"model": name}),
    )
    inside, held = (along < limit) & (angle > 0), (angle > near) & (angle < far)
    assert held[inside].all()
    assert inside.sum() > 0.8 * held.sum()


@pytest.mark.parametrize("path", [SPHERICAL, ANY_LAW, KERR], ids=["exact", "any law", "kerr"])
def test_degenerate_rays_give_finite_values(path):
    spin, radius, colatitude, alpha, roll = np.meshgrid(
        [-0.998, 0, 1e-20, 0.998],
        [0, 1e-6, 0.5, 1, 1.0632139, 2, 3, 6, 1e6, 1e9],
        [0, 1e-20, np.pi / 2, np.pi],
        [0, 1e-20, 1e-7, np.pi / 2, np.pi],
        [0, np.pi / 2, -np.pi / 2],
    )
    wanted = (*seen_along(path, SPIN), path.impact, *path.within(SPIN + 20))
    for result in run(wanted, *aim(radius, colatitude, alpha, roll), spin):
        assert np.isfinite(result).all()


@pytest.mark.parametrize("path", [SPHERICAL, ANY_LAW, KERR], ids=["exact", "any law", "kerr"])
def test_a_camera_that_hovers_inside_the_horizon_sees_no_sky(path):
    radius, alpha = np.meshgrid([0, 0.3, 1, 1.4], np.linspace(0, np.pi, 50))
    assert not run(path.escapes, *aim(radius, 1.0, alpha, 0.5), 0.9).any()
