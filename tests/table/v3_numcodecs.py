"""Where zarr-python's `numcodecs.*` codecs differ from those of v2."""

from tests.helpers import GZIP, LITTLE, array, ext, shard
from tests.table.rows import different, equal, refused, rule, valid
from tests.table.v3_codecs import BIG, cast, run, scale, transpose, uneven

TYPE, SIZE = "codec_data_type", "codec_input_size"


def nc(name, **settings):
    return ext(f"numcodecs.{name}", **settings)


def delta(dtype, **more):
    return nc("delta", dtype=dtype, **more)


def scaled(**more):
    return nc("fixedscaleoffset", offset=1, scale=2, **more)


def shuffle(size):
    return nc("shuffle", elementsize=size)


def of(data_type, fill, *codecs):
    return array(data_type=data_type, fill_value=fill, codecs=list(codecs))


ROUND = nc("bitround", keepbits=3)
ROWS = []

# Each data type is the dtype of these filters, and `astype` to that dtype declares it again.
for data_type, fill, dtype, narrow, has_order in [
    ("bool", False, "|b1", None, False),
    ("uint8", 0, "|u1", "|b1", False),
    ("int16", 0, "<i2", "|b1", True),
    ("float16", 0, "<f2", "|b1", True),
    ("complex128", [0, 0], "<c16", "<c8", True),
    (ext("numpy.datetime64", unit="μs", scale_factor=2), 0, "<M8[2us]", "<M8[D]", True),
    (ext("numpy.timedelta64", unit="s", scale_factor=1), 0, "<m8[s]", "<m8[D]", True),
    (ext("numpy.timedelta64", unit="generic", scale_factor=1), 0, "<m8", "<m8[D]", True),
    (ext("fixed_length_utf32", length_bytes=60), "", "<U15", "<U1", True),
    (ext("null_terminated_bytes", length_bytes=2), "", "|S2", "|S1", False),
    ("r16", [0, 0], "|V2", "|V1", False),
    ("bfloat16", 0, "|V2", "|V1", False),
    ("int4", 0, "|V1", "|V1", False),
]:
    same = nc("astype", encode_dtype=dtype)
    for before in [], [same]:
        ROWS += equal(
            lambda more, t=data_type, f=fill, b=before, n=narrow or dtype: of(
                t, f, *b, nc("astype", encode_dtype=n, **more), LITTLE
            ),
            {},
            {"decode_dtype": dtype},
            {"decode_dtype": None},
        )
    bare = of(data_type, fill, same, "bytes")
    ROWS += refused("codecs.1.endian missing_key", bare) if has_order else valid(bare)

ROWS += [
    # Settings that follow the data type.
    *equal(
        lambda c: run(LITTLE, c),
        nc("shuffle"),
        shuffle(2),
        shuffle(None),
        nc("shuffle", id="shuffle"),
    ),
    *different(lambda c: run(LITTLE, c), nc("shuffle"), shuffle(4)),
    *equal(
        lambda c: run(cast("int32"), LITTLE, GZIP | {"name": "acme"}, c), nc("shuffle"), shuffle(4)
    ),
    *different(lambda c: run(LITTLE, c, on="acme"), nc("shuffle"), shuffle(4)),
    *equal(
        lambda c: run(c, LITTLE, on="float32"),
        scaled(),
        scaled(dtype="<f4"),
        scaled(astype="float32"),
        scaled() | {"configuration": {"offset": 1.0, "scale": 2.0}},
    ),
    *equal(
        lambda more: run(nc("quantize", digits=1, **more), LITTLE, on="float32"),
        {},
        {"dtype": "<f4", "astype": "<f4"},
    ),
    *refused(
        f"codecs.0 {TYPE}", run(nc("quantize", digits=1), LITTLE), run(scaled(), LITTLE, on="r8")
    ),
    *refused(f"codecs.0.astype {TYPE}", run(scaled(astype="<f8"), LITTLE, on="complex64")),
    *refused("codecs.0.scale zero_scale", run(nc("fixedscaleoffset", offset=0, scale=0), LITTLE)),
    *refused("codecs.0.dtype missing_key", run(nc("delta"), LITTLE)),
    *refused("codecs.1.id not_allowed", run(LITTLE, nc("zlib", id="gzip"))),
    *valid(run(scaled(), LITTLE, on="acme")),
    # Only a written `astype` changes the data type.
    *equal(lambda c: run(c, LITTLE), delta("<i2"), delta("<i2", astype="<i2")),
    *different(lambda c: run(c, LITTLE), delta("<u2"), delta("<u2", astype="<u2")),
    *valid(
        of(ext("raw_bytes", length_bytes=2), "AAA=", delta("<i2"), "bytes"),
        run(scaled(astype="|u1"), "bytes"),
    ),
    *refused("codecs.1.endian missing_key", of("r16", [0, 0], delta("<i2", astype="<i2"), "bytes")),
    *rule(
        lambda t: run(nc("quantize", digits=1, astype=t), LITTLE, on="float64"),
        ["<f8"],
        ["<f4"],
        f"codecs.0.astype {TYPE}",
    ),
    *rule(
        lambda t: run(delta(t), LITTLE, on="float32"), ["<i4"], ["|u1", "<i2"], f"codecs.1 {SIZE}"
    ),
    *rule(
        lambda t: run(delta(t, astype="<i4"), LITTLE, on="float32"),
        ["<i4", ">i4"],
        ["<i2"],
        f"codecs.0.dtype {TYPE}",
    ),
    *refused(
        f"codecs.0.dtype {TYPE}",
        run(delta(">i2"), LITTLE),
        run(delta(">u2"), LITTLE),
        run(delta(">i2", astype="<i2"), LITTLE),
    ),
    *valid(run(delta("<i2", astype=">i4"), delta(">i4"), LITTLE)),
    *valid(of("r16", [0, 0], delta(">i2"), LITTLE)),
    *rule(
        lambda c: run(delta("<i8"), c, on="complex64"), [LITTLE], [BIG], f"codecs.1.endian {TYPE}"
    ),
    *valid(run(delta("<i4"), BIG, on="float32"), of("r16", [0, 0], delta("<i2"), BIG)),
    *valid(of(ext("fixed_length_utf32", length_bytes=4), "", delta("<i4"), BIG)),
    # What the next codec really receives.
    *rule(
        lambda t: run(nc("pcodec"), on=t),
        ["uint16", "float16"],
        ["int8", "bfloat16", "string", "complex64"],
        f"codecs.0 {TYPE}",
    ),
    *rule(
        lambda t: run(delta(t), nc("pcodec"), on="float32"),
        ["<i4", "<f4"],
        ["<u4"],
        f"codecs.1 {TYPE}",
    ),
    *refused(f"codecs.1 {TYPE}", run(delta("<i4"), nc("zfpy"), on="uint32")),
    *rule(
        lambda n: run(nc("zfpy"), on="float32", chunk=[2] * n), [0, 4], [5], "codecs.0 wrong_rank"
    ),
    *rule(
        lambda c: run(ROUND, c, LITTLE, on="float32"),
        [transpose(1, 0), scaled()],
        [ROUND, scale(), cast("float16")],
        f"codecs.1 {TYPE}",
    ),
    *refused(f"codecs.2 {TYPE}", run(ROUND, transpose(1, 0), ROUND, LITTLE, on="float32")),
    *refused(f"codecs.1.codecs.0 {TYPE}", run(ROUND, shard(codecs=[ROUND, LITTLE]), on="float32")),
    *refused(
        f"codecs.1.codecs.0.dtype {TYPE}", run(delta("<i2"), shard(codecs=[delta("<f2"), LITTLE]))
    ),
    *valid(
        run(delta("<i2"), scale(), cast("float32"), ROUND, LITTLE),
        run("acme", delta("<f8"), LITTLE),
    ),
    *rule(
        lambda n: run(nc("bitround", keepbits=n), LITTLE, on="float32"),
        [23],
        [24],
        "codecs.0.keepbits out_of_range",
    ),
    *refused(f"codecs.0 {TYPE}", run(ROUND, LITTLE), run(nc("packbits"), LITTLE)),
    *rule(
        lambda t: run(nc("astype", decode_dtype=t, encode_dtype="<U4"), LITTLE, on="string"),
        ["T"],
        ["<U4"],
        f"codecs.0.decode_dtype {TYPE}",
    ),
    # Sizes.
    *rule(lambda n: run(LITTLE, shuffle(n)), [300], [8, 600], f"codecs.1.elementsize {SIZE}"),
    *rule(
        lambda n: run(LITTLE, "crc32c", shuffle(n)), [304], [300], f"codecs.2.elementsize {SIZE}"
    ),
    *rule(lambda n: run(LITTLE, GZIP, shuffle(n)), [1], [2], f"codecs.2.elementsize {SIZE}"),
    *rule(
        lambda c: run("vlen-utf8", c, on="string"),
        [shuffle(1)],
        [nc("shuffle")],
        f"codecs.1 {SIZE}",
    ),
    *rule(lambda n: uneven(LITTLE, shuffle(n)), [12], [8, 24], f"codecs.1.elementsize {SIZE}"),
    *rule(
        lambda n: uneven(LITTLE, "crc32c", shuffle(n)), [4], [3, 16], f"codecs.2.elementsize {SIZE}"
    ),
    *rule(
        lambda n: run(shard(codecs=[LITTLE, shuffle(n)])),
        [50],
        [4],
        f"codecs.0.codecs.1.elementsize {SIZE}",
    ),
    *valid(run(LITTLE, "acme", shuffle(7)), run(shard(), shuffle(4))),
    *(
        row
        for length, size in [(16, 3), (17, 4), (64, 9)]
        for row in rule(
            lambda n, length=length: run(
                nc("packbits"), shard([n], ["bytes"]), on="bool", chunk=[length]
            ),
            [size],
            [size * 2],
            "codecs.1.chunk_shape.0 shard_not_divided",
        )
    ),
    *valid(uneven(nc("astype", encode_dtype="|b1"), nc("packbits"), "bytes", shuffle(1))),
    *valid(run("acme", nc("packbits"), "bytes"), run("acme", nc("pcodec"))),
    *valid(array(chunk_grid="acme", codecs=[LITTLE, shuffle(7)])),
    *valid(array(chunk_grid="acme", codecs=[delta("<i2"), LITTLE])),
    *valid(run(LITTLE, GZIP, nc("shuffle"), on="acme")),
    *rule(
        lambda t: run(scaled(dtype=t), LITTLE, on="complex64"),
        ["<c8"],
        ["<f8"],
        f"codecs.0.dtype {TYPE}",
    ),
    *refused(f"codecs.0.dtype {TYPE}", of("complex_float16", [0, 0], scaled(dtype="<f2"), LITTLE)),
]
