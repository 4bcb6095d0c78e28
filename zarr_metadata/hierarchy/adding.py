"""Adding to a finished hierarchy, as policies do."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from zarr_metadata.hierarchy.findings import by_file
from zarr_metadata.hierarchy.places import node_at, place_in_document, place_in_folder
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.model.paths import place_in_files
from zarr_metadata.problems import Loc, ValidationProblem, changed, under


def hierarchy_of(reading: Any, key: str) -> Hierarchy:
    """The hierarchy that one document tells of: its own node, and its consolidated entries."""
    return Hierarchy(
        dict(sorted(reading.nodes.items())),
        tuple(under((key,), reading.problems)),
        {(key, *loc): found for loc, found in reading.unclaimed_declarations.items()},
        (),
        document=(key, reading),
    )


def place_of(hierarchy: Hierarchy, path: str, loc: Loc, code: str = "") -> Loc:
    """A place in a node's document, as the key of a file and a place in that file."""
    node = hierarchy.nodes[path]
    if hierarchy.document is None:
        return place_in_files(path, node.record.kind, loc, code)
    key, reading = hierarchy.document
    return key, *place_in_document(reading, path, node, loc, code)


def place_of_any(hierarchy: Hierarchy, loc: Loc) -> Loc:
    """The same for a location that begins with the path of a node or with a key, or is empty."""
    document = hierarchy.document
    if loc and loc[0] in (hierarchy.files if document is None else document[:1]):
        return loc
    if found := node_at(loc, hierarchy.nodes):
        return place_of(hierarchy, *found)
    if document is not None:  # it is about something that the document lacks
        return document[:1]
    return (str(loc[0]), *loc[1:]) if loc else ("",)


def in_folder(root: str, problem: ValidationProblem) -> ValidationProblem:
    """A problem of the store at a path, located in the folder that holds that store."""
    return changed(problem, loc=place_in_folder(root, problem.loc))


def extended(
    hierarchy: Hierarchy,
    problems: Iterable[ValidationProblem] = (),
    warnings: Iterable[ValidationProblem] = (),
    unchecked: Sequence[tuple[str, str]] = (),
) -> Hierarchy:
    """The hierarchy with more findings, less those that it has. A note comes with its path."""
    problems, warnings = tuple(problems), tuple(warnings)
    if not (problems or warnings or unchecked):
        return hierarchy

    def with_notes(known: tuple[str, ...], root: str) -> tuple[str, ...]:
        more = (
            note
            for path, note in unchecked
            if not (root and path) or f"{path}/".startswith(f"{root}/")
        )
        return tuple(dict.fromkeys((*known, *more)))

    return replace(
        hierarchy,
        problems=tuple(dict.fromkeys(hierarchy.problems + problems)),
        warnings=tuple(dict.fromkeys(hierarchy.warnings + warnings)),
        unchecked=with_notes(hierarchy.unchecked, ""),
        store_notes={root: with_notes(old, root) for root, old in hierarchy.store_notes.items()},
    )


def with_positions(hierarchy: Hierarchy, bytes_of: Callable[[str], object]) -> Hierarchy:
    """With the lines and columns in the files whose bytes it lacks, while those can still be had."""
    lacking = {key for key, data in hierarchy.files.items() if data is None}
    if not lacking:
        return hierarchy
    files = by_file(hierarchy.problems, hierarchy.warnings, hierarchy.unclaimed_declarations)
    positions = {
        key: file.positions(bytes_of(key)) for key, file in files.items() if key in lacking
    }
    return replace(hierarchy, positions=positions)
