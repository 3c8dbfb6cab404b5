"""What the panel says, and what its buttons do."""

import math

import bpy
import numpy as np
import props
import pytest
import scenes
import worlds
from rigs import keys, quick

from bh_lensing import rig
from bh_lensing.parameters import KEYABLE
from bh_lensing.rig.analysis.readouts import measure
from bh_lensing.rig.problems import find_problems
from bh_lensing.rig.sync import scene_data


def change(owner, **values):
    for name, value in values.items():
        setattr(owner, name, value)


def store(hole, **values):
    for name, value in values.items():
        hole.pop(name)
        hole[name] = value
    hole.update_tag()


def _stretch_the_parent(scene, hole):
    hole.parent = bpy.data.objects.new("Parent", None)
    scene.collection.objects.link(hole.parent)
    hole.parent.scale = (1, 2, 3)


def _hide_the_collection(scene, hole):
    holder = bpy.data.collections.new("Holder")
    scene.collection.children.link(holder)
    holder.objects.link(hole)
    scene.collection.objects.unlink(hole)
    holder.hide_render = True


def _simplify(scene, _):
    scene.render.use_simplify, scene.cycles.texture_limit_render = True, "128"


def _panorama(scene, _):
    scene.camera.data.type, scene.render.engine = "PANO", "BLENDER_EEVEE"


def _stars_over_a_sky(scene, hole):
    hole.bh_lensing.sky = "STARS"
    tree = scene.world.node_tree
    tree.links.new(worlds.noise(tree), tree.nodes["Background"].inputs[0])


CURABLE = (
    ("value mass", lambda _, hole: store(hole, mass=0.0)),
    ("value mass", lambda _, hole: store(hole, mass=-2.0)),
    ("value mass", lambda _, hole: store(hole, mass=math.nan)),
    ("value mass", lambda _, hole: store(hole, mass="2")),
    ("value spin", lambda _, hole: store(hole, spin=[0.5, 0.5])),
    ("value disk_outer", lambda _, hole: hole.pop("disk_outer")),
    ("flat", lambda _, hole: change(hole, scale=(1, 0, 1))),
    ("scale", lambda _, hole: change(hole, scale=(1, -2, 1))),
    ("scale", _stretch_the_parent),
    ("hidden", lambda _, hole: change(hole, hide_render=True)),
    ("collection", _hide_the_collection),
    ("spin", lambda _, hole: store(hole, spin=0.5)),
    ("panorama", _panorama),
    ("inside", lambda scene, _: scenes.frame_hole(scene, distance=1)),
    ("engine", lambda scene, _: change(scene.render, engine="BLENDER_WORKBENCH")),
    ("simplify", _simplify),
    ("stars", _stars_over_a_sky),
)


def assert_mended(scene, hole, key):
    assert key in keys(scene, hole)
    bpy.ops.bh_lensing.mend(problem=key)
    assert key not in keys(scene, hole)


@pytest.mark.parametrize(("key", "spoil"), CURABLE, ids=[key for key, _ in CURABLE])
def test_a_problem_is_named_and_its_button_mends_it(scene, key, spoil):
    hole = quick(scene)
    assert keys(scene, hole) == []
    spoil(scene, hole)
    if scene.render.engine == "CYCLES":
        assert np.isfinite(scenes.render(scene)).all()
    assert_mended(scene, hole, key)
    assert not any(problem.spoils for problem in find_problems(scene, hole))


def test_the_panel_says_where_a_fall_ends(scene):
    hole = scenes.add(scene, model="KERR", spin=0.998, observer="FALL")
    scenes.frame_hole(scene, distance=0.95)
    assert keys(scene, hole) == []
    scenes.frame_hole(scene, distance=0.9)
    (note,) = find_problems(scene, hole)
    assert "inner horizon, 0.937 M" in note.message
    store(hole, spin=0.0)
    assert keys(scene, hole) == []
    scenes.frame_hole(scene, distance=0.4)
    (note,) = find_problems(scene, hole)
    assert "ends 0.5 M" in note.message


def test_problems_of_the_disk_and_of_lensed_objects(scene):
    hole = scenes.add(scene, disk="THIN", model="NEWTONIAN", quality="DRAFT", disk_inner=30)
    assert np.isfinite(scenes.render(scene)).all()
    assert_mended(scene, hole, "radii")
    rig.configure(hole, {"disk_inner": KEYABLE["disk_inner"].limits[1]})
    assert_mended(scene, hole, "radii")
    scene.render.film_transparent = True
    assert_mended(scene, hole, "film")
    scene.cycles.transparent_max_bounces = 1
    assert_mended(scene, hole, "bounces")
    scene.render.engine = "BLENDER_EEVEE"
    assert keys(scene, hole) == []  # with nothing to trace
    scenes.ball((0, 20, 0), 1)
    scene_data.sync(scene)
    scene.eevee.use_raytracing = False
    assert_mended(scene, hole, "raytracing")
    assert keys(scene, hole) == []
    scene.render.engine = "CYCLES"

    bpy.ops.object.volume_add()
    assert keys(scene, hole) == ["volume"]
    tree = scene.world.node_tree
    tree.links.new(worlds.out(tree, "VolumeScatter"), tree.nodes["World Output"].inputs["Volume"])
    assert_mended(scene, hole, "fog")


def test_problems_of_glossy_things_views_and_light_groups(scene):
    hole = scenes.add(scene, disk="THIN", model="NEWTONIAN", table_size=48)
    scenes.ball((9, 9, 9), 1, props.principled(Roughness=0.1))
    assert keys(scene, hole) == []
    change(scene.cycles, blur_glossy=0, transparent_max_bounces=2)
    assert_mended(scene, hole, "filter glossy")
    assert_mended(scene, hole, "bounces")
    hole.lightgroup = "Disk"
    assert_mended(scene, hole, "light group")
    change(scene.render, use_multiview=True, views_format="MULTIVIEW")
    scene.collection.objects.link(bpy.data.objects.new("Eye_L", scene.camera.data.copy()))
    assert keys(scene, hole) == []
    scene.objects["Eye_L"].data.type = "ORTHO"
    assert keys(scene, hole) == ["views"]


def test_problems_with_no_button(scene):
    scene.camera = None
    hole = quick(scene, disk="THIN")
    assert keys(scene, hole) == ["camera", "paths"]
    with pytest.raises(RuntimeError, match="no problem 'camera' that a button can mend"):
        bpy.ops.bh_lensing.mend(problem="camera")


def test_sizes_are_the_analytic_ones(scene):
    hole = scenes.add(scene, mass=2.0)
    hole.scale = (2, 2, 2)
    scene.unit_settings.scale_length = 1000
    bpy.context.view_layer.update()
    sizes = measure(scene, hole)
    assert sizes[3:8] == pytest.approx((2, 3, 6, 6, 10), rel=1e-4)
    assert sizes.suns == pytest.approx(4000 * 299792458**2 / 1.32712e20, rel=1e-4)
    assert sizes.shadow == pytest.approx(2 * math.asin(27**0.5 / 10 * 0.8**0.5), rel=1e-4)

    # Inside the photon sphere, the shadow is over half of the sky.
    scenes.frame_hole(scene, distance=10)
    inside = 2 * (math.pi - math.asin(27**0.5 / 2.5 * 0.2**0.5))
    assert measure(scene, hole).shadow == pytest.approx(inside, rel=1e-4)

    # Bardeen, Press and Teukolsky's radii.
    for spin, radii in ((0.9, (1.43589, 1.55785, 2.32088)), (-0.9, (1.43589, 3.91027, 8.71735))):
        hole["spin"] = spin
        assert measure(scene, hole)[3:6] == pytest.approx(radii, rel=1e-4)
