"""A v2 array under the names that v3 has, so that one rule serves both formats."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from zarr_metadata.definition.base import Definition
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.read import resolve
from zarr_metadata.json_values.views import EMPTY, JSON, UNSET, Unset
from zarr_metadata.model.arrays import ArrayFacts
from zarr_metadata.model.counterparts import size_after
from zarr_metadata.model.dtypes import (
    OBJECT_TYPES,
    as_v3_data_type,
    numpy_dtype_of,
    zarr_python_context,
)
from zarr_metadata.problems import Loc
from zarr_metadata.v2.typestrs import OBJECTS
from zarr_metadata.v3 import kinds
from zarr_metadata.v3.chunks import Chunk, Stage

if TYPE_CHECKING:
    import numpy

DIMENSIONS = "_ARRAY_DIMENSIONS"
"""The attribute in which xarray keeps the dimension names of a v2 array."""


def _in_v3(declared: Any, kind: type[Definition]) -> Declaration | None:
    """The v3 declaration of a value, if it is a valid one."""
    declaration = resolve(declared, kind, zarr_python_context())
    return None if declaration.problems else declaration


class V2ArrayFacts(ArrayFacts):
    """What follows from a v2 array's metadata. Each is None where it cannot be told."""

    __slots__ = ()

    @property
    def dimension_names(self) -> tuple[str | None, ...] | Unset | None:
        """The attribute `_ARRAY_DIMENSIONS`, as xarray writes it.

        `UNSET` if it is absent, and None if it is not a name or null for each dimension.
        """
        attributes, shape = map(self.record.members.get, ("attributes", "shape"))
        if attributes is None:
            return None
        if DIMENSIONS not in attributes:
            return UNSET
        names = attributes[DIMENSIONS]
        if type(names) is not tuple or (shape is not None and len(names) != len(shape)):
            return None
        return names if all(name is None or type(name) is str for name in names) else None

    @property
    def data_type(self) -> Declaration | None:
        """The v3 data type of the same values, such as `float32` for `>f4`, or else `dtype`."""
        dtype: Declaration | None = self.record.members.get("dtype")
        declared = dtype and (self._object_type() or as_v3_data_type(dtype))
        return (_in_v3(declared, kinds.DataTypeDefinition) if declared else None) or dtype

    @property
    def numpy_dtype(self) -> "numpy.dtype[Any] | None":
        """The NumPy dtype in which zarr-python gives the values, with its byte order."""
        is_text = self._object_type() == "string"
        data_type = self.data_type if is_text else self.record.members.get("dtype")
        dtype: numpy.dtype[Any] | None = numpy_dtype_of(data_type, 3 if is_text else 2)
        return dtype

    @property
    def codecs(self) -> tuple[Declaration, ...] | None:
        """The filters and then the compressor. Each is named by its `id`."""
        members = self.record.members
        if "filters" not in members or "compressor" not in members:
            return None
        compressor = members["compressor"]
        return (*(members["filters"] or ()), *(() if compressor is None else (compressor,)))

    @property
    def pipeline(self) -> tuple[Stage, ...]:
        """Each of `codecs`. Only the first is said to receive a chunk."""
        chunk = Chunk(self.chunk_shape, self.data_type, self.record.members.get("fill_value"))
        return tuple(Stage(c, None if n else chunk) for n, c in enumerate(self.codecs or ()))

    @property
    def chunk_grid(self) -> Declaration | None:
        """The `regular` grid that `chunks` is."""
        grid = {"name": "regular", "configuration": {"chunk_shape": self.chunk_shape}}
        return _in_v3(grid, kinds.ChunkGridDefinition)

    @property
    def chunk_key_encoding(self) -> Declaration | None:
        """The `v2` key encoding, with `dimension_separator`."""
        separator = self.record.members.get("dimension_separator")
        encoding = {"name": "v2", "configuration": {"separator": separator}}
        return _in_v3(encoding, kinds.ChunkKeyEncodingDefinition)

    @property
    def storage_transformers(self) -> tuple[Declaration, ...]:
        """Empty, since v2 has none."""
        return ()

    @property
    def must_understand_fields(self) -> Mapping[str, JSON]:
        """Empty, since a v2 reader ignores the members that it does not know."""
        return EMPTY

    @property
    def inner_chunk_shape(self) -> tuple[int, ...] | None:
        """The same as `chunk_shape`, since v2 has no shards."""
        return self.chunk_shape

    @property
    def grid_shape(self) -> tuple[int, ...] | None:
        """How many chunks there are along each dimension."""
        shape, chunks = self.record.members.get("shape"), self.chunk_shape
        if shape is None or chunks is None or self.chunk_count is None:
            return None
        return tuple(size and -(-size // edge) for size, edge in zip(shape, chunks, strict=True))

    def _size_received(self, loc: Loc) -> int:
        filters = self.record.members.get("filters") or ()
        return size_after(filters[: int(loc[1])] if loc[1:] else filters, self.item_size or 1)

    def _key_encoding(self) -> Declaration | None:
        return self.chunk_key_encoding

    def _object_type(self) -> str | None:
        """For an array of objects, the v3 data type that its first codec makes of them."""
        dtype, codecs = self.record.members.get("dtype"), self.codecs
        is_objects = dtype is not None and (dtype.name or "")[1:] == OBJECTS[1:]
        return OBJECT_TYPES.get(codecs[0].name or "") if is_objects and codecs else None
