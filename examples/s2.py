"""The star S2 on its true orbit round Sagittarius A*, against the real sky, as the Earth faces it.

python3 tools/run.py python examples/s2.py s2.blend
"""

import math
import sys
from typing import cast

import bpy
from bpy.types import Curve, Material, Object, Scene
from mathutils import Euler, Matrix, Vector

import bh_lensing

# The orbit that the GRAVITY Collaboration fitted in 2020. The axis is in M.
AXIS, ECCENTRICITY = 24521.0, 0.884649
PERIAPSIS, INCLINATION, NODE = map(math.radians, (66.263, 134.567, 228.171))
MASS = 1e-4  # scene units
FRAMES = 240  # for each orbit of sixteen years


def axes_of_orbit() -> Matrix:
    """X is towards the periapsis. On the sky, north is the scene's +Z and east its -X."""
    turns = Euler((INCLINATION, 0, NODE)).to_matrix() @ Matrix.Rotation(PERIAPSIS, 3, "Z")
    x, y, _ = (Vector((-east, away, north)) for north, east, away in turns.col)
    return Matrix((x, y, x.cross(y))).transposed()


def glowing(name: str, colour: tuple[float, float, float]) -> Material:
    material = bpy.data.materials.new(name)
    tree = material.node_tree
    light = tree.nodes.new("ShaderNodeEmission")
    light.inputs["Color"].default_value = (*colour, 1)
    tree.links.new(light.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    return material


def add_ball(name: str, place: Vector, radius: float, colour: tuple[float, float, float]) -> Object:
    """Neither the star nor the hole's gas would fill a pixel, so each has one."""
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3, radius=radius * MASS, location=place)
    ball = bpy.context.object
    ball.name = name
    ball.data.materials.append(glowing(name, colour))
    return ball


def add_trail(scene: Scene, star: Object) -> None:
    """Through the places that the star takes in one orbit, evenly in the eccentric anomaly."""
    curve: Curve = bpy.data.curves.new("Orbit", "CURVE")
    curve.dimensions, curve.bevel_depth = "3D", 45 * MASS
    curve.materials.append(glowing("Orbit", (0.1, 0.2, 0.45)))
    points = curve.splines.new("POLY").points
    points.add(120)
    for index, point in enumerate(points):
        anomaly = math.tau * index / 120
        frame = 1 + FRAMES * (anomaly + ECCENTRICITY * math.sin(anomaly)) / math.tau
        scene.frame_set(int(frame), subframe=frame % 1)
        point.co = star.matrix_world.translation.to_4d()
    scene.collection.objects.link(bpy.data.objects.new("Orbit", curve))


def build() -> Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bh_lensing.register()
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.frame_end = "CYCLES", 16, 2 * FRAMES
    scene.render.compositor_device, scene.render.use_motion_blur = "CPU", True
    axes, far = axes_of_orbit(), AXIS * (1 + ECCENTRICITY)
    centre = axes @ Vector((-AXIS * ECCENTRICITY * MASS, 0, 0))
    position = centre - Vector((0, 6 * AXIS * MASS, 0))
    bpy.ops.object.camera_add(location=position, rotation=(math.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    cast(bpy.types.Camera, scene.camera.data).lens = 58

    bpy.ops.bh_lensing.add(preset="sgr_a")
    hole = bpy.context.object
    hole["mass"], hole["light_delay"], hole.rotation_euler = MASS, 0.0, axes.to_euler()
    hole.bh_lensing.lens_objects = False
    add_ball("Sagittarius A*", Vector(), 260, (40, 12, 2))

    # From the apoapsis, with the angular momentum that puts the periapsis in its place.
    semi_latus = AXIS * (1 - ECCENTRICITY**2)
    momentum = semi_latus / math.sqrt(semi_latus - 3 - ECCENTRICITY**2)
    speed = momentum / math.hypot(far, momentum) * math.sqrt(far - 2)
    period, shown = math.tau * AXIS**1.5 * (1 + 3 / AXIS), FRAMES / scene.render.fps
    star = add_ball("S2", axes @ Vector((-far * MASS, 0, 0)), 300, (14, 20, 36))
    bpy.ops.bh_lensing.launch(speed=speed, time_scale=period / shown / hole["disk_speed"])
    add_trail(scene, star)
    scene.frame_set(100)
    return scene


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build()
    bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1], relative_remap=False)
