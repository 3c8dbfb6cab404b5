"""The AOVs that the World and the lens write. Each is compiled only if the view layer has it."""

from ...expr import Expr, Scalar, constant
from ...expr.blender import choose_per_frame, node, unrolls_loops
from ...expr.functions import maximum
from ...optics.hole import Hole
from ...optics.measures import measurements
from ...optics.ray import Ray
from ..hole.passes import AOVS
from ..hole.plan import Plan
from .drawing import shot_of


def aov_outputs(plan: Plan, ray: Ray, active: Scalar, own: Hole | None = None) -> list[Expr]:
    """`own` is the hole whose mesh is being shaded, and None for the World."""
    if not plan.lenses:
        return []
    values: list[Expr] = []
    for condition, holes in plan.variants():
        measured = measurements(shot_of(plan, holes, own), ray)
        pairs = zip(measured, values or measured, strict=True)
        values = [choose_per_frame(condition, new, old) for new, old in pairs]
    outputs = []
    for (name, kind), value in zip(AOVS.items(), values, strict=True):
        nothing = constant((0, 0, 0) if kind == "COLOR" else 0)
        is_wanted = plan.passes.aovs[name]
        if name == "bh_gas" and own is None and plan.carrier:  # it doubles what Cycles compiles
            is_wanted *= maximum(1 - unrolls_loops(), plan.passes.is_overridden)
        written = choose_per_frame(is_wanted, value * active, nothing)
        # The user may have given the AOV the other type.
        inputs = {"Color": written} if kind == "COLOR" else {"Color": written, "Value": written}
        outputs.append(node("ShaderNodeOutputAOV", inputs, aov_name=name).expr)
    return outputs
