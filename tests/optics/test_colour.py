"""Visible radiometry against Planck's law, and colours against Blender's own, in each space."""

import math

import bpy
import geodesics
import numpy as np
import pytest
import scenes
from mathutils import Color
from rigs import keys

from bh_lensing import presets, rig
from bh_lensing.expr import constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.optics.appearance import Sheet
from bh_lensing.optics.colour import Palette
from bh_lensing.optics.geodesics.observer import Shift
from bh_lensing.optics.hole import Style, fixed_hole
from bh_lensing.optics.sky.tint import sky_tint
from bh_lensing.rig.editing.lifecycle import look_of

LUMINANCE = (0.2126, 0.7152, 0.0722)
BACKENDS = ["NODES", pytest.param("OSL", marks=scenes.needs_osl)]
FLAT = {"disk": "THIN", "disk_turbulence": 0, "disk_falloff": 0, "disk_brightness": 1}
# The CIE's luminous efficiency, from 400 to 740 nm.
EYE = [0.0004, 0.004, 0.023, 0.06, 0.139, 0.323, 0.71, 0.954, 0.995, 0.87, 0.631, 0.381, 0.175]
EYE += [0.061, 0.017, 0.0041, 0.00105, 0.00025]


def visible(kelvin):
    microns = np.linspace(0.4, 0.74, len(EYE))
    return microns**-5 / np.expm1(14387.77 / microns / np.array(kelvin)[..., None]) @ EYE


def work_in(space, convert=True):
    bpy.ops.wm.set_working_color_space(working_space=space, convert_colors=convert)


def in_rec709(picture):
    matrix = [Color(primary).from_scene_linear_to_rec709_linear() for primary in np.eye(3)]
    return picture[..., :3] @ np.array(matrix)


def test_visible_gain_is_plancks_law_against_the_eye():
    kelvin, warming = np.geomspace(1500, 1e7, 40), variable("warming")
    gain = evaluate(Palette("VISIBLE").gain(4400.0, warming), {warming: kelvin / 4400})
    assert gain == pytest.approx(visible(kelvin) / visible(4400), rel=0.02)
    assert evaluate(Palette("VISIBLE").gain(500.0, warming), {warming: 0}) < 1e-20


@pytest.mark.parametrize(("radiometry", "gain"), [("BOLOMETRIC", 121), ("VISIBLE", 23)])
def test_the_sky_from_deep_down(radiometry, gain):
    hole, shift = (
        fixed_hole(Style(palette=Palette(radiometry))),
        Shift(*map(constant, (1, 11**0.5))),
    )
    assert evaluate(sky_tint(hole, shift), {}) @ LUMINANCE == pytest.approx(gain, rel=0.03)


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_physical_preset_shifts_visible_light_and_optical_depth(scene, backend):
    plain = {"sky": "WORLD", "lens_objects": False, "disk_outer": 2000, "disk_density": 1000}
    hole = scenes.add(scene, "physical", backend=backend, sky_blueshift=0, **FLAT | plain)
    scenes.frame_hole(scene, 50, 35, 24)
    scenes.pinpoint(scene)
    views = scenes.pixel_views(scene).reshape(-1, 3)
    rays = geodesics.trace(0.9, np.array(scene.camera.location), views, crossings=3)
    radius, shift = rays.radius[0], geodesics.gas_shift(0.9, rays.radius[0], rays)
    gas = (radius > 2.6) & (radius < 20)
    seen = scenes.render(scene)[..., :3].reshape(-1, 3) @ LUMINANCE
    assert seen[gas].max() > 175 * seen[gas].min()
    assert seen[gas] == pytest.approx(visible(4400 * shift[gas]) / visible(4400), rel=0.04)

    # Thin, unshifted gas shows its optical depth. Carter's constant gives the ray's slant.
    dials = dict.fromkeys(["doppler_beaming", "gravitational_redshift"], 0)
    rig.configure(hole, dials | {"disk_density": 0.5})
    depth = -np.log1p(-scenes.render(scene)[..., :3].reshape(-1, 3) @ LUMINANCE)
    _, momentum, carter, _ = geodesics._launch(
        0.9, np.broadcast_to(scene.camera.location, views.shape).T, views.T
    )
    sine = np.sqrt(abs(carter - (momentum - 0.9) ** 2)) / radius * shift / rays.blueshift
    once = gas & ~(rays.radius[1:] > 2.3).any(axis=0) & (sine > 0.35)
    assert once.sum() > 100 and shift[once].min() < 0.6
    slant = np.hypot(sine, Sheet.SLANT) / math.hypot(1, Sheet.SLANT)  # it has some thickness
    assert depth[once] == pytest.approx(0.5 / slant[once], rel=0.04)


def test_haze_is_as_deep_as_a_sheet_in_its_own_frame(scene):
    faint = {"doppler_beaming": 0, "gravitational_redshift": 0, "disk_density": 0.02}
    hole = scenes.add(scene, **FLAT | faint | {"disk": "VOLUME", "disk_outer": 2000})
    scenes.aim(scene.camera, (12, -40, 40), (12, 0, 0))
    scene.camera.data.angle, scene.cycles.samples = math.radians(1), 4

    def light(**settings):
        rig.configure(hole, settings)
        return scenes.render(scene)[..., :3].mean()

    sheet = light(disk_haze=0)
    assert light(disk_haze=1) == pytest.approx(sheet, rel=0.02)
    assert light(doppler_opacity=0) < 0.8 * sheet


@pytest.mark.parametrize(("space", "backend"), [("Linear Rec.2020", "NODES"), ("ACEScg", "OSL")])
def test_gas_has_the_colour_of_blenders_blackbody_node(scene, space, backend):
    work_in(space)
    tree = scene.world.node_tree
    blackbody = tree.nodes.new("ShaderNodeBlackbody")
    blackbody.inputs[0].default_value = 3000
    tree.links.new(blackbody.outputs[0], tree.nodes["Background"].inputs["Color"])
    wanted = scenes.render(scene)[0, 0, :3]
    dials = dict.fromkeys(["doppler_beaming", "doppler_colour", "gravitational_redshift"], 0)
    scenes.add(scene, backend=backend, disk_temperature=3000, disk_density=1000, **FLAT | dials)
    scenes.aim(scene.camera, (10, 0, 5), (10, 0, 0))
    scene.camera.data.angle = math.radians(5)
    assert scenes.render(scene)[9, 16, :3] == pytest.approx(wanted, rel=0.012)


@pytest.mark.parametrize(("preset", "convert"), [("quasar", False), ("dust_ring", True)])
def test_a_look_is_the_same_once_the_working_space_changes(scene, preset, convert):
    bright = {"star_brightness": 100, "milky_way": 50, "disk_saturation": 1.5}
    hole = scenes.add(scene, preset, lens_objects=False, bloom=False, quality="DRAFT", **bright)
    scenes.frame_hole(scene, 70, 20, 70)
    before, look = scenes.render(scene)[..., :3], look_of(hole)
    work_in("ACEScg", convert)
    assert keys(scene, hole) == []
    error = np.abs(in_rec709(scenes.render(scene)) - before).max(axis=-1)
    assert (error < 0.01 * before.max(axis=-1) + 1e-3).all()
    if presets.RAMP in look:
        rig.configure(hole, {presets.RAMP: look[presets.RAMP]})
        ramps = [[rgb for _, rgb in one[presets.RAMP]] for one in (look, look_of(hole))]
        assert np.allclose(*ramps, atol=1e-4)
