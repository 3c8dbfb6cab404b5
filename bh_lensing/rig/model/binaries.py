"""Two holes and the empty that holds their orbit's values. Here M is the sum of their masses."""

from typing import NamedTuple, cast

from bpy.types import Object

from ...parameters import Parameter
from ..blender import stored
from ..blender.drivers import Source, drive_by_expression
from .holes import is_hole

# fmt: off
ORBIT_PARAMETERS = {one.name: one for one in (
    Parameter("separation", "Separation", 17.0,
              "Distance between the holes, over their total mass. In a merger, at the start",
              limits=(0.01, 1e6), unit="M"),
    Parameter("phase", "Phase", 0.0, "Added to the angle through which the pair has turned",
              limits=(-1e6, 1e6), unit="rad"),
    Parameter("orbit_rate", "Orbit Rate", 1.0,
              "A multiple of Kepler's rate. At 0 only Phase turns the pair", limits=(-1e3, 1e3)),
    Parameter("remnant_disk", "Remnant's Disk", 11.0,
              "The radius to which a disk grows again round the merged hole. At 0 it stays bare",
              limits=(0.0, 1e4), unit="M"),
)}
# fmt: on

# The empty's driven values. Files hold these names.
DERIVED = {"time", "ratio", "lag", "eta", "countdown", "distance", "merged", "grown", "lobe"}


class Binary(NamedTuple):
    pivot: Object
    first: Object
    second: Object

    @property
    def merges(self) -> bool:
        return "countdown" in self.pivot

    def add_value(self, name: str, value: float | None = None) -> None:
        one = ORBIT_PARAMETERS[name]
        self.pivot[name] = one.default if value is None else value
        self.pivot.id_properties_ui(name).update(
            min=one.limits[0],
            max=one.limits[1],
            default=one.default,
            description=one.tooltip,
            subtype="ANGLE" if one.unit == "rad" else "NONE",
        )
        self.pivot.property_overridable_library_set(f'["{name}"]', True)

    def drive(
        self, owner: Object, path: str, formula: str, index: int = -1, **more: Source
    ) -> None:
        """The formula may name the masses, m1 and m2, and any of the empty's values."""
        known = {name: Source(self.pivot, f'["{name}"]') for name in (*ORBIT_PARAMETERS, *DERIVED)}
        known |= {"m1": Source(self.first, '["mass"]'), "m2": Source(self.second, '["mass"]')}
        named = compile(formula, "<driver>", "eval").co_names
        sources = {name: known[name] for name in named if name in known} | more
        owner.driver_remove(path, index)
        drive_by_expression(owner, path, formula, sources, index)

    def derive(self, name: str, formula: str) -> None:
        """A value for later formulae, each of which holds only 255 characters."""
        self.pivot[name] = 0.0
        self.drive(self.pivot, f'["{name}"]', formula)


def binary_of(hole: Object) -> Binary | None:
    """None too once the pair has lost a hole, or if it was added before orbits had values."""
    pivot = hole.parent
    read = _read_for_ratio(pivot)
    first, second = read.get("m1"), read.get("m2")
    return Binary(pivot, first, second) if first and second and hole in (first, second) else None


def is_half_deleted(pivot: Object | None) -> bool:
    """Whether it still drives a pair, though one hole has been deleted."""
    return None in _read_for_ratio(pivot).values()


def stop_orbit(pivot: Object) -> None:
    """Leaves the holes as they now are. The user's own drivers stay, though they read the pair."""
    of_holes = {("delta_location", 0)}
    if "countdown" in pivot:
        of_holes |= {('["disk_outer"]', 0), ('["spin"]', 0)}
        of_holes |= {("delta_scale", axis) for axis in range(3)}
    for hole in filter(is_hole, pivot.children):
        for curve in list(hole.animation_data.drivers) if hole.animation_data else ():
            reads_orbit = any(one.targets[0].id == pivot for one in curve.driver.variables)
            if reads_orbit and (curve.data_path, curve.array_index) in of_holes:
                hole.animation_data.drivers.remove(curve)
    pivot.driver_remove("rotation_euler", 2)
    for name in DERIVED & set(pivot.keys()):
        pivot.driver_remove(f'["{name}"]')


def _read_for_ratio(pivot: Object | None) -> dict[str, Object | None]:
    if pivot is None or stored.ORBIT not in pivot or pivot.animation_data is None:
        return {}
    curve = pivot.animation_data.drivers.find('["ratio"]')
    variables = curve.driver.variables if curve else ()
    return {one.name: cast(Object | None, one.targets[0].id) for one in variables}


def growth_of(hole: Object) -> float:
    """Its present mass over its first, which only a merger changes."""
    pair = binary_of(hole)
    return hole.delta_scale.x if pair and pair.merges else 1.0
