"""Read-outs from the mass in suns, and real time."""

import math

import bpy
import pytest
import scenes
from rigs import quick

from bh_lensing import presets
from bh_lensing.rig.analysis.real_units import length_text, real_sizes, time_text
from bh_lensing.rig.blender.blocks import building
from bh_lensing.rig.model.holes import holes_in, write_settings

KILOMETRES, SECONDS = 1.476625, 4.925491e-6  # M, for one sun


def test_the_read_outs_are_the_papers_whatever_the_scale(scene):
    hole = scenes.add(scene, solar_masses=presets.load("sgr_a")["solar_masses"], mass=4.0)
    scene.unit_settings.scale_length = 7
    scenes.frame_hole(scene, elevation=0)
    real = real_sizes(scene, hole)
    unit, tick = 4.297e6 * KILOMETRES * 1e3, 4.297e6 * SECONDS
    expected = 2 * unit, math.tau * 6**1.5 * tick, 10 * unit, math.sqrt(0.8)
    assert real[2:] == pytest.approx(expected, rel=1e-4)
    assert (length_text(real.horizon), time_text(real.period)) == ("12.7 million km", "32.6 min")
    hole["solar_masses"] = presets.load("m87")["solar_masses"]
    assert length_text(real_sizes(scene, hole).horizon) == "128 AU"

    with building():  # or each switch would rebuild the nodes
        write_settings(hole, {"velocity_x": 0.36, "velocity_z": 0.48})
        rates = {"ORBIT": math.sqrt(0.7), "FALL": 0.8, "VELOCITY": 0.8 * math.sqrt(0.8)}
        for hole.bh_lensing.observer, rate in rates.items():
            assert real_sizes(scene, hole).clock_rate == pytest.approx(rate, rel=1e-4)
        hole["spin"] = 0.9  # whose innermost stable orbit is at 2.32088 M
        period = math.tau * (2.32088**1.5 + 0.9) * 6.5e9 * SECONDS
        assert real_sizes(scene, hole).period == pytest.approx(period, rel=1e-4)
    scenes.frame_hole(scene, distance=4)
    assert real_sizes(scene, hole).clock_rate is None


def test_real_time_keeps_a_pair_on_one_clock(scene):
    first = quick(scene, solar_masses=36, companion={"mass": 0.5})
    second = holes_in(scene)[1]
    bpy.ops.bh_lensing.real_time(multiple=0.01)
    speeds = [0.01 / (suns * SECONDS) for suns in (36, 18)]
    assert [first["disk_speed"], second["disk_speed"]] == pytest.approx(speeds, rel=1e-5)
    assert second["solar_masses"] == 18
    with pytest.raises(RuntimeError, match=r"For 36 suns .* a smaller multiple"):
        bpy.ops.bh_lensing.real_time(multiple=1e9)
    assert first["disk_speed"] == pytest.approx(speeds[0], rel=1e-5)
