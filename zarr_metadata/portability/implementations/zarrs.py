"""zarrs, as it is built into zarrista 0.1.0. Other builds may have more codecs."""

from collections.abc import Iterator
from math import prod

from zarr_metadata.portability import finders as find
from zarr_metadata.portability import measured
from zarr_metadata.portability.arrays import Array, Codec
from zarr_metadata.portability.rules import Implementation, Support, misreads, names, refuses
from zarr_metadata.problems import Loc

_WRITE_DEFAULT = "write out the default of numcodecs"


def _cut_item(blosc: Codec) -> bool:
    """Whether blosc receives bytes that are no whole number of its own items."""
    before = [codec.name for codec in blosc.before]
    if "bytes" not in before or set(before[before.index("bytes") + 1 :]) - {"crc32c"}:
        return False
    shape = blosc.before[before.index("bytes")].shape or ()
    size = prod(n for n in shape if type(n) is int) * blosc.item_size + 4 * before.count("crc32c")
    return bool(size % blosc.settings.get("typesize", 1))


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
    if array.named("vlen-utf8", "vlen-bytes"):
        yield from (codec.loc for codec in find.transposes(array.codecs))


ZARRS = Implementation(
    name="zarrs",
    version="0.23.13",
    v2=Support(
        data_types=measured.V2_REALS | names("b1 f2 c8 c16 U* V* O"),
        codecs=names("blosc gzip zstd fixedscaleoffset shuffle vlen-utf8"),
        reads_bare_nan=False,
        rules=[
            refuses("zstd's checksum", find.setting("zstd", "checksum"), find.REMOVE_SETTING),
            refuses("a codec with no level", find.left_out("gzip zstd", "level"), find.ANY_LEVEL),
            refuses(
                "blosc with a setting left out",
                find.left_out("blosc", "cname", "clevel", "shuffle"),
                _WRITE_DEFAULT,
            ),
            refuses("shuffle with no size", find.left_out("shuffle", "elementsize"), "write 4"),
            refuses(
                "fixedscaleoffset to single bytes",
                find.setting("fixedscaleoffset", "astype", lambda name: name in ("|u1", "|i1")),
            ),
            refuses(
                "a byte order on single bytes",
                find.member("dtype", lambda a: a.item_size == 1 and a.typestr[0] != "|"),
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
            refuses("zstd with no checksum", find.left_out("zstd", "checksum"), "write false"),
            refuses("transposed strings", _transposed_strings),
            refuses(
                "slices where blosc's typesize does not divide the chunk",
                find.codec("blosc", _cut_item),
            ),
            misreads(
                "a slice of an unwritten chunk under bitround, whose fill value it rounds",
                find.fill(_rounded_fill),
            ),
        ],
    ),
)
