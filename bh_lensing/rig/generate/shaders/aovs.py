"""The AOVs that the World and the lens write. Each is compiled only if the view layer has it."""

from dataclasses import replace

from ....expr import Expr, Scalar, constant, group
from ....expr.blender import choose_per_frame, node, unrolls_loops
from ....expr.functions import maximum, mix
from ....expr.structure import leaves, unfolded
from ....optics.hole import Hole
from ....optics.integrators.measures import measurements
from ....optics.integrators.objects import Probe
from ....optics.integrators.picture import Shot
from ....optics.integrators.ray import Ray
from ....optics.spacetime import Spacetime
from ...live.passes import AOVS
from ..plan import Plan
from .drawing import shot_of


def aov_outputs(plan: Plan, ray: Ray, active: Scalar, own: Hole | None = None) -> list[Expr]:
    """`own` is the hole whose mesh is being shaded, and None for the World."""
    if not plan.lenses:
        return []
    if plan.carrier and ray.probe is None:  # so that the World's group is also the lens's
        ray = ray._replace(
            probe=Probe(ray.origin, unfolded(0), unfolded(0), is_central=unfolded(0))
        )
    wanted = dict(zip(AOVS, plan.aovs, strict=True))
    if own is None and plan.carrier:  # it doubles what Cycles compiles
        wanted["bh_gas"] *= maximum(1 - unrolls_loops(), plan.passes.is_overridden)
    shot = shot_of(plan, plan.variants()[0][1], own)
    spacetimes = tuple((when, holes[0].spacetime) for when, holes in plan.variants())
    values = _measured(shot, spacetimes, ray, active, tuple(wanted.values()))
    outputs = []
    for (name, kind), value in zip(AOVS.items(), values, strict=True):
        # The user may have given the AOV the other type.
        inputs = {"Color": value} if kind == "COLOR" else {"Color": value, "Value": value}
        outputs.append(node("ShaderNodeOutputAOV", inputs, aov_name=name).expr)
    return outputs


@group("Measurements")
def _measured(
    shot: Shot,
    spacetimes: tuple[tuple[Scalar, Spacetime], ...],
    ray: Ray,
    active: Scalar,
    wanted: tuple[Scalar, ...],
) -> tuple[Expr, ...]:
    values = None
    for condition, spacetime in spacetimes:
        holes = tuple(one.restyled(spacetime=spacetime) for one in shot.holes)
        measured = measurements(replace(shot, holes=holes), ray)
        values = choose_per_frame(condition, measured, values or measured)
    return tuple(
        choose_per_frame(is_wanted, mix(constant(0), one, active), mix(constant(0), one, 0))
        for is_wanted, (_, one) in zip(wanted, leaves(values), strict=True)
    )
