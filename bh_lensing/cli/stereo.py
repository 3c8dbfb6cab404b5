"""Stereoscopy: the files of a frame that has several views."""

from bpy.types import RenderSettings

from ..errors import UserError

_EYES = {"left", "right"}


def view_suffixes(render: RenderSettings, views_format: str) -> list[str]:
    """One for each file of a frame. It is empty where one file holds all the views."""
    if not render.use_multiview:
        return [""]
    views = {view.name: view.file_suffix for view in render.views if view.use}
    if render.views_format == "STEREO_3D":
        views = {name: suffix for name, suffix in views.items() if name in _EYES}
    if not views:
        raise UserError("Stereoscopy is on, but all of its views are off")
    if views_format == "STEREO_3D" and not views.keys() >= _EYES:
        raise UserError("A Stereo 3D image needs the views 'left' and 'right', and one is off")
    if views_format != "INDIVIDUAL":
        return [""]
    if unfit := [suffix for suffix in views.values() if {"/", "\\"} & set(suffix)]:
        raise UserError(f"A view's suffix cannot name a folder, as '{unfit[0]}' does")
    if len(set(views.values())) < len(views):
        raise UserError("Two views have the same suffix, so one's file would replace the other's")
    return list(views.values())


def packed_size(render: RenderSettings, width: int, height: int) -> tuple[int, int]:
    """Of the image that holds views of this size."""
    form = render.image_settings
    packing = form.stereo_3d_format
    if not render.use_multiview or form.views_format != "STEREO_3D" or packing.use_squeezed_frame:
        return width, height
    across, down = {"SIDEBYSIDE": (2, 1), "TOPBOTTOM": (1, 2)}.get(packing.display_mode, (1, 1))
    return width * across, height * down
