"""The models of metadata documents, their readers, and the readings that those return."""

from zarr_metadata.definition.context import ScopeConflictError
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.any_document import (
    ZarrNodeMetadata,
    ZarrNodeMetadataReading,
    read_metadata,
)
from zarr_metadata.model.differences import Difference
from zarr_metadata.model.readers import (
    ZarrV2NodeMetadata,
    ZarrV3NodeMetadata,
    node_metadata_from_json_v3,
    node_metadata_from_key_value_v2,
    node_metadata_from_key_value_v3,
    read_array_metadata_v2,
    read_array_metadata_v3,
    read_consolidated_metadata_v2,
    read_consolidated_metadata_v3,
    read_group_metadata_v2,
    read_group_metadata_v3,
    read_node_metadata_v2,
    read_node_metadata_v3,
    read_repaired_consolidated_metadata_v2,
    read_repaired_node_metadata_v2,
    read_repaired_node_metadata_v3,
)
from zarr_metadata.model.reading import Reading
from zarr_metadata.model.readings import (
    ZarrV2ArrayMetadataReading,
    ZarrV2ConsolidatedMetadataReading,
    ZarrV2GroupMetadataReading,
    ZarrV2NodeMetadataReading,
    ZarrV2UnknownNodeMetadataReading,
    ZarrV3ArrayMetadataReading,
    ZarrV3ConsolidatedMetadataReading,
    ZarrV3GroupMetadataReading,
    ZarrV3NodeMetadataReading,
    ZarrV3UnknownNodeMetadataReading,
)
from zarr_metadata.model.repairs.repair import Repair
from zarr_metadata.model.repairs.repairing import Repaired
from zarr_metadata.model.v2_consolidated import ZarrV2ConsolidatedMetadata
from zarr_metadata.model.v2_nodes import ZarrV2ArrayMetadata, ZarrV2GroupMetadata
from zarr_metadata.model.v3_array import ZarrV3ArrayMetadata
from zarr_metadata.model.v3_group import ZarrV3ConsolidatedMetadata, ZarrV3GroupMetadata
from zarr_metadata.model.writer import JSONWriter
from zarr_metadata.pickles import publish
from zarr_metadata.problems import MetadataValidationError, ValidationProblem

__all__ = [
    "UNSET",
    "Difference",
    "JSONWriter",
    "MetadataValidationError",
    "Reading",
    "Repair",
    "Repaired",
    "ScopeConflictError",
    "ValidationProblem",
    "ZarrNodeMetadata",
    "ZarrNodeMetadataReading",
    "ZarrV2ArrayMetadata",
    "ZarrV2ArrayMetadataReading",
    "ZarrV2ConsolidatedMetadata",
    "ZarrV2ConsolidatedMetadataReading",
    "ZarrV2GroupMetadata",
    "ZarrV2GroupMetadataReading",
    "ZarrV2NodeMetadata",
    "ZarrV2NodeMetadataReading",
    "ZarrV2UnknownNodeMetadataReading",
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
    "read_metadata",
    "read_node_metadata_v2",
    "read_node_metadata_v3",
    "read_repaired_consolidated_metadata_v2",
    "read_repaired_node_metadata_v2",
    "read_repaired_node_metadata_v3",
]

publish(__name__, *(globals()[name] for name in __all__))
