"""The table of the kinds of document."""

from typing import Any

from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model import readings, schemas, v2_consolidated, v2_nodes, v3_array, v3_group
from zarr_metadata.model.document import Document
from zarr_metadata.model.nodes import scan_unknown_v3
from zarr_metadata.model.paths import ZARR_JSON, ZARRAY, ZGROUP, ZMETADATA
from zarr_metadata.model.record import DocumentKind, Format
from zarr_metadata.v2.kinds import DEFAULT_CONTEXT, ZarrV2Context
from zarr_metadata.v3.kinds import ZarrV3Context

V3 = Format(3, ZarrV3Context, ("zarr_metadata.v3.contexts", "CORE_AND_EXTENSIONS_CONTEXT"))
V2 = Format(2, ZarrV2Context, DEFAULT_CONTEXT)


def _choose_v3(tree: Any) -> DocumentKind[Any]:
    node_type = tree.get("node_type") if type(tree) is dict else None
    return V3_ARRAY if node_type == "array" else V3_GROUP if node_type == "group" else V3_UNKNOWN


def _choose_v2(tree: Any) -> DocumentKind[Any]:
    if tree is UNSET:
        return V2_UNKNOWN
    # As one value, a group has no member but these two.
    is_array = type(tree) is dict and not tree.keys() <= {"zarr_format", "attributes"}
    return V2_ARRAY if is_array else V2_GROUP


V3_ARRAY = DocumentKind(
    V3,
    ZARR_JSON,
    readings.ZarrV3ArrayMetadataReading,
    node_type="array",
    model=v3_array.ZarrV3ArrayMetadata,
    scan=v3_array.scan,
    describe=schemas.v3_array,
)
V3_GROUP = DocumentKind(
    V3,
    ZARR_JSON,
    readings.ZarrV3GroupMetadataReading,
    node_type="group",
    model=v3_group.ZarrV3GroupMetadata,
    scan=v3_group.scan_group,
    describe=schemas.v3_group,
)
V3_UNKNOWN = DocumentKind(
    V3, ZARR_JSON, readings.ZarrV3UnknownNodeMetadataReading, scan=scan_unknown_v3
)
V3_NODE: DocumentKind[Any] = DocumentKind(
    V3,
    ZARR_JSON,
    readings.ZarrV3NodeMetadataReading,
    choices=(V3_ARRAY, V3_GROUP),
    choose=_choose_v3,
    describe=schemas.v3_node,
)
V3_CONSOLIDATED = DocumentKind(
    V3,
    ZARR_JSON,
    readings.ZarrV3ConsolidatedMetadataReading,
    model=v3_group.ZarrV3ConsolidatedMetadata,
    scan=v3_group.scan_consolidated,
    describe=schemas.v3_consolidated,
    inner=V3_NODE,
)
V3_GROUP.inner = V3_CONSOLIDATED
V2_ARRAY = DocumentKind(
    V2,
    ZARRAY,
    readings.ZarrV2ArrayMetadataReading,
    node_type="array",
    model=v2_nodes.ZarrV2ArrayMetadata,
    scan=v2_nodes.scan_array,
    describe=schemas.v2_array,
)
V2_GROUP = DocumentKind(
    V2,
    ZGROUP,
    readings.ZarrV2GroupMetadataReading,
    node_type="group",
    model=v2_nodes.ZarrV2GroupMetadata,
    scan=v2_nodes.scan_group,
    describe=schemas.v2_group,
)
V2_UNKNOWN = DocumentKind(
    V2, ZARRAY, readings.ZarrV2UnknownNodeMetadataReading, scan=v2_nodes.scan_unknown
)
V2_NODE: DocumentKind[Any] = DocumentKind(
    V2,
    ZARRAY,
    readings.ZarrV2NodeMetadataReading,
    choices=(V2_ARRAY, V2_GROUP),
    choose=_choose_v2,
    describe=schemas.v2_node,
)
V2_CONSOLIDATED = DocumentKind(
    V2,
    ZMETADATA,
    readings.ZarrV2ConsolidatedMetadataReading,
    model=v2_consolidated.ZarrV2ConsolidatedMetadata,
    scan=v2_consolidated.scan,
    describe=schemas.v2_consolidated,
    inner=V2_NODE,
)


def _member(name: str) -> property:
    return property(lambda reading: reading.record.members.get(name))


def _introduce(kind: DocumentKind[Any]) -> None:
    """Tell a kind's classes of it. They lie below this table, and so cannot import it."""
    kind.reading.document_kind = kind
    model: type[Document] | None = kind.model
    if model is not None:
        model.document_kind = kind
        # Only now can the model's schema be built. FastAPI warns if that is put off further.
        model.model_config["defer_build"] = False
        model.model_rebuild()
        for name in model.__pydantic_fields__.keys() - {"node_type", "metadata"}:
            setattr(kind.reading, name, _member(name))


for _kind in [value for value in globals().values() if isinstance(value, DocumentKind)]:
    _introduce(_kind)
