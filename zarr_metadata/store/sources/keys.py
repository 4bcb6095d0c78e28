"""The folders of a store whose keys are all known."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

from zarr_metadata import limits
from zarr_metadata.store.sources.base import NODE_FILES, SOME_KEYS, Notice, join
from zarr_metadata.wording import show


def some_below(sorted_keys: Sequence[str], path: str) -> list[str]:
    """The first few keys below a folder, from that folder, past hidden files such as `._0.0`."""
    prefix = join(path, "")
    start = bisect_left(sorted_keys, prefix + "0")
    keys = sorted_keys[start : start + SOME_KEYS]
    return [key.removeprefix(prefix) for key in keys if key.startswith(prefix)]


def index_folders(keys: Iterable[str], noticed: set[Notice]) -> dict[str, set[str]]:
    """The names in each folder that lead to a node's file.

    It goes one level past the deepest that is read, so that the walk can tell that there is more.
    """
    index: dict[str, set[str]] = {}
    for key in keys:
        if not key.endswith(NODE_FILES):
            continue
        is_node_file = key.rpartition("/")[2] in NODE_FILES
        if is_node_file and "//" not in f"/{key}":
            path = ""
            for name in key.split("/", limits.STORE_DEPTH + 1)[:-1]:
                index.setdefault(path, set()).add(name)
                path = join(path, name)
        elif is_node_file or key.rpartition("\\")[2] in NODE_FILES:
            message = (
                f'expected names with one "/" between them, found {show(key, 200)},'
                " where zarr-python finds no node"
            )
            noticed.add(Notice("warning", key, "unreachable_key", message))
    return index
