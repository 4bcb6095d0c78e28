"""The rectilinear chunk grid. Runs of edges are never expanded."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, Any, Literal

from pydantic import Field

from zarr_metadata.definition.bridge.configuration import Bounded, Configuration, Positive
from zarr_metadata.definition.rules import Problems
from zarr_metadata.numbers import chunks_in, product
from zarr_metadata.problems import expected
from zarr_metadata.v3 import specs
from zarr_metadata.v3.chunks import Length
from zarr_metadata.v3.kinds import ChunkGridDefinition
from zarr_metadata.wording import show

Run = Annotated[tuple[Positive, ...], Field(min_length=2, max_length=2)]
Edges = tuple[Positive | Run, ...]


class Rectilinear(Configuration):
    kind: Literal["inline"]
    chunk_shapes: Bounded[Positive | Edges]


def _runs(edges: Edges) -> Iterator[tuple[int, ...]]:
    return ((edge, 1) if isinstance(edge, int) else edge for edge in edges)


def _covers(grid: Rectilinear, shape: tuple[int, ...]) -> Problems:
    for index, (edges, size) in enumerate(zip(grid.chunk_shapes, shape, strict=True)):
        if not isinstance(edges, int) and (total := sum(e * n for e, n in _runs(edges))) < size:
            what = f"edges that add up to at least {show(size)}"
            yield expected(("chunk_shapes", index), "grid_too_short", what, total)


def _length(edges: int | Edges) -> Length:
    if isinstance(edges, int):
        return edges
    lengths = frozenset(edge for edge, _ in _runs(edges))
    return min(lengths) if len(lengths) == 1 else lengths or None


def _count(edges: int | Edges, size: int) -> int:
    """The chunks on one dimension, without those that lie wholly past its end."""
    total = 0
    for edge, repeats in _runs(((edges, size),) if isinstance(edges, int) else edges):
        needed = min(repeats, chunks_in([max(size, 0)], [edge]))
        total, size = total + needed, size - needed * edge
    return total


def _merge_runs(settings: dict[str, Any], grid: Rectilinear) -> dict[str, Any]:
    def merge(edges: Edges) -> Iterator[int | list[int]]:
        for edge, runs in groupby(_runs(edges), key=lambda run: run[0]):
            repeats = sum(n for _, n in runs)
            yield [edge, repeats] if repeats > 1 else edge

    return settings | {
        "chunk_shapes": [e if isinstance(e, int) else list(merge(e)) for e in grid.chunk_shapes]
    }


RECTILINEAR = ChunkGridDefinition(
    name="rectilinear",
    configuration=Rectilinear,
    simplify=_merge_runs,
    per_dimension="chunk_shapes",
    chunk_shape=lambda grid: tuple(map(_length, grid.chunk_shapes)),
    chunk_count=lambda grid, shape: product(list(map(_count, grid.chunk_shapes, shape))),
    grid_shape=lambda grid, shape: tuple(map(_count, grid.chunk_shapes, shape)),
    shape_rules=[_covers],
    description=f"Chunks whose edges differ. {specs.registry('chunk-grids/rectilinear')}",
)
