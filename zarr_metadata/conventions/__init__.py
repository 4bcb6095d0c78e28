"""The conventions that a store declares: OME-Zarr, AnnData and `zarr_conventions`. No I/O."""

from collections.abc import Callable, Mapping
from functools import partial

from zarr_metadata.conventions import anndata, ome, zarr_conventions
from zarr_metadata.conventions.inspection import Findings, Inspection, attributes_of, path_below
from zarr_metadata.hierarchy.adding import extended, in_folder
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.model.paths import key_of, named
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import ValidationProblem

# Each module has `KEYS`, the attributes that may declare it, and `check` and `named_paths`.
_CONVENTIONS = ome, anndata, zarr_conventions
_KEYS = ome.KEYS | anndata.KEYS | zarr_conventions.KEYS


def check_conventions(hierarchy: Hierarchy, was_searched: Callable[[str], bool]) -> Findings:
    """What is wrong with a hierarchy by the conventions that its nodes declare.

    Args:
        hierarchy: A store as it was read.
        was_searched: Tells whether the read would have found a node at a path, as
            `Survey.was_searched` does. Only there is a node's absence a problem.
    """
    inspection = Inspection(hierarchy, was_searched)
    for path, node in hierarchy.nodes.items():
        attributes = attributes_of(node)
        if not node.problems and not _KEYS.isdisjoint(attributes):
            for convention in _CONVENTIONS:
                if not convention.KEYS.isdisjoint(attributes):
                    convention.check(inspection, path)
    return inspection.findings()


def with_conventions(hierarchy: Hierarchy, was_searched: Callable[[str], bool]) -> Hierarchy:
    """The hierarchy with what `check_conventions` finds, in each store if it is a folder of them."""

    def was_searched_in(root: str, path: str) -> bool:
        return was_searched(key_of(root, path).rstrip("/"))

    problems: list[ValidationProblem] = []
    warnings: list[ValidationProblem] = []
    notes: list[tuple[str, str]] = []
    for root, store in (hierarchy.stores or {"": hierarchy}).items():
        found = check_conventions(store, partial(was_searched_in, root))
        problems += (in_folder(root, problem) for problem in found.problems)
        warnings += (in_folder(root, warning) for warning in found.warnings)
        notes += ((root, f"{note} in {named(root)}" if root else note) for note in found.unchecked)
    return extended(hierarchy, problems, warnings, notes)


def paths_named_by(path: str, nodes: Mapping[str, NodeReading]) -> list[str]:
    """The paths, from the root, at which the attributes of one node say that nodes are or may be.

    With them, a walk can read a store that it cannot list. None of them leads out of the store.
    They lie below the node, but for bioformats2raw's images, which lie beside it.

    Args:
        path: The node's path.
        nodes: The nodes read so far, which must include this one and its group.
    """
    node = nodes[path]
    if node.node_type != "group" or _KEYS.isdisjoint(attributes_of(node)):
        return []
    named = (pair for convention in _CONVENTIONS for pair in convention.named_paths(path, nodes))
    paths = (path_below(group, name) for group, name in named if type(name) is str)
    return list(dict.fromkeys(found for found in paths if found is not None))
