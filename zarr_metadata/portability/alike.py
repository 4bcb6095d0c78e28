"""Sorting the nodes of a store into sets that get the same verdict, so that each is judged once."""

from collections.abc import Hashable, Mapping
from typing import Any

from zarr_metadata.json_values.views import fingerprint
from zarr_metadata.v3 import envelope

# With only these codecs, no rule asks more of a chunk's length than whether it is 1.
_PLAIN_CODECS = {"bytes", "gzip", "zlib", "zstd", "blosc", "crc32c", "vlen-utf8", "vlen-bytes"}


def without_contents(tree: Any) -> Any:
    """A node's document with no attributes and no consolidated entries, which are judged apart."""
    if type(tree) is not dict:
        return tree
    bare = dict(tree)
    if type(bare.get("attributes")) is dict:
        del bare["attributes"]
    copies = bare.get(envelope.KEY)
    if type(copies) is dict and type(copies.get("metadata")) is dict:
        bare[envelope.KEY] = copies | {"metadata": {}}
    return bare


def alike_nodes(nodes: Mapping[str, Any]) -> list[list[str]]:
    """The paths of the nodes, in sets that differ only in attributes and in lengths."""
    # Most arrays share their layout as an object, which is the quickest thing to compare.
    by_layout: dict[Hashable, list[str]] = {}
    for path, node in nodes.items():
        record = node.record
        layout = record.layout
        key: Hashable = path
        if layout is not None and not node.problems and not record.extra_fields:
            shape, names = record.members["shape"], record.members.get("dimension_names") or ()
            key = layout, names, shape if layout.has_shape_rules or "" in names else 0 in shape
        by_layout.setdefault(key, []).append(path)
    by_text: dict[Hashable, list[str]] = {}
    for paths in by_layout.values():
        by_text.setdefault(_text_of(nodes[paths[0]]), []).extend(paths)
    return list(by_text.values())


def _text_of(node: Any) -> Hashable:
    record = node.record
    if type(record.tree) is not dict or any(p.kind == "invalid_json" for p in node.problems):
        return id(node)
    tree = without_contents(record.tree)
    if record.layout is not None and not node.problems and _is_plain(node):
        tree["shape"] = [length > 0 for length in tree["shape"]]
        key = "chunks" if record.kind.format.number == 2 else "chunk_grid"
        tree[key] = [length > 1 for length in node.chunk_shape]
    return record.kind, fingerprint(tree)


def _is_plain(node: Any) -> bool:
    """Whether a valid array has regular chunks whose lengths matter to no rule."""
    tree, lengths = node.record.tree, node.chunk_shape
    if not lengths or 0 in lengths or (node.chunk_nbytes or 0) >= 2**30:
        return False
    if node.record.kind.format.number == 2:
        return (
            not tree["filters"]
            and "typesize" not in (tree["compressor"] or ())
            and (not node.compressor or node.compressor.name in _PLAIN_CODECS)
        )
    if node.chunk_grid.name != "regular" or "" in tree.get("dimension_names", ()):
        return False
    return all(
        codec.name in _PLAIN_CODECS
        and codec.configuration.get("typesize") in (None, node.item_size)
        for codec in node.codecs
    )
