"""What lies beyond a pane, a cut-out or fog is lensed as it is without them."""

import math

import bpy
import numpy as np
import props
import pytest
import scenes

CLEAR = {
    "cut-out": lambda: props.principled(Alpha=0),
    "glass": lambda: props.shaded_by("ShaderNodeBsdfRefraction", IOR=1.0001, Roughness=0),
    "rough glass": lambda: props.shaded_by("ShaderNodeBsdfRefraction", IOR=1.0001, Roughness=0.05),
    "fog": lambda: props.fog(1e-5),
}


@pytest.fixture
def scene(scene):
    scene.render.resolution_x, scene.render.resolution_y = 64, 36
    scenes.compass_sky(scene)
    scenes.pinpoint(scene)
    return scene


def differences(picture, other):
    return np.abs(picture - other)[..., :3].max(axis=-1)


def test_a_moon_beyond_anything_clear(scene):
    scenes.add(scene, lens_objects=True)
    props.moon((4, 0, 0))
    expected = scenes.render(scene)
    assert (expected[..., 0] > 3).mean() > 0.02
    # Within a fiftieth of the shadow's edge, the lens magnifies the least error without limit.
    impact = np.linalg.norm(np.cross(scene.camera.location, scenes.pixel_views(scene)), axis=-1)
    is_steady = abs(impact / math.sqrt(27 * (1 - 2 / 40)) - 1) > 0.02
    cases = [
        ("rough glass", 1, 2, 0.01),
        ("glass", 20, 60, 0),
        ("cut-out", 6, 200, 0),
        ("fog", 12, 30, 10),
        ("fog", 0, 20, 20),
        ("fog", 0, 400, 400),
    ]
    for kind, *placing in cases:
        thing = props.before_camera(scene, CLEAR[kind](), *placing)
        assert differences(scenes.render(scene), expected)[is_steady].max() < 0.01, (kind, placing)
        bpy.data.objects.remove(thing)


def _by_set_material(scene, pane):
    tree = bpy.data.node_groups.new("Glazing", "GeometryNodeTree")
    for side, kind in ("INPUT", "Geometry"), ("INPUT", "Material"), ("OUTPUT", "Geometry"):
        tree.interface.new_socket(kind, in_out=side, socket_type=f"NodeSocket{kind}")
    kinds = "NodeGroupInput", "GeometryNodeSetMaterial", "NodeGroupOutput"
    given, painter, result = map(tree.nodes.new, kinds)
    for name in "Geometry", "Material":
        tree.links.new(given.outputs[name], painter.inputs[name])
    tree.links.new(painter.outputs[0], result.inputs[0])
    modifier = pane.modifiers.new("Glazing", "NODES")
    modifier.node_group = tree
    material = getattr(modifier.properties.inputs, given.outputs["Material"].identifier)
    material.value = pane.data.materials.pop()


def _on_a_vertex(scene, pane):
    placed, mesh = pane.matrix_world.copy(), bpy.data.meshes.new("Scatter")
    mesh.from_pydata([placed.translation], [], [])
    pane.parent = bpy.data.objects.new("Scatter", mesh)
    scene.collection.objects.link(pane.parent)
    placed.translation = (0, 0, 0)
    pane.matrix_world, pane.parent.instance_type = placed, "VERTS"


def _with_an_atmosphere_under_one_root(scene, pane):
    air = scenes.ball((6, 20, -2.3), 3.4, CLEAR["cut-out"]())
    bpy.ops.object.empty_add()
    scene.camera.parent = air.parent = bpy.context.object


@pytest.mark.parametrize(
    "arrange", [_by_set_material, props.also(_on_a_vertex), _with_an_atmosphere_under_one_root]
)
def test_a_pane_is_found_however_it_is_made(scene, arrange):
    scenes.add(scene, lens_objects=True)
    props.moon((4, 0, 0))
    expected = scenes.render(scene)[..., 0] > 3
    pane = props.before_camera(scene, CLEAR["cut-out"](), 0.5, 2)
    bpy.context.view_layer.update()
    arrange(scene, pane)
    bpy.context.view_layer.update()
    assert ((scenes.render(scene)[..., 0] > 3) != expected).sum() < 0.1 * expected.sum()


def test_a_stations_many_windows(scene):
    scenes.add(scene, lens_objects=True)
    props.moon((4, 0, 0))
    expected = scenes.render(scene)
    first = props.before_camera(scene, CLEAR["cut-out"](), 12, 0.25)
    for index in range(400):
        window, turn, radius = first.copy(), index * 2.4, 0.16 * math.sqrt(index)
        window.location = radius * math.cos(turn), radius * math.sin(turn), -12 + 0.1 * radius**2
        scene.collection.objects.link(window)
    bpy.context.view_layer.update()
    assert np.mean(differences(scenes.render(scene), expected) > 0.03) < 0.01


def test_a_far_pane_changes_neither_the_stars_nor_the_light(scene):
    """The pane is redshifted, and the sky and the gas are not, as in the film looks."""
    dials = {"object_redshift": 1, "sky_blueshift": 0, "gravitational_redshift": 0}
    looks = {"sky": "BOTH", "star_brightness": 30, "disk": "THIN", "disk_turbulence": 0}
    scenes.add(scene, lens_objects=True, disk_lighting=0, **dials, **looks)
    expected = scenes.render(scene)[..., :3]
    props.before_camera(scene, CLEAR["cut-out"](), 20, 28)
    seen = scenes.render(scene)[..., :3]
    assert seen.mean((0, 1)) == pytest.approx(expected.mean((0, 1)), rel=0.01)
    assert np.mean(differences(seen, expected) > 0.05 * expected.max(axis=-1)) < 0.03


def test_a_cockpit_falls_with_its_camera(scene):
    scenes.add(scene, lens_objects=True, observer="FALL")
    props.moon((4, 0, 0))
    scenes.frame_hole(scene, 10, 6.5, 90)
    expected = scenes.render(scene)
    props.before_camera(scene, CLEAR["glass"](), 0.2, 0.5)
    assert np.mean(differences(scenes.render(scene), expected) > 0.03) < 0.005


@props.thorough
def test_a_binary_from_a_cockpit(scene):
    for place in (-4, 4):
        scenes.add(scene, lens_objects=True).location.x = place
    props.moon((4, 0, 0))
    expected = scenes.render(scene)
    props.before_camera(scene, CLEAR["glass"](), 2, 3)
    assert np.mean(differences(scenes.render(scene), expected) > 0.03) < 0.01


@props.thorough
def test_fog_round_the_camera_dims_the_view(scene):
    scenes.add(scene, lens_objects=True)
    scene.cycles.samples, scene.camera.data.angle = 4, math.radians(30)
    clear = scenes.render(scene)[..., :3].mean()
    props.before_camera(scene, props.fog(0.1), 0, 10, 10)
    assert scenes.render(scene)[..., :3].mean() / clear == pytest.approx(math.exp(-0.5), rel=0.04)


def test_world_fog_veils_the_gas_as_it_does_a_ball_in_its_place(scene):
    scene.world.node_tree.links.clear()
    hole = scenes.add(scene, lens_objects=True, disk="THIN", disk_turbulence=0, disk_lighting=0)
    scenes.frame_hole(scene, 200, 30, 12)
    scene.cycles.samples = 8

    def dimming():
        mist.inputs["Density"].default_value = 0.005
        veiled = scenes.render(scene)[..., :3].mean()
        mist.inputs["Density"].default_value = 0
        return veiled / scenes.render(scene)[..., :3].mean()

    mist = props.absorbing(scene.world, 0)
    of_gas = dimming()
    bpy.data.objects.remove(hole)
    scenes.ball((0, 0, 0), 10, scenes.glowing(props.RED))
    assert of_gas < 0.4 and of_gas == pytest.approx(dimming(), rel=0.05)


@pytest.mark.parametrize("lens_objects", [props.also(False), True])
def test_the_foreground_is_laid_over_the_picture_unbent(scene, lens_objects):
    plain = scenes.render(scene)[..., :3]
    hole = scenes.add(scene, lens_objects=lens_objects, disk="THIN", disk_lighting=0)
    lensed = scenes.render(scene)[..., :3]
    gas = scenes.render_pass(scene, "bh_gas")
    scene.view_layers[0].aovs.remove(scene.view_layers[0].aovs[0])
    hole["sky_foreground"] = 0.7
    hole.update_tag()
    expected = 0.7 * plain + 0.3 * (lensed - gas) + gas
    assert gas.max() > 1
    assert scenes.render(scene)[..., :3] == pytest.approx(expected, abs=2e-3)


def test_a_sky_textures_sun_is_in_the_foreground(scene):
    tree = scene.world.node_tree
    sky = tree.nodes.new("ShaderNodeTexSky")
    sky.sun_elevation, sky.sun_size = 0.1, 0.06
    tree.links.new(sky.outputs[0], tree.nodes["Background"].inputs["Color"])
    plain = scenes.render(scene)[..., 0]
    scenes.add(scene, lens_objects=True, sky_foreground=1)
    assert plain.max() > 50 * np.median(plain)
    assert scenes.render(scene)[..., 0].max() == pytest.approx(plain.max(), rel=0.05)
