"""The built-in presets. What one leaves out takes its default."""

import math
from collections.abc import Mapping
from typing import NamedTuple


class Look(NamedTuple):
    label: str
    tooltip: str
    settings: Mapping[str, object]


_FILM = {
    "disk_inner": 4.2,
    "disk_outer": 20.0,
    "disk_density": 14.0,
    "disk_haze": 0.015,
    "disk_brightness": 12.0,
    "disk_temperature": 5400.0,
    "disk_saturation": 1.25,
    "disk_falloff": 1.15,
    "disk_rim": 1.0,
    "disk_dust": 0.65,
    "doppler_beaming": 0.25,
    "doppler_colour": 0.25,
    "doppler_opacity": 0.0,
    "gravitational_redshift": 0.15,
    "sky_blueshift": 0.0,
    "observer_beaming": 0.3,
    "object_dimming": 0.2,
    "bloom": True,
}

BUILT_IN = {
    "gargantua": Look(
        "Gargantua",
        "The film look: a white-hot rim that falls to amber, with little beaming",
        _FILM
        | {
            "solar_masses": 1e8,
            "disk_clouds": 1.0,
            "disk_thickness": 0.036,
            "disk_inner": 4.8,
            "disk_brightness": 5.0,
            "disk_temperature": 4700.0,
            "disk_saturation": 1.2,
            "disk_falloff": 1.0,
            "lens_objects": True,
        },
    ),
    "physical": Look(
        "Physically Accurate",
        "A thin Page-Thorne disk round a fast spin, as the eye would see it",
        {
            "model": "KERR",
            "spin": 0.9,
            "disk_thickness": 0.015,
            "disk_density": 10.0,
            "disk_haze": 0.01,
            "disk_brightness": 5.0,
            "disk_temperature": 4400.0,
            "radiometry": "VISIBLE",
            "disk_turbulence": 0.8,
            "disk_dust": 0.2,
            "lens_objects": True,
        },
    ),
    "m87": Look(
        "M87*",
        "A thick, clear ring of plasma, in the colours of the Event Horizon Telescope's picture",
        {
            "model": "KERR",
            "spin": 0.9,
            "solar_masses": 6.5e9,
            "sky_right_ascension": math.radians(187.7059),
            "sky_declination": math.radians(12.3911),
            "disk_inner": 3.6,  # fitted, for a ring 11 M across: 42 microarcseconds
            "disk_outer": 11.0,
            "disk_thickness": 0.22,
            "disk_density": 0.5,
            "disk_haze": 1.0,
            "disk_brightness": 60.0,
            "disk_falloff": 1.35,
            "disk_rim": 1.0,
            "disk_turbulence": 0.55,
            "disk_pattern_scale": 0.4,
            "doppler_beaming": 1.0,
            "gravitational_redshift": 0.3,
            "disk_colour": "RAMP",
            "ramp": (
                (0.15, (0.5, 0.01, 0.0)),
                (0.4, (1.0, 0.13, 0.002)),
                (0.7, (1.0, 0.36, 0.01)),
            ),
            "star_brightness": 0.3,
            "milky_way": 0.0,
            "bloom": True,
        },
    ),
    "sgr_a": Look(
        "Sagittarius A*",
        "The hole at our galaxy's centre: a faint, clear flow of hot gas, before the bulge's stars",
        {
            "solar_masses": 4.297e6,
            "sky_right_ascension": math.radians(266.4168),
            "sky_declination": math.radians(-29.0078),
            "disk_inner": 4.0,
            "disk_outer": 15.0,
            "disk_thickness": 0.16,
            "disk_density": 0.5,
            "disk_haze": 0.8,
            "disk_brightness": 9.0,
            "disk_temperature": 4200.0,
            "disk_saturation": 1.2,
            "disk_falloff": 1.2,
            "disk_rim": 1.0,
            "disk_pattern_scale": 0.6,
            "doppler_beaming": 0.7,
            "doppler_colour": 0.5,
            "gravitational_redshift": 0.3,
            "milky_way": 0.5,
            "sky_blueshift": 0.0,
            "lens_objects": True,
            "bloom": True,
        },
    ),
    "quasar": Look(
        "Quasar",
        "A blue-hot disk with two jets",
        _FILM
        | {
            "solar_masses": 1e9,
            "disk_inner": 5.0,
            "disk_outer": 24.0,
            "disk_thickness": 0.045,
            "disk_temperature": 13000.0,
            "disk_saturation": 1.9,
            "disk_falloff": 1.5,
            "disk_brightness": 25.0,
            "disk_dust": 0.8,
            "doppler_beaming": 0.4,
            "jets": True,
            "jet_length": 60.0,
            "jet_width": 0.07,
            "jet_structure": 1.0,
            "jet_brightness": 1.2,
            "jet_temperature": 40000.0,
            "lens_objects": True,
        },
    ),
    "dust_ring": Look(
        "Orange Dust Ring",
        "A stylised ring of embers and dark lanes, well clear of the hole",
        _FILM
        | {
            "disk_inner": 8.0,
            "disk_clouds": 1.0,
            "disk_thickness": 0.035,
            "disk_density": 8.0,
            "disk_haze": 0.06,
            "disk_brightness": 3.5,
            "disk_saturation": 1.0,
            "disk_falloff": 0.8,
            "disk_turbulence": 1.0,
            "disk_dust": 0.9,
            "disk_pattern_scale": 1.3,
            "disk_colour": "RAMP",
            "ramp": ((0.3, (0.5, 0.02, 0.0)), (0.65, (1.0, 0.16, 0.01)), (1.0, (1.0, 0.42, 0.05))),
            "lens_objects": True,
        },
    ),
    "binary": Look(
        "Binary",
        "Two holes in orbit, each with its own disk",
        _FILM
        | {
            "disk": "THIN",
            "disk_outer": 13.0,
            "disk_brightness": 10.0,
            "disk_speed": 24.0,
            "companion": {
                "mass": 0.7,
                "disk_temperature": 24000.0,
                "disk_saturation": 1.8,
                "disk_seed": 5,
            },
        },
    ),
    "neutron_star": Look(
        "Neutron Star",
        "A pulsar: a glowing surface, with two hot spots that turn with it",
        {
            "disk": "NONE",
            "solar_masses": 1.4,
            "surface": True,
            "surface_brightness": 0.8,
            "surface_temperature": 30000.0,
            "disk_saturation": 2.0,
            "spot_heat": 3.2,
            "spot_size": 0.22,
            "disk_speed": 80.0,
            "sky_blueshift": 0.0,
            "lens_objects": True,
            "bloom": True,
        },
    ),
    "wormhole": Look(
        "Wormhole",
        "The wormhole of Interstellar, with another sky behind it",
        {
            "model": "WORMHOLE",
            "disk": "NONE",
            "milky_way": 2.5,
            "far_sky_brightness": 4.0,
            "lens_objects": True,
        },
    ),
    "merger": Look(
        "Merger",
        "Two holes that spiral in, and are one by the scene's last frame",
        _FILM
        | {
            "disk": "THIN",
            "solar_masses": 36.0,
            # As they merge they have no gas, and show only against a bright sky.
            "sky_right_ascension": math.radians(272.0),
            "sky_declination": math.radians(-27.0),
            "milky_way": 1.2,
            "star_brightness": 5.0,
            "disk_inner": 3.6,
            "disk_outer": 11.0,
            "disk_brightness": 10.0,
            "disk_turbulence": 0.6,
            "companion": {
                "mass": 0.8,
                "disk_temperature": 24000.0,
                "disk_saturation": 1.8,
                "disk_seed": 5,
            },
            "merger": True,
        },
    ),
    "bare": Look(
        "Bare Lens",
        "No disk: only the scene's own sky, bent",
        {"disk": "NONE", "sky": "WORLD", "sky_blueshift": 0.0, "object_redshift": 0.0},
    ),
}
