"""How a v2 array is stored: its dtype, chunks, fill value and codecs, checked against each other."""

from collections.abc import Mapping
from typing import Any

from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import at_any_depth
from zarr_metadata.definition.layout import Layout
from zarr_metadata.definition.rules import FaultySetting
from zarr_metadata.numbers import chunks_in
from zarr_metadata.problems import Loc, ValidationProblem, expected, wrong_rank
from zarr_metadata.v2.chain import compress
from zarr_metadata.v2.data_types import DATA_TYPES, OBJECT
from zarr_metadata.v2.items import UNKNOWN, Items, Misfit, size_of_chunk
from zarr_metadata.v2.kinds import RECORD
from zarr_metadata.v2.typestrs import OBJECTS
from zarr_metadata.wording import show


def codecs_in_order(members: Mapping[str, Any]) -> list[tuple[Loc, Any]]:
    """An array's filters and then its compressor, each with its location."""
    filters, compressor = members.get("filters") or (), members.get("compressor")
    chain: list[tuple[Loc, Any]] = [(("filters", at), codec) for at, codec in enumerate(filters)]
    return chain if compressor is None else [*chain, (("compressor",), compressor)]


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

    def check(self, rank: int | None) -> None:
        self.data_type = self.members.get("dtype")
        self.check_fill(nullable=True)
        self.chunk_shape = None
        chunks = self.members.get("chunks")
        if chunks is not None and rank not in (None, len(chunks)):
            self.problems.append(wrong_rank(("chunks",), rank or 0, chunks))
        elif chunks is not None:
            self.chunk_shape = chunks
            self.has_shape_rules = 0 in chunks
        dtypes = at_any_depth([((), self.data_type)] if self.data_type else [])
        has_objects = any(dtype.definition is OBJECT for _, dtype in dtypes)
        if has_objects and self._lacks_object_codec():
            return
        compressor = self.members.get("compressor")
        rule = getattr(compressor and compressor.definition, "chain_rule", compress)
        if self.members.get("filters") or rule is not compress:  # a compressor alone takes anything
            self._check_chain(self._first_items(has_objects))

    def _first_items(self, has_objects: bool) -> Items:
        """The chunk as the first codec receives it."""
        data_type, shape = self.data_type, self.chunk_shape
        if data_type is None or "filters" not in self.members:
            return UNKNOWN
        size = fact(data_type, "item_size")
        dtype = values = OBJECTS if has_objects else fact(data_type, "canonical_name")
        if dtype is None and data_type.name == RECORD and size is not None:
            # Fields that all have one dtype lie in memory as a plain array of it does.
            fields = (d for _, d in at_any_depth([((), data_type)]) if d.name != RECORD)
            typestrs = {fact(field, "canonical_name") for field in fields}
            dtype = f"|V{size}" if size < 2**64 else None
            values = typestrs.pop() if len(typestrs) == 1 else dtype
        elif not has_objects and data_type.definition not in DATA_TYPES:
            dtype = values = None
        nbytes, _ = size_of_chunk(shape, size)
        fortran = self.members.get("order") == "F" and sum(n > 1 for n in shape or ()) > 1
        return Items(dtype, values, nbytes, 0, shape, fortran, is_first=True)

    def _check_chain(self, items: Items) -> None:
        for loc, codec in codecs_in_order(self.members):
            rule = codec.definition and codec.definition.chain_rule
            try:
                items = rule(codec.parsed, items) if rule else UNKNOWN
            except Misfit as misfit:
                self.problems.add([misfit.problem_of(codec)], loc)
                items = UNKNOWN
            except FaultySetting:
                items = UNKNOWN

    def _lacks_object_codec(self) -> bool:
        """Whether the first codec cannot take objects. If so, adds the problem."""
        if not self.members.keys() >= {"filters", "compressor"}:
            return False
        filters = self.members["filters"]
        first = filters[0] if filters else self.members["compressor"]
        if first is not None and (first.definition is None or first.definition.encodes_objects):
            return False
        what = "a codec for objects, such as vlen-utf8, as the first filter"
        loc = ("filters", 0) if filters else ("filters",)
        self.problems.append(
            expected(loc, "no_object_codec", what, first.name if filters else filters)
        )
        return True

    def shape_problems(self, shape: tuple[int, ...]) -> list[ValidationProblem]:
        return [
            expected(("chunks", axis), "out_of_range", f"at least 1, to cover {show(size)}", 0)
            for axis, size in enumerate(shape)
            if size and not self.members["chunks"][axis]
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
