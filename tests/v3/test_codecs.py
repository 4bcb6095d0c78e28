import pytest

from tests.helpers import GZIP, LITTLE, array, ext, rectilinear, shard, v3
from zarr_metadata import UNSET, read_array_metadata_v3
from zarr_metadata.v3.definition import ZARR_PYTHON_CONTEXT

SWAP, UNKNOWN = ext("transpose", order=[1, 0]), "example.codec"
BIG = ext("bytes", endian="big")


def blosc(**more):
    return ext("blosc", cname="lz4", clevel=1, blocksize=0, **more)


def cast(data_type, **more):
    return ext("cast_value", data_type=data_type, **more)


def reshape(*shape):
    return ext("reshape", shape=list(shape))


@pytest.mark.parametrize(
    ("codecs", "expected"),
    [
        ([], ["codecs no_array_to_bytes"]),
        ([GZIP, LITTLE], ["codecs.0 codec_order"]),
        ([LITTLE, UNKNOWN, SWAP], ["codecs.2 codec_order"]),
        ([UNKNOWN, GZIP], []),
        ([UNKNOWN, SWAP], ["codecs no_array_to_bytes"]),
        ([UNKNOWN, "bytes"], []),
        (["bytes"], ["codecs.0.endian missing_key"]),
        ([ext("bytes", endian=None)], ["codecs.0.endian wrong_type"]),
        (["vlen-utf8"], ["codecs.0 codec_data_type"]),
        (
            [LITTLE, ext("gzip", level=True, x=1)],
            ["codecs.1.level wrong_type", "codecs.1.x unknown_key"],
        ),
        ([LITTLE, blosc(shuffle="shuffle")], ["codecs.1.typesize missing_key"]),
        ([LITTLE, blosc(shuffle="noshuffle", typesize=0)], []),
        (
            [ext("transpose", order=[0, 0]), "bytes"],
            ["codecs.0.order not_a_permutation", "codecs.1.endian missing_key"],
        ),
        ([SWAP, shard([3, 2])], []),
        ([SWAP, shard([2, 5])], ["codecs.1.chunk_shape.0 shard_not_divided"]),
        ([shard(codecs=[shard([2, 5])])], ["codecs.0.codecs.0.chunk_shape.0 shard_not_divided"]),
        (
            [shard([4, 5], ["bytes", "gzip"], [LITTLE, GZIP], index_location=0)],
            [
                "codecs.0.chunk_shape.0 shard_not_divided",
                "codecs.0.codecs.0.endian missing_key",
                "codecs.0.codecs.1.level missing_key",
                "codecs.0.index_codecs.1 index_codec",
                "codecs.0.index_location wrong_type",
            ],
        ),
        (
            [shard(index=[ext("bitround", keepbits=8), LITTLE])],
            ["codecs.0.index_codecs.0 index_codec"],
        ),
        ([shard(index=[ext("packbits", last_bit=31)])], ["codecs.0.index_codecs.0 index_codec"]),
        ([shard(index=[reshape(12), "packbits"])], []),
        ([reshape(-1, 7), LITTLE], ["codecs.0.shape reshape"]),
        ([reshape([1], 10), LITTLE], ["codecs.0.shape.0 reshape"]),
        ([reshape([0], 3, -1), shard([2, 3, 5])], []),
        ([ext("packbits", last_bit=16)], ["codecs.0.last_bit out_of_range"]),
        (
            [ext("zfp", mode="fixed_rate", precision=1)],
            ["codecs.0.precision unknown_key", "codecs.0.rate missing_key"],
        ),
        ([ext("n5_default", codecs=[SWAP, BIG, GZIP])], []),
        (
            [ext("n5_default", codecs=[ext("transpose", order=[0, 1]), LITTLE])],
            ["codecs.0.codecs.0.order n5_chain", "codecs.0.codecs.1.endian n5_chain"],
        ),
        (
            [LITTLE, ext("conditional", codecs=[LITTLE], header_bits=0)],
            ["codecs.1.codecs.0 codec_order", "codecs.1.header_bits out_of_range"],
        ),
        ([cast("int8"), "bytes"], []),
        (
            [cast("int8"), ext("numcodecs.delta", dtype="|i1", astype="<i2"), "bytes"],
            ["codecs.2.endian missing_key"],
        ),
        ([cast("complex64"), LITTLE], ["codecs.0.data_type codec_data_type"]),
        ([cast("float32", out_of_range="wrap"), LITTLE], ["codecs.0.out_of_range not_allowed"]),
        ([ext("scale_offset", scale=0), LITTLE], ["codecs.0.scale zero_scale"]),
        ([ext("numcodecs.astype", encode_dtype="u1", decode_dtype="<i2"), "bytes"], []),
        (
            [LITTLE, ext("numcodecs.zlib", level=10, id="gzip")],
            ["codecs.1.id not_allowed", "codecs.1.level out_of_range"],
        ),
    ],
)
def test_pipelines(codecs, expected):
    assert v3(ZARR_PYTHON_CONTEXT, codecs=codecs) == expected


@pytest.mark.parametrize(
    ("data_type", "fill", "codecs", "arrives"),
    [
        ("uint16", 1255, [ext("scale_offset", offset=1000), cast("uint8")], 255),
        ("uint16", 999, [ext("scale_offset", offset=1000)], UNSET),
        ("float16", 60000, [ext("scale_offset", scale=2)], UNSET),
        ("float32", "Infinity", [ext("scale_offset", scale=-2)], "-Infinity"),
        ("float64", 0.1, [cast("float32")], UNSET),
        ("float64", "NaN", [cast("uint8", scalar_map={"encode": [["NaN", 9]]})], UNSET),
        (
            "float64",
            "NaN",
            [cast("uint8", scalar_map={"encode": [["NaN", 9]], "decode": [[9, "NaN"]]})],
            9,
        ),
        ("uint8", 255, [cast("int8", out_of_range="wrap")], -1),
        ("int64", 2**53 + 1, [cast("float64")], UNSET),
    ],
)
def test_the_fill_value_travels_down_the_pipeline(data_type, fill, codecs, arrives):
    reading = read_array_metadata_v3(
        array(data_type=data_type, fill_value=fill, codecs=[*codecs, LITTLE])
    )
    assert reading.pipeline[-1].chunk.fill_value == arrives
    assert [p.code for p in reading.problems] == ["fill_lost"] * (arrives is UNSET)


@pytest.mark.parametrize(
    ("shape", "lengths"),
    [([-1, 4], ({3, 6}, 4)), ([[0, 1]], ({12, 24},)), ([-1, 8], None), ([24], None)],
)
def test_reshape_holds_for_every_chunk_of_a_rectilinear_grid(shape, lengths):
    document = array(chunk_grid=rectilinear([2, [4, 5]], 6), codecs=[reshape(*shape), LITTLE])
    reading = read_array_metadata_v3(document)
    assert (None if reading.problems else reading.pipeline[1].chunk.shape) == lengths


def test_each_codec_has_its_chunk_even_when_there_are_problems():
    reading = read_array_metadata_v3(array(codecs=[SWAP, shard(codecs=[LITTLE, "gzip"]), GZIP]))
    swap, sharding, gzip = reading.pipeline
    assert reading.problems
    assert (swap.chunk.shape, sharding.chunk.shape, gzip.chunk) == ((10, 15), (15, 10), None)
    inner, index = (sharding.inner[key][0].chunk for key in ("codecs", "index_codecs"))
    assert (inner.shape, inner.data_type.name) == ((5, 5), "int16")
    assert (index.shape, index.data_type.name) == ((3, 2, 2), "uint64")


def test_rounded_floats_may_not_be_taken_in_the_other_byte_order():
    swap = ext("numcodecs.astype", decode_dtype=">f4", encode_dtype=">f4")
    codecs = [ext("numcodecs.bitround", keepbits=22), swap, LITTLE]
    assert v3(ZARR_PYTHON_CONTEXT, data_type="float32", codecs=codecs) == [
        "codecs.1.decode_dtype codec_data_type"
    ]
