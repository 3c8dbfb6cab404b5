"""What the Lens Footage group draws."""

import math

import bpy
import compositing
import numpy as np
import pictures
import pytest
import references
import scenes
from references import angle_between

import bh_lensing
from bh_lensing.rig.generate.compositing.footage import wiring
from bh_lensing.solver.models import light_model, model_choices

AHEAD = np.array([0.0, 0.0, -1.0])
EXACT = light_model({})
BLANK = np.ones((4, 8, 3))


def resize(scene, width, height):
    scene.render.resolution_x, scene.render.resolution_y = width, height


def world_compass(width):
    """Its colour is its direction in the scene, when it is an Environment Texture."""
    right, up, back = np.moveaxis(pictures.compass(width), -1, 0)
    return np.stack([-back, -right, up], -1)


def sky_in(st_map):
    """The scene's directions, from the ST map of a plate that lies as a World."""
    right, up, back = np.moveaxis(pictures.panorama_ray(st_map[..., 0], st_map[..., 1]), -1, 0)
    return np.stack([-back, -right, up], -1)


def test_every_model_bends_as_it_says(scene):
    resize(scene, 90, 60)
    values = {"Distance": 12, "Field of View": math.radians(100), "Position": (0.45, 0.6)}
    compositing.lens(scene, BLANK, values)
    rays = pictures.flat_ray(*pictures.centres(90, 60), 100, 1.5)
    direction = pictures.flat_ray(np.array(0.45), 0.6, 100, 1.5)
    for name in model_choices():
        scene.bh_lensing_footage.model = name
        st_map, model = compositing.output(scene, "ST Map"), light_model({"model": name})
        expected, alpha = pictures.bent(rays, direction, 12, model)
        error = angle_between(pictures.panorama_ray(st_map[..., 0], st_map[..., 1]), expected)
        assert error[alpha > model.critical_angle(np.array(1 / 12)) + 0.01].max() < 3e-3, name


def test_directions_match_the_reference_rays_as_spin_is_keyed(scene):
    resize(scene, 5, 5)
    hole = scenes.add(scene)
    compositing.lens(scene, BLANK)
    scene.camera.data.angle = 1e-3
    rows = references.table("rays")
    for frame, row in enumerate(rows[(rows["captured"] == 1) | (rows["sky_gain"] < 1e3)][::23]):
        hole["spin"] = float(row["spin"])
        hole.keyframe_insert('["spin"]', frame=frame)
        scene.frame_set(frame)
        x, y, z = references.triples(row, "d")
        scene.camera.location = references.triples(row)
        scene.camera.rotation_euler = math.atan2(math.hypot(x, y), -z), 0, math.atan2(-x, y)
        centre = compositing.output(scene, "ST Map")[2, 2]
        assert round(centre[2]) == row["captured"]
        if not row["captured"]:
            error = angle_between(sky_in(centre), references.triples(row, "sky_"))
            assert error < (5e-4 if row["spin"] else 1e-4) * max(1, row["sky_gain"])


@pytest.mark.parametrize("case", ["shifted", "spinning", "panoramic"])
def test_it_agrees_with_cycles_to_half_a_pixel(scene, case):
    resize(scene, *((60, 80) if case == "shifted" else (96, 48)))
    tree, camera = scene.world.node_tree, scene.camera.data
    sky = tree.nodes.new("ShaderNodeTexEnvironment")
    sky.image = compositing.image(world_compass(512) + 1)
    tree.links.new(sky.outputs[0], tree.nodes["Background"].inputs[0])
    hole = scenes.add(scene, spin=0.9 if case == "spinning" else 0.0)
    bpy.ops.bh_lensing.lens_footage(image=sky.image.name)
    # All of this comes after the nodes are built.
    hole.location, hole.rotation_euler, hole["mass"] = (2, 5, 1), (0.3, 0.4, 0), 1.5
    camera.lens, camera.shift_x, camera.shift_y = 28, 0.1, -0.05
    scene.camera.rotation_euler.y += 0.2
    if case == "panoramic":
        camera.type, camera.panorama_type, hole["mass"] = "PANO", "EQUIRECTANGULAR", 4.0
    scenes.pinpoint(scene)
    ours = scenes.render(scene)[..., :3]
    st_map = compositing.output(scene, "ST Map")
    scene.render.use_compositing = False
    cycles = scenes.render(scene)[..., :3]

    shadow = cycles.sum(-1) < 0.1
    assert 50 < shadow.sum() < shadow.size / 2
    assert (st_map[..., 2].round() != shadow).sum() < 5
    step = np.maximum(*(np.linalg.norm(np.gradient(cycles, axis=i), axis=-1) for i in (0, 1)))
    # In its last half row, an Environment Texture blends in the opposite pole.
    lit = (st_map[..., 2] == 0) & ~shadow & (abs(st_map[..., 1] - 0.5) < 0.498)
    assert (angle_between(sky_in(st_map), cycles - 1) / step.clip(1e-9))[lit].max() < 0.1
    smooth = lit & (step < 0.3)
    assert (np.linalg.norm(ours - cycles, axis=-1) / step.clip(1e-9))[smooth].max() < 0.5


def test_the_matte_is_anti_aliased_and_follows_keys(scene):
    resize(scene, 120, 80)
    node = compositing.lens(scene, np.ones((2, 3, 3)))
    for frame, position, distance in (1, (0.5, 0.5), 100), (2, (0.3, 0.6), 30):
        for name, value in ("Position", position), ("Distance", distance):
            node.inputs[name].default_value = value
            node.inputs[name].keyframe_insert("default_value", frame=frame)
    scene.frame_set(1)
    scene.bh_lensing_footage.outside = "MIRROR"  # a rebuild, which must keep the keys
    scene.frame_set(2)
    picture, matte = scenes.render(scene), compositing.output(scene, "Shadow")[..., 0]
    rays = pictures.flat_ray(*pictures.centres(120 * 8, 80 * 8), 60, 1.5)
    alpha = angle_between(rays, pictures.flat_ray(np.array(0.3), 0.6, 60, 1.5))
    expected = (alpha < pictures.shadow_angle(30)).reshape(80, 8, 120, 8).mean((1, 3))
    edge = (expected > 0.2) & (expected < 0.8)
    assert np.abs(matte - expected)[edge].mean() < 0.1  # a hard edge gives 0.35
    assert matte.sum() == pytest.approx(expected.sum(), rel=0.01)
    assert np.allclose(picture[..., 0], 1 - matte, atol=1e-4)
    assert np.allclose(picture[..., 3], 1, atol=1e-4)


def test_squeezed_rings_are_filtered(scene):
    resize(scene, 400, 200)
    compositing.lens(scene, pictures.chequers(400, 200), {"Distance": 12})
    alpha = angle_between(pictures.compass(400), AHEAD)
    assert np.abs(scenes.render(scene)[(alpha > 0.44) & (alpha < 0.48), 0] - 0.5).max() < 0.03


@pytest.mark.parametrize(("size", "percentage"), [((37, 23), 100), ((111, 70), 33)])
def test_far_from_the_hole_the_plate_stays_sharp(scene, size, percentage):
    resize(scene, *size)
    scene.render.resolution_percentage = percentage
    width, height = (side * percentage // 100 for side in size)
    plate = np.random.default_rng(0).random((height, width, 4))
    compositing.lens(scene, plate, {"Distance": 1e8, "Position": (9, 9)})
    assert np.abs(scenes.render(scene) - plate).max() < 1e-3


def test_a_panorama_has_no_seam(scene):
    resize(scene, 256, 128)
    compositing.lens(scene, pictures.compass(512), {"Distance": 12, "Position": (0.02, 0.9)})
    rays, direction = pictures.compass(256).astype(float), pictures.panorama_ray(0.02, 0.9)
    expected, alpha = pictures.bent(rays, direction, 12, EXACT)
    assert np.abs(scenes.render(scene)[..., :3] - expected)[alpha > 0.6].max() < 0.01


def test_rays_that_leave_a_flat_plate(scene):
    resize(scene, 200, 200)
    x, y = pictures.centres(200, 200)
    values = {"Distance": 30, "Field of View": math.radians(40)}
    fallback = compositing.image(pictures.compass(128)).name
    compositing.lens(scene, np.stack([x, y, 0 * x], -1), values, fallback=fallback)
    sky, alpha = pictures.bent(pictures.flat_ray(x, y, 40, 1), AHEAD, 30, EXACT)
    clear = alpha > pictures.shadow_angle(30) * 1.04
    across = sky[..., :2] / -sky[..., 2:] / (2 * np.tan(np.radians(20)))
    reach, behind = np.abs(across).max(-1), clear & (sky[..., 2] > 0.1) & (sky[..., 2] < 0.98)
    on, off = (clear & (sky[..., 2] < 0) & (abs(reach - mid) < 0.2) for mid in (0.2, 0.8))
    assert min(on.sum(), off.sum(), behind.sum()) > 300
    held = {"CLAMP": across / (2 * reach[..., None]), "MIRROR": 2 * across.clip(-0.5, 0.5) - across}
    for outside in "PANORAMA", "TRANSPARENT", "CLAMP", "MIRROR":
        scene.bh_lensing_footage.outside = outside
        picture = scenes.render(scene)
        assert np.abs(picture[on][:, :2] - 0.5 - across[on]).max() < 0.005
        if outside in held:
            assert np.abs(picture[off][:, :2] - 0.5 - held[outside][off]).max() < 0.03
            assert np.abs(picture[behind][:, :2] - 0.5).max(-1).min() > 0.45  # only its edge
        elif outside == "PANORAMA":
            assert np.abs(picture[..., :3] - sky)[off | behind].max() < 0.05
        else:
            assert np.abs(picture[off | behind]).max() < 1e-5
        assert picture[100, 100].tolist() == [0, 0, 0, 1]


def test_a_hole_in_the_frame_spins(scene):
    resize(scene, 200, 41)
    marks = references.table("landmarks")
    marks = marks[marks["spin"] == 0.9][0]
    values = {"Distance": 1e4, "Field of View": 20 / 1e4, "Spin": 0.9, "Roll": math.pi}
    compositing.lens(scene, np.ones((3, 3, 3)), values, model="KERR")
    shadow = compositing.output(scene, "Shadow")[20, :, 0]
    assert shadow[100:].sum() / 10 == pytest.approx(abs(marks["shadow_pro"]), abs=0.06)
    assert shadow[:100].sum() / 10 == pytest.approx(abs(marks["shadow_retro"]), abs=0.06)


def test_the_disk_is_laid_over_the_footage(scene):
    resize(scene, 48, 28)
    scenes.flat_sky(scene, (0, 1, 0))
    scenes.add(scene, disk="THIN", disk_outer=12.0)
    compositing.lens(scene, np.tile([0, 0, 1.0], (28, 48, 1)), disk=True)
    picture = scenes.render(scene)
    assert picture[0, 0] == pytest.approx([0, 0, 1, 1], abs=1e-4)
    assert (picture[..., 0] > 0.3).sum() > 30
    scene.bh_lensing_footage.disk = False
    assert scenes.render(scene)[..., :2].max() == 0
    assert not scene.render.film_transparent


def test_the_st_map_is_saved_in_full_precision(scene, tmp_path):
    compositing.lens(scene, np.ones((9, 16, 3)), {"Distance": 40}, outside="TRANSPARENT")
    bpy.ops.bh_lensing.save_st_map(filepath=str(tmp_path / "é {x}" / "st_##.exr"))
    scene.frame_set(7)
    drawn = compositing.output(scene, "ST Map")
    assert np.array_equal(scenes.read(tmp_path / "é {x}" / "st_07.exr"), drawn)
    assert not np.array_equal(drawn, drawn.astype(np.float16))


def test_a_movie_clip_plays(scene, tmp_path):
    resize(scene, 32, 24)
    (colour, _) = compositing.users_tree(scene, "CompositorNodeRGB")
    for frame, value in (1, 0.0), (2, 1.0):
        colour.outputs[0].default_value = (value, value, value, 1)
        colour.outputs[0].keyframe_insert("default_value", frame=frame)
    scene.frame_end, scene.view_settings.view_transform = 2, "Standard"
    scene.render.image_settings.media_type = "VIDEO"
    scene.render.filepath = str(tmp_path / "clip")
    bpy.ops.render.render(animation=True)
    bpy.ops.bh_lensing.lens_footage(filepath=str(next(tmp_path.iterdir())))
    colour.id_data.nodes.remove(colour)
    wiring.footage_node(scene).inputs["Distance"].default_value = 30
    for frame in 1, 2:
        scene.frame_set(frame)
        picture = scenes.render(scene)[..., 0]
        assert (picture[0, 0], picture[12, 16]) == pytest.approx((frame - 1, 0), abs=0.05)


def test_it_renders_the_same_with_no_add_on_and_no_scripts(scene, tmp_path):
    hole = scenes.add(scene, spin=-0.5)
    compositing.lens(scene, world_compass(64))
    for frame, x in (1, 0), (5, 8):
        hole.location.x = x
        hole.keyframe_insert("location", frame=frame)
    scene.frame_set(5)
    expected = scenes.render(scene)
    scene.frame_set(1)
    assert np.abs(scenes.render(scene) - expected).max() > 0.5
    hole["spin"] = 0.0
    hole.update_tag()
    bpy.context.view_layer.update()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bh_lensing.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"), use_scripts=False)
    bpy.data.objects["Black Hole"]["spin"] = -0.5
    bpy.data.objects["Black Hole"].update_tag()
    bpy.context.scene.frame_set(5)
    assert np.array_equal(scenes.render(bpy.context.scene), expected)


@pytest.mark.parametrize(
    "settings",
    [
        {"observer": "ORBIT", "spin": 0.9, "sky_blueshift": 1.0},
        {"observer": "FALL", "radiometry": "VISIBLE", "observer_colour": 0.5},
    ],
    ids=["orbiting", "falling"],
)
def test_footage_is_tinted_as_the_sky_is(scene, settings):
    resize(scene, 24, 12)
    scenes.flat_sky(scene, (1, 1, 1))
    scenes.frame_hole(scene, 8, 20, 150)
    scenes.pinpoint(scene)
    scenes.add(scene, **settings)
    sky = scenes.render(scene)[..., :3]
    compositing.lens(scene, BLANK)
    tinted = scenes.render(scene)[..., :3]
    scene.bh_lensing_footage.tint = False
    plain = scenes.render(scene)[..., :3]
    lit = (plain > 0.999).all(axis=-1)
    assert lit.mean() > 0.7 and plain.max() < 1.001 and sky[lit].max() > 1.5 * sky[lit].min()
    assert tinted[lit] == pytest.approx(sky[lit], rel=0.01)
