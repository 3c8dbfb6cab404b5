"""A spinning hole, whose light paths are known in closed form."""

from dataclasses import dataclass

from ....expr import Scalar
from ....solver.fan import DrawnRay, Fan
from ....solver.tables import MAX_U
from ..base import Spacetime
from ..launch import Launch, launch_with_spin
from ..path import Sight
from .fan import trace_kerr_fan
from .path import KerrPath, kerr_path


@dataclass(frozen=True)
class Kerr(Spacetime):
    spins = True
    deepest_fall = 1 / MAX_U  # as with no spin, so that a keyed spin passes through 0 with no jump

    @classmethod
    def choices(cls) -> dict[str, tuple[str, str]]:
        return {"KERR": ("Kerr", "Exact paths round a spinning hole. Setting a spin chooses it")}

    @property
    def can_march(self) -> bool:
        return True

    def path(self, sight: Sight, spin: Scalar) -> KerrPath:
        return kerr_path(sight, spin)

    def launch(self, sight: Sight, spin: Scalar) -> Launch:
        return launch_with_spin(sight, -spin)

    def fan(self, fan: Fan, spin: float) -> list[DrawnRay]:
        return trace_kerr_fan(spin, fan)
