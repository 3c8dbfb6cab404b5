"""Draws each hole's gas, as a sheet, at the places that a ray has marked."""

from typing import NamedTuple

from ...expr import Light, Scalar, constant, group, repeat
from ...expr.blender import choose_per_frame, choose_shader, unrolls_loops
from ...expr.functions import clamp, computed_after, cross, exp, length, mix, modulo, normalize
from ..geodesics.leapfrog import Course, Flight, leap
from ..geodesics.observer import Shift
from ..geodesics.superposition import Centre
from ..integrators.backdrop import Backdrop, Veil
from ..media.disk import sheet
from ..media.gas import Gas, Photon
from .marks import Mark, elapsed

_BLEND = 0.1  # M. Two sheets that are nearer together than this, along a ray, mingle


class Disks(NamedTuple):
    course: Course
    gases: tuple[Gas | None, ...]
    shift: Shift


class _Layer(NamedTuple):
    veil: Veil
    along: Scalar  # from the mark, in the scene's units
    unit: Scalar


def draw_disks(disks: Disks, marks: tuple[Mark, ...], backdrop: Backdrop) -> Light:
    """Each mark is skipped, with all later ones, by rays that did not make it."""

    def onwards(rest: tuple[Mark, ...], veil: Veil) -> Light:
        if not rest:
            return backdrop.behind(veil)
        later = onwards(rest[1:], veil.over(_at_mark(disks, rest[0])))
        return choose_shader(rest[0].notes.z > 0.5, later, backdrop.behind(veil))

    skipping = onwards(marks, Veil.clear())
    if backdrop.onward is not None or not marks:
        return skipping
    # EEVEE skips nothing, and compiles a loop's body once.
    return choose_per_frame(unrolls_loops(), skipping, backdrop.behind(disks_veil(disks, marks)))


def disks_veil(disks: Disks, marks: tuple[Mark, ...]) -> Veil:
    """The same light as values. It skips nothing."""

    def add(_: Scalar, state: tuple[Veil, tuple[Mark, ...]]) -> tuple[Veil, tuple[Mark, ...]]:
        veil, (first, *rest) = state
        return veil.over(_at_mark(disks, first)), (*rest, first)

    return repeat(len(marks), (Veil.clear(), marks), add)[0] if marks else Veil.clear()


@group("Disks")
def _at_mark(disks: Disks, mark: Mark) -> Veil:
    course, (delay, share, met) = disks.course, (mark.notes.x, mark.notes.y, mark.notes.z)
    there, stride, *_ = leap(course, course.flight(mark.position, mark.velocity, met > 0.5), share)
    delay += elapsed(course.centres, mark.position, there.position, stride)
    layers: list[_Layer] = []
    for digit, (centre, gas) in enumerate(zip(course.centres, disks.gases, strict=True)):
        if gas is None:
            continue
        if layers:  # two sheets at once do not fit on Cycles' stack
            light, clear = layers[-1].veil
            there = there._replace(position=computed_after(there.position, light + clear))
        is_met = modulo(met + 0.5, 2 ** (digit + 1)) > 2**digit
        layers.append(_sheet(centre, gas, disks.shift, there, delay, is_met))

    total = Veil.clear()
    for layer in layers:
        light = layer.veil.light
        for other in (one for one in layers if one is not layer):
            behind = (layer.along - other.along) / (_BLEND * (layer.unit + other.unit))
            light *= mix(1, other.veil.transmittance, clamp(behind + 0.5))
        total = Veil(total.light + light, total.transmittance * layer.veil.transmittance)
    return total


@group("Disk")
def _sheet(
    centre: Centre, gas: Gas, shift: Shift, near: Flight, delay: Scalar, is_met: Scalar
) -> _Layer:
    frame = centre.frame
    here, heading = frame.local_point(near.position), frame.local_direction(near.velocity)
    along = mix(constant(0), -here.z / heading.z, is_met)
    photon = Photon(-cross(here, heading).z * is_met, shift)
    here += heading * along
    late = delay / frame.unit + along - centre.head_start
    matter = sheet(gas, photon, normalize(here), length(here), abs(heading.z), late * is_met)
    opacity = (1 - exp(-matter.optical_depth)) * is_met
    return _Layer(Veil(matter.source * opacity, 1 - opacity), along * frame.unit, frame.unit)
