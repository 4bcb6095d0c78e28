"""What the consolidated metadata of both formats shares: many nodes, each at its path."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, Generic, TypeVar
from urllib.parse import unquote

from zarr_metadata._wording import count, show
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.model.found import Found
from zarr_metadata.problems import Loc, ValidationProblem, expected

T = TypeVar("T")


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


class Consolidated(Found):
    """Consolidated metadata, as a model or as a reading."""

    __slots__ = ()
    _nodes: Mapping[str, Any] = {}

    def _place(self, path: str, loc: Loc) -> Loc:
        """Where a place in a node's own document is in this one."""
        return ("metadata", path, *loc)

    def _entry(self, path: str, node: Any) -> Loc:
        """Where the entry for a node would be."""
        return ("metadata", path)

    def declarations(self) -> Iterator[tuple[Loc, Declaration]]:
        """Each declaration of each entry, with its location."""
        for path, node in self._nodes.items():
            for loc, declaration in node.declarations():
                yield self._place(path, loc), declaration


def name_problem(name: str, zarr_format: int) -> str | None:
    """What a node's name should have been, if the format forbids it."""
    if zarr_format == 2:
        if "\\" in name:
            return "a name with no backslash, which v2 readers take for a slash"
        return 'a name that is not empty, "." or ".."' if name in ("", ".", "..") else None
    if not name.strip("."):
        return "a name that is not empty or only dots"
    if name.startswith("__"):
        return 'a name that does not begin with "__"'
    return 'a name other than "zarr.json"' if name == "zarr.json" else None


def bad_path(path: str, zarr_format: int, loc: Loc) -> ValidationProblem | None:
    """The problem of the first name in a path that the format forbids."""
    for name in path.split("/"):
        if what := name_problem(name, zarr_format):
            return expected(loc, "bad_node_name", what, name)
    return None


def may_lead_out(path: str) -> bool:
    """Whether some file system or server could take a path for one outside the store.

    Such a path is never followed, even where the format allows its names, as it does `%2e%2e`.
    """
    decoded = unquote(unquote(path))  # a proxy and the server behind it may each decode once
    names = re.split(r"[/\\]", decoded)
    return "" in path.split("/") or "\0" in path or "." in names or ".." in names


def bad_parent(loc: Loc, parent: str, *, is_array: bool) -> ValidationProblem:
    """The problem of a node whose parent is not a group."""
    code, found = ("child_of_array", "an array") if is_array else ("missing_parent", "no metadata")
    where = show(parent, 200) if parent else "the root"
    return ValidationProblem(loc, f"expected a group at {where}, found {found}", code=code)
