"""JSON Schema (draft 2020-12) for each kind of document, from the definitions of a context."""

from typing import Any

from zarr_metadata.definition.bridge.components import Components
from zarr_metadata.definition.several import Contexts
from zarr_metadata.model import kinds
from zarr_metadata.model.record import DocumentKind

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


def _schema(kind: DocumentKind[Any], context: Contexts) -> dict[str, Any]:
    components = Components(kind.format.require_context(context), "standalone")
    root = kind.describe(kind, components)
    if "$ref" in root:  # editors show the root's own title and description
        root = components.schemas.pop(root["$ref"].rpartition("/")[2])
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **root, "$defs": dict(sorted(components.schemas.items()))}


def node_metadata_json_schema_v3(context: Contexts = None) -> dict[str, Any]:
    """The schema of a `zarr.json`."""
    return _schema(kinds.V3_NODE, context)


def array_metadata_json_schema_v3(context: Contexts = None) -> dict[str, Any]:
    """The schema of an array's `zarr.json`."""
    return _schema(kinds.V3_ARRAY, context)


def group_metadata_json_schema_v3(context: Contexts = None) -> dict[str, Any]:
    """The schema of a group's `zarr.json`."""
    return _schema(kinds.V3_GROUP, context)


def consolidated_metadata_json_schema_v3(context: Contexts = None) -> dict[str, Any]:
    """The schema of a group's `consolidated_metadata` member."""
    return _schema(kinds.V3_CONSOLIDATED, context)


def node_metadata_json_schema_v2(context: Contexts = None) -> dict[str, Any]:
    """The schema of a `.zarray` or a `.zgroup`, which may have `attributes`."""
    return _schema(kinds.V2_NODE, context)


def array_metadata_json_schema_v2(context: Contexts = None) -> dict[str, Any]:
    """The schema of a `.zarray`, which may have `attributes`."""
    return _schema(kinds.V2_ARRAY, context)


def group_metadata_json_schema_v2(context: Contexts = None) -> dict[str, Any]:
    """The schema of a `.zgroup`, which may have `attributes`."""
    return _schema(kinds.V2_GROUP, context)


def consolidated_metadata_json_schema_v2(context: Contexts = None) -> dict[str, Any]:
    """The schema of a `.zmetadata`."""
    return _schema(kinds.V2_CONSOLIDATED, context)
