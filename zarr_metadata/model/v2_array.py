"""The v2 array: its model and its reading."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypedDict, Unpack

from zarr_metadata.definition.components import Components
from zarr_metadata.definition.configuration import Bounded, Natural
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.declarations import Declaration, Sound
from zarr_metadata.definition.keywords import JSONSchema
from zarr_metadata.definition.read import ReadAs
from zarr_metadata.json_values.views import EMPTY, JSON, JSONObject, Unset
from zarr_metadata.model import schemas
from zarr_metadata.model.arrays import ArrayFacts, ArrayScanner, one_chunk
from zarr_metadata.model.document import model_of
from zarr_metadata.model.members import Fields
from zarr_metadata.model.v2_nodes import V2Node, ZarrV2NodeMetadataReading
from zarr_metadata.problems import ValidationProblem
from zarr_metadata.v2.kinds import ZarrV2CodecDefinition, ZarrV2DataTypeDefinition
from zarr_metadata.v2.layout import ArrayLayout

Codec = Annotated[Sound, ReadAs(ZarrV2CodecDefinition)]


class ArrayMembers(TypedDict, total=False):
    """What `update` and `create_default` take. `UNSET` removes a member."""

    zarr_format: Literal[2]
    shape: Sequence[int]
    chunks: Sequence[int]
    dtype: str | Sequence[JSON] | Declaration
    compressor: Mapping[str, JSON] | Declaration | None
    fill_value: JSON
    order: Literal["C", "F"]
    filters: Sequence[JSON] | None
    dimension_separator: Literal[".", "/"] | Unset
    attributes: Mapping[str, JSON] | Unset
    extra_fields: Mapping[str, JSON]


class ZarrV2ArrayMetadata(ArrayFacts, V2Node):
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
    dtype: Annotated[Sound, ReadAs(ZarrV2DataTypeDefinition)]
    compressor: Codec | None
    fill_value: JSON
    order: Literal["C", "F"]
    filters: Bounded[Codec] | None
    dimension_separator: Literal[".", "/"] = "."
    attributes: JSONObject = EMPTY
    extra_fields: JSONObject = EMPTY

    _key = ".zarray"

    if TYPE_CHECKING:

        def __init__(self, document: object, context: Context | None = None) -> None: ...

    @property
    def node_type(self) -> Literal["array"]:
        """The kind of node, as v3 names it. It is not in the document."""
        return "array"

    @classmethod
    def create_default(
        cls, *, context: Context | None = None, **members: Unpack[ArrayMembers]
    ) -> Self:
        """An array with these members, and for the rest: `|u1`, one chunk, no compression.

        The fill value is 0 for a dtype of real numbers or booleans, and null for any other.
        """
        dtype = members.get("dtype", "|u1")
        name = dtype.name if isinstance(dtype, Declaration) else dtype
        default = {
            "zarr_format": 2,
            "shape": [],
            "chunks": one_chunk(members.get("shape")),
            "dtype": "|u1",
            "compressor": None,
            "fill_value": 0
            if isinstance(name, str) and name[1:2] in ("b", "i", "u", "f")
            else None,
            "order": "C",
            "filters": None,
        }
        return cls._adopt(model_of(cls._changed(default, members, context)))

    def update(self, **members: Unpack[ArrayMembers]) -> Self:
        """A model with these members replaced, read in this model's context.

        Raises:
            TypeError: A name is not one of the spec's members.
            MetadataValidationError: The result has problems.
        """
        return self._update(members)

    def _canonical(self) -> dict[str, Any]:
        assert self._layout is not None
        rest = self._canonical_rest(_SCANNER.names)
        return {"zarr_format": 2, "shape": self.shape, **self._layout.canonical, **rest}

    def __repr__(self) -> str:
        return self._summary()


_SCANNER = ArrayScanner(ZarrV2ArrayMetadata, ArrayLayout)


class ZarrV2ArrayMetadataReading(ArrayFacts, ZarrV2NodeMetadataReading):
    """The reading of a v2 array. It has the model's attributes, each None if it could not be read."""

    node_type: Literal["array"] = "array"
    metadata: ZarrV2ArrayMetadata | None
    shape: tuple[int, ...] | None = None
    chunks: tuple[int, ...] | None = None
    dtype: Declaration | None = None
    compressor: Declaration | None = None
    fill_value: JSON = None
    order: str | None = None
    filters: tuple[Declaration, ...] | None = None
    dimension_separator: str | None = None

    _model = ZarrV2ArrayMetadata

    @classmethod
    def _scan(cls, tree: Any, context: Context) -> tuple[Fields, list[ValidationProblem]]:
        fields, problems = _SCANNER.scan(tree, context)
        fields["extra_fields"] = EMPTY
        if type(tree) is dict and not _SCANNER.names.issuperset(tree):
            fields["extra_fields"] = JSONObject(
                {k: v for k, v in tree.items() if k not in _SCANNER.names}
            )
        return fields, problems

    @classmethod
    def _describe(cls, components: Components) -> JSONSchema:
        return schemas.v2_array(components, ZarrV2ArrayMetadata)
