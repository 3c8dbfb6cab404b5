"""Whatever would spoil a render or surprise its maker, each with its cure where there is one."""

from bpy.types import Object, Scene

from . import of_build, of_files, of_gas, of_hole, of_materials, of_render, of_scene
from .base import Problem

__all__ = ["Problem", "find_problems"]


def find_problems(scene: Scene, hole: Object) -> list[Problem]:
    """Those that spoil the render come first. It changes nothing."""
    checks = (
        *of_build.CHECKS,
        *of_files.CHECKS,
        *of_gas.CHECKS,
        *of_hole.CHECKS,
        *of_materials.CHECKS,
        *of_render.CHECKS,
        *of_scene.CHECKS,
    )
    found = [problem for check in checks for problem in check(scene, hole)]
    return sorted(found, key=lambda problem: not problem.spoils)
