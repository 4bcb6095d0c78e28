"""We read what zarr-python and tensorstore write, and they open what we write."""

import numcodecs
import numpy as np
import pytest
import tensorstore as ts
import zarr
import zarr.codecs.numcodecs

import zarr_metadata as zm
from tests.helpers import GZIP, LITTLE, ext, shard, write
from zarr_metadata.store import read_hierarchy
from zarr_metadata.v3.definition import ZARR_PYTHON_CONTEXT, CodecDefinition, DataTypeDefinition

pytestmark = pytest.mark.filterwarnings("ignore")

NUMBERS = ["bool", *(f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64))]
NUMBERS += ["float16", "float32", "float64", "complex64", "complex128"]
OTHERS = [
    ">f4",
    "U3",
    "S3",
    "V4",
    "M8[ns]",
    "m8[10s]",
    [("a", "<i2"), ("b", "<f4")],
    str,
    zarr.dtype.VariableLengthBytes(),
]
SETTINGS = {
    "astype": {"encode_dtype": "<f4", "decode_dtype": "<f8"},
    "bitround": {"keepbits": 20},
    "delta": {"dtype": "<f8"},
    "fixedscaleoffset": {"offset": 0, "scale": 2, "dtype": "<f8", "astype": "<i2"},
    "quantize": {"digits": 2, "dtype": "<f8"},
}
NUMCODECS = {
    cls.codec_name.removeprefix("numcodecs."): cls
    for name in zarr.codecs.numcodecs.__all__
    if not name.startswith("_") and (cls := getattr(zarr.codecs.numcodecs, name))
}
DATA = np.arange(8.0)


def rewritten(path):
    """Read a store's root, and write it back in its simplest spelling."""
    hierarchy = read_hierarchy(path, ZARR_PYTHON_CONTEXT)
    assert hierarchy.problems == () and not hierarchy.unclaimed_declarations
    model = hierarchy.nodes[""].metadata
    write(path, type(model)(model.to_canonical_json(), model.context).to_key_value())
    return model


def test_all_of_zarr_pythons_names_are_claimed():
    assert all(
        ZARR_PYTHON_CONTEXT.claimant(CodecDefinition, f"numcodecs.{name}") for name in NUMCODECS
    )
    names = set(zarr.dtype.data_type_registry.contents)
    assert [
        name for name in names if not ZARR_PYTHON_CONTEXT.claimant(DataTypeDefinition, name)
    ] == []


@pytest.mark.parametrize("zarr_format", [2, 3])
@pytest.mark.parametrize("dtype", NUMBERS + OTHERS, ids=str)
def test_zarr_pythons_data_types(tmp_path, dtype, zarr_format):
    written = zarr.create_array(
        tmp_path, shape=(4,), chunks=(2,), dtype=dtype, zarr_format=zarr_format
    )
    model = rewritten(tmp_path)
    assert model.item_size == (None if written.dtype.kind in "OT" else written.dtype.itemsize)
    write(tmp_path, model.to_key_value())
    assert zarr.open_array(tmp_path).dtype.kind == written.dtype.kind


@pytest.mark.parametrize("zarr_format", [2, 3])
@pytest.mark.parametrize("name", NUMCODECS)
def test_zarr_pythons_codecs(tmp_path, name, zarr_format):
    settings, data = SETTINGS.get(name, {}), DATA > 3 if name == "packbits" else DATA
    if zarr_format == 2:
        options = {"filters": [numcodecs.get_codec({"id": name, **settings})], "compressors": None}
    elif isinstance(codec := NUMCODECS[name](**settings), zarr.abc.codec.ArrayBytesCodec):
        options = {"serializer": codec}
    else:
        options = {
            "filters" if isinstance(codec, zarr.abc.codec.ArrayArrayCodec) else "compressors": [
                codec
            ]
        }
    zarr.create_array(tmp_path, data=data, zarr_format=zarr_format, **options)
    write(tmp_path, rewritten(tmp_path).to_key_value())
    opened = zarr.open_array(tmp_path)
    assert opened.shape == data.shape
    if (name, zarr_format) != ("pcodec", 2):  # zarr-python 3.1 cannot decode its own
        np.testing.assert_array_equal(opened[:], data)


def tensor(path, driver, **options):
    return ts.open({"driver": driver, "kvstore": f"file://{path}/", **options}).result()


@pytest.mark.parametrize(
    ("driver", "dtype"),
    [
        *((d, t) for d in ("zarr", "zarr3") for t in NUMBERS),
        *(("zarr3", t) for t in ["bfloat16", "int4", "float8_e5m2", "float8_e4m3fnuz"]),
    ],
)
def test_tensorstores_data_types(tmp_path, driver, dtype):
    tensor(tmp_path, driver, create=True, schema={"dtype": dtype, "domain": {"shape": [4]}})
    rewritten(tmp_path)
    assert tensor(tmp_path, driver).dtype.name == dtype


@pytest.mark.parametrize(
    ("driver", "metadata"),
    [
        *(("zarr", {"compressor": {"id": name}}) for name in ["blosc", "zlib", "bz2", "zstd"]),
        *(("zarr3", {"codecs": [{"name": name}]}) for name in ["blosc", "gzip", "zstd", "crc32c"]),
        (
            "zarr3",
            {
                "codecs": [
                    ext("transpose", order=[0]),
                    shard([2], [LITTLE, GZIP], [LITTLE, {"name": "crc32c"}]),
                ]
            },
        ),
    ],
)
def test_tensorstores_codecs(tmp_path, driver, metadata):
    tensor(
        tmp_path,
        driver,
        create=True,
        metadata=metadata,
        schema={"dtype": "float64", "domain": {"shape": [8]}},
    ).write(DATA).result()
    rewritten(tmp_path)
    np.testing.assert_array_equal(tensor(tmp_path, driver).read().result(), DATA)


@pytest.mark.parametrize(
    ("model", "driver"), [(zm.ZarrV3ArrayMetadata, "zarr3"), (zm.ZarrV2ArrayMetadata, "zarr")]
)
def test_both_open_a_default_array(tmp_path, model, driver):
    write(
        tmp_path, model.create_default(shape=[2], fill_value=7, attributes={"a": 1}).to_key_value()
    )
    assert (
        zarr.open_array(tmp_path)[:].tolist()
        == tensor(tmp_path, driver).read().result().tolist()
        == [7, 7]
    )


@pytest.mark.parametrize("version", ["V2", "V3"])
def test_zarr_python_opens_our_consolidated_metadata(tmp_path, version):
    array, group = (
        getattr(zm, f"Zarr{version}{kind}Metadata").create_default() for kind in ("Array", "Group")
    )
    nodes = {"g/b": array, "g-h/c": array, "g/a": group, "g": group, "g-h": group, "g/a/d": array}
    if version == "V2":
        files = (
            group.to_key_value()
            | zm.ZarrV2ConsolidatedMetadata.from_nodes({"": group, **nodes}).to_key_value()
        )
    else:
        files = group.update(
            consolidated_metadata=zm.ZarrV3ConsolidatedMetadata.from_nodes(nodes)
        ).to_key_value()
    assert (
        dict(zarr.open_consolidated(write(tmp_path, files)).members(max_depth=None)).keys()
        == nodes.keys()
    )
