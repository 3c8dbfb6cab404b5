"""The spherically symmetric light models. Every module here is imported, and so registered."""

import importlib
import pkgutil
from collections.abc import Mapping

from ...errors import UserError
from .base import REGISTRY, LightModel
from .integrators import EXACT, INTEGRATORS
from .schwarzschild import Schwarzschild

__all__ = ["LightModel", "Schwarzschild", "integrator_choices", "light_model", "model_choices"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f".{_module.name}", __name__)


def model_choices() -> dict[str, tuple[str, str]]:
    """Label and tooltip of each model, by identifier. The exact one comes first."""
    return {name: (model.label, model.tooltip) for name, model in REGISTRY.items()}


def integrator_choices() -> dict[str, tuple[str, str]]:
    """Label and tooltip of each integrator, by identifier."""
    stepping = {name: (one.label, one.tooltip) for name, one in INTEGRATORS.items()}
    return {EXACT: ("Exact", "The closed form"), **stepping}


def light_model(switches: Mapping[str, object]) -> LightModel:
    """The model that a hole's switches choose. Equal choices give equal, hashable models.

    A switch that is left out takes its default.
    """
    name = str(switches.get("model", Schwarzschild.identifier))
    if name not in REGISTRY:
        raise UserError(f"model is one of {', '.join(REGISTRY)}, not '{name}'")
    return REGISTRY[name].from_switches(switches)
