"""A hierarchy at a glance: the main facts of each node, with siblings that are alike folded."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from zarr_metadata import limits
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.paths import key_of
from zarr_metadata.v3.kinds import CodecDefinition

# Fewer leaves than this are easier to read on lines of their own.
_FEWEST_FOLDED_LEAVES = 4


class Summary(NamedTuple):
    """The main facts of a node. One that does not apply, or could not be read, is None."""

    zarr_format: int
    node_type: str | None
    valid: bool
    shape: tuple[int, ...] | None = None
    dimension_names: tuple[str | None, ...] | None = None
    data_type: str | None = None
    chunks: tuple[int, ...] | None = None  # the innermost, if it has shards
    shards: tuple[int, ...] | None = None
    codecs: tuple[str, ...] | None = None  # in the order in which they encode a chunk
    nbytes: int | None = None  # of all its elements, uncompressed


class Branch(NamedTuple):
    """Siblings that differ only in their names and attributes, and what each has below it."""

    names: tuple[str, ...]
    summary: Summary | None  # None for a root that has no metadata
    below: tuple["Branch", ...]


def summary_of(node: Any) -> Summary:
    summary = Summary(node.record.kind.format.number, node.node_type, not node.problems)
    if node.node_type != "array":
        return summary
    if summary.zarr_format == 2:
        data_type, codecs = node.dtype, [*(node.filters or ()), node.compressor]
    else:
        data_type = node.data_type
        codecs = [
            found
            for loc, found in node.declarations()
            if issubclass(found.read_as, CodecDefinition) and "index_codecs" not in loc
        ]
    names = tuple(codec.name or "?" for codec in codecs if codec is not None)
    is_sharded = "sharding_indexed" in names
    return summary._replace(
        shape=node.shape,
        dimension_names=None if node.dimension_names is UNSET else node.dimension_names,
        data_type=data_type and (data_type.name or "structured"),
        chunks=node.inner_chunk_shape if is_sharded else node.chunk_shape,
        shards=node.chunk_shape if is_sharded else None,
        codecs=names,
        nbytes=_nbytes(node),
    )


def _nbytes(array: Any) -> int | None:
    if array.shape is None or array.item_size is None:
        return None
    nbytes: int = math.prod(array.shape) * array.item_size
    return nbytes if nbytes.bit_length() <= 128 else None  # Python refuses to print a huge integer


def outline(hierarchy: Hierarchy) -> Branch:
    """The root's branch. A node whose parent is missing hangs from the nearest node above it."""
    children: dict[str, list[str]] = {}
    for path in sorted(filter(None, hierarchy.nodes), key=_as_people_sort):
        parent = above = ""
        for name in path.split("/", limits.STORE_DEPTH)[:-1]:
            above = key_of(above, name)
            parent = above if above in hierarchy.nodes else parent
        children.setdefault(parent, []).append(path)

    def branch(path: str, name: str) -> Branch:
        node, prefix = hierarchy.nodes.get(path), key_of(path, "")
        below = [branch(child, child.removeprefix(prefix)) for child in children.get(path, ())]
        return Branch((name,), None if node is None else summary_of(node), tuple(_folded(below)))

    return branch("", "")


def _folded(siblings: list[Branch]) -> Iterator[Branch]:
    alike: dict[object, list[Branch]] = {}
    kinds = [alike.setdefault((sibling.summary, sibling.below), []) for sibling in siblings]
    for sibling, kind in zip(siblings, kinds, strict=True):
        kind.append(sibling)
    for sibling, kind in zip(siblings, kinds, strict=True):
        if not sibling.below and len(kind) < _FEWEST_FOLDED_LEAVES:
            yield sibling
        elif sibling is kind[0]:
            yield sibling._replace(names=tuple(other.names[0] for other in kind))


def _as_people_sort(path: str) -> str:
    """With 2 before 10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path)
