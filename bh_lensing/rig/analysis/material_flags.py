"""What a material may do to a ray, as far as its nodes tell. In doubt, it may."""

from collections.abc import Callable
from typing import NamedTuple

from bpy.types import Material, Node, World

from ..blender.drivers import is_animated
from ..blender.node_copy import nodes_behind

_SINGULAR = 0.0037  # up to this roughness, Cycles reflects as a perfect mirror
_FROSTED = 0.25  # from here, glass shows no picture of what lies behind it
_MATTE = 0.45  # from here, a reflection of the disk has lost its shape
_GLASSES = ("BSDF_GLASS", "BSDF_REFRACTION")
_MIRRORS = ("BSDF_GLOSSY", "BSDF_METALLIC")
_ANYTHING = (0.0, 1.0)


class MaterialFlags(NamedTuple):
    is_transmissive: bool = False
    is_fog: bool = False
    is_glossy: bool = False  # in some lobe neither a perfect mirror nor matte
    is_glass: bool = False  # by refraction, so that what goes through is no camera ray


type FlagsOf = Callable[[Material], MaterialFlags]


def has_volume(shaded: Material | World | None) -> bool:
    output = _output_of(shaded)
    return output is not None and output.inputs["Volume"].is_linked


def flags_of(material: Material) -> MaterialFlags:
    output = _output_of(material)
    if output is None:
        return MaterialFlags()
    nodes = _surface_nodes(output)
    is_transmissive = any(map(_is_transmissive, nodes))
    is_fog = has_volume(material) and (is_transmissive or not nodes)
    lobes = [lobe for one in nodes for lobe in _lobes(one)]
    is_glossy = any(most > _SINGULAR and least < _MATTE for least, most in lobes)
    return MaterialFlags(is_transmissive or is_fog, is_fog, is_glossy, any(map(_is_glass, nodes)))


def can_be_dithered(material: Material) -> bool:
    """With no change to its look in EEVEE. Only blending can tint or add to what is behind."""
    output = material.node_tree.get_output_node("EEVEE") if material.node_tree else None
    nodes = _surface_nodes(output) if output else []
    tints = [one.inputs["Color"] for one in nodes if one.type == "BSDF_TRANSPARENT"]
    is_added = bool(tints) and any(one.type == "ADD_SHADER" for one in nodes)
    is_tinted = any(one.is_linked or tuple(one.default_value[:3]) != (1, 1, 1) for one in tints)
    return material.use_transparency_overlap and not (is_added or is_tinted)


def _surface_nodes(output: Node) -> list[Node]:
    return [one for one in nodes_behind(output.inputs["Surface"]) if not one.mute]


def _output_of(shaded: Material | World | None) -> Node | None:
    return shaded.node_tree.get_output_node("CYCLES") if shaded and shaded.node_tree else None


def _is_transmissive(node: Node) -> bool:
    is_cut_out = node.type == "BSDF_PRINCIPLED" and _range(node, "Alpha")[0] < 1
    return node.type == "BSDF_TRANSPARENT" or is_cut_out or _is_glass(node)


def _is_glass(node: Node) -> bool:
    is_principled = node.type == "BSDF_PRINCIPLED" and _may(node, "Transmission Weight")
    return (is_principled or node.type in _GLASSES) and _range(node, "Roughness")[0] < _FROSTED


def _lobes(node: Node) -> list[tuple[float, float]]:
    """The range of roughness of each that is not diffuse."""
    if node.type in (*_GLASSES, *_MIRRORS):
        return [_range(node, "Roughness")]
    if node.type != "BSDF_PRINCIPLED":
        return []
    shines = _may(node, "Specular IOR Level", "Metallic", "Transmission Weight")
    lobes = {"Roughness": shines, "Coat Roughness": _may(node, "Coat Weight")}
    return [_range(node, name) for name, is_there in lobes.items() if is_there]


def _may(node: Node, *weights: str) -> bool:
    return any(_range(node, name)[1] > 0 for name in weights)


def _range(node: Node, name: str) -> tuple[float, float]:
    socket = node.inputs[name]
    if socket.is_linked or is_animated(node.id_data, socket.path_from_id("default_value")):
        return _ANYTHING
    return socket.default_value, socket.default_value
