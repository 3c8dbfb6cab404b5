"""Which passes the view layer has, as live values."""

from collections.abc import Mapping
from typing import NamedTuple

from ...expr import Scalar
from ...expr.functions import maximum
from ..blender.drivers import VIEW_LAYER, AnyOf, Source
from .inputs import driven_group

AOVS = {
    "bh_sky": "COLOR",
    "bh_disk": "COLOR",
    "bh_time": "COLOR",
    "bh_gas": "COLOR",
    "bh_shadow": "VALUE",
    "bh_gas_depth": "VALUE",
}
OF_DEPTH = ("z", "mist", "position", "vector")
_OF_SURFACES = ("normal", "uv", "object_index", "material_index")
_MATTES = ("cryptomatte_object", "cryptomatte_material", "cryptomatte_asset")


class Passes(NamedTuple):
    of_light: Scalar  # any that tells the World's light from a mesh's
    of_data: Scalar  # any that Cycles writes at the first surface which is not clear
    aovs: Mapping[str, Scalar]
    is_overridden: Scalar  # by a Material Override
    has_other_world: Scalar  # by a World Override


def live_passes(tree_type: str = "ShaderNodeTree") -> Passes:
    def switches(*names: str) -> tuple[Source, ...]:
        return tuple(Source(VIEW_LAYER, f"use_pass_{name}") for name in names)

    any_aov = Source(VIEW_LAYER, "aovs[0].is_valid")
    live = driven_group(
        "Passes",
        {
            "Light": AnyOf(switches("emit", "environment")),
            "Light Group": Source(VIEW_LAYER, "active_lightgroup_index", -1),
            "Override": Source(VIEW_LAYER, "material_override.pass_index", -1),
            "World": Source(VIEW_LAYER, "world_override.sun_angle", -1),
            "Data": AnyOf((*switches(*OF_DEPTH, *_OF_SURFACES, *_MATTES), any_aov)),
            **{name: Source(VIEW_LAYER, f'aovs["{name}"].is_valid') for name in AOVS},
        },
        tree_type,
    )
    of_light = maximum(live["Light"], live["Light Group"] > -0.5)
    aovs = {name: live[name] for name in AOVS}
    return Passes(of_light, live["Data"], aovs, live["Override"] > -0.5, live["World"] > -0.5)
