"""The AOVs that the World and the lens write. Each is compiled only if the view layer has it."""

from collections.abc import Callable
from dataclasses import replace

from ....expr import Expr, Scalar, constant, group
from ....expr.blender import choose_per_frame, node
from ....expr.functions import mix
from ....expr.structure import leaves, unfolded
from ....optics.hole import Hole
from ....optics.integrators.analytic import Analytic
from ....optics.integrators.measures import of_path, of_picture, twin
from ....optics.integrators.objects import Probe
from ....optics.integrators.picture import Shot
from ....optics.integrators.ray import Ray
from ....optics.spacetime import Spacetime
from ...live.passes import AOVS
from ..plan import Plan
from .drawing import shot_of

_SOLVING = Analytic()


def aov_outputs(
    plan: Plan,
    ray: Ray,
    active: Scalar,
    is_drawn: Scalar,
    own: Hole | None = None,
    integrator: Analytic = _SOLVING,
) -> list[Expr]:
    """`active` is for each ray, and `is_drawn` for a frame. The World has no `own` hole."""
    if not plan.lenses:
        return []
    if plan.carrier and ray.probe is None:  # so that the World's group is also the lens's
        ray = ray._replace(
            probe=Probe(ray.origin, unfolded(0), unfolded(0), is_central=unfolded(0))
        )
    variants = plan.variants()[-1:] if integrator.solve else plan.variants()
    shot = replace(shot_of(plan, variants[0][1], own), integrator=integrator)
    spacetimes = tuple((when, holes[0].spacetime) for when, holes in variants)
    values = _measured(shot, spacetimes, ray, active, tuple(one * is_drawn for one in plan.aovs))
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
    def measured(measure: Callable[[Shot, Ray], object], ray: Ray, first: int) -> tuple[Expr, ...]:
        values = None
        for condition, spacetime in spacetimes:
            holes = tuple(one.restyled(spacetime=spacetime) for one in shot.holes)
            found = measure(replace(shot, holes=holes), ray)
            values = choose_per_frame(condition, found, values or found)
        return tuple(
            choose_per_frame(is_wanted, mix(constant(0), one, active), mix(constant(0), one, 0))
            for is_wanted, (_, one) in zip(wanted[first:], leaves(values), strict=False)
        )

    earlier = measured(of_path, twin(ray), 0)
    return earlier + measured(of_picture, twin(ray, earlier), len(earlier))
