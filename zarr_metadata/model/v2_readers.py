"""The v2 readers. Each takes parsed JSON or the stored bytes, and raises for no input."""

from collections.abc import Mapping
from typing import Annotated, TypeAlias

from zarr_metadata.definition.context import Context
from zarr_metadata.definition.plugin import either
from zarr_metadata.json_values.load import load
from zarr_metadata.model.document import Store, model_of
from zarr_metadata.model.repairing import Repaired, repaired, repairs_for
from zarr_metadata.model.repairs import applied
from zarr_metadata.model.v2_array import ZarrV2ArrayMetadata, ZarrV2ArrayMetadataReading
from zarr_metadata.model.v2_consolidated import (
    ZarrV2ConsolidatedMetadata as ZarrV2ConsolidatedMetadata,
)
from zarr_metadata.model.v2_consolidated import ZarrV2ConsolidatedMetadataReading
from zarr_metadata.model.v2_group import ZarrV2GroupMetadata, ZarrV2GroupMetadataReading
from zarr_metadata.model.v2_nodes import V2Node, ZarrV2NodeMetadataReading

ZarrV2NodeMetadata: TypeAlias = Annotated[
    ZarrV2ArrayMetadata | ZarrV2GroupMetadata, either(ZarrV2NodeMetadataReading, V2Node)
]
"""A v2 group if it has no member but `zarr_format` and `attributes`, and otherwise an array."""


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


def node_metadata_from_key_value_v2(
    store: Store, context: Context | None = None
) -> ZarrV2ArrayMetadata | ZarrV2GroupMetadata:
    """The model of the v2 node that a store holds. Raises `MetadataValidationError`."""
    return model_of(read_node_metadata_v2(store, context))


def read_repaired_node_metadata_v2(
    files: Mapping[str, object], context: Context | None = None
) -> Repaired[ZarrV2NodeMetadataReading]:
    """Repair a v2 node's files, and read the result."""
    reading = ZarrV2NodeMetadataReading._read_files(files, context)
    repairs = tuple(repairs_for(reading))
    if repairs:
        file = applied(load(files[".zarray"])[0], repairs)
        reading = ZarrV2NodeMetadataReading._read_files({**files, ".zarray": file}, context)
    return Repaired(reading, repairs)


def read_repaired_consolidated_metadata_v2(
    document: object, context: Context | None = None
) -> Repaired[ZarrV2ConsolidatedMetadataReading]:
    """Repair the entries of a `.zmetadata`, and read the result."""
    return repaired(ZarrV2ConsolidatedMetadataReading._read(document, context))
