"""With Translate New Data on, Blender gives the nodes that it makes other names."""

import bpy
import compositing
import numpy as np
import pytest
import scenes
from rigs import assert_alike, contents, keys

from bh_lensing import rig

pytestmark = pytest.mark.skipif(
    not bpy.app.build_options.international, reason="this Blender has no translations"
)


@pytest.fixture
def translate():
    view = bpy.context.preferences.view
    before = view.language, view.use_translate_new_dataname

    def switch_on():
        view.language, view.use_translate_new_dataname = "ja_JP", True

    yield switch_on
    view.language, view.use_translate_new_dataname = before


def picture_of_all(scene):
    scene.world = None
    before = contents()
    hole = scenes.add(
        scene, model="NEWTONIAN", table_size=48, quality="DRAFT", disk="THIN", disk_colour="RAMP"
    )
    rig.configure(hole, {"bloom": True, "lens_objects": True})
    rig.remove_hole(rig.add_hole(scene, {"model": "POLYNOMIAL"}, (30, 0, 0)))
    node_names = scene.world.node_tree.nodes.keys()
    compositing.lens(scene, np.full((4, 8, 3), 0.5), disk=True)
    picture = scenes.render(scene)
    assert not {"stale", "world", "failed"} & set(keys(scene, hole))
    rig.remove_hole(hole)
    assert contents() == before | {("images", "Plate")}
    return picture, node_names


def test_the_picture_is_the_same(translate):
    usual, names = picture_of_all(scenes.fresh())
    assert "Background" in names
    scene = scenes.fresh()
    translate()
    translated, names = picture_of_all(scene)
    assert "Background" not in names
    assert_alike(translated, usual)


def test_the_tools_work(scene, translate):
    translate()
    hole = scenes.add(scene, model="NEWTONIAN", table_size=48, quality="DRAFT")
    for tool in "new_gas_nodes", "ray_fan", "add_shot", "add_aovs", "bake":
        assert getattr(bpy.ops.bh_lensing, tool)() == {"FINISHED"}
    assert hole.bh_lensing.gas_nodes and keys(scene, hole) == []
