"""Nodes of the user's materials that can tell our shells and portals from empty space."""

from collections.abc import Callable, Iterator
from functools import partial

import bpy
from bpy.types import Material, Node, NodeSocket, Object, Scene

from ..blender import stored
from ..blender.blocks import role_of
from ..blender.node_copy import nodes_behind
from ..generate.plan import lenses_objects
from ..sync.scene_data import stored_features
from .base import Note, Problem


def _depth_less_portals(light_path: Node) -> NodeSocket:
    """Cycles counts each portal as a transparent bounce."""
    math = _beside(light_path, "ShaderNodeMath")
    math.operation = "SUBTRACT"
    for source, target in zip(("Transparent Depth", "Portal Depth"), math.inputs, strict=False):
        light_path.id_data.links.new(light_path.outputs[source], target)
    return math.outputs[0]


def _length_from_camera(light_path: Node) -> NodeSocket:
    """Cycles measures a ray from its last portal."""
    mix, camera = _beside(light_path, "ShaderNodeMix"), _beside(light_path, "ShaderNodeCameraData")
    camera.location.y -= 40
    sources = light_path.outputs["Is Camera Ray"], light_path.outputs["Ray Length"]
    for source, index in zip((*sources, camera.outputs["View Distance"]), (0, 2, 3), strict=True):
        light_path.id_data.links.new(source, mix.inputs[index])
    return mix.outputs[0]


_STAND_INS = {"Transparent Depth": _depth_less_portals, "Ray Length": _length_from_camera}


def _beside(light_path: Node, kind: str) -> Node:
    node = light_path.id_data.nodes.new(kind)
    node.label, node.hide, node.select, node[stored.PART] = "Behind the Lens", True, False, "lens"
    node.location = light_path.location_absolute
    node.location.x += light_path.width + 20
    return node


def _readers(output: NodeSocket) -> list[NodeSocket]:
    return [link.to_socket for link in output.links if stored.PART not in link.to_node]


def _misread(material: Material) -> list[NodeSocket]:
    light_paths = (one for one in _nodes_of(material) if one.type == "LIGHT_PATH")
    outputs = (one.outputs[name] for one in light_paths for name in _STAND_INS)
    return list(filter(_readers, outputs))


def _mend(materials: list[Material]) -> None:
    for output in {one for material in materials for one in _misread(material)}:
        if output.id_data.is_editable:
            readers, stand_in = _readers(output), _STAND_INS[output.name](output.node)
            for reader in readers:
                output.id_data.links.new(stand_in, reader)


def _nodes_of(material: Material) -> list[Node]:
    output = material.node_tree.get_output_node("CYCLES") if material.node_tree else None
    return [one for one in nodes_behind(output.inputs["Surface"]) if not one.mute] if output else []


def _used(test: Callable[[Material], object]) -> list[Material]:
    return [one for one in bpy.data.materials if one.users and not role_of(one) and test(one)]


def _named(materials: list[Material]) -> str:
    others = f" and {len(materials) - 1} more" if materials[1:] else ""
    return f"'{materials[0].name}'{others}"


def _light_paths(scene: Scene, hole: Object) -> Iterator[Problem]:
    if scene.render.engine != "CYCLES" or not lenses_objects(hole):
        return
    if materials := _used(_misread):
        fault = "Transparent Depth is too high and Ray Length too short"
        message = f"Behind the lens, {fault} in {_named(materials)}"
        if any(one.id_data.is_editable for material in materials for one in _misread(material)):
            yield Problem("light path", message, "Correct Them", partial(_mend, materials))
        else:
            yield Problem("light path", message)


def _occlusion(scene: Scene, hole: Object) -> Iterator[Problem]:
    """That node heeds no shader, and all of an object's faces are alike to shadow rays."""
    features = stored_features(scene)
    if not (features and features.is_glossy and features.hull_walls and lenses_objects(hole)):
        return

    def is_shaded_by_hulls(material: Material) -> bool:
        nodes = _nodes_of(material)
        return any(one.type == "AMBIENT_OCCLUSION" and not one.only_local for one in nodes)

    if scene.render.engine == "CYCLES" and (materials := _used(is_shaded_by_hulls)):
        message = f"Ambient Occlusion in {_named(materials)} finds our boxes round"
        yield Note("occlusion", f"{message} glass and cut-outs, unless it is Only Local")


CHECKS = (_light_paths, _occlusion)
