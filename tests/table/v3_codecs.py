"""The codecs of v3's core spec and of its registry."""

from tests.helpers import GZIP, LITTLE, array, ext, grid, rectilinear, shard
from tests.table.rows import bound, different, equal, refused, rule, valid

BIG = ext("bytes", endian="big")
BLOSC = {"cname": "lz4", "clevel": 5, "shuffle": "shuffle", "typesize": 2, "blocksize": 0}
EXPERT = {"mode": "expert", "minbits": 1, "maxbits": 2, "maxprec": 3, "minexp": -4}
FILLS = {"bool": False, "complex64": [0, 0], "r8": [0], "string": "", "bytes": ""}
ROWS = []


def run(*codecs, on="int16", fill=None, chunk=(10, 15)):
    fill = FILLS.get(on, 0) if fill is None else fill
    return array(
        codecs=list(codecs),
        data_type=on,
        fill_value=fill,
        shape=list(chunk),
        chunk_grid=grid(*chunk),
    )


def uneven(*codecs, edges=([4, 6], [3, 9])):
    return array(codecs=list(codecs), shape=[1] * len(edges), chunk_grid=rectilinear(*edges))


def cast(data_type, **more):
    return ext("cast_value", data_type=data_type, **more)


def scale(**settings):
    return ext("scale_offset", **settings)


def reshape(shape):
    return ext("reshape", shape=shape)


def transpose(*order):
    return ext("transpose", order=list(order))


def blosc(**changes):
    return run(
        LITTLE, ext("blosc", **{k: v for k, v in (BLOSC | changes).items() if v is not None})
    )


def packed(on="int16", **settings):
    return run(ext("packbits", **settings), on=on)


def indexed(*codecs):
    return run(shard(index=codecs))


def conditional(count, **more):
    return run(LITTLE, ext("conditional", codecs=[GZIP] * count, **more))


def n5(*codecs, **more):
    return run(ext("n5_default", codecs=list(codecs)), **more)


for name, key, lowest, highest, others in [
    ("gzip", "level", 0, 9, {}),
    ("zstd", "level", -131072, 22, {}),
    ("blosc", "clevel", 0, 9, BLOSC),
    ("blosc", "blocksize", 0, None, BLOSC),
    ("blosc", "typesize", 1, None, BLOSC),
]:
    make = lambda n, name=name, key=key, others=others: run(LITTLE, ext(name, **others | {key: n}))  # noqa: E731
    ROWS += bound(make, lowest, highest, f"codecs.1.{key}")

for codecs, good, bad in [
    ([LITTLE], "bool r8 complex64", "string bytes"),
    (["vlen-utf8"], "string", "bytes int8"),
    (["vlen-bytes"], "bytes", "string r8"),
    (["packbits"], "bool int4 float32 complex64", "r8 string"),
    ([ext("zfp", mode="reversible")], "bool int8 float32", "complex64 r8"),
    ([ext("bitround", keepbits=0), LITTLE], "int8 float32 complex64", "bool r8"),
    ([scale(), LITTLE], "int8 float32", "bool complex64"),
    ([cast("int8"), LITTLE], "int16 float32", "bool complex64"),
]:
    ROWS += rule(
        lambda t, c=codecs: run(*c, on=t), good.split(), bad.split(), "codecs.0 codec_data_type"
    )

for mode, key in [
    ("fixed_accuracy", "tolerance"),
    ("fixed_rate", "rate"),
    ("fixed_precision", "precision"),
]:
    ROWS += valid(run(ext("zfp", mode=mode, **{key: 1})))
    ROWS += refused(f"codecs.0.{key} missing_key", run(ext("zfp", mode=mode)))
    ROWS += refused(f"codecs.0.{key} unknown_key", run(ext("zfp", mode="reversible", **{key: 1})))
for key in "minbits", "maxbits", "maxprec":
    ROWS += bound(
        lambda n, key=key: run(ext("zfp", **EXPERT | {key: n})), 0, None, f"codecs.0.{key}"
    )

NAN_MAP = {"encode": [["NaN", 0]], "decode": [[0, "NaN"]]}


def mapped(scalar_map, fill=1):
    return run(cast("uint8", scalar_map=scalar_map), "bytes", on="float32", fill=fill)


def scaled(on, fill=0):
    return lambda settings: run(scale(**settings), LITTLE, on=on, fill=fill)


ROWS += [
    # The order of a pipeline.
    *rule(
        lambda c: run(*c),
        [["acme"], ["acme", GZIP]],
        [[], [GZIP], [transpose(0, 1)]],
        "codecs no_array_to_bytes",
    ),
    *refused("codecs.0 codec_order", run(GZIP, LITTLE)),
    *refused("codecs.1 codec_order", run(LITTLE, LITTLE), run(LITTLE, transpose(0, 1))),
    *refused("codecs.2 codec_order", run("acme", GZIP, LITTLE)),
    *refused("codecs no_array_to_bytes", run("acme", transpose(0, 1))),
    *equal(lambda c: run(c, on="int8"), "bytes", LITTLE, BIG),
    *different(run, LITTLE, BIG),
    # Compressors.
    *rule(
        lambda s: blosc(shuffle=s, typesize=None),
        ["noshuffle"],
        ["shuffle", "bitshuffle"],
        "codecs.1.typesize missing_key",
    ),
    *equal(lambda n: blosc(shuffle="noshuffle", typesize=n), None, 0, 4),
    *different(lambda n: blosc(typesize=n), 2, 4),
    *different(lambda n: blosc(shuffle="noshuffle", clevel=n), 2, 4),
    *equal(lambda more: run(LITTLE, ext("zstd", level=1, **more)), {}, {"checksum": False}),
    *rule(
        lambda n: conditional(8, header_bits=n),
        [8, 16],
        [0, 7, 9, 12],
        "codecs.1.header_bits out_of_range",
    ),
    *rule(
        lambda n: conditional(n, header_bits=8), [0, 8], [9], "codecs.1.header_bits out_of_range"
    ),
    *rule(lambda n: conditional(0, header_bits=n), [0], [-8], "codecs.1.header_bits out_of_range"),
    *(
        row
        for count, bits in [(1, 8), (8, 8), (9, 16)]
        for row in equal(lambda more, n=count: conditional(n, **more), {}, {"header_bits": bits})
    ),
    *different(lambda more: conditional(8, **more), {}, {"header_bits": 16}),
    # transpose, bitround, packbits and zfp.
    *rule(
        lambda o: run(transpose(*o), LITTLE),
        [[0, 1], [1, 0]],
        [[0, 0], [1, 2]],
        "codecs.0.order not_a_permutation",
    ),
    *refused(
        "codecs.0.order wrong_rank", run(transpose(0), LITTLE), run(transpose(0, 1, 2), LITTLE)
    ),
    *rule(
        lambda s: run(transpose(1, 0), shard(s)),
        [[15, 10]],
        [[15, 15]],
        "codecs.1.chunk_shape.1 shard_not_divided",
    ),
    *bound(lambda n: run(ext("bitround", keepbits=n), LITTLE), 0, None, "codecs.0.keepbits"),
    *bound(lambda n: packed(first_bit=n), 0, 15, "codecs.0.first_bit"),
    *bound(lambda n: packed(first_bit=3, last_bit=n), 3, 15, "codecs.0.last_bit"),
    *bound(lambda n: packed("bool", last_bit=n), 0, 0, "codecs.0.last_bit"),
    *bound(lambda n: packed("complex64", last_bit=n), 0, 31, "codecs.0.last_bit"),
    *valid(packed("acme", last_bit=99)),
    *rule(
        lambda p: packed(padding_encoding=p),
        ["first_byte", "last_byte", "none"],
        ["start_byte"],
        "codecs.0.padding_encoding not_allowed",
    ),
    *equal(lambda s: packed(**s), {}, {"first_bit": 0, "last_bit": 15, "padding_encoding": "none"}),
    *different(lambda s: packed(**s), {}, {"first_bit": 1}, {"last_bit": 14}),
    *rule(
        lambda n: run(ext("zfp", mode="reversible"), chunk=[2] * n),
        [0, 4],
        [5],
        "codecs.0 wrong_rank",
    ),
    # Shards, and the codecs that an index may have.
    *rule(
        lambda n: run(shard([n, 5])),
        [1, 2, 10],
        [3, 20],
        "codecs.0.chunk_shape.0 shard_not_divided",
    ),
    *refused("codecs.0.chunk_shape.0 out_of_range", run(shard([0, 5]))),
    *refused("codecs.0.chunk_shape wrong_rank", run(shard([5])), run(shard([5, 5, 5]))),
    *rule(lambda n: uneven(shard([n, 3])), [2], [3, 4], "codecs.0.chunk_shape.0 shard_not_divided"),
    *rule(
        lambda n: run(shard(codecs=[shard([n, 5])])),
        [5],
        [2],
        "codecs.0.codecs.0.chunk_shape.0 shard_not_divided",
    ),
    *rule(
        lambda s: indexed(reshape(s), LITTLE),
        [[12]],
        [[6], [18]],
        "codecs.0.index_codecs.0.shape reshape",
    ),
    *equal(lambda more: run(shard(**more)), {}, {"index_location": "end"}),
    *rule(
        lambda c: indexed(LITTLE, c),
        ["crc32c", "acme", "numcodecs.crc32"],
        [GZIP],
        "codecs.0.index_codecs.1 index_codec",
    ),
    *rule(
        indexed,
        ["packbits", ext("packbits", first_bit=0, last_bit=63)],
        [
            ext("packbits", first_bit=1),
            ext("packbits", last_bit=62),
            ext("zfp", mode="reversible"),
            shard([1, 1, 1]),
        ],
        "codecs.0.index_codecs.0 index_codec",
    ),
    *rule(
        lambda c: indexed(c, LITTLE),
        [
            ext("bitround", keepbits=64),
            scale(offset=0, scale=1),
            cast("uint64"),
            cast("int64", out_of_range="wrap"),
            cast("acme"),
            ext("numcodecs.delta", dtype="<u8"),
        ],
        [
            ext("bitround", keepbits=63),
            scale(offset=1),
            cast("uint64", scalar_map={"encode": [[1, 2]]}),
            cast("uint32", scalar_map={"encode": [[2**64 - 1, 1]], "decode": [[1, 2**64 - 1]]}),
            cast("int32", out_of_range="wrap"),
            cast(
                "float64",
                out_of_range="clamp",
                scalar_map={"encode": [[2**64 - 1, 1]], "decode": [[1, 2**64 - 1]]},
            ),
            ext("numcodecs.astype", encode_dtype="<u4"),
            ext("numcodecs.fixedscaleoffset", offset=0, scale=2),
        ],
        "codecs.0.index_codecs.0 index_codec",
    ),
    *refused(
        "codecs.0.index_codecs.0 fill_lost, codecs.0.index_codecs.0 index_codec",
        indexed(cast("int64"), LITTLE),
    ),
    # n5_default.
    *valid(
        n5(transpose(1, 0), BIG),
        n5(transpose(1, 0), BIG, GZIP),
        n5(transpose(1, 0), LITTLE, on="int8"),
    ),
    *refused(
        "codecs.0.codecs n5_chain",
        n5(BIG),
        n5(transpose(1, 0), BIG, GZIP, GZIP),
        n5(transpose(1, 0), "packbits"),
    ),
    *refused("codecs.0.codecs.0.order n5_chain", n5(transpose(0, 1), BIG)),
    *refused("codecs.0.codecs.1.endian n5_chain", n5(transpose(1, 0), LITTLE)),
    *rule(
        lambda more: indexed(ext("n5_default", codecs=[transpose(2, 1, 0), BIG, *more])),
        [[], ["crc32c"]],
        [[GZIP]],
        "codecs.0.index_codecs.0 index_codec",
    ),
    # reshape.
    *rule(
        lambda s: run(reshape(s), LITTLE),
        [[150], [-1], [1, 150], [6, -1], [[0], [1]], [[0, 1]], [[0], 3, 5], [[], -1], [2, 5, [1]]],
        [[149], [151], [7, -1], [0, -1], [-1, -1], [[1], [0]], [[0], [0]], [[0], [2]], [[0]], []],
        "codecs.0.shape reshape",
    ),
    *refused("codecs.0.shape.0 out_of_range", run(reshape([-2]), LITTLE)),
    *refused("codecs.0.shape.1 reshape", run(reshape([3, [0], 5]), LITTLE)),
    *refused(
        "codecs.0.shape.0 reshape",
        run(reshape([[1], 10]), LITTLE),
        run(reshape([[0, 2], 3]), LITTLE, chunk=[2, 3, 4]),
    ),
    *rule(
        lambda s: uneven(reshape(s), LITTLE),
        [[[0], [1]], [6, -1], [[0], 3, -1]],
        [[12], [4, -1], [[0], 3]],
        "codecs.0.shape reshape",
    ),
    *rule(
        lambda n: run(reshape([6, -1]), shard([6, n])),
        [25],
        [2],
        "codecs.1.chunk_shape.1 shard_not_divided",
    ),
    *rule(
        lambda n: uneven(reshape([-1]), shard([n])),
        [6],
        [4, 9, 12],
        "codecs.1.chunk_shape.0 shard_not_divided",
    ),
    *rule(
        lambda n: uneven(reshape([[0], -1]), shard([n, 3])),
        [2],
        [4],
        "codecs.1.chunk_shape.0 shard_not_divided",
    ),
    *rule(
        lambda n: run("acme", reshape([1, -1]), shard([n, 7])),
        [1],
        [2],
        "codecs.2.chunk_shape.0 shard_not_divided",
    ),
    *rule(
        lambda n: uneven(reshape([-1]), shard([2]), edges=([1, 2], list(range(1, n + 1)))),
        [2049],
        [2048],
        "codecs.1.chunk_shape.0 shard_not_divided",
    ),
    *rule(
        lambda n: run(reshape([-1]), LITTLE, chunk=[2**8599] * 3 + [2**n]),
        [8598],
        [8599],
        "codecs.0.shape too_many_digits",
    ),
    # scale_offset.
    *rule(
        scaled("float16"),
        [{"scale": 1e-7}, {"scale": -1}],
        [{"scale": 0}, {"scale": 1e-9}, {"scale": "0x8000"}],
        "codecs.0.scale zero_scale",
    ),
    *refused("codecs.0.scale zero_scale", scaled("acme")({"scale": 0})),
    *(
        row
        for key in ("offset", "scale")
        for row in [
            *rule(
                lambda value, key=key: scaled("float16")({key: value}),
                [65504, "0x7bff"],
                ["NaN", "Infinity", "-Infinity", "0x7c00", "0x7e01", 65520],
                f"codecs.0.{key} out_of_range",
            ),
            *rule(
                lambda value, key=key: scaled("acme")({key: value}),
                ["one"],
                ["NaN"],
                f"codecs.0.{key} out_of_range",
            ),
            *rule(
                lambda value, key=key: scaled("int8")({key: value}),
                [127],
                [128],
                f"codecs.0.{key} out_of_range",
            ),
        ]
    ),
    *rule(
        lambda n: scaled("uint8", n)({"offset": 10, "scale": 2}),
        [10, 137],
        [9, 138],
        "codecs.0 fill_lost",
    ),
    *equal(scaled("float32"), {}, {"offset": 0.0, "scale": "0x3f800000"}),
    *different(scaled("float32"), {}, {"offset": -0.0}, {"offset": 1}, {"scale": 2}),
    # cast_value.
    *rule(
        lambda t: run(cast(t), LITTLE),
        ["int8", "float32", "acme"],
        ["bool", "complex64"],
        "codecs.0.data_type codec_data_type",
    ),
    *rule(
        lambda t: run(cast(t, out_of_range="wrap"), LITTLE),
        ["int8"],
        ["float32"],
        "codecs.0.out_of_range not_allowed",
    ),
    *bound(lambda n: run(cast("int8"), LITTLE, fill=n), -128, 127, "codecs.0", "fill_lost"),
    *refused(
        "codecs.0 fill_lost",
        run(cast("int8", out_of_range="clamp"), LITTLE, fill=128),
        mapped({}, 1.5),
    ),
    *rule(
        lambda m: mapped(m, "NaN"),
        [NAN_MAP],
        [{}, {"encode": NAN_MAP["encode"]}, {"encode": [[1, 0]], "decode": [[0, 1]]}],
        "codecs.0 fill_lost",
    ),
    *rule(lambda n: mapped(NAN_MAP, n), [1], [0], "codecs.0 fill_lost"),
    *rule(
        lambda pair: mapped({"encode": [pair]}),
        [[2, 3]],
        [[2], [2, 3, 4]],
        "codecs.0.scalar_map.encode.0 wrong_length",
    ),
    *bound(lambda n: mapped({"encode": [[300, n]]}), 0, 255, "codecs.0.scalar_map.encode.0.1"),
    *bound(lambda n: mapped({"decode": [[n, 300]]}), 0, 255, "codecs.0.scalar_map.decode.0.0"),
    *rule(
        lambda n: run(cast("int8"), scale(scale=2), LITTLE, fill=n),
        [63],
        [64],
        "codecs.1 fill_lost",
    ),
    *equal(mapped, {}, {"encode": [], "decode": []}),
    *equal(lambda pairs: mapped({"encode": pairs}), [[0, 2], [3, 4]], [[3.0, 4], [0, 2], [3, 9]]),
    *different(
        lambda pairs: mapped({"encode": pairs}), [[0.0, 2], [-0.0, 4]], [[-0.0, 4], [0.0, 2]]
    ),
    *different(
        lambda pairs: mapped({"encode": pairs}),
        [["NaN", 2], ["0x7fc00001", 4]],
        [["0x7fc00001", 4], ["NaN", 2]],
    ),
    *equal(lambda pair: mapped({"decode": [pair]}), [2, 0.5], [2, "0x3f000000"]),
    *valid(run(reshape([1]), LITTLE, chunk=[]), run(reshape([-1]), LITTLE, chunk=[1])),
    *refused("codecs.0.shape reshape", run(reshape([[0], [0]]), LITTLE, chunk=[1])),
    *valid(
        run(scale(offset=-1), LITTLE, fill=32766), run(scale(offset=-1), scale(offset=1), LITTLE)
    ),
    *refused("codecs.0 fill_lost", run(scale(offset=-1), LITTLE, fill=32767)),
    *refused("codecs.0.offset wrong_type", scaled("int8")({"offset": "x"})),
    # One fault does not hide the next.
    *refused("codecs.0.order wrong_rank, codecs.1.endian missing_key", run(transpose(0), "bytes")),
    *refused("codecs.0.order not_a_permutation", run(transpose(0, 0), shard([7, 7]))),
]
