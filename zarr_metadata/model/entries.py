"""What the consolidated metadata of both formats shares: many nodes, each at its path."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Generic, TypeVar

from zarr_metadata import limits
from zarr_metadata.definition.bridge.members import members_checker
from zarr_metadata.definition.declarations import Declaration, UnclaimedDeclaration
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.paths import place_in_files, problems_of_path
from zarr_metadata.model.read import consolidated_in
from zarr_metadata.model.record import DocumentKind, Record, Recorded
from zarr_metadata.problems import Collector, Loc, ValidationProblem, changed, past_limit
from zarr_metadata.v3 import envelope
from zarr_metadata.wording import count

T = TypeVar("T")

ENVELOPE = members_checker(envelope.Envelope, closed=True)


class ByPath(Mapping[str, T], Generic[T]):
    """A read-only mapping whose values are made when they are first asked for."""

    def __init__(self, paths: Collection[str], make: Callable[[str], T]) -> None:
        self._paths = paths
        self._make = make
        self._made: dict[str, T] = {}

    def __getitem__(self, path: str) -> T:
        if path not in self._made:
            if path not in self._paths:
                raise KeyError(path)
            self._made[path] = self._make(path)
        return self._made[path]

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __repr__(self) -> str:
        return f"<{count(len(self), 'node')}>"


class Consolidated(Recorded):
    """Consolidated metadata, as a model or as a reading."""

    __slots__ = ()

    def declarations(self) -> Iterator[tuple[Loc, Declaration]]:
        """Each declaration of each entry, and of the entries of a group among them."""
        return _in_entries(self.record, Record.declarations)

    @property
    def unclaimed_declarations(self) -> Mapping[Loc, UnclaimedDeclaration]:
        """Those of `declarations` that the context does not claim and a reader needs."""
        return MappingProxyType(dict(_in_entries(self.record, Record.unclaimed)))


def _in_entries(
    copies: Record, find: Callable[[Record], Iterable[tuple[Loc, T]]]
) -> Iterator[tuple[Loc, T]]:
    """What is found in each entry at any depth, located in the consolidated metadata."""
    for path, node in (copies.entries or {}).items():
        record = node.record
        for loc, found in find(record):
            yield place_in_entries(path, record.kind, loc), found
        if inner := consolidated_in(record):
            for loc, found in _in_entries(inner.record, find):
                yield ("metadata", path, envelope.KEY, *loc), found


def place_in_entries(path: str, kind: DocumentKind[Any], loc: Loc, code: str = "") -> Loc:
    """Where a place in a node's own document is in consolidated metadata."""
    if kind.format.number == 3:
        return "metadata", path, *loc
    return "metadata", *place_in_files(path, kind, loc, code)


def is_empty_envelope(tree: Any) -> bool:
    """Whether a member is well-formed v3 consolidated metadata of no node."""
    return type(tree) is dict and not tree.get("metadata") and not ENVELOPE.read(tree)[1]


@dataclass
class _Tally:
    """How much has been read of a document's entries, and of the entries inside those."""

    nodes: int = 0
    parts: int = 0
    depth: int = 0  # of the entries that are being read; their parts count that many times

    def problem(self) -> ValidationProblem | None:
        if self.nodes > limits.ENTRIES:
            return past_limit(("metadata",), "too_long", f"{limits.ENTRIES:,} nodes")
        if self.parts > limits.ENTRY_PARTS:
            most = f"{limits.ENTRY_PARTS:,} declarations and problems in all nodes"
            return past_limit(("metadata",), "too_long", most)
        return None


# An entry's own entries get a read of their own, which finds the outermost one's tally here.
_TALLY: ContextVar[_Tally | None] = ContextVar("tally", default=None)


def scan_entries(record: Record, problems: Collector, nodes: Mapping[str, Any]) -> None:
    """Read each node of consolidated metadata, and check the tree that they form."""
    if too_many := _read_all(nodes):
        problems.append(too_many)
        return
    record.entries = nodes
    zarr_format = record.kind.format.number
    # v3 entries lie in their group and form a whole tree. A `.zmetadata` copies any files at all.
    is_v3 = zarr_format == 3

    def node_type_at(path: str) -> Any:
        return "group" if is_v3 and not path else nodes[path].node_type if path in nodes else UNSET

    for path in nodes:
        if problems.is_full:
            break
        node = nodes[path]
        kind, found = node.record.kind, node.problems
        if is_v3 or path:
            found = (*problems_of_path(path, zarr_format, node_type_at, needs_parent=is_v3), *found)
        for problem in found:
            # A `.zattrs` that is no object has been reported by its key.
            if is_v3 or (problem.loc, problem.code) != (("attributes",), "wrong_type"):
                loc = place_in_entries(path, kind, problem.loc, problem.code)
                problems.append(changed(problem, loc=loc))
        if inner := consolidated_in(node.record):
            problems.add(inner.problems, ("metadata", path, envelope.KEY))


def _read_all(nodes: Mapping[str, Any]) -> ValidationProblem | None:
    """Read the nodes at any depth, unless they pass a limit. Returns the problem of that."""
    tally = _TALLY.get() or _Tally()
    tally.nodes += len(nodes)
    tally.depth += 1
    token = _TALLY.set(tally)
    try:
        for path in nodes:
            if tally.problem():
                break
            node = nodes[path]
            record = node.record
            in_layout = record.layout.declaration_count if record.layout else 0
            tally.parts += (in_layout + len(record.extra_fields) + len(node.problems)) * tally.depth
            consolidated_in(record)
    finally:
        tally.depth -= 1
        _TALLY.reset(token)
    return tally.problem()
