"""Random shots, and how to tell that one is sound.

Cycles shows NaN, negative light and a full stack as black, which the shadow is too. So a faint glow
is added to the shaders: it is lost with a NaN or a full stack, and outweighed by negative light.
"""

import math
from contextlib import contextmanager

import numpy as np
import scenes
import stack

GLOW = 1e-3


@contextmanager
def glow(scene):
    undo = []
    for tree in stack.hosts(scene).values():
        surface = tree.get_output_node("CYCLES").inputs["Surface"]
        shader = surface.links[0].from_socket
        total, faint = tree.nodes.new("ShaderNodeAddShader"), tree.nodes.new("ShaderNodeEmission")
        faint.inputs["Strength"].default_value = GLOW
        tree.links.new(shader, total.inputs[0])
        tree.links.new(faint.outputs[0], total.inputs[1])
        tree.links.new(total.outputs[0], surface)
        undo.append((tree, shader, surface, total, faint))
    yield
    for tree, shader, surface, *added in undo:
        tree.links.new(shader, surface)
        for node in added:
            tree.nodes.remove(node)


def is_sound(picture):
    return np.isfinite(picture).all() and picture[..., :3].min() > 0.99 * GLOW


def draw_value(one, rng):
    low, high = one.slider or one.limits
    kind = rng.choices(("default", "slider", "limit"), (4, 5, 1))[0]
    value = {
        "default": one.default,
        "slider": rng.uniform(low, high),
        "limit": rng.choice(one.limits),
    }
    return type(one.default)(value[kind])


def draw_camera(camera, rng):
    radius = rng.choice(
        [1e-3, 1, 2, 2.001, 3, 6, 1e6, *(10 ** rng.uniform(0.3, 2.5) for _ in range(14))]
    )
    height = rng.choice([-1, 0, 1, *(rng.uniform(-1, 1) ** 3 for _ in range(6))])
    turn, level = rng.uniform(0, 2 * math.pi), math.sqrt(1 - height**2)
    position = radius * np.array([level * math.cos(turn), level * math.sin(turn), height])
    scenes.aim(camera, position, [rng.choice([0, rng.gauss(0, 8)]) for _ in range(3)])
    camera.data.angle = min(rng.choice([60 / radius, 15 / radius, 2.5]), 2.8) + 0.007
