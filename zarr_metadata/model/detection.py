"""Telling what a document is, by the name of its file or else by its members."""

from collections.abc import Sequence
from typing import Any

from zarr_metadata.definition.context import Context
from zarr_metadata.json_values.load import load
from zarr_metadata.model import kinds
from zarr_metadata.model.paths import (
    V2_NODE_FILES,
    ZARR_JSON,
    ZATTRS,
    ZGROUP,
    ZMETADATA,
    split_name,
)
from zarr_metadata.model.read import read_tree, with_entries, with_load_problems
from zarr_metadata.model.record import DocumentKind
from zarr_metadata.model.texts import as_bytes, keep_text
from zarr_metadata.model.v2_files import read_files

_ONLY_V3 = {"node_type", "data_type", "chunk_grid", "chunk_key_encoding", "codecs"}
_ONLY_V2 = {"dtype", "chunks", "compressor", "filters", "order"}
_BY_NAME: dict[str, DocumentKind[Any]] = {
    ZARR_JSON: kinds.V3_NODE,
    ZMETADATA: kinds.V2_CONSOLIDATED,
}


def kind_of(tree: Any) -> DocumentKind[Any]:
    """The kind that a document was most likely meant to be. Where nothing tells, a v3 node.

    Its members outweigh its `zarr_format`, so that a wrong or missing one is a single problem.
    """
    if type(tree) is not dict or (tree.get("zarr_format") == 3 and "node_type" in tree):
        return kinds.V3_NODE
    v3, v2 = len(_ONLY_V3 & tree.keys()), len(_ONLY_V2 & tree.keys())
    if "zarr_consolidated_format" in tree and v2 < len(_ONLY_V2):
        return kinds.V2_CONSOLIDATED
    if v3 != v2:
        return kinds.V3_NODE if v3 > v2 else kinds.V2_NODE
    if "metadata" in tree and not v3:
        keys = tree["metadata"] if type(tree["metadata"]) is dict else ()
        if any(key.endswith(V2_NODE_FILES) for key in keys) and "kind" not in tree:
            return kinds.V2_CONSOLIDATED
        if "kind" in tree or "must_understand" in tree:
            return kinds.V3_CONSOLIDATED
    return kinds.V2_NODE if tree.get("zarr_format") in (2, "2") else kinds.V3_NODE


def read_any(value: object, name: str | None, contexts: Sequence[Context]) -> Any:
    """The reading of any document with its entries, in the one of the contexts that is its format's.

    It keeps the bytes, since a policy may yet find something to place in them.
    """
    file = split_name(name or "")[1]
    if file in V2_NODE_FILES:
        # Attributes alone could be those of any node, and a group needs nothing else.
        files = {ZGROUP: {"zarr_format": 2}, file: value} if file == ZATTRS else {file: value}
        reading = read_files(kinds.V2_NODE, files, kinds.V2.context_among(contexts))
    else:
        tree, problems = load(value)
        kind = _BY_NAME.get(file) or kind_of(tree)
        reading = read_tree(kind, tree, kind.format.context_among(contexts))
        reading = with_load_problems(reading, problems)
    if file == ZATTRS:
        keep_text(reading, name, None, as_bytes(value))
    else:
        keep_text(reading, name, as_bytes(value))
    return with_entries(reading)
