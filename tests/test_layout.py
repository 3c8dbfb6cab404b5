"""The tree's rules: imports run one way, and a name means one class."""

import ast
from collections import Counter
from importlib.util import resolve_name
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "bh_lensing"
# In each package, a part may import only those that come after it.
LAYERS = {
    "": "__main__ cli ui ops rig imaging presets looks optics parameters solver expr",
    "optics": "lights integrators media sky geodesics plate hole spacetime",
    "rig": "problems editing sync generate analysis live model blender",
    "rig.generate": "launch compositing body shaders hosts geodesic_cache plan osl world gas "
    "tables",
}
UPWARDS = {
    ("parameters", "optics.spacetime"),  # whose files give the choices of `model`
    ("presets", "rig.model.migrate"),  # late, and only for an old preset
}


def modules():
    for path in PACKAGE.rglob("*.py"):
        yield path.relative_to(PACKAGE).with_suffix("").parts, ast.parse(path.read_bytes())


def imports():
    for parts, tree in modules():
        package = ".".join(("top", *parts[:-1]))
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = resolve_name("." * node.level + (node.module or ""), package)
                for name in node.names:
                    yield ".".join(parts), f"{module}.{name.name}".removeprefix("top.")


def rank(module, package):
    """Parts that are not listed are leaves, which any may import."""
    part, order = module.removeprefix(package).lstrip(".").split(".")[0], LAYERS[package].split()
    return -1 if part == "__init__" else [*order, part].index(part)


def test_imports_run_one_way():
    upwards = {
        (importer, imported.rpartition(".")[0])
        for importer, imported in imports()
        for package in LAYERS
        if importer.startswith(package) and imported.startswith(package)
        if rank(imported, package) < rank(importer, package)
    }
    assert upwards == UPWARDS


def test_no_two_classes_share_a_name():
    classes = (node for _, tree in modules() for node in ast.walk(tree))
    names = Counter(node.name.lstrip("_") for node in classes if isinstance(node, ast.ClassDef))
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
