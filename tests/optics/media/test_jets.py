import numpy as np
import pytest
import scenes


@pytest.fixture
def hole(scene):
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 16, 96, 2
    scenes.frame_hole(scene, 200, 0, 30)
    jets = {"jets": True, "jet_length": 60.0, "jet_width": 0.07, "disk_turbulence": 0.0}
    return scenes.add(scene, **jets)


def light(scene, hole, **values):
    for name, value in values.items():
        hole[name] = value
    hole.update_tag()
    return scenes.render(scene)[..., 1]


def test_structure_makes_knots_and_keeps_the_mean_light(scene, hole):
    plain = light(scene, hole)
    moments = [light(scene, hole, jet_structure=1.0, disk_time=47.0 * i) for i in range(6)]
    assert np.mean(moments) == pytest.approx(plain.mean(), rel=0.05)
    along = moments[0][58:84].sum(1) / plain[58:84].sum(1)
    assert along.max() > 2 * along.min()


def test_a_loop_loops(scene, hole):
    start = light(scene, hole, jet_structure=1.0, disk_turbulence=1.0, disk_loop=250)
    scene.frame_set(126)
    assert np.abs(light(scene, hole) - start).mean() > 0.3 * start.mean()
    scene.frame_set(251)
    assert np.abs(light(scene, hole) - start).mean() < 0.005 * start.mean()


@scenes.needs_osl
def test_osl_draws_the_same_knots_and_strands(scene):
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 24, 32, 16
    scenes.frame_hole(scene, 40, 12, 7)
    scenes.aim(scene.camera, scene.camera.location, (0, 0, 16))
    scenes.add(scene, backend="OSL", jets=True, jet_structure=1.0)
    scripted = scenes.render(scene)[..., 1]
    scene.cycles.shading_system = False
    assert 0 < np.abs(scenes.render(scene)[..., 1] - scripted).mean() < 0.1 * scripted.mean()
