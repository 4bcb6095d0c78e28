"""The smallest chunks of an array whose stored chunks may be shards."""

from collections.abc import Sequence

from zarr_metadata.v3.chunks import Length, Stage
from zarr_metadata.v3.codecs.sharding import Sharding
from zarr_metadata.v3.codecs.transpose import Transpose
from zarr_metadata.v3.kinds import ArrayBytesCodecDefinition


def innermost_shape(
    shape: tuple[Length, ...], stages: Sequence[Stage]
) -> tuple[Length, ...] | None:
    """The shape of the innermost chunks, along the axes of the chunk that the stages receive.

    None if the codecs do not tell whether there is a shard, or which axis became which before it.
    """
    # For each dimension of the chunk at hand, the axis of `shape` that it is.
    axes: list[int] | None = list(range(len(shape)))
    for index, (codec, chunk, inner) in enumerate(stages):
        if isinstance(codec.definition, ArrayBytesCodecDefinition):
            if codec.definition.configuration is not Sharding:
                return shape
            steps = inner.get("codecs", ())
            lengths = steps[0].chunk.shape if steps and steps[0].chunk else None
            found = None if lengths is None else innermost_shape(lengths, steps)
            if axes is None or found is None or len(found) != len(axes):
                return None
            return tuple(found[axes.index(axis)] for axis in range(len(axes)))
        passed_on = stages[index + 1].chunk if index + 1 < len(stages) else None
        if axes is None or codec.problems or chunk is None or passed_on is None:
            axes = None
        elif isinstance(codec.parsed, Transpose):
            order = codec.parsed.order
            axes = [axes[axis] for axis in order] if len(order) == len(axes) else None
        elif codec.definition is None or passed_on.shape != chunk.shape:
            axes = None
    return None
