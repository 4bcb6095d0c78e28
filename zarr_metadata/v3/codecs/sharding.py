"""The `sharding_indexed` codec: inner chunks and their index in one stored object."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from zarr_metadata.definition.bridge.components import Components
from zarr_metadata.definition.bridge.configuration import Bounded, Configuration, Positive
from zarr_metadata.definition.keywords import JSONSchema, having
from zarr_metadata.definition.read import resolve
from zarr_metadata.definition.rules import FaultySetting, Problems
from zarr_metadata.problems import expected, wrong_rank
from zarr_metadata.v3 import pipeline, specs
from zarr_metadata.v3.chunks import Chunk, Length, Stage
from zarr_metadata.v3.data_types import numeric
from zarr_metadata.v3.kinds import (
    ArrayBytesCodecDefinition,
    CodecDefinition,
    Codecs,
    DataTypeDefinition,
    Declared,
    ZarrV3Context,
)
from zarr_metadata.v3.syntax import any_of
from zarr_metadata.wording import show

_UINT64 = resolve("uint64", DataTypeDefinition, ZarrV3Context(data_types=numeric.CORE))


class Sharding(Configuration):
    chunk_shape: Bounded[Positive]
    codecs: Codecs
    index_codecs: Codecs
    index_location: Literal["start", "end"] = "end"

    if TYPE_CHECKING:

        def __init__(
            self,
            *,
            chunk_shape: Sequence[int],
            codecs: Sequence[Declared],
            index_codecs: Sequence[Declared],
            index_location: Literal["start", "end"] = ...,
        ) -> None: ...


def _divides(shard: Sharding, chunk: Chunk) -> Problems:
    shape, inner = chunk.shape, shard.chunk_shape
    if shape is not None and len(inner) != len(shape):
        yield wrong_rank(("chunk_shape",), len(shape), inner)
        return
    for axis, outer in enumerate(shape or ()):
        if outer is not None and _per_shard(outer, inner[axis]) is None:
            lengths = outer if isinstance(outer, int) else sorted(outer)
            what = f"a length that divides the shard's {show(lengths)}"
            yield expected(("chunk_shape", axis), "shard_not_divided", what, inner[axis])


def _inner_shape(shard: Sharding, outer: tuple[Length, ...] | None) -> tuple[Length, ...] | None:
    shape = getattr(shard, "chunk_shape", None)
    if outer is None or (shape is not None and len(shape) == len(outer)):
        return shape
    return (None,) * len(outer) if shape is None else None


def _inner_chunk(shard: Sharding, chunk: Chunk) -> Chunk:
    return Chunk(_inner_shape(shard, chunk.shape), chunk.data_type, chunk.fill_value)


def _index(shard: Sharding, chunk: Chunk) -> Chunk:
    """An offset and a size for each inner chunk."""
    shape = _inner_shape(shard, chunk.shape)
    if shape is not None:
        shape = (*map(_per_shard, chunk.shape or (None,) * len(shape), shape), 2)
    return Chunk(shape, _UINT64, 2**64 - 1)


def _per_shard(outer: Length, inner: Any) -> Length:
    if outer is None or inner is None:
        return None
    if isinstance(outer, int):
        return None if outer % inner else outer // inner
    return None if any(n % inner for n in outer) else frozenset(n // inner for n in outer)


def _index_is_exact(shard: Sharding, stages: Mapping[str, tuple[Stage, ...]]) -> Problems:
    for index, step in enumerate(stages.get("index_codecs", ())):
        if not _is_exact(step):
            what = "an index codec that is lossless and whose output has a fixed size"
            yield expected(("index_codecs", index), "index_codec", what, step.codec.name)


def _is_exact(stage: Stage) -> bool:
    definition: Any = stage.codec.definition
    if definition is None:
        return True
    if definition.size != "static":
        return False
    if stage.inner and not all(_is_exact(step) for steps in stage.inner.values() for step in steps):
        return False
    lossless = definition.lossless
    try:
        return bool(lossless(stage.codec.parsed, stage.chunk) if callable(lossless) else lossless)
    except FaultySetting:
        return True


def _schema(components: Components) -> JSONSchema:
    codecs = components.context.definitions(CodecDefinition)
    inexact = any_of(d for d in codecs if d.size == "dynamic" or d.lossless is False)
    rules = pipeline.json_schema(components)
    index = {"type": "array", "items": {"not": inexact}}
    return {
        "properties": {"codecs": rules, "index_codecs": rules},
        "if": having(index_codecs={"type": "array"}),
        "then": having(index_codecs=index),
    }


SHARDING = ArrayBytesCodecDefinition(
    name="sharding_indexed",
    configuration=Sharding,
    chunk_rules=[_divides],
    pipelines={"codecs": _inner_chunk, "index_codecs": _index},
    pipeline_rules=[_index_is_exact],
    schema=_schema,
    description=f"Stores many inner chunks together. {specs.core('codecs/sharding-indexed')}",
)
