"""Where a node may be: the names of its files, and the rules that every tree of nodes keeps.

Directories, v3 consolidated metadata and `.zmetadata` are all checked with `problems_of_path`.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

from zarr_metadata import limits
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.record import DocumentKind
from zarr_metadata.problems import Loc, ValidationProblem, changed, expected
from zarr_metadata.wording import show

ZARR_JSON = "zarr.json"
ZARRAY, ZGROUP, ZATTRS, ZMETADATA = ".zarray", ".zgroup", ".zattrs", ".zmetadata"
V2_NODE_FILES = ZARRAY, ZGROUP, ZATTRS
METADATA_FILES = ZARR_JSON, *V2_NODE_FILES, ZMETADATA


def key_of(path: str, name: str) -> str:
    """The key of a file or a child of the node at a path. The root's path is empty."""
    return f"{path}/{name}" if path else name


def split_name(name: str) -> tuple[str, str]:
    """The folder and the last part of a file's name or path, which may come from any system."""
    file = re.split(r"[/\\]", name)[-1]
    return name[: -len(file) - 1] if file else name, file


def place_in_files(path: str, kind: DocumentKind[Any], loc: Loc, code: str = "") -> Loc:
    """A place in a node's document, as the key of one of its files and a place in that file.

    `code` is that of a problem at the place: an unknown key named `attributes` is no `.zattrs`.
    """
    if kind.format.number == 2 and loc[:1] == ("attributes",) and code != "unknown_key":
        return key_of(path, ZATTRS), *loc[1:]
    return key_of(path, kind.file), *loc


def named(path: str) -> str:
    """A path as a message shows it."""
    return show(path, 200) if path else "the root"


def _wanted_of_name(name: str, zarr_format: int) -> str | None:
    """What a node's name should have been, if the format forbids it."""
    if zarr_format == 2:
        if "\\" in name:
            return "a name with no backslash, which v2 readers take for a slash"
        return 'a name that is not empty, "." or ".."' if name in ("", ".", "..") else None
    if not name.strip("."):
        return "a name that is not empty or only dots"
    if name.startswith("__"):
        return 'a name that does not begin with "__"'
    return f'a name other than "{ZARR_JSON}"' if name == ZARR_JSON else None


def bad_name_in(path: str, zarr_format: int) -> ValidationProblem | None:
    """The problem of the first name in a path that the format forbids."""
    for name in path.split("/"):
        if what := _wanted_of_name(name, zarr_format):
            problem = expected((), "bad_node_name", what, name)
            if name == "__xarray_dataarray_variable__":
                return changed(problem, hint="give the DataArray a name before xarray writes it")
            return problem
    return None


def problems_of_path(
    path: str, zarr_format: int, node_type_at: Callable[[str], Any], *, needs_parent: bool = True
) -> Iterator[ValidationProblem]:
    """What is wrong with where a node below the root is. The caller locates the problems.

    Args:
        path: The node's path.
        zarr_format: The format whose names it must have.
        node_type_at: Gives the `node_type` of the node at a path, or `UNSET` if there is none.
        needs_parent: Whether its parent must be there. If not, the nearest node above it counts.
    """
    above = path.rpartition("/")[0]
    for _ in range(0 if needs_parent else limits.LIST_LENGTH):
        if not above or node_type_at(above) is not UNSET:
            break
        above = above.rpartition("/")[0]
    node_type = node_type_at(above)
    # The names above a node that is there are that node's to answer for.
    own_names = path if node_type is UNSET or not above else path[len(above) + 1 :]
    if problem := bad_name_in(own_names, zarr_format):
        yield problem
    elif node_type == "array" or (node_type is UNSET and needs_parent):
        code, found = (
            ("child_of_array", "an array") if node_type else ("missing_parent", "no metadata")
        )
        yield ValidationProblem((), f"expected a group at {named(above)}, found {found}", code=code)


def may_lead_out(path: str) -> bool:
    """Whether some file system or server could take a path for one outside the store.

    Such a path is never followed, even where the format allows its names, as it does `%2e%2e`.
    """
    decoded = unquote(unquote(path))  # a proxy and the server behind it may each decode once
    names = re.split(r"[/\\]", decoded)
    return "" in path.split("/") or "\0" in path or "." in names or ".." in names
