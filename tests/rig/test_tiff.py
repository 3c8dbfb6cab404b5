"""Blender reads our TIFF files bit for bit."""

import bpy
import numpy as np
import pytest

from bh_lensing.rig.blender import tiff


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (16, 5), (37, 64)])
@pytest.mark.parametrize("is_noise", [False, True])
def test_pixels_survive(scene, tmp_path, shape, is_noise):
    pixels = np.random.default_rng(0).normal(0, 9, (*shape, 4)).astype(np.float32)
    pixels = pixels if is_noise else pixels.round()
    path = tmp_path / "table.tif"
    path.write_bytes(tiff.encode(pixels))
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.is_data, image.alpha_mode = True, "CHANNEL_PACKED"
    np.testing.assert_array_equal(np.reshape(image.pixels, pixels.shape), pixels)
