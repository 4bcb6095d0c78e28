"""The `sharding_indexed` codec: inner chunks and their index in one stored object."""

from functools import cache
from typing import Any, Literal

from zarr_metadata._wording import show
from zarr_metadata.definition.base import Faulty, Problems
from zarr_metadata.definition.components import Components, JSONSchema, having
from zarr_metadata.definition.configuration import Bounded, Configuration, Positive
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.read import resolve
from zarr_metadata.problems import expected, wrong_rank
from zarr_metadata.v3 import pipeline, specs
from zarr_metadata.v3.kinds import (
    ArrayBytesCodecDefinition,
    Chunk,
    CodecDefinition,
    Codecs,
    DataTypeDefinition,
    Length,
)
from zarr_metadata.v3.pipeline import Stage
from zarr_metadata.v3.syntax import any_of


class Sharding(Configuration):
    chunk_shape: Bounded[Positive]
    codecs: Codecs
    index_codecs: Codecs
    index_location: Literal["start", "end"] = "end"


def _divides(shard: Sharding, chunk: Chunk) -> Problems:
    if chunk.shape is None:
        return
    if len(shard.chunk_shape) != len(chunk.shape):
        yield wrong_rank(("chunk_shape",), len(chunk.shape), shard.chunk_shape)
        return
    for axis, outer in enumerate(chunk.shape):
        inner = shard.chunk_shape[axis]
        for length in (outer,) if isinstance(outer, int) else sorted(outer or ()):
            if length % inner:
                what = f"a length that divides the shard's {show(length)}"
                yield expected(("chunk_shape", axis), "shard_not_divided", what, inner)
                break


def _inner_chunk(shard: Sharding, chunk: Chunk) -> Chunk:
    shape = getattr(shard, "chunk_shape", None)
    if chunk.shape is not None and (shape is None or len(shape) != len(chunk.shape)):
        shape = (None,) * len(chunk.shape) if shape is None else None
    return Chunk(shape, chunk.data_type, chunk.fill_value)


def _index(shard: Sharding, chunk: Chunk) -> Chunk:
    """An offset and a size for each inner chunk."""
    inner = _inner_chunk(shard, chunk).shape
    if inner is None:
        return Chunk(None, _uint64(), 2**64 - 1)
    return Chunk(
        (*map(_per_shard, chunk.shape or (None,) * len(inner), inner), 2), _uint64(), 2**64 - 1
    )


def _per_shard(outer: Length, inner: Any) -> Length:
    if outer is None or inner is None:
        return None
    if isinstance(outer, int):
        return None if outer % inner else outer // inner
    return None if any(n % inner for n in outer) else frozenset(n // inner for n in outer)


@cache
def _uint64() -> Declaration:
    from zarr_metadata.v3.contexts import CORE_CONTEXT  # which holds this codec

    return resolve("uint64", DataTypeDefinition, CORE_CONTEXT)


def _index_is_exact(shard: Sharding, stage: Stage) -> Problems:
    for index, step in enumerate(stage.inner.get("index_codecs", ())):
        if not _is_exact(step):
            what = "an index codec that is lossless and whose output has a fixed size"
            yield expected(("index_codecs", index), "index_codec", what, step.codec.name)


def _is_exact(stage: Stage) -> bool:
    definition: Any = stage.codec.definition
    if definition is None:
        return True
    lossless = definition.lossless
    try:
        lossless = lossless(stage.codec._parsed, stage.chunk) if callable(lossless) else lossless
    except Faulty:
        lossless = True
    inner = stage.inner and [step for steps in stage.inner.values() for step in steps]
    return bool(lossless) and definition.size == "static" and all(map(_is_exact, inner))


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
