"""The spherically symmetric light models."""

from collections.abc import Mapping
from typing import Any

from .base import LightModel
from .schwarzschild import Schwarzschild

__all__ = ["LightModel", "Schwarzschild", "integrator_choices", "light_model", "model_choices"]


def model_choices() -> dict[str, tuple[str, str]]:
    """Label and tooltip of each model, by identifier."""
    return {"SCHWARZSCHILD": ("Schwarzschild", "Exact paths round a hole with no spin")}


def integrator_choices() -> dict[str, tuple[str, str]]:
    """Label and tooltip of each integrator, by identifier."""
    return {"EXACT": ("Exact", "The closed form")}


def light_model(switches: Mapping[str, Any]) -> LightModel:
    """The model that a hole's switches choose. Equal choices give equal, hashable models."""
    return Schwarzschild()
