"""Puts the media along one hole's geodesic in order of depth.

The medium that is crossed most often leads: Cycles can skip its crossings one by one. The others
are gathered first, into the gaps between those crossings.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import pairwise as neighbours

from ...expr import Light, Scalar, constant, group, repeat
from ...expr.blender import choose_shader
from ...expr.functions import maximum, minimum, mix
from ...expr.ordering import all_after, computed_after
from ...expr.rolling import rolled
from ...expr.structure import pairwise
from ..geodesics.bounds import Ball, Bounds, Crossings
from ..geodesics.segment import ENDLESS, Geodesic, PathSegment
from ..geodesics.trajectory import Trajectory
from ..hole import Hole
from ..media import Medium, media_of
from ..media.gas import Gas, gas_of
from ..media.transfer import OPAQUE, Layer, Transfer, composited
from ..media.turbulence import Clock
from .backdrop import Backdrop

_CUTS = 2  # of the leading medium's crossings. Later ones are thin, and lie behind all else


@dataclass(frozen=True)
class Media:
    """Those of one hole. The first leads."""

    gas: Gas
    members: tuple[Medium, ...]

    @staticmethod
    def of(hole: Hole, clock: Clock) -> "Media":
        gas = gas_of(hole, clock)
        members = sorted(media_of(hole), key=lambda one: -one.bounds(gas).most_crossings)
        return Media(gas, tuple(members))

    @property
    def bounds(self) -> tuple[Bounds, ...]:
        return tuple(medium.bounds(self.gas) for medium in self.members)


@dataclass(frozen=True)
class StandIn:
    """The ray that draws one of the later crossings, where `ring_filter` spreads it."""

    in_band: Scalar
    weight: Scalar  # of its light
    cover: Scalar  # the fraction of what it hides that is hidden
    trajectory: Trajectory


type StandInFor = Callable[[int, object], StandIn | None]
"""From a crossing's order, and what Cycles is to finish before it follows another path."""


class _Compositor:
    def __init__(self, media: Media, geodesic: Geodesic) -> None:
        self.gas, self.geodesic = media.gas, geodesic
        (self.lead, *self.others), self.bounds = media.members, media.bounds[0]
        self.count, self.crossings = self.bounds.most_crossings, self.bounds.crossings(geodesic)
        self.gaps = self._gaps()

    def is_needed(self, order: int, stand_ins: Sequence[StandIn]) -> Scalar:
        """That crossing, or a later one."""
        bands = [one.in_band for one in stand_ins[order - 1 :]]
        if bands and not order:
            # Cheaper for every ray to ask: only just inside the shadow may a band miss the first.
            bands = [(self.geodesic.trajectory.end > math.pi) > self.geodesic.trajectory.escapes]
        return reduce(maximum, bands, self._segment(order).is_met)

    def crossing(self, order: int, stand_in: StandIn | None, *earlier: object) -> Transfer:
        """With the gap behind it."""
        if stand_in:
            other = replace(self.geodesic, trajectory=stand_in.trajectory).after(earlier)
            near, far = self.bounds.span(other)
            segment = replace(self.crossings, near=near, far=far).segment(other, order)
            radiance, transmittance = self.lead.layer(self.gas, segment).transfer
            transfer = Transfer(radiance * stand_in.weight, mix(1, transmittance, stand_in.cover))
        else:
            crossings = all_after(self.crossings, earlier) if order else self.crossings
            transfer = self.lead.layer(self.gas, crossings.segment(self.geodesic, order)).transfer
        return reduce(Transfer.over, self.gaps[order + 1 : order + 2], transfer)

    def unrolled(self, stand_in: StandInFor) -> Transfer:
        seen = self.gaps[0]
        for order in range(self.count):
            earlier = seen, self.gaps
            seen = seen.over(self.crossing(order, stand_in(order, earlier), earlier))
        return seen

    def looped(self) -> Transfer:
        """With no stand-ins. EEVEE compiles a loop's body once, and takes a count for each ray."""

        def add(order: Scalar, seen: Transfer) -> Transfer:
            gap = Transfer.clear()
            for index, one in enumerate(self.gaps[1:]):
                gap = pairwise(partial(mix, fraction=abs(order - index) < 0.5), gap, one)
            return seen.over(self.lead.layer(self.gas, self._segment(order)).transfer).over(gap)

        met = sum((self._segment(order).is_met for order in range(self.count)), constant(0))
        count = maximum(met, len(self.gaps) - 1) if self.others else met
        return repeat(count, self.gaps[0], add)

    def _segment(self, order: Scalar | int) -> PathSegment:
        return self.crossings.segment(self.geodesic, order)

    def _layer(self, medium: Medium, crossings: Crossings, order: Scalar) -> Layer:
        return medium.layer(self.gas, crossings.segment(self.geodesic, order))

    def _gaps(self) -> list[Transfer]:
        """The other media: before the lead's first crossing, between the two, and beyond."""
        gas, geodesic, layers = self.gas, self.geodesic, list[Layer]()
        is_rolled = geodesic.is_rolled
        cuts = [self._segment(order).centre for order in range(min(self.count, _CUTS))]
        firsts: list[Scalar] = []
        for medium in self.others:
            bounds = medium.bounds(gas)
            if isinstance(bounds, Ball):
                if not is_rolled:
                    # It is cut where the lead's light is, which may be well before its centre.
                    first = self.lead.layer(gas, self._segment(0))
                    cuts[0] = computed_after(first.depth, first.transfer)
                later = geodesic.after(cuts, layers)
                segment = bounds.crossings(later).segment(later, 0)
                layers += medium.split(gas, segment, _rising([*cuts, *firsts]))
            elif is_rolled:
                crossings = bounds.crossings(geodesic)
                firsts.append(crossings.first_centre)
                orders = list(map(constant, range(bounds.most_crossings)))
                layers += rolled(partial(self._layer, medium, crossings), orders)
            else:
                firsts.append(bounds.crossings(geodesic).first_centre)
                for order in range(bounds.most_crossings):
                    later = geodesic.after(layers[-1:])
                    layers.append(medium.layer(gas, bounds.crossings(later).segment(later, order)))

        def before(cut: Scalar) -> Transfer:
            return composited([one.before(cut) for one in layers])

        if is_rolled and layers:
            totals = rolled(before, [*cuts, constant(ENDLESS)])
        else:
            totals = [*map(before, cuts), composited(layers)]
        ends = neighbours((Transfer.clear(), *totals))
        front, *behind = (further.beyond(nearer) for nearer, further in ends)
        if len(self.others) > 1 and not is_rolled:  # the gaps take less stack than their makings
            front = front._replace(
                transmittance=computed_after(front.transmittance, front.radiance, tuple(behind))
            )
        return [front, *behind]


def _rising(angles: Sequence[Scalar]) -> tuple[Scalar, ...]:
    ranked: list[Scalar] = []
    for angle in angles:
        lows, highs = (
            [minimum(one, angle) for one in ranked],
            [maximum(one, angle) for one in ranked],
        )
        ranked = [*lows[:1], *map(maximum, ranked, lows[1:]), *highs[-1:]] or [angle]
    return tuple(ranked)


@group("Gas as Values")
def transfer_along(media: Media, geodesic: Geodesic) -> Transfer:
    """It skips nothing, and has no stand-ins."""
    return transfer_in_turn(media, geodesic, lambda *_: None)


def transfer_in_turn(media: Media, geodesic: Geodesic, stand_in: StandInFor) -> Transfer:
    return _Compositor(media, geodesic).unrolled(stand_in) if media.members else Transfer.clear()


@group("Gas in Loops")
def rolled_transfer(media: Media, geodesic: Geodesic) -> Transfer:
    """Each medium is compiled once."""
    geodesic = replace(geodesic, is_rolled=True)
    return _Compositor(media, geodesic).looped() if media.members else Transfer.clear()


@group("Meets Gas")
def meets_lead(media: Media, geodesic: Geodesic, stand_ins: tuple[StandIn, ...]) -> Scalar:
    return _Compositor(media, geodesic).is_needed(0, stand_ins) if media.members else constant(0)


@group("Gas")
def drawn_over(
    media: Media,
    geodesic: Geodesic,
    stand_ins: tuple[StandIn, ...],
    backdrop: Backdrop,
    is_met: bool = False,
) -> Light:
    """Each of the lead's crossings is skipped, with all later ones, by rays that miss it.

    The first `is_met` if the caller has dealt with those that miss it.
    """
    if not media.members:
        return backdrop.behind(Transfer.clear())
    if len(media.members) > 1:  # then the stack has no room for what skipping stars keeps on it
        backdrop = backdrop.flattened()
    compositor = _Compositor(media, geodesic.after(backdrop.per_ray))

    def onwards(order: int, seen: Transfer, beyond: Backdrop) -> Light:
        so_far = beyond.behind(reduce(Transfer.over, compositor.gaps[order + 1 :], seen))
        if order == compositor.count:
            return so_far
        if order:  # so few rays come this far that their stars are not worth skipping
            beyond = beyond.flattened(after=-seen.transmittance)
        stand_in = stand_ins[order - 1] if order and stand_ins else None
        crossing = compositor.crossing(order, stand_in, beyond.colour)
        later = onwards(order + 1, seen.over(crossing), beyond)
        goes_on = compositor.is_needed(order, stand_ins) * (seen.transmittance > OPAQUE)
        return later if is_met and not order else choose_shader(goes_on, later, so_far)

    return onwards(0, compositor.gaps[0], backdrop)
