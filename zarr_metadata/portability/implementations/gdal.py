"""GDAL from conda-forge, through its multidimensional API."""

from zarr_metadata.portability import finders as find
from zarr_metadata.portability import measured
from zarr_metadata.portability.arrays import SHARD, Codec
from zarr_metadata.portability.rules import Implementation, Support, misreads, names, refuses


def _is_not_own_inverse(transpose: Codec) -> bool:
    order = transpose.settings["order"]
    return [order[axis] for axis in order] != sorted(order)


_BOTH = [
    refuses("an empty array", find.empty_shape),
    misreads(
        "a uint64 fill value from 2^63 up",
        find.fill(lambda a: a.kind == "u" and a.fill is not None and a.fill >= 2**63),
    ),
]

GDAL = Implementation(
    name="gdal",
    version="3.13.2",
    v2=Support(
        data_types=measured.V2_REALS | names("b1 f2 c8 c16 U* S* structured"),
        codecs=names(
            "blosc gzip lz4 lzma zlib zstd bitround delta fixedscaleoffset quantize shuffle"
        ),
        rules=[
            *_BOTH,
            refuses("a complex fill value", find.fill(lambda a: a.kind == "c" and a.fill)),
            refuses(
                "a float16 fill value that is not finite",
                find.fill(lambda a: a.typestr[1:] == "f2" and type(a.fill) is str),
            ),
            refuses("lzma other than xz", find.setting("lzma", "format", lambda n: n != 1)),
            refuses(
                "delta to another type, or of single bytes",
                find.codec(
                    "delta",
                    lambda c: (
                        c.settings.get("astype") not in (None, c.typestr) or c.typestr == "|u1"
                    ),
                ),
            ),
            refuses(
                "fixedscaleoffset to other than unsigned integers",
                find.codec(
                    "fixedscaleoffset", lambda c: "u" not in (c.settings.get("astype") or "")
                ),
            ),
            misreads("the fill value of a `U` type", find.fill(lambda a: a.kind == "U" and a.fill)),
        ],
    ),
    v3=Support(
        data_types=measured.V3_CORE_TYPES
        | measured.TIMES
        | names("string fixed_length_utf32 null_terminated_bytes"),
        codecs=measured.V3_CORE_CODECS | names("vlen-utf8"),
        rules=[
            *_BOTH,
            refuses("a bare name", find.bare_names, find.WRITE_OBJECT),
            refuses("a sharded scalar", find.codec(SHARD, lambda c: c.shape == ())),
            refuses(
                "a transposed shard index",
                find.codec("transpose", lambda c: c.is_in_index and find.transposes([c])),
            ),
            refuses(
                "a negative level of zstd",
                find.setting("zstd", "level", lambda level: level < 0),
                find.ANY_LEVEL,
            ),
            refuses(
                "a float16 fill value in hex",
                find.fill(lambda a: a.data_type == "float16" and find.is_hex(a.fill)),
                "write it as a number",
            ),
            misreads(
                "a transpose that is not its own inverse",
                find.codec("transpose", _is_not_own_inverse),
            ),
            misreads(
                "the fill value of null_terminated_bytes",
                find.fill(lambda a: a.data_type == "null_terminated_bytes" and a.fill),
            ),
        ],
    ),
)
