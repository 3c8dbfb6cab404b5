"""What Cycles skips for a ray, or works out once for a frame, changes no pixel."""

import bpy
import numpy as np
import pytest
import scenes
from sightlines import ORIGIN, VIEW, aim, run

from bh_lensing import rig
from bh_lensing.expr import constant, variable
from bh_lensing.optics.spacetime import Spherical
from bh_lensing.optics.spacetime.path import Sight


@pytest.fixture
def scene(scene):
    scene.render.resolution_x, scene.render.resolution_y = 96, 54
    scenes.pinpoint(scene)
    return scene


@pytest.mark.parametrize(("clouds", "field"), [(0.0, 55), (1.0, 55), (0.0, 4)])
def test_skipped_stars_look_as_the_rest_do(scene, clouds, field):
    """Jets turn the shortcuts off, so dark ones are the control. A long lens has faint stars."""
    hole = scenes.add(scene, disk="VOLUME", sky="STARS", disk_clouds=clouds, disk_density=0.5)
    rig.configure(hole, {"star_brightness": 300, "milky_way": 30, "star_size": 2})
    scenes.aim(scene.camera, (0, -40, 4.5), (12 * (field < 10), 0, 0))
    scene.camera.data.angle = np.radians(field)
    quick = scenes.render(scene)[..., :3]
    rig.configure(hole, {"jets": True, "jet_brightness": 0})
    whole = scenes.render(scene)[..., :3]
    assert np.median(whole) > 0.02
    np.testing.assert_allclose(quick, whole, rtol=5e-3, atol=2e-3)


@pytest.mark.parametrize("has_sun", [False, True])
def test_stars_that_end_a_ray_at_the_lens_hide_nothing_beyond_it(scene, has_sun):
    """A black World under the stars is the control, since every ray goes on to it."""
    scenes.flat_sky(scene, (0, 0, 0))
    scenes.ball((6, 20, 0), 3, scenes.glowing((0, 3, 0)))
    bpy.ops.object.light_add(type="SUN", rotation=(-np.pi / 2, 0, 0.3))
    sun = bpy.context.object
    sun.visible_camera, sun.data.angle, sun.data.color = has_sun, 0.1, (1, 0, 0)
    hole = scenes.add(scene, sky="STARS", lens_objects=True)
    ended = scenes.render(scene)
    rig.configure(hole, {"sky": "BOTH"})
    assert (ended[..., 0] - ended[..., 2] > 50).any() == has_sun
    np.testing.assert_allclose(ended, scenes.render(scene), rtol=1e-3, atol=1e-4)


def test_a_pinhole_is_where_a_marked_and_constrained_camera_is(scene):
    """A lens that shows in the viewport takes each ray's start from the ray."""
    scenes.compass_sky(scene)
    scenes.ball((6, 20, 0), 3, scenes.glowing((0, 3, 0)))
    hole = scenes.add(scene, lens_objects=True)
    second, crane = scene.camera.copy(), bpy.data.objects.new("Crane", None)
    for one in second, crane:
        scene.collection.objects.link(one)
    second.constraints.new("COPY_LOCATION").target = crane
    for frame, camera, place in (1, scene.camera, (9, -30, 0)), (5, second, (-3, -25, 2)):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
        crane.location = place
        crane.keyframe_insert("location", frame=frame + 1)
    scenes.render(scene)
    scene.frame_set(6)
    fixed = scenes.render(scene)
    rig.configure(hole, {"lens_viewport": True})
    assert (fixed[..., 1] > 2).any()
    assert np.abs(scenes.render(scene) - fixed).mean() < 1e-3


def test_schwarzschilds_bounds_hold_the_path_and_a_plunge_is_past_the_gas():
    random, count = np.random.default_rng(2), 4000
    radius, limit = random.choice([2.5, 4, 6, 40, 300], count), 10 ** random.uniform(0.5, 2, count)
    aims = [7 / radius, limit / radius, np.full(count, 2.1)]
    alpha = np.minimum(np.choose(random.integers(0, 3, count), aims), 2.1)
    rays = aim(radius, 1.0, alpha * random.uniform(0, 1.5, count), random.uniform(0, 7, count))
    path = Spherical().path(Sight(ORIGIN, VIEW, constant(0)), constant(0))
    fraction, reach = variable("share"), variable("reach")
    (near, far), angle, along, escapes = run(
        (path.within(reach), fraction * path.end, path.radius(fraction * path.end), path.escapes),
        *rays,
        more={reach: limit, fraction: np.linspace(0.001, 0.999, 90)[:, None]},
    )
    inside, held = (along < limit) & (angle > 0), (angle > near) & (angle < far)
    assert held[inside].all()
    assert inside.sum() > 0.9 * held.sum()
    plunged = held & (escapes < 0.5)
    assert plunged.any()
    assert (along < limit / 0.88)[plunged].all()
