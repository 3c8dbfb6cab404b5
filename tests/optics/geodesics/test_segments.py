"""The parts between a geodesic and its media, each against a brute force."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bh_lensing.expr import Kind, constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.optics.geodesics.bounds import Ball, Cone, Crossings, Wedge
from bh_lensing.optics.geodesics.fits import ConicFit
from bh_lensing.optics.geodesics.osculation import arrival_fraction
from bh_lensing.optics.geodesics.superposition import Centre
from bh_lensing.optics.hole import Style, fixed_hole
from bh_lensing.optics.media.transfer import Layer, Transfer, composited
from bh_lensing.optics.spacetime.launch import Metric, launch_with_spin
from bh_lensing.optics.spacetime.path import Place, Sight

QUICK = settings(max_examples=40, derandomize=True, deadline=None, database=None)
P, Q = variable("p", Kind.VECTOR), variable("q", Kind.VECTOR)


def unit_vectors(random, count):
    made = random.normal(size=(count, 3))
    return made / np.linalg.norm(made, axis=1, keepdims=True)


@QUICK
@given(st.floats(1e-3, 0.7), st.floats(1e-3, 0.7), st.floats(-0.7, 0.7), st.floats(0, 1))
def test_a_conic_fit_is_exact_for_a_straight_ray(before, after, aside, fraction):
    def radius(angle):
        return 5 / np.cos(angle + aside)

    zero, angle = constant(0), fraction * (before + after) - before
    places = tuple(Place(constant(radius(one)), zero, zero) for one in (-before, 0, after))
    fit = ConicFit.through(places, constant(before), constant(after))
    assert evaluate(fit.place(constant(angle)).radius, {}) == pytest.approx(radius(angle), rel=1e-4)
    if min(before, after) > 0.1:
        assert evaluate(fit.within(constant(10)), {}) == pytest.approx(
            (-np.pi / 3 - aside, np.pi / 3 - aside), abs=2e-3
        )


@QUICK
@given(st.lists(st.tuples(st.floats(0, 9), st.floats(0, 1)), min_size=1, max_size=5), st.randoms())
def test_layers_are_composited_by_depth_in_whatever_order_they_come(gases, random):
    layers = [
        Layer(Transfer(constant((light,) * 3), constant(clear)), constant(depth))
        for depth, (light, clear) in enumerate(gases)
    ]
    random.shuffle(layers)
    radiance, transmittance = evaluate(composited(layers), {})
    lights, clears = np.transpose(gases)
    assert radiance == pytest.approx(lights @ np.cumprod([1, *clears[:-1]]), abs=1e-4)
    assert transmittance == pytest.approx(clears.prod(), abs=1e-6)


@pytest.mark.parametrize("spin", [0.0, 0.9, -0.998])
def test_an_osculating_view_is_the_one_that_was_launched(spin):
    random = np.random.default_rng(0)
    points, views = (
        unit_vectors(random, 300) * random.uniform(2.1, 30, (300, 1)),
        unit_vectors(random, 300),
    )
    start = launch_with_spin(Sight(P, Q, constant(0)), constant(spin))
    velocity = start.velocity * start.u - start.direction * start.infall
    found = evaluate(Metric.at(P, constant(spin)).view_of(velocity), {P: points, Q: views})
    assert np.abs(found - views).max() < 1e-5


@pytest.mark.parametrize(
    ("bounds", "holds"),
    [
        (Wedge(constant(15), constant(0.1), constant(0)), lambda height: abs(height) < 0.1),
        (Cone(constant(15), constant(0.2)), lambda height: height**2 > 1 - 0.2**2),
        (Ball(constant(15)), lambda height: abs(height) < 2),
    ],
    ids=["wedge", "cone", "ball"],
)
def test_a_ray_arrives_no_later_than_it_enters_a_medium(bounds, holds):
    """The chords sweep at most the angle of the longest leap."""
    random, count = np.random.default_rng(1), 20000
    first = unit_vectors(random, count)
    last = first + unit_vectors(random, count) * 0.45
    start, finish = (one * random.uniform(4, 30, (count, 1)) for one in (first, last))
    centre = Centre.of(fixed_hole(Style()), constant((0, 0, 0)), constant(40))
    arrival = evaluate(arrival_fraction(centre, (bounds,), P, Q), {P: start, Q: finish})

    fractions = np.linspace(0, 0.999, 100)[:, None]
    points = start + (finish - start) * fractions[..., None]
    radius = np.linalg.norm(points, axis=-1)
    inside = (radius < 15) & holds(points[..., 2] / radius)
    entered, entry = inside.any(axis=0), fractions[inside.argmax(axis=0), 0]
    assert entered.sum() > 200 and (arrival[entered] >= 0).all()
    assert (arrival[entered] <= entry[entered] + 1e-4).all()
    assert (arrival[radius.min(axis=0) > 15.1] < 0).all()


@QUICK
@given(centre=st.floats(-4, 4), half=st.floats(0.01, np.pi / 2), near=st.floats(0, 2))
@example(centre=-1.57, half=np.pi / 2, near=0)
def test_crossings_cover_their_windows_once_and_hold_their_centres(centre, half, near):
    unknown = variable("centre")
    crossings = Crossings.over(unknown, *map(constant, (half, near, 99)))
    segments = [crossings.segment(None, order) for order in range(3)]
    wanted = [(one.start, one.centre, one.finish) for one in segments]
    starts, centres, finishes = np.transpose(evaluate(wanted, {unknown: centre}))
    angles = np.linspace(near + 1e-3, near + 6, 500)[:, None]
    is_inside = np.abs((angles[:, 0] - centre + np.pi / 2) % np.pi - np.pi / 2) < half - 1e-4
    counts = ((angles >= starts) & (angles < finishes)).sum(axis=1)
    assert counts.max() == 1 and counts[is_inside].all()
    assert ((starts - 1e-5 <= centres) & (centres <= finishes))[centres > near].all()
    if half > 1.5:  # a ray that never leaves the gas, whose nearest part needs the most samples
        assert finishes[0] - starts[0] > 1.57
