"""A launch's live values, as expressions for Geometry Nodes."""

from dataclasses import dataclass
from typing import NamedTuple

from bpy.types import ID, Object

from ....expr import Scalar, Vector
from ....expr.blender import node
from ....expr.functions import clamp, maximum, vector
from ....expr.structure import unfolded
from ....optics.geodesics.timelike.particle import Particle, ParticleState, Throw
from ....optics.geodesics.timelike.worldline import Watch, follow_body
from ....optics.hole import Hole
from ...analysis.launches import Vantage
from ...blender import stored
from ...blender.drivers import Source
from ...blender.live import formula, live_group, reading
from ...model.launches import LAUNCH_SETTINGS
from ..plan import with_own_style

TREE = "GeometryNodeTree"
LEAD = 0.51  # frames before the launch at which it takes hold, so that no shutter sees it do so
_READ = ("spin", "disk_speed", "disk_time", "light_delay")
_FRAME = node("GeometryNodeInputSceneTime").scalar("Frame")


class LaunchValues(NamedTuple):
    throw: Throw
    stretch: Scalar
    time_scale: Scalar
    facing: Scalar
    start: Vector  # in the hole's frame, in M
    frame: Scalar
    time_offset: Scalar  # the hole's, on that frame
    forward: Vector  # these two are the object's own axes then, in the scene
    up: Vector
    rate: Scalar  # frames a second
    last_frame: Scalar


@dataclass(frozen=True)
class BodyFlight:
    hole: Hole
    values: LaunchValues
    viewer: Vector  # these two are in the hole's frame
    first_viewer: Vector
    rides: bool

    @staticmethod
    def of(path: Object, vantage: Vantage, cameras_path: Object | None) -> "BodyFlight":
        hole, values = with_own_style(path.parent, 0, TREE, _READ), _values(path)
        if vantage is Vantage.LAUNCHED and cameras_path:
            gauge = cameras_path[stored.PARTS]["place"]
            read = _vector(gauge, "matrix_world[3]"), _vector(cameras_path, '["start"]')
            place, start = live_group("Viewer", read, TREE)
            own = with_own_style(cameras_path.parent, 0, TREE, ()).frame
            viewer, first = map(hole.frame.local_point, (place, own.scene_point(start)))
        elif vantage is Vantage.CAMERA:
            camera = live_group("Viewer", _vector(None, "camera.matrix_world[3]"), TREE)
            viewer = first = hole.frame.local_point(camera)
        else:
            viewer = first = live_group("Viewer", _vector(path, '["viewer"]'), TREE)
        return BodyFlight(hole, values, viewer, first, vantage is Vantage.RIDING)

    @property
    def spin(self) -> Scalar:
        return unfolded(self.hole.settings.spin)

    @property
    def velocity(self) -> Vector:
        return self.values.throw.velocity(self.spin, self.values.start)

    @property
    def has_hole(self) -> Scalar:
        """A deleted one has no mass."""
        return self.hole.frame.unit > 2e-9

    @property
    def is_under_way(self) -> Scalar:
        return self.has_hole * (self.values.frame - LEAD < _FRAME)

    def time_on(self, frame: Scalar) -> Scalar:
        """In M since the launch, before which it waits."""
        settings, values = self.hole.settings, self.values
        run = settings.disk_speed * (frame - values.frame) / values.rate
        return maximum(settings.disk_time - values.time_offset + run, 0) * values.time_scale

    def seen(self, start: Vector, steps: int) -> tuple[Particle, ParticleState]:
        """On this frame, for a part of the body that left from `start`."""
        delay = unfolded(0 if self.rides else self.hole.settings.light_delay)
        viewers = self.viewer, self.first_viewer
        watch = Watch(self.time_on(_FRAME), delay, *viewers, unfolded(self.rides))
        return follow_body(self.spin, start, self.velocity, watch, unfolded(steps))


def _values(path: Object) -> LaunchValues:
    def number(name: str) -> Scalar:
        return reading(Source(path, f'["{name}"]'))

    def setting(name: str) -> Scalar:
        return clamp(number(name), *LAUNCH_SETTINGS[name].limits)

    scene = {name: Source(None, f"render.{name}", 1) for name in ("fps", "fps_base")}
    stretch = {name: Source(None, f"render.frame_map_{name}", 1) for name in ("old", "new")}
    values = LaunchValues(
        Throw(*map(setting, Throw._fields)),
        stretch=setting("stretch"),
        time_scale=setting("time_scale"),
        facing=number("facing"),
        start=_vector(path, '["start"]'),
        frame=number("frame"),
        time_offset=number("time_offset"),
        forward=_vector(path, '["forward"]'),
        up=_vector(path, '["up"]'),
        rate=formula("fps / fps_base", **scene),
        last_frame=formula("last * old / new", last=Source(None, "frame_end"), **stretch),
    )
    return live_group("Launch", values, TREE)


def _vector(block: ID | None, path: str) -> Vector:
    return vector(*(reading(Source(block, f"{path}[{axis}]")) for axis in range(3)))
