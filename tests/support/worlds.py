"""Worlds as artists build them. Each function adds to a tree, and returns the sky's output."""

import bpy
import numpy as np


def place(tree, kind, *sources, **settings):
    """Sources are values or outputs for the first inputs. None leaves one as it is."""
    node = tree.nodes.new(kind if "Node" in kind else f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    for socket, source in zip(node.inputs, sources, strict=False):
        if isinstance(source, bpy.types.NodeSocket):
            tree.links.new(source, socket)
        elif source is not None:
            socket.default_value = source
    return node


def out(tree, kind, *sources, **settings):
    return place(tree, kind, *sources, **settings).outputs[0]


def show(scene, sky):
    tree = scene.world.node_tree
    tree.links.new(sky(tree), tree.nodes["World Output"].inputs["Surface"])
    return tree


def noise(tree):
    return place(tree, "TexNoise").outputs["Color"]


def glow(tree):
    return out(tree, "Background", noise(tree), 0.7)


def stripes(tree):
    return out(tree, "Emission", out(tree, "TexWave", None, 1.0), 0.4)


def hdri(tree):
    image = bpy.data.images.new("HDRI", 16, 8, float_buffer=True)
    image.pixels.foreach_set(np.random.default_rng(1).random(16 * 8 * 4, np.float32) * 3)
    image.alpha_mode = "NONE"
    image.pack()
    turned = out(tree, "Mapping", out(tree, "TexCoord"), None, (0.2, 0.4, 1.0))
    texture = place(tree, "TexEnvironment", turned, image=image, interpolation="Cubic")
    return out(tree, "Background", texture.outputs[0], 2.0)


def daylight(tree):
    sky = place(tree, "TexSky", sky_type="SINGLE_SCATTERING", sun_rotation=2.0, sun_elevation=0.6)
    return out(tree, "Background", sky.outputs[0], 0.1)


def procedural(tree):
    cells = place(tree, "TexVoronoi", feature="SMOOTH_F1", voronoi_dimensions="2D")
    cells.texture_mapping.scale = (0.5, 0.7, 1)
    kinds = ("TexMagic", "TexGradient", "TexGabor")
    total = cells.outputs["Color"]
    for kind in kinds:
        total = out(tree, "VectorMath", total, out(tree, kind))
    return total


def ramps(tree):
    ramp = place(tree, "ValToRGB", noise(tree))
    stops = ramp.color_ramp.elements
    stops[0].position, stops[1].position, ramp.color_ramp.interpolation = 0.3, 0.7, "EASE"
    stops.new(0.5).color, stops.new(0.4).color = (1, 0, 0, 1), (0, 1, 0, 1)
    curves = place(tree, "RGBCurve", 1.0, ramp.outputs[0])
    for index, points in ((0, [(0.6, 0.2), (0.3, 0.5)]), (3, [(0.5, 0.8)])):
        for point in points:
            curves.mapping.curves[index].points.new(*point)
    curves.mapping.update()
    return out(tree, "Background", curves.outputs[0])


def shader_group(name, inside):
    """It mixes two shaders with the sky that `inside` makes."""
    group = bpy.data.node_groups.new(name, "ShaderNodeTree")
    for title, side in (("First", "INPUT"), ("Second", "INPUT"), ("Sky", "OUTPUT")):
        group.interface.new_socket(title, in_out=side, socket_type="NodeSocketShader")
    given = out(group, "AddShader", *place(group, "NodeGroupInput").outputs[:2])
    place(group, "NodeGroupOutput", out(group, "MixShader", 0.6, given, inside(group)))
    return group


def nested(tree):
    inner = shader_group("Inner", glow)
    outer = shader_group(
        "Outer", lambda group: out(group, "Group", stripes(group), node_tree=inner)
    )
    return out(tree, "Group", None, stripes(tree), node_tree=outer)


def muted(tree):
    dark = out(tree, "Background", (1, 0, 0, 1), mute=True)
    passed = out(tree, "MixShader", 0.9, None, stripes(tree), mute=True)
    both = out(tree, "MixShader", 0.9, glow(tree), passed, mute=True)
    plain = out(tree, "Background", out(tree, "Invert", 1.0, noise(tree), mute=True))
    cut = place(tree, "Background", noise(tree))
    cut.inputs[0].links[0].is_muted = True
    group = out(tree, "Group", stripes(tree), node_tree=shader_group("Off", glow), mute=True)
    total = dark
    for part in (passed, both, plain, cut.outputs[0], group):
        total = out(tree, "AddShader", total, part)
    return total


def rerouted(tree):
    background = place(tree, "Background", out(tree, "NodeReroute", noise(tree)))
    background.parent = place(tree, "NodeFrame")
    return out(tree, "NodeReroute", out(tree, "NodeReroute", background.outputs[0]))


def light_path(tree):
    return out(tree, "MixShader", out(tree, "LightPath"), stripes(tree), glow(tree))


def coordinates(tree):
    anchor = bpy.data.objects.new("Anchor", None)
    anchor.location, anchor.rotation_euler, anchor.scale = (0.1, 0.2, 0), (0.3, 0, 1), (1, 2, 3)
    bpy.context.scene.collection.objects.link(anchor)
    spaces, geometry = place(tree, "TexCoord").outputs, place(tree, "NewGeometry").outputs
    total = place(tree, "TexCoord", object=anchor).outputs["Object"]
    parts = [spaces[name] for name in ("Generated", "Normal", "Object", "Camera", "Reflection")]
    parts += [geometry[name] for name in ("Position", "Normal", "Incoming")]
    for part in (*parts, out(tree, "CameraData")):
        total = out(tree, "VectorMath", total, part)
    return out(tree, "VectorMath", total, operation="ABSOLUTE")


def repeat_zone(tree):
    start, end = place(tree, "GeometryNodeRepeatInput", 3), place(tree, "GeometryNodeRepeatOutput")
    start.pair_with_output(end)
    end.repeat_items.clear()
    end.repeat_items.new("SHADER", "Sky")
    tree.links.new(out(tree, "AddShader", start.outputs["Sky"], glow(tree)), end.inputs["Sky"])
    return end.outputs["Sky"]


def closure_zone(tree):
    start, end = place(tree, "NodeClosureInput"), place(tree, "NodeClosureOutput")
    start.pair_with_output(end)
    call = place(tree, "NodeEvaluateClosure", end.outputs[0])
    for node in (end, call):
        node.input_items.new("FLOAT", "Strength")
        node.output_items.new("SHADER", "Sky")
    call.inputs["Strength"].default_value = 0.3
    tree.links.new(out(tree, "Background", noise(tree), start.outputs[0]), end.inputs[0])
    return call.outputs[0]


def menu_and_bundle(tree):
    packed = place(tree, "NodeCombineBundle")
    unpacked = place(tree, "NodeSeparateBundle", packed.outputs[0])
    for node in (packed, unpacked):
        node.bundle_items.new("SHADER", "Sky")
    tree.links.new(glow(tree), packed.inputs[0])
    choices = (None, stripes(tree), unpacked.outputs[0])
    menu = place(tree, "GeometryNodeMenuSwitch", *choices, data_type="SHADER")
    menu.enum_items[1].name = "Night"
    menu.inputs[0].default_value = "Night"
    return menu.outputs[0]


def greedy(tree, count):
    """It reads some colours twice, in opposite orders, so Cycles has to hold them all at once."""
    colours = [place(tree, "TexNoise", None, None, 1 + n).outputs[1] for n in range(count)]
    total = colours[0]
    for operation, order in (("MINIMUM", colours), ("MAXIMUM", colours[::-1])):
        for colour in order:
            total = out(tree, "VectorMath", total, colour, operation=operation)
    return out(tree, "Emission", total)


ALL = (
    *(hdri, daylight, procedural, ramps, nested, muted, rerouted, light_path, coordinates),
    *(repeat_zone, closure_zone, menu_and_bundle),
)
