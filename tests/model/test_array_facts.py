"""What arrays of both formats tell of themselves, against zarr-python."""

import json
import math

import numpy as np
import pytest
import zarr
from zarr.codecs import BytesCodec

import zarr_metadata as zm
from examples.house_rules import ARRAYS
from tests.helpers import LITTLE, array, ext, grid, rectilinear, shard, struct
from zarr_metadata.v3.definition import ZARR_PYTHON_CONTEXT

pytestmark = pytest.mark.filterwarnings("ignore")

DTYPES = [
    *("?", "i1", "<u2", ">i4", "<f2", ">f8", "<c8", "<M8[10s]", ">m8[us]", "<U3", "S4", "V5", str),
    [("a", "<i2"), ("b", "S2")],
]


def v2(**members):
    return zm.ZarrV2ArrayMetadata.create_default(shape=[4, 6], **members)


def written(zarr_format, **arguments):
    """Our model, zarr-python's array and the store's keys, for what zarr-python writes."""
    files = {}
    zarr.create_array(files, zarr_format=zarr_format, **arguments)
    name = "zarr.json" if zarr_format == 3 else ".zarray"
    model = zm.read_metadata(files[name].to_bytes(), name, context=ZARR_PYTHON_CONTEXT).metadata
    return model, zarr.open_array(files), files


@pytest.mark.parametrize("zarr_format", [2, 3])
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_the_numpy_dtype_is_zarr_pythons(zarr_format, dtype):
    model, theirs, _ = written(zarr_format, shape=[3], dtype=dtype)
    assert model.numpy_dtype == theirs.dtype


@pytest.mark.parametrize("dtype", DTYPES[:-1], ids=str)
def test_a_v2_data_type_is_the_one_that_v3_has(dtype):
    old, new = (written(number, shape=[3], dtype=dtype)[0] for number in (2, 3))
    assert old.data_type == new.data_type


def test_dtypes_that_zarr_python_does_not_write():
    model, theirs, _ = written(3, shape=[3], dtype="i4", serializer=BytesCodec(endian="big"))
    assert model.numpy_dtype == theirs.dtype
    assert v2(dtype=[["a", ">i2", [2, 3]]]).numpy_dtype == np.dtype([("a", ">i2", (2, 3))])
    nested = np.dtype([("a", "<i2"), ("b", [("c", "<f4")])])
    assert v2(dtype=[["a", "<i2"], ["b", [["c", "<f4"]]]]).numpy_dtype == nested
    in_v3 = array(data_type=struct(a="int16", b=struct(c="float32")))
    assert zm.read_metadata(in_v3).numpy_dtype == nested
    assert v2(dtype=[["a", ">i2"]]).data_type.name == "struct"
    assert v2(dtype="|O", filters=[{"id": "json2"}]).numpy_dtype == np.dtype(object)
    assert zm.read_metadata(array(data_type="r16")).numpy_dtype == np.dtype("V2")
    for name in "bfloat16", "int4", "acme.x", f"r{2**43}", 7:
        assert zm.read_metadata(array(data_type=name)).numpy_dtype is None
    assert v2(dtype=[["a", "|V2000000000"], ["b", "|V2000000000"]]).numpy_dtype is None


@pytest.mark.parametrize(
    ("zarr_format", "arguments"),
    [
        *((number, {"shape": ()}) for number in (2, 3)),
        *((number, {"shape": (5, 7), "chunks": (2, 3)}) for number in (2, 3)),
        (3, {"shape": (9, 7), "chunks": (2, 3), "shards": (4, 6)}),
        *(
            (number, {"shape": shape, "chunks": shape and (2, 3), "chunk_key_encoding": keys})
            for shape in ((), (5, 7))
            for number, name in ((2, "v2"), (3, "v2"), (3, "default"))
            for keys in ({"name": name, "separator": separator} for separator in "./")
        ),
    ],
)
def test_chunks_and_their_keys_are_zarr_pythons(zarr_format, arguments):
    model, theirs, files = written(zarr_format, dtype="i2", **arguments)
    before = set(files)
    theirs[...] = 1
    assert {model.chunk_key(i) for i in np.ndindex(model.grid_shape)} == set(files) - before
    assert model.inner_chunk_shape == theirs.chunks
    assert model.inner_chunk_nbytes == 2 * math.prod(theirs.chunks)


def transpose(*order):
    return ext("transpose", order=list(order))


@pytest.mark.parametrize(
    ("codecs", "inner"),
    [
        ([transpose(1, 2, 0), LITTLE], (4, 6, 8)),
        ([transpose(1, 2, 0), shard([3, 4, 2])], (2, 3, 4)),
        ([shard([2, 6, 4], [shard([1, 3, 2])])], (1, 3, 2)),
        ([transpose(1, 2, 0), shard([6, 4, 2], [transpose(0, 2, 1), shard([3, 1, 2])])], (1, 3, 2)),
        ([ext("bitround", keepbits=3), shard([2, 3, 4])], (2, 3, 4)),
        ([ext("reshape", shape=[-1]), shard([4])], None),
        (["acme.x", shard([2, 3, 4])], None),
        ([transpose(0, 0, 1), shard([2, 3, 4])], None),
        ([transpose(1, 0), shard([2, 3])], None),
        (["acme.x"], None),
        ([LITTLE, "acme.x"], (4, 6, 8)),
    ],
)
def test_inner_chunks_lie_along_the_arrays_axes(codecs, inner):
    reading = zm.read_metadata(array(shape=[9, 9, 9], chunk_grid=grid(4, 6, 8), codecs=codecs))
    assert (reading.inner_chunk_shape, reading.grid_shape) == (inner, (3, 2, 2))


def test_a_rectilinear_grid():
    edges = rectilinear([[5, 2], 10, 50], 15)
    plain = zm.ZarrV3ArrayMetadata(array(chunk_grid=edges))
    assert (plain.grid_shape, plain.inner_chunk_shape) == ((3, 2), None)
    assert plain.update(codecs=[shard([5, 3])]).inner_chunk_nbytes == 30


@pytest.mark.parametrize("index", [[0], [0, -1], [0, 0, 0]])
def test_a_chunk_key_needs_an_index_of_the_grid(index):
    with pytest.raises(ValueError, match="for each dimension"):
        v2().chunk_key(index)


FACTS = [
    "numpy_dtype",
    "inner_chunk_shape",
    "inner_chunk_nbytes",
    "grid_shape",
    "dimension_names",
    "data_type",
    "codecs",
    "pipeline",
    "chunk_grid",
    "chunk_key_encoding",
    "storage_transformers",
]


@pytest.mark.parametrize("document", [array(codecs=[shard()]), v2().to_json()], ids=["v3", "v2"])
def test_a_faulty_member_never_crashes_a_fact(document):
    read = zm.read_array_metadata_v3 if "codecs" in document else zm.read_array_metadata_v2
    for key in [*document, "attributes", "dimension_separator"]:
        for value in None, "x", [], [0], [[1]], {}, {"name": "regular"}, [0, 0]:
            reading = read(json.dumps(document | {key: value}).encode())
            facts = {name: getattr(reading, name) for name in FACTS}
            assert facts["grid_shape"] is None or len(facts["grid_shape"]) == len(reading.shape)
    assert not any(getattr(read(b"{"), name) for name in FACTS)


def test_a_v2_array_has_the_names_of_v3():
    model = v2(filters=[{"id": "shuffle"}], compressor={"id": "zlib"}, dimension_separator="/")
    assert [codec.name for codec in model.codecs] == ["shuffle", "zlib"]
    assert model.chunk_grid.configuration["chunk_shape"] == (4, 6)
    assert model.chunk_key_encoding.configuration["separator"] == "/"
    assert model.dimension_names is zm.UNSET
    for names, seen in (["y", "x"], ("y", "x")), (["y"], None), ("yx", None), ([1, 2], None):
        assert v2(attributes={"_ARRAY_DIMENSIONS": names}).dimension_names == seen


def test_a_rule_for_v3_runs_on_v2():
    named = v2(attributes={"_ARRAY_DIMENSIONS": ["y", "x"]})
    assert not zm.read_metadata(named.to_json(), policy=ARRAYS).problems
    (problem,) = zm.read_metadata(v2().to_json(), policy=ARRAYS).problems
    assert problem.loc == ("dimension_names",)
