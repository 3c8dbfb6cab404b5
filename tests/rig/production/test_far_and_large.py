"""The far clip, and scenes of any scale."""

import numpy as np
import pytest
import scenes

from bh_lensing import rig


def green(scene):
    return (scenes.render(scene)[..., 1] > 1.5).sum()


@pytest.mark.parametrize(
    ("holes", "backend"),
    [
        (1, "NODES"),
        (2, "NODES"),
        pytest.param(1, "OSL", marks=[scenes.needs_osl, pytest.mark.slow]),
    ],
)
def test_an_object_past_the_far_clip_is_unseen(scene, holes, backend):
    scenes.compass_sky(scene)
    scenes.pinpoint(scene)
    scenes.ball((8, 30, -3), 5, scenes.glowing((0, 3, 0)))
    scenes.add(scene, lens_objects=True, backend=backend, quality="DRAFT")
    if holes == 2:
        scenes.add(scene, mass=0.001).location = (400, 0, 0)
    scene.camera.data.clip_end = 76
    assert green(scene) > 10
    scene.camera.data.clip_end = 64
    clipped = scenes.render(scene)
    scene.objects["Icosphere"].location.z = -1e4
    assert np.abs(clipped - scenes.render(scene)).max() < 1e-3


def at_scale(mass, distance, spin):
    """Everything but the mass is in M."""
    scene = scenes.fresh()
    scenes.pinpoint(scene)
    scenes.frame_hole(scene, distance * mass)
    scene.camera.data.clip_start = distance / 900 * mass
    scene.camera.data.clip_end = distance * 10 * mass
    # Cycles draws a very large thing only as an instance, whose scale is not too large either.
    size = np.sqrt(distance / 10 * mass)
    ball = scenes.ball((0, 0, 0), size, scenes.glowing((0, 3, 0)))
    ball.scale, ball.location = [size] * 3, np.array([0.3, 0.4, 0]) * distance * mass
    scene.collection.objects.link(ball.copy())
    ball.location.x *= -1
    look = {"sky": "STARS", "disk": "THIN", "lens_objects": True, "star_brightness": 100}
    rig.configure(scenes.add(scene, spin=spin, **look), {"mass": mass})
    return scenes.render(scene)[..., :3]


@pytest.mark.parametrize(
    ("mass", "distance", "spin"), [(6.35e9, 9e4, 0.9), (1e12, 40, 0.9), (1e-5, 40, 0.0)]
)
def test_a_scene_looks_the_same_at_any_scale(mass, distance, spin):
    control, scaled = at_scale(1.0, distance, spin), at_scale(mass, distance, spin)
    print(
        ">>", control.mean(axis=(0, 1)), scaled.mean(axis=(0, 1)), (scaled.max(axis=-1) == 0).mean()
    )
    assert (control[..., 1] > 2).sum() > 5 and np.median(control) > 0
    assert np.abs(scaled - control).mean() < 0.05 * control.mean()
