"""Kerr's hole, turning the other way."""

from dataclasses import dataclass

from .kerr import Kerr


@dataclass(frozen=True)
class Backspin(Kerr):
    @classmethod
    def choices(cls):
        return {"BACKSPIN": ("Backspin", "Kerr's hole, turning the other way")}

    def path(self, sight, spin):
        return super().path(sight, -spin)
