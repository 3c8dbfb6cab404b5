"""Which passes the view layer has, as live values."""

from typing import NamedTuple

from ...expr import Scalar
from ..blender.drivers import VIEW_LAYER, Source
from ..blender.live import any_of, driven_group, formula, live_group

AOVS = {
    "bh_sky": "COLOR",
    "bh_disk": "COLOR",
    "bh_time": "COLOR",
    "bh_gas": "COLOR",
    "bh_shadow": "VALUE",
    "bh_gas_depth": "VALUE",
}
_OF_DEPTH = ("z", "mist", "position", "vector")
_OF_SURFACES = ("normal", "uv", "object_index", "material_index")
_MATTES = ("cryptomatte_object", "cryptomatte_material", "cryptomatte_asset")


class Passes(NamedTuple):
    of_light: Scalar  # any that tells the World's light from a mesh's
    of_data: Scalar  # any that Cycles writes at the first surface which is not clear
    of_depth: Scalar  # any that asks where that surface is
    has_other_world: Scalar  # by a World Override


def live_passes(tree_type: str = "ShaderNodeTree") -> Passes:
    def switches(*names: str) -> dict[str, Source]:
        return {name: Source(VIEW_LAYER, f"use_pass_{name}") for name in names}

    def leads_somewhere(path: str) -> Scalar:
        return formula("found >= 0", found=Source(VIEW_LAYER, path, -1))

    of_light = switches("emit", "environment")
    of_light["group"] = Source(VIEW_LAYER, "active_lightgroup_index", -1)
    of_data = switches(*_OF_DEPTH, *_OF_SURFACES, *_MATTES).values()
    passes = Passes(
        of_light=formula("emit != 0 or environment != 0 or group >= 0", **of_light),
        of_data=any_of([*of_data, Source(VIEW_LAYER, "aovs[0].is_valid")]),
        of_depth=any_of([*switches(*_OF_DEPTH).values()]),
        has_other_world=leads_somewhere("world_override.sun_angle"),
    )
    return live_group("Passes", passes, tree_type)


def live_aovs() -> tuple[Scalar, ...]:
    """Whether the view layer has each of `AOVS`."""
    sources = {name: Source(VIEW_LAYER, f'aovs["{name}"].is_valid') for name in AOVS}
    return tuple(driven_group("Wanted AOVs", sources).values())
