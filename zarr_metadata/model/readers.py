"""The readers. Each takes parsed JSON or the stored bytes, and raises for no input."""

from collections.abc import Mapping
from typing import Annotated, TypeAlias

from pydantic import GetPydanticSchema

from zarr_metadata.definition.context import Context
from zarr_metadata.definition.plugin import Plugin
from zarr_metadata.model.document import Store, model_of, stored
from zarr_metadata.model.v2_array import ZarrV2ArrayMetadata, ZarrV2ArrayMetadataReading
from zarr_metadata.model.v2_consolidated import ZarrV2ConsolidatedMetadataReading
from zarr_metadata.model.v2_group import ZarrV2GroupMetadata, ZarrV2GroupMetadataReading
from zarr_metadata.model.v2_nodes import V2Node, ZarrV2NodeMetadataReading
from zarr_metadata.model.v3_array import ZarrV3ArrayMetadata, ZarrV3ArrayMetadataReading
from zarr_metadata.model.v3_consolidated import ZarrV3ConsolidatedMetadataReading
from zarr_metadata.model.v3_group import ZarrV3GroupMetadata, ZarrV3GroupMetadataReading
from zarr_metadata.model.v3_nodes import (
    V3Node,
    ZarrV3NodeMetadataReading,
    ZarrV3UnknownNodeMetadataReading,
)


def _either(reading: type, model: type) -> GetPydanticSchema:
    return GetPydanticSchema(lambda source, handler: Plugin(reading, model).schema())


ZarrV3NodeMetadata: TypeAlias = Annotated[
    ZarrV3ArrayMetadata | ZarrV3GroupMetadata, _either(ZarrV3NodeMetadataReading, V3Node)
]
"""An array or a group, told apart by `node_type`. No tag shows in an error's location."""

ZarrV2NodeMetadata: TypeAlias = Annotated[
    ZarrV2ArrayMetadata | ZarrV2GroupMetadata, _either(ZarrV2NodeMetadataReading, V2Node)
]
"""A v2 group if it has no member but `zarr_format` and `attributes`, and otherwise an array."""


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


def read_node_metadata_v2(
    files: Mapping[str, object], context: Context | None = None
) -> ZarrV2NodeMetadataReading:
    """Read a v2 node from a mapping of `.zarray` or `.zgroup`, and `.zattrs` if there is one."""
    return ZarrV2NodeMetadataReading._read_files(files, context)


def read_array_metadata_v2(
    document: object, context: Context | None = None
) -> ZarrV2ArrayMetadataReading:
    """Read a `.zarray`, with its attributes, if any, as the member `attributes`."""
    return ZarrV2ArrayMetadataReading._read(document, context)


def read_group_metadata_v2(
    document: object, context: Context | None = None
) -> ZarrV2GroupMetadataReading:
    """Read a `.zgroup`, with its attributes, if any, as the member `attributes`."""
    return ZarrV2GroupMetadataReading._read(document, context)


def read_consolidated_metadata_v2(
    document: object, context: Context | None = None
) -> ZarrV2ConsolidatedMetadataReading:
    """Read a `.zmetadata`: every entry, and the tree that they form."""
    return ZarrV2ConsolidatedMetadataReading._read(document, context)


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


def node_metadata_from_key_value_v2(
    store: Store, context: Context | None = None
) -> ZarrV2ArrayMetadata | ZarrV2GroupMetadata:
    """The model of the v2 node that a store holds. Raises `MetadataValidationError`."""
    return model_of(read_node_metadata_v2(store, context))
