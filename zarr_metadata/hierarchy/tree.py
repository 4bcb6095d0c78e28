"""What a read of a whole store finds."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from typing import Any, TypeAlias, TypeVar

from zarr_metadata.definition.declarations import UnclaimedDeclaration
from zarr_metadata.hierarchy.findings import Positions, by_file
from zarr_metadata.hierarchy.places import place_in_folder
from zarr_metadata.model import ZarrV2ConsolidatedMetadataReading, ZarrV3ConsolidatedMetadataReading
from zarr_metadata.model.hints import Finding
from zarr_metadata.model.paths import ZARR_JSON, ZMETADATA, key_of, place_in_files
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.model.reports import outcomes_of, report_of, worst_of
from zarr_metadata.problems import Loc, Report, ValidationProblem, changed
from zarr_metadata.wording import count

T = TypeVar("T")
Copies: TypeAlias = ZarrV3ConsolidatedMetadataReading | ZarrV2ConsolidatedMetadataReading

NOT_READ = "not read"
MISNAMED_CHUNKS = "misnamed_chunks"  # the code of a problem that makes every reader misread


@dataclass(frozen=True, repr=False)
class Hierarchy:
    """The reading of a whole store.

    A location here begins with the key of a file, such as `"a/zarr.json"`, and goes on in that file.

    Attributes:
        nodes: Each node's reading by its path. The root's path is empty.
        problems: Every problem: of the nodes, of the tree, and of consolidated metadata.
        unclaimed_declarations: Those of every node and consolidated entry, by location.
        unchecked: A sentence for each thing that could not be checked.
        warnings: What is legal, but probably a mistake.
    """

    nodes: Mapping[str, NodeReading]
    problems: tuple[ValidationProblem, ...]
    unclaimed_declarations: Mapping[Loc, UnclaimedDeclaration]
    unchecked: tuple[str, ...]
    warnings: tuple[ValidationProblem, ...] = ()
    # The bytes of each file that was read: None if they were not kept, and `UNSET` if it has none.
    files: Mapping[str, object] = field(default_factory=dict, compare=False)
    # Where the findings are in each file whose bytes were not kept.
    positions: Mapping[str, Positions] = field(default_factory=dict, compare=False)
    # The reading of each group's consolidated metadata, by the group's path.
    consolidated: Mapping[str, Copies] = field(default_factory=dict, compare=False)
    # By key, the readings of the other format's files beside a node. Only allow-lists check them.
    beside: Mapping[str, Any] = field(default_factory=dict, compare=False)
    # The nodes of whose metadata a consolidated entry may be the only copy.
    only_copies: tuple[str, ...] = field(default=(), compare=False)
    # The folders at which the walk had to stop, with what is below: a link back up, or `NOT_READ`.
    stops: Mapping[str, str] = field(default_factory=dict, compare=False)
    # The groups whose children were not looked for: at the depth, or where there is no listing.
    unlisted: tuple[str, ...] = field(default=(), compare=False)
    depth: int | None = field(default=None, compare=False)  # the most levels that were asked for
    # For a plain folder of stores, the path of each with its share of `unchecked`.
    store_notes: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    # If all the nodes come from one file: its key and its reading.
    document: tuple[str, Any] | None = field(default=None, compare=False)
    # Whether it is one v2 node that was named by a file, and so may be part of any store.
    is_lone_node: bool = field(default=False, compare=False)
    # The format that had no context, if the other was given one.
    uncovered_format: int | None = field(default=None, compare=False)

    @property
    def valid(self) -> bool:
        """Whether there are no problems."""
        return not self.problems

    @property
    def is_walked(self) -> bool:
        """Whether it was read as a store, and not from one file that was named."""
        return self.document is None and not self.is_lone_node

    def children(self, path: str = "") -> Mapping[str, NodeReading]:
        """Those of `nodes` that lie directly below a path, by their whole paths.

        Raises:
            KeyError: There is no node at the path, and none directly below it.
        """
        path = path.strip("/")
        if path and path not in self.nodes and path not in self._children:
            raise KeyError(path)
        return {child: self.nodes[child] for child in self._children.get(path, ())}

    @cached_property
    def _children(self) -> Mapping[str, list[str]]:
        children: dict[str, list[str]] = {}
        for path in filter(None, self.nodes):
            children.setdefault(path.rpartition("/")[0], []).append(path)
        return children

    @cached_property
    def stores(self) -> Mapping[str, "Hierarchy"]:
        """For a plain folder of `*.zarr` stores, each one's own hierarchy by its path. Else empty."""
        return _separate_stores(self) if self.store_notes else {}

    def report(self) -> Report:
        """All that was found, with hints, lines and columns. A file's name in it is its key."""
        findings: list[tuple[str, Finding]] = []
        warnings: list[tuple[str, Finding]] = []
        for key, found, warned in findings_by_file(self, self.files.get):
            findings += ((key, finding) for finding in found)
            warnings += ((key, warning) for warning in warned)
        return report_of(
            findings,
            nodes=len(self.nodes),
            warnings=warnings,
            unchecked=self.unchecked,
            opens_in=outcomes_in(self),
        )

    def __repr__(self) -> str:
        return (
            f"<Hierarchy: {count(len(self.nodes), 'node')}, {count(len(self.problems), 'problem')}>"
        )

    def __getstate__(self) -> dict[str, Any]:
        return {member.name: getattr(self, member.name) for member in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state.pop("_files", None)  # a pickle of 0.1.0 has this, and lacks the fields with defaults
        Hierarchy.__init__(self, **state)


def findings_by_file(
    hierarchy: Hierarchy, bytes_of: Callable[[str], object]
) -> Iterator[tuple[str, list[Finding], list[Finding]]]:
    """The key of each file that has something to report, with its findings and its warnings."""
    files = by_file(hierarchy.problems, hierarchy.warnings, hierarchy.unclaimed_declarations)
    for key, file in files.items():
        data = bytes_of(key) if key in hierarchy.files else None
        yield key, *file.placed(data, hierarchy.positions.get(key, {}))


def opened_parts(hierarchy: Hierarchy) -> Iterator[tuple[Any, Callable[[Loc], Loc]]]:
    """What readers open, each with the way from a place in it to a place in the hierarchy.

    That is the one document that was read, or else each store, and each file with consolidated
    entries whose nodes were not read, as past a depth limit.
    """
    if hierarchy.document is not None:
        key, reading = hierarchy.document
        yield reading, partial(_in_file, key)
    elif hierarchy.is_lone_node:
        node = hierarchy.nodes[""]
        yield node, partial(place_in_files, "", node.record.kind)
    else:
        for root, store in (hierarchy.stores or {"": hierarchy}).items():
            yield store, partial(place_in_folder, root)
    for key, reading in files_with_unread_nodes(hierarchy):
        yield reading, partial(_in_file, key)


def files_with_unread_nodes(hierarchy: Hierarchy) -> Iterator[tuple[str, Any]]:
    """The key and the reading of each file with consolidated entries whose nodes were not read."""
    for group, copies in hierarchy.consolidated.items():
        if any(path and key_of(group, path) not in hierarchy.nodes for path in copies.nodes):
            if isinstance(copies, ZarrV2ConsolidatedMetadataReading):
                yield key_of(group, ZMETADATA), copies
            else:
                yield key_of(group, ZARR_JSON), hierarchy.nodes[group]


def _in_file(key: str, loc: Loc) -> Loc:
    return key, *loc


def outcomes_in(hierarchy: Hierarchy) -> dict[str, str]:
    """From each implementation to the worst that it does with any part of a hierarchy."""
    return worst_of(outcomes_of(part) for part, _ in opened_parts(hierarchy))


def _separate_stores(folder: Hierarchy) -> dict[str, Hierarchy]:
    roots = folder.store_notes

    def split(key: str) -> tuple[str, str]:
        """The store that a key or a path lies in, or "" if none, and what it is in that store."""
        root = key
        while root and root not in roots:
            root = root.rpartition("/")[0]
        return root, key[len(root) + 1 :]

    def by_store(values: Mapping[str, T]) -> dict[str, dict[str, T]]:
        shares: dict[str, dict[str, T]] = {root: {} for root in ("", *roots)}
        for key, value in values.items():
            root, inner = split(key)
            shares[root][inner] = value
        return shares

    def located(values: Iterator[tuple[Loc, T]]) -> dict[str, list[tuple[Loc, T]]]:
        shares: dict[str, list[tuple[Loc, T]]] = {root: [] for root in ("", *roots)}
        for loc, value in values:
            root, inner = split(str(loc[0]))
            shares[root].append(((inner, *loc[1:]), value))
        return shares

    names = "nodes", "files", "positions", "consolidated", "beside", "stops"
    keyed: dict[str, Any] = {name: by_store(getattr(folder, name)) for name in names}
    problems = located((problem.loc, problem) for problem in folder.problems)
    warnings = located((warning.loc, warning) for warning in folder.warnings)
    unclaimed = located(iter(folder.unclaimed_declarations.items()))
    only_copies = by_store(dict.fromkeys(folder.only_copies))
    unlisted = by_store(dict.fromkeys(folder.unlisted))
    return {
        root: Hierarchy(
            problems=tuple(changed(problem, loc=loc) for loc, problem in problems[root]),
            warnings=tuple(changed(warning, loc=loc) for loc, warning in warnings[root]),
            unclaimed_declarations=dict(unclaimed[root]),
            unchecked=notes,
            only_copies=tuple(only_copies[root]),
            unlisted=tuple(unlisted[root]),
            depth=folder.depth and folder.depth - depth_of(root),
            uncovered_format=folder.uncovered_format,
            **{name: shares[root] for name, shares in keyed.items()},
        )
        for root, notes in roots.items()
    }


def depth_of(path: str) -> int:
    return path.count("/") + bool(path)


def paths_below(paths: Sequence[str], group: str) -> Sequence[str]:
    """Those of the sorted paths that lie below a group."""
    if not group:
        return [path for path in paths if path]
    # In sorted text, "/" is just before "0".
    return paths[bisect_left(paths, group + "/") : bisect_left(paths, group + "0")]
