"""The v3 readers. Each takes parsed JSON or the stored bytes, and raises for no input."""

from typing import Annotated, TypeAlias

from zarr_metadata.definition.context import Context
from zarr_metadata.definition.plugin import either
from zarr_metadata.model.document import Store, model_of, stored
from zarr_metadata.model.repairing import Repaired, repaired
from zarr_metadata.model.v3_array import ZarrV3ArrayMetadata, ZarrV3ArrayMetadataReading
from zarr_metadata.model.v3_consolidated import ZarrV3ConsolidatedMetadataReading
from zarr_metadata.model.v3_group import ZarrV3GroupMetadata, ZarrV3GroupMetadataReading
from zarr_metadata.model.v3_nodes import (
    V3Node,
    ZarrV3NodeMetadataReading,
    ZarrV3UnknownNodeMetadataReading,
)

ZarrV3NodeMetadata: TypeAlias = Annotated[
    ZarrV3ArrayMetadata | ZarrV3GroupMetadata, either(ZarrV3NodeMetadataReading, V3Node)
]
"""An array or a group, told apart by `node_type`. No tag shows in an error's location."""


def read_node_metadata_v3(
    document: object, context: Context | None = None
) -> ZarrV3ArrayMetadataReading | ZarrV3GroupMetadataReading | ZarrV3UnknownNodeMetadataReading:
    """Read a `zarr.json` as the kind of node that its `node_type` names."""
    return ZarrV3NodeMetadataReading._read(document, context)  # type: ignore[return-value]


def read_array_metadata_v3(
    document: object, context: Context | None = None
) -> ZarrV3ArrayMetadataReading:
    """Read the `zarr.json` of an array."""
    return ZarrV3ArrayMetadataReading._read(document, context)


def read_group_metadata_v3(
    document: object, context: Context | None = None
) -> ZarrV3GroupMetadataReading:
    """Read the `zarr.json` of a group. Of its consolidated metadata, only the envelope is checked."""
    return ZarrV3GroupMetadataReading._read(document, context)


def read_consolidated_metadata_v3(
    member: object, context: Context | None = None
) -> ZarrV3ConsolidatedMetadataReading:
    """Read a group's `consolidated_metadata` member: every entry, and the tree that they form."""
    return ZarrV3ConsolidatedMetadataReading._read(member, context)


def node_metadata_from_json_v3(
    document: object, context: Context | None = None
) -> ZarrV3ArrayMetadata | ZarrV3GroupMetadata:
    """The model of a `zarr.json`. Raises `MetadataValidationError` with all of its problems."""
    return model_of(ZarrV3NodeMetadataReading._read(document, context))


def node_metadata_from_key_value_v3(
    store: Store, context: Context | None = None
) -> ZarrV3ArrayMetadata | ZarrV3GroupMetadata:
    """The model of the `zarr.json` that a store holds. Raises `MetadataValidationError`."""
    return node_metadata_from_json_v3(stored(store, "zarr.json"), context)


def read_repaired_node_metadata_v3(
    document: object, context: Context | None = None, *, null_fill: object = None
) -> Repaired[ZarrV3NodeMetadataReading]:
    """Repair a `zarr.json`, with the entries of its consolidated metadata, and read the result.

    `null_fill` takes the place of a null fill value wherever it fits. Without it, null stays.
    """
    return repaired(ZarrV3NodeMetadataReading._read(document, context), null_fill)
