"""Every light model through the baked tables and the optics that the shaders run."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model_oracles import ORACLES
from references import wrapped

from bh_lensing.errors import UserError
from bh_lensing.expr import Kind, constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.optics.spacetime.path import Sight
from bh_lensing.optics.spacetime.spherical import Spherical, spherical_path
from bh_lensing.parameters import SWITCHES
from bh_lensing.solver.models import integrator_choices, light_model, model_choices
from bh_lensing.solver.models.base import REGISTRY
from bh_lensing.solver.tables import MAX_LOG_WINDING, bake

ORIGIN, VIEW = variable("origin", Kind.VECTOR), variable("view", Kind.VECTOR)
ANGLE = variable("angle")
PATH = spherical_path(Sight(ORIGIN, VIEW, constant(0.0)))
QUICK = settings(max_examples=25, derandomize=True, deadline=None, database=None)

# How far the sky may be from the law's: the tables' error, or the integrator's if that is greater.
CASES = [(name, "EXACT", 5e-4) for name in ORACLES] + [
    (name, integrator, tolerance)
    for name in ("SCHWARZSCHILD", "NEWTONIAN")
    for integrator, tolerance in [
        ("DORMAND_PRINCE", 5e-4),
        ("RK4", 5e-4),
        ("RK2", 2e-3),
        ("EULER_CROMER", 0.08),
        ("EULER", 0.08),
    ]
]


def look(model, radius, alpha, wanted, angle=0.0):
    view = np.stack([-np.cos(alpha), np.sin(alpha), np.zeros_like(alpha)], -1)
    return evaluate(wanted, {ORIGIN: [radius, 0, 0], VIEW: view, ANGLE: angle}, bake(model))


def heading(sky):
    return np.arctan2(sky[..., 1], sky[..., 0])


@pytest.mark.parametrize(("name", "integrator", "tolerance"), CASES)
def test_sky_and_path_follow_the_law(name, integrator, tolerance):
    model, law = (light_model({"model": name, "integrator": one}) for one in (integrator, "EXACT"))
    for radius in (12, 40):
        edge = law.critical_angle(np.array(1 / radius))
        assert not look(model, radius, edge * np.array([0, 0.5, 0.98]), PATH.escapes).any()
        for alpha in np.array([1.25 * edge, 2 * edge, 1.3, 2.4]):
            ray = ORACLES[name](radius, alpha)
            angle = np.linspace(0, 0.7 * ray.sweep, 9)
            wanted = PATH.escapes, PATH.sky, PATH.radius(ANGLE)
            escapes, sky, radii = look(model, radius, alpha, wanted, angle)
            assert escapes
            assert abs(wrapped(heading(sky) - ray.sweep)) < tolerance
            assert radii == pytest.approx(ray.radius_at(angle), rel=max(1e-2, 2 * tolerance))


@pytest.mark.parametrize("name", ["SCHWARZSCHILD", "NEWTONIAN", "HYPERBOLA", "BENT_RAY"])
def test_captured_rays_follow_the_law(name):
    model = light_model({"model": name})
    for alpha in model.critical_angle(np.array(1 / 20)) * np.array([0.2, 0.9]):
        angle = np.linspace(0, 0.9 * look(model, 20, alpha, PATH.end), 9)
        radii = look(model, 20, alpha, PATH.radius(ANGLE), angle)
        assert radii == pytest.approx(ORACLES[name](20, alpha).radius_at(angle), rel=1e-2)


@QUICK
@given(radius=st.floats(5, 300), fraction=st.floats(0.05, 0.98) | st.floats(1.03, 6))
def test_the_outline_that_chords_follow_is_close_to_the_true_path(radius, fraction):
    """`fraction` is of the shadow's angle. A ray that plunges is the hardest to fit."""
    model = light_model({"model": "SCHWARZSCHILD"})
    path = Spherical(model).path(Sight(ORIGIN, VIEW, constant(0.0)), constant(0))
    alpha = np.minimum(fraction * model.critical_angle(np.array(1 / radius)), 2.8)
    angle = np.linspace(0, 0.9 * look(model, radius, alpha, path.end), 40)
    true = ORACLES["SCHWARZSCHILD"](radius, alpha).radius_at(angle)
    outline = look(model, radius, alpha, path.outline(ANGLE).radius, angle)
    slope = np.gradient(np.log(true), angle)
    aside = np.abs(outline / true - 1) / np.hypot(1, slope)
    assert aside[true > 4].max() < (1e-3 if fraction > 1 else 6e-3)


def test_newtonian_rays_come_back_from_inside_two_m():
    model, alpha = light_model({"model": "NEWTONIAN"}), np.array(0.135)
    ray = ORACLES["NEWTONIAN"](20, alpha)
    angle = np.linspace(0, 0.9 * ray.sweep, 30)
    radii = look(model, 20, alpha, PATH.radius(ANGLE), angle)
    assert radii.min() < 1.5
    assert radii == pytest.approx(ray.radius_at(angle), rel=5e-3)


@pytest.mark.parametrize("radius", [8, 20, 200])
def test_polynomial_gives_its_fit_from_any_distance(radius):
    rays = {a: ORACLES["SCHWARZSCHILD"](20, a) for a in np.linspace(0, np.radians(80), 100)[17:]}
    alpha = np.array([a for a, ray in rays.items() if ray.sweep])
    fit = np.polyval(np.polyfit(alpha, [rays[a].sweep for a in alpha], 2), alpha)
    model = light_model({"model": "POLYNOMIAL"})
    error = wrapped(heading(look(model, radius, alpha, PATH.sky)) - fit)
    assert np.abs(error).max() < 2e-2  # a texel rounds off the corner at 80 degrees
    assert np.abs(error[:-1]).max() < 2e-3
    assert look(model, radius, np.radians([14.25, 14.29]), PATH.escapes).tolist() == [0, 1]


@pytest.mark.parametrize("integrator", ["EULER", "EULER_CROMER"])
@pytest.mark.parametrize("limit", [40, 10000])
def test_an_integrators_shadow_has_no_ring_without_a_path(integrator, limit):
    """Such a ring would cut a black arc out of the gas in front of the hole."""
    model = light_model({"integrator": integrator, "step_size": 0.1, "step_limit": limit})
    alpha = model.critical_angle(np.array(1 / 20)) * np.linspace(0.8, 0.9995, 400)
    assert (look(model, 20, alpha, PATH.end) > 1).all()


def values_of(name):
    switch = SWITCHES[name]
    if switch.choices:
        return st.sampled_from(list(switch.choices))
    if isinstance(switch.default, bool):
        return st.booleans()
    # The shortest steps are slow, and have a test of their own.
    low, high = (0.05, 1.0) if name == "step_size" else switch.limits
    inside = (st.integers if isinstance(switch.default, int) else st.floats)(low, high)
    return st.sampled_from([low, high]) | inside


def check_bake(switches):
    try:
        model = light_model(switches)
    except UserError as error:
        assert "step_limit" in str(error)
        assert switches["step_size"] * switches["step_limit"] < 3.5
        return
    with np.errstate(all="raise", under="ignore"):
        tables = bake(model, 24)
    assert all(np.isfinite(table).all() for table in tables.values())


@pytest.mark.parametrize("name", model_choices())
@QUICK
@given(data=st.data())
def test_any_switches_bake_finite_tables(name, data):
    options = {option: values_of(option) for option in REGISTRY[name].options}
    check_bake({"model": name} | data.draw(st.fixed_dictionaries(options)))


@pytest.mark.parametrize("name", ["SCHWARZSCHILD", "NEWTONIAN"])
@pytest.mark.parametrize("integrator", integrator_choices())
def test_the_longest_steps_bake_finite_tables(name, integrator):
    for limit in SWITCHES["step_limit"].limits:
        check_bake({"model": name, "integrator": integrator, "step_size": 1.0, "step_limit": limit})


def test_the_shortest_steps_bake_finite_tables():
    check_bake({"integrator": "EULER", "step_size": 0.002, "step_limit": 10000})


@pytest.mark.parametrize("name", ORACLES)
@QUICK
@given(radius=st.floats(6.5, 1e5), fraction=st.floats(1e-3, 0.999))
def test_an_escaping_ray_leaves_the_camera_and_bends_inwards(name, radius, fraction):
    model, u = light_model({"model": name}), np.array(1 / radius)
    edge = model.critical_angle(u)
    alpha = edge + fraction * (np.pi - edge)
    angle, inverse = model.trace(u, alpha, 20)
    assert inverse[[0, -1]] == pytest.approx([1 / radius, 0], abs=1e-5 * u)
    assert angle[-1] == pytest.approx(model.sweep(u, alpha))
    assert angle[-1] + alpha - np.pi > -1e-7


@pytest.mark.parametrize("name", ["BENT_RAY", "HYPERBOLA", "TAPERED"])
def test_the_span_table_bounds_how_near_an_orbit_comes(name):
    model = light_model({"model": name})
    fractions = bake(model)["span"][0, :, 2].reshape(2, -1)[1]
    log_winding = MAX_LOG_WINDING * ((np.arange(len(fractions)) + 0.5) / len(fractions)) ** 2
    b = model.critical_impact / -np.expm1(-log_winding)
    span = model.span(b)
    phase = np.linspace(0.01, 0.99, 99)[:, None] * span
    from_end = np.minimum(np.minimum(phase, span - phase), np.pi / 2)
    assert (fractions * b * model.inverse_radius(b, phase) <= np.sin(from_end) + 1e-6).all()
    assert fractions[0] > 0.95


@pytest.mark.parametrize("name", ORACLES)
def test_light_takes_a_little_longer_than_its_path_is_long(name):
    model = light_model({"model": name})
    alpha = 1.02 * model.critical_angle(np.array(1 / 20))
    ray = ORACLES[name](20, alpha)
    points = ray.points[: np.flatnonzero(np.hypot(*ray.points.T) < 15)[-1]]
    angle = np.unwrap(heading(points))[-1]
    length = np.hypot(*np.diff(points, axis=0).T).sum()
    assert length < look(model, 20, alpha, PATH.travel_time(ANGLE), angle) < 2 * length
