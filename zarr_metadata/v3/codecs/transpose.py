"""The `transpose` codec."""

from zarr_metadata.definition.bridge.configuration import Bounded, Configuration, Natural
from zarr_metadata.definition.rules import Problems
from zarr_metadata.problems import expected, wrong_rank
from zarr_metadata.v3 import specs
from zarr_metadata.v3.chunks import Chunk
from zarr_metadata.v3.kinds import ArrayArrayCodecDefinition


class Transpose(Configuration):
    order: Bounded[Natural]


def _is_permutation(codec: Transpose) -> Problems:
    if sorted(codec.order) != list(range(len(codec.order))):
        what = f"each of 0 to {len(codec.order) - 1} once"
        yield expected(("order",), "not_a_permutation", what, codec.order)


def _has_rank(codec: Transpose, chunk: Chunk) -> Problems:
    if chunk.shape is not None and len(codec.order) != len(chunk.shape):
        yield wrong_rank(("order",), len(chunk.shape), codec.order)


def _encodes(codec: Transpose, chunk: Chunk) -> Chunk:
    order = getattr(codec, "order", None)
    if order is None:
        return chunk._replace(shape=chunk.shape and (None,) * len(chunk.shape))
    lengths = chunk.shape or (None,) * len(order)
    return Chunk(tuple([lengths[axis] for axis in order]), chunk.data_type, chunk.fill_value)


TRANSPOSE = ArrayArrayCodecDefinition(
    name="transpose",
    configuration=Transpose,
    rules=[_is_permutation],
    chunk_rules=[_has_rank],
    encodes=_encodes,
    schema={"properties": {"order": {"uniqueItems": True}}},
    description=f"Reorders the dimensions. {specs.core('codecs/transpose')}",
)
