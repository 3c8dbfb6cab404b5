"""Bloom is a veiling flare: it moves light, far, and alike at any resolution."""

import bpy
import compositing
import numpy as np
import pytest
import scenes

from bh_lensing.rig.generate.compositing import bloom


def flared(pixels, **dials):
    scene = scenes.fresh(pixels.shape[1::-1])
    reader, _ = compositing.users_tree(scene, "CompositorNodeImage")
    reader.image = compositing.image(pixels)
    bpy.ops.bh_lensing.bloom()
    for name, value in dials.items():
        bloom.bloom_node(scene).inputs[name].default_value = value
    return scenes.render(scene)


def spot(x, y, scale=1):
    pixels = np.zeros((90, 160, 3))
    pixels[y : y + 2, x : x + 2] = 100, 50, 10
    return pixels.repeat(scale, 0).repeat(scale, 1)


@pytest.mark.parametrize(("x", "y"), [(79, 44), (3, 2), (150, 61)])
def test_no_light_is_made_or_lost(x, y):
    pixels = spot(x, y, 2)
    picture = flared(pixels, Size=1)[..., :3]
    assert picture.sum(axis=(0, 1)) == pytest.approx(pixels.sum(axis=(0, 1)), rel=0.01)
    assert picture.min() >= 0 and picture.max() < 90


def test_a_flat_field_and_its_alpha_stay_as_they_are():
    pixels = np.full((37, 21, 4), 0.5)
    np.testing.assert_allclose(flared(pixels), pixels, rtol=2e-3)


def test_the_spread_is_a_power_of_the_distance():
    pixels = spot(79, 44, 2)
    picture = flared(pixels, Size=1, Strength=0.5)[..., 0]
    radius = np.hypot(*(np.indices(picture.shape) - np.array([89.5, 159.5])[:, None, None]))
    rings = np.array([picture[(radius > at) & (radius < 2 * at)].sum() for at in (8, 16, 32)])
    assert rings[1:] / rings[:-1] == pytest.approx(2**-0.4, rel=0.1)
    assert rings[-1] > 0.02 * pixels[..., 0].sum()  # past a tenth of the frame's width


def test_the_resolution_does_not_change_it():
    small, large = (flared(spot(40, 30, scale), Size=0.6)[..., 0] for scale in (1, 6))
    large = large.reshape(90, 6, 160, 6).mean(axis=(1, 3))
    around = np.hypot(*(np.indices(small.shape) - np.array([30.5, 40.5])[:, None, None]))
    veiled = (around > 5) & (around < 70)
    np.testing.assert_allclose(small[veiled], large[veiled], rtol=0.08)


def test_size_narrows_it_and_threshold_spares_dim_light():
    pixels = spot(79, 44)
    assert flared(pixels, Size=0.05)[44, 110, 0] < flared(pixels, Size=0.6)[44, 110, 0] / 100
    assert flared(pixels, Threshold=20)[..., 2] == pytest.approx(pixels[..., 2])
