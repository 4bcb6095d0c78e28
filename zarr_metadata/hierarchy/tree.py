"""What a read of a whole store finds."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from zarr_metadata.definition.declarations import UnclaimedDeclaration
from zarr_metadata.model import ZarrV2ConsolidatedMetadataReading, ZarrV3ConsolidatedMetadataReading
from zarr_metadata.model.hints import Finding, findings_in
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import Loc, ValidationProblem, changed
from zarr_metadata.wording import count

Copies: TypeAlias = ZarrV3ConsolidatedMetadataReading | ZarrV2ConsolidatedMetadataReading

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

    nodes: Mapping[str, NodeReading]
    problems: tuple[ValidationProblem, ...]
    unclaimed_declarations: Mapping[Loc, UnclaimedDeclaration]
    unchecked: tuple[str, ...]
    # The files that may have something to report: None if not kept, and `UNSET` if too large.
    files: Mapping[str, object] = field(default_factory=dict, compare=False)
    # The reading of each group's consolidated metadata, by the group's path.
    consolidated: Mapping[str, Copies] = field(default_factory=dict, compare=False)
    # The nodes of whose metadata a consolidated entry may be the only copy.
    only_copies: tuple[str, ...] = field(default=(), compare=False)
    # The folders at which the walk had to stop, with what is below: a link back up, or `NOT_READ`.
    stops: Mapping[str, str] = field(default_factory=dict, compare=False)
    depth: int | None = field(default=None, compare=False)  # the most levels that were asked for

    @property
    def valid(self) -> bool:
        """Whether there are no problems."""
        return not self.problems

    def __repr__(self) -> str:
        return (
            f"<Hierarchy: {count(len(self.nodes), 'node')}, {count(len(self.problems), 'problem')}>"
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        state.pop("_files", None)  # a pickle of 0.1.0 has this, and lacks the fields with defaults
        Hierarchy.__init__(self, **state)


def findings_by_file(
    hierarchy: Hierarchy, bytes_of: Callable[[str], object]
) -> Iterator[tuple[str, list[Finding]]]:
    """The key of each file that has something to report, with its findings, located in the file."""
    files: dict[str, tuple[list[ValidationProblem], dict[Loc, UnclaimedDeclaration]]] = {}
    for problem in hierarchy.problems:
        in_file = changed(problem, loc=problem.loc[1:])
        files.setdefault(str(problem.loc[0]), ([], {}))[0].append(in_file)
    for loc, declaration in hierarchy.unclaimed_declarations.items():
        files.setdefault(str(loc[0]), ([], {}))[1][loc[1:]] = declaration
    for key, (problems, unclaimed) in files.items():
        yield (
            key,
            findings_in(problems, unclaimed, bytes_of(key) if key in hierarchy.files else None),
        )


def depth_of(path: str) -> int:
    return path.count("/") + bool(path)


def paths_below(paths: Sequence[str], group: str) -> Sequence[str]:
    """Those of the sorted paths that lie below a group."""
    if not group:
        return [path for path in paths if path]
    # In sorted text, "/" is just before "0".
    return paths[bisect_left(paths, group + "/") : bisect_left(paths, group + "0")]
