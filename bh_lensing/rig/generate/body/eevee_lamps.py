"""The gas's light in EEVEE, which reads no nodes of a light.

A point light gives the intensity edge on. On each side of the disk, nested spot lights then add or
take away its change from one elevation to the next. A second set, of short reach, does the same for
the light's change near the hole. Their strengths come from the light probes, through gauges.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import cast

from bpy.types import Light, Object, Scene, SpotLight

from ....expr.blender import emission
from ....optics.lights.probes import nested_intensities
from ...blender import stored
from ...blender.drivers import Source, drive_by_expression
from ...blender.holders import gauge_of, readings
from .lamp_parts import drive_in_units, lamp_object, new_ball, write_emission
from .light_probes import probes_of

_ELEVATIONS = tuple(map(math.radians, (0, 14, 32, 58, 80)))
_REACH = 400  # in the ball's radii. EEVEE's own guess would cut the light off where it still shows
_NEAR_REACH = 3.2


def eevee_lamps(scene: Scene, hole: Object, grid: Object) -> Iterator[Object]:
    far, (level, *near) = (
        [gauge_of("Light Gauge", one) for one in series]
        for series in nested_intensities(probes_of(grid), _ELEVATIONS)
    )
    yield from _nested(partial(_light, scene, hole, _REACH), None, far)
    yield from _nested(partial(_light, scene, hole, _NEAR_REACH), level, near)


def _nested(
    new: Callable[[str, Object, Object | None], Light], level: Object | None, gauges: list[Object]
) -> Iterator[Object]:
    yield lamp_object(new("POINT", gauges[0], level), "EEVEE Light")
    for (low, before), (high, after) in pairwise(zip(_ELEVATIONS, gauges, strict=True)):
        light = cast(SpotLight, new("SPOT", after, before))
        light.spot_size = math.pi - 2 * low
        light.spot_blend = (math.sin(high) - math.sin(low)) / (1 - math.sin(low))
        for turn in 0, math.pi:
            lamp = lamp_object(light, "EEVEE Light")
            lamp.rotation_euler.x, lamp.scale = turn, (1e-4,) * 3  # the viewport draws its cone
            yield lamp


def _light(
    scene: Scene, hole: Object, reach: float, kind: str, gauge: Object, less: Object | None
) -> Light:
    """Its intensity is what one gauge reads, less another's. Only its energy can be negative."""
    light = new_ball(scene, hole, "EEVEE Light", kind)
    write_emission(light, emission((0.0, 0.0, 0.0)))  # so Cycles leaves it out
    light[stored.GAUGE], light.use_custom_distance = list(filter(None, (gauge, less))), True
    drive_in_units(scene, hole, light, "cutoff_distance", f"{reach} * {{ball}} * {{unit}}")

    sources = {"dial": Source(hole, '["disk_lighting"]')}
    for prefix, one in ("", gauge), ("less_", less):
        for channel, source in zip("rgb", readings(one) if one else (), strict=False):
            sources[prefix + channel] = source
    changes = [f"({channel} - less_{channel})" if less else channel for channel in "rgb"]
    sign = f"(1 if {' + '.join(changes)} >= 0 else -1)"
    for index, change in enumerate(changes):
        drive_by_expression(light, "color", f"max({sign} * {change}, 0)", sources, index)
    energy = f"4 * pi * {sign} * max(dial, 0) * pow({{unit}}, 2)"
    drive_in_units(scene, hole, light, "energy", energy, **sources)
    return light
