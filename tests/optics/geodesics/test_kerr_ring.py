"""The edge of a spinning hole's shadow, as one ray finds it."""

import numpy as np
from sightlines import ORIGIN, VIEW

from bh_lensing.expr import constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.optics.geodesics.kerr_ring import KerrRing
from bh_lensing.optics.spacetime import Kerr
from bh_lensing.optics.spacetime.path import Sight


def test_rays_escape_just_outside_it_and_not_just_inside():
    rng, spin = np.random.default_rng(3), variable("spin")
    origin, view = rng.normal(size=(2, 2000, 3))
    origin *= rng.uniform(6, 200, (2000, 1)) / np.linalg.norm(origin, axis=-1, keepdims=True)
    view /= np.linalg.norm(view, axis=-1, keepdims=True)
    ringed = KerrRing.of(Kerr(), spin, Sight(ORIGIN, VIEW, constant(0)))
    ring = ringed.ring()
    inside, outside, near = (ringed.outwards(one - ring.offset) for one in (-2e-4, 2e-4, 3e-3))
    foreseen = ring.sweep - ring.winding * np.log(3e-3)
    given = {ORIGIN: origin, VIEW: view, spin: rng.uniform(-0.95, 0.95, 2000)}
    captured, escaped, error = evaluate(
        (inside.escapes, outside.escapes, near.end - foreseen), given
    )
    assert (1 - captured).mean() > 0.99 and escaped.mean() > 0.99
    assert np.quantile(np.abs(error), 0.95) < 0.05
