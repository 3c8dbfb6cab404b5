"""What a script defines after the add-on has been registered is offered, and rendered."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
import scenes
from rigs import keys

from bh_lensing import rig
from bh_lensing.errors import UserError
from bh_lensing.solver.models import LightModel
from bh_lensing.solver.models.base import REGISTRY


@pytest.fixture
def flat_space(scene):
    @dataclass(frozen=True)
    class Straight(LightModel):
        identifier, label, tooltip = "STRAIGHT", "Straight", "A black ball that bends nothing"
        critical_impact = 2.0

        def impact(self, u, alpha):
            return np.sin(alpha) / u

        def critical_angle(self, u):
            return np.arcsin(np.minimum(2 * u, 1))

        def phase(self, b, u):
            return np.arcsin(np.minimum(b * u, 1))

        def span(self, b):
            return np.where(b > 2, np.pi, np.arcsin(np.minimum(b / 2, 1)))

        def inverse_radius(self, b, phase):
            return np.sin(phase) / b

    yield
    REGISTRY.pop("STRAIGHT", None)


def test_a_light_model_is_chosen_and_drawn(scene, flat_space):
    scenes.compass_sky(scene)
    scenes.pinpoint(scene)
    scenes.frame_hole(scene, 10)
    hole = scenes.add(scene)
    hole.bh_lensing.model = "STRAIGHT"
    picture, views = scenes.render(scene)[..., :3], scenes.pixel_views(scene)
    from_hole = np.arccos(views @ -np.array(scene.camera.location) / 10) / math.asin(0.2)
    assert (from_hole < 0.98).sum() > 50 and not picture[from_hole < 0.98].any()
    assert picture[from_hole > 1.02] == pytest.approx((views[from_hole > 1.02] + 1) / 2, abs=2e-3)


def test_a_model_that_is_no_longer_defined_is_named_as_the_cause(scene, flat_space):
    hole = scenes.add(scene, model="STRAIGHT")
    before = scenes.render(scene)
    del REGISTRY["STRAIGHT"]
    with pytest.raises(UserError, match="light model that no script has registered"):
        rig.bake(hole)
    assert keys(scene, hole) and np.array_equal(scenes.render(scene), before)
