"""What v3 arrays and groups share: the `node_type` that tells them apart, and extra fields."""

from collections.abc import Collection, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import BaseModel

from zarr_metadata import limits
from zarr_metadata.definition.base import Definition
from zarr_metadata.definition.canonical import simplest
from zarr_metadata.definition.components import Components
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.declarations import Declaration, UnclaimedDeclaration
from zarr_metadata.definition.keywords import JSONSchema
from zarr_metadata.definition.read import read_member
from zarr_metadata.json_values.views import EMPTY, JSON, view
from zarr_metadata.model import schemas
from zarr_metadata.model.document import Document
from zarr_metadata.model.found import is_waived
from zarr_metadata.model.members import Fields, Members
from zarr_metadata.model.reading import NodeReading
from zarr_metadata.problems import ValidationProblem, under
from zarr_metadata.v3.contexts import CORE_AND_EXTENSIONS_CONTEXT

if TYPE_CHECKING:
    from zarr_metadata.model.v3_array import ZarrV3ArrayMetadata  # noqa: F401
    from zarr_metadata.model.v3_group import ZarrV3GroupMetadata  # noqa: F401


class V3Node(Document):
    """A v3 array or group."""

    _key = "zarr.json"

    @property
    def must_understand_fields(self) -> Mapping[str, JSON]:
        """The unclaimed extra fields that do not say `"must_understand": false`, with their values."""
        return MappingProxyType(
            {
                key: view(field._tree)
                for key, field in self._extra.items()
                if isinstance(field, UnclaimedDeclaration) and not is_waived(field)
            }
        )

    def _canonical_extras(self) -> dict[str, Any]:
        attributes = self._tree.get("attributes")
        extras = {key: simplest(field) for key, field in self._extra.items()}
        return {"attributes": attributes, **extras} if attributes else extras


class ZarrV3NodeMetadataReading(NodeReading["ZarrV3ArrayMetadata | ZarrV3GroupMetadata"]):
    """The reading of a `zarr.json`: of an array, a group or an unknown node.

    Attributes:
        node_type: `"array"`, `"group"`, or None if the document says neither.
        extra_fields: The members that the spec does not define, by key.
    """

    node_type: str | None = None
    extra_fields: Mapping[str, Declaration] = EMPTY

    _default_context = CORE_AND_EXTENSIONS_CONTEXT
    _node_types: ClassVar[list[str]] = ["array", "group"]
    _by_type: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if len(cls._node_types) == 1:
            cls._by_type[cls._node_types[0]] = cls

    @classmethod
    def _of(cls, tree: Any, context: Context) -> Self:
        reading: Any = cls
        if cls is ZarrV3NodeMetadataReading:
            tag = tree.get("node_type") if type(tree) is dict else None
            reading = cls._by_type.get(
                tag if type(tag) is str else "", ZarrV3UnknownNodeMetadataReading
            )
        return reading._build(tree, context)  # type: ignore[no-any-return]

    @classmethod
    def _describe(cls, components: Components) -> JSONSchema:
        return schemas.v3_node(
            components, {tag: of._describe(components) for tag, of in cls._by_type.items()}
        )


class _Unknown(BaseModel, defer_build=True):
    zarr_format: Literal[3]
    node_type: Literal["array", "group"]


class ZarrV3UnknownNodeMetadataReading(ZarrV3NodeMetadataReading):
    """The reading of a document that is neither an array nor a group. It always has problems."""

    node_type: None = None
    metadata: None

    _members = Members(_Unknown, ["zarr_format", "node_type"])

    @classmethod
    def _scan(cls, tree: Any, context: Context) -> tuple[Fields, list[ValidationProblem]]:
        return {}, cls._members.read(tree)[1]


def read_extra_fields(
    tree: dict[str, Any],
    known: Collection[str],
    kind: type[Definition],
    context: Context,
    scanned: tuple[Fields, list[ValidationProblem]],
) -> None:
    """Add the members that the spec does not define to what a scan found."""
    fields, problems = scanned
    extra = {key: read_member(context, kind, key, tree[key]) for key in tree if key not in known}
    for key, field in extra.items():
        if field.problems and len(problems) <= limits.PROBLEMS:
            problems += under((key,), field.problems)
    fields["extra_fields"] = fields["_extra"] = MappingProxyType(extra)
