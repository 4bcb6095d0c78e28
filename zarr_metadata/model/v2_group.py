"""The v2 group: its model and its reading."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack

from zarr_metadata._wording import count
from zarr_metadata.definition.components import Components
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.keywords import JSONSchema
from zarr_metadata.json_values.views import EMPTY, JSON, JSONObject, Unset
from zarr_metadata.model import schemas
from zarr_metadata.model.document import model_of
from zarr_metadata.model.members import Fields, Members, member_names
from zarr_metadata.model.v2_nodes import V2Node, ZarrV2NodeMetadataReading
from zarr_metadata.problems import ValidationProblem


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

    _key = ".zgroup"

    if TYPE_CHECKING:

        def __init__(self, document: object, context: Context | None = None) -> None: ...

    @property
    def node_type(self) -> Literal["group"]:
        """The kind of node, as v3 names it. It is not in the document."""
        return "group"

    @classmethod
    def create_default(
        cls, *, context: Context | None = None, **members: Unpack[GroupMembers]
    ) -> Self:
        """A group with these members."""
        return cls._adopt(model_of(cls._changed({"zarr_format": 2}, members, context)))

    def update(self, **members: Unpack[GroupMembers]) -> Self:
        """A model with these members replaced, read in this model's context."""
        return self._update(members)

    def _canonical(self) -> dict[str, Any]:
        return self._canonical_rest({"attributes"})

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {count(len(self.attributes), 'attribute')}>"


_MEMBERS = Members(ZarrV2GroupMetadata, member_names(ZarrV2GroupMetadata), closed=True)


class ZarrV2GroupMetadataReading(ZarrV2NodeMetadataReading):
    """The reading of a v2 group."""

    node_type: Literal["group"] = "group"
    metadata: ZarrV2GroupMetadata | None

    _model = ZarrV2GroupMetadata

    @classmethod
    def _scan(cls, tree: Any, context: Context) -> tuple[Fields, list[ValidationProblem]]:
        return _MEMBERS.read(tree)

    @classmethod
    def _describe(cls, components: Components) -> JSONSchema:
        return schemas.document(components, ZarrV2GroupMetadata, {"additionalProperties": False})
