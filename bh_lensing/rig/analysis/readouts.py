"""A hole's sizes, from the same formulae that draw it."""

from typing import NamedTuple

from bpy.types import Object, Scene

from ...expr import constant
from ...expr.evaluate import evaluate
from ...optics.hole import Style, fixed_hole
from ...optics.media.gas import disk_radii
from ...optics.spacetime.orbits import inner_horizon_radius
from ..model.holes import number_of, unit_of
from ..model.spacetimes import present_spacetime

METRES_PER_SUN = 1476.625  # GM/c^2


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
    inner_horizon: float
    end_of_fall: float


def measure(scene: Scene, hole: Object) -> Sizes:
    values = {name: number_of(hole, name) for name in ("spin", "disk_inner", "disk_outer")}
    spacetime = present_spacetime(hole)
    spin = spacetime.own_spin(constant(values["spin"]))
    orbits = spacetime.orbits(spin)
    inner, _ = disk_radii(fixed_hole(Style(), values).settings, orbits)
    outer_radii = (spin, spacetime.horizon(spin), orbits.photon, orbits.innermost_stable, inner)
    inner_radii = (inner_horizon_radius(spin), spacetime.end_of_fall(spin))
    unit = unit_of(hole)
    camera = shadow = None
    if scene.camera and unit > 0:
        offset = scene.camera.matrix_world.translation - hole.matrix_world.translation
        camera = offset.length / unit
        if camera > 2.01:
            shadow = 2 * spacetime.shadow_angle(camera)
    suns = unit * scene.unit_settings.scale_length / METRES_PER_SUN
    outside, inside = (map(float, part) for part in evaluate((outer_radii, inner_radii), {}))
    return Sizes._make((unit, suns, *outside, camera, shadow, *inside))
