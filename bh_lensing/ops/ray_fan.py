"""Draw Rays."""

import math

import bpy
from bpy.types import Context

from ..errors import UserError
from ..rig.editing.ray_fan import THICKNESS, add_ray_fan, key_growth
from ..solver.fan import MAX_RAYS
from .base import HoleOperator, active_hole


class BH_LENSING_OT_ray_fan(HoleOperator):
    """Draw a fan of light rays as curves, bent by the hole's light model"""

    bl_idname = "bh_lensing.ray_fan"
    bl_label = "Draw Rays"

    source: bpy.props.EnumProperty(  # type: ignore[valid-type]
        name="From",
        description="Where the rays start",
        items=[
            ("CAMERA", "Camera", "The scene's camera: these are its lines of sight"),
            ("CURSOR", "3D Cursor", "The 3D cursor"),
        ],
    )
    count: bpy.props.IntProperty(  # type: ignore[valid-type]
        name="Rays", description="How many rays", default=21, min=1, max=MAX_RAYS, soft_max=100
    )
    spread: bpy.props.FloatProperty(  # type: ignore[valid-type]
        name="Spread",
        description="The fan's whole width, centred on the hole",
        subtype="ANGLE",
        default=math.radians(40),
        min=0,
        max=math.tau,
    )
    tilt: bpy.props.FloatProperty(  # type: ignore[valid-type]
        name="Tilt", description="Turns the fan about the line to the hole", subtype="ANGLE"
    )
    thickness: bpy.props.FloatProperty(  # type: ignore[valid-type]
        name="Thickness",
        description="Radius of the lines, in M",
        default=THICKNESS,
        min=0,
        soft_max=0.5,
    )
    render: bpy.props.BoolProperty(  # type: ignore[valid-type]
        name="Render", description="Show the rays in renders too, unbent and over the picture"
    )
    grow: bpy.props.BoolProperty(  # type: ignore[valid-type]
        name="Grow", description="Key the rays to grow along their paths, through the frame range"
    )

    def run(self, context: Context) -> None:
        scene = context.scene
        if self.source == "CAMERA" and scene.camera is None:
            raise UserError("The scene has no camera for the rays to start from")
        context.view_layer.update()
        source = scene.camera.matrix_world if self.source == "CAMERA" else scene.cursor.matrix
        shape = self.count, self.spread, self.tilt, self.thickness
        fan = add_ray_fan(scene, active_hole(context), source, *shape)
        fan.hide_render = not self.render
        if self.grow:
            key_growth(scene, fan)


CLASSES = (BH_LENSING_OT_ray_fan,)
