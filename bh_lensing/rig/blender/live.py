"""Values of the scene as expressions. They come through drivers, in a group of their own.

A driver's formula is a tenth of the size of the same nodes in a .blend.
"""

from collections.abc import Mapping, Sequence
from functools import partial

from bpy.types import NodeSocket, Object

from ...expr import Scalar
from ...expr.blender import fed
from ...expr.structure import Written, as_written, called
from . import stored
from .blocks import new_tree
from .drivers import Source, drive, drive_by_expression
from .groups import library


def reading(source: Source) -> Scalar:
    """For use in one `live_group`, as are the next two."""
    return fed(partial(drive, name="default_value", source=source))


def formula(expression: str, **sources: Source) -> Scalar:
    """A division by 0 would stop the driver for good."""

    def feed(socket: NodeSocket) -> None:
        drive_by_expression(socket, "default_value", expression, sources)

    return fed(feed)


def any_of(sources: Sequence[Source]) -> Scalar:
    """1 while any is not zero. A simple expression holds about 18."""
    named = {f"v{index}": source for index, source in enumerate(sources)}
    return formula(" or ".join(f"{name} != 0" for name in named), **named)


def live_group[N](
    title: str,
    nest: N,
    tree_type: str = "ShaderNodeTree",
    role: str = "group",
    gauge: Object | None = None,
) -> N:
    """Puts a nest of such values, and of what is computed from them, in a new group.

    The group keeps the `gauge` that they read.
    """
    function = as_written(new_tree(title, tree_type, role), title, nest)
    if gauge:
        function.tree[stored.GAUGE] = gauge
    _write(function)
    return called(function, (), nest)


def driven_group(
    title: str,
    sources: Mapping[str, Source | Scalar],
    tree_type: str = "ShaderNodeTree",
    role: str = "group",
) -> dict[str, Scalar]:
    """The same for numbers, by name."""
    values = tuple(reading(one) if isinstance(one, Source) else one for one in sources.values())
    results = tuple(zip(sources, values, strict=True))
    function = Written(title, (), results, tree=new_tree(title, tree_type, role))
    _write(function)
    return dict(zip(sources, called(function, (), values), strict=True))


def _write(function: Written) -> None:
    kind = function.tree.bl_idname
    library({}, kind).write(function.tree, function)
