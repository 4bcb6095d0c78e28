"""Reading a document whose format and kind are not known beforehand."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

from zarr_metadata.definition.bridge.messages import validation_error
from zarr_metadata.definition.bridge.plugin import (
    HouseRules,
    JSONText,
    Policies,
    either,
    policies_in,
)
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.several import Contexts, contexts_in
from zarr_metadata.json_values.load import BYTES
from zarr_metadata.json_values.views import HoldsTree
from zarr_metadata.model import kinds
from zarr_metadata.model.allow_lists import with_format_checked
from zarr_metadata.model.detection import read_any
from zarr_metadata.model.fields import DocumentField, read_again
from zarr_metadata.model.read import with_entries
from zarr_metadata.model.readings import (
    NodeReading,
    ZarrV2ConsolidatedMetadataReading,
    ZarrV3ConsolidatedMetadataReading,
)
from zarr_metadata.model.record import Recorded
from zarr_metadata.model.texts import drop_needless_text
from zarr_metadata.model.v2_consolidated import ZarrV2ConsolidatedMetadata
from zarr_metadata.model.v2_nodes import ZarrV2ArrayMetadata, ZarrV2GroupMetadata
from zarr_metadata.model.v3_array import ZarrV3ArrayMetadata
from zarr_metadata.model.v3_group import ZarrV3ConsolidatedMetadata, ZarrV3GroupMetadata

_KINDS = kinds.V3_NODE, kinds.V2_NODE, kinds.V2_CONSOLIDATED, kinds.V3_CONSOLIDATED


@dataclass(frozen=True)
class _AnyDocumentField:
    """The plugin's `FieldType` for a document of any kind."""

    holds_model: bool

    @property
    def node_types(self) -> list[str]:
        return []

    def takes(self, context: Context) -> bool:
        return True

    def read(self, value: Any, contexts: Sequence[Context]) -> Any:
        if isinstance(value, Recorded):
            kind = value.record.kind
            return read_again(value, kind, kind.format.context_among(contexts))
        if isinstance(value, JSONText):
            return read_any(value.data, value.name, contexts)
        if isinstance(value, BYTES):  # which every field refuses
            return DocumentField(kinds.V3_NODE, None).read(value, contexts)
        return read_any(value, None, contexts)

    def check(
        self, reading: Any, contexts: Sequence[Context], policies: Sequence[HouseRules]
    ) -> Any:
        for policy in policies:
            reading = policy.check(reading)
        return with_format_checked(reading, contexts, policies)

    def result(self, reading: Any) -> Any:
        if not self.holds_model:
            drop_needless_text(reading)
            return reading
        if reading.problems:
            raise validation_error("ZarrNodeMetadata", reading.problems)
        return reading.metadata

    def describe(self, contexts: Sequence[Context], handler: Any) -> Any:
        return {"anyOf": [DocumentField(k, None).describe(contexts, handler) for k in _KINDS]}

    def dump(self, value: Any) -> Any:
        return DocumentField(kinds.V3_NODE, HoldsTree if self.holds_model else None).dump(value)


ZarrNodeMetadata: TypeAlias = Annotated[
    ZarrV3ArrayMetadata
    | ZarrV3GroupMetadata
    | ZarrV3ConsolidatedMetadata
    | ZarrV2ArrayMetadata
    | ZarrV2GroupMetadata
    | ZarrV2ConsolidatedMetadata,
    either(_AnyDocumentField(holds_model=True)),
]
"""A node or consolidated metadata of either format, told apart as `read_metadata` does."""

ZarrNodeMetadataReading: TypeAlias = Annotated[
    NodeReading | ZarrV3ConsolidatedMetadataReading | ZarrV2ConsolidatedMetadataReading,
    either(_AnyDocumentField(holds_model=False)),
]
"""The reading of any document. As a pydantic type, it collects problems where a model would raise."""


def read_metadata(
    data: object,
    name: str | os.PathLike[str] | None = None,
    *,
    context: Contexts = None,
    policy: Policies = None,
) -> ZarrNodeMetadataReading:
    """Read any one document of either format, with its consolidated entries.

    Args:
        data: The stored bytes, or parsed JSON. Nothing is ever opened or fetched.
        name: The name or path of its file. `zarr.json`, `.zarray`, `.zgroup`, `.zattrs` and
            `.zmetadata` tell its kind. With any other name or none, its members do.
        context: One context or several. A format that has none among them gets its default,
            or is refused if a policy has `refuse_unclaimed`.
        policy: One `Policy` or several, for the document and for each of its entries.

    Raises:
        TypeError: `context` is no context, or `policy` no policy.
    """
    contexts, policies = contexts_in(context), policies_in(policy)
    field = _AnyDocumentField(holds_model=False)
    if isinstance(data, Recorded):  # a model or a reading knows its kind
        reading = with_entries(field.read(data, contexts))
    else:
        reading = read_any(data, None if name is None else os.fsdecode(name), contexts)
    result: ZarrNodeMetadataReading = field.result(field.check(reading, contexts, policies))
    return result
