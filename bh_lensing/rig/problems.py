"""Whatever would spoil a render or surprise its maker, each with its cure where there is one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy

from ..errors import UserError
from ..parameters import KEYABLE
from ..solver.models import light_model
from . import build, osl, watcher, world
from .holes import holes_in, switches_of
from .plan import lenses_objects, may_spin
from .readouts import measure
from .scripts import has_osl
from .shaders import AOVS
from .sky_survey import reads_the_window

_TRANSPARENT_BOUNCES = 8  # both shells, their portals, and a cut-out


@dataclass(frozen=True)
class Problem:
    key: str
    message: str
    remedy: str = ""  # a button's label
    mend: Callable[[], object] | None = None
    spoils: bool = True  # or is only worth knowing


def find_problems(scene: Any, hole: Any) -> list[Problem]:
    checks = (_rig, _values, _camera, _settings, _objects, _backend, _company)
    found = [problem for check in checks for problem in check(scene, hole)]
    return sorted(found, key=lambda problem: not problem.spoils)


def _note(key: str, message: str, *cure: Any) -> Problem:
    return Problem(key, message, *cure, spoils=False)  # type: ignore[misc]


def _setting(owner: Any, name: str, value: Any) -> Callable[[], None]:
    return partial(setattr, owner, name, value)


def _reset(hole: Any, name: str, value: Any) -> None:
    hole[name] = value
    hole.update_tag()


def _rig(scene: Any, hole: Any) -> Iterator[Problem]:
    bake = partial(build.bake, hole)
    changed = build.world_changed(scene)
    if changed or build.is_stale(scene):
        if failure := watcher.last_failure(scene):
            yield Problem("failed", failure, "Bake", bake)
        elif changed:
            yield Problem(
                "world", "The World has changed, and is not lensed as it is now", "Lens It", bake
            )
        else:
            yield Problem(
                "stale", "The hole's nodes or tables are out of date or damaged", "Bake", bake
            )
    elif any(reads_the_window(world.own_surface(one)) for one in world.outputs_of(scene.world)):
        yield _note("window", "What the World places by Window coordinates cannot be bent")
    if not hole.is_editable:
        yield _note("linked", "This hole is linked: its settings belong to another file")


def _values(_scene: Any, hole: Any) -> Iterator[Problem]:
    bad = False
    for name, one in KEYABLE.items():
        try:
            one.check(hole.get(name, one.default))
        except UserError as error:
            bad = True
            yield Problem(
                f"value {name}", str(error), "Reset", partial(_reset, hole, name, one.default)
            )
    scale = [abs(part) for part in hole.matrix_world.to_scale()]
    if min(scale) == 0:
        yield Problem(
            "flat",
            "The hole's scale is 0, so it has no mass",
            "Reset",
            _setting(hole, "scale", (1, 1, 1)),
        )
    elif max(scale) > 1.001 * min(scale):
        mean = (scale[0] * scale[1] * scale[2]) ** (1 / 3)
        even = [own * mean / whole for own, whole in zip(hole.scale, scale, strict=True)]
        yield Problem(
            "scale",
            "The scale is uneven. A hole is round, so the mean is used",
            "Even It",
            _setting(hole, "scale", even),
        )
    if hole.hide_render:
        yield _note(
            "hidden",
            "The hole is disabled in renders",
            "Enable",
            _setting(hole, "hide_render", False),
        )
    if bad:
        return
    sizes = measure(_scene, hole)
    if hole.bh_lensing.disk != "NONE" and sizes.disk_inner >= hole.get("disk_outer", 18.0):
        message = f"The disk's inner radius ({sizes.disk_inner:.3g} M) is beyond its outer, so there is no gas"
        yield Problem(
            "radii", message, "Widen", partial(_reset, hole, "disk_outer", 3 * sizes.disk_inner)
        )
    model = light_model(switches_of(hole))
    if hole.get("spin") and not may_spin(hole):
        yield Problem(
            "spin",
            f"The {model.label} model has no spin",
            "Use Kerr",
            _setting(hole.bh_lensing, "model", "KERR"),
        )
    if not model.has_paths and (hole.bh_lensing.disk != "NONE" or hole.bh_lensing.lens_objects):
        yield _note(
            "paths", f"The {model.label} model bends the sky and footage only: no disk, no objects"
        )


def _camera(scene: Any, hole: Any) -> Iterator[Problem]:
    camera = scene.camera
    if camera is None or camera.type != "CAMERA":
        yield Problem("camera", "The scene has no camera")
        return
    if camera.data.type == "ORTHO":
        message = "An orthographic camera sees one point of the sky, so nothing is lensed"
        yield Problem(
            "orthographic", message, "Use Perspective", _setting(camera.data, "type", "PERSP")
        )
    if camera.data.type == "PANO" and scene.render.engine != "CYCLES":
        yield Problem(
            "panorama",
            "Panoramic cameras need Cycles",
            "Use Cycles",
            _setting(scene.render, "engine", "CYCLES"),
        )
    sizes, switches = measure(scene, hole), hole.bh_lensing
    if sizes.camera is not None and sizes.camera <= sizes.horizon and switches.lensing:
        if sizes.spin:
            yield Problem(
                "inside", "The camera is inside the horizon, which a spinning hole leaves black"
            )
        elif switches.observer != "FALL":
            message = "The camera is inside the horizon, where it can only fall"
            yield Problem("inside", message, "Let It Fall", _setting(switches, "observer", "FALL"))


def _settings(scene: Any, hole: Any) -> Iterator[Problem]:
    render, cycles = scene.render, scene.cycles
    if render.engine not in ("CYCLES", "BLENDER_EEVEE"):
        yield Problem(
            "engine",
            "Only Cycles and EEVEE draw the hole",
            "Use Cycles",
            _setting(render, "engine", "CYCLES"),
        )
    limits = {"texture_limit": "OFF", "texture_limit_render": "OFF"}
    limits_reached = {name: off for name, off in limits.items() if getattr(cycles, name) != off}
    if render.use_simplify and render.engine == "CYCLES" and limits_reached:
        message = "Simplify's Texture Limit shrinks the light tables"
        yield Problem(
            "simplify",
            message,
            "Lift It",
            lambda: [setattr(cycles, *one) for one in limits.items()],
        )
    lensed = any(map(lenses_objects, holes_in(scene)))
    if (
        render.film_transparent
        and hole.bh_lensing.lensing
        and not (lensed and render.engine == "CYCLES")
    ):

        def lens_in_cycles() -> None:
            render.engine, hole.bh_lensing.lens_objects = "CYCLES", True

        message = "Transparent film drops the disk and shadow too, unless Cycles lenses objects"
        yield Problem("film", message, "Keep Them", lens_in_cycles)


def _objects(scene: Any, hole: Any) -> Iterator[Problem]:
    if not lenses_objects(hole):
        return
    if scene.render.engine == "BLENDER_EEVEE":
        message = "EEVEE cannot bend objects: they stay unlensed, over the lensed sky"
        yield _note("eevee", message, "Use Cycles", _setting(scene.render, "engine", "CYCLES"))
        return
    if scene.cycles.transparent_max_bounces < _TRANSPARENT_BOUNCES:
        message = f"With fewer than {_TRANSPARENT_BOUNCES} transparent bounces, lensed objects can go black"
        yield Problem(
            "bounces",
            message,
            "Raise Them",
            _setting(scene.cycles, "transparent_max_bounces", _TRANSPARENT_BOUNCES),
        )
    unlens = _setting(hole.bh_lensing, "lens_objects", False)
    if _has_volume(scene.world):
        yield Problem(
            "fog", "The World's volume is not seen along lensed rays", "Do Not Lens Objects", unlens
        )
    foggy = {material for material in bpy.data.materials if _has_volume(material)}
    for thing in scene.objects:
        if thing.type == "VOLUME" or (
            foggy and any(slot.material in foggy for slot in thing.material_slots)
        ):
            yield _note(
                "volume",
                f"'{thing.name}' is a volume: light bends up to it, and not inside or beyond it",
            )
            break


def _has_volume(shaded: Any) -> bool:
    output = shaded and shaded.node_tree and shaded.node_tree.get_output_node("CYCLES")
    return bool(output) and output.inputs["Volume"].is_linked


def _backend(scene: Any, _hole: Any) -> Iterator[Problem]:
    render, cycles = scene.render, scene.cycles
    has_aovs = any(aov.name in AOVS for layer in scene.view_layers for aov in layer.aovs)
    if has_aovs and render.engine == "CYCLES" and cycles.shading_system and has_osl():
        yield _note("osl aovs", "Cycles writes no AOVs while Open Shading Language is on")
    if not osl.is_asked_for(scene):
        return
    if reason := osl.obstacle(scene):
        yield _note("osl", f"{reason}: nodes draw the picture")
    elif render.engine != "CYCLES":
        cure = _setting(render, "engine", "CYCLES")
        yield _note("osl", "Only Cycles runs OSL: nodes draw the picture", "Use Cycles", cure)
    elif cycles.device != "CPU":
        cure = _setting(cycles, "device", "CPU")
        yield _note("osl", "OSL needs the CPU: nodes draw the picture", "Use the CPU", cure)
    elif not cycles.shading_system:
        message = "Open Shading Language is off in the render settings: nodes draw the picture"
        yield _note("osl", message, "Turn It On", _setting(cycles, "shading_system", True))


def _company(scene: Any, hole: Any) -> Iterator[Problem]:
    holes = [one for one in holes_in(scene) if one.bh_lensing.lensing]
    if len(holes) < 2:
        return
    if osl.is_drawing(scene):
        yield _note("several", "The holes' bending is added up, which is an approximation")
    else:
        message = (
            "With several holes, nodes bend light past one after another, and draw thin disks in"
            " the first hole's colours, no jets, and objects bent by the nearest"
        )
        can_switch = not osl.is_asked_for(scene) and not osl.obstacle(scene)
        cure = ("Use OSL", _setting(holes[0].bh_lensing, "backend", "OSL")) if can_switch else ()
        yield _note("several", message, *cure)
    if hole != holes[0]:
        yield _note(
            "lead",
            f"The sky, the observer, the light model and the quality are those of '{holes[0].name}'",
        )
