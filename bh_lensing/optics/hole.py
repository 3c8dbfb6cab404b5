"""A hole as the optics sees it: where it is, its keyed values, and its switches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypedDict, Unpack, cast

from ..expr import Real, Scalar, Vector, constant, group
from ..expr.functions import cross, distance, dot, maximum, mix, normalize, sign, vector
from ..expr.textures import Stops
from ..parameters import KEYABLE, ParameterValue
from .colour import Palette
from .own import Source
from .settings import Settings
from .spacetime import Spacetime, Spherical
from .spacetime.orbits import CircularOrbits

_UNKNOWN = constant(0)
_FAR = constant(1e9)


class Quality(NamedTuple):
    haze_samples: tuple[int, ...]  # in each successive crossing of the disk
    jet_samples: int
    chords: int  # along a whole path
    adaptive_samples: int  # OSL: from the mid-plane to the top of the haze
    adaptive_chords: int  # OSL: along one step
    march_samples: int  # along a whole path, of a medium that has no sampler of its own
    leap: float  # several holes in nodes: radians


QUALITIES = {
    "DRAFT": Quality((1, 1, 1), 3, 9, 2, 2, 20, 0.5),
    "PREVIEW": Quality((2, 1, 1), 5, 10, 4, 3, 40, 0.4),
    "FINAL": Quality((12, 8, 2), 10, 28, 12, 7, 80, 0.3),
}


@dataclass(frozen=True)
class Style:
    """The switches that shape the per-ray program."""

    spacetime: Spacetime = Spherical()  # noqa: RUF009
    disk: str = "NONE"
    jets: bool = False
    observer: str = "HOVER"
    quality: Quality = QUALITIES["PREVIEW"]
    ramp: Stops | str | None = None  # None is a black body
    image: str | None = None
    palette: Palette = Palette()  # noqa: RUF009
    surface: bool = False
    far_sky: str | None = None  # an image, for a spacetime that has a far side. None is stars

    @property
    def has_volume(self) -> bool:
        return self.disk == "VOLUME" or self.jets


class _StyleChanges(TypedDict, total=False):
    spacetime: Spacetime
    disk: str
    jets: bool
    surface: bool
    observer: str
    image: str | None


@dataclass(frozen=True)
class Frame:
    """The hole's axes and unit of length in the scene."""

    centre: Vector
    x_axis: Vector
    y_axis: Vector
    z_axis: Vector
    unit: Scalar  # M
    present: Scalar  # 0 once the hole is hidden or deleted, or has no mass
    is_upright: Scalar = _UNKNOWN  # 1 if its axes are the scene's, which Cycles then skips

    def local_direction(self, direction: Vector) -> Vector:
        return self._turned(direction, self.x_axis, self.y_axis, self.z_axis)

    @group("To the Scene")
    def scene_direction(self, direction: Vector) -> Vector:
        x, y, z = self.x_axis, self.y_axis, self.z_axis
        rows = vector(x.x, y.x, z.x), vector(x.y, y.y, z.y), vector(x.z, y.z, z.z)
        return self._turned(direction, *rows)

    def _turned(self, direction: Vector, *rows: Vector) -> Vector:
        return mix(vector(*(dot(direction, row) for row in rows)), direction, self.is_upright)

    @group("To the Hole")
    def local_point(self, point: Vector) -> Vector:
        return self.local_direction(point - self.centre) * (1 / self.unit)

    def scene_point(self, point: Vector) -> Vector:
        return self.centre + self.scene_direction(point) * self.unit


@dataclass(frozen=True)
class Hole:
    frame: Frame
    settings: Settings
    style: Style
    own: tuple[Source, ...] = ()  # the artist's own gas
    camera_radius: Scalar = _FAR  # in M, for a whole frame

    @property
    def spacetime(self) -> Spacetime:
        return self.style.spacetime

    @property
    def spin(self) -> Scalar:
        return self.spacetime.own_spin(self.settings.spin)

    # These two read the keyed spin, so that one group serves a hole with spin and without.

    @property
    def orbits(self) -> CircularOrbits:
        return self.spacetime.orbits(self.settings.spin)

    @property
    def horizon(self) -> Scalar:
        return self.spacetime.horizon(self.settings.spin)

    def restyled(self, **changes: Unpack[_StyleChanges]) -> "Hole":
        return replace(self, style=replace(self.style, **changes))


def time_at(settings: Settings, seconds: Scalar) -> Scalar:
    """The hole's own time, in M."""
    return settings.disk_time + settings.disk_speed * seconds


def shared_spacetime(holes: Sequence[Hole]) -> Spacetime:
    """Holes that are drawn together have one: the first that spins, or else the first."""
    return next((hole for hole in holes if hole.spacetime.spins), holes[0]).spacetime


def frame_of(columns: tuple[Vector, ...], mass: Scalar, hidden: Scalar) -> Frame:
    """From an object's matrix. Uneven scale and shear are evened out."""
    x, y, z, centre = columns
    volume = dot(cross(x, y), z)
    z_axis = normalize(z)
    y_axis = normalize(cross(z_axis, x))
    unit = mass * abs(volume) ** (1 / 3)
    return Frame(
        centre=centre,
        x_axis=cross(y_axis, z_axis),
        y_axis=y_axis * sign(volume),
        z_axis=z_axis,
        unit=maximum(unit, 1e-9),
        present=(unit > 0) * (1 - hidden),
        is_upright=distance(z_axis, (0, 0, 1)) + distance(y_axis, (0, 1, 0)) < 1e-7 * sign(volume),
    )


def fixed_hole(style: Style, values: Mapping[str, ParameterValue | Scalar] | None = None) -> Hole:
    """A hole at the origin, with default settings but for `values`: numbers or expressions."""
    chosen = {name: one.default for name, one in KEYABLE.items()} | dict(values or {})
    settings = Settings(**{name: constant(cast(Real, chosen[name])) for name in KEYABLE})
    axes = vector(1, 0, 0), vector(0, 1, 0), vector(0, 0, 1)
    return Hole(Frame(vector(0, 0, 0), *axes, settings.mass, constant(1)), settings, style)
