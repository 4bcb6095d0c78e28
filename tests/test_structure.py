"""Rules of the package's layout that import-linter, which sees only floors, cannot state."""

import ast
from graphlib import TopologicalSorter

from tests.helpers import ROOT

FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for path in (ROOT / "zarr_metadata").rglob("*.py")
}


def imports(tree):
    """Each imported module and name: also those in a function or under `TYPE_CHECKING`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield (inner, "") if inner in FILES else (node.module, alias.name)


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def test_no_files_import_each_other():
    graph = {name: {m for m, _ in imports(tree) if m in FILES} for name, tree in FILES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(FILES)  # a circle raises


def test_no_file_imports_a_private_name():
    assert [(f, n) for f, tree in FILES.items() for _, n in imports(tree) if is_private(n)] == []


def test_no_floor_above_the_models_touches_a_private_attribute():
    below = "definition", "json_values", "model", "v2", "v3"
    documented = "_replace", "_asdict", "_exit"  # of named tuples and of `os`
    assert [
        (name, node.attr)
        for name, tree in FILES.items()
        if f"{name}.".split(".")[1] not in below
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute)
        and is_private(node.attr)
        and node.attr not in documented
        and ast.unparse(node.value) not in ("self", "cls")
    ] == []


def test_only_the_bridge_knows_core_schemas():
    def knows(module, name):
        is_core = module.startswith("pydantic_core") and ("schema" in name.lower() or not name)
        return is_core or module.endswith("bridge.core_schemas")

    outside = {name: tree for name, tree in FILES.items() if ".bridge" not in name}
    assert [name for name, tree in outside.items() if any(knows(*i) for i in imports(tree))] == []
