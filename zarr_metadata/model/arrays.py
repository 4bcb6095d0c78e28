"""What the arrays of both formats share: a shape, and a layout that many arrays have."""

import operator
from collections.abc import Iterable
from itertools import repeat
from typing import Any, TypeVar

from pydantic import BaseModel

from zarr_metadata import limits
from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.definition.bridge.members import member_names, members_checker
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.layout import Layout
from zarr_metadata.json_values.views import fingerprint
from zarr_metadata.model.counterparts import counterpart
from zarr_metadata.model.document import scan_members
from zarr_metadata.model.record import Record, Recorded
from zarr_metadata.numbers import product
from zarr_metadata.problems import Collector, Loc
from zarr_metadata.v2.kinds import ZarrV2CodecDefinition
from zarr_metadata.v3.kinds import CodecDefinition
from zarr_metadata.wording import show

C = TypeVar("C", bound=Configuration)

_ABSENT = repeat(b"")  # no tree holds bytes
# Looking for a layout takes a tenth of a read. After this many new ones in a row, the arrays seem to
# have nothing in common, so only every 16th is looked for, until one has come before.
_PATIENCE = 64


class ArrayFacts(Recorded):
    """What follows from an array's metadata. A size is None where it is unknown."""

    __slots__ = ()

    @property
    def item_size(self) -> int | None:
        """The bytes in one element. None also for strings and others of no fixed size."""
        layout = self.record.layout
        size = fact(layout.data_type if layout else None, "item_size")
        return size if type(size) is int else None

    @property
    def chunk_shape(self) -> tuple[int, ...] | None:
        """The shape of a stored chunk, which is a whole shard if there are shards.

        None also if chunks differ in shape.
        """
        lengths = self.record.layout.chunk_shape if self.record.layout else None
        return lengths if lengths is not None and all(type(n) is int for n in lengths) else None

    @property
    def chunk_nbytes(self) -> int | None:
        """The bytes in a chunk of `chunk_shape`, before any codec."""
        shape, size = self.chunk_shape, self.item_size
        return None if shape is None or size is None else product(shape) * size

    @property
    def chunk_count(self) -> int | None:
        """How many chunks cover the array."""
        shape, layout = self.record.members.get("shape"), self.record.layout
        return None if shape is None or layout is None else layout.chunk_count(shape)

    @property
    def inner_chunk_shape(self) -> tuple[int, ...] | None:
        """The shape of the smallest piece that can be read alone."""
        raise NotImplementedError

    @property
    def inner_chunk_nbytes(self) -> int | None:
        """The bytes in a chunk of `inner_chunk_shape`, before any codec."""
        shape, size = self.inner_chunk_shape, self.item_size
        return None if shape is None or size is None else product(shape) * size

    def chunk_key(self, index: Iterable[int]) -> str | None:
        """The key, from the array's folder, of the stored chunk at an index of the grid.

        None if the key encoding is unknown. The index may lie past the array's present end.

        Raises:
            ValueError: The index has the wrong length, or a negative entry.
        """
        place, shape = tuple(map(operator.index, index)), self.record.members.get("shape")
        if min(place, default=0) < 0 or (shape is not None and len(place) != len(shape)):
            raise ValueError(f"expected an index of at least 0 for each dimension, found {place}")
        encoding = self._key_encoding()
        if encoding is None or encoding.problems:
            return None
        encode = getattr(encoding.definition, "chunk_key", None)
        return None if encode is None else str(encode(encoding.parsed, place))

    def _key_encoding(self) -> Declaration | None:
        return self.record.members.get("chunk_key_encoding")

    def find_codec(self, configuration: type[C]) -> C | None:
        """The first codec with a configuration of this class, at any depth, as that configuration.

        A codec that both formats have, such as gzip, is found by the class of either format.
        """
        for loc, found in self.declarations():
            if found.read_as in (CodecDefinition, ZarrV2CodecDefinition) and not found.problems:
                if isinstance(found.parsed, configuration):
                    return found.parsed
                other: C | None = counterpart(found, configuration, self._size_received(loc))
                if other is not None:
                    return other
        return None

    def _size_received(self, loc: Loc) -> int:
        """The size of the items that a compressor at this place receives. In v3, they are bytes."""
        return 1


def array_repr(model: Recorded) -> str:
    layout, shape = model.record.layout, model.record.members["shape"]
    name = layout and layout.data_type and layout.data_type.name
    return f"<{type(model).__name__} {show(name)} {show(shape)}>"


class ArrayScanner:
    """Checks the members of one format's arrays: its own, and those of its layout."""

    def __init__(self, model: type[BaseModel], layout: type[Layout]) -> None:
        self.names = frozenset(member_names(model))
        self._layout, self._keys = layout, layout.keys
        self._own = members_checker(model, [n for n in member_names(model) if n not in layout.keys])
        self._shared = members_checker(model, layout.keys)

    def scan(self, record: Record, problems: Collector) -> None:
        scan_members(record, problems, self._own)
        tree, members, cache = record.tree, record.members, record.context.cache
        if type(tree) is not dict:
            return
        rank = len(members["shape"]) if "shape" in members else _rank_of(tree)
        key = layout = None
        cache.new_in_a_row += 1
        if cache.new_in_a_row < _PATIENCE or cache.new_in_a_row % 16 == 0:
            key = fingerprint((*map(tree.get, self._keys, _ABSENT), rank))
            layout = cache.entries.get(key)
        if layout is None:
            layout = self._layout(self._shared, tree, rank, record.context)
            if key and cache.wants(key):
                layout.trees = {name: tree[name] for name in self._keys if name in tree}
                cache.keep(key, key, layout)
        else:
            cache.new_in_a_row = 0
            tree |= layout.trees  # the same JSON, so that a large store holds it once
        record.layout = layout
        members |= layout.members
        if layout.problems:
            problems.add(layout.problems)
        if layout.has_shape_rules and "shape" in members:
            problems.add(layout.shape_problems(members["shape"]))


def _rank_of(tree: dict[str, Any]) -> int | None:
    """An array's rank, which a wrong length in its shape does not hide."""
    shape = tree.get("shape")
    return len(shape) if type(shape) is list and len(shape) <= limits.LIST_LENGTH else None


def one_chunk(shape: Any) -> list[int]:
    """The chunk shape of `create_default`. The shape has not been checked yet."""
    lengths = shape[: limits.LIST_LENGTH] if isinstance(shape, list | tuple) else ()
    return [max(n, 1) if type(n) is int else 1 for n in lengths]
