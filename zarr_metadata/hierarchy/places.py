"""From a place in a node's own document to a place in the document that holds it, and back."""

from collections.abc import Mapping
from typing import Any

from zarr_metadata.model.entries import place_in_entries
from zarr_metadata.model.paths import METADATA_FILES, ZATTRS, ZMETADATA, key_of
from zarr_metadata.problems import Loc
from zarr_metadata.v3 import envelope


def place_in_document(document: Any, path: str, node: Any, loc: Loc, code: str = "") -> Loc:
    """Where a place in one of `document.nodes` is in that document."""
    if document.record.entries is not None:
        return place_in_entries(path, node.record.kind, loc, code)
    return (envelope.KEY, *place_in_entries(path, node.record.kind, loc, code)) if path else loc


def place_in_folder(root: str, loc: Loc) -> Loc:
    """Where a place in the store at a path is in the folder that holds that store."""
    return key_of(root, str(loc[0]) if loc else "").rstrip("/"), *loc[1:]


def node_at(loc: Loc, nodes: Mapping[str, Any]) -> tuple[str, Loc] | None:
    """The path of a node and a place in it, for a location that begins with its path or its file."""
    first = str(loc[0]) if loc else ""
    if first in nodes:
        return first, loc[1:]
    path, _, name = first.rpartition("/")
    if path not in nodes or name not in METADATA_FILES or name == ZMETADATA:
        return None
    return path, ("attributes", *loc[1:]) if name == ZATTRS else loc[1:]


def loc_in_node(loc: Loc) -> Loc:
    """A place in a file, less the way to its consolidated entry: the same for a node and its copy."""
    while loc[:2] == (envelope.KEY, "metadata") and len(loc) > 2:
        loc = loc[3:]
    return loc[2:] if loc[:1] == ("metadata",) and len(loc) > 1 else loc
