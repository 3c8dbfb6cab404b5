"""The light models' laws, their published values and their registry."""

import subprocess
import sys
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pytest
from model_oracles import ORACLES, tapered
from references import table
from scipy.optimize import brentq

from bh_lensing.errors import UserError
from bh_lensing.parameters import SWITCHES, defaults
from bh_lensing.solver.accuracy import model_error
from bh_lensing.solver.models import Schwarzschild, light_model, model_choices
from bh_lensing.solver.models.base import REGISTRY
from bh_lensing.solver.models.bent_ray import BentRay
from bh_lensing.solver.models.hyperbola import Hyperbola
from bh_lensing.solver.models.newtonian import Newtonian
from bh_lensing.solver.models.polynomial import FIT_ANGLES, Polynomial
from bh_lensing.solver.models.tapered import Tapered


def at(radius):
    return np.array(1 / radius)


@pytest.mark.parametrize(
    ("radius", "coordinate", "shadow", "ring"),
    [
        (20, True, 15.007, 31.15),
        (20, False, 14.269, 29.83),
        (12, True, 25.239, 42.80),
        (12, False, 23.284, 40.21),
    ],
)
def test_shadow_and_einstein_ring(radius, coordinate, shadow, ring):
    model = Schwarzschild(coordinate_angle=coordinate)
    edge = model.critical_angle(at(radius))
    behind = brentq(lambda alpha: model.sweep(at(radius), alpha) - np.pi, edge + 1e-3, 1.5)
    assert np.degrees(edge) == pytest.approx(shadow, abs=5e-4)
    assert np.degrees(behind) == pytest.approx(ring, abs=5e-3)


@pytest.mark.parametrize(("coordinate", "bends"), [(True, (91.3, 39.4)), (False, (72.3, 33.4))])
def test_deflection_from_12(coordinate, bends):
    alpha = np.radians([30, 45])
    sweep = Schwarzschild(coordinate_angle=coordinate).sweep(at(12), alpha)
    assert np.degrees(sweep + alpha - np.pi) == pytest.approx(bends, abs=0.05)


@pytest.mark.parametrize(("coordinate", "worst"), [(True, 102), (False, 112)])
def test_worst_error_of_the_quadratic_fit(coordinate, worst):
    fit, exact = Polynomial(coordinate_angle=coordinate), Schwarzschild(coordinate)
    alpha = FIT_ANGLES[exact.critical_angle(at(20)) < FIT_ANGLES]
    error = fit.sweep(at(20), alpha) - exact.sweep(at(20), alpha)
    assert np.degrees(np.abs(error).max()) == pytest.approx(worst, abs=0.5)


def test_polynomial_fades_to_no_bend_behind_the_camera():
    alpha = np.linspace(FIT_ANGLES[-1], np.pi, 50)
    bend = Polynomial(polynomial_degree=12).sweep(at(20), alpha) + alpha - np.pi
    assert bend == pytest.approx(np.linspace(bend[0], 0, 50))


@pytest.mark.parametrize("model", [BentRay(), Hyperbola()])
def test_the_thin_lens_is_low(model):
    b = np.array([100.0, 20, 10, 6])
    assert model.deflection(b) == pytest.approx(4 / b)
    low = 1 - model.deflection(b) / Schwarzschild().deflection(b)
    assert np.round(100 * low).tolist() == [3, 15, 32, 61]


def test_true_bend_at_10():
    assert np.degrees(Schwarzschild().deflection(np.array(10.0))) == pytest.approx(33.83, abs=5e-3)


def test_exact_model_matches_the_reference():
    rows = table("schwarzschild_deflection")
    model, free = Schwarzschild(), rows["captured"] == 0
    assert ((rows["alpha"] > model.critical_angle(1 / rows["r"])) == free).all()
    rows = rows[free]
    assert model.sweep(1 / rows["r"], rows["alpha"]) == pytest.approx(rows["phi"], abs=1e-4)


def test_newtonian_bends_by_half_and_captures_at_e():
    assert Newtonian().deflection(np.array(1e5)) == pytest.approx(2e-5, rel=1e-3)
    assert Newtonian().impact(at(20), Newtonian().critical_angle(at(20))) == pytest.approx(np.e)


@pytest.mark.parametrize("taper", [True, False])
def test_tapered_bend(taper):
    model, b = Tapered(5.0, 0.3, taper), np.array([0.7, 0.9, 1 - 1e-9])
    assert model.deflection(10 * b) == pytest.approx(2 * np.arctan(0.3 / b - 0.3 * taper), abs=1e-9)
    assert model.deflection(np.array(10.001)) == 0
    expected = tapered(30, 0.25, sphere=10, k=0.3, taper=taper).sweep
    assert model.sweep(at(30), np.array(0.25)) == pytest.approx(expected)


def test_a_camera_inside_the_sphere_continues_a_ray_from_outside():
    ray = tapered(20, 0.24)
    inside = np.flatnonzero(np.hypot(*ray.points.T) < 5)
    for index in inside[[0, -1]]:
        (x, y), (dx, dy) = ray.points[index], ray.points[index + 1] - ray.points[index]
        alpha = np.arctan2(x * dy - y * dx, -x * dx - y * dy)
        left = ray.sweep - np.arctan2(y, x) % (2 * np.pi)
        assert Tapered().sweep(at(np.hypot(x, y)), alpha) == pytest.approx(left, abs=1e-6)


def test_hyperbola_passes_nearer_as_the_aim_does():
    model, b = Hyperbola(), np.linspace(Hyperbola().critical_impact + 1e-9, 50, 200)
    nearest = 1 / model.inverse_radius(b, model.span(b) / 2)
    assert nearest[0] == pytest.approx(2)
    assert (np.diff(nearest) > 0).all()


@pytest.mark.parametrize("name", ORACLES)
@pytest.mark.parametrize("radius", [7, 20, 300])
def test_paths_follow_the_law(name, radius):
    model, oracle = light_model({"model": name}), ORACLES[name]
    edge = model.critical_angle(at(radius))
    assert oracle(radius, 0.999 * edge).sweep is None
    for alpha in np.array([1.001 * edge, 1.3 * edge, 1.4, 2.5]):
        ray = oracle(radius, alpha)
        assert model.sweep(at(radius), alpha) == pytest.approx(ray.sweep, abs=2e-6)
        angle, u = model.trace(at(radius), alpha, 12)
        assert 1 / u[:-1] == pytest.approx(ray.radius_at(angle[:-1]), rel=1e-4)


@pytest.mark.parametrize("name", ORACLES)
def test_captured_rays_end_in_the_hole(name):
    model = light_model({"model": name})
    alpha = model.critical_angle(at(20)) * np.array([1e-5, 0.3, 0.6, 0.999])
    _, u = model.trace(at(20), alpha, 50)
    assert u[0] == pytest.approx(1 / 20, rel=1e-6)
    assert u[-1] == pytest.approx(1 if name == "NEWTONIAN" else 0.5, rel=1e-6)
    assert (np.diff(u, axis=0) > 0).all()


def test_models_are_equal_when_their_own_options_are():
    unrelated = {"influence_radius": 9.0, "step_size": 0.5, "table_size": 24}
    assert len({light_model(defaults()), light_model(defaults() | unrelated), Schwarzschild()}) == 1
    assert light_model({"model": "BENT_RAY", "integrator": "EULER"}) == BentRay()
    assert light_model({"model": "TAPERED"} | unrelated) != Tapered()
    assert light_model({"integrator": "RK4"} | unrelated) != light_model({"integrator": "RK4"})


@pytest.mark.parametrize("name", model_choices())
def test_options_are_switches_with_the_same_defaults(name):
    model = light_model({"model": name, "integrator": "RK4"})
    assert model == light_model(defaults() | {"model": name, "integrator": "RK4"})
    assert set(model.options) == {one.name for one in fields(model)} & set(SWITCHES)
    assert model.has_paths == (name != "POLYNOMIAL")


def test_one_class_adds_a_model():
    try:

        @dataclass(frozen=True)
        class Renamed(BentRay):
            identifier = "RENAMED"

        assert "RENAMED" in model_choices()
        assert light_model({"model": "RENAMED"}) == Renamed()
    finally:
        del REGISTRY["RENAMED"]


@pytest.mark.parametrize("name", ["model", "integrator"])
def test_an_unknown_choice_is_refused(name):
    with pytest.raises(UserError, match=f"{name} is one of .* not 'MOND'"):
        light_model({name: "MOND"})


def test_choosing_a_model_does_not_import_scipy():
    script = (
        "import sys, bh_lensing.solver.accuracy\n"
        "from bh_lensing.solver.models import light_model, model_choices\n"
        "[light_model({'model': name, 'integrator': 'RK4'}) for name in model_choices()]\n"
        "assert 'scipy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])


def test_error_of_the_exact_model_is_zero():
    assert model_error(Schwarzschild(), 20.0) == (0, 0, 0)


def test_error_of_the_thin_lens():
    error = model_error(BentRay(), 1e4)
    edge, ring = 27**0.5, 2 * 1e4**0.5
    b = np.array([1.05 * edge, (1.05 * edge + 2 * ring) / 2])
    assert error.shadow == pytest.approx((BentRay().critical_impact - edge) / 1e4, rel=1e-3)
    assert error[1:] == pytest.approx(Schwarzschild().deflection(b) - 4 / b, rel=0.05)


@pytest.mark.parametrize("name", model_choices())
@pytest.mark.parametrize("radius", [0.0, 1.0, 2.5, 6.0, 1e15, np.inf])
def test_error_is_finite_for_any_camera(name, radius):
    error = model_error(light_model({"model": name, "integrator": "EULER"}), radius)
    assert abs(error.shadow) < np.pi
    assert 0 <= error.median <= error.worst <= np.pi
