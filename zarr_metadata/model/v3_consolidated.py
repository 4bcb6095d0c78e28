"""The `consolidated_metadata` of a v3 group, with every entry read."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack

from zarr_metadata import limits
from zarr_metadata._wording import count
from zarr_metadata.definition.components import Components
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.keywords import JSONSchema
from zarr_metadata.json_values.views import JSON
from zarr_metadata.model import schemas
from zarr_metadata.model.consolidated import ByPath, Consolidated, bad_parent, bad_path
from zarr_metadata.model.document import Document, Store, model_of, stored
from zarr_metadata.model.members import Fields, Members, member_names
from zarr_metadata.model.reading import Reading
from zarr_metadata.model.v3_nodes import ZarrV3NodeMetadataReading
from zarr_metadata.problems import Loc, MetadataValidationError, ValidationProblem, missing, under
from zarr_metadata.v3 import envelope
from zarr_metadata.v3.contexts import CORE_AND_EXTENSIONS_CONTEXT

if TYPE_CHECKING:
    from zarr_metadata.model.v3_array import ZarrV3ArrayMetadata
    from zarr_metadata.model.v3_group import ZarrV3GroupMetadata

    Node = ZarrV3ArrayMetadata | ZarrV3GroupMetadata
else:
    Node = Any  # the group imports this module


class ConsolidatedMembers(TypedDict, total=False):
    """What `update` and `create_default` take."""

    kind: Literal["inline"]
    must_understand: Literal[False]
    metadata: Mapping[str, JSON]


class _Entries(Consolidated):
    __slots__ = ()

    def declarations(self) -> Iterator[tuple[Loc, Declaration]]:
        """Each declaration of each entry, and of the entries of a group among them."""
        yield from super().declarations()
        for path, node in self._nodes.items():
            if inner := consolidated_in(node):
                for loc, declaration in inner.declarations():
                    yield self._place(path, (envelope.KEY, *loc)), declaration


class ZarrV3ConsolidatedMetadata(_Entries, Document):
    """Copies of the documents of all the nodes below a Zarr v3 group.

    Attributes:
        kind: Where the copies are.
        must_understand: Whether a reader needs them.
        metadata: Each node's document, by its path from the group.
    """

    kind: Literal["inline"]
    must_understand: Literal[False]
    metadata: Mapping[str, Node]

    _key = "zarr.json"

    if TYPE_CHECKING:

        def __init__(self, document: object, context: Context | None = None) -> None: ...

    @property
    def nodes(self) -> Mapping[str, Node]:
        """Each node's model by its path: `metadata`, under the name that v2 has as well."""
        return self.metadata

    @classmethod
    def create_default(
        cls, *, context: Context | None = None, **members: Unpack[ConsolidatedMembers]
    ) -> Self:
        """Consolidated metadata with these members, and no entry unless they give some."""
        default = {"kind": "inline", "must_understand": False, "metadata": {}}
        return cls._adopt(model_of(cls._changed(default, members, context)))

    @classmethod
    def from_nodes(cls, nodes: Mapping[str, JSON], context: Context | None = None) -> Self:
        """Consolidated metadata of models or documents, by their paths from the group."""
        # zarr-python loses nodes unless the children of each group stand together.
        paths = sorted(nodes, key=lambda path: (str(path).count("/"), str(path).split("/")))
        return cls.create_default(context=context, metadata={path: nodes[path] for path in paths})

    @classmethod
    def from_key_value(cls, store: Store, context: Context | None = None) -> Self:
        """The consolidated metadata of the group whose `zarr.json` the store holds."""
        group = model_of(
            ZarrV3NodeMetadataReading._by_type["group"]._read(stored(store, cls._key), context)
        )
        if envelope.KEY not in group.extra_fields:
            raise MetadataValidationError([missing((envelope.KEY,))])
        return cls._adopt(group.consolidated())

    def update(self, **members: Unpack[ConsolidatedMembers]) -> Self:
        """A model with these members replaced, read in this model's context."""
        return self._update(members)

    def _files(self) -> dict[str, Any]:
        raise TypeError(
            "it is stored in its group: group.update(consolidated_metadata=...).to_key_value()"
        )

    def _canonical(self) -> dict[str, Any]:
        entries = {path: as_entry(node) for path, node in self.metadata.items()}
        return {"kind": "inline", "must_understand": False, "metadata": entries}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {count(len(self.metadata), 'node')}>"


def as_entry(node: Any) -> dict[str, Any]:
    """A node's simplest spelling, less the empty envelope that zarr-python adds to a group's copy."""
    spelled: dict[str, Any] = node._canonical()
    if node.node_type == "group" and is_empty_envelope(spelled.get(envelope.KEY)):
        del spelled[envelope.KEY]
    return spelled


ENVELOPE = Members(envelope.Envelope, member_names(envelope.Envelope), closed=True)


def is_empty_envelope(tree: Any) -> bool:
    """Whether a member is well-formed consolidated metadata of no node."""
    return type(tree) is dict and not tree.get("metadata") and not ENVELOPE.read(tree)[1]


class ZarrV3ConsolidatedMetadataReading(_Entries, Reading[ZarrV3ConsolidatedMetadata]):
    """The reading of a group's consolidated metadata. Problems are located by path."""

    _model = ZarrV3ConsolidatedMetadata
    _default_context = CORE_AND_EXTENSIONS_CONTEXT

    @property
    def nodes(self) -> Mapping[str, ZarrV3NodeMetadataReading]:
        """Each entry's own reading by its path, whatever is wrong with the others."""
        return self._nodes

    @classmethod
    def _scan(cls, tree: Any, context: Context) -> tuple[Fields, list[ValidationProblem]]:
        fields, problems = ENVELOPE.read(tree)
        entries = fields["metadata"]._tree if "metadata" in fields else {}
        nodes = ByPath(entries, lambda path: ZarrV3NodeMetadataReading._of(entries[path], context))
        for path in entries:
            if len(problems) > limits.PROBLEMS:
                break
            node, loc, parent = nodes[path], ("metadata", path), path.rpartition("/")[0]
            if problem := bad_path(path, 3, loc):
                problems.append(problem)
            elif parent and (parent not in entries or nodes[parent].node_type == "array"):
                problems.append(bad_parent(loc, parent, is_array=parent in entries))
            if node.problems:
                problems += under(loc, node.problems)
            if inner := consolidated_in(node):
                problems += under((*loc, envelope.KEY), inner.problems)
        fields.update(_nodes=nodes, metadata=ByPath(entries, lambda path: nodes[path].metadata))
        return fields, problems

    @classmethod
    def _describe(cls, components: Components) -> JSONSchema:
        node = ZarrV3NodeMetadataReading._describe(components)
        return schemas.v3_consolidated(components, ZarrV3ConsolidatedMetadata, node)


def consolidated_in(node: Reading[Any]) -> ZarrV3ConsolidatedMetadataReading | None:
    """The reading of the entries in a v3 group's envelope, if it has a sound one."""
    return node._read_entries() if node._read_entries else None
