"""A GPU's quotient may be off in its last bits, and no pattern may depend on them."""

import numpy as np
import pytest

from bh_lensing.expr import constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.expr.functions import vector
from bh_lensing.expr.primitives import PRIMITIVES
from bh_lensing.optics.hole import Style, fixed_hole
from bh_lensing.optics.media.turbulence import Clock, Eddies, Flow


def divide_wrongly(monkeypatch, towards):
    def divide(a, b):
        return np.nextafter(np.float32(a) / np.float32(b), np.float32(towards))

    def modulo(a, b):
        return a - np.floor(divide(a, b)) * b

    for name, function in ("divide", divide), ("modulo", modulo):
        monkeypatch.setitem(PRIMITIVES, name, PRIMITIVES[name]._replace(numpy=function))


@pytest.mark.parametrize("towards", [-np.inf, np.inf])
def test_eddies_recur_after_a_whole_number_of_generations(monkeypatch, towards):
    divide_wrongly(monkeypatch, towards)
    lives, still = variable("lives"), constant(0)
    eddies = Eddies(vector(1, 0, 0), lives, still, still, vector(0, 0, 0), constant(61), 2)
    where, _ = evaluate(eddies.generation(still), {lives: 0.25 + 61 * np.arange(-2, 3)})
    assert where == pytest.approx(np.tile([1, 0, 0], (5, 1)))


@pytest.mark.parametrize("towards", [-np.inf, np.inf])
def test_every_seed_gives_one_pattern(monkeypatch, towards):
    seed = variable("seed")
    hole, seeds = fixed_hole(Style(), {"disk_seed": seed}), {seed: np.arange(100_001)}
    flow = Flow.of(hole.settings, hole.orbits, constant(6), Clock(constant(0), constant(24)))
    exact = evaluate(flow.seed, seeds)
    divide_wrongly(monkeypatch, towards)
    assert np.abs(evaluate(flow.seed, seeds) - exact).max() < 0.1
