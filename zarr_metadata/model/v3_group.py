"""The v3 group and its `consolidated_metadata`, each of which may hold the other."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack

from zarr_metadata.definition.bridge.members import member_names, members_checker
from zarr_metadata.definition.declarations import ValidDeclaration
from zarr_metadata.definition.several import Contexts
from zarr_metadata.json_values.views import EMPTY, JSON, JSONObject, Unset, tree_of
from zarr_metadata.model.document import Document, Store, scan_members
from zarr_metadata.model.entries import (
    ENVELOPE,
    ByPath,
    Consolidated,
    is_empty_envelope,
    scan_entries,
)
from zarr_metadata.model.nodes import V3Node, scan_extra_fields
from zarr_metadata.model.read import (
    amended,
    consolidated_in,
    model_from,
    read_tree,
    require_model,
)
from zarr_metadata.model.record import Record
from zarr_metadata.model.v3_array import ZarrV3ArrayMetadata
from zarr_metadata.problems import (
    Collector,
    MetadataValidationError,
    missing,
    under,
)
from zarr_metadata.v3 import envelope, kinds
from zarr_metadata.wording import count


class GroupMembers(TypedDict, total=False):
    """What `update` and `create_default` take. `UNSET` removes a member."""

    zarr_format: Literal[3]
    node_type: Literal["group"]
    attributes: Mapping[str, JSON] | Unset
    consolidated_metadata: "ZarrV3ConsolidatedMetadata | Mapping[str, JSON] | Unset"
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
    extra_fields: Mapping[str, ValidDeclaration] = EMPTY

    _also_by_name = (envelope.KEY,)

    if TYPE_CHECKING:

        def __init__(self, document: object, context: Contexts = None) -> None: ...

    @classmethod
    def create_default(cls, *, context: Contexts = None, **members: Unpack[GroupMembers]) -> Self:
        """A group with these members."""
        default = {"zarr_format": 3, "node_type": "group"}
        return cls._with_members(default, members, context)

    def update(self, **members: Unpack[GroupMembers]) -> Self:
        """A model with these members replaced, read in this model's context.

        Raises:
            TypeError: A name is not one of the spec's members.
            MetadataValidationError: The result has problems.
        """
        return self._update(members)

    def consolidated(self) -> "ZarrV3ConsolidatedMetadata | None":
        """The group's consolidated metadata with every entry read, or None if it has none.

        Raises:
            MetadataValidationError: An entry or the tree has problems. They are located in the group.
        """
        record = self.record
        if envelope.KEY not in record.tree:
            return None
        member = record.tree[envelope.KEY]
        reading = consolidated_in(record) or read_tree(record.kind.inner, member, record.context)
        model: ZarrV3ConsolidatedMetadata = require_model(
            amended(reading, under((envelope.KEY,), reading.problems))
        )
        return model

    def _canonical(self) -> dict[str, Any]:
        return {"zarr_format": 3, "node_type": "group", **self._canonical_extras()}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {count(len(self.attributes), 'attribute')}>"


class ConsolidatedMembers(TypedDict, total=False):
    """What `update` and `create_default` take."""

    kind: Literal["inline"]
    must_understand: Literal[False]
    metadata: Mapping[str, JSON]


class ZarrV3ConsolidatedMetadata(Consolidated, Document):
    """Copies of the documents of all the nodes below a Zarr v3 group.

    Attributes:
        kind: Where the copies are.
        must_understand: Whether a reader needs them.
        metadata: Each node's document, by its path from the group.
    """

    kind: Literal["inline"]
    must_understand: Literal[False]
    metadata: Mapping[str, ZarrV3ArrayMetadata | ZarrV3GroupMetadata]

    if TYPE_CHECKING:

        def __init__(self, document: object, context: Contexts = None) -> None: ...

    @property
    def nodes(self) -> Mapping[str, ZarrV3ArrayMetadata | ZarrV3GroupMetadata]:
        """Each node's model by its path: `metadata`, under the name that v2 has as well."""
        return self.metadata

    @classmethod
    def create_default(
        cls, *, context: Contexts = None, **members: Unpack[ConsolidatedMembers]
    ) -> Self:
        """Consolidated metadata with these members, and no entry unless they give some."""
        default = {"kind": "inline", "must_understand": False, "metadata": {}}
        return cls._with_members(default, members, context)

    @classmethod
    def from_nodes(cls, nodes: Mapping[str, JSON], context: Contexts = None) -> Self:
        """Consolidated metadata of models or documents, by their paths from the group."""
        # zarr-python loses nodes unless the children of each group stand together.
        paths = sorted(nodes, key=lambda path: (str(path).count("/"), str(path).split("/")))
        return cls.create_default(context=context, metadata={path: nodes[path] for path in paths})

    @classmethod
    def from_key_value(cls, store: Store, context: Contexts = None) -> Self:
        """The consolidated metadata of the group whose `zarr.json` the store holds."""
        group = ZarrV3GroupMetadata.from_key_value(store, context)
        if (consolidated := group.consolidated()) is None:
            raise MetadataValidationError([missing((envelope.KEY,))])
        model: Self = model_from(consolidated.record, cls)
        return model

    def update(self, **members: Unpack[ConsolidatedMembers]) -> Self:
        """A model with these members replaced, read in this model's context."""
        return self._update(members)

    def _files(self) -> dict[str, Any]:
        raise TypeError(
            "it is stored in its group: group.update(consolidated_metadata=...).to_key_value()"
        )

    def _canonical(self) -> dict[str, Any]:
        entries = {path: _as_entry(node) for path, node in self.metadata.items()}
        return {"kind": "inline", "must_understand": False, "metadata": entries}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {count(len(self.metadata), 'node')}>"


def _as_entry(node: ZarrV3ArrayMetadata | ZarrV3GroupMetadata) -> dict[str, Any]:
    """A node's simplest spelling, less the empty envelope that zarr-python adds to a group's copy."""
    spelled = node._canonical()
    if node.node_type == "group" and is_empty_envelope(spelled.get(envelope.KEY)):
        del spelled[envelope.KEY]
    return spelled


_NAMES = frozenset(member_names(ZarrV3GroupMetadata))
_MEMBERS = members_checker(ZarrV3GroupMetadata)


def scan_group(record: Record, problems: Collector) -> None:
    """Of consolidated metadata, this reads only the envelope, which is an extra field."""
    scan_members(record, problems, _MEMBERS)
    scan_extra_fields(record, problems, _NAMES, kinds.GroupExtraFieldDefinition)


def scan_consolidated(record: Record, problems: Collector) -> None:
    scan_members(record, problems, ENVELOPE)
    trees = tree_of(record.members.get("metadata", {}))
    kind, context = record.kind.inner, record.context
    nodes = ByPath(trees, lambda path: read_tree(kind, trees[path], context))
    record.members["metadata"] = ByPath(trees, lambda path: nodes[path].metadata)
    scan_entries(record, problems, nodes)
