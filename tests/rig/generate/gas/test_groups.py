import bpy
import own_gas
import pytest
import rigs
import scenes

from bh_lensing import rig
from bh_lensing.rig.problems import find_problems


def test_the_button_makes_gas_that_outlives_the_hole(scene, tmp_path):
    hole = scenes.add(scene, quality="DRAFT")
    bpy.ops.bh_lensing.new_gas_nodes()
    assert rigs.keys(scene, hole) == []
    assert (scenes.render(scene)[..., 0] > 0.1).mean() > 0.05
    rig.remove_hole(hole)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert bpy.data.node_groups.keys() == ["Gas"]


def test_wrong_sockets_are_named_and_can_be_added(scene):
    hole, tree = rigs.weighty(scene), own_gas.ball_nodes((9, 0, 0), 1.0, 1.0)
    tree.interface.items_tree["Color"].name = "Colour"
    tree.interface.items_tree["Position"].socket_type = "NodeSocketFloat"
    hole.bh_lensing.gas_nodes = tree
    words = "needs a Vector, not a Float, for its input 'Position', and has no output 'Color'"
    with pytest.raises(RuntimeError, match=words):
        bpy.ops.bh_lensing.bake()
    tree.interface.items_tree["Position"].socket_type = "NodeSocketVector"
    (problem,) = find_problems(scene, hole)
    problem.mend()
    assert rigs.keys(scene, hole) == [] and tree.users > 1
