"""Cameras, render settings and objects that do not suit a hole."""

from collections.abc import Iterator
from typing import Any

from ..hole.holes import holes_in
from ..hole.plan import lenses_objects, style_of
from ..hole.readouts import measure
from .base import Note, Problem

_TRANSPARENT_BOUNCES = 8  # both shells, their portals, and a cut-out


def _camera(scene: Any, _hole: Any) -> Iterator[Problem]:
    camera = scene.camera
    if camera is None or camera.type != "CAMERA":
        yield Problem("camera", "The scene has no camera")
    elif camera.data.type == "PANO" and scene.render.engine != "CYCLES":
        problem = Problem("panorama", "Panoramic cameras need Cycles")
        yield problem.offer("Use Cycles", scene.render, engine="CYCLES")


def _horizon(scene: Any, hole: Any) -> Iterator[Problem]:
    sizes, switches = measure(scene, hole), hole.bh_lensing
    if sizes.camera is None or sizes.camera > sizes.horizon or not switches.lensing:
        return
    if switches.observer != "FALL":
        problem = Problem("inside", "The camera is inside the horizon, where it can only fall")
        yield problem.offer("Let It Fall", switches, observer="FALL")


def _settings(scene: Any, hole: Any) -> Iterator[Problem]:
    render, cycles = scene.render, scene.cycles
    if render.engine not in ("CYCLES", "BLENDER_EEVEE"):
        problem = Problem("engine", "Only Cycles and EEVEE draw the hole")
        yield problem.offer("Use Cycles", render, engine="CYCLES")
    in_cycles = render.engine == "CYCLES"
    limited = {cycles.texture_limit, cycles.texture_limit_render} != {"OFF"}
    if in_cycles and render.use_simplify and limited:
        problem = Problem("simplify", "Simplify's Texture Limit shrinks the light tables")
        yield problem.offer("Lift It", cycles, texture_limit="OFF", texture_limit_render="OFF")
    if render.film_transparent and hole.bh_lensing.lensing:
        message = "Transparent film drops the disk and shadow too, unless Cycles lenses objects"
        if not in_cycles:
            yield Problem("film", message).offer("Use Cycles", render, engine="CYCLES")
        elif not any(map(lenses_objects, holes_in(scene))):
            yield Problem("film", message).offer("Lens Objects", hole.bh_lensing, lens_objects=True)


def _objects(scene: Any, hole: Any) -> Iterator[Problem]:
    if not lenses_objects(hole):
        return
    if scene.render.engine == "BLENDER_EEVEE":
        note = Note("eevee", "EEVEE cannot bend objects: they stay unlensed, over the lensed sky")
        yield note.offer("Use Cycles", scene.render, engine="CYCLES")
        return
    needed = _TRANSPARENT_BOUNCES
    if scene.cycles.transparent_max_bounces < needed:
        message = f"With fewer than {needed} transparent bounces, lensed objects can go black"
        problem = Problem("bounces", message)
        yield problem.offer("Raise Them", scene.cycles, transparent_max_bounces=needed)


def _unlensed_gas(scene: Any, hole: Any) -> Iterator[Problem]:
    cycles = scene.cycles
    is_volume = not hole.bh_lensing.lensing and style_of(hole).has_volume
    if is_volume and scene.render.engine == "CYCLES" and not cycles.volume_biased:
        message = "With lensing off, Cycles can spend a minute mapping the gas before each frame"
        yield Note("unbiased", message).offer("Use Biased Volumes", cycles, volume_biased=True)


CHECKS = (_camera, _horizon, _settings, _objects, _unlensed_gas)
