"""The readers. Each takes parsed JSON or the stored bytes, and raises for no input."""

from collections.abc import Mapping
from typing import Annotated, TypeAlias

from zarr_metadata.definition.bridge.plugin import either
from zarr_metadata.definition.several import Contexts
from zarr_metadata.json_values.load import load
from zarr_metadata.model import kinds
from zarr_metadata.model.document import Store, stored
from zarr_metadata.model.fields import DocumentField
from zarr_metadata.model.nodes import V3Node
from zarr_metadata.model.paths import ZARR_JSON, ZARRAY
from zarr_metadata.model.read import read, require_model
from zarr_metadata.model.readings import (
    V2NodeReading,
    V3NodeReading,
    ZarrV2ArrayMetadataReading,
    ZarrV2ConsolidatedMetadataReading,
    ZarrV2GroupMetadataReading,
    ZarrV3ArrayMetadataReading,
    ZarrV3ConsolidatedMetadataReading,
    ZarrV3GroupMetadataReading,
)
from zarr_metadata.model.repairs.repair import applied
from zarr_metadata.model.repairs.repairing import Repaired, repaired, repairs_for
from zarr_metadata.model.v2_files import read_files
from zarr_metadata.model.v2_nodes import V2Node, ZarrV2ArrayMetadata, ZarrV2GroupMetadata
from zarr_metadata.model.v3_array import ZarrV3ArrayMetadata
from zarr_metadata.model.v3_group import ZarrV3GroupMetadata

ZarrV3NodeMetadata: TypeAlias = Annotated[
    ZarrV3ArrayMetadata | ZarrV3GroupMetadata, either(DocumentField(kinds.V3_NODE, V3Node))
]
"""An array or a group, told apart by `node_type`. No tag shows in an error's location."""

ZarrV2NodeMetadata: TypeAlias = Annotated[
    ZarrV2ArrayMetadata | ZarrV2GroupMetadata, either(DocumentField(kinds.V2_NODE, V2Node))
]
"""A v2 group if it has no member but `zarr_format` and `attributes`, and otherwise an array."""


def read_node_metadata_v3(document: object, context: Contexts = None) -> V3NodeReading:
    """Read a `zarr.json` as the kind of node that its `node_type` names."""
    reading: V3NodeReading = read(kinds.V3_NODE, document, context)
    return reading


def read_array_metadata_v3(
    document: object, context: Contexts = None
) -> ZarrV3ArrayMetadataReading:
    """Read the `zarr.json` of an array."""
    return read(kinds.V3_ARRAY, document, context)


def read_group_metadata_v3(
    document: object, context: Contexts = None
) -> ZarrV3GroupMetadataReading:
    """Read the `zarr.json` of a group. Of its consolidated metadata, only the envelope is checked."""
    return read(kinds.V3_GROUP, document, context)


def read_consolidated_metadata_v3(
    member: object, context: Contexts = None
) -> ZarrV3ConsolidatedMetadataReading:
    """Read a group's `consolidated_metadata` member: every entry, and the tree that they form."""
    return read(kinds.V3_CONSOLIDATED, member, context)


def node_metadata_from_json_v3(
    document: object, context: Contexts = None
) -> ZarrV3ArrayMetadata | ZarrV3GroupMetadata:
    """The model of a `zarr.json`. Raises `MetadataValidationError` with all of its problems."""
    return require_model(read_node_metadata_v3(document, context))  # type: ignore[return-value]


def node_metadata_from_key_value_v3(
    store: Store, context: Contexts = None
) -> ZarrV3ArrayMetadata | ZarrV3GroupMetadata:
    """The model of the `zarr.json` that a store holds. Raises `MetadataValidationError`."""
    return node_metadata_from_json_v3(stored(store, ZARR_JSON), context)


def read_repaired_node_metadata_v3(
    document: object, context: Contexts = None, *, null_fill: object = None
) -> Repaired[V3NodeReading]:
    """Repair a `zarr.json`, with the entries of its consolidated metadata, and read the result.

    `null_fill` takes the place of a null fill value wherever it fits. Without it, null stays.
    """
    return repaired(read(kinds.V3_NODE, document, context), null_fill)


def read_node_metadata_v2(files: Mapping[str, object], context: Contexts = None) -> V2NodeReading:
    """Read a v2 node from a mapping of `.zarray` or `.zgroup`, and `.zattrs` if there is one."""
    reading: V2NodeReading = read_files(kinds.V2_NODE, files, context)
    return reading


def read_array_metadata_v2(
    document: object, context: Contexts = None
) -> ZarrV2ArrayMetadataReading:
    """Read a `.zarray`, with its attributes, if any, as the member `attributes`."""
    return read(kinds.V2_ARRAY, document, context)


def read_group_metadata_v2(
    document: object, context: Contexts = None
) -> ZarrV2GroupMetadataReading:
    """Read a `.zgroup`, with its attributes, if any, as the member `attributes`."""
    return read(kinds.V2_GROUP, document, context)


def read_consolidated_metadata_v2(
    document: object, context: Contexts = None
) -> ZarrV2ConsolidatedMetadataReading:
    """Read a `.zmetadata`: every entry, and the tree that they form."""
    return read(kinds.V2_CONSOLIDATED, document, context)


def node_metadata_from_key_value_v2(
    store: Store, context: Contexts = None
) -> ZarrV2ArrayMetadata | ZarrV2GroupMetadata:
    """The model of the v2 node that a store holds. Raises `MetadataValidationError`."""
    return require_model(read_node_metadata_v2(store, context))  # type: ignore[return-value]


def read_repaired_node_metadata_v2(
    files: Mapping[str, object], context: Contexts = None
) -> Repaired[V2NodeReading]:
    """Repair a v2 node's files, and read the result."""
    reading = read_files(kinds.V2_NODE, files, context)
    repairs = tuple(repairs_for(reading))
    if repairs:
        file = applied(load(files[ZARRAY])[0], repairs)
        reading = read_files(kinds.V2_NODE, {**files, ZARRAY: file}, context)
    return Repaired(reading, repairs)


def read_repaired_consolidated_metadata_v2(
    document: object, context: Contexts = None
) -> Repaired[ZarrV2ConsolidatedMetadataReading]:
    """Repair the entries of a `.zmetadata`, and read the result."""
    return repaired(read(kinds.V2_CONSOLIDATED, document, context))
