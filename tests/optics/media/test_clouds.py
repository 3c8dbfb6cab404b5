"""The clouds as they are rendered, against the sheet and the other back end."""

import math

import geodesics
import numpy as np
import pytest
import scenes

from bh_lensing import rig

CLOUDS = {"disk": "VOLUME", "disk_clouds": 1, "disk_density": 14, "disk_lighting": 0}
FILM = {"sky": "WORLD", "lens_objects": False, "bloom": False, "disk_lighting": 0}


def light(scene):
    return scenes.render(scene)[..., :3].mean(axis=-1)


def look(scene, position, target, field):
    scenes.aim(scene.camera, position, target)
    scene.camera.data.angle = math.radians(field)


def likeness(first, second):
    return np.corrcoef(np.log(first + 1e-3).ravel(), np.log(second + 1e-3).ravel())[0, 1]


@pytest.fixture
def backlit(scene):
    """Dark clouds before a white sky, so far out that light runs straight."""
    scenes.flat_sky(scene, (1, 1, 1))
    scenes.pinpoint(scene)
    wide = {"disk_inner": 2000, "disk_outer": 9000, "disk_brightness": 0, "light_delay": 0}
    scene.camera.data.clip_end = 1e5
    return scenes.add(scene, **CLOUDS | wide)


def test_there_are_real_gaps_between_them(scene, backlit):
    look(scene, (0, -4000, 4000), (0, -4000, 0), 40)
    through = light(scene)
    assert (through > 0.9).mean() > 0.1 and (through < 0.1).mean() > 0.15
    rig.configure(backlit, {"disk_clouds": 0})
    assert (light(scene) > 0.9).mean() < 0.01


def test_their_top_is_lumpy(scene, backlit):
    scene.render.resolution_x, scene.render.resolution_y = 64, 24
    look(scene, (4000, -12000, 0), (4000, 0, 0), 12)

    def roughness():
        heights, across = (1 - light(scene)[12:]).sum(axis=0), np.arange(64)
        return np.std(heights - np.polyval(np.polyfit(across, heights, 2), across))

    lumpy = roughness()
    rig.configure(backlit, {"disk_turbulence": 0})
    assert lumpy > 0.3 and lumpy > 3 * roughness()


def test_streams_spiral_in_past_the_inner_edge(scene):
    hole = scenes.add(scene, "gargantua", disk_inner=8, **FILM)
    scene.render.resolution_x = scene.render.resolution_y = 48
    scenes.frame_hole(scene, 60, 89, 20)
    scenes.pinpoint(scene)
    views = scenes.pixel_views(scene).reshape(-1, 3)
    radius = geodesics.trace(0, np.array(scene.camera.location), views).radius[0].reshape(48, 48)
    inside, rim = (radius > 6.3) & (radius < 7.3), (radius > 8) & (radius < 9)
    picture = light(scene)
    lit = picture[inside] > 0.1 * picture[rim].mean()
    assert 0.1 < lit.mean() < 0.8
    rig.configure(hole, {"disk_clouds": 0})
    assert light(scene)[inside].max() < 0.01 * picture[rim].mean()


def test_keying_them_in_makes_no_jump_and_keeps_the_light(scene):
    hole = scenes.add(scene, "gargantua", **FILM)
    scenes.frame_hole(scene, 40, 20)
    scene.cycles.samples, pictures = 8, []
    for clouds in (0, 0.002, 0.5, 0.998, 1):
        rig.configure(hole, {"disk_clouds": clouds})
        pictures.append(light(scene))
    means = [one.mean() for one in pictures]
    assert np.abs(pictures[1] - pictures[0]).mean() < 0.01 * means[0]
    assert np.abs(pictures[3] - pictures[4]).mean() < 0.02 * means[4]
    assert means == pytest.approx([means[0]] * 5, rel=0.25)


def test_they_loop_and_are_seen_late(scene):
    hole = scenes.add(scene, "gargantua", disk_loop=300, **FILM)
    look(scene, (0, -40, 15), (0, 8, 8), 1)
    scenes.pinpoint(scene)
    first = light(scene)
    scene.frame_set(301)
    assert np.abs(light(scene) - first).mean() < 0.01 * first.mean()

    views = scenes.pixel_views(scene).reshape(-1, 3)
    time = geodesics.trace(0, np.array(scene.camera.location), views).time[0].mean()
    distance, alike = math.hypot(40, 15), []
    for offset in (distance + 2 * math.log(distance / 2 - 1) - time, 0):
        rig.configure(hole, {"light_delay": 0, "disk_time": offset})
        alike.append(likeness(first, light(scene)))
    # One delay, that of the mid-plane, is not quite that of every cloud above it.
    assert alike[0] > 0.75 and alike[1] < alike[0] - 0.25


@scenes.needs_osl
@pytest.mark.parametrize("spin", [0, 0.9])
def test_osl_draws_the_same_clouds(scene, spin):
    hole = scenes.add(scene, "gargantua", spin=spin, **FILM)
    scene.cycles.samples, pictures = 8, []
    scenes.unfiltered(scene)  # as OSL is
    views = [((0, -39, 8), (0, 0, 0), 55), ((0, -14, 1.5), (4, 0, 0), 55)]
    views.append(((4.45, -12.2, 0.25), (4.7, 1.7, 0.3), 30))  # from inside
    for backend in ("NODES", "OSL"):
        hole.bh_lensing.backend = backend
        for view in views:
            look(scene, *view)
            pictures.append(light(scene))
    for by_nodes, by_script in zip(pictures[:3], pictures[3:], strict=True):
        assert by_script.mean() == pytest.approx(by_nodes.mean(), rel=0.15)
        assert likeness(by_nodes, by_script) > 0.9
