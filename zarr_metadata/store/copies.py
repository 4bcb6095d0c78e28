"""A node and its consolidated copies, so that a repair of one never contradicts another."""

import os
from collections.abc import Iterator
from typing import Any

from zarr_metadata.json_values.load import load
from zarr_metadata.json_values.views import UNSET, view
from zarr_metadata.model import Repair
from zarr_metadata.model.consolidated import bad_path
from zarr_metadata.model.repairs import value_at
from zarr_metadata.model.v2_consolidated import key_of
from zarr_metadata.store.sources import Directory, Source
from zarr_metadata.v3 import envelope


def node_file(repair: Repair) -> str | None:
    """The key of the file whose consolidated copy a repair lies in, if it lies in one."""
    if repair.loc[:2] == (envelope.KEY, "metadata"):
        key = f"{repair.loc[2]}/zarr.json"
    else:
        key = str(repair.loc[1]) if repair.loc[0] == "metadata" else ""
    return None if bad_path(key, 2, ()) else key


def both_paths(folder: str) -> list[str]:
    """A local folder as it is named and, if a link leads to it, as it is. Groups may be above both."""
    return list(dict.fromkeys([os.path.abspath(folder), os.path.realpath(folder)]))


class Copies:
    """Looks up a node's fill value wherever the store has it."""

    def __init__(self, source: Source | None) -> None:
        self._source = source
        self._trees: dict[str, Any] = {}

    def contradict(self, key: str, repair: Repair) -> bool:
        """Whether the store elsewhere has another value than a repair of this file would give."""
        # Of all the bugs, only a null fill value has lost what it stood for.
        folder, _, name = key.rpartition("/")
        if repair.code != "null_fill" or name != "zarr.json" or self._source is None:
            return False
        path = key_of(folder, node_file(repair) or name).rpartition("/")[0]
        paths = [path]
        if isinstance(self._source, Directory):  # whose groups may go on above its root
            paths = both_paths(os.path.join(self._source.root, path))
        fills = (fill for path in paths for fill in self._fills(path))
        return any(view(fill) not in (UNSET, None, repair.after) for fill in fills)

    def _fills(self, path: str) -> Iterator[Any]:
        yield value_at(self._tree(path), ("fill_value",))
        above, entry = os.path.split(path)
        name = entry
        while name and (tree := self._tree(above)) is not None:
            yield value_at(tree, (envelope.KEY, "metadata", entry, "fill_value"))
            above, name = os.path.split(above)
            entry = f"{name}/{entry}"

    def _tree(self, path: str) -> Any:
        """A node's `zarr.json`, or None."""
        if path not in self._trees:
            source, inside = (
                (Directory(path), "")
                if isinstance(self._source, Directory)
                else (self._source, path)
            )
            self._trees[path] = load(source and source.get(key_of(inside, "zarr.json")))[0]
        return self._trees[path]
