"""The numerical integrators: their orders, and what the step size and the step limit do."""

import numpy as np
import pytest

from bh_lensing.errors import UserError
from bh_lensing.optics.spacetime import Kerr, spacetime_of
from bh_lensing.solver.accuracy import model_error
from bh_lensing.solver.models import Schwarzschild, light_model
from bh_lensing.solver.models.integrators import INTEGRATORS
from bh_lensing.solver.models.stepped import Stepped

LAWS = ["SCHWARZSCHILD", "NEWTONIAN"]
ORDERS = {"DORMAND_PRINCE": 5, "RK4": 4, "RK2": 2, "EULER_CROMER": 1, "EULER": 1}
U = np.array(1 / 20)
ALPHA = np.linspace(0.28, 1.2, 40)


def order(sizes, errors):
    return np.polyfit(np.log(sizes), np.log(errors), 1)[0]


@pytest.mark.parametrize("name", LAWS)
@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_order_of_the_steps(name, integrator):
    law, sweep = light_model({"model": name}), 1.5
    b = law.impact(U, ALPHA)
    truth = law.inverse_radius(b, law.phase(b, U) + sweep)
    counts, errors = np.array([30, 45, 60] if ORDERS[integrator] > 2 else [40, 80, 160]), []
    for count in counts:
        state = np.full_like(ALPHA, U), law.slope(U, ALPHA)
        for _ in range(count):
            state = INTEGRATORS[integrator].step(law.force, *state, np.array(sweep / count))
        errors.append(np.abs(state[0] - truth).max())
    assert order(sweep / counts, errors) == pytest.approx(ORDERS[integrator], abs=0.3)


@pytest.mark.parametrize("name", LAWS)
@pytest.mark.parametrize("integrator", ["RK4", "RK2", "EULER_CROMER", "EULER"])
def test_order_of_the_sky_direction(name, integrator):
    law = light_model({"model": name})
    # Shorter steps would take RK4 down to the rounding error of the closed form.
    sizes = np.array([0.04, 0.02, 0.01]) * (8 if integrator == "RK4" else 1)
    sweeps = [Stepped(law, integrator, size).sweep(U, ALPHA) for size in sizes]
    errors = np.abs(sweeps - law.sweep(U, ALPHA)).mean(axis=1)
    assert order(sizes, errors) == pytest.approx(ORDERS[integrator], abs=0.2)


@pytest.mark.parametrize("name", LAWS)
def test_dormand_prince_splits_a_long_step(name):
    law = light_model({"model": name})
    adaptive, fixed = (
        np.abs(Stepped(law, one, 0.8).sweep(U, ALPHA) - law.sweep(U, ALPHA)).max()
        for one in ("DORMAND_PRINCE", "RK4")
    )
    assert adaptive < min(2e-3, fixed / 4)


def test_a_step_below_zero_is_an_escape():
    """Euler's method by hand, with steps so long that u lands far below zero."""
    size, alpha = 0.3, np.array(0.6)
    u, slope, steps = 1 / 20, Schwarzschild().slope(U, alpha), 0
    while u > 0:
        u, slope, steps = u + size * slope, slope + size * (3 * u * u - u), steps + 1
    model = Stepped(Schwarzschild(), "EULER", size)
    assert model.critical_angle(U) < alpha
    assert steps - 1 < model.sweep(U, alpha) / size < steps


def test_the_coordinate_start_can_be_stepped():
    model = Stepped(Schwarzschild(coordinate_angle=True), "RK4", 0.05)
    assert np.degrees(model.critical_angle(U)) == pytest.approx(15.007, abs=5e-4)


def test_a_ray_that_runs_out_of_steps_is_captured():
    model = Stepped(Schwarzschild(), "RK4", 0.05, 80)
    assert Schwarzschild().sweep(U, model.critical_angle(U)) == pytest.approx(4, abs=1e-3)
    assert model_error(model, 20.0).shadow > 0.05


def test_too_few_steps_are_refused():
    with pytest.raises(UserError, match="raise step_limit to 175"):
        light_model({"integrator": "RK4", "step_size": 0.02, "step_limit": 100})


@pytest.mark.parametrize("size", [0.02, 0.3])
@pytest.mark.parametrize("radius", [2.5, 20, 5000])
def test_the_tables_take_the_integrators_own_error(size, radius):
    model, u = Stepped(Schwarzschild(), "EULER", size), np.full(60, 1 / radius)
    opening = model.critical_opening(u) * np.geomspace(1.01, 10 * radius, 60)
    alpha = 2 * np.arctan(opening / np.sqrt(1 - 2 * u))
    assert model.sweep_at_opening(u, opening) == pytest.approx(model.sweep(u, alpha), abs=size / 20)


def test_a_stepped_model_keeps_its_name_and_may_spin():
    stepped = spacetime_of({"model": "SCHWARZSCHILD", "integrator": "RK4"})
    assert stepped.label == "Schwarzschild" and stepped.with_spin() == Kerr()
    assert spacetime_of({"model": "NEWTONIAN", "integrator": "RK4"}).with_spin() is None


def test_a_ray_that_plunges_does_not_cut_short_the_steps_of_others():
    law, u = light_model({"model": "NEWTONIAN"}), np.array(0.45)
    alpha = np.linspace(0.01, 3, 60)
    escapes = alpha > law.critical_angle(u) + 0.05
    sweeps = Stepped(law, "DORMAND_PRINCE", 1.0).sweep(u, alpha)
    alone = Stepped(law, "DORMAND_PRINCE", 1.0).sweep(u, alpha[escapes])
    assert sweeps[escapes] == pytest.approx(alone, abs=1e-4)
    assert sweeps[escapes] == pytest.approx(law.sweep(u, alpha[escapes]), abs=0.02)


def test_a_step_that_scipy_cannot_finish_is_refused():
    start = np.ones(1), np.full(1, 5.0), np.ones(1)  # u' = 5 / (1 - 5 angle)
    with pytest.raises(UserError, match="lower step_size"):
        INTEGRATORS["DORMAND_PRINCE"].step(lambda _, slope: slope**2, *start)


def test_the_integrators_error_is_not_extrapolated(monkeypatch):
    from scipy.interpolate import RectBivariateSpline

    def within_its_knots(spline, *place, ev=RectBivariateSpline.ev):
        for values, knots in zip(place, spline.get_knots(), strict=True):
            assert knots[0] <= values.min() and values.max() <= knots[-1]
        return ev(spline, *place)

    monkeypatch.setattr(RectBivariateSpline, "ev", within_its_knots)
    model, u = Stepped(Schwarzschild(), "RK4", 0.05), np.array([0.05, 0.05, 1e-12])
    opening = model.critical_opening(u) * np.array([1 + 1e-6, 1e14, 2])
    assert np.isfinite(model.sweep_at_opening(u, opening)).all()
