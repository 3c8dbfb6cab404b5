"""Runs expressions as Blender's own shader nodes, on arrays, as `evaluate` does in NumPy.

A World reads each case's inputs from images, one case to a column of pixels, and shows one result
in each row.
"""

import tempfile
from pathlib import Path

import bpy
import numpy as np

from bh_lensing.expr import Kind, constant
from bh_lensing.expr.blender import emission, node
from bh_lensing.expr.functions import floor, mix, vector
from bh_lensing.expr.nodes import TreeWriter
from bh_lensing.expr.textures import texel
from bh_lensing.rig.blender.blocks import new_tree
from bh_lensing.rig.blender.scripts import ScriptLibrary


def data_image(name, pixels):
    rows, columns, _ = pixels.shape
    image = bpy.data.images.new(name, columns, rows, alpha=True, float_buffer=True, is_data=True)
    image.alpha_mode = "CHANNEL_PACKED"
    image.use_half_precision = False
    image.pixels.foreach_set(np.array(pixels, np.float32).ravel())
    image.pack()
    return image


def world_of(colour, tables):
    """A new scene whose World shows an expression."""
    images = {name: data_image(name, pixels) for name, pixels in tables.items()}
    scene = bpy.data.scenes.new("Expression")
    scene.world = bpy.data.worlds.new("Expression")
    scene.world.cycles.sampling_method = "NONE"
    scene.world.node_tree.nodes.clear()
    library = ScriptLibrary(new_tree, images.get)
    output = node("ShaderNodeOutputWorld", {0: emission(colour)})
    TreeWriter(scene.world.node_tree, library).write([output.expr])
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.filter_width = 1, 0.01
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.eevee.taa_render_samples, scene.render.filter_size = 1, 0
    scene.render.image_settings.file_format = "OPEN_EXR"
    return scene


def shade(program, inputs, tables=None, engine="CYCLES", osl=False):
    """The results of `program(*inputs)`. An input has one number, or three, for each case."""
    tables, cases, given = dict(tables or {}), len(inputs[0]), []
    window = node("ShaderNodeTexCoord").vector("Window")
    for index, values in enumerate(inputs):
        tables[f"input {index}"] = pixels = np.ones((1, cases, 4))
        pixels[0, :, :3] = np.reshape(values, (cases, -1))
        read, _ = texel(f"input {index}", window)
        given.append(read if np.ndim(values) == 2 else read.x)

    results = [constant(result) for result in program(*given)]
    rows = max(len(results), 4)
    colour = vector(0, 0, 0)
    for row, result in enumerate(results):
        colour = mix(colour, result, floor(window.y * rows) > row - 0.5)
    scene = world_of(colour, tables)
    scene.render.engine, scene.cycles.shading_system = engine, osl
    scene.render.resolution_x, scene.render.resolution_y = cases, rows
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "results.exr")
        bpy.ops.render.render(write_still=True, scene=scene.name)
        image = bpy.data.images.load(scene.render.filepath)
        image.colorspace_settings.is_data = True
        pixels = np.array(image.pixels).reshape(rows, cases, 4)
    bpy.data.batch_remove([image, scene.world, scene.camera, scene])
    return [
        row[:, :3] if result.kind is Kind.VECTOR else row[:, 0]
        for row, result in zip(pixels, results, strict=False)
    ]
