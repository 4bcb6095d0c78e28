"""How a v3 array is stored: the members that hold declarations, checked against each other."""

from functools import cached_property
from typing import Any

from zarr_metadata import limits
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.layout import Layout
from zarr_metadata.definition.rules import run_rules
from zarr_metadata.problems import Loc, ValidationProblem, under, wrong_rank
from zarr_metadata.v3.chunks import Chunk, Length, Stage
from zarr_metadata.v3.pipeline import every_stage, run, simplest_codecs

_SETTINGS = ("chunk_grid", "configuration")


class ArrayLayout(Layout):
    """The layout of a v3 array."""

    keys = (
        "data_type",
        "chunk_grid",
        "chunk_key_encoding",
        "fill_value",
        "codecs",
        "storage_transformers",
    )

    def check(self, rank: int | None) -> None:
        members = self.members
        self.data_type = members.get("data_type")
        fill = self.check_fill()
        self.chunk_shape = self._read_grid(members.get("chunk_grid"), rank)
        self.pipeline: tuple[Stage, ...] = ()
        if "codecs" in members:
            chunk = Chunk(self.chunk_shape, self.data_type, fill)
            self.pipeline = run(members["codecs"], chunk, ("codecs",), self.problems)

    def _read_grid(self, grid: Declaration | None, rank: int | None) -> tuple[Length, ...] | None:
        definition: Any = grid and grid.definition
        if grid is not None and definition is not None and rank is not None:
            entries = (grid.settings or {}).get(definition.per_dimension)
            if (
                type(entries) is list
                and len(entries) != rank
                and len(entries) <= limits.LIST_LENGTH
            ):
                self.problems.append(
                    wrong_rank((*_SETTINGS, definition.per_dimension), rank, entries)
                )
                return None  # either rank may be the wrong one
            self.has_shape_rules = bool(definition.shape_rules)
        lengths: tuple[Length, ...] | None = fact(grid, "chunk_shape")
        return (None,) * rank if lengths is None and rank is not None else lengths

    def shape_problems(self, shape: tuple[int, ...]) -> list[ValidationProblem]:
        grid = self.members["chunk_grid"]
        return [*under(_SETTINGS, run_rules(grid.definition.shape_rules, grid.parsed, shape))]

    def chunk_count(self, shape: tuple[int, ...]) -> int | None:
        grid = self.members.get("chunk_grid")
        if grid is None or grid.problems or self.chunk_shape is None or grid.definition is None:
            return None
        count = grid.definition.chunk_count
        return None if count is None else int(count(grid.parsed, shape))

    @cached_property
    def stages(self) -> dict[Loc, Stage]:
        """Each stage at any depth, by the place of its codec."""
        return dict(every_stage(self.pipeline, ("codecs",)))

    def simplest(self) -> dict[str, Any]:
        spelled = super().simplest()
        spelled["codecs"] = simplest_codecs(self.pipeline)
        if not spelled["storage_transformers"]:
            del spelled["storage_transformers"]
        return spelled
