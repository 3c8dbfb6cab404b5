"""The accretion disk: a dense sheet under haze, or clouds, or some of each."""

from dataclasses import replace

from ....expr import Scalar, constant, group
from ....expr.blender import choose_per_frame
from ....expr.functions import clamp, floor, log, maximum, minimum, mix
from ....expr.ordering import computed_after
from ....expr.structure import unfolded
from ...appearance import Haze
from ...geodesics.bounds import Wedge
from ...geodesics.segment import PathSegment, Photon
from ...hole import QUALITIES, Hole, Style
from ..gas import Gas
from ..march import Coefficients, Sample
from ..medium import Medium
from ..transfer import Layer, Transfer
from . import cloud_field
from .clouds import cloud_layers
from .haze import haze, sheet_in_haze
from .sheet import crossed_sheet

_THIN_HAZE = 0.25  # optical depth straight through, up to which a quality's own samples serve


class Disk(Medium):
    @staticmethod
    def is_in(hole: Hole) -> bool:
        return hole.style.disk != "NONE"

    def bounds(self, gas: Gas) -> Wedge:
        hollow = 0.88 * mix(gas.inner, gas.stream_end, cloud_field.fraction(gas) > 0)
        return Wedge(gas.outer, Haze.TOP * gas.thickness * (gas.style.disk == "VOLUME"), hollow)

    def coefficients(self, gas: Gas, photon: Photon, sample: Sample) -> Coefficients:
        """Those of the haze. The sheet has no depth, and clouds have only skins."""
        if gas.style.disk != "VOLUME":
            return Coefficients(constant((0, 0, 0)), constant(0))
        source, optical_depth = haze(gas, photon, sample.point)
        return Coefficients(source, optical_depth / sample.point.radius)

    def layer(self, gas: Gas, segment: PathSegment) -> Layer:
        if gas.style.disk != "VOLUME":
            return Layer(crossed_sheet(gas, segment, segment.is_met).transfer, segment.centre)
        # One group serves every order and quality, with jets or without, so switches reuse it.
        quality = gas.style.quality if segment.geodesic.is_adaptive else Style.quality
        shared = replace(gas, style=replace(gas.style, jets=False, quality=quality), own=())
        # In a loop, each image gets as many samples as the first.
        known = int(segment.order.detail) if segment.order.op == "constant" else 0
        usual, most = gas.style.quality.haze_samples[known], QUALITIES["FINAL"].haze_samples[known]
        segment = replace(segment, order=unfolded(segment.order))
        return _volume(shared, segment, unfolded(usual), unfolded(most))


@group("Disk Crossing")
def _volume(gas: Gas, segment: PathSegment, usual: Scalar, most: Scalar) -> Layer:
    """The haze gets from the `usual` number of samples to the `most`."""
    # A step that is not thin sees one eddy where the light has come through many, which darkens it.
    column, cloudy = gas.settings.disk_density * gas.settings.disk_haze, cloud_field.fraction(gas)
    samples = minimum(floor(column / _THIN_HAZE) * (usual + 1) + usual, most)
    clear = Transfer.clear()
    flat = sheet_in_haze(cloud_field.left_in_sheet(gas), segment, samples)
    # Each choice names the part last, so that it is kept in EEVEE's loop over several holes.
    flat = choose_per_frame(1 - (cloudy < 1), clear, segment.skipping(cloudy < 1, flat, clear))

    start = mix(segment.start, computed_after(segment.start, flat), cloudy < 1)
    clouds = cloud_layers(gas, replace(segment, start=start))
    none = clear, clear, segment.centre
    nearer, further, of_clouds = choose_per_frame(
        1 - (cloudy > 0), none, segment.skipping(cloudy > 0, clouds, none)
    )
    whole, of_flat = nearer.over(flat).over(further), _half_hidden(gas, segment, flat)
    by_clouds = (1 - nearer.over(further).transmittance) / maximum(1 - whole.transmittance, 1e-9)
    return Layer(whole, mix(of_flat, of_clouds, by_clouds))


def _half_hidden(gas: Gas, segment: PathSegment, flat: Transfer) -> Scalar:
    """About where the sheet and haze have hidden half of what they hide."""
    left = clamp(flat.transmittance, 1e-30, 0.99)
    fraction = 2 * log((1 + left) / 2) / log(left) / maximum(gas.settings.disk_haze, 1e-6)
    crossing = clamp(segment.centre, segment.start, segment.finish)
    return mix(segment.start, crossing, minimum(fraction, 1) ** (1 / 3))
