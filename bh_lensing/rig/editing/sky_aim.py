"""Turns the real sky, so that a place in it lies behind a hole."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from bpy.types import Object, Scene
from mathutils import Vector

from ...parameters import ParameterValue
from ..model.holes import write_settings
from .binary import pivot_of


class SkyPlace(NamedTuple):
    label: str
    right_ascension: float  # J2000, in degrees
    declination: float


PLACES = {
    "GALACTIC_CENTRE": SkyPlace("Galactic Centre", 266.405, -28.936),
    "ORION": SkyPlace("Orion", 83.9, 1.5),
    "PLEIADES": SkyPlace("Pleiades", 56.75, 24.12),
    "CYGNUS": SkyPlace("Cygnus X-1", 299.590, 35.202),
    "SOUTHERN_CROSS": SkyPlace("Southern Cross", 187.5, -60.0),
    "BIG_DIPPER": SkyPlace("Big Dipper", 185.0, 55.5),
    "M87": SkyPlace("M87", 187.706, 12.391),
}
AIM = ("sky_right_ascension", "sky_declination")
_SCENIC = math.radians(222), math.radians(-35)  # beside the Milky Way, which the lens then arches


def aim_behind(
    scene: Scene, hole: Object, right_ascension: float, declination: float
) -> tuple[dict[str, float], float]:
    """The settings that put a place behind the hole for the camera, and the angle of any miss.

    North stays towards +Z, so a camera that looks along X can face only the sky's equator.
    """
    scene.view_layers[0].update()
    centre = (pivot_of(hole) or hole).matrix_world.translation
    sight = centre - scene.camera.matrix_world.translation if scene.camera else Vector()
    x, y, z = sight.normalized() if sight.length else (0, 1, 0)

    rise = math.asin(min(max(math.sin(declination) / max(math.hypot(y, z), 1e-9), -1), 1))
    tilts = (math.remainder(one - math.atan2(z, y), math.tau) for one in (rise, math.pi - rise))
    tilt = min(max(min(tilts, key=abs), -math.pi / 2), math.pi / 2)
    y, z = y * math.cos(tilt) - z * math.sin(tilt), y * math.sin(tilt) + z * math.cos(tilt)
    turn = (right_ascension - math.atan2(-x, y)) % math.tau
    miss = abs(math.atan2(z, math.hypot(x, y)) - declination)
    return dict(zip(AIM, (turn, tilt), strict=True)), miss


def face_camera(scene: Scene, hole: Object, settings: Mapping[str, ParameterValue]) -> None:
    """For a new hole: the place that its settings aim at, or else the Milky Way."""
    aim = [settings.get(name) for name in AIM]
    place = _SCENIC if aim == [None, None] else [float(one or 0) for one in aim]
    write_settings(hole, aim_behind(scene, hole, *place)[0])
