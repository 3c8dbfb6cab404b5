"""Where a camera stands, as seen from the hole."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Viewpoint:
    """The distance is in M, and the angles are in degrees."""

    distance: float | None = None  # 40, or as much further as a wide disk or a pair needs
    elevation: float = 6.5  # above the disk
    azimuth: float = 0.0  # counter-clockwise from the hole's -Y axis
    roll: float = 0.0
    fov: float = 55.0  # across the frame's longer side
