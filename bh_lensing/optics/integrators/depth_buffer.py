"""Finds the first surface along a bent ray in EEVEE, by marching against its depth buffer.

A Raycast node that is aimed along a line of sight reads one texel of that buffer. All is in view
space, with Z forwards, and in the scene's units.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.blender import node
from ...expr.functions import (
    clamp,
    distance,
    dot,
    length,
    maximum,
    minimum,
    mix,
    normalize,
    smoothstep,
    sqrt,
    vector,
)
from ...expr.structure import pairwise

_STEPS = 44
_HALVINGS = 4
_SPARE = 2 * (_HALVINGS + 2)  # steps, so that a ray can pass one outline and still meet a surface
_STRAIGHT = 0.97  # of a path, from where it runs straight to the sky
_THICKNESS = 0.035  # of a surface, over its distance from the lens
_TOLERANCE, _INSET = 2.0, 1.5  # pixels
_MOST_HIDDEN = 0.1  # of half the frame
_NEVER = 1e3  # a fraction of a path
_EDGE = 0.99  # of the frame
_MIRRORED = 0.4  # of the frame, from its edge inwards


def to_view(value: Vector, kind: str = "POINT") -> Vector:
    spaces = {"vector_type": kind, "convert_from": "WORLD", "convert_to": "CAMERA"}
    return node("ShaderNodeVectorTransform", {0: value}, **spaces).vector()


def from_view(value: Vector, kind: str = "POINT") -> Vector:
    spaces = {"vector_type": kind, "convert_from": "CAMERA", "convert_to": "WORLD"}
    return node("ShaderNodeVectorTransform", {0: value}, **spaces).vector()


class Texel(NamedTuple):
    """What the camera would see with no hole."""

    is_surface: Scalar
    is_sky: Scalar  # it is neither where the buffer ends
    point: Vector
    normal: Vector


@dataclass(frozen=True)
class Screen:
    here: Vector  # on the lens
    middle: Vector  # of the frame: at a depth of 1, or at any if it is flat
    half: Vector  # its size there
    pixel: Scalar  # likewise
    is_flat: Scalar  # orthographic
    margin: Scalar  # behind the lens, over which a ray's bending sets in

    def flattened(self, point: Vector) -> Vector:
        """Its place in the frame."""
        return point * (1.0, 1.0, 0.0) * mix(1 / point.z, 1, self.is_flat)

    def pixel_at(self, point: Vector) -> Scalar:
        return self.pixel * mix(point.z, 1, self.is_flat)

    def lifted(self, place: Vector) -> Vector:
        return place + vector(0, 0, 1)

    @group("Read Depth")
    def read(self, point: Vector) -> Texel:
        """On the line of sight through a point."""
        along = mix(point * (1 / point.z), constant((0, 0, 1)), self.is_flat)
        depth = mix(self.here.z * 0.02, self.here.z - 10 * self.margin, self.is_flat)
        start = along * depth + vector(point.x, point.y, 0) * self.is_flat
        inputs = {0: from_view(start), 1: from_view(along, "VECTOR"), 2: constant(1e18)}
        cast = node("ShaderNodeRaycast", inputs)
        normal = to_view(cast.vector("Hit Normal"), "VECTOR")
        normal *= 1 - 2 * (dot(normal, along) > 0)  # a room's walls may face outwards
        # The sky is a hit at the far clip, whose normal is what the buffer was cleared to.
        is_sky = dot(cast.vector("Hit Normal"), (-1, -1, -1)) > 3**0.5 - 1e-5
        found = cast.scalar("Is Hit") - is_sky
        return Texel(found, is_sky, to_view(cast.vector("Hit Position")), normal)

    @group("Into Frame")
    def framed(self, point: Vector) -> tuple[Vector, Vector, Scalar]:
        """The point, or its mirror image if it is outside; the frame's edge there; and if it is.

        A mirrored point keeps its distance from the eye, so that a room closes behind the camera.
        """
        depth = mix(point.z, 1, self.is_flat)
        aside = vector(point.x, point.y, 0) - self.middle * depth
        wide = maximum(abs(aside.x) / self.half.x, abs(aside.y) / self.half.y) / _EDGE + 1e-20
        nearness, ahead = depth / wide, vector(0, 0, mix(1, point.z, self.is_flat))
        inwards = 1 - _MIRRORED * (1 - nearness) / (1 + _MIRRORED - nearness)
        edge, mirrored = (aside * (one / wide) + self.middle + ahead for one in (1, inwards))
        mirrored *= mix(length(point) / length(mirrored), 1, self.is_flat)
        return mix(point, mirrored, nearness < 1), edge, nearness < 1


class Sighting(NamedTuple):
    found: Scalar
    point: Vector  # in the scene, on a surface that the camera could see
    fraction: Scalar  # of the path, at which it ends. Above 1 if it meets nothing

    @staticmethod
    def missed() -> "Sighting":
        return Sighting(constant(0), constant((0, 0, 0)), constant(_NEVER))


class _March(NamedTuple):
    fraction: Scalar
    ray: Vector  # its point there
    seen: Texel  # on the line of sight through that
    is_clear: Scalar  # the ray is in front of that
    target: Vector  # the hit, or else the last surface that the ray was in front of
    edge: Vector  # of the frame, if the target is a mirror image. Or else the target
    has_target: Scalar


class _Pace(NamedTuple):
    searching: Scalar
    has_hit: Scalar
    stride: Scalar
    halvings: Scalar  # so far, of a stride in which the ray may have met a surface
    far_clip: Scalar  # once the sky has been read


def march(
    screen: Screen,
    point_at: Callable[[Scalar], Vector],
    sky: Vector,
    escapes: Scalar,
    jitter: Scalar,
) -> Sighting:
    """`point_at` takes a fraction of the path beyond the lens to the scene."""
    onwards = to_view(sky, "VECTOR") * escapes

    def step(index: Scalar, state: _State) -> _State:
        start, last, pace = state
        even = (1 - last.fraction) / maximum(_STEPS - _SPARE - index, 1)
        even *= (index > 0.5) * mix(1, jitter + 0.5, index < 1.5)
        stride = mix(even, pace.stride, pace.halvings > 0.5)
        fraction = last.fraction + stride
        point = to_view(point_at(minimum(fraction, _STRAIGHT)))
        start = mix(start, point, index < 0.5)
        way = distance(point, start)
        point += onwards * (way * maximum(fraction - _STRAIGHT, 0) / (1.00001 - fraction))
        # The ray has been bent before the lens too, but what is in front of that is drawn unbent.
        point += (screen.here - start) * (1 - smoothstep(0, screen.margin, way))
        return start, *_step(screen, last, pace._replace(stride=stride), point)

    here, zero, one = screen.here, constant(0), constant(1)
    first = _March(zero, here, Texel(zero, zero, here, here), one, here, here, zero)
    pace = _Pace(one, zero, zero, zero, constant(1e30))
    _, last, pace = repeat(_STEPS, (here, first, pace), step)
    return _sighting(screen, last, pace.has_hit, escapes)


type _State = tuple[Vector, _March, _Pace]


@group("March Depth")
def _step(screen: Screen, last: _March, pace: _Pace, point: Vector) -> tuple[_March, _Pace]:
    """A stride that may have met a surface is bisected, and only its last part can hit."""
    point, edge, is_outside = screen.framed(point)
    texel = screen.read(point)
    # Normals are filtered, so beside an outline only its depth tells the sky.
    far_clip = minimum(pace.far_clip, texel.point.z + 1e30 * (1 - texel.is_sky))
    texel = texel._replace(is_surface=texel.is_surface * (texel.point.z < far_clip * 0.999))
    is_behind = texel.is_surface * (point.z > texel.point.z)
    depth = texel.point.z - screen.here.z + screen.margin / 2
    is_lensed = texel.is_surface * (depth > 0.45 * screen.margin)

    has_passed = last.seen.is_surface * (dot(point - last.seen.point, last.seen.normal) < 0)
    may_meet = last.is_clear * maximum(is_behind, has_passed)
    is_last = pace.halvings > _HALVINGS + 0.5
    # A ray that slips behind an outline was already behind the surface's plane.
    before, after = (dot(one - texel.point, texel.normal) for one in (last.ray, point))
    is_near = last.ray.z - texel.point.z < _THICKNESS * depth
    is_near *= before > screen.pixel_at(point) * -_TOLERANCE
    is_hit = pace.searching * is_last * is_behind * is_lensed * is_near
    goes_on = pace.searching * maximum(is_last, 1 - may_meet)
    is_bisecting = maximum(pace.halvings > 0.5, may_meet) * (1 - is_last)

    crossing = mix(last.ray, point, clamp(before / (before - after)))
    is_noted = goes_on * maximum(is_hit, 1 - is_behind)
    now = _March(
        fraction=last.fraction + pace.stride * goes_on,
        ray=mix(last.ray, point, goes_on),
        seen=pairwise(partial(mix, fraction=goes_on), last.seen, texel),
        is_clear=mix(last.is_clear, 1 - is_behind, goes_on),
        target=mix(last.target, mix(texel.point, crossing, is_hit), is_noted),
        edge=mix(last.edge, mix(point, edge, is_outside), is_noted),
        has_target=mix(last.has_target, is_lensed, is_noted),
    )
    stride = pace.stride * mix(1, 0.5, pace.halvings < _HALVINGS - 0.5)
    # The last surface that it was in front of is taken to go on behind what hides the ray.
    is_buried = (1 - now.is_clear) * now.has_target * (now.ray.z > now.target.z)
    searching, halvings = (pace.searching - is_hit) * (1 - is_buried), pace.halvings + 1
    return now, _Pace(searching, pace.has_hit + is_hit, stride, halvings * is_bisecting, far_clip)


@group("Sighting")
def _sighting(screen: Screen, last: _March, is_hit: Scalar, escapes: Scalar) -> Sighting:
    """A ray that ends hidden behind something shows the mirror image of what it passed before."""
    target, end, start = map(screen.flattened, (last.target, last.ray, screen.here))
    onwards = normalize(target - start) * screen.pixel
    hidden = minimum(distance(end, target) / 2, _MOST_HIDDEN * screen.half.x) / screen.pixel
    # EEVEE's own march overshoots by a stride, and so would miss a point just before an outline.
    overshoot = 1 + sqrt(1 + distance(target, start) / screen.pixel * 0.1)
    beyond = screen.read(screen.lifted(target + onwards * overshoot))
    is_sheer = maximum(1 - beyond.is_surface, beyond.point.z < last.target.z * (1 - 2 * _THICKNESS))
    retreat = mix(hidden + overshoot, is_sheer * overshoot, is_hit)
    exact = screen.read(screen.framed(screen.lifted(target - onwards * retreat))[0])
    is_exact = exact.is_surface * (exact.point.z > screen.here.z)
    is_exact *= is_hit * exact.point.z < last.target.z * (1 + 2 * _THICKNESS)
    # Where too little of that is in sight, what hides the ray stands in for it.
    stands_in = maximum(is_hit, last.seen.point.z > screen.here.z)
    point = mix(mix(last.target, last.seen.point, stands_in), exact.point, is_exact)

    normal = mix(last.seen.normal, exact.normal, is_exact)
    facing = dot(normal, mix(normalize(point), constant((0, 0, 1)), screen.is_flat))
    point -= normal * (screen.pixel_at(point) * _INSET * (1 - abs(facing)))
    # Only what the frame cuts off is taken to go on beyond it.
    found = maximum(is_hit, last.has_target * (1 - last.is_clear) * escapes)
    found *= screen.read(last.edge).is_surface
    return Sighting(found, from_view(point), mix(_NEVER, last.fraction, is_hit * found))
