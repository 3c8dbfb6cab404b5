"""The glow that a lens puts round bright gas: one Glare node, last in the compositor."""

from bpy.types import Node, Scene

from ..hole.holes import holes_in
from . import compositor

_PART = "bloom"
# A wider glow fogs the shadow. The threshold is low and soft, since real glare has none.
_LOOK = {
    "Type": "Bloom",
    "Quality": "High",
    "Threshold": 0.5,
    "Smoothness": 1.0,
    "Clamp": True,  # or one firefly would light up the frame
    "Maximum": 40.0,
    "Strength": 0.3,
    "Size": 0.13,
}


def bloom_node(scene: Scene) -> Node | None:
    return compositor.find(scene, _PART)


def has_bloom(scene: Scene) -> bool:
    return bloom_node(scene) is not None


def add_bloom(scene: Scene) -> None:
    """Bloom that is already there keeps its settings."""
    if has_bloom(scene):
        return
    final = compositor.final_socket(scene)
    glare = compositor.add(final.id_data, "CompositorNodeGlare", _PART, before=final.node)
    glare.label = "Black Hole Bloom"
    for name, value in _LOOK.items():
        glare.inputs[name].default_value = value
    compositor.insert(glare, [final])
    compositor.feed(scene, glare.inputs[0])


def remove_bloom(scene: Scene) -> None:
    if glare := bloom_node(scene):
        compositor.withdraw(scene, glare, compositor.source_of(glare.inputs[0]))


def release(scene: Scene) -> None:
    """After the last hole, of all the scenes that share the compositor."""
    if not any(map(holes_in, compositor.scenes_sharing(scene))):
        remove_bloom(scene)


def wish_for(scene: Scene, wanted: bool) -> None:
    """For presets, which do without it where the compositor is linked."""
    if compositor.can_join(scene):
        (add_bloom if wanted else remove_bloom)(scene)
