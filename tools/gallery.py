"""Renders the docs' pictures: the README's, the presets, the clouds, the examples and a fly-by.

python3 tools/run.py python tools/gallery.py [NAME ...] [--scale 0.5] [--out FOLDER]
"""

import argparse
import math
import runpy
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from bh_lensing import presets
from bh_lensing.cli import frames, scenes
from bh_lensing.cli.viewpoint import Viewpoint
from bh_lensing.expr.nodes import fill_ramp
from bh_lensing.rig.editing.ray_fan import add_ray_fan
from bh_lensing.rig.editing.shots import add_shot
from bh_lensing.rig.generate.compositing import compositor

_CHECKOUT = Path(__file__).resolve().parents[1]
_STILL, _SAMPLES = (640, 360), 4
_VIEWS = {
    "gargantua": Viewpoint(distance=44, elevation=6.5, roll=-6),
    "physical": Viewpoint(distance=36, elevation=9),
    "m87": Viewpoint(distance=36, elevation=68, roll=-80),
    "sgr_a": Viewpoint(distance=46, elevation=24, roll=12),
    "quasar": Viewpoint(distance=80, elevation=16, roll=32),
    "dust_ring": Viewpoint(distance=48, elevation=14, roll=10),
    "binary": Viewpoint(distance=66, elevation=11, azimuth=62, fov=42),
    "merger": Viewpoint(distance=62, elevation=20, fov=45),
    "neutron_star": Viewpoint(distance=36, elevation=12, azimuth=-14, roll=-14, fov=60),
    "wormhole": Viewpoint(distance=10, elevation=-4, azimuth=-8, fov=55),
    "bare": Viewpoint(distance=30, elevation=-4, azimuth=-32, fov=80),
}
_SAGITTARIUS = {"sky_right_ascension": 4.65, "sky_declination": -0.5}
_CLOUDS = {  # the camera's place and target, in M, and its field and roll, in degrees
    "wide": ((0, -41.7, 5.5), (0, 0, 0), 58, -6),
    "edge-on": ((0, -40, 0), (0, 0, 0), 55, 0),
    "ring": ((0, -39.7, 4.5), (-4, 0, 2), 14, 0),
    "above": ((0, -10, 2), (5, -5, 0), 80, 0),
    "skimming": ((-10.6, -10.6, 1.05), (3.5, -3.5, 1.2), 80, -8),
    "inside": ((4.45, -12.2, 0.25), (4.7, 1.7, 0.3), 85, 0),
}
# In microarcseconds: GM/c² of 6.5e9 suns at 16.8 Mpc, the beam's full width, and the picture's.
_M87_MASS, _BEAM, _FIELD = 3.82, 20.0, 200.0
# Brightness is shown as radio astronomers show it: linearly, in false colour.
_HEAT = ((0.0, (0, 0, 0)), (0.3, (0.5, 0, 0)), (0.6, (1, 0.5, 0)), (1.0, (1, 1, 0.75)))


def _preset_scene(name: str, view: Viewpoint, **changes: Any) -> tuple[Scene, Object]:
    return scenes.preset_scene(presets.load(name) | {"lens_objects": False} | changes, view)


def _size(scene: Scene, size: tuple[int, int], scale: float, samples: int = _SAMPLES) -> None:
    width, height = (2 * round(side * scale / 2) for side in size)
    scenes.set_quality(scene, size=(width, height), samples=samples)
    scene.render.image_settings.quality = 90


def still(name: str, scale: float, folder: Path) -> None:
    stars = {"sky": "STARS", "star_brightness": 3, "milky_way": 4} if name == "bare" else {}
    aim = _SAGITTARIUS if name in ("wormhole", "neutron_star") else {}
    scene, _ = _preset_scene(name, _VIEWS[name], **stars | aim)
    _size(scene, _STILL, scale)
    frames.render_still(scene, folder / f"preset-{name}.jpg")


def clouds(name: str, scale: float, folder: Path) -> None:
    place, target, field, roll = _CLOUDS[name]
    scene, _ = _preset_scene("gargantua", Viewpoint(fov=field), mass=1.0)
    camera = scene.camera
    camera.location = place
    camera.rotation_euler = (Vector(target) - Vector(place)).to_track_quat("-Z", "Y").to_euler()
    camera.rotation_euler.rotate_axis("Z", math.radians(roll))
    _size(scene, _STILL, scale)
    frames.render_still(scene, folder / f"clouds-{name}.jpg")


def m87_beam(scale: float, folder: Path) -> None:
    """From afar, 17 degrees off the axis, and blurred to the Event Horizon Telescope's beam."""
    far = 1000.0
    view = Viewpoint(far, elevation=73, roll=-80, fov=math.degrees(_FIELD / _M87_MASS / far))
    scene, _ = _preset_scene("m87", view, bloom=False, star_brightness=0)
    _size(scene, _STILL, scale, 2)
    deviation = _BEAM / math.sqrt(8 * math.log(2)) / _FIELD * scene.render.resolution_x
    final = compositor.final_socket(scene)
    kinds = ("CompositorNodeBlur", "CompositorNodeNormalize", "ShaderNodeValToRGB")
    blur, _, ramp = chain = [final.id_data.nodes.new(kind) for kind in kinds]
    blur.inputs["Size"].default_value = (3 * deviation,) * 2  # where Blender's Gaussian ends
    fill_ramp(ramp.color_ramp, _HEAT)
    scene.view_settings.view_transform = "Raw"
    for one in chain:
        compositor.insert(one, [final])
    compositor.feed(scene, blur.inputs[0])
    frames.render_still(scene, folder / "m87-beam.jpg")


def cover(scale: float, folder: Path) -> None:
    scene, _ = _preset_scene("gargantua", Viewpoint(distance=34, elevation=5.5, roll=-9, fov=68))
    _size(scene, (1350, 600), scale, 6)
    frames.render_still(scene, folder / "cover.jpg")


def planet(scale: float, folder: Path) -> None:
    scene = runpy.run_path(str(_CHECKOUT / "examples/planet.py"))["build"]()
    _size(scene, _STILL, scale)
    scene.frame_set(118)
    frames.render_still(scene, folder / "planet.jpg")


def dusk(scale: float, folder: Path) -> None:
    scene = runpy.run_path(str(_CHECKOUT / "examples/dusk.py"))["build"]()
    _size(scene, _STILL, scale)
    frames.render_still(scene, folder / "dusk.jpg")


def room(scale: float, folder: Path) -> None:
    scene = runpy.run_path(str(_CHECKOUT / "examples/room.py"))["build"]()
    _size(scene, (512, 288), scale)
    scene.eevee.taa_render_samples = _SAMPLES
    for scene.render.engine, name in ("CYCLES", "cycles"), ("BLENDER_EEVEE", "eevee"):
        frames.render_still(scene, folder / f"room-{name}.jpg")


def stream(scale: float, folder: Path) -> None:
    scene = runpy.run_path(str(_CHECKOUT / "examples/stream.py"))["build"]()
    _size(scene, _STILL, scale, 28)
    frames.render_still(scene, folder / "stream.jpg")


def launched(name: str, scale: float, folder: Path) -> None:
    scene = runpy.run_path(str(_CHECKOUT / f"examples/{name}.py"))["build"]()
    _size(scene, _STILL, scale)
    frames.render_still(scene, folder / f"{name}.jpg")


def footage(scale: float, folder: Path) -> None:
    """The disk over a panorama that comes with Blender, which the compositor lenses."""
    view = Viewpoint(distance=34, elevation=5, azimuth=-40, fov=110)
    scene, _ = _preset_scene("gargantua", view, disk_lighting=0)
    plate = Path(bpy.utils.system_resource("DATAFILES"), "studiolights/world/night.exr")
    bpy.ops.bh_lensing.lens_footage(filepath=str(plate), disk=True)
    _size(scene, _STILL, scale, 8)
    frames.render_still(scene, folder / "footage.jpg")


def real_sky(scale: float, folder: Path) -> None:
    """Orion, beside a hole that is too far off to bend much of it."""
    aim = {"sky_right_ascension": math.radians(71), "sky_declination": math.radians(3)}
    view = Viewpoint(distance=420, elevation=5, fov=62)
    scene, _ = _preset_scene("gargantua", view, disk="THIN", star_brightness=3, **aim)
    _size(scene, _STILL, scale, 8)
    frames.render_still(scene, folder / "real-sky.jpg")


def ray_fan(scale: float, folder: Path) -> None:
    view = Viewpoint(distance=52, elevation=50, fov=55)
    gas = {"disk": "THIN", "disk_brightness": 2.0, "disk_outer": 16.0}
    scene, hole = _preset_scene("gargantua", view, mass=1.0, spin=0.9, **gas)
    add_ray_fan(scene, hole, Matrix.Translation((-24, 0, 0)), 15, 1.0).hide_render = False
    _size(scene, _STILL, scale, 8)
    frames.render_still(scene, folder / "ray-fan.jpg")


def fly_by(scale: float, folder: Path) -> None:
    scene, hole = _preset_scene("gargantua", Viewpoint())
    scene.frame_end, scene.render.fps = 48, 16
    add_shot(scene, hole, "FLY_BY")
    _size(scene, (320, 180), scale, 2)
    with tempfile.TemporaryDirectory() as scratch:
        images = {frame: Path(scratch, f"{frame}.png") for frame in range(1, scene.frame_end + 1)}
        for frame, drawn in frames.rendered_frames(scene, list(images), ".png"):
            drawn.rename(images[frame])
        frames.encode_video(scene, list(images.values()), folder / "fly-by.mp4")


def main() -> None:
    others = {
        "cover": cover,
        "m87-beam": m87_beam,
        "planet": planet,
        "dusk": dusk,
        "room": room,
        "stream": stream,
        "footage": footage,
        "real-sky": real_sky,
        "ray-fan": ray_fan,
        "fly-by": fly_by,
    }
    others |= {name: partial(launched, name) for name in ("title", "s2")}
    others |= {f"clouds-{name}": partial(clouds, name) for name in _CLOUDS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=[*_VIEWS, *others])
    parser.add_argument("--scale", type=float, default=1.0, help="of each picture's size")
    parser.add_argument("--out", type=Path, default=_CHECKOUT / "docs/images")
    arguments = parser.parse_args()
    for name in arguments.names or [*presets.BUILT_IN, *others]:
        if name in others:
            others[name](arguments.scale, arguments.out.resolve())
        else:
            still(name, arguments.scale, arguments.out.resolve())


if __name__ == "__main__":
    main()
