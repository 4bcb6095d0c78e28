"""What a codec receives, and its place in a pipeline."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.json_values.views import JSON, UNSET
from zarr_metadata.pickles import publish, restore
from zarr_metadata.v3.syntax import DEFAULT_CONTEXT

Length: TypeAlias = int | frozenset[int] | None
"""A chunk's length on one dimension: the length, those that it may have, or None if unknown."""

NO_PIPELINES: Mapping[str, Any] = MappingProxyType({})


class Chunk(NamedTuple):
    """The array that a codec receives, as far as it is known.

    Attributes:
        shape: For each dimension: its length, a frozenset of lengths if chunks differ, or None if
            unknown. None altogether if even the rank is unknown.
        data_type: The declaration of its data type, or None.
        fill_value: Its fill value, or `UNSET`.
    """

    shape: tuple[Length, ...] | None = None
    data_type: Declaration | None = None
    fill_value: JSON = UNSET


class Stage(NamedTuple):
    """One codec in a pipeline.

    Attributes:
        codec: Its declaration.
        chunk: The array that it receives, or None if it receives bytes.
        inner: The pipelines in its configuration, by key: a shard's `codecs` and `index_codecs`.
    """

    codec: Declaration
    chunk: Chunk | None
    inner: Mapping[str, tuple["Stage", ...]] = NO_PIPELINES

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (Stage, self.codec, self.chunk, dict(self.inner))

    @staticmethod
    def __restore__(codec: Declaration, chunk: Chunk | None, inner: dict[str, Any]) -> "Stage":
        return Stage(codec, chunk, MappingProxyType(inner))


publish(DEFAULT_CONTEXT[0], Chunk, Stage)
