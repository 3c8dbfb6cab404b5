"""A lens's veiling flare, as a node group: it moves light about the frame, and adds none.

The spread falls as a power of the distance. That is a sum of Gaussian lobes, each a fixed ratio
wider and fainter than the last. Widths are fractions of the frame, and each lobe is made on a grid
just fine enough for it.
"""

import math

from bpy.types import NodeTree

from ....expr import Kind, Scalar, Vector, group, variable
from ....expr.blender import Given, node
from ....expr.compositing import Image, join, places, read, size_of, split
from ....expr.functions import clamp, floor, log, maximum, minimum, modulo, vector
from ....expr.structure import Function, unfolded
from ...blender.blocks import new_tree
from ...blender.groups import library

_TREE_TYPE = "CompositorNodeTree"
_RATIO = 2.5
_POWER = 2.4  # at 2 the veil is even, and turns the shadow to mud
_LOBES = tuple(0.003 * _RATIO**index for index in range(6))  # deviations, over the longer side
_MARGIN = 8  # pixels of a lobe's grid: three deviations
_OPAQUE = vector(0, 0, 1)  # Map UV scales what it reads by z

# fmt: off
_DIALS: dict[str, tuple[str, dict[str, object]]] = {
    "Strength": ("The fraction of the light that is spread",
                 {"default_value": 0.35, "subtype": "FACTOR", "max_value": 1.0}),
    "Size": ("How far it spreads: at 1, over the whole frame",
             {"default_value": 0.07, "subtype": "FACTOR", "max_value": 1.0}),
    "Threshold": ("Light up to this level stays sharp. A real lens has 0", {}),
    "Maximum": ("No pixel spreads more than this, so that a firefly cannot light up the frame",
                {"default_value": 1000.0}),
}
# fmt: on


def flare_group() -> NodeTree:
    """Call it inside `blocks.building`."""
    image, dials = variable("Image", Kind.OPAQUE), [variable(name) for name in _DIALS]
    function = Function("Flare", (image, *dials), (("Image", _flared(image, *dials)),))
    tree = new_tree(function.title, _TREE_TYPE)
    library({}, _TREE_TYPE).write(tree, function)
    for name, (tooltip, settings) in _DIALS.items():
        socket = tree.interface.items_tree[name]
        for key, value in {"description": tooltip, "min_value": 0.0, **settings}.items():
            setattr(socket, key, value)
    return tree


def _flared(image: Image, strength: Scalar, size: Scalar, threshold: Scalar, most: Scalar) -> Image:
    colour, alpha = split(image)
    loose = minimum(maximum(colour - threshold, 0), most)
    frame = size_of(image)
    lobes = [_blurred(join(loose, 1), _LOBES[0] * maximum(frame.x, frame.y), "Fast Gaussian")]
    for narrower in _LOBES[:-1]:
        lobes.append(_next_lobe(lobes[-1], frame, unfolded(narrower)))

    # Size fades the widest lobes out, one after another.
    count = len(_LOBES) + log(clamp(size, _RATIO ** (1 - len(_LOBES)), 1)) / math.log(_RATIO)
    spread, total = join(vector(0, 0, 0), 1), unfolded(0)
    for at, lobe in reversed(list(enumerate(lobes))):
        strongest = unfolded(_RATIO ** (at * (2 - _POWER)))
        spread, total = _with_lobe(spread, total, lobe, count, unfolded(at), strongest)
    return join(colour + (split(spread)[0] / total - loose) * clamp(strength), alpha)


@group("Add Lobe")
def _with_lobe(
    wider: Image, total: Scalar, lobe: Image, count: Scalar, at: Scalar, strongest: Scalar
) -> tuple[Image, Scalar]:
    """On the lobe's own grid. Also the sum of the weights."""
    here = node("CompositorNodeImageCoordinates", {0: lobe}).vector("Normalized")
    weight = clamp(count - at) * strongest
    spread = maximum(split(lobe)[0], 0) * weight + split(read(wider, here + _OPAQUE))[0]
    return join(spread, 1), total + weight


@group("Flare Lobe")
def _next_lobe(lobe: Image, frame: Vector, deviation: Scalar) -> Image:
    """The frame is mirrored at its edges, so no light leaves it and a flat field stays flat."""
    longer = maximum(frame.x, frame.y)
    across = minimum(1 / deviation, longer)
    grid = maximum(floor(frame * (across / longer) + 0.5), 2)
    padded = grid + 2 * _MARGIN
    outside = (places(padded) * padded - _MARGIN) / grid
    mirrored = read(lobe, (1 - abs(1 - modulo(outside, 2))) * vector(1, 1, 0) + _OPAQUE)
    wider = _blurred(mirrored, deviation * across * math.sqrt(_RATIO**2 - 1), "Gaussian")
    return read(wider, (places(grid) * grid + _MARGIN) / padded * vector(1, 1, 0) + _OPAQUE)


def _blurred(image: Image, deviation: Scalar, kind: str) -> Image:
    size = vector(3, 3, 0) * deviation
    return node("CompositorNodeBlur", {0: image, "Size": size, "Type": Given(kind)}).opaque()
