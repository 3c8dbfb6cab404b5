"""The materials of the hole's own geometry."""

from collections.abc import Mapping, Sequence

import bpy
from bpy.types import Material, Object

from ....expr import Expr, Light, Vector, constant, group
from ....expr.blender import (
    choose_per_frame,
    choose_shader,
    emission,
    node,
    transparent,
    unrolls_loops,
)
from ....expr.functions import exp, vector
from ....expr.nodes import TreeWriter
from ....expr.osl_library import PASSED_OVER
from ....optics.hole import Frame, Hole
from ....optics.media import media_of, unbent
from ....optics.media.gas import Gas, gas_of
from ....optics.media.surface import surface_radiance
from ...blender.blocks import claim
from ..plan import Plan
from ..shaders.rays import sees_gas
from .folding import unfolding

_POINT = node("ShaderNodeNewGeometry")
_BLACK, _CLEAR, _AMBER = (0.0, 0.0, 0.0, 1.0), (0.0, 0.0, 0.0, 0.0), (1.0, 0.45, 0.1, 1.0)
_ANYWHERE = 1e12  # so that no view culls the lens


def horizon(plan: Plan, hole: Object) -> Material:
    """It is for the solid viewport, unless lensing is off: the shadow is otherwise the lens's."""
    surface = transparent() if hole.bh_lensing.lensing else emission((0.0, 0.0, 0.0))
    if plan.live[hole].style.surface and not hole.bh_lensing.lensing:
        glance = glance_at(plan.live[hole])
        surface = emission(surface_radiance(_gas(plan, hole), glance.photon, glance.sample))
    return _material(plan, "Horizon", _BLACK, {"ALL": {"Surface": surface}})


def marker(plan: Plan) -> Material:
    """Shows where the disk is in the solid viewport, and nothing anywhere else."""
    return _material(plan, "Disk", _AMBER, {"ALL": {"Surface": transparent()}})


def sheet(plan: Plan, hole: Object) -> Material:
    """The disk's mid-plane, with lensing off."""
    matter = unbent.sheet_at(_gas(plan, hole), glance_at(plan.live[hole]))
    opacity = (1 - exp(-matter.optical_depth)) * sees_gas(plan)
    surface = choose_shader(opacity, emission(matter.source), transparent())
    return _material(plan, "Disk Sheet", _CLEAR, {"ALL": {"Surface": surface}})


def volume(plan: Plan, hole: Object) -> Material:
    """The haze and the jets, with lensing off."""
    light, density = unbent.volume_at(
        _gas(plan, hole), media_of(plan.live[hole]), glance_at(plan.live[hole])
    )
    per_unit = sees_gas(plan) / plan.live[hole].frame.unit
    coefficients = {
        "Absorption Coefficients": vector(1, 1, 1) * (density * per_unit),
        "Scatter Coefficients": constant((0, 0, 0)),
        "Emission Coefficients": light * per_unit,
    }
    closure = node("ShaderNodeVolumeCoefficients", coefficients).light()
    return _material(plan, "Disk Volume", _CLEAR, {"ALL": {"Volume": closure}})


def shell(plan: Plan, title: str, surface: Light, extras: Sequence[Expr] = ()) -> Material:
    """EEVEE has no portals, so there a shell is clear."""
    for_cycles: dict[str, Expr] = {"Surface": surface, "Displacement": unfolding()}
    outputs = {"CYCLES": for_cycles, "EEVEE": dict[str, Expr](Surface=transparent())}
    material = _material(plan, title, _CLEAR, outputs, extras)
    material.displacement_method = "DISPLACEMENT"
    return material


def screen_lens(plan: Plan, title: str, surface: Light, displacement: Vector) -> Material:
    """In Cycles it stays folded, and nothing of it is compiled."""
    in_cycles, no_thickness = unrolls_loops(), constant(0)
    for_eevee: dict[str, Expr] = {
        "Surface": choose_per_frame(in_cycles, transparent(), surface),
        "Displacement": displacement,
        "Thickness": node("ShaderNodeMath", {0: no_thickness, 1: no_thickness}).scalar(),
    }
    outputs = {"CYCLES": dict[str, Expr](Surface=transparent()), "EEVEE": for_eevee}
    material = _material(plan, title, _CLEAR, outputs)
    material.displacement_method, material.max_vertex_displacement = "DISPLACEMENT", _ANYWHERE
    return material


def _gas(plan: Plan, hole: Object) -> Gas:
    return gas_of(plan.live[hole], plan.view.clock)


def glance_at(hole: Hole) -> unbent.Glance:
    """The point that is being shaded, and where it is seen from."""
    return _glance(hole.frame)


@group("Glance")
def _glance(frame: Frame) -> unbent.Glance:
    point, towards_viewer = _POINT.vector("Position"), _POINT.vector("Incoming")
    return unbent.Glance(frame.local_point(point), frame.local_direction(towards_viewer))


def _material(
    plan: Plan,
    title: str,
    solid_colour: tuple[float, ...],
    outputs: Mapping[str, Mapping[str, Expr]],
    extras: Sequence[Expr] = (),
) -> Material:
    material = claim(bpy.data.materials.new(title), "material", f"BH {title}")
    material.diffuse_color, material.roughness = solid_colour, 1.0
    material.cycles.emission_sampling = "NONE"
    if plan.scripted:
        material.pass_index = PASSED_OVER
    material.node_tree.nodes.clear()
    writer = TreeWriter(material.node_tree, plan.library)
    ends = [
        node("ShaderNodeOutputMaterial", links, target=key).expr for key, links in outputs.items()
    ]
    writer.write([*ends, *extras])
    writer.arrange()
    return material
