"""How light moves round one hole. Each module here that subclasses `Spacetime` adds one."""

import pkgutil
from collections.abc import Iterator, Mapping
from importlib import import_module

from ...errors import UserError
from .base import Spacetime
from .kerr import Kerr
from .spherical import Spherical

__all__ = ["MODELS", "Kerr", "Spacetime", "Spherical", "spacetime_of"]


def _spacetimes() -> list[type[Spacetime]]:
    """The first is the default."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f".{module.name}", __name__)
    kinds = Spacetime.__subclasses__()
    for kind in kinds:
        kinds += kind.__subclasses__()
    return sorted(kinds, key=lambda kind: kind is not Spherical)


SPACETIMES = _spacetimes()


class _Models(Mapping[str, tuple[str, str]]):
    """The choices of the switch `model`. It is a view, since a script may add a `LightModel`."""

    def __getitem__(self, name: str) -> tuple[str, str]:
        return self._now()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._now())

    def __len__(self) -> int:
        return len(self._now())

    def _now(self) -> dict[str, tuple[str, str]]:
        return {name: text for kind in SPACETIMES for name, text in kind.choices().items()}


MODELS = _Models()


def spacetime_of(switches: Mapping[str, object]) -> Spacetime:
    """The one that the switches choose. A switch that is left out takes its default."""
    name = switches.get("model", next(iter(MODELS)))
    for kind in SPACETIMES:
        if name in kind.choices():
            return kind.from_switches(switches)
    raise UserError(f"model is one of {', '.join(MODELS)}, not '{name}'")
