import pickle

import pytest

import zarr_metadata as zm
from tests.helpers import (
    INF,
    LITTLE,
    NAN,
    array,
    encoded,
    envelope,
    ext,
    grid,
    group,
    shard,
    zarray,
    zmetadata,
)
from zarr_metadata import UNSET


def order(value):
    return ext("transpose", order=value)


def cast(nan):
    return [ext("cast_value", data_type="int8", scalar_map={"encode": [[nan, 1]]}), "bytes"]


def fill(data_type, before, after, **more):
    return [array(data_type=data_type, fill_value=value, **more) for value in (before, after)]


def compressor(codec, key, before, after):
    return [zarray(compressor={"id": codec, key: value}) for value in (before, after)]


REPAIRS = [
    (group(consolidated_metadata=None), group()),
    (array(dimension_names=None), array()),
    fill("float32", NAN, "NaN"),
    fill("complex64", [-INF, 0], ["-Infinity", 0]),
    fill("bool", 1, True),
    fill("int16", None, 0),
    fill("bool", None, False),
    fill("complex64", None, [0.0, 0.0]),
    fill("string", None, "", codecs=["vlen-utf8"]),
    [array(data_type="float32", codecs=cast(nan)) for nan in (NAN, "NaN")],
    [array(codecs=[ext("scale_offset", scale=n), LITTLE]) for n in (2.0, 2)],
    [array(shape=[0, 1], chunk_grid=grid(n, 1)) for n in (0, 1)],
    [array(shape=[0, 1], chunk_grid=grid(n, 5), codecs=[shard()]) for n in (0, 5)],
    [
        array(codecs=[order(a), shard(codecs=[order(b), LITTLE])])
        for a, b in [("C", "F"), ([0, 1], [1, 0])]
    ],
    [
        array(codecs=[ext(name, endian="big")], dimension_names=names)
        for name, names in [("endian", None), ("bytes", UNSET)]
    ],
    (zarray(fill_value=UNSET), {**zarray(fill_value=UNSET), "fill_value": None}),
    [zarray(dtype="<f8", fill_value=value) for value in (INF, "Infinity")],
    [zarray(dtype="|S2", fill_value=value) for value in ([104, 105], "aGk=")],
    (zarray(shape=6, chunks=3), zarray(shape=[6], chunks=[3])),
    compressor("zlib", "level", "4", 4),
    compressor("shuffle", "elementsize", "0", 2),
    compressor("zstd", "checksum", "NO", False),
    compressor("blosc", "shuffle", "BIT", 2),
]


def repaired(document):
    if document["zarr_format"] == 3:
        return zm.read_repaired_node_metadata_v3(document), zm.read_node_metadata_v3(document)
    files = {".zarray": document}
    return zm.read_repaired_node_metadata_v2(files), zm.read_node_metadata_v2(files)


@pytest.mark.parametrize(("before", "after"), REPAIRS)
def test_a_known_bug_is_undone(before, after):
    text = encoded(before)
    result, strict = repaired(before)
    assert encoded(result.reading.metadata.to_json()) == encoded(after)
    assert strict.problems and all(p.repairable and "repair" in p.message for p in strict.problems)
    assert all(repair.loc and repair.reason and repair.writers for repair in result.repairs)
    assert encoded(before) == text and repaired(after)[0].repairs == ()
    assert pickle.loads(pickle.dumps(result)).reading == result.reading


@pytest.mark.parametrize(("before", "after"), REPAIRS)
def test_it_is_undone_in_consolidated_metadata(before, after):
    if before["zarr_format"] == 3:
        result = zm.read_repaired_node_metadata_v3(
            group(consolidated_metadata=envelope({"a": before}))
        )
        node = result.reading.metadata.consolidated().nodes["a"]
    else:
        result = zm.read_repaired_consolidated_metadata_v2(zmetadata({"a/.zarray": before}))
        node = result.reading.metadata.nodes["a"]
    assert encoded(node.to_json()) == encoded(after)


@pytest.mark.parametrize(
    "document",
    [
        array(data_type="float32", fill_value=None),
        array(data_type="float4_e2m1fn", fill_value=NAN),
        array(fill_value={1}),
        array(codecs=["bytes"]),
        array(chunk_grid=grid(0, 1)),
        array(codecs=[ext("scale_offset", scale=0.5), LITTLE]),
        zarray(dtype="|O", fill_value=NAN, filters=[{"id": "vlen-utf8"}]),
        zarray(dtype="|S1", fill_value=[1, 2]),
        zarray(compressor={"id": "zlib", "level": "10"}),
        zarray(compressor={"id": "shuffle", "elementsize": 0}),
    ],
)
def test_a_repair_never_guesses(document):
    result, strict = repaired(document)
    assert result.repairs == () and result.reading.problems == strict.problems != ()
    assert not any(problem.repairable for problem in strict.problems)
