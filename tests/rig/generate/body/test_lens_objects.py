"""Objects seen through the lens, against the reference and against geometry."""

import math

import bpy
import geodesics
import numpy as np
import pytest
import scenes
from references import rays, triples

RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def lens(scene, **settings):
    scenes.pinpoint(scene)
    scene.camera.data.clip_end = 1e4
    return scenes.add(scene, lens_objects=True, **settings)


def charted_plane(size=4000.0, scale=1.0):
    """In z = 0. Its colour is (x, y, 1) in M, which Cycles lets be negative."""
    material = scenes.glowing((0, 0, 0))
    tree = material.node_tree
    mapping = tree.nodes.new("ShaderNodeMapping")
    mapping.inputs["Scale"].default_value = (1 / scale,) * 3
    mapping.inputs["Location"].default_value = (0, 0, 1)
    tree.links.new(tree.nodes.new("ShaderNodeNewGeometry").outputs["Position"], mapping.inputs[0])
    tree.links.new(mapping.outputs[0], tree.nodes["Emission"].inputs["Color"])
    bpy.ops.mesh.primitive_plane_add(size=size * scale)
    bpy.context.object.data.materials.append(material)


def plane_errors(scene, spin=0.0, scale=1.0, views=None):
    """Of each pixel whose ray meets the plane outside r = 3, as a share of that radius."""
    seen = scenes.render(scene)[..., :3].reshape(-1, 3)
    origin = np.array(scene.camera.matrix_world.translation) / scale
    views = scenes.pixel_views(scene) if views is None else views
    true = geodesics.trace(spin, origin, views.reshape(-1, 3), crossings=1)
    radius, azimuth = true.radius[0], true.azimuth[0]
    met = (radius > 3) & (radius < 500)
    assert met.sum() > len(met) / 4
    expected = radius * np.stack([np.cos(azimuth), np.sin(azimuth)])
    return (np.linalg.norm(seen[:, :2] - expected.T, axis=1) / radius)[met]


def share_of(picture, colour):
    return float(np.mean(picture[..., :3] @ colour))


@pytest.mark.parametrize("spin", [0.0, 0.9])
def test_reference_rays_meet_a_plane_within_one_percent(scene, spin):
    lens(scene, spin=spin)
    charted_plane()
    scene.render.resolution_x = scene.render.resolution_y = 5
    scene.render.use_persistent_data = True
    scene.camera.data.lens, scene.camera.data.clip_start = 5000, 0.01
    rows = rays(spin)
    rows = rows[(rows["r1"] > 3) & (rows["r1"] < 1500) & (abs(rows["z"]) > 0.05)]
    assert len(rows) > 20
    for row in rows[:: 1 if spin == 0 else 3]:
        origin = triples(row)
        scenes.aim(scene.camera, origin, origin + 1000 * triples(row, "d"))
        expected = row["r1"] * np.array([math.cos(row["phi1"]), math.sin(row["phi1"])])
        assert np.linalg.norm(scenes.render(scene)[2, 2, :2] - expected) < 0.01 * row["r1"], row


@pytest.mark.parametrize("quality", ["DRAFT", "PREVIEW", "FINAL"])
def test_a_whole_frame_meets_the_plane_with_no_steps(scene, quality):
    lens(scene, quality=quality)
    charted_plane()
    scene.render.resolution_x, scene.render.resolution_y = 64, 48
    for distance, elevation, field in ((40, 10, 50), (120, 30, 9), (8, 60, 120)):
        scenes.frame_hole(scene, distance, elevation, field)
        assert plane_errors(scene).max() < 0.01


@pytest.mark.parametrize("scale", [0.01, 100.0])
@pytest.mark.parametrize("clip_start", [1e-4, 3.0])
def test_any_scale_and_clip_start(scene, scale, clip_start):
    lens(scene).scale = (scale,) * 3
    charted_plane(scale=scale)
    scenes.frame_hole(scene, 40 * scale, 20)
    scene.camera.data.clip_start, scene.camera.data.clip_end = clip_start * scale, 1e4 * scale
    assert plane_errors(scene, scale=scale).max() < 0.01


def test_it_follows_markers_and_parented_cameras(scene):
    lens(scene)
    charted_plane()
    crane = bpy.data.objects.new("Crane", None)
    other = bpy.data.objects.new("Other", bpy.data.cameras.new("Other"))
    for thing in (crane, other):
        scene.collection.objects.link(thing)
    other.parent, other.data.lens, other.data.clip_start = crane, 18, 2.0
    scenes.aim(other, (20, 0, 12))
    crane.keyframe_insert("rotation_euler", frame=1)
    crane.rotation_euler.z = 2.0
    crane.keyframe_insert("rotation_euler", frame=9)
    for frame, camera in ((1, scene.camera), (5, other)):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    for frame in (1, 6):
        scene.frame_set(frame)
        assert plane_errors(scene).max() < 0.01
    assert scene.camera == other


def test_panorama(scene):
    lens(scene)
    charted_plane()
    scenes.frame_hole(scene, 12, 30)
    scene.camera.data.type, scene.camera.data.panorama_type = "PANO", "EQUIRECTANGULAR"
    around, up = np.meshgrid(
        (np.arange(32) - 15.5) / 16 * np.pi, (np.arange(18) - 8.5) / 18 * np.pi
    )
    views = np.stack([np.sin(around) * np.cos(up), np.sin(up), -np.cos(around) * np.cos(up)], -1)
    views = views @ np.array(scene.camera.matrix_world.to_3x3()).T
    assert plane_errors(scene, views=views).max() < 0.01


@pytest.mark.parametrize("blur", ["focus", "motion"])
def test_no_blurred_ray_slips_past_the_lens(scene, blur):
    """One that did would see the ball that the shadow hides."""
    lens(scene)
    scenes.ball((0, 30, 0), 3, scenes.glowing(RED))
    scenes.frame_hole(scene, 40, 0, 4)
    scene.cycles.samples = 16
    if blur == "focus":
        dof = scene.camera.data.dof
        dof.use_dof, dof.focus_distance, dof.aperture_fstop = True, 40, 0.2
    else:
        scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1.0
        for frame, position in enumerate([(-3, -50, 0), (0, -40, 0), (3, -33, 1)]):
            scenes.aim(scene.camera, position)
            for path in ("location", "rotation_euler"):
                scene.camera.keyframe_insert(path, frame=frame)
        scene.frame_set(1)
    assert scenes.render(scene)[..., :3].max() == 0


def fur(scene):
    hair = bpy.data.hair_curves.new("Fur")
    hair.add_curves([2] * 24)
    ends = [(x, 10 + x % 1.3, z) for x in np.linspace(-12, 12, 24) for z in (-9, 9)]
    hair.attributes["position"].data.foreach_set("vector", np.ravel(ends))
    hair.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [0.03] * 48)
    hair.materials.append(scenes.glowing(RED))
    scene.collection.objects.link(bpy.data.objects.new("Fur", hair))


@pytest.mark.parametrize(
    ("holes", "settings"),
    [
        (1, {}),
        (2, {}),
        pytest.param(1, {"spin": 0.9}, marks=pytest.mark.slow),
        pytest.param(1, {"backend": "OSL"}, marks=scenes.needs_osl),
    ],
)
def test_ribbons_of_hair_cover_as_much_as_round_strands(scene, holes, settings):
    fur(scene)
    for index in range(holes):
        scene.cursor.location.x = 9 * index
        lens(scene, **settings)
    scene.render.resolution_x, scene.render.resolution_y = 192, 108
    cover = {}
    for shape in ("THICK", "RIBBONS"):
        scene.cycles_curves.shape = shape
        cover[shape] = share_of(scenes.render(scene), RED)
    assert cover["THICK"] > 0.005
    assert cover["RIBBONS"] == pytest.approx(cover["THICK"], rel=0.1)


def behind(kind):
    """Something of radius about 2, at the origin."""
    material = scenes.glowing(RED)
    if kind == "curve":
        bpy.ops.curve.primitive_bezier_circle_add(radius=1, rotation=(math.pi / 2, 0, 0))
        bpy.context.object.data.bevel_depth = 1.0
        bpy.context.object.data.materials.append(material)
        return bpy.context.object
    if kind == "points":
        cloud = bpy.data.pointclouds.new("Cloud")
        cloud.resize(1)
        cloud.attributes.new("radius", "FLOAT", "POINT").data[0].value = 2.0
        cloud.materials.append(material)
        thing = bpy.data.objects.new("Cloud", cloud)
        bpy.context.scene.collection.objects.link(thing)
        return thing
    ball = scenes.ball((0, 0, 0), 2, material)
    if kind == "instance":
        bpy.context.scene.collection.objects.unlink(ball)
        bpy.ops.object.empty_add()
        bpy.context.object.instance_type = "COLLECTION"
        bpy.context.object.instance_collection = bpy.data.collections.new("Kit")
        bpy.context.object.instance_collection.objects.link(ball)
    return bpy.context.object


@pytest.mark.parametrize("kind", ["mesh", "curve", "instance", "points"])
def test_what_lies_behind_becomes_a_ring_of_the_same_brightness(scene, kind):
    lens(scene)
    behind(kind).location = (0, 100, 0)
    scenes.frame_hole(scene, 40, 0, 60)
    scene.render.resolution_x = scene.render.resolution_y = 96
    red, views = scenes.render(scene)[..., 0], scenes.pixel_views(scene)
    assert set(np.unique(red.round(4))) == {0, 1}
    lit = views[red > 0.5]
    assert len(set(np.floor(np.arctan2(lit[:, 2], lit[:, 0]) * 6 / np.pi))) == 12
    # Turned about the axis into the plane z = 0, each ray must cross it near the object.
    sine = np.hypot(lit[:, 0], lit[:, 2])
    outer = sine > np.median(sine) * 0.8
    turned = np.stack([0 * sine, sine, -lit[:, 1]], axis=1)[outer]
    tipped = geodesics.trace(0.0, (0, 0, 40), turned, crossings=0).sky
    # Seen from 100 M, a ray that leaves at this angle to the axis has b / 100 of it.
    impact = 40 * sine[outer] / math.sqrt(1 - 2 / 40)
    assert np.abs(np.abs(tipped[:, 1]) * 100 - impact).max() < 2.2


def test_an_object_beside_the_axis_has_two_images(scene):
    lens(scene)
    scenes.ball((8, 25, 0), 2.5, scenes.glowing(RED))
    scenes.frame_hole(scene, 40, 0, 60)
    scene.render.resolution_x, scene.render.resolution_y = 96, 48
    red = scenes.render(scene)[..., 0]
    assert red[:, 48:].sum() > 2 * red[:, :48].sum() > 4


def test_depth_order(scene):
    glow = {"disk_colour": "RAMP", "ramp": ((0, GREEN),), "disk_turbulence": 0, "disk_density": 500}
    lens(scene, disk="VOLUME", disk_lighting=0, disk_thickness=0.01, **glow)
    ball = scenes.ball((0, 0, 0), 1.5, scenes.glowing(RED))
    scenes.aim(scene.camera, (10, 0, 40), (10, 0, 0))
    scene.camera.data.angle = math.radians(1)

    def seen(height):
        ball.location = (9.3, 0, height)
        picture = scenes.render(scene)
        return round(share_of(picture, RED), 2), share_of(picture, GREEN) > 0.01

    assert seen(4) == (1, False)
    assert seen(-4) == (0, True)
    assert seen(0) == (1, False)  # half sunk in the gas


def test_thin_gas_veils_an_object_by_its_optical_depth(scene):
    hole = lens(scene, disk="THIN", disk_brightness=0, disk_turbulence=0, disk_outer=400)
    scenes.ball((30, 0, -12), 9, scenes.glowing(RED))
    scenes.aim(scene.camera, (30, 0, 20), (30, 0, 0))
    scene.camera.data.angle, scene.cycles.samples = math.radians(1), 16
    for depth in (0.3, 1.5):
        hole["disk_density"] = depth
        hole.update_tag()
        assert share_of(scenes.render(scene), RED) == pytest.approx(math.exp(-depth), rel=0.03)


@pytest.mark.parametrize("kind", ["ShaderNodeBsdfTransparent", "ShaderNodeBsdfRefraction"])
def test_the_lensed_sky_shows_through_a_clear_object(scene, kind):
    scenes.compass_sky(scene)
    lens(scene)
    expected = scenes.render(scene)
    material = bpy.data.materials.new("Clear")
    clear = material.node_tree.nodes.new(kind)
    if "IOR" in clear.inputs:
        clear.inputs["IOR"].default_value = 1.0001
    material.node_tree.links.new(
        clear.outputs[0], material.node_tree.nodes["Material Output"].inputs[0]
    )
    bpy.ops.mesh.primitive_plane_add(size=60, location=(0, -20, 0), rotation=(math.pi / 2, 0, 0))
    bpy.context.object.data.materials.append(material)
    assert np.quantile(abs(scenes.render(scene) - expected).max(axis=-1), 0.9) < 0.02


def test_a_white_world_lights_a_far_object_as_with_no_hole(scene):
    scenes.flat_sky(scene, (1, 1, 1))
    scenes.ball((0, -30, 3.4), 4)
    scene.camera.data.angle, scene.cycles.samples = math.radians(20), 8
    before = scenes.render(scene)[..., :3].mean()
    lens(scene)
    assert scenes.render(scene)[..., :3].mean() == pytest.approx(before, rel=0.01)


def test_data_passes_line_up(scene):
    lens(scene)
    material = bpy.data.materials.new("Lit")
    surface = material.node_tree.nodes["Principled BSDF"].inputs
    surface["Emission Color"].default_value, surface["Emission Strength"].default_value = (
        (*RED, 1),
        1,
    )
    scenes.ball((3, 25, 0), 5, material).pass_index = 7
    layer = scene.view_layers[0]
    layer.use_pass_z = layer.use_pass_normal = layer.use_pass_object_index = True
    layer.use_pass_cryptomatte_object = layer.cycles.denoising_store_passes = True
    scenes.frame_hole(scene, 40, 0, 60)
    scene.render.resolution_x, scene.render.resolution_y = 48, 48
    scenes.flat_sky(scene, BLUE)
    picture = scenes.render(scene)
    ball = picture[..., 0] > 0.5
    sky = (picture[..., 2] > 0.5) & ~ball
    shadow = ~ball & ~sky
    assert min(ball.sum(), sky.sum(), shadow.sum()) > 30

    depth = scenes.render_pass(scene, "Depth")[..., 0]
    assert (abs(depth[ball] - 65) < 5.01).all() and (depth[sky] > 1e3).all()
    assert depth[shadow] == pytest.approx(40, abs=0.1)
    assert ((scenes.render_pass(scene, "Object Index")[..., 0] == 7) == ball).all()
    for name in ("Normal", "Denoising Normal"):
        normal = np.linalg.norm(scenes.render_pass(scene, name), axis=-1)
        assert (normal[ball] > 0.99).all() and (normal[sky] < 0.01).all()
    matte = scenes.render_pass(scene, "CryptoObject00")[..., 0]
    assert len(set(matte[ball])) == 1 and not set(matte[ball]) & set(matte[~ball])


def test_transparent_film_keeps_the_disk_and_the_shadow(scene):
    lens(scene, disk="THIN", disk_lighting=0)
    scene.cycles.samples = 16
    on_black = scenes.render(scene)
    scenes.flat_sky(scene, (1, 1, 1))
    on_white = scenes.render(scene)
    scene.render.film_transparent = True
    clear = scenes.render(scene)
    assert clear[..., :3] == pytest.approx(on_black[..., :3], abs=1e-4)
    assert 1 - clear[..., 3] == pytest.approx((on_white - on_black)[..., 1], abs=0.07)
    assert (clear[0, 0, 3], clear[11, 16, 3]) == (0, 1)
