"""The v2 array and group: their models, and how they are scanned."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypedDict, Unpack

from zarr_metadata.definition.bridge.configuration import Bounded, Configuration, Natural
from zarr_metadata.definition.bridge.members import members_checker
from zarr_metadata.definition.bridge.slots import ReadAs
from zarr_metadata.definition.declarations import Declaration, ValidDeclaration
from zarr_metadata.definition.several import Contexts
from zarr_metadata.json_values.views import EMPTY, JSON, UNSET, JSONObject, Unset
from zarr_metadata.model.arrays import ArrayScanner, array_repr, one_chunk
from zarr_metadata.model.creation.arguments import Auto, Lengths
from zarr_metadata.model.document import Document, Store, scan_members, stored
from zarr_metadata.model.nodes import NodeFacts
from zarr_metadata.model.read import require_model
from zarr_metadata.model.record import Record
from zarr_metadata.model.v2_facts import V2ArrayFacts
from zarr_metadata.model.v2_files import files_of, read_files
from zarr_metadata.model.v3_array import ZarrV3ArrayMetadata
from zarr_metadata.model.v3_group import ZarrV3GroupMetadata
from zarr_metadata.problems import Collector, ValidationProblem
from zarr_metadata.v2.kinds import ZarrV2CodecDefinition, ZarrV2DataTypeDefinition
from zarr_metadata.v2.layout import ArrayLayout
from zarr_metadata.wording import count

if TYPE_CHECKING:
    import numpy.typing

Codec = Annotated[ValidDeclaration, ReadAs(ZarrV2CodecDefinition)]


class V2Node(NodeFacts, Document):
    """A v2 array or group. As one JSON value, it is its file plus `attributes`."""

    @classmethod
    def from_key_value(cls, store: Store, context: Contexts = None) -> Self:
        """The model of the `.zarray` or `.zgroup` that a store holds, with its `.zattrs` if any."""
        stored(store, cls.document_kind.file)
        model: Self = require_model(read_files(cls.document_kind, store, context), cls)
        return model

    def _files(self) -> dict[str, Any]:
        return files_of(self.record)

    def _canonical_rest(self, known: Any) -> dict[str, Any]:
        members = self.record.tree.items()
        return {k: v for k, v in members if k not in known or (k == "attributes" and v)}


class ArrayMembers(TypedDict, total=False):
    """What `update` and `create_default` take. `UNSET` removes a member."""

    zarr_format: Literal[2]
    shape: Sequence[int]
    chunks: Sequence[int]
    dtype: str | Sequence[JSON] | Declaration
    compressor: Mapping[str, JSON] | Configuration | Declaration | None
    fill_value: JSON
    order: Literal["C", "F"]
    filters: Sequence[JSON] | None
    dimension_separator: Literal[".", "/"] | Unset
    attributes: Mapping[str, JSON] | Unset
    extra_fields: Mapping[str, JSON]


class ZarrV2ArrayMetadata(V2ArrayFacts, V2Node):
    """The `.zarray` of a Zarr v2 array, with its `.zattrs` as `attributes`.

    Attributes:
        zarr_format: The version of the Zarr format.
        shape: The length of each dimension.
        chunks: The length of a chunk on each dimension.
        dtype: The type of the elements.
        compressor: The last codec, or null.
        fill_value: The value of elements that were never written, or null.
        order: Whether the last dimension (C) or the first (F) varies fastest in a chunk.
        filters: The codecs before the compressor, or null.
        dimension_separator: What stands between the indexes in a chunk's key.
        attributes: The user's own metadata.
        extra_fields: The members that the spec does not define. They are kept, and ignored.
    """

    zarr_format: Literal[2]
    shape: Bounded[Natural]
    chunks: Bounded[Natural]
    dtype: Annotated[ValidDeclaration, ReadAs(ZarrV2DataTypeDefinition)]
    compressor: Codec | None
    fill_value: JSON
    order: Literal["C", "F"]
    filters: Bounded[Codec] | None
    dimension_separator: Literal[".", "/"] = "."
    attributes: JSONObject = EMPTY
    extra_fields: JSONObject = EMPTY

    if TYPE_CHECKING:

        def __init__(self, document: object, context: Contexts = None) -> None: ...

    @property
    def node_type(self) -> Literal["array"]:
        """The kind of node, as v3 names it. It is not in the document."""
        return "array"

    @classmethod
    def create(
        cls,
        *,
        shape: Lengths,
        dtype: "numpy.typing.DTypeLike | Declaration",
        chunks: Lengths | Auto = "auto",
        filters: object = "auto",
        compressors: object = "auto",
        fill_value: object = UNSET,
        order: Literal["C", "F"] | None = None,
        chunk_key_encoding: object = None,
        dimension_names: Sequence[str] | None = None,
        attributes: Mapping[str, JSON] | None = None,
        context: Contexts = None,
    ) -> Self:
        """A new array, from the arguments of `zarr.create_array` that are v2 metadata.

        Args:
            shape: The length of each dimension.
            dtype: A NumPy dtype. `str` and `bytes` stand for objects under their `vlen-*` filter.
            chunks: The shape of a chunk. By default it holds up to 4 MiB.
            filters: One or several codecs before the compressor.
            compressors: One codec or None. The default is zstd.
            fill_value: A Python or NumPy value, or None for null. The default is zero, but null
                for an `S` type, and with `dimension_names`, since xarray would mask every zero.
            order: Whether the last dimension (C, the default) or the first (F) varies fastest.
            chunk_key_encoding: The encoding `v2`, whose separator is "." by default.
            dimension_names: The attribute `_ARRAY_DIMENSIONS`.
            attributes: The user's own metadata.
            context: The context to read it in.

        Raises:
            MetadataValidationError: An argument does not fit, or the result has problems.
        """
        from zarr_metadata.model.creation.v2 import layout_members, with_dimension_names

        is_for_xarray = dimension_names is not None
        members = layout_members(
            shape=shape,
            dtype=dtype,
            chunks=chunks,
            filters=filters,
            compressors=compressors,
            fill_value=None if is_for_xarray and fill_value is UNSET else fill_value,
            chunk_key_encoding=chunk_key_encoding,
        )
        members["order"] = "C" if order is None else order
        if is_for_xarray:
            attributes = with_dimension_names(attributes or {}, dimension_names, members["shape"])
        if attributes is not None:
            members["attributes"] = attributes
        return cls._with_members({"zarr_format": 2}, members, context)

    @classmethod
    def create_default(cls, *, context: Contexts = None, **members: Unpack[ArrayMembers]) -> Self:
        """An array with these members, and for the rest: `|u1`, one chunk, no compression.

        The fill value is 0 for a dtype of real numbers or booleans, and null for any other.
        """
        dtype = members.get("dtype", "|u1")
        name = dtype.name if isinstance(dtype, Declaration) else dtype
        is_real = isinstance(name, str) and name[1:2] in ("b", "i", "u", "f")
        default = {
            "zarr_format": 2,
            "shape": [],
            "chunks": one_chunk(members.get("shape")),
            "dtype": "|u1",
            "compressor": None,
            "fill_value": 0 if is_real else None,
            "order": "C",
            "filters": None,
        }
        return cls._with_members(default, members, context)

    def update(self, **members: Unpack[ArrayMembers]) -> Self:
        """A model with these members replaced, read in this model's context.

        Raises:
            TypeError: A name is not one of the spec's members.
            MetadataValidationError: The result has problems.
        """
        return self._update(members)

    def to_v3(
        self,
        *,
        dimension_names: Sequence[str | None] | None = None,
        attributes: Mapping[str, JSON] | None = None,
    ) -> ZarrV3ArrayMetadata:
        """The v3 array that gives the same values from the same chunks, under the same keys.

        It is read in the default context, or in `ZARR_PYTHON_CONTEXT` if it needs that.

        Args:
            dimension_names: The names to give it, in place of any that it has.
            attributes: The v2 attributes to convert, in place of its own.

        Raises:
            MetadataValidationError: It has no v3 form. The problems are located in the v2 document,
                and have the code `no_v3_form`.
        """
        from zarr_metadata.model.conversion.arrays import array_in_v3

        source = self if attributes is None else self.update(attributes=attributes)
        return array_in_v3(source.record, dimension_names)

    def _canonical(self) -> dict[str, Any]:
        assert self.record.layout is not None
        rest = self._canonical_rest(_SCANNER.names)
        return {"zarr_format": 2, "shape": self.shape, **self.record.layout.canonical, **rest}

    def __repr__(self) -> str:
        return array_repr(self)


class GroupMembers(TypedDict, total=False):
    """What `update` and `create_default` take. `UNSET` removes a member."""

    zarr_format: Literal[2]
    attributes: Mapping[str, JSON] | Unset


class ZarrV2GroupMetadata(V2Node):
    """The `.zgroup` of a Zarr v2 group, with its `.zattrs` as `attributes`.

    Attributes:
        zarr_format: The version of the Zarr format.
        attributes: The user's own metadata.
    """

    zarr_format: Literal[2]
    attributes: JSONObject = EMPTY

    if TYPE_CHECKING:

        def __init__(self, document: object, context: Contexts = None) -> None: ...

    @property
    def node_type(self) -> Literal["group"]:
        """The kind of node, as v3 names it. It is not in the document."""
        return "group"

    @classmethod
    def create_default(cls, *, context: Contexts = None, **members: Unpack[GroupMembers]) -> Self:
        """A group with these members."""
        return cls._with_members({"zarr_format": 2}, members, context)

    def update(self, **members: Unpack[GroupMembers]) -> Self:
        """A model with these members replaced, read in this model's context."""
        return self._update(members)

    def to_v3(self, *, attributes: Mapping[str, JSON] | None = None) -> ZarrV3GroupMetadata:
        """The v3 group with the same attributes, or with those that are given."""
        return ZarrV3GroupMetadata.create_default(
            attributes=self.attributes if attributes is None else attributes
        )

    def _canonical(self) -> dict[str, Any]:
        return self._canonical_rest({"attributes"})

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {count(len(self.attributes), 'attribute')}>"


_SCANNER = ArrayScanner(ZarrV2ArrayMetadata, ArrayLayout)
_GROUP_MEMBERS = members_checker(ZarrV2GroupMetadata, closed=True)


def scan_array(record: Record, problems: Collector) -> None:
    _SCANNER.scan(record, problems)
    tree, names = record.tree, _SCANNER.names
    record.members["extra_fields"] = EMPTY
    if type(tree) is dict and not names.issuperset(tree):
        record.members["extra_fields"] = JSONObject({k: tree[k] for k in tree if k not in names})


def scan_group(record: Record, problems: Collector) -> None:
    scan_members(record, problems, _GROUP_MEMBERS)


def scan_unknown(record: Record, problems: Collector) -> None:
    record.members = {}
    message = "expected .zarray or .zgroup, found neither"
    problems.append(ValidationProblem((), message, "missing_key", "no_node"))
