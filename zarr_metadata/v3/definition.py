"""Zarr v3's kinds of definition, its context, and the contexts that come ready-made."""

from zarr_metadata.v3.chunks import Chunk, Stage
from zarr_metadata.v3.contexts import CORE_AND_EXTENSIONS_CONTEXT, CORE_CONTEXT
from zarr_metadata.v3.data_types.struct import StructField
from zarr_metadata.v3.kinds import (
    ArrayArrayCodecDefinition,
    ArrayBytesCodecDefinition,
    ArrayExtraFieldDefinition,
    BytesBytesCodecDefinition,
    ChunkGridDefinition,
    ChunkKeyEncodingDefinition,
    CodecDefinition,
    DataTypeDefinition,
    ExtraFieldDefinition,
    GroupExtraFieldDefinition,
    StorageTransformerDefinition,
    ZarrV3Context,
)
from zarr_metadata.v3.zarr_python import ZARR_PYTHON_CONTEXT

__all__ = [
    "CORE_AND_EXTENSIONS_CONTEXT",
    "CORE_CONTEXT",
    "ZARR_PYTHON_CONTEXT",
    "ArrayArrayCodecDefinition",
    "ArrayBytesCodecDefinition",
    "ArrayExtraFieldDefinition",
    "BytesBytesCodecDefinition",
    "Chunk",
    "ChunkGridDefinition",
    "ChunkKeyEncodingDefinition",
    "CodecDefinition",
    "DataTypeDefinition",
    "ExtraFieldDefinition",
    "GroupExtraFieldDefinition",
    "Stage",
    "StorageTransformerDefinition",
    "StructField",
    "ZarrV3Context",
]
