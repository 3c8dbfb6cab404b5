"""Writes what a scene holds into the values and lists that its nodes read. It builds nothing."""

from functools import cache

import bpy
from bpy.types import Object, Scene, World

from ..analysis.material_flags import FlagsOf, flags_of
from ..analysis.scene_features import features_of, render_cameras
from ..analysis.transmissive import Transmissive, transmissive_in
from ..blender import stored
from ..generate.body import proxy
from ..generate.body.modifier import modifier_of
from ..generate.body.scene_lists import list_cameras, list_transmissive
from ..generate.plan import bearer_of, lenses_objects
from ..generate.world import probe, texture_cache
from ..live.features import SceneFeatures, expect_objects
from ..live.inputs import follow_names
from ..model.holes import holes_in, is_local, scenes_of
from ..model.migrate import has_older_nodes, keeps_its_shells
from . import binary_phase, cycles_settings, eevee_settings, sampling


def sync(scene: Scene) -> None:
    texture_cache.sync(scene)
    holes = holes_in(scene)
    if not holes or stored.PLACEMENT not in scene:  # older nodes read none of this
        return
    follow_names()
    binary_phase.sync(scene)
    cycles_settings.sync(scene)
    eevee_settings.sync_materials()
    flags = cache(flags_of)
    transmissive = transmissive_for(scene, flags)
    features = features_of(scene, holes, transmissive, flags)
    if any(map(keeps_its_shells, holes)):
        features = SceneFeatures(1, *[0] * (len(features) - 1))
    if features != stored_features(scene):
        scene[stored.FEATURES] = [int(one) for one in features]
        scene.update_tag()
    if not has_older_nodes(scene):  # which render as they were saved
        eevee_settings.sync(scene, bool(features.has_objects))
        sampling.sync(scene, bool(features.has_objects))
        _sync_probe(scene.world)
    _expect_objects()
    _fit_hosts(scene, holes, transmissive)


def release(scene: Scene) -> None:
    """For a scene that has no holes left."""
    texture_cache.sync(scene)
    cycles_settings.sync(scene)
    eevee_settings.sync(scene, has_objects=False)
    eevee_settings.sync_materials()
    sampling.sync(scene, has_objects=False)
    for key in stored.FEATURES, stored.PLACEMENT, stored.WORKING_SPACE:
        scene.pop(key, None)


def transmissive_for(scene: Scene, flags: FlagsOf) -> Transmissive:
    """Those of all the scenes that share its shells. None matter unless objects are lensed."""
    bearer = bearer_of(holes_in(scene))
    if bearer is None or not lenses_objects(bearer):
        return Transmissive()
    return transmissive_in(scenes_of(bearer), proxy.proxy_in(scene) or bearer, flags)


def _sync_probe(world: World | None) -> None:
    if world and stored.PROBE in world:
        sharing = (stored_features(one) for one in bpy.data.scenes if one.world == world)
        probe.sync_use(world, any(one is None or one.has_objects for one in sharing))


def _fit_hosts(scene: Scene, holes: list[Object], transmissive: Transmissive) -> None:
    bearer = bearer_of(holes)
    host = proxy.proxy_in(scene) or bearer
    if host is None or bearer is None or not is_local(host):
        return
    if host != bearer:
        proxy.follow_hole(host, bearer)
    sharing = scenes_of(bearer)
    if (body := modifier_of(host)) and body.node_group:
        list_transmissive(body.node_group, transmissive)
        list_cameras(body.node_group, set().union(*map(render_cameras, sharing)))
    # The catcher stops those shadow rays whose light a portal brings instead.
    is_glossy = any(one.is_glossy for one in filter(None, map(stored_features, sharing)))
    if host.visible_shadow != is_glossy:
        host.visible_shadow = is_glossy


def _expect_objects() -> None:
    """Scenes may share nodes, so one count serves all."""
    lensed = {one: its for one in bpy.data.scenes if (its := stored_features(one))}
    is_any_bare = not all(one.has_objects for one in lensed.values())
    expect_objects(max(len(one.objects) for one in lensed) if is_any_bare else None)


def stored_features(scene: Scene) -> SceneFeatures[int] | None:
    held = scene.get(stored.FEATURES, ())
    return SceneFeatures(*held) if len(held) == len(SceneFeatures._fields) else None
