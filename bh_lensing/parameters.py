"""Every parameter, once. The properties, panel, presets, options and docs all follow from here.

A keyable parameter is a custom property, `hole[name]`, and never changes the nodes. A switch is
`hole.bh_lensing.name`, and rebuilds them. Names and choices are stored in files: never reuse one.
"""

import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypedDict, Unpack, cast

from .errors import UserError
from .optics.spacetime import MODELS
from .solver.models import integrator_choices
from .solver.tables import DEFAULT_SIZE
from .solver.wormhole import FILM_LENGTH, FILM_WIDTH

type ParameterValue = bool | int | float | str

_TRUTH = {"true": True, "on": True, "yes": True, "1": True}
_TRUTH |= {"false": False, "off": False, "no": False, "0": False}


@dataclass(frozen=True)
class Parameter[Kind: ParameterValue = ParameterValue]:
    name: str
    label: str
    default: Kind
    tooltip: str
    section: str = ""
    limits: tuple[float, float] = (0.0, 1.0)
    slider: tuple[float, float] | None = None  # the part of the limits that dragging covers
    unit: str = ""
    choices: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    keyable: bool = True

    def check(self, value: object) -> Kind:
        """The value in this parameter's own type. It may be given as text."""
        return cast(Kind, self._parsed(value))

    def _parsed(self, value: object) -> ParameterValue:
        text = str(value).strip()
        if self.choices:
            for choice in self.choices:
                if choice.upper() == text.upper():
                    return choice
            raise UserError(f"{self.name} is one of {', '.join(self.choices)}, not '{value}'")
        if isinstance(self.default, bool):
            if text.lower() not in _TRUTH:
                raise UserError(f"{self.name} is true or false, not '{value}'")
            return _TRUTH[text.lower()]
        try:
            number = float(text)
        except ValueError:
            raise UserError(f"{self.name} is a number, not '{value}'") from None
        low, high = self.limits
        # A limit that was stored in single precision may come back a hair outside.
        if not (
            low <= number <= high
            or any(math.isclose(number, end, rel_tol=1e-6) for end in self.limits)
        ):
            raise UserError(f"{self.name} must be from {low:g} to {high:g}, not {text}")
        if isinstance(self.default, int) and not number.is_integer():
            raise UserError(f"{self.name} is a whole number, not {text}")
        number = min(max(number, low), high)
        return int(number) if isinstance(self.default, int) else float(number)


class _SwitchOptions(TypedDict, total=False):
    limits: tuple[float, float]
    unit: str
    choices: Mapping[str, tuple[str, str]]


def _switch(
    name: str, label: str, default: ParameterValue, tooltip: str, **more: Unpack[_SwitchOptions]
) -> Parameter:
    return Parameter(name, label, default, tooltip, keyable=False, **more)


def _section(title: str, *members: Parameter) -> dict[str, Parameter]:
    return {one.name: replace(one, section=title) for one in members}


# fmt: off
PARAMETERS: dict[str, Parameter] = {
    **_section(
        "Hole",
        Parameter("mass", "Mass", 1.0,
                  "M = GM/c², half the horizon's radius. It is multiplied by the object's scale",
                  limits=(1e-9, 1e12), slider=(0.001, 100.0), unit="scene units"),
        Parameter("spin", "Spin", 0.0,
                  "Spin about local Z, as a fraction of the limit. Negative spin opposes the disk",
                  limits=(-0.998, 0.998)),
        Parameter("solar_masses", "Solar Masses", 0.0,
                  "The real mass, for the read-outs and for real time. It changes no picture. "
                  "At 0 it is that of a hole of this size in the scene's units",
                  limits=(0.0, 1e12), slider=(0.0, 1e10), unit="suns"),
    ),
    **_section(
        "Disk",
        _switch("disk", "Disk", "VOLUME", "How the gas round the hole is drawn", choices={
            "NONE": ("None", "No gas"),
            "THIN": ("Thin", "A flat sheet: the fastest"),
            "VOLUME": ("Volume", "Gas with height, which the camera can fly through"),
        }),
        Parameter("disk_inner", "Inner Radius", 0.0,
                  "Where the gas begins. At 0 it follows the innermost stable orbit",
                  limits=(0.0, 1e4), slider=(0.0, 30.0), unit="M"),
        Parameter("disk_outer", "Outer Radius", 18.0, "Where the gas has faded out",
                  limits=(0.0, 1e4), slider=(4.0, 100.0), unit="M"),
        Parameter("disk_thickness", "Thickness", 0.03, "Height of the gas over its radius",
                  limits=(0.0, 0.5), slider=(0.002, 0.3)),
        Parameter("disk_density", "Density", 3.0,
                  "Optical depth straight through the inner disk. Thin gas lets the sky through",
                  limits=(0.0, 1e3), slider=(0.0, 20.0)),
        Parameter("disk_haze", "Haze", 0.04,
                  "Fraction of the gas that floats above and below the dense mid-plane"),
        Parameter("disk_clouds", "Clouds", 0.0,
                  "At 0 the gas is a sheet under haze. At 1 it is billows and gaps in depth"),
    ),
    **_section(
        "Light",
        Parameter("disk_brightness", "Brightness", 4.0,
                  "Radiance of the hottest gas, before beaming and redshift",
                  limits=(0.0, 1e6), slider=(0.0, 50.0)),
        _switch("disk_colour", "Colour", "BLACKBODY", "Where the gas gets its colour", choices={
            "BLACKBODY": ("Blackbody", "From its temperature"),
            "RAMP": ("Ramp", "From a ramp of your own, cold on the left"),
        }),
        Parameter("disk_temperature", "Temperature", 4500.0, "Temperature of the hottest gas",
                  limits=(500.0, 1e8), slider=(1000.0, 20000.0), unit="K"),
        Parameter("disk_saturation", "Colour Strength", 1.0, "0 is white gas, 1 its true colour",
                  limits=(0.0, 2.0)),
        Parameter("disk_falloff", "Page-Thorne", 1.0,
                  "Strength of the temperature profile: 0 is even heat, 1 is Page and Thorne's",
                  limits=(0.0, 3.0), slider=(0.0, 2.0)),
        Parameter("disk_rim", "Hot Rim", 0.0,
                  "At 0 the gas cools towards the inner edge, as Page and Thorne have it. "
                  "At 1 the edge is the hottest part"),
        Parameter("doppler_beaming", "Doppler Beaming", 1.0,
                  "How much brighter approaching gas is: 1 is physical"),
        Parameter("doppler_colour", "Doppler Colour", 1.0,
                  "How much bluer approaching gas is: 1 is physical"),
        Parameter("gravitational_redshift", "Redshift", 1.0,
                  "How much dimmer and redder deep gas is: 1 is physical"),
        Parameter("doppler_opacity", "Doppler Opacity", 1.0,
                  "How much more opaque receding and deep gas is: 1 is physical"),
        _switch("radiometry", "Radiometry", "BOLOMETRIC",
                "Which light sets the brightness of hot or shifted gas, and of the shifted sky",
                choices={
            "BOLOMETRIC": ("Bolometric", "All wavelengths: gentle, and alike at any temperature"),
            "VISIBLE": ("Visible", "What an eye or a camera sees: cool gas is far darker"),
        }),
        Parameter("disk_lighting", "Light on Scene", 1.0,
                  "How strongly the disk lights other objects: 1 matches what the camera sees",
                  limits=(0.0, 1e4), slider=(0.0, 10.0)),
    ),
    **_section(
        "Pattern",
        Parameter("disk_turbulence", "Turbulence", 1.0,
                  "Strength of the filaments, lanes and wisps. 0 is smooth gas", limits=(0.0, 2.0)),
        Parameter("disk_dust", "Dust", 0.5, "Strength of the dark lanes"),
        Parameter("disk_pattern_scale", "Fineness", 1.0, "Higher makes narrower filaments",
                  limits=(0.05, 20.0), slider=(0.25, 4.0)),
        Parameter("disk_seed", "Seed", 0, "Chooses another pattern", limits=(0, 100000)),
        Parameter("disk_speed", "Speed", 12.0,
                  "The hole's time that passes in a second. An orbit at radius 6 takes 92 M",
                  limits=(-1e8, 1e8), slider=(0.0, 100.0), unit="M/s"),
        Parameter("disk_time", "Time Offset", 0.0,
                  "Added to the hole's time. For a speed ramp, set Speed to 0 and key this",
                  limits=(-1e6, 1e6), slider=(-500.0, 500.0), unit="M"),
        Parameter("disk_loop", "Loop", 0, "The gas repeats after this many frames. 0 never repeats",
                  limits=(0, 1000000), slider=(0, 1000), unit="frames"),
        Parameter("light_delay", "Light Delay", 1.0,
                  "Gas is seen as it was when its light left, so the far side lags: 1 is physical"),
    ),
    **_section(
        "Jets",
        _switch("jets", "Jets", False, "Two glowing outflows along the spin axis"),
        Parameter("jet_brightness", "Brightness", 1.0, "Radiance across a jet near its base",
                  limits=(0.0, 1e6), slider=(0.0, 20.0)),
        Parameter("jet_length", "Length", 40.0, "Where the jets have faded out",
                  limits=(4.0, 1e4), slider=(10.0, 200.0), unit="M"),
        Parameter("jet_width", "Width", 0.08, "A jet's radius over its length",
                  limits=(0.01, 0.4)),
        Parameter("jet_structure", "Structure", 0.0,
                  "At 0 a jet is a plain cone. At 1 it has knots, a twist and frayed edges, and "
                  "gives as much light"),
        Parameter("jet_speed", "Speed", 0.5, "Speed of the outflow, which beams its light forwards",
                  limits=(0.0, 0.99), unit="c"),
        Parameter("jet_temperature", "Temperature", 20000.0, "Colour temperature of the jets",
                  limits=(500.0, 1e8), slider=(1000.0, 40000.0), unit="K"),
    ),
    **_section(
        "Surface",
        _switch("surface", "Surface", False, "A neutron star's glowing surface, round the horizon"),
        Parameter("surface_radius", "Radius", 5.5, "A star of 1.4 suns and 12 km has 5.8 M",
                  limits=(3.0, 1e3), slider=(3.0, 12.0), unit="M"),
        Parameter("surface_brightness", "Brightness", 1.0,
                  "Radiance of the surface between the spots, before beaming and redshift",
                  limits=(0.0, 1e6), slider=(0.0, 20.0)),
        Parameter("surface_temperature", "Temperature", 20000.0,
                  "Colour temperature of the surface between the spots",
                  limits=(500.0, 1e8), slider=(1000.0, 40000.0), unit="K"),
        Parameter("surface_mottle", "Mottle", 1.0, "How uneven its heat is", limits=(0.0, 2.0)),
        Parameter("surface_period", "Period", 200.0,
                  "The hole's time for one turn about local Z. The fastest pulsar takes 200 M",
                  limits=(1.0, 1e9), slider=(50.0, 2000.0), unit="M"),
        Parameter("spot_heat", "Spot Heat", 2.0, "The two spots' temperature over the surface's",
                  limits=(0.0, 100.0), slider=(1.0, 4.0)),
        Parameter("spot_size", "Spot Size", 0.3, "Angle from a spot's centre to its edge",
                  limits=(0.0, 1.5), unit="rad"),
        Parameter("spot_tilt", "Spot Tilt", 1.0, "Angle from local Z to the axis through the spots",
                  limits=(0.0, 3.1416), unit="rad"),
    ),
    **_section(
        "Wormhole",
        _switch("throat_length", "Throat Length", FILM_LENGTH,
                "From mouth to mouth. A long throat shows both skies many times over",
                limits=(0.0, 100.0), unit="M"),
        _switch("lensing_width", "Lensing Width", FILM_WIDTH,
                "How gently a mouth flares. A wide one bends the sky round it as a black hole does",
                limits=(0.01, 20.0), unit="M"),
        Parameter("far_sky_brightness", "Brightness", 1.0, "Multiplies the far side's light",
                  limits=(0.0, 1e6), slider=(0.0, 20.0)),
    ),
    **_section(
        "Own Gas",
        Parameter("gas_density", "Density", 1.0, "Multiplies the density of your own gas",
                  limits=(0.0, 1e6), slider=(0.0, 10.0)),
        Parameter("gas_brightness", "Brightness", 1.0, "Multiplies the light of your own gas",
                  limits=(0.0, 1e6), slider=(0.0, 50.0)),
        Parameter("gas_temperature", "Temperature", 4500.0,
                  "Temperature of a volume's hottest gas, unless it has a grid in kelvin",
                  limits=(500.0, 1e8), slider=(1000.0, 20000.0), unit="K"),
    ),
    **_section(
        "Sky",
        _switch("sky", "Sky", "WORLD", "What lies behind the hole", choices={
            "WORLD": ("World", "The scene's own World"),
            "STARS": ("Stars", "Stars that stay points when lensed"),
            "BOTH": ("Both", "The stars, laid over the scene's World"),
        }),
        _switch("star_field", "Star Field", "RANDOM",
                "Which stars are drawn. A new hole gets the real ones", choices={
            "RANDOM": ("Random", "Those of no real sky"),
            "REAL": ("Real", "The Earth's sky to magnitude 8, over random fainter stars"),
        }),
        Parameter("sky_right_ascension", "Right Ascension", 0.0,
                  "Of the point of the real sky that lies along the scene's +Y",
                  limits=(-1e3, 1e3), slider=(0.0, 6.2832), unit="rad"),
        Parameter("sky_declination", "Declination", 0.0,
                  "Of that point. North is towards the scene's +Z",
                  limits=(-1.5708, 1.5708), unit="rad"),
        Parameter("star_brightness", "Stars", 1.0, "Brightness of the stars",
                  limits=(0.0, 1e6), slider=(0.0, 10.0)),
        Parameter("star_size", "Star Size", 1.2,
                  "Width of a star in the frame. It does not change a star's total light",
                  limits=(0.5, 20.0), slider=(0.5, 5.0), unit="pixels"),
        Parameter("milky_way", "Milky Way", 1.0, "Brightness of the galaxy's band",
                  limits=(0.0, 1e6), slider=(0.0, 10.0)),
        Parameter("milky_way_detail", "Galaxy Detail", 1.0,
                  "At 0 the band is a soft glow. At 1 it is crowds of stars behind lanes of dust"),
        Parameter("star_seed", "Seed", 0, "Chooses other random stars", limits=(0, 100000)),
        Parameter("sky_foreground", "Foreground", 0.0,
                  "Fraction of the World that lies in front of the hole, unbent, as air does"),
    ),
    **_section(
        "Observer",
        _switch("observer", "Motion", "HOVER", "How the camera moves through space, for its optics",
                choices={
            "HOVER": ("Hover", "Held in place, with no angular momentum"),
            "ORBIT": ("Orbit", "On a circular orbit, the way the disk turns"),
            "FALL": ("Fall", "Falling freely from far away, through the horizon to the inner one"),
            "VELOCITY": ("Velocity", "At a velocity that you key"),
            "LAUNCHED": ("Launched", "Along the camera's own path, through the horizon too. "
                         "A camera that is not launched hovers"),
        }),
        *(Parameter(f"velocity_{axis}", f"Velocity {axis.upper()}", 0.0,
                    f"The camera's velocity along the scene's {axis.upper()}, past one that hovers",
                    limits=(-0.99, 0.99), unit="c") for axis in "xyz"),
        Parameter("aberration", "Aberration", 1.0,
                  "How much motion crowds the view forwards: 1 is physical"),
        Parameter("observer_colour", "Doppler Colour", 1.0,
                  "How much motion shifts colours: 1 is physical"),
        Parameter("observer_beaming", "Beaming", 1.0,
                  "How much motion brightens the view ahead: 1 is physical"),
        Parameter("sky_blueshift", "Blueshift", 1.0,
                  "How much bluer and brighter the sky is from deep down: 1 is physical. "
                  "At 0 the World keeps its own colours"),
    ),
    **_section(
        "Lensing",
        _switch("lensing", "Lensing", True,
                "Bend light. Switched off, the camera sees the disk as an ordinary volume"),
        _switch("lens_objects", "Lens Objects", False,
                "Bend the scene's objects too, and put the disk in front of them. Cycles only"),
        _switch("lens_viewport", "In Viewport", False,
                "Lens objects in Rendered shading too, through the camera"),
        Parameter("object_redshift", "Object Redshift", 1.0,
                  "How much dimmer and redder an object deep in the field is: 1 is physical"),
        Parameter("object_dimming", "Object Dimming", 1.0,
                  "How much of a shift's dimming an object gets, apart from its colour: "
                  "1 is physical. Lower, a falling object glows red before it fades"),
        _switch("quality", "Quality", "PREVIEW", "Samples along each ray. The look stays the same",
                choices={
            "DRAFT": ("Draft", "For blocking out"),
            "PREVIEW": ("Preview", "Good enough for most shots"),
            "FINAL": ("Final", "For close-ups of the gas and of lensed objects"),
        }),
        _switch("backend", "Back End", "NODES", "What computes the picture", choices={
            "NODES": ("Nodes", "Ordinary nodes: every Cycles device, and EEVEE"),
            "OSL": ("OSL", "Steps along each ray, and draws several holes in full. CPU only"),
        }),
    ),
    **_section(
        "Light Model",
        _switch("model", "Model", "SCHWARZSCHILD", "The law by which light bends", choices=MODELS),
        _switch("integrator", "Integrator", "EXACT", "How the model's equation is solved",
                choices=integrator_choices()),
        _switch("step_size", "Step Size", 0.02, "Angle that one step of the integrator sweeps",
                limits=(0.002, 1.0), unit="rad"),
        _switch("step_limit", "Step Limit", 10000, "A ray that needs more steps counts as captured",
                limits=(10, 20000)),
        _switch("table_size", "Table Size", DEFAULT_SIZE, "Columns in the widest table",
                limits=(24, 1024)),
        _switch("polynomial_degree", "Degree", 2, "Degree of the fitted polynomial",
                limits=(1, 12)),
        _switch("polynomial_distance", "Fit Distance", 20.0,
                "The camera distance at which the polynomial is fitted",
                limits=(4.0, 1000.0), unit="M"),
        _switch("influence_radius", "Sphere of Influence", 3.0, "Light bends only inside it",
                limits=(1.5, 100.0), unit="horizon radii"),
        _switch("influence_strength", "Strength", 0.5, "k in the bend 2 atan(k/b - k)",
                limits=(0.01, 10.0)),
        _switch("tapered", "Taper", True, "Let the bend fall to zero at the sphere"),
    ),
}
# fmt: on

KEYABLE = {name: cast(Parameter[float], one) for name, one in PARAMETERS.items() if one.keyable}
SWITCHES = {name: one for name, one in PARAMETERS.items() if not one.keyable}


def defaults() -> dict[str, ParameterValue]:
    return {name: one.default for name, one in PARAMETERS.items()}


def checked(settings: Mapping[str, object]) -> dict[str, ParameterValue]:
    """The settings in their own types, or a `UserError` that names the first bad one."""
    for name in settings:
        if name not in PARAMETERS:
            close = difflib.get_close_matches(name, PARAMETERS, n=1)
            hint = (
                f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(PARAMETERS)}"
            )
            raise UserError(f"There is no parameter '{name}': {hint}")
    return {name: PARAMETERS[name].check(value) for name, value in settings.items()}
