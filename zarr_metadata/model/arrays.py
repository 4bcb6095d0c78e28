"""What the arrays of both formats share: a shape, and a layout that many arrays have."""

from itertools import repeat
from typing import Any

from pydantic import BaseModel

from zarr_metadata import limits
from zarr_metadata._wording import show
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.layout import Layout
from zarr_metadata.json_values.views import fingerprint
from zarr_metadata.model.found import Found
from zarr_metadata.model.members import Fields, Members, member_names
from zarr_metadata.numbers import product
from zarr_metadata.problems import ValidationProblem

_ABSENT = repeat(...)


class ArrayFacts(Found):
    """The sizes that follow from an array's metadata. Each is None where it is unknown."""

    __slots__ = ()

    @property
    def item_size(self) -> int | None:
        """The bytes in one element. None also for strings and others of no fixed size."""
        size = fact(self._layout.data_type if self._layout else None, "item_size")
        return size if type(size) is int else None

    @property
    def chunk_shape(self) -> tuple[int, ...] | None:
        """The shape of a stored chunk, which is a whole shard if there are shards.

        None also if chunks differ in shape.
        """
        lengths = self._layout.chunk_shape if self._layout else None
        return lengths if lengths is not None and all(type(n) is int for n in lengths) else None

    @property
    def chunk_nbytes(self) -> int | None:
        """The bytes in a chunk of `chunk_shape`, before any codec."""
        shape, size = self.chunk_shape, self.item_size
        return None if shape is None or size is None else product(shape) * size

    @property
    def chunk_count(self) -> int | None:
        """How many chunks cover the array."""
        shape = vars(self).get("shape")
        return None if shape is None or self._layout is None else self._layout.chunk_count(shape)

    def _summary(self) -> str:
        name = self._layout and self._layout.data_type and self._layout.data_type.name
        return f"<{type(self).__name__} {show(name)} {show(vars(self)['shape'])}>"


class ArrayScanner:
    """Checks the members of one format's arrays."""

    def __init__(self, model: type[BaseModel], layout: type[Layout]) -> None:
        self.names = frozenset(member_names(model))
        self._layout = layout
        self._keys = layout.keys
        self._own = Members(
            model, [name for name in member_names(model) if name not in layout.keys]
        )
        self._shared = Members(model, layout.keys)

    def scan(self, tree: Any, context: Context) -> tuple[Fields, list[ValidationProblem]]:
        fields, problems = self._own.read(tree)
        if type(tree) is not dict:
            return fields, problems
        rank = len(fields["shape"]) if "shape" in fields else _rank_of(tree)
        values = (*map(tree.get, self._keys, _ABSENT), rank)
        key = fingerprint(values)
        cache = context._cache
        layout = cache.entries.get(key)
        if layout is None:
            members, faults = self._shared.read(tree)
            layout = self._layout(values, members, faults, rank, context)
            cache.offer(key, key, layout)
        else:
            tree |= layout.trees  # the same JSON, so that a large store holds it once
        fields |= layout.fields
        fields["_layout"] = layout
        if layout.problems:
            problems += layout.problems
        if layout.has_shape_rules and "shape" in fields:
            problems += layout.shape_problems(fields["shape"])
        return fields, problems


def _rank_of(tree: dict[str, Any]) -> int | None:
    """An array's rank, which a wrong length in its shape does not hide."""
    shape = tree.get("shape")
    return len(shape) if type(shape) is list and len(shape) <= limits.LIST_LENGTH else None


def one_chunk(shape: Any) -> list[int]:
    """The chunk shape of `create_default`. The shape has not been checked yet."""
    lengths = shape[: limits.LIST_LENGTH] if isinstance(shape, list | tuple) else ()
    return [max(n, 1) if type(n) is int else 1 for n in lengths]
