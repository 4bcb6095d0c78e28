"""zarrs, as it is built into zarrista 0.1.0. Other builds may have more codecs."""

from collections.abc import Iterator
from math import prod

from zarr_metadata.portability import finders as find
from zarr_metadata.portability import measured
from zarr_metadata.portability.arrays import SHARD, Array, Codec, typestr_of
from zarr_metadata.portability.rules import Implementation, Rule, Support, misreads, names, refuses
from zarr_metadata.portability.store_rules import REFUSES_BOM
from zarr_metadata.problems import Loc

_WRITE_DEFAULT = "write out the default of numcodecs"


def _cut_item(blosc: Codec) -> bool:
    """Whether blosc may receive bytes that are no whole number of its own items."""
    typesize, before = blosc.settings.get("typesize") or 1, [c.id for c in blosc.before]
    if {SHARD, "blosc", "gzip", "zstd", "vlen-utf8", "vlen-bytes"} & set(before):
        return typesize > 1  # the length of what these write is a matter of chance
    if "bytes" not in before or not blosc.item_size:
        return False
    shape = blosc.before[before.index("bytes")].shape or ()
    size = prod(n for n in shape if type(n) is int) * blosc.item_size + 4 * before.count("crc32c")
    return bool(size % typesize)


def _scales_small_type(codec: Codec) -> bool:
    types = codec.dtype, codec.settings.get("astype")
    return any(name in ("|u1", "|i1", "<f2", ">f2") for name in types)


def _rescaled_fill(array: Array) -> bool:
    """Whether the fill value comes back as another from fixedscaleoffset."""
    for codec in array.named("fixedscaleoffset") if array.fill is not None else ():
        stored = typestr_of(codec.settings.get("astype") or codec.dtype)
        if type(array.fill) not in (int, float):
            return stored[1] != "f" or find.is_hex(array.fill)
        if abs(array.fill) > 2**24:  # it computes in floats, which may not hold more
            return True
        scaled = (array.fill - codec.settings["offset"]) * codec.settings["scale"]
        integers = [typestr for typestr in (stored, array.typestr) if typestr[1] in "iu"]
        if scaled % 1 or not all(find.is_in_range(scaled, typestr) for typestr in integers):
            return True
    return False


def _rounded_fill(array: Array) -> bool:
    """Whether the fill value has more significant bits than bitround keeps."""
    for codec in array.named("bitround"):
        for part in array.fill if type(array.fill) is list else [array.fill]:
            if find.is_hex(part):
                return True
            if type(part) in (int, float) and part:
                digits = len(f"{abs(part.as_integer_ratio()[0]):b}".rstrip("0"))
                stored = {"f2": 11, "f4": 24, "c8": 24}.get(array.typestr[1:], 64)
                # A float's first digit is not stored, so it does not count.
                if min(digits, stored) - (array.kind in "fc") > codec.settings["keepbits"]:
                    return True
    return False


def _transposed_strings(array: Array) -> Iterator[Loc]:
    for strings in array.named("vlen-utf8", "vlen-bytes"):
        for codec in strings.before:
            if codec.name == "transpose" and codec.settings["order"] != sorted(
                codec.settings["order"]
            ):
                yield codec.loc


_BOTH: list[Rule[Array]] = [
    refuses("shuffle with no size", find.left_out("shuffle", "elementsize"), "write 4"),
    refuses(
        "fixedscaleoffset of single bytes or of float16",
        find.codec("fixedscaleoffset", _scales_small_type),
    ),
    refuses(
        "slices where blosc's typesize does not divide the bytes that it receives",
        find.codec("blosc", _cut_item),
    ),
    misreads(
        "a slice of an unwritten chunk under fixedscaleoffset, which it applies to the fill value",
        find.fill(_rescaled_fill),
    ),
]


ZARRS = Implementation(
    name="zarrs",
    version="0.23.13",
    v2=Support(
        data_types=measured.V2_REALS | names("b1 f2 c8 c16 U* V* O"),
        codecs=names("blosc gzip zstd fixedscaleoffset shuffle vlen-utf8"),
        reads_bare_nan=False,
        rules=[
            *_BOTH,
            misreads("fixedscaleoffset to another byte order", find.other_byte_order),
            refuses("zstd's checksum", find.setting("zstd", "checksum"), find.REMOVE_SETTING),
            refuses("a codec with no level", find.left_out("gzip zstd", "level"), find.ANY_LEVEL),
            refuses(
                "blosc with a setting left out",
                find.left_out("blosc", "cname", "clevel", "shuffle"),
                _WRITE_DEFAULT,
            ),
            refuses(
                "a negative level of gzip",
                find.setting("gzip", "level", lambda level: level < 0),
                find.ANY_LEVEL,
            ),
            refuses(
                "a byte order on single bytes or on `V`",
                find.member(
                    "dtype", lambda a: (a.item_size == 1 or a.kind == "V") and a.typestr[0] != "|"
                ),
                'begin the dtype with "|"',
            ),
            refuses(
                "an integer fill value with a decimal point",
                find.fill(lambda a: a.kind in "iu" and type(a.fill) is float),
                "write it as an integer",
            ),
            refuses(
                "a null fill value for complex numbers, `U` or `V`",
                find.fill(lambda a: a.kind in "cUV" and a.fill is None),
            ),
            refuses("a chunk length of 0", find.zero_chunk, find.POSITIVE_CHUNK),
            refuses(
                "strings in order F",
                find.member("order", lambda a: a.kind == "O" and a.tree["order"] == "F"),
            ),
        ],
    ),
    v3=Support(
        data_types=measured.V3.data_types
        - names("null_terminated_bytes raw_bytes struct structured"),
        codecs=measured.V3_CORE_CODECS
        | names("bitround packbits reshape vlen-bytes vlen-utf8")
        | measured.numcodecs(names("bitround fixedscaleoffset shuffle")),
        chunk_grids=names("regular rectilinear"),
        reads_bare_nan=False,
        rules=[
            *_BOTH,
            refuses("zstd with no checksum", find.left_out("zstd", "checksum"), "write false"),
            refuses(
                "fixedscaleoffset with no dtype",
                find.left_out("fixedscaleoffset", "dtype"),
                "write the type that it receives",
            ),
            refuses("transposed strings", _transposed_strings),
            refuses(
                "a transposed scalar",
                find.codec("transpose", lambda c: c.shape == ()),
                "remove the codec",
            ),
            misreads(
                "a slice of an unwritten chunk under bitround, whose fill value it rounds",
                find.fill(_rounded_fill),
            ),
        ],
    ),
    store_rules=[REFUSES_BOM],
    tolerated_bugs=names(
        "null_member:consolidated_metadata null_member:dimension_names wrapped_data_type"
    ),
    refused_bugs=names(
        "bare_float bare_length bool_shuffle empty_chunk letter_order no_fill "
        "null_member:storage_transformers number_as_bool option_word:shuffle quoted_fill "
        "quoted_number:elementsize quoted_number:level"
    ),
)
