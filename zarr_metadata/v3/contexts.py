"""The contexts of the core spec and of the extension registry."""

from zarr_metadata.definition.ready_made import ready_made
from zarr_metadata.v3 import configurations, envelope  # noqa: F401 (it publishes its classes)
from zarr_metadata.v3.codecs import (
    bitround,
    bytes,
    cast_value,
    compressors,
    conditional,
    n5,
    packbits,
    reshape,
    scale_offset,
    sharding,
    transpose,
    vlen,
    zfp,
)
from zarr_metadata.v3.data_types import binary, numeric, struct, text, time
from zarr_metadata.v3.grids import keys, rectilinear, regular
from zarr_metadata.v3.kinds import ZarrV3Context
from zarr_metadata.v3.pipeline import problems_in_any_array

HOME = "zarr_metadata.v3.definition"

_core = ZarrV3Context(
    name="Core",
    data_types=[*numeric.CORE, binary.RAW],
    chunk_grids=[regular.REGULAR],
    chunk_key_encodings=keys.KEY_ENCODINGS,
    codecs=[
        transpose.TRANSPOSE,
        bytes.BYTES,
        sharding.SHARDING,
        compressors.GZIP,
        compressors.BLOSC,
        compressors.CRC32C,
    ],
    group_extra_fields=[envelope.CONSOLIDATED],
)
_registry = ZarrV3Context(
    data_types=[
        *numeric.REGISTERED,
        *time.TIMES,
        binary.BYTES,
        text.STRING,
        text.FIXED_LENGTH_UTF32,
        struct.STRUCT,
        struct.STRUCTURED,
    ],
    chunk_grids=[rectilinear.RECTILINEAR],
    codecs=[
        bitround.BITROUND,
        cast_value.CAST_VALUE,
        reshape.RESHAPE,
        scale_offset.SCALE_OFFSET,
        n5.N5_DEFAULT,
        packbits.PACKBITS,
        vlen.VLEN_BYTES,
        vlen.VLEN_UTF8,
        zfp.ZFP,
        conditional.CONDITIONAL,
        compressors.ZSTD,
    ],
)

CORE_CONTEXT = ready_made(HOME, "CORE_CONTEXT", _core, problems_in_any_array)
"""The core spec, with the `consolidated_metadata` envelope."""

CORE_AND_EXTENSIONS_CONTEXT = ready_made(
    HOME, "CORE_AND_EXTENSIONS_CONTEXT", _core.union(_registry, name=""), problems_in_any_array
)
"""The core spec and the whole extension registry. It is the default."""
