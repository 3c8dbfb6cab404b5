"""The AOVs that the World and the lens write. Each is compiled only if the view layer has it."""

from collections.abc import Callable
from dataclasses import replace

from ....expr import Expr, Scalar, constant, group
from ....expr.blender import choose_per_frame, node, unrolls_loops
from ....expr.functions import mix
from ....expr.lowering import by_engine
from ....expr.structure import leaves
from ....optics.hole import Hole
from ....optics.integrators.analytic import Analytic
from ....optics.integrators.exits import Exits
from ....optics.integrators.measures import OfPath, OfPicture, of_path, of_picture, twin
from ....optics.integrators.picture import Shot
from ....optics.integrators.ray import Ray
from ....optics.spacetime import Spacetime
from ...live.passes import AOVS
from ..plan import Plan
from .drawing import in_loops, of_variants, shot_of

_SOLVING = Analytic()


def aov_outputs(
    plan: Plan,
    ray: Ray,
    active: Scalar,
    is_drawn: Scalar,
    own: Hole | None = None,
    exits: Exits | None = None,
    integrator: Analytic = _SOLVING,
) -> list[Expr]:
    """`active` is for each ray, and `is_drawn` for a frame. Only a lens has `own` and `exits`."""
    if not plan.lenses:
        return []
    variants = plan.variants()[-1:] if integrator.solve else plan.variants()
    shots = [
        (when, replace(shot_of(plan, one, own), integrator=integrator)) for when, one in variants
    ]
    spacetimes = tuple((when, holes[0].spacetime) for when, holes in variants)
    bare = Ray(ray.origin, ray.view, ray.jitter)
    of_its_path = _of_path(replace(shots[0][1], integrator=_SOLVING), spacetimes, bare)

    def measured(draw: Callable[[Shot], OfPicture]) -> tuple[OfPath, OfPicture]:
        return of_its_path, of_variants(shots, draw)

    if own is None:
        values = by_engine(
            # It runs what the picture shares with an AOV for every kind of ray.
            in_cycles=measured(lambda one: of_picture(replace(one, stars=False), twin(ray), None)),
            in_eevee=measured(lambda one: of_picture(in_loops(one), ray, None)),
        )
    else:
        values = measured(lambda one: of_picture(one, ray, exits))
        is_drawn *= unrolls_loops()  # in EEVEE a shell is clear

    outputs = []
    each = zip(AOVS.items(), leaves(values), plan.aovs, strict=True)
    for (name, kind), (_, found), is_wanted in each:
        shown, nothing = mix(constant(0), found, active), mix(constant(0), found, 0)
        value = choose_per_frame(is_wanted * is_drawn, shown, nothing)
        # The user may have given the AOV the other type.
        inputs = {"Color": value} if kind == "COLOR" else {"Color": value, "Value": value}
        outputs.append(node("ShaderNodeOutputAOV", inputs, aov_name=name).expr)
    return outputs


def measures_gas(plan: Plan) -> Scalar:
    return plan.aovs[list(AOVS).index("bh_gas")]


@group("Measurements")
def _of_path(shot: Shot, spacetimes: tuple[tuple[Scalar, Spacetime], ...], ray: Ray) -> OfPath:
    def measured(spacetime: Spacetime) -> OfPath:
        holes = tuple(one.restyled(spacetime=spacetime) for one in shot.holes)
        return of_path(replace(shot, holes=holes), twin(ray))

    return of_variants(spacetimes, measured)
