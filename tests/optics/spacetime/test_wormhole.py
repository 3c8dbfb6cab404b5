"""The wormhole's paths, against published values and against stepping along them."""

import numpy as np
import pytest
import wormholes
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from references import angle_between
from sightlines import ORIGIN, VIEW

from bh_lensing.expr import constant
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.optics.spacetime.path import Sight
from bh_lensing.optics.spacetime.wormhole import Wormhole
from bh_lensing.solver.fan import aim_fan

X, Y, _ = np.eye(3)
SHAPES = st.sampled_from([(0.02, 0.1), (0.0, 0.01), (4.0, 0.86), (100.0, 20.0)])
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=40)


def look(wormhole, distance, alpha, wanted=lambda path: (path.sky, path.escapes)):
    path = wormhole.path(Sight(ORIGIN, VIEW, constant(0)), constant(0))
    view = np.sin(alpha)[..., None] * Y - np.cos(alpha)[..., None] * X
    origin = np.asarray(distance)[..., None] * X
    return evaluate(wanted(path), {ORIGIN: origin, VIEW: view}, wormhole.tables())


def in_scene(shape, wormhole, place):
    """Where the manual says that a camera is, to be at that place."""
    if place > shape.half:
        return shape.radius(place)
    if place > -shape.half:
        return 2 - (shape.half - place) / (1 + wormhole.throat_length)
    return 2 * wormhole.far_mouth / shape.radius(place)


def test_the_film_shape_has_the_published_sweeps():
    sky, escapes = look(Wormhole(), wormholes.CAMERA, wormholes.VIEWS)
    truth = wormholes.sky_direction(X, Y, wormholes.SWEPT, wormholes.IS_NEAR)
    np.testing.assert_array_equal(escapes, wormholes.IS_NEAR)
    assert angle_between(sky, truth).max() < 2e-4


@SEEDED
@given(SHAPES, st.sampled_from([-1, 0, 1]), st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_the_sky_is_right_from_either_side_and_from_the_throat(sizes, side, depth, aim):
    shape, wormhole = wormholes.Shape(*sizes), Wormhole(*sizes)
    place = side * (shape.half + 10 ** (5 * depth - 1.5)) if side else shape.half * (2 * depth - 1)
    # As many rays meet the mouth as miss it.
    alpha = 2 * np.arctan(np.tan(aim * np.pi / 2) * 2 / shape.radius(place))
    alpha = np.pi - alpha if side < 0 else alpha
    assume(abs(shape.radius(place) * np.sin(alpha) - 2) > 1e-3)
    last, swept = shape.trace(place, alpha)
    sky, escapes = look(wormhole, in_scene(shape, wormhole, place), alpha)
    assert escapes == (last > 0)
    error = angle_between(sky, wormholes.sky_direction(X, Y, swept, last > 0))
    assert error < 2e-4 * shape.gain(place, alpha)


@SEEDED
@given(SHAPES, st.floats(-6, 40), st.floats(0.02, 3.1), st.floats(1.05, 4))
def test_a_path_on_the_near_side_is_where_the_ray_is(sizes, height, alpha, further):
    shape, wormhole = wormholes.Shape(*sizes), Wormhole(*sizes)
    place = height + np.sign(height) * shape.half
    radius = shape.radius(place) * further
    assume(abs(shape.radius(place) * np.sin(alpha) - 2) > 0.05)
    last, swept = shape.trace(place, alpha, until=radius)
    assume(last > 0)
    distance = in_scene(shape, wormhole, place)
    start = look(wormhole, distance, alpha, lambda path: path.circle.start)
    angle = (swept - np.arctan2(start[1], start[0])) % (2 * np.pi)
    assume(look(wormhole, distance, alpha, lambda path: path.end) < 2 * np.pi)
    seen = look(wormhole, distance, alpha, lambda path: path.radius(constant(float(angle))))
    assert seen == pytest.approx(radius, rel=3e-3)


@pytest.mark.parametrize("sizes", [(0.02, 0.1), (0.0, 0.01), (4.0, 0.86)])
def test_nothing_jumps_at_either_mouth(sizes):
    wormhole, alpha = Wormhole(*sizes), np.array([0, 0.3, 1.0, 2.0, 3.0, np.pi])
    for mouth in (2.0, wormhole.far_mouth):
        distances = mouth * (1 + np.array([[-3e-7], [0], [3e-7]]))
        sky, escapes = look(wormhole, distances, alpha)
        assert (escapes == (alpha > np.pi / 2)).all()
        assert angle_between(sky, sky[1]).max() < 5e-3


def test_every_ray_is_finite():
    distance = np.array([0, 1e-6, 1, 1.99, 2, 2.000001, 30, 1e9])[:, None]
    alpha = np.array([0, 1e-9, np.arcsin(2 / 30), np.pi / 2, np.pi])

    def wanted(path):
        return path.sky, path.end, path.radius(path.end), path.travel_time(path.end / 2)

    assert all(np.isfinite(one).all() for one in look(Wormhole(), distance, alpha, wanted))


def test_drawn_rays_end_on_the_mouth_or_escape():
    fan = aim_fan(20 * X, Y, 9, 0.64)
    for alpha, ray in zip(fan.angles, Wormhole().fan(fan, 0), strict=True):
        assert ray.escapes == (abs(20 * np.sin(alpha)) > 2)
        np.testing.assert_allclose(ray.points[0], 20 * X, atol=0.02)
        assert np.linalg.norm(ray.points[-1]) == pytest.approx(30 if ray.escapes else 2, rel=1e-3)
