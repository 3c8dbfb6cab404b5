"""Keeps a pair at Kepler's rate while its separation or masses are keyed.

A driver gives the present rate times the time, and cannot integrate. What that runs ahead by, the
integral of time d(rate), is stored as the curve of the empty's `lag`.
"""

import math

import numpy as np
from bpy.types import FCurve, Object, Scene
from bpy_extras.anim_utils import animdata_get_channelbag_for_assigned_slot
from numpy.typing import NDArray

from ..blender.drivers import drive_by_frame
from ..model.binaries import Binary, binary_of, is_half_deleted, stop_orbit
from ..model.holes import holes_in, is_local

_LAG = '["lag"]'
_MOST_KEYS = 2000


def sync(scene: Scene) -> None:
    holes = list(filter(is_local, holes_in(scene)))
    for pivot in filter(is_half_deleted, {hole.parent for hole in holes}):
        stop_orbit(pivot)
    for pair in set(map(binary_of, holes)):
        if pair and not pair.merges:
            _store(pair.pivot, _lags(scene, pair))


def _lags(scene: Scene, pair: Binary) -> dict[int, float]:
    pivot, first, second = pair
    inputs = (pivot, "separation"), (pivot, "orbit_rate"), (first, "mass"), (second, "mass")
    curves = filter(None, (_keys(*one) for one in inputs))
    ends = [end for curve in curves for end in curve.range()]
    if not ends:
        return {}
    start, finish = math.floor(min(ends)), math.ceil(max(ends))
    frames = np.unique(np.linspace(start, finish, _MOST_KEYS).round())
    separation, multiple, m1, m2 = (_sampled(*one, frames) for one in inputs)
    ratio = np.maximum(m2, 1e-9) / np.maximum(m1, 1e-9)
    rate = multiple / (1 + ratio) / np.maximum(separation, 0.01) ** 1.5
    seconds = frames * scene.render.fps_base / scene.render.fps
    time = _sampled(first, "disk_time", frames) + _sampled(first, "disk_speed", frames) * seconds
    lags = np.cumsum([0, *((time[1:] + time[:-1]) / 2 * np.diff(rate))])
    return dict(zip(map(int, frames), lags.astype(np.float32).tolist(), strict=True))


def _keys(thing: Object, name: str) -> FCurve | None:
    keyed = thing.animation_data and animdata_get_channelbag_for_assigned_slot(thing.animation_data)
    curve = keyed.fcurves.find(f'["{name}"]') if keyed else None
    return curve if curve and not curve.mute else None


def _sampled(thing: Object, name: str, frames: NDArray[np.float64]) -> NDArray[np.float64]:
    if curve := _keys(thing, name):
        return np.array([curve.evaluate(frame) for frame in frames])
    held = thing.get(name)
    return np.full_like(frames, held if isinstance(held, int | float) else 0)


def _store(pivot: Object, lags: dict[int, float]) -> None:
    curve = pivot.animation_data.drivers.find(_LAG)
    if lags == ({int(key.co.x): key.co.y for key in curve.keyframe_points} if curve else {}):
        return
    pivot.driver_remove(_LAG)
    pivot["lag"] = 0.0
    pivot.update_tag()
    if lags:
        drive_by_frame(pivot, _LAG, lags, -1)
        for key in pivot.animation_data.drivers.find(_LAG).keyframe_points:
            key.interpolation = "LINEAR"
