"""The scene that a command renders: a preset's, or one from a file."""

import math
from collections.abc import Mapping
from pathlib import Path

import bpy
from bpy_extras.anim_utils import action_get_channelbag_for_slot
from mathutils import Matrix, Vector

from .. import register, rig
from ..errors import UserError
from ..files import whole_file
from ..parameters import KEYABLE
from ..presets import parts_of
from ..rig.editing.sky_aim import face_camera
from ..rig.model.holes import holes_in, is_hole, unit_of
from .console import warn
from .frames import blender_errors
from .viewpoint import Viewpoint

_ENGINES = {"cycles": "CYCLES", "eevee": "BLENDER_EEVEE"}
_DISTANCE, _REACH = 40.0, 18.0  # from that far, gas out to that radius just fills the frame


def empty_scene() -> bpy.types.Scene:
    """Replaces the open file with one that is ready for Cycles, and has nothing in it."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    register()
    scene = bpy.context.scene
    scene.frame_end = 120
    scene.render.filepath = "//frames/"
    scene.render.compositor_device = "CPU"  # a machine that renders may have no GPU
    scene.cycles.use_denoising = False  # it takes stars for noise
    scene.world = bpy.data.worlds.new("World")
    # Cycles shades the whole of this map before each frame, and there is nothing here to light.
    scene.world.cycles.sampling_method, scene.world.cycles.sample_map_resolution = "MANUAL", 64
    set_quality(scene, engine="cycles", size=(960, 540), samples=8)
    return scene


def preset_scene(
    settings: Mapping[str, object], view: Viewpoint | None = None
) -> tuple[bpy.types.Scene, bpy.types.Object]:
    """Replaces the open file with a hole and a camera, and returns the scene and the hole."""
    scene = empty_scene()
    hole = rig.add_hole(scene, settings)
    place_camera(scene, hole, view or Viewpoint())
    face_camera(scene, hole, parts_of(settings).values)
    return scene, hole


def open_scene(path: Path) -> bpy.types.Scene:
    if not path.is_file():
        raise UserError(f"There is no file '{path}'")
    register()
    with blender_errors(f"open '{path}'"):
        bpy.ops.wm.open_mainfile(filepath=str(path.absolute()), use_scripts=False)
    if bpy.app.autoexec_fail:
        warn(f"The file's scripts are not run: {bpy.app.autoexec_fail_message}")
    return bpy.context.scene


def save_scene(path: Path) -> None:
    """Under its own name, Blender would also replace the .blend1 beside it."""
    with whole_file(path) as partial, blender_errors(f"save '{path}'"):
        bpy.ops.wm.save_as_mainfile(filepath=str(partial), copy=True)


def find_hole(scene: bpy.types.Scene, name: str | None) -> bpy.types.Object:
    holes = {hole.name: hole for hole in holes_in(scene)}
    if not holes:
        raise UserError(f"The scene '{scene.name}' has no black hole: add one with --preset")
    if name is None and len(holes) == 1:
        return next(iter(holes.values()))
    if name not in holes:
        cause = "The scene has several holes" if name is None else f"There is no hole '{name}'"
        raise UserError(f"{cause}: give --hole one of {', '.join(holes)}")
    return holes[name]


def override(hole: bpy.types.Object, settings: Mapping[str, object]) -> None:
    """Sets parameters for every frame, which their keys and drivers would otherwise undo."""
    paths = {f'["{name}"]' for name in settings if name in KEYABLE}
    if animation := hole.animation_data:
        keys = action_get_channelbag_for_slot(animation.action, animation.action_slot)
        for curve in (*animation.drivers, *(keys.fcurves if keys else ())):
            curve.mute |= curve.data_path in paths
    rig.configure(hole, settings)


def place_camera(scene: bpy.types.Scene, hole: bpy.types.Object, view: Viewpoint) -> None:
    """Makes a new camera the scene's only active one, aimed at the hole."""
    scene.view_layers[0].update()
    if unit_of(hole) <= 0:
        raise UserError(f"'{hole.name}' has no mass or no scale, so no distance in M has a meaning")
    centre, reach = _extent(hole)
    distance = unit_of(hole) * (view.distance or _DISTANCE * max(reach / _REACH, 1))
    turns = [("Z", view.azimuth), ("X", 90 - view.elevation), ("Z", view.roll)]
    pose = Matrix.LocRotScale(centre, hole.matrix_world.to_quaternion(), None)
    for axis, degrees in turns:
        pose @= Matrix.Rotation(math.radians(degrees), 4, axis)

    lens = bpy.data.cameras.new("Camera")
    lens.angle = math.radians(view.fov)
    lens.clip_start, lens.clip_end = distance / 400, distance * 100
    scene.camera = bpy.data.objects.new("Camera", lens)
    scene.camera.matrix_world = pose @ Matrix.Translation((0, 0, distance))
    scene.collection.objects.link(scene.camera)
    for marker in scene.timeline_markers:
        marker.camera = None
    scene.view_layers[0].update()


def _extent(hole: bpy.types.Object) -> tuple[Vector, float]:
    """The centre of mass of the hole, or of the pair that it is in, and the gas's reach in M."""
    members = [*filter(is_hole, hole.parent.children)] if hole.parent else [hole]
    centre = sum((one.matrix_world.translation * unit_of(one) for one in members), Vector())
    centre /= sum(map(unit_of, members))
    reach = max(
        (one.matrix_world.translation - centre).length + one["disk_outer"] * unit_of(one)
        for one in members
    )
    return centre, reach / unit_of(hole)


def load_image(path: Path) -> bpy.types.Image:
    with blender_errors(f"read '{path}'"):
        image = bpy.data.images.load(str(path.absolute()))
        if not all(image.size):
            raise RuntimeError("it is no image that Blender knows")
    return image


def use_panorama(scene: bpy.types.Scene, image: bpy.types.Image) -> None:
    old, scene.world = scene.world, bpy.data.worlds.new("Panorama")
    if old:
        scene.world.cycles.sampling_method = old.cycles.sampling_method
        scene.world.cycles.sample_map_resolution = old.cycles.sample_map_resolution
    tree = scene.world.node_tree
    texture = tree.nodes.new("ShaderNodeTexEnvironment")
    texture.image = image
    background = next(node for node in tree.nodes if node.type == "BACKGROUND")
    texture.location = background.location.x - 300, background.location.y
    tree.links.new(texture.outputs["Color"], background.inputs["Color"])


def set_quality(
    scene: bpy.types.Scene,
    engine: str | None = None,
    size: tuple[int, int] | None = None,
    samples: int | None = None,
) -> None:
    if engine:
        scene.render.engine = _ENGINES[engine]
    if size:
        scene.render.resolution_x, scene.render.resolution_y = size
        scene.render.resolution_percentage = 100
    if samples:
        scene.cycles.samples = scene.eevee.taa_render_samples = samples


def drop_missing_denoiser(scene: bpy.types.Scene) -> None:
    """Distributions build Blender without one, and Cycles then refuses to render."""
    import _cycles

    wanted = scene.render.engine == "CYCLES" and scene.cycles.use_denoising
    if wanted and not _cycles.with_openimagedenoise:
        scene.cycles.use_denoising = False
        warn("This Blender has no denoiser, so the frames are not denoised")
