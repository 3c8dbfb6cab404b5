"""An object of ours that holds a linked or instanced hole's shells, and stands where it does."""

from typing import cast

import bpy
from bpy.types import CopyTransformsConstraint, Object, Scene, TransformConstraint

from ...blender.blocks import PROXY, claim, role_of
from ...blender.drivers import Source, drive, drive_by_any, drive_by_formula
from ...live.inputs import placing_instancers
from ...live.visibility import holdout_sources, in_any_collection


def proxy_in(scene: Scene) -> Object | None:
    return next((one for one in scene.objects if role_of(one) == PROXY), None)


def remove_proxy(scene: Scene) -> None:
    for collection in scene.collection, *scene.collection.children_recursive:
        if collection.is_editable:
            for thing in [one for one in collection.objects if role_of(one) == PROXY]:
                collection.objects.unlink(thing)


def add_proxy(scene: Scene, hole: Object) -> Object:
    mesh = claim(bpy.data.meshes.new("Shells"), "mesh", "BH Shells")
    proxy = claim(bpy.data.objects.new("Shells", mesh), PROXY, "BH Shells")
    proxy.hide_select = True
    _copy_transforms(proxy, hole)
    for instancer in reversed(placing_instancers(hole)):
        _move_with(proxy, instancer)

    drive_by_any(proxy, "is_holdout", holdout_sources(scene, hole))
    for rays in "diffuse", "glossy", "transmission", "volume_scatter":
        drive(proxy, f"visible_{rays}", Source(hole, f"visible_{rays}"))
    shown = Source(hole, "visible_camera"), *in_any_collection(scene, hole, "indirect_only")
    drive_by_formula(proxy, "visible_camera", shown, " and not ".join)
    scene.collection.objects.link(proxy)
    return proxy


def follow_hole(proxy: Object, hole: Object) -> None:
    """In what no driver can set."""
    blur = ("use_motion_blur", "use_deform_motion", "motion_steps")
    pairs = (proxy, hole, ("lightgroup", "pass_index")), (proxy.cycles, hole.cycles, blur)
    for own, original, names in pairs:
        for name in names:
            if getattr(own, name) != getattr(original, name):
                setattr(own, name, getattr(original, name))


def _move_with(proxy: Object, instancer: Object) -> None:
    shift = cast(TransformConstraint, proxy.constraints.new("TRANSFORM"))
    shift.target = instancer
    for axis, offset in zip("xyz", instancer.instance_collection.instance_offset, strict=True):
        setattr(shift, f"to_min_{axis}", -offset)
    _copy_transforms(proxy, instancer).mix_mode = "BEFORE_FULL"


def _copy_transforms(proxy: Object, target: Object) -> CopyTransformsConstraint:
    constraint = cast(CopyTransformsConstraint, proxy.constraints.new("COPY_TRANSFORMS"))
    constraint.target = target
    return constraint
