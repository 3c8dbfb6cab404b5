"""The wormhole as it is rendered: both skies, objects, footage, a flight, and what is refused."""

import math
from pathlib import Path

import bpy
import compositing
import numpy as np
import pictures
import pytest
import scenes
import stack
import wormholes
from props import RED, also, thorough
from references import angle_between
from rigs import contents, keys
from scipy import ndimage
from scipy.optimize import brentq
from sightlines import ORIGIN, VIEW

from bh_lensing import rig
from bh_lensing.errors import UserError
from bh_lensing.expr import constant
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.optics.spacetime.path import Sight
from bh_lensing.rig.editing.shots import add_shot
from bh_lensing.rig.model.spacetimes import chosen_spacetime

X, Y, Z = np.eye(3)
FAR = 4.0  # added to the far sky's colours, to tell them from the near sky's
ENGINES = pytest.mark.parametrize("engine", ["CYCLES", also("BLENDER_EEVEE")])


def compass(width=1024):
    """Its colour is (direction + 1) / 2, when it is an Environment Texture."""
    right, up, back = np.moveaxis(pictures.compass(width), -1, 0)
    return (np.stack([-back, -right, up], -1) + 1) / 2


def wormhole(scene, far=None, **settings):
    hole = scenes.add(scene, **{"model": "WORMHOLE"} | settings)
    if far is not None:
        hole.bh_lensing.far_sky = compositing.image(far, "Far")
    return hole


def skies_in(picture):
    """Which side each pixel shows, and in which direction."""
    is_near = picture[..., 0] < FAR / 2
    return is_near, 2 * (picture[..., :3] - FAR * ~is_near[..., None]) - 1


def along_the_table(scene):
    """A row of pixels 0.01 rad apart, whose first looks at the centre. Gives the table's own."""
    scene.render.resolution_x, scene.render.resolution_y = 104, 5
    scenes.aim(scene.camera, -Y * wormholes.CAMERA)
    lens = scene.camera.data
    lens.type, lens.panorama_type = "PANO", "EQUIRECTANGULAR"
    lens.longitude_min, lens.longitude_max = -0.005, 1.035
    lens.latitude_min, lens.latitude_max = -0.025, 0.025
    scene.cycles.filter_width = 0.01
    return 2, np.round(wormholes.VIEWS * 100).astype(int)


@pytest.mark.parametrize("lens_objects", [False, also(True)])
def test_cycles_shows_the_published_directions_on_both_sides(scene, lens_objects):
    scenes.compass_sky(scene)
    scenes.ball((0, -60, 0), 1)
    wormhole(scene, compass() + FAR, lens_objects=lens_objects)
    where = along_the_table(scene)
    scene.cycles.samples = 8
    is_near, sky = skies_in(scenes.render(scene)[where])
    shape = wormholes.Shape()
    gain = [shape.gain(shape.place(wormholes.CAMERA), alpha) for alpha in wormholes.VIEWS]
    np.testing.assert_array_equal(is_near, wormholes.IS_NEAR)
    error = angle_between(sky, wormholes.sky_direction(-Y, X, wormholes.SWEPT, is_near))
    assert (error < 2e-4 * np.array(gain)).all()


def true_skies(scene, shape, place):
    """Along the middle row, for a camera on -Y that looks along +Y."""
    views = scenes.pixel_views(scene)[scene.render.resolution_y // 2]
    alphas = np.arccos(views @ Y)
    last, swept = np.transpose([shape.trace(place, alpha) for alpha in alphas])
    gain = np.array([shape.gain(place, alpha) for alpha in alphas])
    across = X * np.sign(views[:, :1])
    return last > 0, wormholes.sky_direction(-Y, across, swept, last > 0), gain


@thorough
def test_eevee_shows_both_sides_from_both_sides(scene):
    scene.render.engine, scene.render.resolution_x = "BLENDER_EEVEE", 20
    scene.render.resolution_y, scene.camera.data.angle = 5, 1.6
    scenes.pinpoint(scene)
    scenes.compass_sky(scene)
    hole = wormhole(scene, compass(), throat_length=1.0, lensing_width=0.86)
    shape = wormholes.Shape(1.0, 0.86)
    for place, distance in ((4.0, shape.radius(4)), (-0.6, 3 / shape.radius(0.6))):
        scenes.aim(scene.camera, -Y * distance)
        is_near, truth, gain = true_skies(scene, shape, place)
        hole["far_sky_brightness"] = 0.5
        hole.update_tag()
        sky = 2 * scenes.render(scene)[2, :, :3] * np.where(is_near, 1, 2)[:, None] - 1
        assert (np.linalg.norm(sky - truth, axis=-1) < 2e-3 + 2e-4 * gain).all()  # half floats


def star_widths(picture, where):
    """The deviations along the longest and shortest axes of each bright star, in pixels."""
    grey = picture[..., :3].sum(-1)
    is_peak = (grey == ndimage.maximum_filter(grey, 7)) & where
    peaks = sorted(np.argwhere(is_peak), key=lambda at: -grey[tuple(at)])[:8]
    offsets, widths = np.indices((7, 7)).reshape(2, -1), []
    for row, column in peaks:
        spot = grey[row - 3 : row + 4, column - 3 : column + 4].ravel()
        spread = np.cov(offsets, aweights=np.maximum(spot - 0.02 * spot.max(), 0), ddof=0)
        widths.append(np.sqrt(np.linalg.eigvalsh(spread)))
    return np.median(widths, axis=0)


@ENGINES
def test_stars_stay_points_on_both_sides(scene, engine):
    scene.render.engine = engine
    scene.render.resolution_x = scene.render.resolution_y = 200
    scenes.pinpoint(scene)
    wormhole(scene, sky="STARS", milky_way=0.0, star_size=2.0)
    for low, high in ((0.2, 0.27), (0.05, 0.13)):  # outside the mouth, and inside it
        scenes.aim(scene.camera, -Y * 12, (math.tan((low + high) / 2) * 12, 0, 0))
        scene.camera.data.angle = high - low
        inner = np.pad(np.ones((194, 194), bool), 3)
        narrow, wide = star_widths(scenes.render(scene), inner)
        assert 0.7 < narrow <= wide < 0.95  # 2 pixels at half height are a deviation of 0.85


@thorough
def test_the_far_stars_are_others_and_need_no_near_ones(scene):
    scene.render.resolution_x = scene.render.resolution_y = 96
    scenes.aim(scene.camera, -Y * 1e-4)
    hole = wormhole(scene, milky_way=0.0)
    far = scenes.render(scene)[::-1, ::-1, 1]
    rig.configure(hole, {"sky": "STARS"})
    scenes.aim(scene.camera, Y * 1e4, Y * 2e4)
    near = scenes.render(scene)[..., 1]
    assert far.mean() > 0.2 * near.mean() > 0
    assert abs(np.corrcoef(far.ravel(), near.ravel())[0, 1]) < 0.1


def image_of(shape, place, radius, swept, between):
    """The view angle of the ray that is at a radius of the near side once it has swept an angle."""
    return brentq(lambda alpha: shape.trace(place, alpha, radius)[1] - swept, *between, xtol=1e-4)


def red_at(scene, picture, alpha, towards=Y):
    ray = towards * math.cos(alpha) + X * math.sin(alpha)
    return picture[..., 0].flat[(scenes.pixel_views(scene) @ ray).argmax()]


def test_an_object_has_both_its_images_and_is_seen_from_the_far_side(scene):
    scene.render.resolution_x, scene.render.resolution_y = 160, 5
    scenes.pinpoint(scene)
    shape, bearing = wormholes.Shape(1.0, 2.0), 0.25
    scenes.ball(20 * (Y * math.cos(bearing) + X * math.sin(bearing)), 0.6, scenes.glowing(RED))
    wormhole(scene, np.zeros((4, 8, 3)), throat_length=1.0, lensing_width=2.0, lens_objects=True)
    scenes.aim(scene.camera, -Y * 16)
    picture, here = scenes.render(scene), shape.place(16)
    first, second = (
        image_of(shape, here, 20, math.pi + side * bearing, (0.126, 0.6)) for side in (-1, 1)
    )
    assert red_at(scene, picture, first) == red_at(scene, picture, -second) == pytest.approx(1)
    assert ndimage.label(picture[2, :, 0] > 0.5)[1] in (2, 3, 4)  # later images are very thin
    assert red_at(scene, picture, math.atan2(20 * math.sin(bearing), 35.4)) == 0

    scenes.aim(scene.camera, Y * 3 / shape.radius(6), Y * 9)
    alpha = image_of(shape, -6.0, 20, bearing, (math.pi - 0.3, math.pi - 1e-3))
    picture = scenes.render(scene)
    assert red_at(scene, picture, math.pi - alpha) == pytest.approx(1)
    assert (picture[2, :80, 0] == 0).sum() > 76


@thorough
def test_it_leaves_room_on_the_stack(scene):
    scenes.compass_sky(scene)
    scenes.ball((6, 20, 0), 3)
    wormhole(scene, sky="BOTH", lens_objects=True, quality="FINAL", observer="VELOCITY")
    assert stack.overflows(scene, 66) == []


@pytest.mark.parametrize("length", [0.02, also(8.0)])
def test_a_flight_goes_through_with_no_jump(scene, length):
    hole = wormhole(scene, throat_length=length, lensing_width=0.1 + length / 4)
    spacetime = chosen_spacetime(hole)
    path = spacetime.path(Sight(ORIGIN, VIEW, constant(0)), constant(0))
    camera, views, origins = add_shot(scene, hole, "FLY_THROUGH"), [], []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        views.append(scenes.pixel_views(scene).reshape(-1, 3))
        origins.append([camera.matrix_world.translation[:]])
        assert frame % 65 or keys(scene, hole) == []
    sky, near = evaluate(
        (path.sky, path.escapes), {ORIGIN: origins, VIEW: views}, spacetime.tables()
    )
    share = near.mean(axis=1)
    assert share[0] > 0.9 and share[125] == 0 and 0 < share[-1] < 0.1
    assert np.abs(np.diff(share)).max() < 0.08
    steps = np.median(angle_between(sky[1:], sky[:-1]), axis=1)
    assert (steps[1:-1] < 1.2 * np.maximum(steps[:-2], steps[2:])).all()
    assert steps.max() < (0.07 if length < 1 else 0.4)


@thorough
def test_rendered_frames_do_not_jump_at_the_mouths(scene):
    scenes.compass_sky(scene)
    scenes.ball((0, -60, 0), 1)
    scenes.pinpoint(scene)
    hole = wormhole(scene, compass(), lens_objects=True)
    add_shot(scene, hole, "FLY_THROUGH")
    frames = []
    for frame in range(123, 129):
        scene.frame_set(frame)
        frames.append(scenes.render(scene)[..., :3])
    steps = np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3))
    assert 0 < steps.max() < min(1.3 * steps.min(), 0.02)


def test_footage_shows_both_sides(scene):
    scene.render.resolution_x, scene.render.resolution_y = 401, 5
    scenes.aim(scene.camera, -Y * wormholes.CAMERA)
    scene.camera.data.angle = 0.7
    wormhole(scene, compass() + FAR)
    compositing.lens(scene, compass())
    is_near, sky = skies_in(scenes.render(scene)[2, 5::26])
    shape = wormholes.Shape()
    views = scenes.pixel_views(scene)[2, 5::26]
    ends = [shape.trace(shape.place(wormholes.CAMERA), one) for one in np.arccos(views @ Y)]
    last, swept = np.transpose(ends)
    np.testing.assert_array_equal(is_near, last > 0)
    truth = wormholes.sky_direction(-Y, X * np.sign(views[:, :1]), swept, last > 0)
    assert np.median(angle_between(sky, truth)) < 5e-4 and angle_between(sky, truth).max() < 1e-2


@thorough
def test_footage_has_the_far_stars_of_a_render(scene):
    scene.render.resolution_x = scene.render.resolution_y = 96
    scenes.aim(scene.camera, -Y * 2.5)
    scene.cycles.samples = 16
    wormhole(scene)
    rendered = scenes.render(scene)[..., :3]
    compositing.lens(scene, np.zeros((4, 8, 3)))
    composited = scenes.render(scene)[..., :3]
    assert np.corrcoef(rendered.ravel(), composited.ravel())[0, 1] > 0.9
    assert composited.mean() == pytest.approx(rendered.mean(), rel=0.1)
    scene.bh_lensing_footage.model, scene.bh_lensing_footage.placement = "WORMHOLE", "FRAME"
    assert scenes.render(scene)[48, 48, :3].min() > 0


def test_what_does_not_apply_is_refused_or_named(scene):
    scenes.flat_sky(scene, (1, 1, 1))
    hole = wormhole(scene, np.ones((4, 8, 3)))
    before = contents()
    with pytest.raises(UserError, match="wormhole, which cannot share a scene"):
        scenes.add(scene)
    with pytest.raises(UserError, match="no gravity"):
        add_shot(scene, hole, "PLUNGE")
    assert contents() == before and keys(scene, hole) == []

    idle = {"spin": 0.5, "disk": "VOLUME", "jets": True, "surface": True, "observer": "FALL"}
    rig.configure(hole, idle | {"sky_blueshift": 1.0})
    assert keys(scene, hole) == ["spin", "gravity", "motion"]
    np.testing.assert_allclose(scenes.render(scene), 1, atol=1e-3)


@thorough
def test_a_black_hole_is_not_flown_through_nor_joined_by_a_wormhole(scene):
    hole = scenes.add(scene)
    with pytest.raises(UserError, match="Only a wormhole"):
        add_shot(scene, hole, "FLY_THROUGH")
    with pytest.raises(UserError, match="cannot share a scene"):
        wormhole(scene)


@thorough
def test_the_manual_s_script_runs_and_its_file_needs_no_add_on(scene, tmp_path):
    page = (Path(__file__).parents[3] / "docs/wormholes-and-stars.md").read_text("utf-8")
    exec(page.split("```python")[1].split("```")[0], {"bpy": bpy})
    scene.frame_set(200)
    before = scenes.render(scene)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "flight.blend"))
    with scenes.without_the_add_on():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "flight.blend"))
        np.testing.assert_allclose(scenes.render(bpy.context.scene), before, atol=1e-5)
    assert before[..., :3].mean() > 1e-3
