"""A medium gives the light and the transmittance of one segment, whatever geodesic it is from."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ...expr import Scalar, constant, group
from ..geodesics.bounds import Bounds
from ..geodesics.fits import ChebyshevFit
from ..geodesics.segment import PathSegment, Photon
from ..geodesics.trajectory import Interval
from ..hole import Hole
from .gas import Gas
from .march import Coefficients, Sample, marched, marched_span
from .transfer import Layer


@dataclass(frozen=True)
class Medium(ABC):
    """A subclass needs only the three abstract methods. It may override `layer` to be faster."""

    @staticmethod
    @abstractmethod
    def is_in(hole: Hole) -> bool:
        """Whether a hole's switches ask for it."""

    @abstractmethod
    def bounds(self, gas: Gas) -> Bounds: ...

    @abstractmethod
    def coefficients(self, gas: Gas, photon: Photon, sample: Sample) -> Coefficients:
        """At a point. With lensing off, Cycles' own volume reads them."""

    def narrowed(
        self, gas: Gas, segment: PathSegment, fit: ChebyshevFit, span: Interval
    ) -> Interval:
        """The part of a span that is worth marching."""
        return span

    def layer(self, gas: Gas, segment: PathSegment) -> Layer:
        """Its depth is an angle of the segment."""
        return Layer(self.split(gas, segment, ())[0].transfer, segment.centre)

    @group("March")
    def split(self, gas: Gas, segment: PathSegment, cuts: Sequence[Scalar]) -> tuple[Layer, ...]:
        """The layers before, between and beyond rising angles, at which other media lie."""
        span = marched_span(segment)
        fit = ChebyshevFit.of(segment.geodesic.trajectory, span, gas.orbits.spin)
        samples = constant(gas.style.quality.march_samples)
        coefficients = partial(self.coefficients, gas, segment.geodesic.photon)
        span = self.narrowed(gas, segment, fit, span)
        return marched(coefficients, segment, fit, span, samples, cuts)
