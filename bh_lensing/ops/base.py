"""What our operators share: undo, and a message in place of a traceback for bad input."""

from typing import Any

import bpy

from ..errors import UserError
from ..rig.holes import holes_in, is_hole


def active_hole(context: Any) -> Any:
    """The active object if it is a hole, or else the scene's first. None if it has none."""
    active = context.view_layer.objects.active
    return active if is_hole(active) else next(iter(holes_in(context.scene)), None)


def make_active(context: Any, thing: Any) -> None:
    context.view_layer.update()
    for other in context.view_layer.objects.selected.values():
        other.select_set(False)
    if thing.name in context.view_layer.objects:
        thing.select_set(True)
        context.view_layer.objects.active = thing


class Operator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            self.run(context)
        except UserError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class HoleOperator(Operator):
    """One that works on `active_hole`."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("The scene has no Black Hole: use Add > Black Hole")
        return active_hole(context) is not None
