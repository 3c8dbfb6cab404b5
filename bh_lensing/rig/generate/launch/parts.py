"""Makes a launch's objects and node groups, and fits them to what it carries or takes them off."""

from typing import cast

import bpy
from bpy.types import GeometryAttributeConstraint, Material, Mesh, NodesModifier, NodeTree, Object

from ....expr import Expr, Kind, variable
from ....expr.structure import Function
from ...analysis.launches import Vantage
from ...blender import stored
from ...blender.blocks import claim, new_tree, role_of
from ...blender.drivers import Source, blocks_read_by, drive, drive_by_expression
from ...blender.groups import library, write_group
from ...model.launches import is_path, launched_on, path_carrying
from .body import carried, kind_of
from .flight import LEAD, TREE, BodyFlight
from .materials import tinted_copies
from .path import drawn_path
from .pose import PAST_FALLER, TURN, BodyPose, posed_point

_ROLE = "launch"
_NAME = "Launch"
_NO_VELOCITY = (1.0, 1.0, 1.0)  # past light's, which the observer takes for hovering


def new_path(name: str, hole: Object) -> Object:
    """In no collection yet."""
    path = bpy.data.objects.new(f"{name} Path", _new_mesh())
    path.parent, path.hide_render, path.display_type = hole, True, "WIRE"
    path.lock_location = path.lock_rotation = path.lock_scale = (True, True, True)
    _give_parts(path)
    return path


def is_duplicate(path: Object) -> bool:
    """Blender copies no object that is in no scene, so a duplicate has its original's parts."""
    return path not in blocks_read_by(path[stored.PARTS]["place"])


def separate(path: Object) -> None:
    """Gives a duplicate its own parts. They have no nodes until it is built."""
    waiting_place = path[stored.PARTS]["place"].location.copy()
    _give_parts(path)
    path[stored.PARTS]["place"].location = waiting_place
    for constraint in (one for thing in launched_on(path) for one in _constraints_of(thing)):
        constraint.target = path[stored.PARTS]["pose"]


def build(
    path: Object,
    members: list[Object],
    vantage: Vantage,
    cameras_path: Object | None,
    tinted: set[Material | None],
) -> None:
    """Its nodes, anew. `members` are the launched objects and their descendants."""
    copies = tinted_copies(tinted, path.parent) if tinted else {}
    flight, pose = BodyFlight.of(path, vantage, cameras_path), path[stored.PARTS]["pose"]
    own = variable("Geometry", Kind.OPAQUE)
    trees = {
        kind: _tree("Launched Body", carried(own, flight, BodyPose.of(pose), kind, copies), own)
        for kind in filter(None, set(map(kind_of, members)))
    }
    _modify(pose, _tree("Pose", posed_point(flight)))
    _modify(path, _tree("Path", drawn_path(flight)))
    release()
    for member in (one for one in members if one.is_editable):
        if kind := kind_of(member):
            _put_in_order(member, _modify(member, trees[kind]))
        if member.type == "CAMERA":
            _give_velocity(member, path[stored.PARTS]["velocity"])


def put_on(thing: Object, path: Object) -> None:
    """Its place is the path's. The turn comes on top of its own, so keyed rotation still shows."""
    thing[stored.PATH] = path
    _constrain(thing, path, "position")
    _constrain(thing, path, TURN)


def take_off(thing: Object) -> None:
    for one in _constraints_of(thing):
        _undrive(thing, one.path_from_id("influence"))
        thing.constraints.remove(one)
    del thing[stored.PATH]
    thing.update_tag()


def release() -> None:
    """Takes the modifier and the velocity from all that no launch carries any more."""
    for thing in (one for one in bpy.data.objects if one.is_editable):
        if path_carrying(thing) or is_path(thing) or role_of(thing):
            continue
        if modifier := _modifier_of(thing):
            thing.modifiers.remove(modifier)
        if stored.VELOCITY in thing:
            _undrive(thing, f'["{stored.VELOCITY}"]')
            del thing[stored.VELOCITY]


def _new_mesh() -> Mesh:
    return claim(bpy.data.meshes.new(_NAME), "mesh", f"BH {_NAME}")


def _give_parts(path: Object) -> None:
    """Its pose, and two empties through which drivers read that. They are in no scene."""
    parts = {
        title: claim(bpy.data.objects.new(title, data), _ROLE, f"BH {title.title()}")
        for title, data in (("pose", _new_mesh()), ("place", None), ("velocity", None))
    }
    path[stored.PARTS], path[stored.SETUP] = parts, ""
    _constrain(parts["place"], path, "position")
    _constrain(parts["velocity"], path, PAST_FALLER)
    parts["velocity"].location = _NO_VELOCITY


def _tree(title: str, geometry: Expr, *inputs: Expr) -> NodeTree:
    function = Function(title, inputs, (("Geometry", geometry),))
    tree = write_group(new_tree(title, TREE, _ROLE), function, library({}, TREE))
    tree.is_modifier = True
    return tree


def _modifier_of(thing: Object) -> NodesModifier | None:
    modifiers = (one for one in thing.modifiers if isinstance(one, NodesModifier))
    return next((one for one in modifiers if role_of(one.node_group) == _ROLE), None)


def _modify(thing: Object, tree: NodeTree) -> NodesModifier:
    modifier = _modifier_of(thing) or cast(NodesModifier, thing.modifiers.new(_NAME, "NODES"))
    modifier.node_group = tree
    return modifier


def _put_in_order(thing: Object, modifier: NodesModifier) -> None:
    """Last, but before any particles or hair, which then follow the stretch."""
    systems = [i for i, one in enumerate(thing.modifiers) if one.type == "PARTICLE_SYSTEM"]
    modifier.use_pin_to_last, own = not systems, thing.modifiers.find(modifier.name)
    if systems and systems[0] < own:
        thing.modifiers.move(own, systems[0])


def _constraints_of(thing: Object) -> list[GeometryAttributeConstraint]:
    readers = (one for one in thing.constraints if isinstance(one, GeometryAttributeConstraint))
    return [one for one in readers if role_of(one.target) == _ROLE]


def _constrain(thing: Object, path: Object, attribute: str) -> None:
    """It acts while the pose has its point, as `BodyFlight.is_under_way` has it."""
    constraint = cast(GeometryAttributeConstraint, thing.constraints.new("GEOMETRY_ATTRIBUTE"))
    turns = attribute == TURN
    constraint.name = f"{_NAME} Facing" if turns else _NAME
    constraint.target, constraint.attribute_name = path[stored.PARTS]["pose"], attribute
    if turns:
        constraint.data_type, constraint.mix_mode = "QUATERNION", "BEFORE_SPLIT"
    constraint.mix_loc, constraint.mix_rot, constraint.mix_scl = not turns, turns, False
    read = {"launch": Source(path, '["frame"]'), "mass": Source(path.parent, '["mass"]')}
    drive_by_expression(constraint, "influence", f"mass > 0 and frame > launch - {LEAD}", read)


def _undrive(thing: Object, data_path: str) -> None:
    thing.driver_remove(data_path)
    held = thing.animation_data
    if held and not (held.action or held.drivers or held.nla_tracks):
        thing.animation_data_clear()


def _give_velocity(camera: Object, gauge: Object) -> None:
    name = f'["{stored.VELOCITY}"]'
    camera[stored.VELOCITY] = _NO_VELOCITY
    camera.driver_remove(name)
    for axis in range(3):
        drive(camera, name, Source(gauge, f"matrix_world[3][{axis}]", 1), axis)
