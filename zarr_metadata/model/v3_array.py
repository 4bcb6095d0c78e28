"""The v3 array: its model and its reading."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, TypedDict, Unpack

from zarr_metadata.definition.components import Components
from zarr_metadata.definition.configuration import Bounded, Natural
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import Declaration, Sound
from zarr_metadata.definition.keywords import JSONSchema
from zarr_metadata.definition.read import ReadAs, resolve
from zarr_metadata.json_values.views import EMPTY, JSON, UNSET, JSONObject, Unset
from zarr_metadata.model import schemas
from zarr_metadata.model.arrays import ArrayFacts, ArrayScanner, one_chunk
from zarr_metadata.model.document import model_of
from zarr_metadata.model.members import Fields, MayBeAbsent
from zarr_metadata.model.v3_nodes import V3Node, ZarrV3NodeMetadataReading, read_extra_fields
from zarr_metadata.problems import ValidationProblem, wrong_rank
from zarr_metadata.v3 import kinds
from zarr_metadata.v3.layout import ArrayLayout
from zarr_metadata.v3.pipeline import Stage


class ArrayMembers(TypedDict, total=False):
    """What `update` and `create_default` take. `UNSET` removes a member."""

    zarr_format: Literal[3]
    node_type: Literal["array"]
    shape: Sequence[int]
    data_type: str | Mapping[str, JSON] | Declaration
    chunk_grid: str | Mapping[str, JSON] | Declaration
    chunk_key_encoding: str | Mapping[str, JSON] | Declaration
    fill_value: JSON
    codecs: Sequence[JSON]
    attributes: Mapping[str, JSON] | Unset
    storage_transformers: Sequence[JSON] | Unset
    dimension_names: Sequence[str | None] | Unset
    extra_fields: Mapping[str, JSON]


class _V3ArrayFacts(ArrayFacts):
    __slots__ = ()

    @property
    def pipeline(self) -> tuple[Stage, ...]:
        """Each codec with the chunk that it receives, and the pipelines inside it."""
        return self._layout.pipeline if isinstance(self._layout, ArrayLayout) else ()


class ZarrV3ArrayMetadata(_V3ArrayFacts, V3Node):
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
    data_type: Annotated[Sound, ReadAs(kinds.DataTypeDefinition)]
    chunk_grid: Annotated[Sound, ReadAs(kinds.ChunkGridDefinition)]
    chunk_key_encoding: Annotated[Sound, ReadAs(kinds.ChunkKeyEncodingDefinition)]
    fill_value: JSON
    codecs: Bounded[Annotated[Sound, ReadAs(kinds.CodecDefinition)]]
    attributes: JSONObject = EMPTY
    storage_transformers: Bounded[Annotated[Sound, ReadAs(kinds.StorageTransformerDefinition)]] = ()
    dimension_names: MayBeAbsent[Bounded[str | None]] = UNSET
    extra_fields: Mapping[str, Sound] = EMPTY

    if TYPE_CHECKING:

        def __init__(self, document: object, context: Context | None = None) -> None: ...

    @classmethod
    def create_default(
        cls, *, context: Context | None = None, **members: Unpack[ArrayMembers]
    ) -> Self:
        """An array with these members, and for the rest: `uint8`, one chunk, zeros, no compression."""
        named = members.get("data_type", "uint8")
        data_type = resolve(named, kinds.DataTypeDefinition, cls._reading._checked(context))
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
            "fill_value": kinds.ZEROS.get(family, 0),
            "codecs": [vlen.get(family, little)],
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
        spelled = {
            "zarr_format": 3,
            "node_type": "array",
            "shape": self.shape,
            **self._layout.canonical,
        }
        if self.dimension_names is not UNSET and set(self.dimension_names) - {None}:
            spelled["dimension_names"] = self.dimension_names
        return spelled | self._canonical_extras()

    def __repr__(self) -> str:
        return self._summary()


_SCANNER = ArrayScanner(ZarrV3ArrayMetadata, ArrayLayout)


class ZarrV3ArrayMetadataReading(_V3ArrayFacts, ZarrV3NodeMetadataReading):
    """The reading of a v3 array. It has the model's attributes, each None if it could not be read."""

    node_type: Literal["array"] = "array"
    metadata: ZarrV3ArrayMetadata | None
    shape: tuple[int, ...] | None = None
    data_type: Declaration | None = None
    chunk_grid: Declaration | None = None
    chunk_key_encoding: Declaration | None = None
    fill_value: JSON = None
    codecs: tuple[Declaration, ...] | None = None
    storage_transformers: tuple[Declaration, ...] | None = None
    dimension_names: tuple[str | None, ...] | Unset | None = None

    _model = ZarrV3ArrayMetadata
    _node_types: ClassVar[list[str]] = ["array"]

    @classmethod
    def _scan(cls, tree: Any, context: Context) -> tuple[Fields, list[ValidationProblem]]:
        fields, problems = scanned = _SCANNER.scan(tree, context)
        fields["extra_fields"] = EMPTY
        if type(tree) is dict:
            names, shape = tree.get("dimension_names"), tree.get("shape")
            if type(names) is list and type(shape) is list and len(names) != len(shape):
                problems.append(wrong_rank(("dimension_names",), len(shape), names))
            if not _SCANNER.names.issuperset(tree):
                read_extra_fields(
                    tree, _SCANNER.names, kinds.ArrayExtraFieldDefinition, context, scanned
                )
        return scanned

    @classmethod
    def _describe(cls, components: Components) -> JSONSchema:
        return schemas.v3_array(components, ZarrV3ArrayMetadata)
