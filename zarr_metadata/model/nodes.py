"""What arrays and groups share: attributes, and in v3 the `node_type` and extra fields."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from typing_extensions import TypeForm

from zarr_metadata import limits
from zarr_metadata.definition.base import Definition
from zarr_metadata.definition.bridge.members import members_checker
from zarr_metadata.definition.bridge.messages import problems_of
from zarr_metadata.definition.canonical import simplest
from zarr_metadata.definition.read import Scope
from zarr_metadata.json_values.views import EMPTY, JSON, UNSET, view
from zarr_metadata.model.differences import Difference, node_differences
from zarr_metadata.model.document import Document, scan_members
from zarr_metadata.model.record import Record, Recorded, unclaimed_among
from zarr_metadata.problems import (
    Collector,
    MetadataValidationError,
    ValidationProblem,
    changed,
    past_limit,
)

T = TypeVar("T")


class NodeFacts(Recorded):
    """What the models and the readings of nodes have, in either format."""

    __slots__ = ()

    def attributes_as(self, type_: TypeForm[T]) -> T:
        """The attributes as a pydantic type, such as a model, a dataclass or a `TypedDict`.

        Raises:
            MetadataValidationError: They do not fit it. The problems are located in the document.
        """
        tree = self.record.tree
        attributes = tree.get("attributes", {}) if type(tree) is dict else None
        value, problems = parse_attributes(adapter_of(type_), attributes)
        if problems:
            raise MetadataValidationError(problems)
        return value  # type: ignore[no-any-return]

    def diff(self, other: "NodeFacts") -> list[Difference]:
        """Where another node, of either format, differs in meaning from this one.

        Each difference says whether going from this node to the other breaks the stored chunks.
        A group's consolidated metadata is left out, since it is about other nodes.

        Raises:
            TypeError: The other is not the model or the reading of a node.
            ValueError: One of them is the reading of something that is not JSON.
        """
        if not isinstance(other, NodeFacts):
            raise TypeError(f"expected a node's model or reading, found a {type(other).__name__}")
        if self.record.tree is UNSET or other.record.tree is UNSET:
            raise ValueError("expected two documents, found one that is not JSON")
        return list(node_differences(self, other))


adapter_of: Any = lru_cache(256)(TypeAdapter)


def parse_attributes(
    adapter: TypeAdapter[Any], tree: Any
) -> tuple[Any, Sequence[ValidationProblem]]:
    """Attributes as the adapter's type, or else their problems, located in the node's document."""
    try:
        # As JSON, so that a strict type takes a list for a tuple, and cannot change our tree.
        return adapter.validate_json(json.dumps(tree)), ()
    except ValidationError as error:
        if (found := error.error_count()) > (most := 50 * limits.PROBLEMS):
            faults = [past_limit((), "attributes", f"{most:,} faults to list", f"{found:,}")]
        else:
            faults = problems_of(error.errors(include_url=False), tree)
    problems = Collector()
    problems.add((changed(problem, code="attributes") for problem in faults), ("attributes",))
    return None, problems.listed()


class V3Node(NodeFacts, Document):
    """A v3 array or group."""

    @property
    def must_understand_fields(self) -> Mapping[str, JSON]:
        """The unclaimed extra fields that do not say `"must_understand": false`, with their values."""
        fields = (((key,), field) for key, field in self.record.extra_fields.items())
        return MappingProxyType(
            {field.name: view(field.tree) for _, field in unclaimed_among(fields)}
        )

    def _canonical_extras(self) -> dict[str, Any]:
        attributes = self.record.tree.get("attributes")
        extras = {key: simplest(field) for key, field in self.record.extra_fields.items()}
        return {"attributes": attributes, **extras} if attributes else extras


def scan_extra_fields(
    record: Record, problems: Collector, known: frozenset[str], kind: type[Definition]
) -> None:
    """Read the members of a v3 node that the spec does not define."""
    tree = record.tree
    record.members["extra_fields"] = EMPTY
    if type(tree) is not dict or known.issuperset(tree):
        return
    if len(tree) > limits.EXTRA_FIELDS:
        problems.append(past_limit((), "too_long", f"{limits.EXTRA_FIELDS:,} members"))
        return
    scope = Scope(record.context)
    extra = {key: scope.read_member(kind, key, tree[key]) for key in tree if key not in known}
    for key, field in extra.items():
        problems.add(field.problems, (key,))
    record.members["extra_fields"] = record.extra_fields = MappingProxyType(extra)


class _AnyV3Node(BaseModel, defer_build=True):
    zarr_format: Literal[3]
    node_type: Literal["array", "group"]


_ANY_V3_NODE = members_checker(_AnyV3Node)


def scan_unknown_v3(record: Record, problems: Collector) -> None:
    """Say why a document is neither an array nor a group. Only its `zarr_format` is checked too."""
    scan_members(record, problems, _ANY_V3_NODE)
    record.members = {}
