"""The stepping back end, run in NumPy against the reference tables."""

from dataclasses import replace

import numpy as np
import pytest
from marching import CLOCK, assert_hits_match, gas_can_orbit, hits
from references import angle_between, rays, table, triples, wrapped

from bh_lensing.expr import Kind, constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.expr.functions import vector
from bh_lensing.optics.hole import Style, fixed_hole
from bh_lensing.optics.integrators import adaptive
from bh_lensing.optics.integrators.ray import Ray
from bh_lensing.optics.spacetime import Kerr, Spherical

ORIGIN, VIEW = variable("origin", Kind.VECTOR), variable("view", Kind.VECTOR)
SPINS = [0.0, 0.5, 0.9, -0.7, 0.998]


def hole(spin=0.0, centre=(0, 0, 0), observer="HOVER", **values):
    made = fixed_hole(
        Style(Kerr() if spin != 0 else Spherical(), observer=observer), {"spin": spin, **values}
    )
    return replace(made, frame=replace(made.frame, centre=vector(*centre)))


def sky_of(holes, origin, view):
    marched = adaptive.march(tuple(holes), CLOCK, Ray(ORIGIN, VIEW, constant(0.5)))
    return evaluate((marched.sky, marched.escapes), {ORIGIN: origin, VIEW: view})


def sky_errors(holes, rows):
    """Over each ray's gain."""
    sky, escapes = sky_of(holes, triples(rows), triples(rows, "d"))
    free = rows["captured"] == 0
    errors = angle_between(sky, triples(rows, "sky_")) / np.maximum(1, rows["sky_gain"])
    return errors[free], escapes == free


def crossings(holes, rows):
    return evaluate(hits(holes, ORIGIN, VIEW), {ORIGIN: triples(rows), VIEW: triples(rows, "d")})


@pytest.mark.parametrize("spin", SPINS)
def test_sky_matches_the_reference(spin):
    errors, same_fate = sky_errors([hole(spin)], rays(spin))
    assert same_fate.all()
    assert errors.max() < 5e-5


@pytest.mark.parametrize("spin", SPINS)
def test_disk_hits_match_the_reference(spin):
    assert_hits_match(crossings([hole(spin)], rays(spin)), rays(spin), spin)


def test_deflection_from_the_horizon_to_a_million_masses():
    rows = table("schwarzschild_deflection")
    zero = np.zeros(len(rows))
    origin = np.stack([rows["r"], zero, zero], -1)
    view = np.stack([-np.cos(rows["alpha"]), np.sin(rows["alpha"]), zero], -1)
    sky, escapes = sky_of([hole()], origin, view)
    edge = np.arcsin(27**0.5 / rows["r"] * np.sqrt(1 - 2 / rows["r"]).clip(max=rows["r"] / 27**0.5))
    edge = np.where(rows["r"] < 3, np.pi - edge, edge)
    gain = np.maximum(1, 1 / np.abs(rows["alpha"] - edge))
    assert (escapes == 1 - rows["captured"])[gain * edge < 1e5].all()
    errors = np.abs(wrapped(np.arctan2(sky[:, 1], sky[:, 0]) - rows["phi"]))
    assert (errors / gain)[escapes * (1 - rows["captured"]) > 0].max() < 5e-5


@pytest.mark.parametrize("radius", [10.0, 2.5, 2.001, 2.0, 1.999, 1.0, 0.2])
def test_a_fallers_shadow_has_the_analytic_size_through_the_horizon(radius):
    # A faller at speed v sees the impact parameter r sin(a) / (1 - v cos(a)), a from the hole.
    angles = np.linspace(0.01, 3.1, 2000)
    energy = 1 - np.sqrt(2 / radius) * np.cos(angles)
    view = np.stack([-np.cos(angles), np.sin(angles), 0 * angles], -1)
    _, escapes = sky_of([hole(observer="FALL")], (radius, 0, 0), view)
    with np.errstate(divide="ignore"):
        impact = radius * np.sin(angles) / energy
    outwards = np.cos(angles) < np.sqrt(2 / radius)
    wide = impact > 27**0.5
    expected = (energy > 0) & (outwards | wide if radius > 3 else outwards & ~wide)
    assert 0.05 < expected.mean() < 0.95
    assert (escapes != expected).sum() <= 1


@pytest.mark.parametrize("spin", [0.0, 0.9])
def test_several_holes_become_exact_as_the_others_masses_vanish(spin):
    rows = rays(spin)
    mass = variable("mass")
    places = [(23, 9, 5), (-15, 31, -8), (4, -27, 19)]
    others = [hole(0.6, centre) for centre in places]
    others = [replace(one, frame=replace(one.frame, unit=mass)) for one in others]
    marched = adaptive.march((hole(spin), *others), CLOCK, Ray(ORIGIN, VIEW, constant(0.5)))
    masses = np.array([[1e-1], [1e-2], [1e-3], [1e-8]])
    given = {ORIGIN: triples(rows), VIEW: triples(rows, "d"), mass: masses}
    sky, escapes = evaluate((marched.sky, marched.escapes), given)

    free = rows["captured"] == 0
    errors = (angle_between(sky, triples(rows, "sky_")) / np.maximum(1, rows["sky_gain"]))[:, free]
    typical = np.median(errors, axis=1)
    assert typical[0] > 1e-3
    assert typical[:2] / typical[1:3] == pytest.approx([10, 10], rel=0.2)
    assert errors[-1].max() < 1e-4
    assert (escapes[-1] == free).all()


def test_disk_hits_beside_a_massless_hole_match_the_reference():
    rows = rays(0.9)
    first, _, shift = crossings([hole(0.9), hole(centre=(23, 9, 5), mass=1e-8)], rows)
    met = gas_can_orbit(rows["r1"], 0.9) & (rows["r1"] < 100)
    assert first[met, 0] == pytest.approx(rows["r1"][met], rel=2e-3)
    assert first[met, 2] == pytest.approx(rows["time1"][met], rel=2e-3)
    orbiting = met & (rows["g1"] > 0)
    assert shift[orbiting] == pytest.approx(rows["g1"][orbiting], rel=2e-3)


def test_far_holes_add_their_einstein_angles():
    masses, misses = np.array([1.0, 0.5]), np.array([(2000.0, 0.0), (0.0, -600.0)])
    holes = [
        hole(centre=(x, depth, z), mass=mass)
        for (x, z), depth, mass in zip(misses, (0, 500), masses, strict=True)
    ]
    sky, _ = sky_of(holes, (0, -1e5, 0), (0, 1, 0))
    pulls = 4 * masses[:, None] * misses / np.sum(misses**2, axis=1, keepdims=True)
    assert sky[[0, 2]] == pytest.approx(pulls.sum(axis=0), rel=0.015)


def test_a_turned_scaled_or_mirrored_hole_is_the_same_among_several_as_alone():
    rows = rays(0.9)
    axes = {
        "x_axis": vector(0, 0.6, 0.8),
        "y_axis": vector(1, 0, 0),
        "z_axis": vector(0, -0.8, 0.6),
    }
    turned = hole(0.9, (3, -2, 1), mass=0.5)
    turned = replace(turned, frame=replace(turned.frame, **axes))
    matrix = np.array([axis.detail for axis in axes.values()])
    assert np.linalg.det(matrix) < 0
    origin, view = triples(rows) @ matrix * 0.5 + (3, -2, 1), triples(rows, "d") @ matrix
    free = rows["captured"] == 0
    for holes in ([turned], [hole(centre=(9, 30, 4), mass=1e-8), turned]):
        sky, _ = sky_of(holes, origin, view)
        errors = angle_between(sky, triples(rows, "sky_") @ matrix)
        assert (errors / np.maximum(1, rows["sky_gain"]))[free].max() < 5e-4


def test_absent_holes_bend_nothing():
    rows = rays(0.0)
    absent = hole(0.5, (1, 2, 0))
    absent = replace(absent, frame=replace(absent.frame, present=variable("present") * 0))
    errors, same_fate = sky_errors([absent, hole()], rows)
    assert errors.max() < 1e-4 and same_fate.all()
    sky, escapes = sky_of([absent], triples(rows), triples(rows, "d"))
    assert angle_between(sky, triples(rows, "d")).max() < 1e-6 and np.all(escapes == 1)
