"""What Add makes, with nothing touched: black where it should be, and clean at four samples."""

import math

import numpy as np
import pytest
import scenes
from props import also

LUMINANCE = (0.2126, 0.7152, 0.0722)


def luminance(scene, size, samples, border=None):
    render, scene.cycles.samples = scene.render, samples
    render.resolution_x, render.resolution_y = size
    render.use_border = render.use_crop_to_border = bool(border)
    if border:
        render.border_min_x, render.border_max_x, render.border_min_y, render.border_max_y = border
    return scenes.render(scene)[..., :3] @ LUMINANCE


def test_the_shadow_is_black_and_the_ring_stands_beyond_a_dark_gap(scene):
    scenes.add(scene, "gargantua", lens_objects=False)
    picture = luminance(scene, (192, 108), 2)
    assert picture[54 + 12, 96] < 0.002 * picture.max()

    scene.render.use_compositing = False
    above = luminance(scene, (960, 540), 4, (0.49, 0.51, 0.5, 0.85)).mean(axis=1)
    edge = round(
        480 * math.tan(math.asin(math.sqrt(27 * 0.95) / 40)) / math.tan(math.radians(27.5))
    )
    ring, gap, arch = (above[edge + a : edge + b] for a, b in ((-2, 4), (6, 10), (15, 45)))
    assert gap.max() < 0.02 * ring.max() and ring.max() > 0.1 * arch.max()


@pytest.mark.slow
def test_its_grain_at_four_samples(scene):
    scenes.add(scene, "gargantua", lens_objects=False, bloom=False)
    border = 0.5, 0.7, 0.17, 0.86  # the right half of the shadow and its arches
    quick = luminance(scene, (960, 540), 4, border)
    scene.cycles.seed = 1
    quick, converged = (
        np.sqrt(one / (1 + one)) for one in (quick, luminance(scene, (960, 540), 40, border))
    )
    lit = converged > 0.1
    assert np.sqrt(np.mean((quick - converged)[lit] ** 2)) < 0.05 * converged[lit].mean()


@pytest.mark.parametrize(("clouds", "tolerance"), [(1, 0.15), also(0, 0.04)])
def test_filtering_keeps_the_light(scene, clouds, tolerance):
    scenes.add(scene, "gargantua", lens_objects=False, bloom=False, sky="WORLD", disk_clouds=clouds)
    scenes.frame_hole(scene, elevation=15)
    filtered = luminance(scene, (64, 36), 4).mean()
    scenes.pinpoint(scene)
    assert filtered == pytest.approx(luminance(scene, (160, 90), 1).mean(), rel=tolerance)
