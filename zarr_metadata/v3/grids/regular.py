"""The regular chunk grid."""

from zarr_metadata.definition.bridge.configuration import Bounded, Configuration, Positive
from zarr_metadata.numbers import chunks_in
from zarr_metadata.v3 import specs
from zarr_metadata.v3.kinds import ChunkGridDefinition


class Regular(Configuration):
    chunk_shape: Bounded[Positive]


REGULAR = ChunkGridDefinition(
    name="regular",
    configuration=Regular,
    per_dimension="chunk_shape",
    chunk_shape=lambda grid: grid.chunk_shape,
    chunk_count=lambda grid, shape: chunks_in(shape, grid.chunk_shape),
    grid_shape=lambda grid, shape: tuple(
        -(-size // edge) for size, edge in zip(shape, grid.chunk_shape, strict=True)
    ),
    description=f"Chunks of one shape. {specs.core('chunk-grids/regular-grid')}",
)
