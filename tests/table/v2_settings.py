"""v2's dtypes, fill values and chunks, and each codec's own settings."""

from tests.helpers import INF, NAN, zarray
from tests.table.rows import Fact, bound, different, equal, refused, rule, valid
from zarr_metadata import UNSET

INT32 = -(2**31), 2**31 - 1
ROWS = []


def setting(id, key, array="<f8", **others):
    """Makes a document from the value of one setting of its only filter."""
    return lambda value: zarray(dtype=array, filters=[{"id": id, **others, key: value}])


def settings(id, array="<f8"):
    return lambda given: zarray(dtype=array, filters=[{"id": id, **given}])


def dtype(value):
    return zarray(dtype=value)


def fill(dtype, **more):
    return lambda value: zarray(dtype=dtype, fill_value=value, **more)


for id, key, lowest, highest, others in [
    ("zlib", "level", -1, 9, {}),
    ("gzip", "level", -1, 9, {}),
    ("bz2", "level", 1, 9, {}),
    ("lz4", "acceleration", *INT32, {}),
    ("zstd", "level", *INT32, {}),
    ("blosc", "clevel", 0, 9, {}),
    ("blosc", "shuffle", -1, 2, {}),
    ("blosc", "blocksize", 0, 2**31 - 1, {}),
    ("blosc", "typesize", 1, 2**31 - 1, {}),
    ("lzma", "format", 1, 3, {"filters": [{"id": 33}]}),
    ("lzma", "preset", 0, 9, {}),
    ("lzma", "preset", 2**31, 2**31 + 9, {}),
    ("pcodec", "level", 0, 12, {}),
    ("pcodec", "delta_encoding_order", 0, 7, {}),
    ("pcodec", "equal_pages_up_to", 1, None, {}),
    ("quantize", "digits", -307, 307, {"dtype": "<f8"}),
    ("bitround", "keepbits", 0, 52, {}),
    ("jenkins_lookup3", "initval", 0, 2**32 - 1, {}),
    ("pickle", "protocol", None, 5, {}),
]:
    ROWS += bound(setting(id, key, **others), lowest, highest, f"filters.0.{key}")

for id, key, good, bad, code in [
    (
        "blosc",
        "cname",
        ["lz4", "lz4hc", "blosclz", "zstd", "snappy", "zlib"],
        ["gzip"],
        "not_allowed",
    ),
    ("lzma", "check", [-1, 0, 1, 4, 10], [-2, 2, 3, 5, 9, 11], "not_allowed"),
    ("lzma", "filters", [[{"id": 33}], [{"id": 33}] * 4], [[], [{"id": 33}] * 5], "wrong_length"),
    ("zfpy", "mode", [2, 3, 4], [1, 5], "not_allowed"),
    ("pcodec", "mode_spec", ["auto", "classic"], ["fast"], "not_allowed"),
    ("pcodec", "paging_spec", ["equal_pages_up_to"], ["auto"], "not_allowed"),
    ("shuffle", "elementsize", [1], [0, -1, 2**31], "out_of_range"),
    ("crc32", "location", ["start", "end", None], ["middle"], "not_allowed"),
    ("json2", "separators", [[",", ":"]], [[","], [",", ":", " "]], "wrong_length"),
    ("json2", "encoding", ["utf" + "-" * 36 + "8"], ["utf" + "-" * 37 + "8"], "wrong_length"),
    ("json2", "encoding", ["latin-1"], ["rot13", "utf-9"], "bad_spelling"),
    (
        "delta",
        "dtype",
        ["<f8", "float64"],
        ["|O", "f3", "(2,)f8", "longdouble", "S", "a5"],
        "bad_spelling",
    ),
]:
    ROWS += rule(setting(id, key), good, bad, f"filters.0.{key} {code}")

# A setting that is left out equals numcodecs' default.
for id, defaults in {
    "zlib": {"level": 1},
    "bz2": {"level": 1},
    "lz4": {"acceleration": 1},
    "zstd": {"level": 0, "checksum": False},
    "blosc": {"cname": "lz4", "clevel": 5, "shuffle": 1, "blocksize": 0, "typesize": None},
    "lzma": {"format": 1, "check": -1, "preset": None, "filters": None},
    "zfpy": {
        "mode": 4,
        "tolerance": -1,
        "rate": -1,
        "precision": -1,
        "compression_kwargs": {"rate": 1},
    },
    "pcodec": {"level": 8, "delta_spec": "auto", "equal_pages_up_to": 262144},
    "shuffle": {"elementsize": 4},
    "crc32": {"location": "start"},
    "crc32c": {"location": "end"},
    "adler32": {"location": None},
    "jenkins_lookup3": {"initval": 0, "prefix": None},
    "pickle": {"protocol": 5},
    "msgpack2": {"use_single_float": False, "use_bin_type": True, "raw": False},
    "json2": {"skipkeys": False, "separators": [",", ":"]}
    | dict.fromkeys(["ensure_ascii", "check_circular", "allow_nan", "sort_keys", "strict"], True),
}.items():
    ROWS += equal(settings(id), {}, defaults)

lzma, pcodec = settings("lzma"), settings("pcodec")
RAW = {"filters": [{"id": 33}]}
ORDER = "filters.0.delta_encoding_order"
float_scale = setting("fixedscaleoffset", "scale", dtype="<f8", offset=0)
ROWS += [
    *rule(lzma, [RAW, {"preset": 1}], [RAW | {"preset": 1}], "filters.0.preset not_allowed"),
    *rule(
        lzma,
        [{"format": 2, "check": 0}, {"format": 2, "check": -1}],
        [{"format": 2, "check": 1}, {"format": 3, "check": 4, **RAW}],
        "filters.0.check not_allowed",
    ),
    *refused("filters.0.check not_allowed", lzma({"format": 2, "check": 2})),
    *rule(lzma, [{"format": 2}], [{"format": 3}], "filters.0.filters missing_key"),
    *refused("filters.0.filters.1.id missing_key", lzma({"filters": [{"id": 3}, {"dist": 1}]})),
    *rule(
        setting("pcodec", "delta_spec"),
        ["auto", "no_op", "none", "try_lookback"],
        ["try_consecutive"],
        f"{ORDER} missing_key",
    ),
    *rule(
        setting("pcodec", "delta_spec", delta_encoding_order=0),
        ["auto", "try_consecutive"],
        ["no_op", "none", "try_lookback"],
        f"{ORDER} not_allowed",
    ),
    *rule(float_scale, [1, -1, 1e-9], [0, 0.0], "filters.0.scale zero_scale"),
    *equal(float_scale, 2**53 - 1, 2.0**53 - 1),
    *different(float_scale, 2**53 + 1, 2.0**53),
    *different(setting("fixedscaleoffset", "scale", "<i4", dtype="<i4", offset=0), 2, 2.0),
    *equal(setting("delta", "astype", dtype="<f8"), None, "float64"),
    *different(setting("delta", "astype", dtype="<f8"), None, "<f4"),
    *equal(setting("json2", "separators", indent=1), None, [", ", ": "]),
    *different(setting("json2", "separators", indent=1), None, [",", ":"]),
    *refused("compressor wrong_type", zarray(compressor="zlib")),
    *refused("compressor.id missing_key", zarray(compressor={})),
    *refused("compressor.id wrong_type", zarray(compressor={"id": 1})),
    *rule(lambda id: zarray(compressor={"id": id}), ["x"], [""], "compressor.id bad_name"),
]

# Dtypes and fill values.
for typestr, size in {
    "|b1": 1,
    "|i1": 1,
    "<u1": 1,
    "<i2": 2,
    ">u4": 4,
    "<i8": 8,
    "<f2": 2,
    "<f4": 4,
    ">f8": 8,
    "<c8": 8,
    "<c16": 16,
    "<M8[s]": 8,
    "<m8[2D]": 8,
    "<U3": 12,
    "|S0": 0,
    "|S3": 3,
    "|V5": 5,
}.items():
    ROWS.append(Fact(dtype(typestr), "item_size", size))

for typestr, lowest, highest in [
    *((f"<i{n}", -(2 ** (8 * n - 1)), 2 ** (8 * n - 1) - 1) for n in (1, 2, 4, 8)),
    *((f"<u{n}", 0, 2 ** (8 * n) - 1) for n in (1, 2, 4, 8)),
    ("|b1", 0, 1),
    ("<M8[s]", -(2**63), 2**63 - 1),
]:
    ROWS += bound(fill(typestr), lowest, highest, "fill_value")

PICKLE = [{"id": "pickle"}]
ROWS += [
    *rule(
        dtype,
        ["<f16", ">i1"],
        ["|i2", "|f4", "|c8", "|U1", "|M8[s]", "i4", "<i3", "structured"],
        "dtype bad_name",
    ),
    *refused("dtype wrong_type", dtype(4)),
    *rule(lambda n: dtype(f"<M8[{n}s]"), [1, 2**31 - 1], [0, 2**31], "dtype out_of_range"),
    *equal(dtype, "<M8[us]", "<M8[1us]", "<M8[μs]"),
    *different(dtype, "<M8[s]", "<M8[2s]", ">M8[s]"),
    *(row for code in ("b1", "i1", "S2", "V2") for row in equal(dtype, f"|{code}", f"<{code}")),
    *equal(dtype, [["a", "<i2"]], [["a", "<i2", []]]),
    *different(dtype, [["a", "<i2"]], [["a", "<i2", [1]]]),
    *bound(lambda n: dtype([["a", "<i2", [n]]]), 0, 2**63 - 1, "dtype.0.2.0"),
    *refused("dtype.0 wrong_length", dtype([["a", "<i2", [1], [1]]])),
    *rule(lambda name: dtype([[name, "|u1"]] * 2), [""], ["a"], "dtype.1.0 duplicate_field"),
    Fact(dtype([["a", "<i2", [2, 3]], ["b", "|u1"]]), "item_size", 13),
    Fact(dtype([["a", "<f16"]]), "item_size", None),
    *rule(fill("|u1"), [0.0, 255.0], [-1.0, 256.0], "fill_value out_of_range"),
    *rule(fill("|u1"), [1.0], [1.5], "fill_value wrong_type"),
    *rule(fill("<f4"), ["NaN", "-Infinity", 1], ["0x00000000", "nan"], "fill_value bad_spelling"),
    *rule(fill("<c8"), [[0, "NaN"]], [[0, "0x00000000"]], "fill_value.1 bad_spelling"),
    *rule(fill("<U2"), ["ab"], ["abc"], "fill_value fill_size"),
    *rule(fill("|S2"), ["YQ==", "YWI="], ["YWJj"], "fill_value fill_size"),
    *rule(fill("|V2"), ["YWI="], ["YQ==", "YWJj"], "fill_value fill_size"),
    *rule(fill("|O", filters=PICKLE), [1.5, "x"], [NAN, INF], "fill_value bad_spelling"),
    *refused("fill_value.a.0 bad_spelling", fill("|O", filters=PICKLE)({"a": [NAN]})),
    *refused("filters no_object_codec", dtype("|O"), dtype([["a", "|O"]])),
    *refused("filters no_object_codec", zarray(dtype="|O", compressor={"id": "zlib"})),
    *valid(zarray(dtype="|O", compressor=PICKLE[0])),
    *rule(
        lambda id: zarray(dtype="|O", filters=[{"id": id}, {"id": "zlib"}]),
        ["vlen-utf8", "vlen-bytes", "json2", "msgpack2", "pickle", "acme"],
        ["zlib", "packbits"],
        "filters.0 no_object_codec",
    ),
    *rule(lambda n: zarray(shape=[n, 1], chunks=[0, 1]), [0], [1], "chunks.0 out_of_range"),
    *rule(lambda n: zarray(chunks=[1] * n), [2], [0, 1, 3], "chunks wrong_rank"),
    Fact(zarray(shape=[21, 30]), "chunk_count", 6),
    *equal(lambda more: zarray(**more), {}, {"filters": []}, {"dimension_separator": "."}),
    *different(lambda more: zarray(**more), {}, {"dimension_separator": "/"}),
    *refused("chunks.0 out_of_range", zarray(chunks=[0, 2])),
    *refused("dtype missing_key", zarray(dtype=UNSET, filters=[{"id": "packbits"}])),
]
