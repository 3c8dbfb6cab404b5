"""A hole's keyable parameters, as the optics reads them. `parameters.py` says what each means."""

from dataclasses import dataclass

from ..expr import Scalar


@dataclass(frozen=True)
class Settings:
    mass: Scalar
    spin: Scalar
    solar_masses: Scalar
    disk_inner: Scalar
    disk_outer: Scalar
    disk_thickness: Scalar
    disk_density: Scalar
    disk_haze: Scalar
    disk_clouds: Scalar
    disk_brightness: Scalar
    disk_temperature: Scalar
    disk_saturation: Scalar
    disk_falloff: Scalar
    disk_rim: Scalar
    doppler_beaming: Scalar
    doppler_colour: Scalar
    gravitational_redshift: Scalar
    doppler_opacity: Scalar
    disk_lighting: Scalar
    disk_turbulence: Scalar
    disk_dust: Scalar
    disk_pattern_scale: Scalar
    disk_seed: Scalar
    disk_speed: Scalar
    disk_time: Scalar
    disk_loop: Scalar
    light_delay: Scalar
    jet_brightness: Scalar
    jet_length: Scalar
    jet_width: Scalar
    jet_structure: Scalar
    jet_speed: Scalar
    jet_temperature: Scalar
    surface_radius: Scalar
    surface_brightness: Scalar
    surface_temperature: Scalar
    surface_mottle: Scalar
    surface_period: Scalar
    spot_heat: Scalar
    spot_size: Scalar
    spot_tilt: Scalar
    far_sky_brightness: Scalar
    gas_density: Scalar
    gas_brightness: Scalar
    gas_temperature: Scalar
    sky_right_ascension: Scalar
    sky_declination: Scalar
    star_brightness: Scalar
    star_size: Scalar
    milky_way: Scalar
    milky_way_detail: Scalar
    star_seed: Scalar
    sky_foreground: Scalar
    velocity_x: Scalar
    velocity_y: Scalar
    velocity_z: Scalar
    aberration: Scalar
    observer_colour: Scalar
    observer_beaming: Scalar
    sky_blueshift: Scalar
    object_redshift: Scalar
    object_dimming: Scalar
