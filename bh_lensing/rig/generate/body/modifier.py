"""The hole's own geometry: its horizon and disk, the disk's lights, and the lens's shells."""

from bpy.types import NodesModifier, NodeTree, Object

from ....expr import Scalar
from ....expr.blender import node
from ....expr.functions import maximum, mix
from ....expr.structure import Function
from ....optics.appearance import Haze
from ....optics.hole import Hole
from ....optics.media.gas import disk_radii
from ....optics.media.jets import EDGE
from ...blender.blocks import new_tree, role_of
from ...blender.drivers import Source, drive_by_expression
from ...blender.groups import library, write_group
from ...blender.holders import readings
from ...blender.live import formula, live_group, reading
from ...blender.shapes import (
    IN_VIEWPORT,
    POSITION,
    Geometry,
    annulus,
    joined,
    moved,
    only_if,
    painted,
    revolved,
    sphere,
)
from ...live.features import feature_source, live_features
from ...model.holes import is_local
from ..gas import sources
from ..hosts import needs_proxy
from ..plan import LensInUse, Plan, with_own_style
from . import materials
from .eevee_lens import eevee_lens
from .lamps import gives_light, lamps, lamps_in
from .shells import lens_gauge, shells

_ROLE = "body"
_TREE = "GeometryNodeTree"
_MODIFIER = "Black Hole"
_SHAPING = (
    "mass",
    "disk_lighting",
    "spin",
    "disk_inner",
    "disk_outer",
    "disk_thickness",
    "disk_speed",
    "disk_time",
    "jet_length",
    "jet_width",
    "surface_radius",
)


def body_tree(plan: Plan, hole: Object) -> NodeTree:
    live = with_own_style(hole, 0, _TREE, _SHAPING)
    inner, outer = disk_radii(live.settings, live.orbits)
    solid = live.settings.surface_radius if live.style.surface else live.horizon
    parts = [painted(sphere(solid, 4), materials.horizon(plan, hole), True)]
    if live.style.disk != "NONE":
        ring = only_if((outer > 0) * IN_VIEWPORT, _ring(live, inner, outer))
        parts.append(painted(ring, materials.marker(plan), smooth=True))
    if hole.bh_lensing.lensing:
        geometry = only_if(IN_VIEWPORT, joined(*parts))
    else:
        geometry = joined(*parts, *_unlensed_gas(plan, hole, live, inner, outer))
    geometry = moved(geometry, POSITION * live.settings.mass)
    if gives_light(plan, hole):
        lit = lamps(plan, hole, maximum(outer, 1) * live.settings.mass)
        glows = maximum(outer > 0, live.style.jets or live.style.surface) * (
            live.settings.disk_lighting > 0
        )
        is_wanted = maximum(IN_VIEWPORT, live_features(_TREE).has_objects)
        geometry = joined(geometry, only_if(glows * is_wanted, lit))
    if hole == plan.bearer and not needs_proxy(plan.objects):
        is_superseded = live_group("Proxy", reading(feature_source("has_proxy")), _TREE)
        geometry = joined(geometry, only_if(1 - is_superseded, _lenses(plan, hole, live)))
    return _modifier_tree(plan, hole, "Body", geometry)


def lens_in_use(plan: Plan) -> LensInUse:
    """Unknown for a proxy's shells, and of no help for a lens that leaves objects to the World."""
    hole = plan.carrier
    if hole is None or not is_local(hole) or needs_proxy(plan.objects):
        return LensInUse()
    gauge = lens_gauge(plan, hole, with_own_style(hole, 0, _TREE, _SHAPING))
    is_on = Source(hole, f'modifiers["{_MODIFIER}"].show_render')
    is_up, is_cached, _ = (formula("one * on", one=one, on=is_on) for one in readings(gauge))
    return LensInUse(*live_group("Lens in Use", (is_up, is_cached), gauge=gauge))


def proxy_tree(plan: Plan, hole: Object) -> NodeTree:
    live = with_own_style(hole, 0, _TREE, _SHAPING)
    return _modifier_tree(plan, hole, "Shells", _lenses(plan, hole, live))


def _lenses(plan: Plan, hole: Object, live: Hole) -> Geometry:
    """Those of both engines."""
    for_cycles = shells(plan, hole, live)
    if plan.carrier is None:
        return for_cycles
    return joined(for_cycles, eevee_lens(plan, hole, live))


def _modifier_tree(plan: Plan, hole: Object, title: str, geometry: Geometry) -> NodeTree:
    function = Function(title, (), (("Geometry", geometry),))
    groups = library({}, _TREE)
    tree = write_group(new_tree(title, _TREE, _ROLE), function, groups)
    tree.is_modifier = True
    return tree


def modifier_of(hole: Object) -> NodesModifier | None:
    for modifier in hole.modifiers:
        if isinstance(modifier, NodesModifier) and (
            modifier.name == _MODIFIER or role_of(modifier.node_group) == _ROLE
        ):
            return modifier
    return None


def attach(host: Object, tree: NodeTree) -> None:
    """To a hole, or to its proxy."""
    modifier = modifier_of(host) or host.modifiers.new(_MODIFIER, "NODES")
    modifier.node_group, modifier.show_render, modifier.show_viewport = tree, True, True
    # The shells find each other by Raycast nodes. Cycles heeds this setting from Blender 5.3.
    host.visible_raycast, host.lineart.usage = True, "EXCLUDE"
    sources = {name: feature_source(name) for name in ("has_shade", "is_glossy")}
    for lamp in lamps_in(tree):
        for rays in "visible_glossy", "visible_transmission":
            drive_by_expression(lamp, rays, "has_shade or not is_glossy", sources)


def _ring(live: Hole, inner: Scalar, outer: Scalar) -> Geometry:
    thickness = maximum(live.settings.disk_thickness * (live.style.disk == "VOLUME"), 1e-3)

    def outline(x: Scalar, y: Scalar) -> tuple[Scalar, Scalar]:
        radius = mix(inner, outer, (x + 1) / 2)
        return radius, y * thickness * radius

    return revolved(outline, 64, 12)


def _unlensed_gas(
    plan: Plan, hole: Object, live: Hole, inner: Scalar, outer: Scalar
) -> list[Geometry]:
    style, settings, parts = live.style, live.settings, []
    if style.disk != "NONE":
        plane = painted(annulus(inner * 0.99, outer * 1.01, 64), materials.sheet(plan, hole))
        parts.append(only_if(outer > 0, plane))
    if sources.has_own_gas(hole):
        own = sources.reach_of(hole, live)
        reach = maximum(maximum(outer, own), settings.jet_length * style.jets)
        parts.append(painted(sphere(reach * 1.1, 2), materials.volume(plan, hole)))
    elif style.has_volume:
        reach = outer * (style.disk == "VOLUME")
        jet = settings.jet_length * style.jets
        size = {"Radius": maximum(reach, jet * EDGE * settings.jet_width) * 1.01}
        size["Depth"] = 2 * maximum(reach * Haze.TOP * settings.disk_thickness, jet)
        bounds = node("GeometryNodeMeshCylinder", size).opaque()
        parts.append(painted(bounds, materials.volume(plan, hole)))
    return parts
