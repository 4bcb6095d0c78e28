"""What each v2 codec needs of the dtype and the size that it receives, and what it passes on."""

from tests.helpers import zarray
from tests.table.rows import refused, rule, valid

ZLIB, PACK, UNKNOWN = {"id": "zlib"}, {"id": "packbits"}, {"id": "acme"}
TYPE, SIZE = "codec_data_type", "codec_input_size"


def on(dtype, *filters, chunks=(48,), **more):
    return zarray(
        dtype=dtype, filters=list(filters), shape=list(chunks), chunks=list(chunks), **more
    )


def delta(dtype, astype=None):
    return {"id": "delta", "dtype": dtype, "astype": astype}


def scaled(dtype, astype=None, offset=0, scale=1):
    return {
        "id": "fixedscaleoffset",
        "dtype": dtype,
        "astype": astype,
        "offset": offset,
        "scale": scale,
    }


def cast(decoded, encoded):
    return {"id": "astype", "decode_dtype": decoded, "encode_dtype": encoded}


def shuffle(size):
    return {"id": "shuffle", "elementsize": size}


def rounded(bits):
    return {"id": "bitround", "keepbits": bits}


def quantize(dtype, astype=None):
    return {"id": "quantize", "digits": 1, "dtype": dtype, "astype": astype}


def categorize(dtype, astype="|u1", labels=1):
    return {"id": "categorize", "dtype": dtype, "astype": astype, "labels": ["a"] * labels}


def pairs(text):
    """Reads "<i2:<i4 <f4:<f8" as two pairs of dtypes."""
    return [pair.split(":") for pair in text.split()]


ROWS = []

# The casts that a filter can make of its own dtype.
for make, key, good, bad in [
    (
        delta,
        "astype",
        "<i4:|i1 <u2:<f4 <f8:<i2 <c8:<c16 <m8[s]:<m8[ms] <m8[ns]:<i8 <m8[Y]:<i8",
        "<i4:|S4 <f8:<m8[s] <c8:<f8 <m8[s]:<i8 <m8[ns]:<f8",
    ),
    (delta, "dtype", "", "|b1:|i1 <M8[s]:<i8 |S4:|S4 <U1:<i4 |V4:|V4"),
    (scaled, "astype", "|b1:|i1 <f8:|u1 <c16:<c8", "<f8:<M8[s] <c8:<f8"),
    (scaled, "dtype", "", "<m8[s]:<i8 <M8[s]:<i8 |S4:|S4"),
    (
        cast,
        "encode_dtype",
        "<f8:|u1 <U4:|S4 <M8[s]:<U30 |V2:|V4 <c16:<c8 <U2:<i4",
        "|V4:<i4 <i4:|V4 <c8:<f8 |b1:<U5 <m8[s]:|S9 |S4:<f4",
    ),
]:
    ROWS += rule(
        lambda p, make=make: on(p[0], make(*p)), pairs(good), pairs(bad), f"filters.0.{key} {TYPE}"
    )

# On bytes of another dtype, a filter must lose no bit.
for make, key, good, bad in [
    (
        delta,
        "dtype",
        "<i2:<i2 >u4:<u4 <i2:<u4 <u8:<u8 <i8:<i8",
        "<i4:<i2 <f4:<f4 <i2:<f8 <i8:<u8 <u8:<i8 <i4:<u8",
    ),
    (
        scaled,
        "dtype",
        "<i4:<i4 <u2:<u4 <u2:<i4 <i2:<f4 <i4:<f8",
        "<i8:<i8 <i4:<i2 <i2:<u4 <u2:<i2 <i4:<f4 <f4:<f8 <i4:<c8",
    ),
    (
        cast,
        "decode_dtype",
        "<i2:<u2 |u1:<f2 <f4:>f4 |S2:|S2 |S2:|S3 <M8[s]:<i8 <M8[s]:>M8[s]",
        "<i2:|i1 <f4:<f8 <i8:<f8 |S2:|S1 <M8[s]:<M8[D] <M8[s]:<i4 <U1:|S4",
    ),
]:
    ROWS += rule(
        lambda p, make=make: on("|V8", make(*p)), pairs(good), pairs(bad), f"filters.0.{key} {TYPE}"
    )

# Which dtypes a codec takes.
for codec, good, bad in [
    (PACK, "|b1", "|u1 <i4"),
    (rounded(1), "<f2 <f4 <f8", ">f4 <i4 <c8"),
    ({"id": "pcodec"}, "<i2 <i4 <i8 <u2 <u4 <u8 <f2 <f4 <f8 <M8[s] >m8[s]", "|u1 >i4 <c8 |S4"),
    ({"id": "zfpy"}, "<i4 <i8 <f4 <f8 >M8[s]", "<i2 <u4 <f2 >f4"),
    ({"id": "zfpy", "tolerance": 0}, "<f4 <M8[s]", ">M8[s]"),
    ({"id": "zfpy", "mode": 2, "rate": 8}, "<f4", ">M8[s]"),
    ({"id": "zfpy", "mode": 3, "precision": 8}, "<f4", ">M8[s]"),
    ({"id": "json2"}, "|b1 <i2 <u2 >f4 <U2 <M8[ns] <m8[M]", "<c8 |S2 |V2 <M8[s] <M8[M] <m8[s]"),
    ({"id": "msgpack2"}, "<f4 |S2 |V2", "<c8 <M8[s]"),
    ({"id": "vlen-utf8"}, "|O <U2 |S2 |V2", "<i4"),
    ({"id": "vlen-array", "dtype": "<i4"}, "|O", "<i4 <U2"),
    (categorize("|O"), "|O <U2", "<i4 |S2"),
]:
    ROWS += rule(
        lambda t, codec=codec: on(t, codec), good.split(), bad.split(), f"filters.0 {TYPE}"
    )

# The size that a codec passes on: a shuffle of that size fits it, and a larger one does not.
for dtype, length, codec, size in [
    ("<i2", 7, delta("<i2", "<i8"), 56),
    ("<f8", 7, scaled("<f8", "|u1"), 7),
    ("<f8", 7, quantize("<f8", "<f4"), 28),
    ("<U3", 7, categorize("<U3", "<u2"), 14),
    ("<U3", 7, categorize("|O", "<u2"), 14),
    ("|O", 7, categorize("|O", "<u2"), 14),
    ("<f4", 7, rounded(1), 28),
    ("|b1", 16, PACK, 3),
    ("|b1", 17, PACK, 4),
    ("|b1", 64, PACK, 9),
    ("|u1", 7, shuffle(7), 7),
    ("|u1", 30, {"id": "base64"}, 40),
    ("|u1", 31, {"id": "base64"}, 44),
    *(
        ("|u1", 7, {"id": id}, 11)
        for id in ["crc32", "crc32c", "adler32", "fletcher32", "jenkins_lookup3"]
    ),
    ("<f4", 7, {"id": "zfpy"}, 8),
    *(("<f4", 8, {"id": id}, 1) for id in ["zlib", "blosc", "pcodec", "json2", "pickle"]),
]:
    ROWS += valid(on(dtype, codec, shuffle(size), chunks=[length]))
    for wrong in size + 1, size * 2:
        ROWS += refused(
            f"filters.1.elementsize {SIZE}", on(dtype, codec, shuffle(wrong), chunks=[length])
        )

LOSSY = scaled("<f4", "<i2", scale=10)
ROWS += [
    # A lossy filter must read the numbers that are there.
    *rule(
        lambda t: on(t, LOSSY),
        ["<f4", "<c8", "<f16", [["a", "<f4"], ["b", "<f4", [2]]]],
        [">f4", "<f8", "<i4", "<c16", [["a", "<f4"], ["b", "<i4"]]],
        f"filters.0.dtype {TYPE}",
    ),
    *rule(
        lambda t: on(t, delta("<i8", "<i2")),
        ["<M8[s]", "<m8[s]", "<u8"],
        [">M8[s]", "<f8", "<u4"],
        f"filters.0.dtype {TYPE}",
    ),
    *rule(lambda t: on("<u2", cast("<i2", t)), ["|i1"], ["<f2"], f"filters.0.decode_dtype {TYPE}"),
    *rule(
        lambda t: on(t, cast("<M8[s]", "<M8[D]")),
        ["<M8[s]", "<i8"],
        ["<M8[ns]"],
        f"filters.0.decode_dtype {TYPE}",
    ),
    *rule(
        lambda t: on(t, scaled("|u1", scale=2)),
        ["|u1", "|b1"],
        ["|i1", "<u2"],
        f"filters.0.dtype {TYPE}",
    ),
    *refused(
        f"filters.0.dtype {TYPE}",
        on("<f4", scaled("<i4", offset=1)),
        on("<f8", quantize("<f4")),
        on("<U4", categorize("<U2")),
    ),
    *rule(
        lambda before: on("<f4", *before, LOSSY),
        [[UNKNOWN], [rounded(3)], [shuffle(1)], [quantize("<f4")], [delta("<f4")]],
        [[shuffle(2)], [cast("<f4", "<f8")], [delta("<i4")], [ZLIB], [{"id": "crc32"}]],
        f"filters.1.dtype {TYPE}",
    ),
    *refused(f"filters.1.dtype {TYPE}", on("<f4", delta("<i4"), delta("<i4", "<i2"))),
    *valid(on("|b1", shuffle(4), PACK), on("<i4", UNKNOWN, PACK), on("<i4", UNKNOWN, rounded(52))),
    *refused(
        f"filters.1 {TYPE}", on("<f4", rounded(3), rounded(3)), on("<f4", ZLIB, {"id": "json2"})
    ),
    *valid(on("<f4", rounded(23), rounded(3)), on("<f4", shuffle(4), {"id": "json2"})),
    *(
        row
        for bits in (3, 23)
        for row in rule(
            lambda t, bits=bits: on("<f4", rounded(bits), delta(t)),
            ["|u1", "<i2"],
            ["|i1"],
            f"filters.1.dtype {TYPE}",
        )
    ),
    *refused(f"filters.2.dtype {TYPE}", on("<f4", UNKNOWN, rounded(23), delta("|i1"))),
    *refused(f"compressor.dtype {TYPE}", on("<f8", rounded(52), compressor=delta("|i1"))),
    *valid(on("<f4", rounded(23), shuffle(4), delta("|i1"))),
    *valid(on("<f4", rounded(23), delta("<i4"), delta("|i1"))),
    *valid(on("<f4", delta("|i1")), on("<i4", delta("|i1"))),
    *refused(f"filters.1 {TYPE}", on("<U2", cast("<U2", "<U3"), {"id": "vlen-utf8"})),
    *refused(f"filters.1 {TYPE}", on("<f8", cast("<i4", "<f8"), {"id": "zfpy", "tolerance": 1})),
    *refused(f"filters.1 {TYPE}", on("<f8", cast("<i4", "<f8"), rounded(1))),
    *refused(f"compressor {TYPE}", on("<i4", compressor=PACK), on("|b1", ZLIB, compressor=PACK)),
    *(
        row
        for dtype, most in [("<f2", 10), ("<f4", 23)]
        for row in rule(
            lambda n, t=dtype: on(t, rounded(n)),
            [most],
            [most + 1],
            "filters.0.keepbits out_of_range",
        )
    ),
    *(
        row
        for astype, most in [("|b1", 1), ("|i1", 127), ("|u1", 255)]
        for row in rule(
            lambda n, t=astype: on("<U1", categorize("<U1", t, n)),
            [most],
            [most + 1],
            "filters.0.labels wrong_length",
        )
    ),
    *rule(lambda t: on("<U1", categorize("<U1", t)), ["<f4"], ["|S1"], f"filters.0.astype {TYPE}"),
    # Sizes and shapes.
    *rule(
        lambda c: on("<i2", delta("<i4"), chunks=c),
        [[2], [3, 2]],
        [[3], [2, 3], []],
        f"filters.0.dtype {SIZE}",
    ),
    *rule(
        lambda c: on("<i4", delta("<i2"), chunks=c, order="F"),
        [[2], [1, 2]],
        [[2, 2], []],
        f"filters.0.dtype {SIZE}",
    ),
    *rule(
        lambda c: on("|u1", cast("<u2", "<u2"), delta("<u4"), chunks=c),
        [[2, 4]],
        [[2, 6]],
        f"filters.1.dtype {SIZE}",
    ),
    *valid(
        on("<i2", delta("<i2"), delta("<i4"), chunks=[2, 3], order="F"),
        on("<i4", delta("<u4"), chunks=[]),
    ),
    *rule(lambda t: on("<i4", ZLIB, delta(t)), ["|u1"], ["<u2"], f"filters.1.dtype {SIZE}"),
    *rule(
        lambda n: on("<i4", ZLIB, {"id": "base64"}, shuffle(n)),
        [4],
        [3, 5, 8],
        f"filters.2.elementsize {SIZE}",
    ),
    *rule(
        lambda n: on("<i4", ZLIB, delta("|u1", "<u2"), shuffle(n)),
        [2],
        [4],
        f"filters.2.elementsize {SIZE}",
    ),
    *refused(f"filters.0 {SIZE}", on("|u1", {"id": "shuffle"}, chunks=[5])),
    *valid(on("|u1", shuffle(2**31 - 1), chunks=[2**31 - 1]), on("|u1", UNKNOWN, shuffle(5))),
    *rule(
        lambda n: on("<f4", {"id": "zfpy"}, chunks=[2] * n), [1, 4], [0, 5], "filters.0 wrong_rank"
    ),
    *(
        row
        for codec in [rounded(3), {"id": "zfpy"}, {"id": "json2"}, {"id": "msgpack2"}]
        for row in rule(
            lambda c, codec=codec: on("<f4", codec, chunks=c, order="F"),
            [[4], [4, 1]],
            [[2, 2]],
            "filters.0 not_allowed",
        )
    ),
    *valid(on("<f4", rounded(3), chunks=[2, 2]), on("<f4", rounded(23), chunks=[2, 2], order="F")),
    # A faulty setting hides only what needs it.
    *refused("filters.0.dtype bad_spelling", on("<f8", delta("x"), LOSSY)),
    *refused(
        f"filters.0.level out_of_range, filters.1.elementsize {SIZE}",
        on("<f8", ZLIB | {"level": 10}, shuffle(2)),
    ),
    *refused("filters.1.keepbits out_of_range", on("<f8", UNKNOWN, rounded(53))),
    *valid(on("<f8", rounded(52), rounded(3))),
    *rule(
        lambda n: on("|u1", cast("<u2", "<u2"), delta("<u4"), chunks=[2, 2, n]),
        [4],
        [2],
        f"filters.1.dtype {SIZE}",
    ),
    *rule(
        lambda n: on("<i8", cast("<i4", "<i4"), {"id": "zfpy"}, chunks=[2] * n),
        [4],
        [5],
        "filters.1 wrong_rank",
    ),
    *rule(
        lambda t: on("|V8", cast(t, t), {"id": "json2"}),
        ["<i4"],
        ["<U2", "<f4", "|b1"],
        f"filters.1 {TYPE}",
    ),
]
