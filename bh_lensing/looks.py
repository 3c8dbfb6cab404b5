"""The built-in presets. What one leaves out takes its default."""

from typing import Any, NamedTuple


class Look(NamedTuple):
    label: str
    tooltip: str
    settings: dict[str, Any]


_FILM = {
    "disk_rim": 1.0,
    "doppler_beaming": 0.2,
    "doppler_colour": 0.3,
    "gravitational_redshift": 0.2,
    "sky_blueshift": 0.0,
    "observer_beaming": 0.3,
}

BUILT_IN = {
    "gargantua": Look(
        "Gargantua",
        "The film look: a white-hot rim that falls to amber, with little beaming",
        _FILM | {"lens_objects": True},
    ),
    "physical": Look(
        "Physically Accurate",
        "A thin Page-Thorne disk round a fast spin, with all of its beaming and redshift",
        {"spin": 0.9, "lens_objects": True},
    ),
    "m87": Look("M87*", "A thick, clear, glowing ring, brighter on the side that approaches", {}),
    "quasar": Look("Quasar", "A blue-hot disk with two jets", {"jets": True}),
    "dust_ring": Look("Orange Dust Ring", "A stylised ring of embers and dark lanes", {}),
    "binary": Look(
        "Binary", "Two holes in orbit, each with its disk", _FILM | {"companion": {"mass": 0.7}}
    ),
    "bare": Look(
        "Bare Lens",
        "No disk: only the scene's own sky, bent",
        {"disk": "NONE", "sky": "WORLD", "sky_blueshift": 0.0},
    ),
}
