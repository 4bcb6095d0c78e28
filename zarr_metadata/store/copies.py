"""A node and its consolidated copies, so that they are repaired together and never disagree."""

import os
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from zarr_metadata.json_values.load import load
from zarr_metadata.model import Repair
from zarr_metadata.model.consolidated import may_lead_out
from zarr_metadata.model.repairs.null_fill import copies_in
from zarr_metadata.model.repairs.repair import entry_path
from zarr_metadata.model.v2_consolidated import key_of
from zarr_metadata.store.sources import Source


class Above(NamedTuple):
    """The folder of a group, and the path from there of a node in it."""

    folder: str
    path: str


def groups_above(folder: str) -> Iterator[Above]:
    """A local folder itself, and then each group that it lies in, by its path as it is named."""
    above, path = os.path.abspath(folder), ""
    yield Above(above, path)
    while name := os.path.basename(above):
        above, path = os.path.dirname(above), f"{name}/{path}".rstrip("/")
        files = (os.path.join(above, file) for file in ("zarr.json", ".zgroup", ".zmetadata"))
        if not any(map(os.path.isfile, files)):
            break
        yield Above(above, path)


def node_path(repair: Repair) -> str:
    """The path of the node that a repair is of, from the folder of the file that it is in."""
    if repair.loc[0] == "metadata":  # in a `.zmetadata`
        return str(repair.loc[1]).rpartition("/")[0]
    return entry_path(repair.loc)


class Documents:
    """Every `zarr.json` document that a store has for a node: the node's own, and its copies."""

    def __init__(self) -> None:
        self._copies: defaultdict[object, list[Any]] = defaultdict(list)

    def add_copies(self, source: Source, folder: str, data: Any) -> None:
        """Note the copies in the `zarr.json` of a source's folder."""
        for path, document in copies_in(load(data)[0], folder):
            if not may_lead_out(path):
                self._copies[source.identity(path)].append(document)

    def of(self, source: Source, path: str) -> list[Any]:
        if path and may_lead_out(path):
            return []
        own = load(source.get(key_of(path, "zarr.json")))[0]
        return [own, *self._copies.get(source.identity(path), ())]
