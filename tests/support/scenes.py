"""Small scenes, and their pixels. Arrays are (row, column, channel), bottom row first."""

import math
import tempfile
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Vector

import bh_lensing
from bh_lensing import presets, rig

needs_osl = pytest.mark.skipif(not bpy.app.build_options.cycles_osl, reason="Blender has no OSL")


def fresh(size=(32, 18), samples=1):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bh_lensing.register()
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.compositor_device = "CPU"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.cycles.samples = scene.eevee.taa_render_samples = samples
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.world = bpy.data.worlds.new("World")
    scene.world.cycles.sampling_method = "NONE"
    scene.world.probe_resolution = scene.eevee.gi_cubemap_resolution = "128"  # or EEVEE is slow
    flat_sky(scene, (0, 0, 0))
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    frame_hole(scene)
    return scene


@contextmanager
def without_the_add_on():
    bh_lensing.unregister()
    try:
        yield
    finally:
        bh_lensing.register()


def add(scene, preset="bare", **settings):
    """A hole of unit mass at the origin."""
    return rig.add_hole(scene, presets.load(preset) | {"mass": 1.0} | settings)


def aim(camera, position, target=(0, 0, 0)):
    camera.location = position
    camera.rotation_euler = (Vector(target) - Vector(position)).to_track_quat("-Z", "Y").to_euler()
    bpy.context.view_layer.update()


def frame_hole(scene, distance=40.0, elevation=6.5, field=55.0):
    """By default, the benchmark view."""
    up = math.radians(elevation)
    scene.camera.data.angle = math.radians(field)
    aim(scene.camera, (0, -distance * math.cos(up), distance * math.sin(up)))


def flat_sky(scene, colour):
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*colour, 1)


def compass_sky(scene):
    """A World whose colour is (direction + 1) / 2."""
    tree = scene.world.node_tree
    coordinates = tree.nodes.new("ShaderNodeTexCoord")
    mapping = tree.nodes.new("ShaderNodeMapping")
    mapping.inputs["Location"].default_value = mapping.inputs["Scale"].default_value = (0.5,) * 3
    tree.links.new(coordinates.outputs["Generated"], mapping.inputs["Vector"])
    tree.links.new(mapping.outputs[0], tree.nodes["Background"].inputs["Color"])


def pinpoint(scene):
    """Sends every ray through its pixel's centre."""
    scene.cycles.filter_width = 0.01
    scene.render.filter_size = 0.0


def unfiltered(scene):
    """Keeps detail that is finer than a pixel. Cycles' box filter ignores its width."""
    scene.cycles.pixel_filter_type, scene.cycles.filter_width = "BOX", 0.01


def solve_each_ray(scene):
    """As EEVEE does. With so few bounces and no Lens Objects, Cycles reads no path map."""
    scene.cycles.transparent_max_bounces = 1


def pixel_views(scene):
    """The unit direction of each pixel of a perspective camera."""
    width, height = scene.render.resolution_x, scene.render.resolution_y
    pitch = scene.camera.data.sensor_width / scene.camera.data.lens / max(width, height)
    x, y = np.meshgrid(np.arange(width) - (width - 1) / 2, np.arange(height) - (height - 1) / 2)
    views = np.stack([x * pitch, y * pitch, -np.ones_like(x)], axis=-1)
    views = views @ np.array(scene.camera.matrix_world.to_3x3()).T
    return views / np.linalg.norm(views, axis=-1, keepdims=True)


def glowing(colour):
    material = bpy.data.materials.new("Glow")
    tree = material.node_tree
    emission = tree.nodes.new("ShaderNodeEmission")
    emission.inputs["Color"].default_value = (*colour, 1)
    tree.links.new(emission.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    material.cycles.emission_sampling = "NONE"
    return material


def ball(location, radius, material=None):
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=4, radius=radius, location=location)
    bpy.context.object.data.materials.append(material)
    return bpy.context.object


def read(path):
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.is_data = True
    image.alpha_mode = "CHANNEL_PACKED"
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    width, height = image.size
    bpy.data.images.remove(image)
    return pixels.reshape(height, width, 4)


def render(scene):
    """Linear RGBA."""
    formats = scene.render.image_settings
    formats.media_type, formats.file_format = "IMAGE", "OPEN_EXR"
    formats.color_depth, formats.color_mode = "32", "RGBA"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "frame.exr"))
        bpy.ops.render.render(write_still=True, scene=scene.name)
        return read(scene.render.filepath)


def render_pass(scene, name):
    """RGB of a pass that is switched on, or of one of our AOVs."""
    layer = scene.view_layers[0]
    if name.startswith("bh_") and name not in layer.aovs:
        layer.aovs.add().name = name
    tree = bpy.data.node_groups.new("Pass", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    before, scene.compositing_node_group = scene.compositing_node_group, tree
    layers = tree.nodes.new("CompositorNodeRLayers")
    layers.scene = scene
    tree.links.new(layers.outputs[name], tree.nodes.new("NodeGroupOutput").inputs[0])
    try:
        return render(scene)[..., :3]
    finally:
        scene.compositing_node_group = before
        bpy.data.node_groups.remove(tree)


def render_passes(scene):
    """Every pass of the first view layer by name, from one render. At most three channels each."""
    if hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()
    images = pytest.importorskip("OpenImageIO")
    formats = scene.render.image_settings
    formats.media_type, formats.color_depth = "MULTI_LAYER_IMAGE", "32"
    formats.use_exr_interleave = True
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "frame.exr"))
        bpy.ops.render.render(write_still=True, scene=scene.name)
        image = images.ImageBuf(scene.render.filepath)
        pixels, names = image.get_pixels()[::-1], image.spec().channelnames
    channels = {}
    for index, name in enumerate(names):
        channels.setdefault(name.split(".")[-2], {})[name[-1]] = pixels[..., index]
    return {
        name: np.stack([held[one] for one in "RGBXYZ" if one in held], axis=-1)
        for name, held in channels.items()
        if set(held) & set("RGBXYZ")
    }
