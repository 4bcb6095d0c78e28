"""The v3 group: its model and its reading."""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypedDict, Unpack

from zarr_metadata._wording import count
from zarr_metadata.definition.components import Components
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.declarations import Declaration, Sound, UnclaimedDeclaration
from zarr_metadata.definition.keywords import JSONSchema
from zarr_metadata.json_values.views import EMPTY, JSON, JSONObject, Unset
from zarr_metadata.model import schemas
from zarr_metadata.model.document import model_of
from zarr_metadata.model.members import Fields, Members, member_names
from zarr_metadata.model.v3_consolidated import (
    ZarrV3ConsolidatedMetadata,
    ZarrV3ConsolidatedMetadataReading,
    consolidated_in,
)
from zarr_metadata.model.v3_nodes import V3Node, ZarrV3NodeMetadataReading, read_extra_fields
from zarr_metadata.problems import Loc, ValidationProblem, under
from zarr_metadata.v3 import envelope
from zarr_metadata.v3.kinds import GroupExtraFieldDefinition


class GroupMembers(TypedDict, total=False):
    """What `update` and `create_default` take. `UNSET` removes a member."""

    zarr_format: Literal[3]
    node_type: Literal["group"]
    attributes: Mapping[str, JSON] | Unset
    consolidated_metadata: ZarrV3ConsolidatedMetadata | Mapping[str, JSON] | Unset
    extra_fields: Mapping[str, JSON]


class ZarrV3GroupMetadata(V3Node):
    """The `zarr.json` of a Zarr v3 group.

    Attributes:
        zarr_format: The version of the Zarr format.
        node_type: The kind of node.
        attributes: The user's own metadata.
        extra_fields: The members that the spec does not define, by key.
    """

    zarr_format: Literal[3]
    node_type: Literal["group"]
    attributes: JSONObject = EMPTY
    extra_fields: Mapping[str, Sound] = EMPTY

    _also_by_name = (envelope.KEY,)

    if TYPE_CHECKING:

        def __init__(self, document: object, context: Context | None = None) -> None: ...

    @classmethod
    def create_default(
        cls, *, context: Context | None = None, **members: Unpack[GroupMembers]
    ) -> Self:
        """A group with these members."""
        default = {"zarr_format": 3, "node_type": "group"}
        return cls._adopt(model_of(cls._changed(default, members, context)))

    def update(self, **members: Unpack[GroupMembers]) -> Self:
        """A model with these members replaced, read in this model's context.

        Raises:
            TypeError: A name is not one of the spec's members.
            MetadataValidationError: The result has problems.
        """
        return self._update(members)

    def consolidated(self) -> ZarrV3ConsolidatedMetadata | None:
        """The group's consolidated metadata with every entry read, or None if it has none.

        Raises:
            MetadataValidationError: An entry or the tree has problems. They are located in the group.
        """
        if envelope.KEY not in self._tree:
            return None
        if self._read_entries:
            reading = self._read_entries()
        else:
            reading = ZarrV3ConsolidatedMetadataReading._of(self._tree[envelope.KEY], self._context)
        model: ZarrV3ConsolidatedMetadata = model_of(
            reading._with(under((envelope.KEY,), reading.problems))
        )
        return model

    def _canonical(self) -> dict[str, Any]:
        return {"zarr_format": 3, "node_type": "group", **self._canonical_extras()}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {count(len(self.attributes), 'attribute')}>"


_NAMES = frozenset(member_names(ZarrV3GroupMetadata))
_MEMBERS = Members(ZarrV3GroupMetadata, member_names(ZarrV3GroupMetadata))


class ZarrV3GroupMetadataReading(ZarrV3NodeMetadataReading):
    """The reading of a v3 group.

    Of its consolidated metadata, a reader checks only the envelope. A reading that comes from
    pydantic or from a policy covers the entries too, as `report()` always does.
    """

    node_type: Literal["group"] = "group"
    metadata: ZarrV3GroupMetadata | None

    _model = ZarrV3GroupMetadata
    _node_types: ClassVar[list[str]] = ["group"]

    @property
    def unclaimed_declarations(self) -> Mapping[Loc, UnclaimedDeclaration]:
        """By location, each declaration that the context does not claim and a reader needs."""
        found = dict(self._unclaimed())
        if self._covers_entries and (entries := consolidated_in(self)):
            found.update(((envelope.KEY, *loc), d) for loc, d in entries._unclaimed())
        return MappingProxyType(found)

    def _with_entries(self) -> Self:
        entries = consolidated_in(self)
        if entries is None or self._covers_entries:
            return self
        whole = object.__new__(type(self))
        vars(whole).update(vars(self), _covers_entries=True)
        # A part that was not JSON has its problem already.
        known = {problem.loc for problem in self.problems}
        more = [p for p in under((envelope.KEY,), entries.problems) if p.loc not in known]
        return whole._with([*self.problems, *more])

    @classmethod
    def _scan(cls, tree: Any, context: Context) -> tuple[Fields, list[ValidationProblem]]:
        scanned = _MEMBERS.read(tree)
        scanned[0]["extra_fields"] = EMPTY
        if type(tree) is dict and not _NAMES.issuperset(tree):
            read_extra_fields(tree, _NAMES, GroupExtraFieldDefinition, context, scanned)
            if _lists_entries(scanned[0]["extra_fields"].get(envelope.KEY)):
                scanned[0]["_read_entries"] = cache(
                    lambda: ZarrV3ConsolidatedMetadataReading._of(tree[envelope.KEY], context)
                )
        return scanned

    @classmethod
    def _describe(cls, components: Components) -> JSONSchema:
        return schemas.v3_group(components, ZarrV3GroupMetadata)


def _lists_entries(member: Declaration | None) -> bool:
    """Whether a group's `consolidated_metadata` has entries to read.

    It need not be claimed: zarr-python reads the entries, whatever a narrow context leaves out.
    """
    if member is None or member.problems or type(member._tree) is not dict:
        return False
    return type(member._tree.get("metadata")) is dict
