"""Seeded documents: valid samples of every feature, each changed in a few random places."""

import json
import random

from tests.helpers import (
    GZIP,
    INF,
    LITTLE,
    NAN,
    ZGROUP,
    array,
    envelope,
    ext,
    group,
    rectilinear,
    shard,
    struct,
    zarray,
    zmetadata,
)

BLOSC = ext("blosc", cname="lz4", clevel=5, shuffle="shuffle", typesize=2, blocksize=0)
TRANSPOSE = ext("transpose", order=[1, 0])
NAN_AS_ZERO = {"encode": [["NaN", 0]], "decode": [[0, "NaN"]]}
V3 = [
    array(attributes={"a": [1, 2.5, None, {"b": True}]}, dimension_names=["y", None]),
    array(codecs=[TRANSPOSE, shard(codecs=[LITTLE, BLOSC], index_location="start"), "crc32c"]),
    array(codecs=[shard(codecs=[shard([1, 5], [TRANSPOSE, LITTLE, ext("zstd", level=3)])])]),
    array(
        chunk_grid=rectilinear([5, [5, 3]], [10, 20]),
        codecs=[ext("reshape", shape=[[0], 5, -1]), shard([5, 1, 2])],
    ),
    array(
        data_type="float64",
        fill_value="NaN",
        codecs=[
            ext("scale_offset", offset=-1.5, scale=2),
            ext("cast_value", data_type="uint8", out_of_range="clamp", scalar_map=NAN_AS_ZERO),
            "bytes",
        ],
    ),
    array(
        fill_value=7,
        codecs=[
            ext("scale_offset", scale=2),
            ext(
                "cast_value",
                data_type="float8_e8m0fnu",
                rounding="towards-zero",
                scalar_map={"decode": [[8, 14]]},
            ),
            "bytes",
        ],
    ),
    array(
        data_type="complex64",
        fill_value=[0.1, "0x7fc00001"],
        codecs=[ext("bitround", keepbits=3), LITTLE],
    ),
    array(data_type=struct(a="bool", b=struct(c="float16")), fill_value={"a": True, "b": {"c": 1}}),
    array(data_type=ext("structured", fields=[["a", "uint8"], ["b", "r16"]]), fill_value="AAAA"),
    array(data_type=ext("numpy.datetime64", unit="μs", scale_factor=1), fill_value="NaT"),
    array(data_type=ext("fixed_length_utf32", length_bytes=8), fill_value="é"),
    array(
        data_type="bytes",
        fill_value=[1],
        codecs=["vlen-bytes", ext("conditional", codecs=[GZIP], header_bits=8)],
    ),
    array(
        data_type="int4",
        codecs=[ext("packbits", first_bit=0, last_bit=3)],
        storage_transformers=["ab"],
    ),
    array(
        data_type="float32",
        codecs=[ext("zfp", mode="fixed_rate", rate=8)],
        x={"must_understand": False},
    ),
    array(codecs=[ext("n5_default", codecs=[TRANSPOSE, ext("bytes", endian="big"), GZIP])]),
    array(
        codecs=[
            ext("numcodecs.delta", dtype="int16", astype="<i4"),
            LITTLE,
            ext("numcodecs.zlib", id="zlib"),
        ]
    ),
    array(
        data_type="float32",
        codecs=[
            ext("numcodecs.fixedscaleoffset", offset=0, scale=2, astype="<f8"),
            ext("numcodecs.astype", encode_dtype="<i4"),
            shard(codecs=[ext("numcodecs.delta", dtype="<u4"), LITTLE, ext("numcodecs.shuffle")]),
        ],
    ),
    group(attributes={"n": NAN}, consolidated_metadata=envelope({"g": group(), "g/a": array()})),
]
V2 = [
    zarray(
        compressor={"id": "blosc", "cname": "zstd", "shuffle": 2}, fill_value=1, attributes={"a": 1}
    ),
    zarray(
        dtype="<f4",
        fill_value="NaN",
        filters=[
            {"id": "fixedscaleoffset", "offset": 1, "scale": 2, "dtype": "<f4", "astype": "u1"}
        ],
    ),
    zarray(dtype=[["a", "<M8[10s]"], ["b", [["c", "|S2"]], [2]]], fill_value="AAAAAAAAAAAAAAAA"),
    zarray(
        dtype="|O",
        filters=[{"id": "json2", "indent": 1}],
        compressor={"id": "lzma", "format": 3, "filters": [{"id": 33}]},
    ),
    zarray(dtype=">c8", fill_value=[1, "Infinity"], dimension_separator="/", note=1),
    zarray(
        dtype="|S3",
        fill_value="YQ==",
        filters=[{"id": "shuffle", "elementsize": 3}, {"id": "crc32"}],
    ),
]
ZMETADATA = [
    zmetadata({".zgroup": ZGROUP, ".zattrs": {"a": 1}, "a/.zarray": zarray(), "a/.zattrs": {}})
]

_SCALARS = [
    None,
    True,
    False,
    0,
    1,
    -1,
    2,
    3,
    5,
    8,
    255,
    256,
    2**63,
    10**400,
    0.0,
    -0.0,
    1.0,
    0.5,
    1e300,
    NAN,
    INF,
]
_STRINGS = [
    "",
    "C",
    "F",
    "NaN",
    "-Infinity",
    "0x00",
    "4",
    "NO",
    "endian",
    "r8",
    "string",
    "uint64",
    "float4_e2m1fn",
    "<U1",
    "|b1",
    "\x1b[0m",
]


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def mutated(samples, count, seed, donors=None):
    rng = random.Random(seed)
    members = [
        (key, holder[key]) for sample in donors or samples for holder, key in _places(sample)
    ]
    for _ in range(count):
        document = json.loads(json.dumps(rng.choice(samples)))
        for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
            holder, key = rng.choice(list(_places(document)) or [(document, "x")])
            alike = [value for name, value in members if name == key] or [0]
            name, other = rng.choice(members)
            new = json.loads(
                json.dumps(
                    rng.choice(rng.choice([_SCALARS, _STRINGS, alike, alike, [other, [], {}]]))
                )
            )
            move = rng.random()
            if move < 0.15 and holder:
                del holder[key]
            elif move < 0.3 and isinstance(holder, list):
                holder.insert(key, new)
            elif move < 0.25:
                holder[str(name)] = new
            else:
                holder[key] = new
        yield document
