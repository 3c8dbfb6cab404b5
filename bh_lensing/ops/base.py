"""What our operators share: undo, and a message in place of a traceback for bad input."""

import bpy
from bpy.types import Context, Object

from ..errors import UserError, message_of
from ..rig.generate.world.wrapping import wrappers_in
from ..rig.model.holes import holes_in, is_hole

_NO_HOLE = "The scene has no Black Hole: use Add > Black Hole"


def active_hole(context: Context) -> Object:
    """The active object if it is a hole, or else the scene's first. For a `HoleOperator`."""
    return _candidates(context)[0]


def _candidates(context: Context) -> list[Object]:
    active = getattr(context, "object", None) or context.view_layer.objects.active
    return [active] if is_hole(active) else holes_in(context.scene)


def overwrite_property(*options: str) -> object:
    return bpy.props.BoolProperty(
        name="Overwrite", description="Replace files that exist", options={"SKIP_SAVE", *options}
    )


def make_active(context: Context, thing: Object) -> None:
    context.view_layer.update()
    for other in list(context.view_layer.objects.selected):
        other.select_set(False)
    if thing.name in context.view_layer.objects:
        thing.select_set(True)
        context.view_layer.objects.active = thing


class Operator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> set[str]:
        try:
            self.run(context)
        except UserError as error:
            self.report({"ERROR"}, message_of(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class HoleOperator(Operator):
    """One that works on `active_hole`."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set(_NO_HOLE)
        # Every button is polled for every redraw, and a wrapped World spares it a search.
        return bool(wrappers_in(context.scene.world) or _candidates(context))

    def execute(self, context: Context) -> set[str]:
        if not _candidates(context):
            self.report({"ERROR"}, _NO_HOLE)
            return {"CANCELLED"}
        return Operator.execute(self, context)
