"""The compositor: lensed footage, its ST map, and bloom."""

import re
from pathlib import Path

import bpy
from bpy.types import Context, Event

from ..files import FRAME_MARKS, OVERWRITE_ADVICE, check_outputs, files_matching, free_name
from ..rig.blender.inputs import any_view, input_files
from ..rig.generate.compositing import bloom
from ..rig.generate.compositing.footage import checks, editing, sources, wiring
from ..rig.sync.footage_switches import FOOTAGE_SWITCHES
from ..rig.sync.switches import as_property
from .base import Operator, overwrite_property

_ONCE = {"SKIP_SAVE"}
_UNSEEN = {"SKIP_SAVE", "HIDDEN"}


class BH_LENSING_OT_lens_footage(Operator):
    """Bend an image, a movie or what the compositor shows round the black hole"""

    bl_idname = "bh_lensing.lens_footage"
    bl_label = "Lens Footage"
    bl_options = {"UNDO"}

    __annotations__ = {
        "filepath": bpy.props.StringProperty(
            name="File", description="A picture or a movie", subtype="FILE_PATH", options=_UNSEEN
        ),
        "image": bpy.props.StringProperty(
            name="Image", description="An image or a movie clip in this file", options=_UNSEEN
        ),
        "fallback": bpy.props.StringProperty(
            name="Fallback", description="An image for rays that leave the plate", options=_UNSEEN
        ),
        "browse": bpy.props.EnumProperty(
            name="Browse",
            description="What to ask for a file for",
            items=[(name, name.title(), "") for name in ("NOTHING", "PLATE", "FALLBACK")],
            options=_UNSEEN,
        ),
        **{
            f"filter_{kind}": bpy.props.BoolProperty(default=True, options=_UNSEEN)
            for kind in ("folder", "image", "movie")
        },
        **{name: as_property(one, options=_UNSEEN) for name, one in FOOTAGE_SWITCHES.items()},
    }

    def invoke(self, context: Context, _event: Event) -> set[str]:
        if self.browse == "NOTHING":
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        plate, fallback = (name and sources.named(name) for name in (self.image, self.fallback))
        if self.filepath and self.browse == "FALLBACK":
            fallback = sources.load(self.filepath)
        elif self.filepath:
            plate = sources.load(self.filepath)
        given = filter(self.properties.is_property_set, FOOTAGE_SWITCHES)
        choices = {name: getattr(self, name) for name in given}
        editing.lens_footage(context.scene, plate or None, fallback or None, choices)
        for message in checks.concerns(context.scene):
            self.report({"WARNING"}, message)


class _FootageOperator(Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("No footage is lensed yet: use Lens Footage first")
        return wiring.footage_node(context.scene) is not None


class BH_LENSING_OT_remove_footage(_FootageOperator):
    """Stop lensing the footage, and put the compositor back as it was"""

    bl_idname = "bh_lensing.remove_footage"
    bl_label = "Stop Lensing Footage"

    def run(self, context: Context) -> None:
        editing.remove_footage(context.scene)


class BH_LENSING_OT_unlens_render(_FootageOperator):
    """Render the scene with no hole, so that the compositor alone bends it"""

    bl_idname = "bh_lensing.unlens_render"
    bl_label = "Unlens the Render"

    def run(self, context: Context) -> None:
        editing.unlens_render(context.scene)


class BH_LENSING_OT_save_st_map(_FootageOperator):
    """Write the remap as a 32-bit EXR with every rendered frame, for other compositors"""

    bl_idname = "bh_lensing.save_st_map"
    bl_label = "Save ST Map"

    filepath: bpy.props.StringProperty(  # type: ignore[valid-type]
        name="File",
        description="#### stands for the frame's number",
        subtype="FILE_PATH",
        default="//st_map_####.exr",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    overwrite: overwrite_property()  # type: ignore[valid-type]

    def invoke(self, context: Context, _event: Event) -> set[str]:
        self.filepath = self._chosen_path()
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        filepath = self._chosen_path()
        check_outputs(_st_maps_at(filepath), input_files(), self.overwrite, OVERWRITE_ADVICE)
        wiring.save_st_map(context.scene, filepath)
        self.report({"INFO"}, f"Each frame that you render writes its ST map to {filepath}")

    def _chosen_path(self) -> str:
        if self.properties.is_property_set("filepath") or self.overwrite:
            return self.filepath
        name = free_name(Path("st_map"), lambda stem: any(_st_maps_at(f"//{stem}_####.exr")))
        return f"//{name}_####.exr"


def _st_maps_at(filepath: str) -> list[Path]:
    """The files there that some frame would replace."""
    path = Path(bpy.path.abspath(filepath))
    parts = FRAME_MARKS.split(path.name.removesuffix(".exr"))
    number = "" if len(parts) > 1 else r"\d*"  # an animation adds one, and a still does not
    pattern = r"\d+".join(map(re.escape, parts)) + number + any_view() + r"\.exr"
    return files_matching(path.parent, pattern)


class BH_LENSING_OT_bloom(Operator):
    """Add or remove a lens's veiling flare round bright gas, in the compositor"""

    bl_idname = "bh_lensing.bloom"
    bl_label = "Bloom"

    enable: bpy.props.BoolProperty(  # type: ignore[valid-type]
        name="Enable", description="Add the bloom, or else remove it", default=True, options=_ONCE
    )

    def run(self, context: Context) -> None:
        (bloom.add_bloom if self.enable else bloom.remove_bloom)(context.scene)


CLASSES = (
    BH_LENSING_OT_lens_footage,
    BH_LENSING_OT_remove_footage,
    BH_LENSING_OT_unlens_render,
    BH_LENSING_OT_save_st_map,
    BH_LENSING_OT_bloom,
)
