"""The configuration of each built-in v3 codec, data type, chunk grid and chunk key encoding.

An instance is always valid, and may stand where its declaration would:
`update(codecs=[Bytes(endian="little"), Gzip(level=1)])`. The parsed configuration of a
`numcodecs.*` codec is an instance of its class in `zarr_metadata.v2.configurations`.
"""

from zarr_metadata.pickles import publish
from zarr_metadata.v3.codecs.bitround import BitRound
from zarr_metadata.v3.codecs.bytes import Bytes
from zarr_metadata.v3.codecs.cast_value import CastValue, ScalarMap
from zarr_metadata.v3.codecs.compressors import Blosc, Crc32c, Gzip, Zstd
from zarr_metadata.v3.codecs.conditional import Conditional
from zarr_metadata.v3.codecs.n5 import N5Default
from zarr_metadata.v3.codecs.packbits import PackBits
from zarr_metadata.v3.codecs.reshape import Reshape
from zarr_metadata.v3.codecs.scale_offset import ScaleOffset
from zarr_metadata.v3.codecs.sharding import Sharding
from zarr_metadata.v3.codecs.transpose import Transpose
from zarr_metadata.v3.codecs.vlen import VLenBytes, VLenUtf8
from zarr_metadata.v3.codecs.zfp import Zfp
from zarr_metadata.v3.data_types.numpy_bytes import NullTerminatedBytes, RawBytes
from zarr_metadata.v3.data_types.struct import Struct, StructField, Structured
from zarr_metadata.v3.data_types.text import FixedLengthUtf32
from zarr_metadata.v3.data_types.time import Datetime64, Timedelta64
from zarr_metadata.v3.grids.keys import DefaultKeys, V2Keys
from zarr_metadata.v3.grids.rectilinear import Rectilinear
from zarr_metadata.v3.grids.regular import Regular

__all__ = [
    "BitRound",
    "Blosc",
    "Bytes",
    "CastValue",
    "Conditional",
    "Crc32c",
    "Datetime64",
    "DefaultKeys",
    "FixedLengthUtf32",
    "Gzip",
    "N5Default",
    "NullTerminatedBytes",
    "PackBits",
    "RawBytes",
    "Rectilinear",
    "Regular",
    "Reshape",
    "ScalarMap",
    "ScaleOffset",
    "Sharding",
    "Struct",
    "StructField",
    "Structured",
    "Timedelta64",
    "Transpose",
    "V2Keys",
    "VLenBytes",
    "VLenUtf8",
    "Zfp",
    "Zstd",
]

publish(__name__, *(globals()[name] for name in __all__))
