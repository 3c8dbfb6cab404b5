"""The light on a white card that faces the origin: as lamps give it, and as the picture has it.

Both are RGB, and over pi.
"""

import math

import bpy
import numpy as np
import scenes
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from bh_lensing.rig.model.holes import holes_in

_MIDDLE = 0.3  # radians to the fisheye's radius, in its middle, where pixels are crowded


def place(distance, elevation, azimuth=0):
    up, around = np.radians([elevation, azimuth])
    level = np.cos(up)
    return distance * np.array([level * np.sin(around), -level * np.cos(around), np.sin(up)])


def matte_card():
    bpy.ops.mesh.primitive_plane_add(size=0.2, location=(0, 0, 500))
    material = bpy.data.materials.new("Matte")
    surface = material.node_tree.nodes["Principled BSDF"].inputs
    surface["Specular IOR Level"].default_value = 0
    surface["Base Color"].default_value = (1, 1, 1, 1)
    bpy.context.object.data.materials.append(material)
    return bpy.context.object


def light_on(card, scene, position):
    """The camera is far off, so that it has no part in the card's light."""
    scenes.aim(card, position)
    scenes.aim(scene.camera, card.matrix_world @ Vector((80, 0, -30)), position)
    scene.camera.data.type, scene.camera.data.lens = "PERSP", 1e5
    scene.camera.data.clip_start = 80
    scene.render.resolution_x = scene.render.resolution_y = 32
    scene.cycles.samples = 4
    return scenes.render(scene)[..., :3].mean(axis=(0, 1))


def light_on_cards(scene, positions):
    """From one render. They must lie near azimuth 0, from -30 degrees up, and 3 M apart or more."""
    cards = [matte_card() for _ in positions]
    for card, position in zip(cards, positions, strict=True):
        card.scale, card.visible_shadow = (15,) * 3, False
        scenes.aim(card, position)
    middle, pixels = np.mean([np.min(positions, 0), np.max(positions, 0)], 0), 160
    scenes.aim(scene.camera, np.add(middle, (-100, 100, -40)), middle)
    optics = scene.camera.data
    optics.type, optics.ortho_scale, optics.clip_start = "ORTHO", 80, 10
    scene.render.resolution_x = scene.render.resolution_y = pixels
    scene.cycles.samples, scene.cycles.diffuse_bounces = 64, 0
    scenes.pinpoint(scene)
    world, scene.world = scene.world, None  # it is slow to draw, and lights no matte card
    for hole in holes_in(scene):
        hole.visible_camera = False
    with scenes.without_the_add_on():
        picture = scenes.render(scene)[..., :3]
        scene.world = world
    for hole in holes_in(scene):
        hole.visible_camera = True
    bpy.data.batch_remove(cards)
    seen = (world_to_camera_view(scene, scene.camera, Vector(one)) for one in positions)
    spots = np.round([(one.y * pixels, one.x * pixels) for one in seen]).astype(int)
    return np.array([picture[y - 1 : y + 1, x - 1 : x + 1].mean(axis=(0, 1)) for y, x in spots])


def mean_light_in_the_picture(scene, position, times=8, pixels=64, orbits=1):
    """Over orbits of the gas that is half way out."""
    holes, total = holes_in(scene), 0
    for hole in holes:
        hole["disk_lighting"] = 0.0  # which spares each frame the probes
        if hole.parent:  # a binary would turn with its gas
            hole.parent.animation_data_clear()
    for step in range(times):
        for hole in holes:
            hole["disk_time"] = math.tau * (hole["disk_outer"] / 2) ** 1.5 * orbits * step / times
            hole.update_tag()
        scene.cycles.seed = step
        total += light_in_the_picture(scene, position, pixels)
    for hole in holes:
        hole["disk_lighting"] = 1.0
        hole.update_tag()
    return total / times


def light_in_the_picture(scene, position, pixels=192):
    """From a fisheye that holds the card's whole hemisphere."""
    scenes.aim(scene.camera, position)
    scene.camera.rotation_euler.rotate_axis("Z", 0.55)  # or rows of pixels would lie along the disk
    optics, outwards = scene.camera.data, math.pi / 2 - _MIDDLE
    optics.type, optics.panorama_type = "PANO", "FISHEYE_LENS_POLYNOMIAL"
    optics.fisheye_fov, optics.clip_start, half = math.pi, 0.1, optics.sensor_width / 2
    for power, term in enumerate((0, _MIDDLE, 0, outwards, 0)):
        setattr(optics, f"fisheye_polynomial_k{power}", -term / half**power)
    scene.render.resolution_x = scene.render.resolution_y = pixels
    scene.cycles.samples = 4
    scenes.unfiltered(scene)  # as a large frame is, nearly
    scene.view_layers[0].use_pass_z = True  # which spares the frame a geodesic cache

    along = (np.arange(pixels) + 0.5) / pixels * 2 - 1
    radius = np.hypot(*np.meshgrid(along, along))
    angle, slope = _MIDDLE * radius + outwards * radius**3, _MIDDLE + 3 * outwards * radius**2
    solid_angle = np.sin(angle) * slope / radius * (2 / pixels) ** 2 * (radius < 1)
    return np.tensordot(solid_angle * np.cos(angle), scenes.render(scene)[..., :3]) / math.pi
