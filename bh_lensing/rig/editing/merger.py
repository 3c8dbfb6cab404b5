"""Has a pair spiral in by Peters' law (1964), and end as one hole. M is their total at the start.

The law fails in the last few M. From there on the motion is a blend, which keeps its speeds and
comes to rest, while the second hole's mass passes to the first.
"""

from bpy.types import Scene

from ...errors import UserError
from ...parameters import KEYABLE
from ..blender.drivers import Source
from ..live.clock import key_frame
from ..model.binaries import Binary
from ..model.holes import number_of, write_settings

_START = 11.0  # M. From further out, the last orbits would take only a few frames each
_BLEND = 6.0  # M: the separation at which it begins
_MERGING = (0.3, 3.5)  # M: the separations between which mass passes over
_LOBE_FILLED = 0.95  # of the way to the inner Lagrange point, by each disk
_EASING = 2.0  # of a hole's own M: the width from which its disk eases out

# `countdown` is the time that Peters' law has left, over what it leaves at `_BLEND`.
_COUNTDOWN_RATE = 256 / 5 / _BLEND**4  # times eta
_REGROWN, _END = (-0.7, -3.2), -3.5  # the blend is over at -1

# Fits to numerical relativity, for holes with no spin.
_REMNANT_MASS = "(1 - eta * (0.05719 + eta * (0.4333 + eta * 0.4392)))"
_REMNANT_SPIN = "eta * (sqrt(12) + eta * (eta * 4.028 - 3.871))"


def spiral_in(scene: Scene, pair: Binary) -> None:
    pivot = pair.pivot
    pivot["separation"] = _START
    pivot.id_properties_ui("separation").update(min=_BLEND, default=_START)
    pair.add_value("remnant_disk", number_of(pair.first, "disk_outer"))

    start = f"max(separation / {_BLEND}, 1)"
    pair.derive("eta", "max(ratio / pow(1 + ratio, 2), 1e-9)")
    pair.derive("countdown", f"pow({start}, 4) - {_COUNTDOWN_RATE:.9g} * eta * time / (1 + ratio)")
    blend = "clamp((1 - countdown) / 2)"
    closing = (
        f"pow(countdown, 0.25) if countdown > 1 else pow(1 - {blend}, 2) * (1 + 1.5 * {blend})"
    )
    pair.derive("distance", f"{_BLEND} * ({closing})")
    pair.derive("merged", f"1 - smoothstep({_MERGING[0]}, {_MERGING[1]}, distance)")

    # The integral of Kepler's rate.
    to_turn = (
        f"pow(countdown, 0.625) if countdown > 1 else 1 - 1.25 * {blend} + pow({blend}, 5) / 4"
    )
    turned = f"{_BLEND**2.5 / 32:.9g} / max(eta, 1e-9) * (pow({start}, 2.5) - ({to_turn}))"
    pair.drive(pivot, "rotation_euler", f"phase + orbit_rate * {turned}", 2)
    _drive_masses(pair)
    _drive_disks(pair)
    fit_to_frames(scene, pair)


def fit_to_frames(scene: Scene, pair: Binary) -> None:
    """Sets the holes' Speed and Time Offset, so that the merger fills the scene's frame range."""
    masses = [number_of(hole, "mass") for hole in (pair.first, pair.second)]
    eta = masses[0] * masses[1] / sum(masses) ** 2
    countdown = max(pair.pivot["separation"] / _BLEND, 1) ** 4 - _END
    duration = countdown / (_COUNTDOWN_RATE * eta) * sum(masses)
    rate = scene.render.fps / scene.render.fps_base
    ends = scene.frame_start, max(scene.frame_end, scene.frame_start + 1)
    start, finish = (key_frame(scene, frame) / rate for frame in ends)
    speeds = [duration / (finish - start) / mass for mass in masses]
    clocks = [{"disk_speed": speed, "disk_time": -speed * start} for speed in speeds]
    for name, value in (one for clock in clocks for one in clock.items()):
        if abs(value) > KEYABLE[name].limits[1]:
            raise UserError(
                f"To merge within frames {scene.frame_start} to {scene.frame_end}, the holes would"
                f" need a {KEYABLE[name].label} of {value:.3g}: lengthen the range, start it"
                " earlier, or lessen the separation"
            )
    for hole, clock in zip((pair.first, pair.second), clocks, strict=True):
        write_settings(hole, clock)


def _drive_masses(pair: Binary) -> None:
    """Through the holes' scale, so that their Mass can still be set."""
    pair.derive("grown", f"lerp(1, (1 + ratio) * {_REMNANT_MASS}, merged)")
    for axis in range(3):
        pair.drive(pair.first, "delta_scale", "grown", axis)
        pair.drive(pair.second, "delta_scale", "1 - merged", axis)
    share = "ratio * (1 - merged) / max(grown + ratio * (1 - merged), 1e-9)"
    pair.drive(pair.first, "delta_location", f"-distance * (m1 + m2) * {share}", 0)
    pair.drive(pair.second, "delta_location", f"distance * (m1 + m2) * (1 - {share})", 0)
    pair.drive(pair.first, '["spin"]', f"merged * {_REMNANT_SPIN}")


def _drive_disks(pair: Binary) -> None:
    """The inner Lagrange point divides the distance about as the masses to the power 0.4.

    A disk's width eases to nothing and back, since the thinnest ring is still bright.
    """
    pair.derive("lobe", f"{_LOBE_FILLED} * distance * (1 + ratio) / (1 + pow(ratio, 0.4))")
    growth = f"smoothstep({-_REGROWN[0]}, {-_REGROWN[1]}, -countdown)"
    regrown = f"min(lerp(inner, remnant_disk, {growth}), remnant_disk)"
    for hole, room in (
        (pair.first, "lobe / max(grown, 1)"),
        (pair.second, "lobe / pow(max(ratio, 1e-9), 0.6)"),
    ):
        outer = f"{room} - max({room} - inner, 0) * clamp(1 - ({room} - inner) / {_EASING})"
        if hole == pair.first:
            outer = f"{regrown} if countdown < {_REGROWN[0]} else {outer}"
        pair.drive(hole, '["disk_outer"]', outer, inner=Source(hole, '["disk_inner"]'))
