"""The glow that a lens puts round bright gas: one node, last in the compositor."""

from bpy.types import Node, Scene

from ...blender.blocks import building
from ...model.holes import holes_in
from . import compositor
from .flare import flare_group

_PART = "bloom"


def bloom_node(scene: Scene) -> Node | None:
    return compositor.find(scene, _PART)


def has_bloom(scene: Scene) -> bool:
    return bloom_node(scene) is not None


def add_bloom(scene: Scene) -> None:
    """Bloom that is already there keeps its settings."""
    if has_bloom(scene):
        return
    with building():
        final = compositor.final_socket(scene)
        node = compositor.add(final.id_data, "CompositorNodeGroup", _PART, before=final.node)
        node.label, node.node_tree = "Black Hole Bloom", flare_group()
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


def wish_for(scene: Scene, wanted: bool) -> None:
    """For presets, which do without it where the compositor is linked."""
    if compositor.can_join(scene):
        (add_bloom if wanted else remove_bloom)(scene)
