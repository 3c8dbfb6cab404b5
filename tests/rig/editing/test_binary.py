"""A pair's keyed orbit, and its merger. Lengths and times are in the pair's total mass."""

import math

import bpy
import numpy as np
import pytest
import scenes
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from rigs import contents, keys, quick
from scipy.integrate import quad

from bh_lensing import presets, rig
from bh_lensing.errors import UserError
from bh_lensing.rig.analysis.real_units import real_sizes
from bh_lensing.rig.blender.drivers import Source, drive
from bh_lensing.rig.editing.merger import fit_to_frames
from bh_lensing.rig.model.binaries import binary_of
from bh_lensing.rig.model.holes import holes_in, unit_of
from bh_lensing.rig.sync import watcher

MERGER = {"companion": {}, "merger": True, "disk_inner": 3.6, "disk_outer": 11.0}


def film(scene, pair, frames):
    """By frame: the separation, the angle, the centre of mass, the masses and the disks' radii."""
    rows = []
    for frame in frames:
        scene.frame_set(frame)
        holes = pair.first, pair.second
        one, other = (hole.matrix_world.translation for hole in holes)
        masses = [unit_of(hole) for hole in holes]
        centre = (one * masses[0] + other * masses[1]).length
        disks = sum(unit_of(hole) * hole["disk_outer"] for hole in holes)
        rows.append(((other - one).length, pair.pivot.rotation_euler.z, centre, *masses, disks))
    return np.array(rows).T


def key(thing, name, values):
    for frame, thing[name] in values.items():
        thing.keyframe_insert(f'["{name}"]', frame=frame)


def test_separation_phase_and_mass_can_be_keyed(scene):
    pair = binary_of(quick(scene, companion={}))
    pair.pivot["orbit_rate"] = 0.0
    key(pair.pivot, "separation", {1: 30.0, 11: 10.0})
    key(pair.pivot, "phase", {1: 0.0, 11: math.pi / 2})
    key(pair.second, "mass", {1: 1.0, 11: 3.0})
    for frame, places in (1, [-30, 0, 30, 0]), (11, [0, -30, 0, 10]):
        scene.frame_set(frame)
        found = [x for hole in pair[1:] for x in hole.matrix_world.translation.xy]
        assert found == pytest.approx(places, abs=1e-4)


def test_a_pair_keeps_keplers_rate_while_its_separation_is_keyed(scene):
    pair = binary_of(quick(scene, companion={}, disk_speed=240))
    key(pair.pivot, "separation", {20: 10.0, 80: 30.0})
    watcher.sync_now()
    apart, angle, *_ = film(scene, pair, range(1, 101))
    kepler = 10 * np.sqrt(2 / ((apart[1:] + apart[:-1]) / 2) ** 3)
    assert np.diff(angle) == pytest.approx(kepler, rel=2e-3)

    pair.pivot.animation_data.action = None
    watcher.sync_now()
    assert film(scene, pair, [100])[1] == pytest.approx(1000 * math.sqrt(2 / 60**3))


def test_a_merger_follows_peters_and_ends_as_one_hole(scene, capfd):
    pair = binary_of(quick(scene, **MERGER))

    @settings(max_examples=3, deadline=None, derandomize=True, phases=[Phase.generate])
    @given(st.floats(0.01, 50), st.floats(0.1, 5), st.floats(9, 12), st.integers(0, 100))
    def check(m1, ratio, start, first_frame):
        m2, total = m1 * ratio, m1 * (1 + ratio)
        pair.first["mass"], pair.second["mass"], pair.pivot["separation"] = m1, m2, start
        pair.pivot.update_tag()
        scene.frame_start = first_frame
        scene.frame_end = scene.frame_start + 249
        fit_to_frames(scene, pair)
        frames = np.arange(scene.frame_start, scene.frame_end + 1)
        apart, angle, centre, first, second, disks = film(scene, pair, frames.tolist())

        time = (frames - frames[0]) / scene.render.fps * pair.first["disk_speed"] * m1
        life = 5 * (start * total) ** 4 / (256 * m1 * m2 * total)
        early = apart > 6 * total

        def peters(time):
            return start * total * (1 - time / life) ** 0.25

        assert early.mean() > 0.4 and apart[early] == pytest.approx(peters(time[early]), rel=1e-4)
        turned, _ = quad(lambda t: math.sqrt(total / peters(t) ** 3), 0, time[early][-1])
        assert angle[early][-1] == pytest.approx(turned, rel=1e-4)
        assert centre.max() < 1e-5 * total**2
        assert (disks < apart)[second > 0].all() and (np.diff(disks[second > 0]) < 0).all()

        eta = m1 * m2 / total**2
        left = 1 - 0.05719 * eta - 0.4333 * eta**2 - 0.4392 * eta**3
        spin = math.sqrt(12) * eta - 3.871 * eta**2 + 4.028 * eta**3
        assert (first[-1], second[-1]) == pytest.approx((left * total, 0), rel=1e-5)
        assert pair.first["spin"] == pytest.approx(spin, rel=1e-5)
        assert pair.first["disk_outer"] == pytest.approx(11)
        # Neither a value nor its speed jumps.
        for value, most in (apart / total, 0.4), (first / total, 0.16):
            assert np.abs(np.diff(value)).max() < most and np.abs(np.diff(value, 2)).max() < 0.06
        assert np.diff(angle).min() > -1e-4 and np.abs(np.diff(angle, 2)).max() < 0.15 / eta / 4

    check()
    assert "Dependency cycle" not in "".join(capfd.readouterr())
    assert not {"radii"} & {one for hole in pair[1:] for one in keys(scene, hole)}


def test_equal_masses_leave_the_known_remnant_when_the_other_is_removed(scene):
    before = contents()
    first = quick(scene, **MERGER, solar_masses=30)
    scene.frame_end = 60
    bpy.ops.bh_lensing.fit_merger()
    scene.frame_set(60)
    assert real_sizes(scene, first).suns == pytest.approx(0.952 * 60, rel=1e-3)
    rig.remove_hole(holes_in(scene)[1])
    scene.frame_set(1)
    assert (unit_of(first) / 2, first["spin"]) == pytest.approx((0.952, 0.687), abs=1e-3)
    assert not first.animation_data.drivers
    with pytest.raises(RuntimeError, match="in no merger"):
        bpy.ops.bh_lensing.fit_merger()
    rig.remove_hole(first)
    assert contents() == before


def test_removing_one_hole_keeps_the_users_drivers_on_the_other(scene):
    first = quick(scene, companion={})
    drive(first, '["disk_outer"]', Source(first, '["mass"]'))
    rig.remove_hole(holes_in(scene)[1])
    assert [one.data_path for one in first.animation_data.drivers] == ['["disk_outer"]']
    assert not first.parent.animation_data.drivers


def test_deleting_one_hole_of_a_merger_frees_the_other(scene):
    first = quick(scene, **MERGER)
    bpy.data.objects.remove(holes_in(scene)[1])
    watcher.sync_now()
    assert not first.animation_data.drivers and not first.parent.animation_data.drivers


def test_a_merger_that_cannot_be_is_refused(scene):
    before = contents()
    with pytest.raises(UserError, match="needs a companion"):
        presets.checked({"merger": True})
    scene.frame_start, scene.frame_end = 900000, 900010
    with pytest.raises(UserError, match="within frames 900000 to 900010"):
        quick(scene, **MERGER)
    assert contents() == before


@pytest.mark.slow
def test_the_last_frame_is_that_of_one_hole(scene):
    scenes.compass_sky(scene)
    scenes.pinpoint(scene)
    scenes.frame_hole(scene, 80)
    scenes.add(scene, **MERGER)
    with scenes.without_the_add_on():
        scene.frame_set(scene.frame_end)
        merged = scenes.render(scene)
    for hole in holes_in(scene):
        rig.remove_hole(hole)
    scenes.add(scene, mass=2 * 0.9518, spin=0.687)
    assert np.percentile(np.abs(merged - scenes.render(scene)), 95) < 3e-3
