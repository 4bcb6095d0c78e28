"""The models of metadata documents, their readers, and the readings that those return."""

from importlib import import_module
from typing import TYPE_CHECKING

from zarr_metadata.definition.context import ScopeConflictError
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.reading import Reading
from zarr_metadata.model.repairing import Repaired
from zarr_metadata.model.repairs import Repair
from zarr_metadata.model.v3_array import ZarrV3ArrayMetadata, ZarrV3ArrayMetadataReading
from zarr_metadata.model.v3_consolidated import (
    ZarrV3ConsolidatedMetadata,
    ZarrV3ConsolidatedMetadataReading,
)
from zarr_metadata.model.v3_group import ZarrV3GroupMetadata, ZarrV3GroupMetadataReading
from zarr_metadata.model.v3_nodes import ZarrV3NodeMetadataReading, ZarrV3UnknownNodeMetadataReading
from zarr_metadata.model.v3_readers import (
    ZarrV3NodeMetadata,
    node_metadata_from_json_v3,
    node_metadata_from_key_value_v3,
    read_array_metadata_v3,
    read_consolidated_metadata_v3,
    read_group_metadata_v3,
    read_node_metadata_v3,
    read_repaired_node_metadata_v3,
)
from zarr_metadata.model.writer import JSONWriter
from zarr_metadata.problems import MetadataValidationError, ValidationProblem

if TYPE_CHECKING:
    from zarr_metadata.model.v2_array import ZarrV2ArrayMetadata, ZarrV2ArrayMetadataReading
    from zarr_metadata.model.v2_consolidated import (
        ZarrV2ConsolidatedMetadata,
        ZarrV2ConsolidatedMetadataReading,
    )
    from zarr_metadata.model.v2_group import ZarrV2GroupMetadata, ZarrV2GroupMetadataReading
    from zarr_metadata.model.v2_nodes import ZarrV2NodeMetadataReading
    from zarr_metadata.model.v2_readers import (
        ZarrV2NodeMetadata,
        node_metadata_from_key_value_v2,
        read_array_metadata_v2,
        read_consolidated_metadata_v2,
        read_group_metadata_v2,
        read_node_metadata_v2,
        read_repaired_consolidated_metadata_v2,
        read_repaired_node_metadata_v2,
    )
else:

    def __getattr__(name):
        """Load v2 on first use, so that a program that reads only v3 starts sooner."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.v2_readers"), name)
        return globals()[name]

    def __dir__():
        return __all__


__all__ = [
    "UNSET",
    "JSONWriter",
    "MetadataValidationError",
    "Reading",
    "Repair",
    "Repaired",
    "ScopeConflictError",
    "ValidationProblem",
    "ZarrV2ArrayMetadata",
    "ZarrV2ArrayMetadataReading",
    "ZarrV2ConsolidatedMetadata",
    "ZarrV2ConsolidatedMetadataReading",
    "ZarrV2GroupMetadata",
    "ZarrV2GroupMetadataReading",
    "ZarrV2NodeMetadata",
    "ZarrV2NodeMetadataReading",
    "ZarrV3ArrayMetadata",
    "ZarrV3ArrayMetadataReading",
    "ZarrV3ConsolidatedMetadata",
    "ZarrV3ConsolidatedMetadataReading",
    "ZarrV3GroupMetadata",
    "ZarrV3GroupMetadataReading",
    "ZarrV3NodeMetadata",
    "ZarrV3NodeMetadataReading",
    "ZarrV3UnknownNodeMetadataReading",
    "node_metadata_from_json_v3",
    "node_metadata_from_key_value_v2",
    "node_metadata_from_key_value_v3",
    "read_array_metadata_v2",
    "read_array_metadata_v3",
    "read_consolidated_metadata_v2",
    "read_consolidated_metadata_v3",
    "read_group_metadata_v2",
    "read_group_metadata_v3",
    "read_node_metadata_v2",
    "read_node_metadata_v3",
    "read_repaired_consolidated_metadata_v2",
    "read_repaired_node_metadata_v2",
    "read_repaired_node_metadata_v3",
]
