"""The glow that a lens puts round bright gas: one node, last in the compositor."""

from bpy.types import Node, Scene

from ...blender.blocks import building
from ...model.holes import holes_in
from . import compositor
from .flare import flare_group

_PART = "bloom"
# The bloom of 1.0, which its files and presets keep.
_GLARE = {
    "Type": "Bloom",
    "Quality": "High",
    "Threshold": 0.5,
    "Smoothness": 1.0,
    "Clamp": True,
    "Maximum": 40.0,
    "Strength": 0.3,
    "Size": 0.13,
}


def bloom_node(scene: Scene) -> Node | None:
    return compositor.find(scene, _PART)


def has_bloom(scene: Scene) -> bool:
    return bloom_node(scene) is not None


def has_glare(scene: Scene) -> bool:
    """Whether its bloom is the Glare node of 1.0, and not the flare."""
    node = bloom_node(scene)
    return node is not None and node.type == "GLARE"


def add_bloom(scene: Scene, as_flare: bool = True) -> None:
    """Bloom that is already there keeps its settings."""
    if has_bloom(scene):
        return
    with building():
        final = compositor.final_socket(scene)
        idname = "CompositorNodeGroup" if as_flare else "CompositorNodeGlare"
        node = compositor.add(final.id_data, idname, _PART, before=final.node)
        node.label = "Black Hole Bloom"
        if as_flare:
            node.node_tree = flare_group()
        else:
            for name, value in _GLARE.items():
                node.inputs[name].default_value = value
        compositor.insert(node, [final])
        compositor.feed(scene, node.inputs[0])


def remove_bloom(scene: Scene) -> None:
    if node := bloom_node(scene):
        with building():
            source = compositor.source_of(node.inputs[0]) if node.inputs else None
            compositor.withdraw(scene, node, source)


def release(scene: Scene) -> None:
    """After the last hole, of all the scenes that share the compositor."""
    if not any(map(holes_in, compositor.scenes_sharing(scene))):
        remove_bloom(scene)


def wish_for(scene: Scene, wanted: bool, as_flare: bool | None = None) -> None:
    """For presets, which do without it where the compositor is linked. None is either kind."""
    if not compositor.can_join(scene):
        return
    if not wanted or as_flare == has_glare(scene):
        remove_bloom(scene)
    if wanted:
        add_bloom(scene, as_flare is not False)
