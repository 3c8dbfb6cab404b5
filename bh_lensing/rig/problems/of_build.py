"""Where the nodes are not those that the scene asks for, or draw less than it asks."""

from collections.abc import Iterator
from functools import partial

from bpy.types import Object, Scene

from ...errors import UserError
from ..generate import osl
from ..generate.gas.sources import has_own_gas
from ..generate.world import wrapping
from ..generate.world.sky_fingerprint import is_flat, reads_the_window
from ..generate.world.stack_need import ROOM, floats_needed
from ..live.passes import AOVS
from ..model import migrate
from ..model.holes import check_version, holes_in
from ..model.spacetimes import chosen_spacetime
from ..sync import build, watcher
from .base import Note, Problem


def _nodes(scene: Scene, hole: Object) -> Iterator[Problem]:
    try:
        check_version(hole)
    except UserError as error:
        yield Note("version", str(error))
        return
    changed = build.world_changed(scene)
    is_older = migrate.has_older_nodes(scene)
    if not (changed or is_older or build.is_stale(scene)):
        return
    bake = partial(build.bake, hole)
    if failure := watcher.last_failure(scene):
        yield Problem("failed", failure, "Bake", bake)
    elif is_older and not (changed or migrate.has_unread_values(hole)):
        message = "An earlier bh_lensing built these nodes. Bake for the present ones"
        yield Note("older", message, "Bake", bake)
    elif changed:
        message = "The World has changed, and is not lensed as it is now"
        yield Problem("world", message, "Lens It", bake)
    else:
        message = "The hole's nodes or tables are out of date or damaged"
        yield Problem("stale", message, "Bake", bake)


def _sky(scene: Scene, hole: Object) -> Iterator[Problem]:
    surfaces = wrapping.own_surfaces(scene.world)
    switches = next(iter(holes_in(scene)), hole).bh_lensing
    if switches.sky != "STARS":
        if any(map(reads_the_window, surfaces)):
            message = "What the World places by Window coordinates or Camera Data cannot be bent"
            yield Note("window", message)
        needed = max(map(floats_needed, surfaces), default=0)
        if needed > ROOM and switches.lensing and scene.render.engine == "CYCLES":
            message = (
                f"The World holds about {needed} numbers at once. Past {ROOM}, it may overflow"
                " Cycles' stack when lensed, and render black: bake a part of it to an image"
            )
            yield Problem("stack", message)
    elif not all(map(is_flat, surfaces)):
        note = Note("stars", "The stars stand in for the World's own sky")
        yield note.offer("Show the World", switches, sky="WORLD")


def _sun(scene: Scene, hole: Object) -> Iterator[Problem]:
    world, switches = scene.world, hole.bh_lensing
    has_gas = switches.lensing and (switches.disk != "NONE" or switches.jets or has_own_gas(hole))
    if has_gas and scene.render.engine == "BLENDER_EEVEE" and world and world.sun_threshold > 0:
        note = Note("sun", "EEVEE takes gas above the World's Sun Threshold for a sun")
        yield note.offer("Do Without the Sun", world, sun_threshold=0.0)


def _backend(scene: Scene, _hole: Object) -> Iterator[Problem]:
    render, cycles = scene.render, scene.cycles
    has_aovs = any(aov.name in AOVS for layer in scene.view_layers for aov in layer.aovs)
    if has_aovs and osl.is_on(scene):
        yield Note("osl aovs", "Cycles writes no AOVs while Open Shading Language is on")
    if not osl.is_asked_for(scene):
        return
    if reason := osl.obstacle(scene):
        yield _no_osl(reason)
    elif render.engine != "CYCLES":
        yield _no_osl("Only Cycles runs OSL").offer("Use Cycles", render, engine="CYCLES")
    elif cycles.device != "CPU":
        yield _no_osl("OSL needs the CPU").offer("Use the CPU", cycles, device="CPU")
    elif not cycles.shading_system:
        note = _no_osl("Open Shading Language is off in the render settings")
        yield note.offer("Turn It On", cycles, shading_system=True)


def _nodes_under_osl(scene: Scene, _hole: Object) -> Iterator[Problem]:
    if osl.is_on_for_the_cpu(scene) and not osl.is_built(scene):
        note = Note("slow nodes", "With Open Shading Language on, a frame in nodes takes minutes")
        yield note.offer("Turn It Off", scene.cycles, shading_system=False)


def _no_osl(reason: str) -> Note:
    return Note("osl", f"{reason}: nodes draw the picture")


def _company(scene: Scene, hole: Object) -> Iterator[Problem]:
    holes = [one for one in holes_in(scene) if one.bh_lensing.lensing]
    if len(holes) < 2:
        return
    if chosen_spacetime(holes[0]).can_march:
        yield Note("several", "The holes' bending is added up, which is an approximation")
    else:
        law = "With an approximate model, holes bend light one after another"
        yield Note("several", f"{law}, and only the nearest bends objects")
    if hole != holes[0]:
        shared = "The sky, the observer, the light model and the quality"
        yield Note("lead", f"{shared} are those of '{holes[0].name}'")


CHECKS = (_nodes, _sky, _sun, _backend, _nodes_under_osl, _company)
