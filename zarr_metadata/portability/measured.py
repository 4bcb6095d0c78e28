"""The names that were tried in every implementation. Of any other name, nothing is known.

They are the names of our definitions, in which `*` stands for a length or a unit. The rules here
find unusual ways to use them that were not tried either.
"""

from collections.abc import Iterator

from zarr_metadata.portability import finders as find
from zarr_metadata.portability.arrays import Array, typestr_of
from zarr_metadata.portability.rules import Support, names, unknown
from zarr_metadata.problems import Loc

V2_REALS = names("i1 i2 i4 i8 u1 u2 u4 u8 f4 f8")
V3_REALS = names("bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64")
V3_CORE_TYPES = V3_REALS | names("float16 complex64 complex128")
V3_CORE_CODECS = names("transpose bytes sharding_indexed gzip blosc zstd crc32c")
SMALL_NUMBERS = names(
    "int2 int4 uint2 uint4 bfloat16 float8_e3m4 float8_e4m3 float8_e5m2 float8_e4m3fnuz "
    "float8_e4m3b11fnuz float8_e5m2fnuz float8_e8m0fnu float6_e2m3fn float6_e3m2fn float4_e2m1fn"
)
TIMES = names("numpy.datetime64 numpy.timedelta64")
NUMCODECS = names(
    "blosc bz2 gzip lz4 lzma pcodec zfpy zlib zstd astype bitround delta fixedscaleoffset packbits "
    "quantize shuffle adler32 crc32 crc32c fletcher32 jenkins_lookup3"
)


def numcodecs(ids: frozenset[str]) -> frozenset[str]:
    """The v3 names of codecs of numcodecs."""
    return frozenset(f"numcodecs.{name}" for name in ids)


_NUMBER_FILTERS = "astype", "bitround", "delta", "fixedscaleoffset", "quantize"


def _late_number_filters(array: Array) -> Iterator[Loc]:
    for codec in array.named(*_NUMBER_FILTERS):
        if any(earlier.id not in _NUMBER_FILTERS for earlier in codec.before):
            yield codec.loc


def _has_odd_fields(array: Array) -> bool:
    fields = array.tree["dtype"] if array.data_type == "structured" else ()
    return any(len(field) > 2 or typestr_of(field[1]) == "|V" for field in fields)


V2 = Support(
    data_types=V2_REALS | names("b1 f2 c8 c16 M8[*] m8[*] U* S* V* O structured"),
    codecs=NUMCODECS | names("base64 categorize json2 msgpack2 vlen-bytes vlen-utf8"),
    rules=[
        unknown("a filter of numbers after a codec of bytes", _late_number_filters),
        unknown("a field that is not one number", find.member("dtype", _has_odd_fields)),
        unknown(
            "vlen-utf8 or vlen-bytes on a type other than `|O`",
            find.codec("vlen-utf8 vlen-bytes", lambda c: c.typestr != "|O"),
        ),
    ],
)
V3 = Support(
    data_types=V3_CORE_TYPES
    | SMALL_NUMBERS
    | TIMES
    | names(
        "complex_float32 complex_float64 r* string bytes fixed_length_utf32 struct structured "
        "null_terminated_bytes raw_bytes variable_length_bytes"
    ),
    codecs=V3_CORE_CODECS
    | numcodecs(NUMCODECS)
    | names("bitround cast_value packbits reshape scale_offset vlen-bytes vlen-utf8"),
    chunk_grids=names("regular rectilinear"),
    rules=[
        unknown(
            "shuffle with no size, which readers take as 4 or as the item's",
            find.codec("shuffle", lambda c: "elementsize" not in c.settings and c.item_size != 4),
        )
    ],
)
