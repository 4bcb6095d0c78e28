"""GDAL from conda-forge, through its multidimensional API."""

from collections.abc import Iterable

from zarr_metadata.portability import finders as find
from zarr_metadata.portability import measured
from zarr_metadata.portability.arrays import SHARD, Array, Codec
from zarr_metadata.portability.rules import (
    Implementation,
    Rule,
    Support,
    misreads,
    names,
    refuses,
    unknown,
)
from zarr_metadata.portability.store_rules import REFUSES_BOM, TRUSTS_CONSOLIDATED
from zarr_metadata.portability.subjects import Subject
from zarr_metadata.problems import Loc


def _is_not_own_inverse(transpose: Codec) -> bool:
    """It applies the inverse of the order that it should."""
    order = transpose.settings["order"]
    inverse = sorted(order, key=order.__getitem__)
    # Around another codec that has a shape, the place of a dimension of length 1 counts too.
    is_alone = sum(codec.name in ("transpose", SHARD) for codec in transpose.chain) == 1
    shape = transpose.shape if is_alone else None
    return find.long_axes(order, shape) != find.long_axes(inverse, shape)


def _odd_delta(delta: Codec) -> bool:
    return find.changes_type(delta) or delta.item_size == 1 or delta.typestr[1:] == "f2"


def _odd_scaling(codec: Codec) -> bool:
    stored = ("<f4", "<f8") if codec.id == "quantize" else ("|u1", "<u2", "<u4", "<f4")
    return codec.dtype not in ("<f4", "<f8") or codec.settings.get("astype") not in stored


def _early_index(shard: Codec) -> bool:
    """It finds an index at the start only in a file, and not in bytes that it has decoded."""
    return shard.settings.get("index_location") == "start" and bool(
        shard.is_in_shard or shard.after
    )


def _empty_name(array: Array) -> bool:
    """It drops a name that has two lengths, and so does not stumble on it."""
    named = zip(array.tree.get("dimension_names", ()), array.tree["shape"], strict=False)
    return len({length for name, length in named if name == ""}) == 1


def _nameless_attributes(subject: Subject) -> Iterable[Loc]:
    is_consolidated = subject.hierarchy and "" in subject.hierarchy.consolidated
    return () if is_consolidated else find.nameless_attributes(subject)


_BOTH: list[Rule[Array]] = [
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
                "delta to another type, or of single bytes or float16",
                find.codec("delta", _odd_delta),
            ),
            refuses(
                "fixedscaleoffset or quantize, except between a few little-endian types",
                find.codec("fixedscaleoffset quantize", _odd_scaling),
            ),
            refuses(
                "a shuffle size other than 1, 2, 4 or 8",
                find.setting("shuffle", "elementsize", lambda size: size not in (1, 2, 4, 8)),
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
            refuses("a transposed shard index", find.transposed_index),
            refuses(
                "an index at the start of a shard that is in a shard or has a codec after it",
                find.codec(SHARD, _early_index),
            ),
            unknown(
                "blosc or zstd after a shard, which fails for some data",
                find.codec(
                    "blosc zstd", lambda c: any(earlier.name == SHARD for earlier in c.before)
                ),
            ),
            refuses(
                "an empty dimension name", find.member("dimension_names", _empty_name), "write null"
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
    store_rules=[
        REFUSES_BOM,
        *TRUSTS_CONSOLIDATED,
        refuses("an attribute with an empty name", _nameless_attributes, find.NAME_IT),
    ],
    tolerated_bugs=names(
        "bare_float bool_shuffle letter_order no_fill null_member:consolidated_metadata "
        "null_member:storage_transformers number_as_bool option_word:shuffle quoted_fill "
        "quoted_number:level"
    ),
    refused_bugs=names(
        "bare_length byte_list null_member:dimension_names quoted_number:elementsize "
        "wrapped_data_type"
    ),
)
