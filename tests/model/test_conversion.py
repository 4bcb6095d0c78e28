"""`to_v3()`: the same values from the same chunks, or a located refusal."""

import base64
import struct

import numpy as np
import pytest
import xarray
import zarr

import zarr_metadata as zm
from tests.conversions import outcomes
from zarr_metadata.v3.definition import CORE_AND_EXTENSIONS_CONTEXT, ZARR_PYTHON_CONTEXT

X = {"_ARRAY_DIMENSIONS": ["x"]}


def v2(**members):
    return zm.ZarrV2ArrayMetadata.create_default(**{"shape": [4], "dtype": "<f4"} | members)


def b64(data):
    return base64.b64encode(data).decode()


def test_generated_arrays_read_back_the_same():
    assert outcomes(250, seed=0, use_tensorstore=True)["same values"] > 120


@pytest.mark.parametrize(
    ("dtype", "codec", "name", "settings"),
    [
        ("<f4", {"id": "gzip", "level": -1}, "gzip", {"level": 6}),
        ("<f4", {"id": "zstd", "level": 99}, "zstd", {"level": 22, "checksum": False}),
        ("<f4", {"id": "crc32c"}, "crc32c", {}),
        ("<f4", {"id": "crc32c", "location": "start"}, "numcodecs.crc32c", {"location": "start"}),
        ("<f8", {"id": "shuffle"}, "numcodecs.shuffle", {"elementsize": 4}),
        ("<f8", {"id": "blosc", "shuffle": -1}, "blosc", {"shuffle": "shuffle", "typesize": 8}),
        ("|u1", {"id": "blosc", "shuffle": -1}, "blosc", {"shuffle": "bitshuffle", "typesize": 1}),
        ("<U99", {"id": "blosc"}, "blosc", {"typesize": 1}),
    ],
)
def test_compressors(dtype, codec, name, settings):
    new = v2(dtype=dtype, compressor=codec).to_v3()
    assert new.codecs[-1].name == name and settings.items() <= new.codecs[-1].configuration.items()
    assert new.context is (ZARR_PYTHON_CONTEXT if "." in name else CORE_AND_EXTENSIONS_CONTEXT)


@pytest.mark.parametrize(
    ("members", "fill"),
    [
        ({"dtype": "<M8[s]"}, "NaT"),
        ({"dtype": "<c8"}, (0, 0)),
        ({"dtype": "<i2", "fill_value": 3.0}, 3),
        ({"dtype": "|O", "filters": [{"id": "vlen-utf8"}], "fill_value": 0}, "0"),
        ({"dtype": "|O", "filters": [{"id": "vlen-bytes"}], "fill_value": "YQ=="}, "YQ=="),
        ({"dtype": "<U2", "filters": [{"id": "vlen-utf8"}], "fill_value": "a"}, "a"),
        (
            {"dtype": [["a", ">i2"], ["b", ">U1"]], "fill_value": b64(b"\1\0\0\0\0z")},
            {"a": 256, "b": "z"},
        ),
    ],
)
def test_fill_values(members, fill):
    assert v2(**members).to_v3().to_json()["fill_value"] == fill


DELTA = {"id": "delta", "dtype": "<i4"}


@pytest.mark.parametrize(
    ("members", "loc"),
    [
        ({"dtype": [["a", "<i2"], ["b", ">i2"]]}, ("dtype", 1, 1)),
        ({"dtype": [["a", "<i2", [2]]]}, ("dtype", 0, 2)),
        ({"dtype": [["", "|V2"]]}, ("dtype", 0, 0)),
        ({"dtype": "<f16"}, ("dtype",)),
        ({"dtype": "<U0"}, ("dtype",)),
        ({"dtype": "|O", "filters": [{"id": "json2"}]}, ("dtype",)),
        ({"dtype": [["a", "<U1"]], "fill_value": "/////w=="}, ("fill_value",)),
        ({"compressor": {"id": "acme"}}, ("compressor",)),
        ({"compressor": {"id": "base64"}}, ("compressor",)),
        ({"filters": [{"id": "shuffle"}, DELTA]}, ("filters", 1)),
        ({"dtype": ">i4", "filters": [DELTA]}, ("filters", 0, "dtype")),
        ({"dtype": ">M8[s]", "compressor": {"id": "zfpy"}}, ("compressor",)),
        ({"extra_fields": {"note": 1}}, ("note",)),
        ({"attributes": X | {"_FillValue": 1}}, ("attributes", "_FillValue")),
    ],
)
def test_no_v3_form(members, loc):
    with pytest.raises(zm.MetadataValidationError) as caught:
        v2(**members).to_v3()
    assert [(p.loc, p.code) for p in caught.value.problems] == [(loc, "no_v3_form")]


@pytest.mark.parametrize(
    ("dtype", "fill", "attributes", "values"),
    [
        ("<i2", -9999, {"scale_factor": 0.01}, [-9999, 0, 1, 2]),
        ("<f4", 1e20, {"_FillValue": 1e20}, [1e20, 0, 1, 2]),
        ("<f4", None, {"_FillValue": -1.0, "_nczarr_attr": {}}, [-1, 0, 1, 2]),
        ("<f8", None, {}, [0, 0, 1, 2]),
        ("<c8", [1, 2], {}, [1 + 2j, 0, 1, 2]),
        ("<U2", "", {}, ["", "a", "b", "c"]),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_xarray_sees_the_same(tmp_path, dtype, fill, attributes, values):
    array = v2(dtype=dtype, fill_value=fill, attributes=X | attributes)
    group = zm.ZarrV2GroupMetadata.create_default(attributes={"title": "t"})
    (tmp_path / "a").mkdir()
    (tmp_path / "a/0").write_bytes(np.array(values, dtype).tobytes())
    for folder, node in ((tmp_path, group), (tmp_path / "a", array)):
        for key, data in (node.to_key_value() | node.to_v3().to_key_value()).items():
            (folder / key).write_bytes(data)
    old, new = (xarray.open_zarr(tmp_path, zarr_format=n, consolidated=False) for n in (2, 3))
    xarray.testing.assert_identical(old.load(), new.load())
    assert zarr.open_array(tmp_path / "a", zarr_format=3).metadata.dimension_names == ("x",)


def test_only_what_xarray_masked_is_masked():
    assert v2(attributes=X).to_v3().attributes == {"_FillValue": b64(struct.pack("<d", 0))}
    named = v2().to_v3(dimension_names=["y"], attributes={"k": 1})
    assert (named.dimension_names, named.attributes) == (("y",), {"k": 1})
    odd = v2(attributes={"_ARRAY_DIMENSIONS": "x"})
    assert odd.to_v3().attributes == odd.attributes


def test_the_names_of_nczarr():
    old = v2(fill_value=None, extra_fields={"_NCZARR_ARRAY": {"dimrefs": ["/g/x"]}})
    assert old.to_v3().dimension_names == ("x",)
