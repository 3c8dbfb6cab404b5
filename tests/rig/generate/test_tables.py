"""A light model's tables, as a .blend holds them."""

import bpy
import numpy as np

from bh_lensing.optics.spacetime import spacetime_of
from bh_lensing.rig.generate.tables import table_images


def test_tables_survive_saving_bit_for_bit(scene, tmp_path):
    spacetime, names = spacetime_of({}), {}
    for name, image in table_images(spacetime).items():
        names[name], image.use_fake_user = image.name, True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    for name, table in spacetime.tables().items():
        np.testing.assert_array_equal(bpy.data.images[names[name]].pixels[:], table.ravel())
