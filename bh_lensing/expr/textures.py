"""Lookups: tables, colour ramps, pictures, noise and the scene's own surfaces."""

from collections.abc import Mapping
from typing import NamedTuple

from .blender import Node, choose_per_frame, unrolls_loops
from .graph import Expr, Kind, Real, Scalar, Value, Vector, item, make, make_scalar, make_vector

type Stops = tuple[tuple[float, tuple[float, ...]], ...]


def texel(table: str, where: Vector) -> tuple[Vector, Scalar]:
    """RGB and alpha of the nearest texel to (x, y) in [0, 1]; the edges extend outwards."""
    read = make("texel", Kind.OPAQUE, (where,), table)
    return item(read, 0, Kind.VECTOR), item(read, 1, Kind.SCALAR)


def picture(image: str, where: Vector) -> tuple[Vector, Scalar]:
    """Filtered colour and alpha of an image at (x, y) in [0, 1]. Shaders only."""
    read = make("picture", Kind.OPAQUE, (where,), image)
    return item(read, 0, Kind.VECTOR), item(read, 1, Kind.SCALAR)


def blended(table: str, where: Vector) -> tuple[Vector, Scalar]:
    """As `texel`, blended with its neighbours. Shaders only.

    In EEVEE the filter is cubic: its linear one reads mipmaps, which a march's jumps would choose.
    """
    linear, cubic = (make(op, Kind.OPAQUE, (where,), table) for op in ("picture", "cubic"))
    reads = ((item(one, 0, Kind.VECTOR), item(one, 1, Kind.SCALAR)) for one in (linear, cubic))
    return choose_per_frame(unrolls_loops(), *reads)


def environment(image: str, direction: Vector) -> Vector:
    """An equirectangular image's colour in a direction of the scene. Shaders only."""
    return make_vector("environment", (direction,), image)


def users_group(name: str, inputs: Mapping[str, Value]) -> Node:
    """A node group that was not made from an expression, by its sockets' names. Nodes only."""
    return Node(make("named", Kind.OPAQUE, inputs.values(), (name, *inputs)))


def name_read_by(node: Expr) -> str | None:
    """Of the image or the group that a lookup needs."""
    if node.op == "named":
        return node.detail[0]
    lookups = "texel", "picture", "cubic", "environment", "ramp"
    is_named = node.op in lookups and isinstance(node.detail, str)
    return node.detail if is_named else None


def ramp(stops: Stops | str, position: Real) -> Vector:
    """Linear blend between (position, RGB) stops in [0, 1], of which a node holds at most 32.

    In a node tree, `stops` may instead name a group that holds a ramp of the user's.
    """
    return make_vector("ramp", (position,), stops)


def noise(where: Vector, detail: Real = 0.0, roughness: Real = 0.5, scale: Real = 1.0) -> Scalar:
    """Blender's 3D Perlin fBm, not normalised, so about 0: `detail` + 1 octaves. Not in NumPy."""
    return make_scalar("noise", (where, detail, roughness, scale))


def white_noise(where: Vector) -> Vector:
    """Three uniform numbers in [0, 1], hashed from the bits of `where`. Not in NumPy."""
    return make_vector("white_noise", (where,))


def detached(where: Vector) -> Vector:
    """The same vector, for a lookup that must not make OSL differentiate all that led to it.

    OSL and NumPy only, and only once in a material or World.
    """
    return make_vector("detached", (where,))


class Hit(NamedTuple):
    found: Scalar
    distance: Scalar
    own: Scalar  # it is the shaded object's, and so not `found`. OSL passes over those
    position: Vector


def raycast(start: Vector, direction: Vector, reach: Real) -> Hit:
    """The first surface along a direction. Cycles only.

    The node leaves the direction's length as it is, and counts distances in it.
    """
    cast = make("raycast", Kind.OPAQUE, (start, direction, reach))
    return Hit(
        item(cast, "Is Hit", Kind.SCALAR),
        item(cast, "Hit Distance", Kind.SCALAR),
        item(cast, "Self Hit", Kind.SCALAR),
        item(cast, "Hit Position", Kind.VECTOR),
    )


def attributes_met(names: tuple[str, ...], start: Vector, reach: Vector) -> list[Vector]:
    """Of the first surface along a segment, and 0 where it has none. Cycles only."""
    cast = make("sample", Kind.OPAQUE, (start, reach, 1), (names, False))
    return [item(cast, name, Kind.VECTOR) for name in names]


def own_attributes(names: tuple[str, ...], start: Vector, reach: Vector) -> list[Vector]:
    """Where a segment crosses the object that is being shaded. Cycles only."""
    cast = make("sample", Kind.OPAQUE, (start, reach, 1), (names, True))
    return [item(cast, name, Kind.VECTOR) for name in names]
