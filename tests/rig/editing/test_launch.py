"""Launched objects go where their geodesics do, and come back as they were."""

import itertools
import math

import bpy
import numpy as np
import pytest
import scenes
from free_fall import fall
from mathutils import Matrix, Vector

from bh_lensing import rig
from bh_lensing.errors import UserError
from bh_lensing.streams import STDERR, STDOUT, captured

# With no lens there is little to build. A frame is 1 M.
PLAIN = {"lensing": False, "light_delay": 0.0, "disk_speed": 24.0}
AT_300 = 5.45191 * Vector((math.cos(15.84230), math.sin(15.84230), 0))  # 0.85 from 10 M, spin 0.9


def placed(location, data=None, name="Thing"):
    thing = bpy.data.objects.new(name, data)
    thing.location = location
    bpy.context.scene.collection.objects.link(thing)
    return thing


def cube(location, size=1.0):
    bpy.ops.mesh.primitive_cube_add(size=size, location=location)
    return bpy.context.object


def place_on(scene, thing, frame):
    scene.frame_set(frame)
    return thing.matrix_world.translation.copy()


def vertices(thing):
    """In the scene, with those of its instances."""
    found = []
    for one in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = one.parent if one.is_instance else one.object
        if owner.original == thing and one.object.type == "MESH":
            points = np.empty((len(one.object.data.vertices), 3))
            one.object.data.vertices.foreach_get("co", points.ravel())
            matrix = np.array(one.matrix_world)
            found.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(found)


def change(path, **settings):
    for name, value in settings.items():
        path[name] = value
    path.update_tag()


def has_cycles(scene):
    with captured(STDOUT) as out, captured(STDERR) as error:
        placed((0, 0, 0))  # so that Blender looks again
        scene.frame_set(scene.frame_current)
        return "cycle" in out() + error()


def blocks():
    return sorted(one.name for one in bpy.data.all_ids)


def test_every_kind_of_object_follows_its_orbit_with_no_add_on(scene, tmp_path):
    scenes.add(scene, spin=0.9, **PLAIN)
    start, parts = (10, 0, 0), bpy.data.collections.new("Parts")
    parts.objects.link(bpy.data.objects.new("Part", cube(start).data))
    placed(start, bpy.data.curves.new("Text", "FONT")).data.body = "A"
    placed(start, bpy.data.curves.new("Curve", "CURVE"))
    placed(start, bpy.data.cameras.new("Probe"))
    instancer = placed(start)
    instancer.instance_type, instancer.instance_collection = "COLLECTION", parts
    names = [one.name for one in scene.objects if one.location[:] == start]
    child = cube((0, 0, 2))
    child.parent, child.name = placed(start, name="Parent"), "Child"
    bpy.ops.object.select_all(action="SELECT")
    scene.camera.select_set(False)
    assert bpy.ops.bh_lensing.launch(speed=0.85) == {"FINISHED"}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "orbit.blend"))

    with scenes.without_the_add_on():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "orbit.blend"), use_scripts=False)
        scene = bpy.context.scene
        scene.frame_set(301)
        assert len(names) == 5
        for name in *names, "Parent":
            assert (scene.objects[name].matrix_world.translation - AT_300).length < 1e-3
        assert vertices(scene.objects["Child"]).mean(axis=0) == pytest.approx(
            AT_300 + Vector((0, 0, 2)), abs=1e-3
        )


def test_it_follows_the_hole_its_clock_and_its_own_settings(scene):
    hole, thing = scenes.add(scene, spin=0.9, **PLAIN), placed((10, 0, 0))
    thing.keyframe_insert("location", frame=11)
    thing.location.z = 5
    thing.keyframe_insert("location", frame=1)
    scene.frame_set(11)
    (path,) = rig.launch(scene, [thing])
    assert place_on(scene, thing, 1)[:] == (10, 0, 5)  # its own keys, until it is launched
    assert place_on(scene, thing, 311).length == pytest.approx(10)

    change(path, speed=0.85)
    hole.keyframe_insert("location", frame=11)
    hole.location, hole.rotation_euler, hole.scale = (3, 4, 5), (0.4, 0.2, 1), (-2, 2, 2)
    hole.keyframe_insert("location", frame=50)
    rig.configure(hole, {"mass": 0.25, "disk_speed": 12, "disk_time": 200})
    place = place_on(scene, thing, 211)
    assert (place - hole.matrix_world @ (AT_300 * 0.25)).length < 1e-3
    assert np.linalg.norm(vertices(path) - place, axis=1).min() < 0.05

    hole.animation_data_clear()
    hole.matrix_world = Matrix()
    rig.configure(hole, {"mass": 1, "spin": 0})
    change(path, speed=1.2, heading=0.3, tilt=0.5)
    sideways = np.array([0, math.cos(0.5), math.sin(0.5)]) * math.cos(0.3)
    velocity = (sideways - (math.sin(0.3), 0, 0)) * 1.2 / math.sqrt(8)
    expected, _ = fall(0, (10, 0, 0), velocity, 400)
    assert place_on(scene, thing, 411)[:] == pytest.approx(expected, abs=0.01)


def test_it_faces_as_it_is_told(scene):
    scenes.add(scene, **PLAIN)
    ship, camera = placed((20, 0, 0)), placed((20, 0, 0), bpy.data.cameras.new("Probe"))
    ship.rotation_euler, ship.scale = (0.3, 0.2, 0.1), (1, 2, 3)
    own = ship.rotation_euler.to_matrix() @ Matrix.Diagonal(ship.scale)
    paths = rig.launch(scene, [ship, camera])
    outward = np.array([math.cos(1.11803), math.sin(1.11803), 0])
    scene.frame_set(101)
    np.testing.assert_allclose(ship.matrix_world.to_3x3(), own, atol=1e-5)
    for facing, forward in (1, np.cross((0, 0, 1), outward)), (2, -outward):
        for path in paths:
            change(path, facing=facing)
        scene.frame_set(101)
        axes, view = (np.array(one.matrix_world)[:3, :3].T for one in (ship, camera))
        np.testing.assert_allclose([-axes[1] / 2, -view[2]], [forward] * 2, atol=1e-4)
        np.testing.assert_allclose([axes[2] / 3, view[1]], [(0, 0, 1)] * 2, atol=1e-4)


@pytest.mark.parametrize(
    "way", ["operator", "remove the hole", pytest.param("delete", marks=pytest.mark.slow)]
)
def test_taking_it_off_puts_all_back(scene, way):
    thing = cube((10, 0, 0))
    thing.modifiers.new("Bevel", "BEVEL")
    thing.constraints.new("LIMIT_SCALE")
    thing.keyframe_insert("scale", frame=1)
    scene.camera.parent, before = thing, blocks()
    hole = scenes.add(scene, **PLAIN, observer="ORBIT")
    with_hole, shape = blocks(), vertices(thing)
    bpy.ops.bh_lensing.launch(speed=0.5, stretch=1)
    bpy.ops.bh_lensing.launch(speed=0.9, stretch=1)
    assert hole.bh_lensing.observer == "LAUNCHED" and len(thing.modifiers) == 2
    scene.frame_set(50)

    if way == "operator":
        bpy.ops.bh_lensing.remove_launch()
        assert hole.bh_lensing.observer == "ORBIT"
    elif way == "remove the hole":
        rig.remove_hole(hole)
    else:
        bpy.data.objects.remove(hole)
    bpy.context.view_layer.update()
    np.testing.assert_allclose(vertices(thing), shape)
    assert (thing.modifiers.keys(), thing.constraints.keys()) == (["Bevel"], ["Limit Scale"])
    assert not thing.keys() and not thing.animation_data.drivers and thing.animation_data.action
    assert not scene.camera.keys() and scene.camera.animation_data is None
    assert blocks() == (with_hole if way == "operator" else before)


def test_a_duplicate_can_be_taken_off_or_deleted_alone(scene):
    scenes.add(scene, **PLAIN)
    before, thing = len(bpy.data.objects), cube((10, 0, 0))
    rig.launch(scene, [thing])
    twin = thing.copy()
    scene.collection.objects.link(twin)
    rig.remove_launch(scene, [twin])
    assert place_on(scene, twin, 50)[:] == (10, 0, 0) != thing.matrix_world.translation[:]
    assert not twin.modifiers and thing.modifiers
    bpy.data.objects.remove(thing)
    bpy.context.view_layer.update()
    assert len(bpy.data.objects) == before + 1


def test_a_duplicated_path_leaves_the_first_alone_and_a_deleted_one_lets_go(scene):
    scenes.add(scene, **PLAIN)
    thing = cube((10, 0, 0))
    before = blocks()
    (path,) = rig.launch(scene, [thing])
    x, y, _ = place_on(scene, thing, 50)
    path.select_set(True)
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    change(twin["bh_lensing_path"], speed=-1.0)
    bpy.context.view_layer.update()
    assert place_on(scene, thing, 50)[:2] == (x, y) and thing.modifiers
    assert place_on(scene, twin, 50)[:2] == pytest.approx((x, -y), abs=1e-3)

    rig.remove_launch(scene, [twin])
    assert place_on(scene, thing, 50)[:2] == (x, y) and thing.modifiers
    bpy.data.batch_remove([twin.data, twin, path])
    bpy.context.view_layer.update()
    assert place_on(scene, thing, 50)[:] == (10, 0, 0)
    assert not (thing.modifiers or thing.constraints or thing.keys()) and blocks() == before


def test_the_path_of_a_rigid_body_is_in_the_scene(scene):
    scenes.add(scene, **PLAIN)
    thing = cube((10, 0, 0))
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    (path,) = rig.launch(scene, [thing])
    assert path.users_scene and not path.rigid_body


def test_what_cannot_be_is_refused_and_changes_nothing(scene):
    hole, fine, thing = scenes.add(scene, **PLAIN), placed((20, 0, 0), name="A"), placed((0, 0, 0))
    before = blocks()
    for radius, settings, words in [
        (0, {"speed": 0}, "inside the horizon"),
        (1.9, {"speed": 0}, "inside the horizon"),
        (2.9, {}, "no circular orbit"),
        (10, {"speed": 2.9}, "as fast as light.*2.83"),
        (10, {"speed": math.nan}, "speed must be"),
        (10, {"stretch": 2}, "stretch must be"),
        (10, {"sped": 1}, "no 'sped'"),
    ]:
        thing.location.x = radius
        with pytest.raises(UserError, match=words):
            rig.launch(scene, [fine, thing], **settings)
    with pytest.raises(UserError, match="Select the objects"):
        rig.launch(scene, [hole])
    hole.parent = fine
    with pytest.raises(UserError, match="carries a Black Hole"):
        rig.launch(scene, [fine])
    assert blocks() == before and not fine.constraints and not fine.keys()


def test_it_is_drawn_where_the_camera_sees_it_though_that_tracks_it(scene):
    scenes.add(scene, **PLAIN | {"light_delay": 1.0})
    scenes.aim(scene.camera, (0, 0, 40))
    thing = placed((0, 0, 10))
    rig.launch(scene, [thing], speed=0)
    assert place_on(scene, thing, 51).z == pytest.approx(3.325496, abs=1e-3)
    scene.frame_set(1)
    scene.camera.constraints.new("DAMPED_TRACK").target = thing
    bpy.context.view_layer.update()
    assert not has_cycles(scene)
    assert place_on(scene, thing, 41).z == pytest.approx(5.229850, abs=1e-3)
    with scenes.without_the_add_on():
        scene.camera.constraints.new("DAMPED_TRACK").target = scene.objects["Black Hole"]
        scene.objects["Black Hole"].constraints.new("DAMPED_TRACK").target = scene.camera
        assert has_cycles(scene)


def test_a_camera_that_chases_it_keeps_its_distance(scene):
    scenes.add(scene, disk_speed=24.0, lens_objects=True)
    scenes.aim(scene.camera, (20 * math.cos(0.2), -20 * math.sin(0.2), 0))
    ship = placed((20, 0, 0))
    scene.camera.constraints.new("DAMPED_TRACK").target = ship
    rig.launch(scene, [ship, scene.camera])
    assert not has_cycles(scene)
    for frame in 1, 280, 900:
        gap = place_on(scene, ship, frame) - scene.camera.matrix_world.translation
        assert gap.length == pytest.approx(40 * math.sin(0.1), abs=0.02)


def test_dust_is_drawn_out_and_squeezed(scene):
    scenes.add(scene, **PLAIN)
    thing = cube((10, 0, 0))
    (path,) = rig.launch(scene, [thing], speed=0, stretch=1)
    scene.frame_set(1)
    start = vertices(thing)
    assert len(start) > 1000 and np.ptp(start, axis=0) == pytest.approx([1] * 3, abs=1e-4)
    scene.frame_set(36)
    for index in range(0, len(start), len(start) // 6):
        expected, _ = fall(0, start[index], np.zeros(3), 35)
        assert vertices(thing)[index] == pytest.approx(expected, abs=2e-3)
    long, wide, _ = np.ptp(vertices(thing), axis=0)
    assert long > 1.5 and wide < 0.6

    change(path, stretch=0.5)
    scene.frame_set(36)
    assert np.ptp(vertices(thing)[:, 0]) == pytest.approx((1 + long) / 2, rel=0.05)


def test_instances_make_a_stream_round_the_hole(scene):
    scenes.add(scene, **PLAIN)
    swarm = cube((12, 0, 0), 4)
    tree = bpy.data.node_groups.new("Rocks", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "DistributePointsOnFaces", "InstanceOnPoints"
    chain = [
        tree.nodes.new(one)
        for one in ("NodeGroupInput", *(f"GeometryNode{one}" for one in kinds), "NodeGroupOutput")
    ]
    for before, after in itertools.pairwise(chain):
        tree.links.new(before.outputs[0], after.inputs[0])
    tree.links.new(tree.nodes.new("GeometryNodeMeshCube").outputs[0], chain[2].inputs["Instance"])
    swarm.modifiers.new("Rocks", "NODES").node_group = tree
    rig.launch(scene, [swarm], stretch=1)
    scene.frame_set(1500)
    rocks = vertices(swarm).reshape(-1, 8, 3)
    np.testing.assert_allclose(np.ptp(rocks, axis=1), 1, atol=1e-4)
    x, y, _ = rocks.mean(axis=1).T
    assert np.histogram(np.arctan2(y, x), 12, (-math.pi, math.pi))[0].min() > 10


def test_particles_and_a_bevelled_curve_are_stretched_too(scene):
    scenes.add(scene, **PLAIN)
    emitter, grain = scenes.ball((10, 0, 0), 0.5), cube((0, 30, 0), 0.01)
    emitter.modifiers.new("Grains", "PARTICLE_SYSTEM")
    system = emitter.particle_systems[0].settings
    system.count, system.frame_end, system.physics_type = 200, 1, "NO"
    system.render_type, system.instance_object = "OBJECT", grain
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.49, location=(10, 0, 0))
    ring = bpy.context.object
    ring.data.bevel_depth = 0.01
    rig.launch(scene, [emitter, ring], speed=0, stretch=1)
    scene.frame_set(36)
    near, far = (fall(0, (radius, 0, 0), np.zeros(3), 35)[0][0] for radius in (9.5, 10.5))
    grains = vertices(emitter)[len(emitter.data.vertices) :]
    assert len(grains) == 200 * 8
    for points in grains, vertices(ring):
        assert np.ptp(points[:, 0]) == pytest.approx(far - near, rel=0.05)
