"""A mypy plugin that mends Blender's stubs, so that no check has to be switched off for them."""

from collections.abc import Callable

from mypy.nodes import ARG_STAR, Argument, Var
from mypy.plugin import AttributeContext, ClassDefContext, MethodSigContext, Plugin
from mypy.plugins.common import add_attribute_to_class, add_method_to_class
from mypy.types import (
    AnyType,
    FunctionLike,
    Instance,
    LiteralType,
    NoneType,
    Type,
    TypeOfAny,
    UnionType,
    flatten_nested_unions,
    get_proper_types,
)

_ANY = AnyType(TypeOfAny.explicit)
_OPEN = ("__getattr__", "__setattr__")
_CALLBACKS = ("poll", "draw", "description", "execute", "invoke")  # never called with None
# Members that the stubs lack or have wrong. They are left unchecked.
_UNTYPED = {
    "bpy_struct": (
        "__contains__",
        "rna_type",
        "id_data",
        "id_properties_ui",
        "driver_add",
        "path_resolve",
    ),
    "Object": ("bh_lensing",),
    "Scene": ("bh_lensing_footage", "compositor_effects"),  # the second is of Blender 5.3
    "Operator": (*_CALLBACKS, *_OPEN),  # its properties are annotations
    **dict.fromkeys(("Panel", "Menu"), _CALLBACKS),
    "NodeTree": (*_CALLBACKS, "is_modifier"),
    # Blender tells their kinds apart by `type`, and each kind has members of its own.
    **dict.fromkeys(("Node", "NodeSocket", "NodeTreeInterfaceItem", "Modifier", "Space"), _OPEN),
    "Strip": _OPEN,
}


def _untype_members(context: ClassDefContext) -> None:
    names, block = _UNTYPED[context.cls.name], context.cls.defs
    if names[0] in context.cls.info.names:  # mypy passes over a class more than once
        return
    block.body = [one for one in block.body if getattr(one, "name", "") not in names]
    for name in names:
        if name.startswith("__"):
            arguments = [Argument(Var("arguments"), _ANY, None, ARG_STAR)]
            add_method_to_class(context.api, context.cls, name, arguments, _ANY)
        else:
            add_attribute_to_class(context.api, context.cls, name, _ANY)


def _members(declared: Type) -> list[Type]:
    """Of a union. The stubs list only the choices of an enum that no add-on has added."""
    members = get_proper_types(flatten_nested_unions([declared]))
    return list(dict.fromkeys(m.fallback if isinstance(m, LiteralType) else m for m in members))


def _property_type(context: AttributeContext) -> Type:
    """The stubs call every pointer optional, even a scene's own settings."""
    members = _members(context.default_attr_type)
    solid = [one for one in members if not isinstance(one, NoneType)]
    is_array = any(isinstance(m, Instance) and m.type.name == "bpy_prop_array" for m in solid)
    # Cycles' settings are typed None, an object's data is a union, and an array has no items.
    if len(solid) != 1 or is_array:
        return _ANY
    return UnionType.make_union(members) if context.is_lvalue else solid[0]


def _signature(context: MethodSigContext) -> FunctionLike:
    declared = context.default_signature
    widened = [UnionType.make_union(_members(one)) for one in declared.arg_types]
    return declared.copy_modified(arg_types=widened)


class _Blender(Plugin):
    def get_customize_class_mro_hook(self, name: str) -> Callable[[ClassDefContext], None] | None:
        return _untype_members if name.removeprefix("bpy.types.") in _UNTYPED else None

    def get_attribute_hook(self, name: str) -> Callable[[AttributeContext], Type] | None:
        return _property_type if name.startswith("bpy.types.") else None

    def get_method_signature_hook(
        self, name: str
    ) -> Callable[[MethodSigContext], FunctionLike] | None:
        return _signature if name.startswith("bpy.types.") else None


def plugin(_version: str) -> type[Plugin]:
    return _Blender
