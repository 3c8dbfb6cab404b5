"""What the user's World is made of, and whether that has changed."""

import zlib

from bpy.types import Node, NodeSocket

from ...blender.blocks import role_of
from ...blender.node_copy import carries, describe, nodes_behind


def fingerprint(surface: NodeSocket) -> str:
    """Changes with any edit that the copy does not follow by itself."""
    nodes = nodes_behind(surface)
    trees = {node.id_data for node in nodes}
    links = [link for tree in trees for link in tree.links if link.to_node in nodes]
    parts = [repr((one.name, one.bl_idname, *describe(one), *_choices(one))) for one in nodes]
    parts += [f"{_name(one.from_socket)} {_name(one.to_socket)}" for one in filter(carries, links)]
    parts += [_name(link.from_socket) for link in filter(carries, surface.links)]
    return f"{zlib.crc32(''.join(sorted(parts)).encode()):08x}"


def is_flat(surface: NodeSocket) -> bool:
    varying = ("TEX_", "NEW_GEOMETRY", "CAMERA", "SCRIPT")
    return not any(one.type.startswith(varying) for one in nodes_behind(surface))


def reads_the_window(surface: NodeSocket) -> bool:
    """Window coordinates and Camera Data are no directions, so what they place cannot be bent."""
    return any(
        one.type == "CAMERA" or (one.type == "TEX_COORD" and one.outputs["Window"].is_linked)
        for one in nodes_behind(surface)
        if not role_of(one.id_data)  # ours are behind it while the user has linked on from them
    )


def _name(socket: NodeSocket) -> str:
    return f"{socket.node.name} {socket.identifier}"


def _choices(one: Node) -> list[str]:
    return [socket.default_value for socket in one.inputs if socket.type in ("MENU", "STRING")]
