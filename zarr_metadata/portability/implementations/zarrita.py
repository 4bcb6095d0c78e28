"""zarrita.js on Node 20. It has float16 only from Node 24 on."""

from collections.abc import Iterator

from zarr_metadata.portability import finders as find
from zarr_metadata.portability import measured
from zarr_metadata.portability.arrays import SHARD, Array, Codec, typestr_of
from zarr_metadata.portability.rules import Implementation, Rule, Support, misreads, names, refuses
from zarr_metadata.problems import Loc


def _inexact_fill(array: Array) -> bool:
    return array.kind in "iu" and type(array.fill) is int and float(array.fill) != array.fill


def _long_fill(array: Array) -> bool:
    """It takes the Base64 itself for the fill value, and "null" for null."""
    return array.kind == "S" and len("null" if array.fill is None else array.fill) > array.item_size


def _uncastable_fill(array: Array) -> bool:
    stored = (typestr_of(c.settings.get("astype")) for c in array.named("fixedscaleoffset"))
    return type(array.fill) is str and any(typestr[1] in "iu" for typestr in stored)


def _shuffles_text(shuffle: Codec) -> bool:
    is_odd = shuffle.settings.get("elementsize", 4) != shuffle.item_size
    return not shuffle.item_size or (shuffle.typestr[1] == "U" and is_odd)


def _hex_fill(array: Array) -> bool:
    return array.kind == "f" and find.is_hex(array.fill) and int(array.fill, 16) != 0


def _order_after(codecs: list[Codec]) -> list[int]:
    """The order of the long dimensions after the transposes among the codecs."""
    transposes = [codec for codec in codecs if codec.name == "transpose"]
    order = transposes[0].settings["order"] if transposes else []
    for later in transposes[1:]:
        order = [order[axis] for axis in later.settings["order"] if axis < len(order)]
    return find.long_axes(order, transposes[0].shape if transposes else None)


def _later_transposes(last: Codec) -> bool:
    """Of several transposes, it undoes only the first."""
    transposes = [codec for codec in last.chain if codec.name == "transpose"]
    is_used = last is transposes[-1] and all(codec.name != SHARD for codec in last.chain)
    return is_used and _order_after(transposes) != _order_after(transposes[:1])


def _is_transposed(shard: Codec) -> bool:
    order = _order_after(shard.before)
    return order != sorted(order)


def _odd_delta(delta: Codec) -> bool:
    return find.changes_type(delta) or typestr_of(delta.dtype) != typestr_of(delta.typestr)


def _big_endian_bool(array: Array) -> Iterator[Loc]:
    for codec in array.named("bytes"):
        if codec.typestr == "|b1" and codec.settings.get("endian") == "big":
            yield codec.at("endian")


_BOTH: list[Rule[Array]] = [
    refuses("shuffled strings", find.codec("shuffle", _shuffles_text)),
    refuses("an empty array", find.empty_shape),
    misreads("a fill value that no double holds", find.fill(_inexact_fill)),
    misreads("a shuffle size that is not the item's", find.odd_shuffle),
    misreads("delta with another type than the array's", find.codec("delta", _odd_delta)),
]

ZARRITA = Implementation(
    name="zarrita",
    version="0.7.7",
    v2=Support(
        data_types=measured.V2_REALS | names("b1 U* S* O"),
        codecs=names(
            "blosc gzip lz4 zlib zstd bitround delta fixedscaleoffset shuffle json2 vlen-utf8"
        ),
        reads_bare_nan=False,
        rules=[
            *_BOTH,
            refuses(
                "a null fill value for 64-bit integers or `U`",
                find.fill(
                    lambda a: a.fill is None and (a.kind == "U" or a.typestr[1:] in ("i8", "u8"))
                ),
            ),
            refuses("a fill value whose text is longer than its `S` type", find.fill(_long_fill)),
            refuses(
                "a fill value that is not finite under fixedscaleoffset to integers",
                find.fill(_uncastable_fill),
            ),
            misreads(
                "big-endian booleans or `S`",
                find.member("dtype", lambda a: a.typestr[:2] in (">b", ">S")),
                'begin the dtype with "|"',
            ),
            misreads(
                "fixedscaleoffset to another byte order",
                find.other_byte_order,
            ),
            misreads(
                "the fill value of an `S` type", find.fill(lambda a: a.kind == "S" and a.fill)
            ),
            misreads(
                "json2 above one dimension", find.codec("json2", lambda c: len(c.shape or ()) > 1)
            ),
        ],
    ),
    v3=Support(
        data_types=measured.V3_REALS | names("string"),
        codecs=measured.V3_CORE_CODECS
        | names("bitround cast_value scale_offset vlen-utf8")
        | measured.numcodecs(names("blosc gzip lz4 zlib zstd bitround delta shuffle")),
        reads_bare_nan=False,
        rules=[
            *_BOTH,
            refuses("a bare name", find.bare_names, find.WRITE_OBJECT),
            refuses("a shard in a shard", find.codec(SHARD, lambda c: c.is_in_shard)),
            refuses("a codec after a shard", find.after_shard),
            refuses("a transposed shard index", find.transposed_index),
            refuses("a shard whose shape a transpose changes", find.unaligned_shards),
            refuses(
                "scale_offset, blosc, lz4 or zstd with no configuration",
                find.codec("scale_offset blosc lz4 zstd", lambda c: "configuration" not in c.tree),
                'add "configuration": {}',
            ),
            misreads(
                "a fill value in hex", find.fill(_hex_fill), 'write it as a number, or as "NaN"'
            ),
            misreads(
                "two transposes", find.codec("transpose", _later_transposes), "write them as one"
            ),
            misreads("a transpose before a shard", find.codec(SHARD, _is_transposed)),
            misreads("big-endian booleans", _big_endian_bool, "remove it: one byte has no order"),
        ],
    ),
    tolerated_bugs=names(
        "bool_shuffle letter_order no_fill null_member:consolidated_metadata "
        "null_member:dimension_names null_member:storage_transformers number_as_bool "
        "option_word:shuffle quoted_fill quoted_number:elementsize quoted_number:level "
        "whole_float"
    ),
    refused_bugs=names("bare_float bare_length wrapped_data_type"),
)
