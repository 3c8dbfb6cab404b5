"""The node trees of a scene's compositor."""

from bpy.types import NodeTree, Scene


def trees_of(scene: Scene) -> list[NodeTree]:
    """Blender 5.3 has a stack of effects where 5.2 has one tree."""
    if hasattr(scene, "compositor_effects"):
        return [effect.node_group for effect in scene.compositor_effects if effect.node_group]
    return [scene.compositing_node_group] if scene.compositing_node_group else []
