"""What a read of a whole store finds."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from zarr_metadata.definition.declarations import UnclaimedDeclaration
from zarr_metadata.model import ZarrV2NodeMetadataReading, ZarrV3NodeMetadataReading
from zarr_metadata.model.v2_consolidated import file_place, key_of
from zarr_metadata.problems import Loc, ValidationProblem, changed
from zarr_metadata.wording import count

Node: TypeAlias = ZarrV3NodeMetadataReading | ZarrV2NodeMetadataReading

NOT_READ = "not read"


@dataclass(frozen=True, repr=False)
class Hierarchy:
    """The reading of a whole store.

    A location here begins with the key of a file, such as `"a/zarr.json"`, and goes on in that file.

    Attributes:
        nodes: Each node's reading by its path. The root's path is empty.
        problems: Every problem: of the nodes, of the tree, and of consolidated metadata.
        unclaimed_declarations: Those of every node and consolidated entry, by location.
        unchecked: A sentence for each thing that could not be checked.
    """

    nodes: Mapping[str, Node]
    problems: tuple[ValidationProblem, ...]
    unclaimed_declarations: Mapping[Loc, UnclaimedDeclaration]
    unchecked: tuple[str, ...]
    # Each file that a problem or an unclaimed declaration may lie in: its bytes, if they were kept.
    _files: Mapping[str, Any] = field(compare=False)
    # The reading of each group's consolidated metadata, by the group's path.
    _consolidated: Mapping[str, Any] | None = field(default=None, compare=False)
    # The nodes of whose metadata a consolidated entry may be the only copy.
    _only_copies: tuple[str, ...] = field(default=(), compare=False)
    # Where the walk had to stop, with what is below: a link back up, or `NOT_READ`.
    _ends: Mapping[str, str] | None = field(default=None, compare=False)
    _depth: int | None = field(default=None, compare=False)

    @property
    def valid(self) -> bool:
        """Whether there are no problems."""
        return not self.problems

    def __repr__(self) -> str:
        return (
            f"<Hierarchy: {count(len(self.nodes), 'node')}, {count(len(self.problems), 'problem')}>"
        )


def paths_below(paths: Sequence[str], group: str) -> Sequence[str]:
    """Those of the sorted paths that lie below a group."""
    if not group:
        return [path for path in paths if path]
    # In sorted text, "/" is just before "0".
    return paths[bisect_left(paths, group + "/") : bisect_left(paths, group + "0")]


def in_store(path: str, node: Any, loc: Loc, code: str = "") -> Loc:
    """A place in a node's document, as a place in one of the store's files."""
    if isinstance(node, ZarrV3NodeMetadataReading):
        return (key_of(path, "zarr.json"), *loc)
    file, rest = file_place(node.node_type, loc, code)
    return (key_of(path, file), *rest)


def problems_in_store(
    path: str, node: Any, problems: Sequence[ValidationProblem]
) -> Iterator[ValidationProblem]:
    return (changed(p, loc=in_store(path, node, p.loc, p.code)) for p in problems)
