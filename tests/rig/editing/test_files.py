"""Holes in saved, appended, linked and shared data."""

import bpy
import props
import pytest
import scenes
import worlds
from rigs import assert_alike, assert_unlike, built, keys, quick, run_elsewhere, select, weighty

from bh_lensing import rig
from bh_lensing.errors import UserError
from bh_lensing.rig.blender.blocks import role_of
from bh_lensing.rig.blender.stored import FORMAT_VERSION, VERSION
from bh_lensing.rig.generate.world.wrapping import wrappers_in
from bh_lensing.rig.model.holes import holes_in

FARM = """
import sys
import bpy

bpy.ops.wm.open_mainfile(filepath=sys.argv[-1], use_scripts=False)
assert not hasattr(bpy.types.Object, "bh_lensing")
bpy.ops.render.render(animation=True)
assert not bpy.app.autoexec_fail
"""


def fresh():
    scene = scenes.fresh((24, 14))
    scenes.compass_sky(scene)
    return scene


@pytest.fixture
def scene():
    return fresh()


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return str(path)


def fetch(path, kind, name, link):
    with bpy.data.libraries.load(path, link=link) as (_, wanted):
        setattr(wanted, kind, [name])
    return getattr(wanted, kind)[0]


def test_a_farm_renders_the_same_frames(scene, tmp_path):
    tree = worlds.show(scene, worlds.hdri)
    hole = weighty(scene, disk="VOLUME", quality="DRAFT")
    for frame, value in ((1, 1.0), (3, 1.6)):
        hole["mass"] = tree.nodes["Background.001"].inputs[1].default_value = value
        hole.keyframe_insert('["mass"]', frame=frame)
        tree.nodes["Background.001"].inputs[1].keyframe_insert("default_value", frame=frame)
    bpy.ops.bh_lensing.add_shot(shot="ORBIT")
    here = {}
    for frame in (3, 2):
        scene.frame_set(frame)
        here[frame] = scenes.render(scene)
    assert_unlike(here[2], here[3])

    scene.frame_set(1)
    scene.frame_start, scene.frame_end, scene.render.filepath = 2, 3, "//#"
    (tmp_path / "farm.py").write_text(FARM)
    printed = run_elsewhere(tmp_path / "farm.py", save(tmp_path / "shot.blend"))
    assert "Dependency cycle" not in printed
    for frame, picture in here.items():
        assert_alike(scenes.read(tmp_path / f"{frame}.exr"), picture, 0)


def test_a_newer_format_renders_and_is_left_alone(scene):
    hole = quick(scene)
    picture, nodes = scenes.render(scene), built()
    hole[VERSION] = FORMAT_VERSION + 1
    assert keys(scene, hole) == ["version"]
    for edit in (rig.bake, lambda hole: rig.configure(hole, {"mass": 2})):
        with pytest.raises(UserError, match="newer bh_lensing"):
            edit(hole)
    assert built() == nodes
    assert_alike(scenes.render(scene), picture, 0)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """A file with a hole in a collection, and its picture."""
    scene, holder = fresh(), bpy.data.collections.new("Holder")
    scene.collection.children.link(holder)
    settings = {"mass": 1.0, "disk": "THIN", "model": "NEWTONIAN", "disk_colour": "RAMP"}
    rig.add_hole(scene, settings | {"quality": "DRAFT"}, collection=holder)
    return save(tmp_path_factory.mktemp("library") / "library.blend"), scenes.render(scene)


@pytest.mark.parametrize(
    ("way", "kind", "name"),
    [
        ("append", "Object", "Black Hole"),
        ("append", "Collection", "Holder"),
        ("link", "Object", "Black Hole"),
        ("link", "Collection", "Holder"),
    ],
)
def test_a_hole_from_another_file(library, way, kind, name, tmp_path):
    (path, picture), scene = library, fresh()
    plain = scenes.render(scene)
    getattr(bpy.ops.wm, way)(directory=f"{path}/{kind}/", filename=name, instance_collections=False)
    assert_alike(scenes.render(scene), picture)
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path / "shot.blend"))
    scene = bpy.context.scene
    (hole,) = holes_in(scene)
    assert sorted(scene.objects.keys()) == ["BH Shells"] * (way == "link") + [
        "Black Hole",
        "Camera",
    ]
    assert keys(scene, hole) == ["linked"] * (way == "link")
    assert_alike(scenes.render(scene), picture)
    if way == "link":
        with pytest.raises(UserError, match="linked"):
            rig.configure(hole, {"mass": 2})
    if (way, kind) == ("link", "Collection"):
        with pytest.raises(UserError, match="linked collection"):
            rig.remove_hole(hole)
        scene.collection.children.unlink(hole.users_collection[0])
    else:
        rig.remove_hole(hole)
    assert_alike(scenes.render(scene), plain, 0)


def test_an_overridden_hole_takes_its_own_values(library, tmp_path):
    (path, picture), scene = library, fresh()
    holder = fetch(path, "collections", "Holder", link=True)
    scene.collection.children.link(holder)  # Blender 5.3 overrides only what a scene uses
    holder.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    scene.collection.children.unlink(holder)
    assert_alike(scenes.render(scene), picture)
    (hole,) = holes_in(scene)
    rig.configure(hole, {"mass": 2})
    heavy = scenes.render(scene)
    assert_unlike(heavy, picture)
    with pytest.raises(UserError, match="linked"):
        rig.configure(hole, {"disk": "NONE"})
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path / "shot.blend"))
    scene = bpy.context.scene
    assert_alike(scenes.render(scene), heavy)
    assert keys(scene, holes_in(scene)[0]) == []


def test_a_linked_world_is_stood_in_for(scene, tmp_path):
    worlds.show(scene, worlds.nested)
    path, plain = save(tmp_path / "sky.blend"), scenes.render(scene)
    quick(scene)
    lensed = scenes.render(scene)

    scene = fresh()
    linked = scene.world = fetch(path, "worlds", "World", link=True)
    quick(scene)
    assert not wrappers_in(linked)
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path / "shot.blend"))
    scene = bpy.context.scene
    assert_alike(scenes.render(scene), lensed, 0)
    bpy.ops.bh_lensing.remove()
    assert scene.world.library
    assert_alike(scenes.render(scene), plain, 0)


def _second_scene(kind):
    bpy.ops.scene.new(type=kind)
    return bpy.context.scene


@pytest.mark.parametrize("hole_first", [False, True])
def test_a_shared_world_is_lensed_only_where_the_hole_is(scene, hole_first):
    plain, shared = scenes.render(scene), scene.world
    hole = quick(scene) if hole_first else None
    other = _second_scene("EMPTY")
    other.collection.objects.link(scene.camera)
    other.camera, other.world = scene.camera, scene.world
    hole = hole or quick(scene)
    assert_alike(scenes.render(other), plain, 0)
    assert_unlike(scenes.render(scene), plain)
    assert keys(scene, hole) == []

    rig.remove_hole(hole)
    assert_alike(scenes.render(scene), plain, 0)
    assert scene.world == other.world == shared
    assert list(bpy.data.worlds) == [shared]


@pytest.mark.parametrize("kind", ["LINK_COPY", "FULL_COPY"])
def test_a_copied_scene_has_the_same_hole_or_its_own(scene, kind):
    plain, hole = scenes.render(scene), weighty(scene)
    light = scenes.render(scene)
    other = _second_scene(kind)
    (twin,) = holes_in(other)
    rig.configure(twin, {"mass": 2})
    heavy = scenes.render(other)
    assert_unlike(heavy, light)
    assert_alike(scenes.render(scene), heavy if twin == hole else light, 0)
    assert keys(scene, hole) == keys(other, twin) == []
    expected = scenes.render(scene)
    select(twin)
    bpy.ops.object.delete()
    assert_alike(scenes.render(other), plain, 0)
    assert_alike(scenes.render(scene), expected, 0)


@pytest.mark.parametrize("way", ["append", "link"])
def test_a_hole_brings_and_leaves_nothing_of_its_old_scene(scene, way, tmp_path):
    tree = scene.world.node_tree
    background, image = tree.nodes["Background"], tree.nodes.new("ShaderNodeTexEnvironment")
    background.inputs["Strength"].keyframe_insert("default_value")
    image.image = bpy.data.images.new("Sky", 4, 4)
    tree.links.new(image.outputs[0], background.inputs["Color"])
    props.before_camera(scene, props.principled(Alpha=0.3), 1, 2)
    hole = weighty(scene, disk="THIN", quality="DRAFT", lens_objects=True)
    hole.bh_lensing.disk_image = bpy.data.images.new("Mine", 4, 4)
    path, scene = save(tmp_path / "library.blend"), fresh()
    before = set(bpy.data.all_ids)

    getattr(bpy.ops.wm, way)(directory=f"{path}/Object/", filename="Black Hole")
    bpy.context.view_layer.update()
    assert {one.name for one in scene.objects if not role_of(one)} == {"Black Hole", "Camera"}
    bpy.ops.bh_lensing.remove()
    left = set(bpy.data.all_ids) - before - set(bpy.data.libraries)
    assert not any(map(role_of, left))
    # Blender drops linked blocks that nothing uses as it saves.
    assert [one.name for one in left if not one.library] == ["Mine"] * (way == "append")


@pytest.mark.parametrize(("kind", "name"), [("Scene", "Set"), ("Collection", "Holder")])
def test_what_is_appended_beside_a_hole_stays_the_users(scene, kind, name, tmp_path):
    scene.name, holder = "Set", bpy.data.collections.new("Holder")
    scene.collection.children.link(holder)
    props.before_camera(scene, props.principled(Alpha=0.3), 1, 2)
    hole = weighty(scene, lens_objects=True)
    holder.objects.link(hole)
    if kind == "Collection":
        holder.objects.link(scene.objects["Plane"])
    path = save(tmp_path / "library.blend")
    fresh()
    bpy.ops.wm.append(directory=f"{path}/{kind}/", filename=name)
    rig.remove_hole(bpy.data.objects["Black Hole"])
    pane = bpy.data.objects["Plane"]
    assert pane.users_scene and not any(map(role_of, (pane, pane.data, pane.active_material)))
