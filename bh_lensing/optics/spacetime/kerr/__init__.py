"""A spinning hole, whose light paths are known in closed form."""

from dataclasses import dataclass

from ....expr import Scalar
from ....solver.fan import Fan, Polyline
from ..base import Spacetime
from ..launch import Launch, hovers, launch_with_spin
from ..path import Sight
from .deep import DEEPEST, deep_path
from .fan import trace_kerr_fan
from .path import KerrPath, kerr_path


@dataclass(frozen=True)
class Kerr(Spacetime):
    spins = True
    deepest_fall = DEEPEST

    @classmethod
    def choices(cls) -> dict[str, tuple[str, str]]:
        return {"KERR": ("Kerr", "Exact paths round a spinning hole. Setting a spin chooses it")}

    @property
    def can_march(self) -> bool:
        return True

    def path(self, sight: Sight, spin: Scalar) -> KerrPath:
        return kerr_path(sight, spin) if hovers(sight) else deep_path(sight, spin)

    def launch(self, sight: Sight, spin: Scalar) -> Launch:
        return launch_with_spin(sight, -spin)

    def fan(self, fan: Fan, spin: float) -> list[Polyline]:
        return trace_kerr_fan(spin, fan)
