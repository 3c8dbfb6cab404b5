"""What gas does to light: it adds radiance, and lets a fraction through."""

from collections.abc import Sequence
from typing import NamedTuple

from ...expr import Scalar, Vector, constant
from ...expr.functions import clamp, maximum, minimum, mix, vector

OPAQUE = 1e-4  # a transmittance behind which nothing more is looked for


class Transfer(NamedTuple):
    radiance: Vector
    transmittance: Scalar

    @staticmethod
    def clear() -> "Transfer":
        return Transfer(vector(0, 0, 0), constant(1))

    def over(self, further: "Transfer") -> "Transfer":
        return Transfer(
            self.radiance + further.radiance * self.transmittance,
            self.transmittance * further.transmittance,
        )

    def beyond(self, nearer: "Transfer") -> "Transfer":
        """What is left of it without its nearer part: the inverse of `over`."""
        per_seen = 1 / maximum(nearer.transmittance, 1e-12)
        radiance = (self.radiance - nearer.radiance) * per_seen
        return Transfer(radiance, minimum(self.transmittance * per_seen, 1))


class Layer(NamedTuple):
    """Gas that lies at about one depth along a ray."""

    transfer: Transfer
    depth: Scalar

    @staticmethod
    def clear(depth: Scalar) -> "Layer":
        return Layer(Transfer.clear(), depth)

    def before(self, depth: Scalar) -> "Layer":
        """Clear, unless it is nearer than that."""
        (radiance, transmittance), is_nearer = self.transfer, self.depth < depth
        return Layer(Transfer(radiance * is_nearer, mix(1, transmittance, is_nearer)), self.depth)


def composited(layers: Sequence[Layer], blend: Scalar | None = None) -> Transfer:
    """In order of depth. Layers that are within `blend` of each other mingle."""
    total = Transfer.clear()
    for index, ((radiance, transmittance), depth) in enumerate(layers):
        shade = constant(1)
        for other in (*layers[:index], *layers[index + 1 :]):
            gap = depth - other.depth
            is_behind = gap > 0 if blend is None else clamp(gap / blend + 0.5)
            shade *= mix(1, other.transfer.transmittance, is_behind)
        total = Transfer(total.radiance + radiance * shade, total.transmittance * transmittance)
    return total
