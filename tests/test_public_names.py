"""A new public name is a choice, so each is listed here."""

import importlib
import subprocess
import sys

import pytest

import zarr_metadata
from tests.helpers import ROOT

PUBLIC = {
    "model": """
        Difference JSONWriter MetadataValidationError Reading Repair Repaired ScopeConflictError
        UNSET ValidationProblem ZarrNodeMetadata ZarrNodeMetadataReading ZarrV2ArrayMetadata
        ZarrV2ArrayMetadataReading ZarrV2ConsolidatedMetadata ZarrV2ConsolidatedMetadataReading
        ZarrV2GroupMetadata ZarrV2GroupMetadataReading ZarrV2NodeMetadata ZarrV2NodeMetadataReading
        ZarrV2UnknownNodeMetadataReading ZarrV3ArrayMetadata ZarrV3ArrayMetadataReading
        ZarrV3ConsolidatedMetadata ZarrV3ConsolidatedMetadataReading ZarrV3GroupMetadata
        ZarrV3GroupMetadataReading ZarrV3NodeMetadata ZarrV3NodeMetadataReading
        ZarrV3UnknownNodeMetadataReading node_metadata_from_json_v3 node_metadata_from_key_value_v2
        node_metadata_from_key_value_v3 read_array_metadata_v2 read_array_metadata_v3
        read_consolidated_metadata_v2 read_consolidated_metadata_v3 read_group_metadata_v2
        read_group_metadata_v3 read_metadata read_node_metadata_v2 read_node_metadata_v3
        read_repaired_consolidated_metadata_v2 read_repaired_node_metadata_v2
        read_repaired_node_metadata_v3
    """,
    "problems": """
        Loc MetadataValidationError Report Unclaimed ValidationProblem
    """,
    "definition": """
        AcceptedDeclaration Configuration Context Declaration Definition InContext Omittable
        ReadAs RefusedDeclaration ScopeConflictError UnclaimedDeclaration canonical_fill_value
        canonical_of resolve with_problems
    """,
    "v3.definition": """
        ArrayArrayCodecDefinition ArrayBytesCodecDefinition ArrayExtraFieldDefinition
        BytesBytesCodecDefinition CORE_AND_EXTENSIONS_CONTEXT CORE_CONTEXT Chunk
        ChunkGridDefinition ChunkKeyEncodingDefinition CodecDefinition DataTypeDefinition
        ExtraFieldDefinition GroupExtraFieldDefinition Stage StorageTransformerDefinition
        StructField ZARR_PYTHON_CONTEXT ZarrV3Context
    """,
    "v2.definition": """
        CORE_V2_CONTEXT ZarrV2CodecDefinition ZarrV2Context ZarrV2DataTypeDefinition
    """,
    "v3.configurations": """
        BitRound Blosc Bytes CastValue Conditional Crc32c Datetime64 DefaultKeys FixedLengthUtf32
        Gzip N5Default NullTerminatedBytes PackBits RawBytes Rectilinear Regular Reshape ScalarMap
        ScaleOffset Sharding Struct StructField Structured Timedelta64 Transpose V2Keys VLenBytes
        VLenUtf8 Zfp Zstd
    """,
    "v2.configurations": """
        Adler32 AsType Base64 BitRound Blosc Bz2 Categorize Crc32 Crc32c Delta FixedScaleOffset
        Fletcher32 Gzip Jenkins Json Lz4 Lzma MsgPack PCodec PackBits Pickle Quantize Shuffle
        VLenArray VLenBytes VLenUtf8 Zfpy Zlib Zstd
    """,
    "pickles": """
        loads
    """,
    "policy": """
        Policy
    """,
    "portability": """
        IMPLEMENTATIONS Verdict opens_in
    """,
    "json_schema": """
        array_metadata_json_schema_v2 array_metadata_json_schema_v3
        consolidated_metadata_json_schema_v2 consolidated_metadata_json_schema_v3
        group_metadata_json_schema_v2 group_metadata_json_schema_v3 node_metadata_json_schema_v2
        node_metadata_json_schema_v3
    """,
    "store": """
        Difference Hierarchy Plan PlannedFile RepairedFile RepairedHierarchy Source StoreError
        consolidate_hierarchy convert_hierarchy diff_hierarchies read_hierarchy read_hierarchy_async
        repair_hierarchy
    """,
    "fastapi": """
        ZarrJSONResponse install json_body uploaded_file validation_error_handler
    """,
}


@pytest.mark.parametrize("name", PUBLIC)
def test_public_names(name):
    module = importlib.import_module(f"zarr_metadata.{name}")
    assert sorted(module.__all__) == PUBLIC[name].split()
    assert all(hasattr(module, each) for each in module.__all__)
    assert f"::: zarr_metadata.{name}\n" in (ROOT / "docs/api.md").read_text("utf-8")


def test_the_top_level_has_the_models():
    assert zarr_metadata.__all__ == zarr_metadata.model.__all__


def test_a_read_imports_nothing_heavy():
    script = "import sys, zarr_metadata as z; z.ZarrV2ArrayMetadata.create_default(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"fastapi", "numcodecs", "numpy", "obstore", "rich", "typer", "yaozarrs", "zarr_cm"}
    assert not heavy & set(loaded)
