"""A hole's sizes, from the same formulae that draw it."""

from typing import Any, NamedTuple

from ...expr import constant
from ...expr.evaluate import evaluate
from ...optics.hole import Style, fixed_hole
from ...optics.matter.gas import disk_radii
from .holes import number_of, unit_of
from .spacetimes import present_spacetime

_METRES_PER_SUN = 1476.625  # GM/c^2


class Sizes(NamedTuple):
    """Lengths are in M. What needs a camera is None without one."""

    unit: float  # M, in scene units
    suns: float
    spin: float
    horizon: float
    photon_orbit: float
    stable_orbit: float
    disk_inner: float
    camera: float | None
    shadow: float | None  # angular diameter, leaving spin out


def measure(scene: Any, hole: Any) -> Sizes:
    values = {name: number_of(hole, name) for name in ("spin", "disk_inner", "disk_outer")}
    spacetime = present_spacetime(hole)
    spin = spacetime.own_spin(constant(values["spin"]))
    orbits = spacetime.orbits(spin)
    inner, _ = disk_radii(fixed_hole(Style(), values).settings, orbits)
    radii = (spin, spacetime.horizon(spin), orbits.photon, orbits.innermost_stable, inner)
    unit = unit_of(hole)
    camera = shadow = None
    if scene.camera and unit > 0:
        offset = scene.camera.matrix_world.translation - hole.matrix_world.translation
        camera = offset.length / unit
        if camera > 2.01:
            shadow = 2 * spacetime.shadow_angle(camera)
    suns = unit * scene.unit_settings.scale_length / _METRES_PER_SUN
    spin_now, horizon, photons, stable, edge = map(float, evaluate(radii, {}))
    return Sizes(unit, suns, spin_now, horizon, photons, stable, edge, camera, shadow)
