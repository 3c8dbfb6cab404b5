"""A ball of even, glowing fog round every hole."""

from ...expr import constant
from ..geodesics.bounds import Ball
from .march import Coefficients
from .medium import Medium


class Corona(Medium):
    @staticmethod
    def is_in(hole):
        return True

    def bounds(self, gas):
        return Ball(gas.outer)

    def coefficients(self, gas, photon, sample):
        extinction = 0.02 * (sample.point.radius < gas.outer)
        return Coefficients(source=constant((0, 1, 0)), extinction=extinction)
