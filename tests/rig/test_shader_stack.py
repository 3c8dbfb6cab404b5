"""The largest Kerr shaders fit Cycles' stack. One that does not is rendered black."""

import pytest
import scenes

KERR = {"model": "KERR", "spin": 0.9, "sky": "STARS", "disk": "VOLUME"}


@pytest.mark.parametrize(("holes", "lens_objects"), [(1, True), (2, False)])
def test_spin_stars_and_gas_fit_together(scene, holes, lens_objects):
    scene.render.resolution_x, scene.render.resolution_y = 16, 9
    for index in range(holes):
        scene.cursor.location = (9 * index, 9 * index, 0)
        scenes.add(scene, lens_objects=lens_objects, **KERR)
    assert scenes.render(scene)[..., :3].max() > 0.1
