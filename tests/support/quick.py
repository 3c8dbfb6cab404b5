"""Finds the tests that need no scene and no render, by following the names that they use."""

import inspect
import sys
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType

_TESTS = str(Path(__file__).parents[1])
_SLOW = ("bpy", "subprocess", "runpy", "bh_lensing.rig", "bh_lensing.cli.main")


def is_quick(item):
    fixtures = [one.func for same in item._fixtureinfo.name2fixturedefs.values() for one in same]
    cases = item.callspec.params.values() if hasattr(item, "callspec") else ()
    waiting, seen = [item.function, *fixtures, *cases], {}
    while waiting:
        thing = waiting.pop()
        if id(thing) not in seen:
            seen[id(thing)] = thing
            is_module = isinstance(thing, ModuleType)
            home = thing.__name__ if is_module else str(getattr(thing, "__module__", ""))
            if home.startswith(_SLOW):
                return False
            waiting += _used_by(thing)
    return True


def _used_by(thing):
    if hasattr(thing, "hypothesis") and inspect.isfunction(thing):
        return [thing.hypothesis.inner_test]
    if isinstance(thing, partial):
        return [thing.func, *thing.args]
    if isinstance(thing, dict | list | tuple):
        return list(filter(callable, thing.values() if isinstance(thing, dict) else thing))
    thing = inspect.unwrap(thing) if callable(thing) else thing
    if not inspect.isfunction(thing) or not thing.__code__.co_filename.startswith(_TESTS):
        return []
    names = set(_names_in(thing.__code__))
    used = [thing.__globals__.get(name, sys.modules.get(name)) for name in names]
    modules = [vars(one) for one in used if isinstance(one, ModuleType)]
    return used + [module[name] for module in modules for name in names & module.keys()]


def _names_in(code):
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
