"""Bundles make trees smaller, and leave what is compiled as it was."""

from dataclasses import dataclass, replace

import bpy
import numpy as np
import pytest
import scenes
from emitters import INPUTS, in_numpy
from shaders import shade

from bh_lensing import rig
from bh_lensing.expr import Kind, Scalar, Vector, bundles, group, repeat, variable
from bh_lensing.expr.functions import sin
from bh_lensing.expr.instructions import steps_to
from bh_lensing.expr.structure import Closure, leaves, refill


@dataclass(frozen=True)
class Five:
    a: Scalar
    b: Scalar
    c: Scalar
    d: Scalar
    u: Vector


def five(x, y, p):
    return Five(sin(x), sin(y), sin(x + 1), sin(y + 2), sin(p))


@group("Weigh")
def weigh(one):
    return one.u + (one.a + 2 * one.b + 3 * one.c + 4 * one.d)


def assert_emitters_agree(program):
    rendered = shade(program, INPUTS)
    for found, wanted in zip(rendered, in_numpy(program, INPUTS), strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-4)


def kinds_of_node(title):
    return [node.bl_idname for node in bpy.data.node_groups[f"BH {title}"].nodes]


def test_a_sum_does_not_swallow_a_product_that_is_read_elsewhere():
    a, b, c = map(variable, "abc")
    assert steps_to([a * b + c], (a, b, c))[a * b + c].op == "multiply_add"
    assert steps_to([a * b + c, a * b], (a, b, c))[a * b + c].op == "add"


def test_a_bundle_is_handed_on_as_it_is(scene):
    outer = group("Outer")(lambda one: sin(weigh(one)))
    assert_emitters_agree(lambda x, y, p, q: [outer(five(x, y, p))])
    assert not any("Bundle" in kind for kind in kinds_of_node("Outer"))
    assert len(bpy.data.node_groups["BH Outer"].interface.items_tree) == 2


def test_a_changed_field_hides_the_old_one(scene):
    outer = group("Outer")(lambda one: weigh(replace(one, b=one.b * one.a)))
    assert_emitters_agree(lambda x, y, p, q: [outer(five(x, y, p))])
    assert "NodeJoinBundle" in kinds_of_node("Outer")


def test_what_more_a_bundle_holds_hides_nothing():
    @group("Both")
    def both(pair):
        return weigh(pair[0]) - 2 * weigh(pair[1])

    @group("Outer")
    def outer(first, second):
        return both((first[0], second[1]))

    def program(x, y, p, q):
        first, second = (five(x, y, p), five(y, x, q)), (five(-x, y, q), five(x, -y, -p))
        return both(first), both(second), outer(first, second)

    assert_emitters_agree(program)


def test_results_come_in_a_bundle_and_loops_keep_their_own():
    @group("Stir")
    def stir(pair):
        return refill(pair, (sin(value + i) for i, (_, value) in enumerate(leaves(pair))))

    def program(x, y, p, q):
        first, second = stir((five(x, y, p), five(y, x, q)))
        last = repeat(3, p, lambda index, state: sin(weigh(replace(first, u=state, a=index))))
        return weigh(replace(first, u=last)), weigh(second), second.c

    assert_emitters_agree(program)


def test_one_group_serves_every_closure(scene):
    twice = group("Twice")(lambda bend, one: bend(one.a, bend(one.b, one.u)))

    def program(x, y, p, q):
        kinds = {"by": Kind.SCALAR, "point": Kind.VECTOR}
        bends = (lambda by, point: sin(point * by + q), lambda by, point: point * sin(x) - by)
        return [twice(Closure.of(bend, **kinds), five(x, y, p)) for bend in bends]

    direct = in_numpy(lambda x, y, p, q: [(sin(p) * sin(x) - sin(y)) * sin(x) - sin(x)], INPUTS)
    np.testing.assert_allclose(in_numpy(program, INPUTS)[1], direct[0], atol=1e-6)
    assert_emitters_agree(program)
    assert sum(one.name.startswith("BH Twice") for one in bpy.data.node_groups) == 1


@pytest.mark.parametrize(("spin", "sky"), [(0, "STARS"), (0.9, "WORLD")])
def test_bundles_bring_next_to_nothing_more_into_the_shaders(scene, spin, sky, monkeypatch):
    def compiled():
        lens = bpy.data.materials["BH Lens"]
        lens.node_tree.nodes.remove(lens.node_tree.get_output_node("EEVEE"))
        lens.node_tree.get_output_node("CYCLES").target = "ALL"  # only EEVEE's can be asked for
        bpy.context.view_layer.update()
        inline = bpy.types.InlineShaderNodes
        inlined = inline.from_world(scene.world), inline.from_material(lens)
        return np.array([len(one.node_tree.nodes) for one in inlined])

    scenes.ball((0, 20, 0), 3)
    hole = scenes.add(scene, spin=spin, sky=sky, disk="VOLUME", lens_objects=True)
    with_bundles = compiled()
    for name in ("_FEWEST", "_FEWEST_RESULTS"):
        monkeypatch.setattr(bundles, name, 1000)
    rig.bake(hole)
    assert (with_bundles > 1000).all()
    assert (with_bundles <= 1.02 * compiled()).all()
