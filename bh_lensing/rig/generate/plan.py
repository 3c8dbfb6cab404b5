"""What a scene's switches ask for, and the expressions that all its shaders share."""

import zlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from bpy.types import ID, NodeTree, Object, Scene

from ...errors import UserError
from ...expr import Scalar, constant
from ...expr.functions import maximum
from ...expr.nodes import Library
from ...optics.colour import Palette
from ...optics.hole import QUALITIES, Hole, Style, shared_spacetime
from ...optics.sky.catalogue import star_table
from ...optics.sky.real_sky import STAR_TABLE, RealSky
from ...parameters import KEYABLE
from ..blender.groups import library
from ..blender.live import live_group
from ..blender.working_space import from_rec709
from ..live.cameras import View, live_view
from ..live.features import SceneFeatures, live_features
from ..live.inputs import live_hole
from ..live.passes import Passes, live_aovs, live_passes
from ..live.simplify import is_shrunk, longest_side
from ..live.visibility import ray_visibility
from ..model.holes import MOST_HOLES, holes_in, switches_of
from ..model.ramp import own_ramp
from ..model.spacetimes import chosen_spacetime, has_known_model, may_spin
from . import osl
from .gas import sources
from .tables import table_image, table_images


def style_of(hole: Object, index: int = 0) -> Style:
    """Its ramp and image are named as `Plan.library` names them."""
    switches, spacetime = hole.bh_lensing, chosen_spacetime(hole)
    has_gas = _may_have_gas(hole)
    return Style(
        spacetime=spacetime,
        disk=switches.disk if has_gas else "NONE",
        jets=switches.jets and has_gas,
        observer=switches.observer,
        quality=QUALITIES[switches.quality],
        ramp=f"ramp {index}" if switches.disk_colour == "RAMP" else None,
        image=f"image {index}" if switches.disk_image else None,
        palette=Palette(switches.radiometry, from_rec709()),
        surface=switches.surface and has_gas,
        far_sky="far sky" if switches.far_sky and spacetime.has_far_side else None,
    )


def _may_have_gas(hole: Object) -> bool:
    spacetime = chosen_spacetime(hole)
    return spacetime.has_gravity and (spacetime.has_paths or not hole.bh_lensing.lensing)


def with_own_style(
    hole: Object,
    index: int = 0,
    tree_type: str = "ShaderNodeTree",
    names: Collection[str] = KEYABLE,
) -> Hole:
    """`inputs.live_hole`, as the hole's switches have it."""
    return live_hole(hole, style_of(hole, index), tree_type, heeded_of(hole, names))


def heeded_of(hole: Object, names: Collection[str] = KEYABLE) -> list[str]:
    """The keyable parameters that its switches give a use. The others need no driver."""
    style = style_of(hole)
    is_on = {"Surface": style.surface, "Wormhole": style.spacetime.has_far_side}
    heeded = [name for name in names if is_on.get(KEYABLE[name].section, True)]
    return [name for name in heeded if name != "spin" or may_spin(hole)]


def _with_own_gas(hole: Object, index: int) -> Hole:
    live = with_own_style(hole, index)
    if not _may_have_gas(hole):
        return live
    return replace(live, own=sources.live_sources(hole, index, live.frame))


def lenses_objects(hole: Object) -> bool:
    switches = hole.bh_lensing
    return switches.lensing and switches.lens_objects and chosen_spacetime(hole).has_paths


def bearer_of(holes: list[Object]) -> Object | None:
    """The hole that has the shells. With Lens Objects off too, they do what the World cannot."""
    lenses = (hole for hole in holes if hole.bh_lensing.lensing)
    return next(filter(lenses_objects, holes), None) or next(lenses, None)


def signature(scene: Scene) -> str:
    """Changes with whatever the nodes depend on."""
    parts = [(switches_of(one), bool(one.bh_lensing.disk_image)) for one in holes_in(scene)]
    space = np.round(from_rec709(), 3).tolist()
    far = [True for one in holes_in(scene) if one.bh_lensing.far_sky]
    own = [(i, gas) for i, one in enumerate(holes_in(scene)) for gas in sources.signature(one)]
    return f"{zlib.crc32(repr([*parts, osl.signature(scene), space, *own, *far]).encode()):08x}"


class LensInUse(NamedTuple):
    """For a whole frame. Where it cannot be told, each is 0."""

    is_up: Scalar = constant(0)  # round the camera of a final render
    is_cached: Scalar = constant(0)


@dataclass
class Plan:
    """Its properties make data-blocks, so it is used inside `blocks.building`."""

    scene: Scene

    def __post_init__(self) -> None:
        self.objects = holes_in(self.scene)
        if len(self.objects) > MOST_HOLES:
            raise UserError(f"A scene holds at most {MOST_HOLES} black holes: delete one")
        for hole in self.objects:
            if not has_known_model(hole):
                raise UserError(f"'{hole.name}' has a light model that no script has registered")
            if self.objects[1:] and not chosen_spacetime(hole).has_gravity:
                raise UserError(
                    f"'{hole.name}' is a wormhole, which cannot share a scene with another hole"
                )
        self.lead = self.objects[0]
        self.lenses = [hole for hole in self.objects if hole.bh_lensing.lensing]
        self.carrier = next(filter(lenses_objects, self.objects), None)
        self.bearer = bearer_of(self.objects)
        self.own_sky: NodeTree | None = None  # the copy of Cycles' sky, once the World has one
        self.lens = LensInUse()  # until a build has made its gauge

    @cached_property
    def scripted(self) -> bool:
        """Not known until the holes' volumes are baked, which OSL cannot read."""
        return osl.is_built(self.scene)

    @cached_property
    def live(self) -> dict[Object | None, Hole]:
        return {one: _with_own_gas(one, index) for index, one in enumerate(self.objects)}

    @cached_property
    def view(self) -> View:
        return live_view()

    @cached_property
    def passes(self) -> Passes:
        return live_passes()

    @cached_property
    def aovs(self) -> tuple[Scalar, ...]:
        return live_aovs()

    @cached_property
    def visibilities(self) -> list[tuple[Scalar, ...]]:
        return [ray_visibility(self.scene, hole) for hole in self.objects]

    @cached_property
    def features(self) -> SceneFeatures[Scalar]:
        return live_features()

    @cached_property
    def needs_formulae(self) -> Scalar:
        holes = [self.live[one] for one in self.lenses]
        spin = reduce(maximum, (abs(hole.settings.spin) for hole in holes))
        shrunk = is_shrunk(longest_side(shared_spacetime(holes)))
        return live_group("Has Spin", maximum(spin > 0, shrunk))

    @cached_property
    def real_sky(self) -> RealSky | None:
        switches, settings = self.lead.bh_lensing, self.live[self.lead].settings
        if switches.sky == "WORLD" or switches.star_field != "REAL":
            return None
        shrunk = live_group("Stars Are Shrunk", is_shrunk(max(star_table().shape)))
        return RealSky(settings.sky_right_ascension, settings.sky_declination, shrunk)

    @cached_property
    def osl_runs(self) -> Scalar:
        return osl.can_run()

    @cached_property
    def library(self) -> Library:
        drawn = [self.live[one] for one in self.lenses or self.objects]
        named: dict[str, ID | None] = dict(table_images(shared_spacetime(drawn)))
        if self.real_sky:
            named[STAR_TABLE] = table_image(STAR_TABLE, star_table())
        named["far sky"] = self.lead.bh_lensing.far_sky
        for index, hole in enumerate(self.objects):
            named[f"image {index}"] = hole.bh_lensing.disk_image
            named |= sources.named_groups(hole, index)
            if hole.bh_lensing.disk_colour == "RAMP":
                named[f"ramp {index}"] = own_ramp(hole)
        baked = osl.baked(self.objects) if self.scripted else {}
        return library(named, baked=baked)

    def variants(self) -> list[tuple[Scalar, list[Hole]]]:
        """The lensing holes, in each form that may be needed, with the condition for it.

        A spin can be keyed, so both Schwarzschild's tables and Kerr's formulae are built. The
        condition is the same for a whole frame, so Blender compiles only one of them. The
        formulae also stand in while Simplify spoils the tables.
        """
        holes = [self.live[one] for one in self.lenses]
        if not holes:
            return [(constant(1), holes)]
        usual = shared_spacetime(holes)
        variants = [(constant(1), usual)]
        if (spinning := usual.with_spin()) and spinning != usual:
            variants.append((self.needs_formulae, spinning))
        return [(when, [hole.restyled(spacetime=one) for hole in holes]) for when, one in variants]
