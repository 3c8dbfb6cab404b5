"""Brings what earlier releases saved up to the present format. No other module knows them.

Format 1 was written by 1.0 and 1.1, and format 2 by 2.0. A file comes up in two steps:

1. `migrate_file`, as its data arrives. This only adds properties: it changes no picture, and makes
   or frees no block, so it needs no undo step.
2. `before_rebuild` and `after_rebuild`, when new nodes replace the old. Only then does a hole get
   the present version. A linked one never does, and takes the first step each time it is read.
"""

from collections.abc import Callable, Mapping

import bpy
from bpy.app.handlers import persistent
from bpy.types import Object, Scene

from ..blender import stored
from ..blender.actions import own_actions
from ..blender.blocks import owned_blocks, role_of
from ..blender.compositor_trees import trees_of
from .holes import add_number, holes_in, is_hole, is_local

# The numbers that 1.1 added, each with the value that keeps the picture of 1.0.
_SINCE_1_1 = {
    "disk_clouds": 0.0,
    "doppler_opacity": 0.0,
    "jet_structure": 0.0,
    "gas_density": 1.0,
    "gas_brightness": 1.0,
    "gas_temperature": 4500.0,
    "milky_way_detail": 0.0,
    "sky_foreground": 0.0,
    "object_redshift": 0.0,
}
# And those that came after 2.0.
_SINCE_2_0: dict[str, float] = {
    "solar_masses": 0.0,
    "sky_right_ascension": 0.0,
    "sky_declination": 0.0,
    "object_dimming": 1.0,
    "surface_radius": 5.5,
    "surface_brightness": 1.0,
    "surface_temperature": 20000.0,
    "surface_mottle": 1.0,
    "surface_period": 200.0,
    "spot_heat": 2.0,
    "spot_size": 0.3,
    "spot_tilt": 1.0,
    "far_sky_brightness": 1.0,
}
_RETIRED_SWITCHES = {"lamps"}
_RETIRED_IN_PRESETS = _RETIRED_SWITCHES | {"flare"}
# Save Preset wrote every parameter. A preset that was written by hand would lack one of these.
_ALWAYS_SAVED = {"step_limit", "velocity_z", "jet_temperature"}
_BUILT_BY_1_1 = "bh_lensing_own_visibility"  # on a hole


def migrate_preset(settings: Mapping[str, object], version: int) -> dict[str, object]:
    is_saved = settings.keys() >= _ALWAYS_SAVED
    absent: Mapping[str, object] = {**_since(version), "star_field": "RANDOM"} if is_saved else {}
    return {
        name: migrate_preset(value, version) if isinstance(value, Mapping) else value
        for name, value in {**absent, **settings}.items()
        if name not in _RETIRED_IN_PRESETS
    }


@persistent
def migrate_file(*_: object) -> None:
    """Safe to repeat."""
    for hole in filter(_is_older, bpy.data.objects):
        for name, value in _since(hole[stored.VERSION]).items():
            if name not in hole:
                add_number(hole, name, value)
        if hides_from_camera(hole) and stored.UNLENSED in hole:
            hole[stored.UNLENSED] = [hole[stored.UNLENSED][0], True]
    for scene in filter(_has_footage_of_format_1, bpy.data.scenes):
        if "tint" not in scene.bh_lensing_footage:  # by key, which sets off no rebuild
            scene.bh_lensing_footage["tint"] = False
    _note_names()


def before_rebuild(scene: Scene) -> None:
    migrate_file()
    world = scene.world
    if has_older_nodes(scene) and world.is_editable and stored.ORIGINAL in world:
        own_actions(world)  # a stand-in of 1.0 shares them with its original


def after_rebuild(scene: Scene) -> None:
    for hole in filter(is_local, filter(_is_older, holes_in(scene))):
        if hides_from_camera(hole) and stored.UNLENSED not in hole:
            hole.visible_camera = True
        hole.pop(_BUILT_BY_1_1, None)
        for name in _RETIRED_SWITCHES:
            hole.bh_lensing.pop(name, None)
        hole[stored.VERSION] = stored.FORMAT_VERSION


def has_older_nodes(scene: Scene) -> bool:
    """Their checksums are not today's, so they cannot be compared with the scene."""
    nodes = scene.world.node_tree.nodes if scene.world else ()
    groups = (node.node_tree for node in nodes if node.type == "GROUP")
    ours = (group for group in groups if role_of(group) == stored.WRAPPER)
    return any(group[stored.VERSION] < stored.FORMAT_VERSION for group in ours)


def has_unread_values(hole: Object) -> bool:
    """Whether a number has been changed that an earlier release's nodes do not read."""
    unread = _since(1 if _is_of_1_0(hole) else 2) if _is_older(hole) else {}
    return any(hole.get(name) != value for name, value in unread.items())


def keeps_its_shells(hole: Object) -> bool:
    """Whether it is linked, with shells that cannot be switched off for a proxy's."""
    return _is_of_format_1(hole) and not is_local(hole)


def hides_from_camera(hole: Object) -> bool:
    """1.0 took the hole's Ray Visibility for its own use, so that says nothing of the picture."""
    return _is_of_1_0(hole)


def _since(version: int) -> dict[str, float]:
    return (_SINCE_1_1 if version == 1 else {}) | _SINCE_2_0


def _is_older(thing: Object) -> bool:
    return is_hole(thing) and thing[stored.VERSION] < stored.FORMAT_VERSION


def _is_of_format_1(thing: Object) -> bool:
    return is_hole(thing) and thing[stored.VERSION] == 1


def _is_of_1_0(hole: Object) -> bool:
    return _is_of_format_1(hole) and _BUILT_BY_1_1 not in hole


def _has_footage_of_format_1(scene: Scene) -> bool:
    nodes = (node for tree in trees_of(scene) for node in tree.nodes if node.type == "GROUP")
    groups = (node.node_tree for node in nodes if node.get(stored.PART) == "footage")
    return any(group and group.get(stored.VERSION, 1) == 1 for group in groups)


def _note_names() -> None:
    """1.0 did not note the name that a block got."""
    for block in owned_blocks():
        if stored.KNOWN_AS not in block:
            block[stored.KNOWN_AS] = block.name
    for world in bpy.data.worlds:
        if stored.ORIGINAL in world and stored.KNOWN_AS not in world:
            original = world[stored.ORIGINAL]
            world[stored.KNOWN_AS] = f"{original.name} (lensed)" if original else "Space"


def _arrivals() -> list[list[Callable[..., None]]]:
    handlers = bpy.app.handlers
    return [handlers.load_post, handlers.blend_import_post, handlers.undo_post, handlers.redo_post]


def register() -> None:
    for handlers in _arrivals():
        handlers.append(migrate_file)
    # A file may be open already. While Blender enables an add-on, it withholds the data.
    if isinstance(bpy.data, bpy.types.BlendData):
        migrate_file()
    else:
        bpy.app.timers.register(migrate_file)


def unregister() -> None:
    for handlers in _arrivals():
        handlers.remove(migrate_file)
    if bpy.app.timers.is_registered(migrate_file):
        bpy.app.timers.unregister(migrate_file)
