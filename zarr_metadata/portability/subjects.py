"""A reading, a model or a hierarchy as one thing to judge: nodes, and where their problems go."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.model import kinds
from zarr_metadata.model.entries import place_in_entries
from zarr_metadata.model.paths import V2_NODE_FILES, ZARR_JSON, ZMETADATA, place_in_files
from zarr_metadata.model.read import consolidated_in, read_tree
from zarr_metadata.model.reading import Reading
from zarr_metadata.model.record import Recorded
from zarr_metadata.problems import Loc, ValidationProblem, under
from zarr_metadata.v3 import envelope


@dataclass(frozen=True)
class Subject:
    """What is judged.

    Attributes:
        nodes: Each node's reading by its path. A lone node has the empty path.
        place: Takes a node's path and a place in its document, to the location that a user sees.
        problems: Those of the whole, as they were reported.
        hierarchy: The hierarchy, if it is one.
    """

    nodes: Mapping[str, Any]
    place: Callable[[str, Loc], Loc]
    problems: tuple[ValidationProblem, ...]
    hierarchy: Hierarchy | None = None


def subject_of(metadata: object) -> Subject:
    if isinstance(metadata, Hierarchy):
        return Subject(metadata.nodes, _place_in_store(metadata), metadata.problems, metadata)
    if not isinstance(metadata, Recorded):
        raise TypeError(
            f"expected a reading, a model or a hierarchy, found {type(metadata).__name__}"
        )
    record = metadata.record
    reading: Any = metadata
    if not isinstance(metadata, Reading):
        reading = read_tree(record.kind, record.tree, record.context)
    if record.kind in (kinds.V2_CONSOLIDATED, kinds.V3_CONSOLIDATED):
        nodes = reading.nodes
        return Subject(nodes, lambda path, loc: _in_entries(nodes, path, loc), reading.problems)
    if (copies := consolidated_in(record)) is None:
        return Subject({"": reading}, lambda path, loc: loc, reading.problems)
    return Subject(
        {**copies.nodes, "": reading},
        lambda path, loc: (envelope.KEY, *_in_entries(copies.nodes, path, loc)) if path else loc,
        tuple(under((envelope.KEY,), copies.problems)),
    )


def _in_entries(nodes: Mapping[str, Any], path: str, loc: Loc) -> Loc:
    return place_in_entries(path, nodes[path].record.kind, loc)


def _place_in_store(hierarchy: Hierarchy) -> Callable[[str, Loc], Loc]:
    nodes, name = hierarchy.nodes, _lone_file(hierarchy)

    def place(path: str, loc: Loc) -> Loc:
        kind = nodes[path].record.kind
        if name is None:
            return place_in_files(path, kind, loc)
        if kind.format.number == 2 and (name == ZMETADATA or list(nodes) != [""]):
            return name, *place_in_entries(path, kind, loc)
        if path:
            return name, envelope.KEY, *place_in_entries(path, kind, loc)
        return name, *loc

    return place


def _lone_file(hierarchy: Hierarchy) -> str | None:
    """The name of the one file that was read, if the hierarchy does not come from a walk."""
    if len(hierarchy.files) != 1 or hierarchy.consolidated:
        return None
    [name] = hierarchy.files
    if name == ZARR_JSON:  # a walk would have listed the root's consolidated metadata
        root = hierarchy.nodes.get("")
        return name if root is not None and consolidated_in(root.record) else None
    return None if "/" in name or name in V2_NODE_FILES else name
