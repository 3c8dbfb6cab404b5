"""The scene's live values, as expressions.

They come through drivers on a group's outputs. Drivers hold no claim on what they read, so a hole
can be deleted like any object: its values then read 0, which the optics takes for no hole.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from ...expr import Expr, Scalar, Vector, constant
from ...expr.blender import node
from ...expr.functions import maximum, minimum, mix
from ...expr.nodes import GROUP_NODES
from ...optics.hole import Hole, Settings, Style, place
from ...optics.matter.turbulence import Clock
from ...parameters import KEYABLE
from ..blender.blocks import groups_in, new_tree, role_of
from ..blender.drivers import VIEW_LAYER, Source, blocks_read_by, drive

AOVS = ("bh_sky", "bh_disk", "bh_time")
_VALUES = "values"
_COLUMNS = ("X Axis", "Y Axis", "Z Axis", "Centre")


class View(NamedTuple):
    clock: Clock
    width: Scalar  # pixels
    pixel_angle: Scalar  # radians, in the middle of the frame
    filter_angle: Scalar  # the same, or less if Cycles' pixel filter has been narrowed
    clear_film: Scalar
    wanted_aovs: Mapping[str, Scalar]


def driven_group(
    title: str,
    sources: Mapping[str, Source | list[Source]],
    tree_type: str = "ShaderNodeTree",
    role: str = "group",
) -> dict[str, Expr]:
    """An expression for each source. A list of three makes a vector."""
    tree = new_tree(title, tree_type, role)
    for name, source in sources.items():
        socket_type = "NodeSocketVector" if isinstance(source, list) else "NodeSocketFloat"
        tree.interface.new_socket(name, in_out="OUTPUT", socket_type=socket_type)
    sockets = tree.nodes.new("NodeGroupOutput").inputs
    placed = node(GROUP_NODES[tree_type], node_tree=tree, label=title)
    values = {}
    for position, (name, source) in enumerate(sources.items()):
        if isinstance(source, list):
            for axis, part in enumerate(source):
                drive(sockets[position], "default_value", part, axis)
            values[name] = placed.vector(position)
        else:
            drive(sockets[position], "default_value", source)
            values[name] = placed.scalar(position)
    return values


def live_hole(
    hole: Any, style: Style, tree_type: str = "ShaderNodeTree", names: Collection[str] = KEYABLE
) -> Hole:
    """Parameters that are not in `names` take their defaults."""
    sources: dict[str, Source | list[Source]] = {
        title: [Source(hole, f"matrix_world[{column}][{row}]") for row in range(3)]
        for column, title in enumerate(_COLUMNS)
    }
    sources["Hidden"] = Source(hole, "hide_render")
    sources |= {name: Source(hole, f'["{name}"]', KEYABLE[name].if_absent) for name in names}
    live = driven_group("Keyed Values", sources, tree_type, _VALUES)
    raw = Settings(**{name: live.get(name, constant(one.default)) for name, one in KEYABLE.items()})
    frame, settings = place(tuple(live[title] for title in _COLUMNS), raw, live["Hidden"])
    return Hole(frame, settings, style)


def holes_read_by(tree: Any) -> set[Any]:
    """With None if one has been deleted."""
    groups = [group for group in groups_in(tree) if role_of(group) == _VALUES]
    return {next(blocks_read_by(group), None) for group in groups}


def live_view() -> View:
    paths = {
        "Frames": ("render.fps", 24),
        "Per Seconds": ("render.fps_base", 1),
        "Width": ("render.resolution_x", 1920),
        "Height": ("render.resolution_y", 1080),
        "Percentage": ("render.resolution_percentage", 100),
        "Filter": ("cycles.filter_width", 1.5),
        "Clear Film": ("render.film_transparent", 0),
        "Camera Type": ("camera.data.type", 0),
        "Lens": ("camera.data.lens", 50),
        "Sensor": ("camera.data.sensor_width", 36),
    }
    sources = {name: Source(None, *path) for name, path in paths.items()}
    sources |= {name: Source(VIEW_LAYER, f'aovs["{name}"].is_valid') for name in AOVS}
    live = driven_group("View", sources)
    scale = live["Percentage"] / 100
    panorama = live["Camera Type"] > 1.5
    across = mix(live["Sensor"] / live["Lens"], 6.2831853, panorama)
    pixel_angle = across / (maximum(live["Width"], live["Height"]) * scale)
    seconds = node("GeometryNodeInputSceneTime").scalar("Seconds")
    return View(
        clock=Clock(seconds, live["Frames"] / live["Per Seconds"]),
        width=live["Width"] * scale,
        pixel_angle=pixel_angle,
        filter_angle=pixel_angle * minimum(live["Filter"], 1),
        clear_film=live["Clear Film"],
        wanted_aovs={name: live[name] for name in AOVS},
    )


def camera_position() -> Vector:
    """Of whatever is drawing, the viewport too."""
    spaces = {"vector_type": "POINT", "convert_from": "CAMERA", "convert_to": "WORLD"}
    return node("ShaderNodeVectorTransform", {0: (0.0, 0.0, 0.0)}, **spaces).vector()
