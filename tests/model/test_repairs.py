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
from zarr_metadata.model.repairs.repairing import repairs_for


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
    (array(data_type={"name": "float32"}), array(data_type="float32")),
    (array(data_type=ext("bool"), fill_value=1), array(data_type="bool", fill_value=True)),
    [array(codecs=[ext("cast_value", data_type=t), LITTLE]) for t in (ext("int32"), "int32")],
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
    (zarray(fill_value="-7"), zarray(fill_value=-7)),
    (zarray(shape=6, chunks=3), zarray(shape=[6], chunks=[3])),
    compressor("zlib", "level", "4", 4),
    compressor("shuffle", "elementsize", "0", 2),
    compressor("zstd", "checksum", "NO", False),
    compressor("blosc", "shuffle", "BIT", 2),
    compressor("blosc", "shuffle", True, 1),
    compressor("blosc", "shuffle", False, 0),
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
        array(fill_value=None),
        array(data_type="bool", fill_value=None),
        array(data_type="float32", fill_value=None),
        array(data_type=ext("float32", bits=32)),
        zarray(compressor={"id": "zlib", "level": True}),
        array(data_type="float4_e2m1fn", fill_value=NAN),
        array(fill_value={1}),
        array(codecs=["bytes"]),
        array(chunk_grid=grid(0, 1)),
        array(codecs=[ext("scale_offset", scale=0.5), LITTLE]),
        zarray(dtype="|O", fill_value=NAN, filters=[{"id": "vlen-utf8"}]),
        zarray(dtype="|S1", fill_value=[1, 2]),
        zarray(dtype="|u1", fill_value="256"),
        zarray(fill_value="010"),
        zarray(compressor={"id": "zlib", "level": "10"}),
        zarray(compressor={"id": "shuffle", "elementsize": 0}),
    ],
)
def test_a_repair_never_guesses(document):
    result, strict = repaired(document)
    assert result.repairs == () and result.reading.problems == strict.problems != ()
    assert not any(problem.repairable for problem in strict.problems)


def fills(document, value):
    return [repair.after for repair in repairs_for(zm.read_node_metadata_v3(document), value)]


TIME = ext("numpy.datetime64", unit="s", scale_factor=1)


@pytest.mark.parametrize(
    ("members", "value", "after"),
    [
        ({}, -9999, [-9999]),
        ({}, 0, [0]),
        ({}, 2**15, []),
        ({}, NAN, []),
        ({"data_type": "bool"}, False, [False]),
        ({"data_type": "bool"}, 0, []),
        ({"data_type": "float32"}, NAN, ["NaN"]),
        ({"data_type": "float32"}, "-Infinity", ["-Infinity"]),
        ({"data_type": "complex64"}, (INF, 0), [("Infinity", 0)]),
        ({"data_type": TIME}, "NaT", ["NaT"]),
        ({"data_type": "string", "codecs": ["vlen-utf8"]}, "", [""]),
        ({"data_type": "string", "codecs": ["vlen-utf8"]}, NAN, []),
        ({"data_type": "acme.unknown"}, 0, []),
        ({"data_type": ext("int16")}, 1, ["int16", 1]),
        ({"codecs": [ext("cast_value", data_type="int8"), "bytes"]}, 127, [127]),
        ({"codecs": [ext("cast_value", data_type="int8"), "bytes"]}, 128, []),
        ({"fill_value": 3}, 4, []),
        ({"fill_value": UNSET}, 4, []),
    ],
)
def test_a_chosen_value_replaces_a_null_fill_where_it_fits(members, value, after):
    assert fills(array(**{"fill_value": None} | members), value) == after


@pytest.mark.parametrize(("other", "after"), [(None, [0, 0]), (0.0, [0]), (-0.0, []), (7, [])])
def test_a_chosen_value_never_contradicts_another_copy_in_the_document(other, after):
    null, copy = fill("float32", None, other)
    inner = group(consolidated_metadata=envelope({"a": null}))
    assert fills(group(consolidated_metadata=envelope({"g": inner, "g/a": copy})), 0) == after


def test_the_reader_takes_a_value_for_a_null_fill():
    result = zm.read_repaired_node_metadata_v3(array(fill_value=None), null_fill=-1)
    assert result.reading.metadata.fill_value == -1
