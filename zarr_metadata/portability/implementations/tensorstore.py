"""tensorstore's drivers `zarr` and `zarr3`. A struct is read a field at a time."""

from base64 import b64decode
from collections.abc import Iterator

from zarr_metadata.portability import finders as find
from zarr_metadata.portability import measured
from zarr_metadata.portability.arrays import Array
from zarr_metadata.portability.rules import Implementation, Support, misreads, names, refuses
from zarr_metadata.problems import Loc


def _short_fill(array: Array) -> bool:
    is_bytes = array.kind == "S" and type(array.fill) is str
    return is_bytes and len(b64decode(array.fill)) < array.item_size


def _repeated_names(array: Array) -> bool:
    given = [name for name in array.tree.get("dimension_names", ()) if name]
    return len(set(given)) < len(given)


def _must_understand(array: Array) -> Iterator[Loc]:
    for codec in array.codecs:
        if type(codec.tree) is dict and "must_understand" in codec.tree:
            yield *codec.loc, "must_understand"


def _one_field(array: Array) -> bool:
    is_struct = array.data_type in ("struct", "structured")
    return is_struct and len(array.tree["data_type"]["configuration"]["fields"]) == 1


def _swapped_fill(array: Array) -> bool:
    is_big = any(c.settings.get("endian") == "big" and not c.is_in_index for c in array.codecs)
    is_base64 = array.data_type in ("struct", "structured") and type(array.fill) is str
    return is_big and is_base64 and any(b64decode(array.fill))


_HIGH_RANK = refuses("more than 32 dimensions", find.member("shape", lambda a: a.rank > 32))

TENSORSTORE = Implementation(
    name="tensorstore",
    version="0.1.87",
    reads_groups=False,
    v2=Support(
        data_types=measured.V2_REALS | names("b1 f2 c8 c16 S* V* structured"),
        codecs=names("blosc bz2 gzip zlib zstd"),
        rules=[
            _HIGH_RANK,
            refuses("any filter", find.member("filters", lambda a: a.tree["filters"])),
            refuses("zstd's checksum", find.setting("zstd", "checksum"), find.REMOVE_SETTING),
            refuses("blosc's typesize", find.setting("blosc", "typesize"), find.REMOVE_SETTING),
            refuses(
                "a negative level of zlib or gzip",
                find.setting("zlib gzip", "level", lambda level: level < 0),
                find.ANY_LEVEL,
            ),
            refuses("a chunk length of 0", find.zero_chunk, find.POSITIVE_CHUNK),
            refuses(
                "a fill value that is shorter than its `S` type",
                find.fill(_short_fill),
                "pad it with zero bytes",
            ),
            refuses(
                "a number as the fill value of booleans",
                find.fill(lambda a: a.kind == "b" and type(a.fill) in (int, float)),
                "write true or false",
            ),
        ],
    ),
    v3=Support(
        data_types=measured.V3_CORE_TYPES
        | measured.SMALL_NUMBERS - names("uint2 uint4 float8_e4m3 float6_e2m3fn float6_e3m2fn")
        | names("raw_bytes struct structured"),
        codecs=measured.V3_CORE_CODECS,
        reads_bare_nan=False,
        rules=[
            _HIGH_RANK,
            refuses("a bare name", find.bare_names, find.WRITE_OBJECT),
            refuses("must_understand in a codec", _must_understand, "remove it"),
            refuses("a codec after a shard", find.after_shard),
            misreads("a fill value in Base64 of a big-endian struct", find.fill(_swapped_fill)),
            refuses("a struct of one field", find.member("data_type", _one_field)),
            refuses(
                "one name for two dimensions",
                find.member("dimension_names", _repeated_names),
                "give each dimension a name of its own",
            ),
        ],
    ),
    tolerated_bugs=names("letter_order"),
    refused_bugs=names(
        "bare_float bare_length bool_shuffle byte_list empty_chunk no_fill "
        "null_member:dimension_names null_member:storage_transformers number_as_bool "
        "option_word:shuffle quoted_fill quoted_number:level wrapped_data_type"
    ),
)
