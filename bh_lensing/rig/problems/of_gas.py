"""Where the artist's own gas is left out, or is not drawn as it now is."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bpy.types import Object, Scene

from ..analysis.readouts import measure
from ..blender import stored
from ..generate.gas import hiding, shader, volume
from ..model.holes import is_local, number_of
from ..sync import build
from .base import Fault, Note, Problem


def _group(scene: Scene, hole: Object) -> Iterator[Problem]:
    tree = hole.bh_lensing.gas_nodes
    if tree is None:
        return
    if fault := shader.fault_of(tree):
        problem = Fault("gas nodes", fault)
        if shader.can_make_gas(tree) and tree.is_editable and shader.absent_sockets(tree):
            yield replace(problem, remedy="Add Them", mend=partial(_add_sockets, scene, hole))
        else:
            yield problem.offer("Do Without", hole.bh_lensing, gas_nodes=None)
    elif number_of(hole, "disk_outer") <= measure(scene, hole).horizon:
        message = "Your gas is drawn within the disk's Outer Radius, which is inside the horizon"
        yield Problem("gas reach", message)


def _add_sockets(scene: Scene, hole: Object) -> None:
    shader.add_sockets(hole.bh_lensing.gas_nodes)
    build.build_scene(scene)


def _volume(scene: Scene, hole: Object) -> Iterator[Problem]:
    switches, bake = hole.bh_lensing, partial(build.bake, hole)
    thing, baked = switches.gas_object, volume.baked_of(hole)
    if thing is None or not is_local(hole):
        return
    if baked is None:
        message = volume.refusal_of(hole) or f"The volume '{thing.name}' has not been baked"
        yield Fault("gas refused", message, "Try Again", bake)
        return
    if not thing.users_collection:
        note = Note("gas deleted", f"'{thing.name}' is in no scene, but is still drawn as gas")
        yield note.offer("Do Without", switches, gas_object=None)
    if volume.is_behind(scene, hole):
        message = f"The volume '{thing.name}' is drawn as it was baked, and has changed since"
        yield Problem("gas stale", message, "Bake", bake)
    if gaps := baked[stored.GAPS]:
        message = f"'{thing.name}' has no file that can be read on {gaps} of the scene's frames"
        yield Note("gas gaps", f"{message}, which are left empty")
    if hiding.is_seen(thing):
        problem = Problem("gas twice", f"'{thing.name}' is rendered a second time, unbent")
        if not thing.is_editable:
            problem = replace(problem, message=f"{problem.message}: disable its collection")
        yield problem.offer("Hide It", thing, hide_render=True)


CHECKS = (_group, _volume)
