"""`create` and `create_default`: arrays that open, with the fill value that was asked for."""

import datetime

import ml_dtypes
import numcodecs
import numpy as np
import pytest
import tensorstore
import zarr

import zarr_metadata as zm
from zarr_metadata.portability import opens_in
from zarr_metadata.v3 import configurations as c
from zarr_metadata.v3.definition import ZARR_PYTHON_CONTEXT, DataTypeDefinition

V2, V3 = zm.ZarrV2ArrayMetadata, zm.ZarrV3ArrayMetadata
RECORD = np.dtype([("a", "<i2"), ("b", "<f4")])
NUMBERS = ["?", "i1", "u1", "i2", ">u4", "i8", "u8", "f2", "f4", ">f8", "c8"]

pytestmark = pytest.mark.filterwarnings("ignore:The data type")


@pytest.mark.parametrize("dtype", [*NUMBERS, "M8[s]", "U3", "S4", "V2", str, bytes, RECORD])
@pytest.mark.parametrize(("model", "more"), [(V2, {}), (V3, {}), (V3, {"shards": (4, 4)})])
def test_the_defaults_open_wherever_the_data_type_does(model, more, dtype, tmp_path):
    array = model.create(shape=(4, 4), dtype=dtype, chunks=(2, 2), **more)
    verdicts = opens_in(array)
    for name, verdict in verdicts.items():
        places = {problem.loc[:1] for problem in verdict.problems}
        lacks_it = places & {("dtype",), ("data_type",), ("zarr_format",), ("filters",)}
        is_known_clash = (model, name, dtype) == (V2, "gdal", "c8")
        assert verdict.outcome == "opens" or lacks_it or is_known_clash or name == "xarray", verdict
    for key, data in array.to_key_value().items():
        (tmp_path / key).write_bytes(data)
    if dtype in NUMBERS:
        zarr.open_array(tmp_path)[:2] = 1
        kvstore = {"driver": "file", "path": str(tmp_path)}
        opened = tensorstore.open(
            {"driver": "zarr" if model is V2 else "zarr3", "kvstore": kvstore}
        )
        assert opened.result().read().result()[:, 0].tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("dtype", "value", "in_v3", "in_v2"),
    [
        ("f4", float("nan"), "NaN", "NaN"),
        ("f4", np.float64("-inf"), "-Infinity", "-Infinity"),
        ("f4", 0.1, float(np.float32(0.1)), float(np.float32(0.1))),
        ("u8", np.uint64(2**64 - 1), 2**64 - 1, 2**64 - 1),
        ("i2", -9999.0, -9999, -9999),
        ("?", np.True_, True, True),
        ("c8", complex(1, float("nan")), (1, "NaN"), (1, "NaN")),
        ("M8[s]", datetime.datetime(1970, 1, 2), 86400, 86400),
        ("M8[s]", np.datetime64("NaT", "s"), "NaT", -(2**63)),
        ("m8[ms]", np.timedelta64(2, "s"), 2000, 2000),
        ("S3", b"a", "YQ==", "YQAA"),
        (str, np.str_("é"), "é", "é"),
        (bytes, b"a", "YQ==", "YQ=="),
        (RECORD, (1, 2.0), {"a": 1, "b": 2}, "AQAAAABA"),
        (RECORD, np.array((1, 2.0), RECORD)[()], {"a": 1, "b": 2}, "AQAAAABA"),
    ],
)
def test_fill_values(dtype, value, in_v3, in_v2):
    made = [model.create(shape=2, dtype=dtype, fill_value=value) for model in (V3, V2)]
    assert [array.to_json()["fill_value"] for array in made] == [in_v3, in_v2]


@pytest.mark.parametrize("model", [V2, V3])
@pytest.mark.parametrize(
    ("dtype", "value", "inside"),
    [
        ("u1", 256, ()),
        ("i4", 1.5, ()),
        ("i4", float("nan"), ()),
        ("i8", np.timedelta64(1, "ns"), ()),
        ("f4", 1e39, ()),
        ("f4", 1e-60, ()),
        ("f4", 2**24 + 1, ()),
        ("f2", -9999.0, ()),
        ("f4", 1j, ()),
        ("?", 2, ()),
        ("U1", "ab", ()),
        ("S1", b"ab", ()),
        ("S4", "abcd", ()),
        (bytes, [1], ()),
        ("M8[D]", np.datetime64("2000-01-01T01"), ()),
        ("M8[ns]", np.datetime64("3000-01-01"), ()),
        ("M8[s]", np.timedelta64(1, "s"), ()),
        (RECORD, (1,), ()),
        (RECORD, (2**15, 0), ("a",)),
    ],
)
def test_a_fill_value_is_never_changed(model, dtype, value, inside):
    with pytest.raises(zm.MetadataValidationError) as caught:
        model.create(shape=2, dtype=dtype, fill_value=value)
    assert [problem.loc for problem in caught.value.problems] == [("fill_value", *inside)]


@pytest.mark.parametrize("model", [V2, V3])
@pytest.mark.parametrize(
    ("wrong", "member"),
    [
        ({"dtype": "flaot32"}, "dtype"),
        ({"dtype": None}, "dtype"),
        ({"dtype": np.dtype(RECORD.descr, align=True)}, "dtype"),
        ({"dtype": "(2,)f4"}, "dtype"),
        ({"shape": "wide"}, "shape"),
        ({"shape": [1.5]}, "shape"),
        ({"order": "K"}, "order"),
        ({"chunk_key_encoding": {"name": "v2", "separator": "-"}}, "chunk_key_encoding"),
        ({"attributes": {"a": {1}}}, "attributes"),
    ],
)
def test_wrong_arguments(model, wrong, member):
    with pytest.raises(zm.MetadataValidationError) as caught:
        model.create(**{"shape": 2, "dtype": "f4"} | wrong)
    assert {problem.loc[0] for problem in caught.value.problems} == {member}


def test_the_arguments_of_zarr_python():
    array = V3.create(
        shape=np.array([8, 8]),
        dtype=ml_dtypes.bfloat16,
        fill_value=ml_dtypes.bfloat16(1.5),
        order="F",
        compressors=[zarr.codecs.GzipCodec(level=2), "crc32c"],
        chunk_key_encoding={"name": "v2", "separator": "/"},
    )
    assert (array.data_type.name, array.fill_value) == ("bfloat16", 1.5)
    assert [codec.to_json()["name"] for codec in array.codecs] == [
        "transpose",
        "bytes",
        "gzip",
        "crc32c",
    ]
    assert array.chunk_key([0, 1]) == "0/1"
    old = V2.create(shape=8, dtype="i4", compressors=numcodecs.Zstd(1), dimension_names=["x"])
    assert old.compressor.to_json() == {"id": "zstd", "level": 1}
    assert (old.fill_value, old.dimension_names) == (None, ("x",))
    shaped = V2.create(shape=1, dtype=[("a", "u1", (2,))], fill_value=([1, 2],))
    assert shaped.fill_value == "AQI="


def test_automatic_chunks():
    assert V3.create(shape=(10**6, 10**6), dtype="f4").chunk_shape == (977, 977)
    assert V3.create(shape=(10**6,) * 2, dtype="f4", shards=(3000, 3000)).inner_chunk_shape == (
        750,
        750,
    )


CONFIGURED = {
    "r*": "r16",
    "fixed_length_utf32": c.FixedLengthUtf32(length_bytes=8),
    "null_terminated_bytes": c.NullTerminatedBytes(length_bytes=2),
    "raw_bytes": c.RawBytes(length_bytes=2),
    "numpy.datetime64": c.Datetime64(unit="s", scale_factor=1),
    "numpy.timedelta64": c.Timedelta64(unit="s", scale_factor=1),
    "struct": c.Struct(fields=[c.StructField(name="a", data_type="r8")]),
    "structured": c.Structured(fields=[("a", "bool")]),
}
ZEROS = {"r*": (0, 0), "raw_bytes": "AAA=", "struct": {"a": (0,)}, "structured": {"a": False}}


@pytest.mark.parametrize(
    "name", [d.name for d in ZARR_PYTHON_CONTEXT.definitions(DataTypeDefinition)]
)
def test_every_data_type_has_a_zero(name):
    data_type = CONFIGURED.get(name, name)
    default = V3.create_default(data_type=data_type, context=ZARR_PYTHON_CONTEXT)
    fill = default.to_json()["fill_value"]
    assert fill == ZEROS[name] if name in ZEROS else fill in (0, "", (0, 0))
    assert V3.create(shape=1, dtype=data_type).to_json()["fill_value"] == fill


def test_a_zero_too_large_to_write():
    with pytest.raises(zm.MetadataValidationError):
        V3.create_default(data_type=f"r{8 * 10**12}")


def test_what_create_does_not_take_is_named():
    with pytest.raises(
        zm.MetadataValidationError, match='shards: expected a shape or None, found "auto"'
    ):
        V3.create(shape=(4, 4), dtype="f4", shards="auto")
    with pytest.raises(zm.MetadataValidationError, match="found a NumPy bool"):
        V3.create(shape=(4, 4), dtype="f4", attributes={"a": np.True_})
