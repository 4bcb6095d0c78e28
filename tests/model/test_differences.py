"""`diff` of two nodes, and which differences break chunks."""

import pickle

import pytest

import zarr_metadata as zm
from zarr_metadata.v2 import configurations as v2
from zarr_metadata.v3 import configurations as v3
from zarr_metadata.v3.definition import ZARR_PYTHON_CONTEXT

LITTLE, GZIP = v3.Bytes(endian="little"), v3.Gzip(level=1)
OLD = zm.ZarrV3ArrayMetadata.create_default(
    shape=[4, 4], data_type="float32", codecs=[LITTLE, GZIP], context=ZARR_PYTHON_CONTEXT
)
OLD_V2 = zm.ZarrV2ArrayMetadata.create(shape=[4, 4], dtype="<f4", compressors=v2.Blosc())


def codecs(*after):
    return {"codecs": [LITTLE, *after]}


def shard(level=1, **settings):
    inner = {"codecs": [LITTLE, v3.Gzip(level=level)], "index_codecs": [LITTLE]}
    return {"codecs": [v3.Sharding(**{"chunk_shape": [2, 2]} | inner | settings)]}


def edges(*runs):
    return {"chunk_grid": v3.Rectilinear(kind="inline", chunk_shapes=[4, runs])}


def acme(level):
    return codecs({"name": "acme.x", "configuration": {"level": level}})


@pytest.mark.parametrize(
    ("before", "after", "breaks"),
    [
        ({}, {"attributes": {"a": 1}}, False),
        ({}, {"dimension_names": ["y", "x"]}, False),
        ({}, {"shape": [5, 4]}, False),
        ({}, {"shape": [3, 4]}, True),
        ({}, {"shape": [4], "chunk_grid": v3.Regular(chunk_shape=[4])}, True),
        ({}, {"data_type": "float64"}, True),
        ({}, {"fill_value": 1}, True),
        ({}, {"chunk_key_encoding": v3.V2Keys()}, True),
        ({}, {"chunk_grid": v3.Regular(chunk_shape=[2, 2])}, True),
        ({}, codecs(v3.Gzip(level=9)), False),
        ({}, codecs({"name": "numcodecs.gzip"}), False),
        ({}, codecs(GZIP, v3.Crc32c()), True),
        ({}, {"codecs": [v3.BitRound(keepbits=3), LITTLE, GZIP]}, False),
        ({}, {"codecs": [v3.Bytes(endian="big"), GZIP]}, True),
        ({}, {"extra_fields": {"x": {"must_understand": False}}}, False),
        ({}, {"extra_fields": {"x": {}}}, True),
        (codecs(v3.Zstd(level=1)), codecs(v3.Zstd(level=1, checksum=True)), False),
        (acme(1), acme(2), True),
        (shard(), shard(level=2), False),
        (shard(), shard(index_location="start"), True),
        (shard(), shard(chunk_shape=[4, 4]), True),
        (edges(1, 3), edges(1, 3, 3, 2), False),
        (edges(1, 3), edges(3, 1), True),
        (edges(2, 2, 2), edges(2, 2, 1), True),
    ],
)
def test_v3(before, after, breaks):
    assert {d.breaks_chunks for d in OLD.update(**before).diff(OLD.update(**after))} == {breaks}


@pytest.mark.parametrize(
    ("after", "breaks"),
    [
        ({"compressor": v2.Blosc(cname="zstd", shuffle=2)}, False),
        ({"compressor": None, "filters": [v2.Blosc()]}, False),
        ({"extra_fields": {"note": 1}}, False),
        ({"compressor": v2.Zlib()}, True),
        ({"order": "F"}, True),
        ({"dimension_separator": "/"}, True),
        ({"dtype": ">f4"}, True),
    ],
)
def test_v2(after, breaks):
    assert {d.breaks_chunks for d in OLD_V2.diff(OLD_V2.update(**after))} == {breaks}


def test_each_difference_has_its_own_verdict():
    found = OLD.diff(OLD.update(codecs=[v3.Bytes(endian="big"), v3.Gzip(level=2)]))
    assert [(d.loc[-1], d.b, d.breaks_chunks) for d in found] == [
        ("endian", "big", True),
        ("level", 2, False),
    ]
    assert pickle.loads(pickle.dumps(found)) == found


def test_across_formats():
    new = OLD_V2.to_v3()
    assert OLD_V2.diff(new) == new.diff(OLD_V2) == []
    (keys,) = OLD_V2.diff(new.update(chunk_key_encoding="default"))
    assert (keys.loc, keys.breaks_chunks) == (("chunk_key_encoding", "name"), True)
    assert any(d.breaks_chunks for d in OLD_V2.update(compressor={"id": "acme"}).diff(new))


def test_groups_and_readings():
    group = zm.ZarrV2GroupMetadata.create_default(attributes={"a": 1})
    assert group.diff(group.to_v3()) == []
    assert [d.breaks_chunks for d in group.diff(group.to_v3(attributes={}))] == [False]
    assert any(d.breaks_chunks for d in OLD.diff(group))
    broken = zm.read_array_metadata_v3(OLD.to_json() | {"shape": "x"})
    assert [(d.loc, d.breaks_chunks) for d in OLD.diff(broken)] == [(("shape",), True)]
    with pytest.raises(ValueError, match="not JSON"):
        OLD.diff(zm.read_array_metadata_v3(b"{"))
    with pytest.raises(TypeError):
        OLD.diff({})


def test_find_codec_takes_the_class_of_either_format():
    assert OLD.find_codec(v2.Gzip) == v2.Gzip(level=1) and OLD.find_codec(v2.Zlib) is None
    assert OLD.update(**codecs({"name": "numcodecs.gzip"})).find_codec(v3.Gzip) == GZIP
    narrowed = OLD_V2.update(filters=[v2.AsType(encode_dtype="<f2", decode_dtype="<f4")])
    for array, size in ((OLD_V2, 4), (narrowed, 2)):
        assert array.find_codec(v3.Blosc) == array.to_v3().find_codec(v3.Blosc)
        assert array.to_v3().find_codec(v2.Blosc) == v2.Blosc(typesize=size)
    assert OLD_V2.update(compressor=v2.Crc32c()).find_codec(v3.Crc32c) == v3.Crc32c()
    assert OLD_V2.update(compressor=v2.Crc32c(location="start")).find_codec(v3.Crc32c) is None
