"""zarrita.js on Node 20. It has float16 only from Node 24 on."""

from collections.abc import Iterator

from zarr_metadata.portability import finders as find
from zarr_metadata.portability import measured
from zarr_metadata.portability.arrays import SHARD, Array
from zarr_metadata.portability.rules import Implementation, Support, misreads, names, refuses
from zarr_metadata.problems import Loc


def _inexact_fill(array: Array) -> bool:
    return array.kind in "iu" and type(array.fill) is int and float(array.fill) != array.fill


def _second_transposes(array: Array) -> Iterator[Loc]:
    for codec in array.named("transpose"):
        if any(earlier.name == "transpose" for earlier in codec.before):
            yield codec.loc


def _before_shard(array: Array) -> Iterator[Loc]:
    return (codec.loc for shard in array.named(SHARD) for codec in find.transposes(shard.before))


def _shard_out_of_shape(array: Array) -> Iterator[Loc]:
    for shard in array.named(SHARD):
        lengths = zip(shard.chain[0].shape or (), shard.settings["chunk_shape"], strict=False)
        if any(type(outer) is int and outer % inner for outer, inner in lengths):
            yield shard.at("chunk_shape")


def _big_endian_bool(array: Array) -> Iterator[Loc]:
    for codec in array.named("bytes"):
        if codec.typestr == "|b1" and codec.settings.get("endian") == "big":
            yield codec.at("endian")


_BOTH = [
    refuses("an empty array", find.empty_shape),
    misreads("a fill value that no double holds", find.fill(_inexact_fill)),
    misreads("a shuffle size that is not the item's", find.odd_shuffle),
    misreads(
        "delta to another type",
        find.codec("delta", lambda c: c.settings.get("astype") not in (None, c.typestr)),
    ),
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
            refuses(
                "a transposed shard index",
                find.codec("transpose", lambda c: c.is_in_index and find.transposes([c])),
            ),
            refuses("a shard whose shape a transpose changes", _shard_out_of_shape),
            refuses(
                "scale_offset with no configuration",
                find.codec("scale_offset", lambda c: "configuration" not in c.tree),
                'add "configuration": {}',
            ),
            misreads(
                "a fill value in hex", find.fill(lambda a: a.kind == "f" and find.is_hex(a.fill))
            ),
            misreads("two transposes", _second_transposes, "write them as one"),
            misreads("a transpose before a shard", _before_shard),
            misreads("big-endian booleans", _big_endian_bool, "remove it: one byte has no order"),
        ],
    ),
)
