"""The v3 array: its model, and how it is scanned."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    Self,
    TypeAlias,
    TypedDict,
    TypeVar,
    Unpack,
)

from zarr_metadata.definition.bridge.configuration import Bounded, Natural
from zarr_metadata.definition.bridge.slots import ReadAs
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import ValidDeclaration
from zarr_metadata.definition.read import resolve
from zarr_metadata.definition.several import Contexts
from zarr_metadata.json_values.views import EMPTY, JSON, UNSET, JSONObject, Unset
from zarr_metadata.model.arrays import ArrayFacts, ArrayScanner, array_repr, one_chunk
from zarr_metadata.model.creation.arguments import Auto, Lengths, key_encoding
from zarr_metadata.model.dtypes import in_smallest_context, numpy_dtype_of, zarr_python_context
from zarr_metadata.model.fill_values import zero_of
from zarr_metadata.model.nodes import V3Node, scan_extra_fields
from zarr_metadata.model.record import Record
from zarr_metadata.problems import (
    Collector,
    wrong_rank,
)
from zarr_metadata.v3 import kinds
from zarr_metadata.v3.chunks import Stage
from zarr_metadata.v3.grids.shards import innermost_shape
from zarr_metadata.v3.layout import ArrayLayout

T = TypeVar("T")

if TYPE_CHECKING:
    import numpy
    import numpy.typing

    MayBeAbsent: TypeAlias = T | Unset
else:  # `UNSET` is such a field's default, and never what a document holds
    MayBeAbsent = Annotated[T, "or UNSET"]


class ArrayMembers(TypedDict, total=False):
    """What `update` and `create_default` take. `UNSET` removes a member."""

    zarr_format: Literal[3]
    node_type: Literal["array"]
    shape: Sequence[int]
    data_type: kinds.Declared
    chunk_grid: kinds.Declared
    chunk_key_encoding: kinds.Declared
    fill_value: JSON
    codecs: Sequence[JSON]
    attributes: Mapping[str, JSON] | Unset
    storage_transformers: Sequence[JSON] | Unset
    dimension_names: Sequence[str | None] | Unset
    extra_fields: Mapping[str, JSON]


class V3ArrayFacts(ArrayFacts):
    __slots__ = ()

    @property
    def pipeline(self) -> tuple[Stage, ...]:
        """Each codec with the chunk that it receives, and the pipelines inside it."""
        layout = self.record.layout
        return layout.pipeline if isinstance(layout, ArrayLayout) else ()

    @property
    def numpy_dtype(self) -> "numpy.dtype[Any] | None":
        """The NumPy dtype in which zarr-python gives the values, or None if NumPy has none.

        It is little-endian, whichever order the `bytes` codec stores.
        """
        dtype: numpy.dtype[Any] | None = numpy_dtype_of(self.record.members.get("data_type"), 3)
        return dtype

    @property
    def inner_chunk_shape(self) -> tuple[int, ...] | None:
        """The shape of the innermost chunks of a shard along the array's axes, or `chunk_shape`.

        None also if an unclaimed codec may be a shard, or a codec before a shard reshapes it.
        """
        outer = self.record.layout.chunk_shape if self.record.layout else None
        lengths: Any = None if outer is None else innermost_shape(outer, self.pipeline)
        return lengths if lengths is not None and all(type(n) is int for n in lengths) else None

    @property
    def grid_shape(self) -> tuple[int, ...] | None:
        """How many stored chunks, which may be shards, there are along each dimension."""
        layout = self.record.layout
        shape, grid = map(self.record.members.get, ("shape", "chunk_grid"))
        if layout is None or layout.chunk_shape is None or shape is None or grid is None:
            return None
        count = getattr(grid.definition, "grid_shape", None)
        if count is None or grid.problems or layout.shape_problems(shape):
            return None
        return tuple(count(grid.parsed, shape))


class ZarrV3ArrayMetadata(V3ArrayFacts, V3Node):
    """The `zarr.json` of a Zarr v3 array.

    Attributes:
        zarr_format: The version of the Zarr format.
        node_type: The kind of node.
        shape: The length of each dimension.
        data_type: The type of the elements.
        chunk_grid: How the array is cut into chunks.
        chunk_key_encoding: How a chunk's place becomes its key in the store.
        fill_value: The value of elements that were never written.
        codecs: The steps from a chunk to its stored bytes.
        attributes: The user's own metadata.
        storage_transformers: What stands between the array and its store.
        dimension_names: A name or null for each dimension.
        extra_fields: The members that the spec does not define, by key.
    """

    zarr_format: Literal[3]
    node_type: Literal["array"]
    shape: Bounded[Natural]
    data_type: Annotated[ValidDeclaration, ReadAs(kinds.DataTypeDefinition)]
    chunk_grid: Annotated[ValidDeclaration, ReadAs(kinds.ChunkGridDefinition)]
    chunk_key_encoding: Annotated[ValidDeclaration, ReadAs(kinds.ChunkKeyEncodingDefinition)]
    fill_value: JSON
    codecs: Bounded[Annotated[ValidDeclaration, ReadAs(kinds.CodecDefinition)]]
    attributes: JSONObject = EMPTY
    storage_transformers: Bounded[
        Annotated[ValidDeclaration, ReadAs(kinds.StorageTransformerDefinition)]
    ] = ()
    dimension_names: MayBeAbsent[Bounded[str | None]] = UNSET
    extra_fields: Mapping[str, ValidDeclaration] = EMPTY

    if TYPE_CHECKING:

        def __init__(self, document: object, context: Contexts = None) -> None: ...

    @classmethod
    def create(
        cls,
        *,
        shape: Lengths,
        dtype: "numpy.typing.DTypeLike | kinds.Declared",
        chunks: Lengths | Auto = "auto",
        shards: Lengths | None = None,
        filters: object = "auto",
        serializer: object = "auto",
        compressors: object = "auto",
        fill_value: object = None,
        order: Literal["C", "F"] | None = None,
        chunk_key_encoding: object = None,
        dimension_names: Sequence[str | None] | None = None,
        attributes: Mapping[str, JSON] | None = None,
        context: Contexts = None,
    ) -> Self:
        """A new array, from the arguments of `zarr.create_array` that are metadata.

        Args:
            shape: The length of each dimension.
            dtype: A NumPy dtype, `str` or `bytes`, or a data type's name or declaration.
            chunks: The shape of a chunk. By default it holds up to 4 MiB.
            shards: The shape of a shard of chunks, if there are to be shards.
            filters: One or several codecs from an array to an array.
            serializer: The codec from an array to bytes. By default it follows the dtype.
            compressors: None, one or several codecs from bytes to bytes. The default is zstd.
            fill_value: A Python or NumPy value. The default is zero.
            order: With "F", a transpose stores each chunk in Fortran order.
            chunk_key_encoding: By default, keys such as `c/1/2`.
            dimension_names: A name or None for each dimension.
            attributes: The user's own metadata.
            context: By default the default one, or `ZARR_PYTHON_CONTEXT` if the array needs it.

        Raises:
            MetadataValidationError: An argument does not fit, or the result has problems.
        """
        from zarr_metadata.model.creation.v3 import layout_members

        scope = cls.document_kind.format.require_context(
            zarr_python_context() if context is None else context
        )
        if chunk_key_encoding is None:
            chunk_key_encoding = {"name": "default", "separator": "/"}
        members = layout_members(
            scope,
            shape=shape,
            dtype=dtype,
            chunks=chunks,
            shards=shards,
            filters=filters,
            serializer=serializer,
            compressors=compressors,
            fill_value=fill_value,
            order=order,
        ) | {
            "chunk_key_encoding": key_encoding(chunk_key_encoding),
            "attributes": {} if attributes is None else attributes,
            "dimension_names": UNSET if dimension_names is None else dimension_names,
        }
        read = partial(cls._with_members, {"zarr_format": 3, "node_type": "array"}, members)
        return in_smallest_context(read) if context is None else read(scope)

    @classmethod
    def create_default(cls, *, context: Contexts = None, **members: Unpack[ArrayMembers]) -> Self:
        """An array with these members, and for the rest: `uint8`, one chunk, zeros, no compression."""
        named = members.get("data_type", "uint8")
        context = cls.document_kind.format.require_context(context)
        data_type = resolve(named, kinds.DataTypeDefinition, context)
        family = fact(data_type, "family")
        little = {"name": "bytes", "configuration": {"endian": "little"}}
        vlen = {"string": {"name": "vlen-utf8"}, "bytes": {"name": "vlen-bytes"}}
        default = {
            "zarr_format": 3,
            "node_type": "array",
            "shape": [],
            "data_type": "uint8",
            "chunk_grid": {
                "name": "regular",
                "configuration": {"chunk_shape": one_chunk(members.get("shape"))},
            },
            "chunk_key_encoding": {"name": "default"},
            "fill_value": None if "fill_value" in members else zero_of(data_type),
            "codecs": [vlen.get(family, little)],
        }
        return cls._with_members(default, members, context)

    def update(self, **members: Unpack[ArrayMembers]) -> Self:
        """A model with these members replaced, read in this model's context.

        Raises:
            TypeError: A name is not one of the spec's members.
            MetadataValidationError: The result has problems.
        """
        return self._update(members)

    def _canonical(self) -> dict[str, Any]:
        assert self.record.layout is not None
        spelled = {
            "zarr_format": 3,
            "node_type": "array",
            "shape": self.shape,
            **self.record.layout.canonical,
        }
        if self.dimension_names is not UNSET and set(self.dimension_names) - {None}:
            spelled["dimension_names"] = self.dimension_names
        return spelled | self._canonical_extras()

    def __repr__(self) -> str:
        return array_repr(self)


_SCANNER = ArrayScanner(ZarrV3ArrayMetadata, ArrayLayout)


def scan(record: Record, problems: Collector) -> None:
    _SCANNER.scan(record, problems)
    tree = record.tree
    if type(tree) is dict:
        names, shape = tree.get("dimension_names"), tree.get("shape")
        if type(names) is list and type(shape) is list and len(names) != len(shape):
            problems.append(wrong_rank(("dimension_names",), len(shape), names))
    scan_extra_fields(record, problems, _SCANNER.names, kinds.ArrayExtraFieldDefinition)
