"""How a v2 array is stored: its dtype, chunks, fill value and codecs, checked against each other."""

from typing import Any

from zarr_metadata._wording import show
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.declarations import at_any_depth
from zarr_metadata.definition.layout import Layout
from zarr_metadata.numbers import chunks_in
from zarr_metadata.problems import ValidationProblem, expected, wrong_rank
from zarr_metadata.v2.data_types import OBJECT
from zarr_metadata.v2.kinds import ZarrV2CodecDefinition, ZarrV2DataTypeDefinition


class ArrayLayout(Layout):
    """The layout of a v2 array."""

    keys = (
        "dtype",
        "chunks",
        "fill_value",
        "filters",
        "compressor",
        "order",
        "dimension_separator",
    )

    def check(self, rank: int | None, context: Context) -> None:
        self.data_type = self.declare("dtype", ZarrV2DataTypeDefinition, context)
        self.check_fill(nullable=True)
        if self.fields.get("filters"):
            self.declare_each("filters", ZarrV2CodecDefinition, context)
        if self.fields.get("compressor") is not None:
            self.declare("compressor", ZarrV2CodecDefinition, context)
        self.chunk_shape = None
        chunks = self.fields.get("chunks")
        if chunks is not None and rank not in (None, len(chunks)):
            self.problems.append(wrong_rank(("chunks",), rank or 0, chunks))
        elif chunks is not None:
            self.chunk_shape = chunks
            self.has_shape_rules = 0 in chunks
        dtypes = at_any_depth([((), self.data_type)] if self.data_type else [])
        if any(dtype.definition is OBJECT for _, dtype in dtypes):
            self._check_object_codec()

    def _check_object_codec(self) -> None:
        if not self.fields.keys() >= {"filters", "compressor"}:
            return
        filters = self.fields["filters"]
        first = filters[0] if filters else self.fields["compressor"]
        if first is None or (first.definition and not first.definition.encodes_objects):
            what = "a codec for objects, such as vlen-utf8, as the first filter"
            loc = ("filters", 0) if filters else ("filters",)
            self.problems.append(
                expected(loc, "no_object_codec", what, first.name if filters else filters)
            )

    def shape_problems(self, shape: tuple[int, ...]) -> list[ValidationProblem]:
        return [
            expected(("chunks", axis), "out_of_range", f"at least 1, to cover {show(size)}", 0)
            for axis, size in enumerate(shape)
            if size and not self.fields["chunks"][axis]
        ]

    def chunk_count(self, shape: tuple[int, ...]) -> int | None:
        if self.chunk_shape is None or self.shape_problems(shape):
            return None
        return chunks_in(shape, self.chunk_shape)

    def simplest(self) -> dict[str, Any]:
        spelled = super().simplest()
        spelled["filters"] = spelled["filters"] or None
        if spelled["dimension_separator"] == ".":
            del spelled["dimension_separator"]
        return spelled
