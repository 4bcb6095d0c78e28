"""JSON Schema (draft 2020-12) for each kind of document, from the definitions of a context."""

from typing import Any

from zarr_metadata import model
from zarr_metadata.definition.components import Components
from zarr_metadata.definition.context import Context

__all__ = [
    "array_metadata_json_schema_v2",
    "array_metadata_json_schema_v3",
    "consolidated_metadata_json_schema_v2",
    "consolidated_metadata_json_schema_v3",
    "group_metadata_json_schema_v2",
    "group_metadata_json_schema_v3",
    "node_metadata_json_schema_v2",
    "node_metadata_json_schema_v3",
]


def _schema(reading: type[model.Reading[Any]], context: Context | None) -> dict[str, Any]:
    components = Components(reading._checked(context), "standalone")
    root = reading._describe(components)
    if "$ref" in root:  # editors show the root's own title and description
        root = components.schemas.pop(root["$ref"].rpartition("/")[2])
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **root, "$defs": dict(sorted(components.schemas.items()))}


def node_metadata_json_schema_v3(context: Context | None = None) -> dict[str, Any]:
    """The schema of a `zarr.json`."""
    return _schema(model.ZarrV3NodeMetadataReading, context)


def array_metadata_json_schema_v3(context: Context | None = None) -> dict[str, Any]:
    """The schema of an array's `zarr.json`."""
    return _schema(model.ZarrV3ArrayMetadataReading, context)


def group_metadata_json_schema_v3(context: Context | None = None) -> dict[str, Any]:
    """The schema of a group's `zarr.json`."""
    return _schema(model.ZarrV3GroupMetadataReading, context)


def consolidated_metadata_json_schema_v3(context: Context | None = None) -> dict[str, Any]:
    """The schema of a group's `consolidated_metadata` member."""
    return _schema(model.ZarrV3ConsolidatedMetadataReading, context)


def node_metadata_json_schema_v2(context: Context | None = None) -> dict[str, Any]:
    """The schema of a `.zarray` or a `.zgroup`, which may have `attributes`."""
    return _schema(model.ZarrV2NodeMetadataReading, context)


def array_metadata_json_schema_v2(context: Context | None = None) -> dict[str, Any]:
    """The schema of a `.zarray`, which may have `attributes`."""
    return _schema(model.ZarrV2ArrayMetadataReading, context)


def group_metadata_json_schema_v2(context: Context | None = None) -> dict[str, Any]:
    """The schema of a `.zgroup`, which may have `attributes`."""
    return _schema(model.ZarrV2GroupMetadataReading, context)


def consolidated_metadata_json_schema_v2(context: Context | None = None) -> dict[str, Any]:
    """The schema of a `.zmetadata`."""
    return _schema(model.ZarrV2ConsolidatedMetadataReading, context)
