"""What a release pickled opens in every later one. Add a file for each release; never change one."""

import importlib
import io
import pickle
import subprocess
import sys

import pytest

import zarr_metadata as zm
from tests.helpers import (
    GZIP,
    LITTLE,
    ROOT,
    ZGROUP,
    array,
    envelope,
    ext,
    group,
    shard,
    struct,
    zarray,
    zmetadata,
)
from zarr_metadata import pickles
from zarr_metadata.definition import InContext, ReadAs
from zarr_metadata.policy import Policy
from zarr_metadata.v2 import configurations as v2
from zarr_metadata.v3 import configurations as v3
from zarr_metadata.v3.definition import CORE_CONTEXT, ZARR_PYTHON_CONTEXT, ZarrV3Context

# A repair that 0.1.0 made unasked.
NULL_FILL = zm.Repair(
    ("fill_value",),
    "null_fill",
    "null stands for the data type's zero",
    ("GDAL", "zarrita.js 0.5"),
    None,
    0,
)


def values():
    model = zm.ZarrV3ArrayMetadata(
        array(codecs=[shard()], x=1), CORE_CONTEXT.union(ZarrV3Context())
    )
    return [
        model,
        model.context,
        model.codecs,
        model.pipeline,
        model.attributes,
        zm.ZarrV3GroupMetadata(group()),
        zm.ZarrV3ConsolidatedMetadata(envelope({"a": array()})),
        zm.ZarrV2ArrayMetadata(zarray()),
        zm.ZarrV2GroupMetadata(ZGROUP),
        zm.ZarrV2ConsolidatedMetadata(zmetadata({".zgroup": ZGROUP})),
        zm.read_node_metadata_v3(b"{"),
        zm.Repaired(zm.read_node_metadata_v3(array()), (NULL_FILL,)),
    ]


def stored(name):
    return pickles.loads((ROOT / f"tests/stored/{name}.pickle").read_bytes())


def test_0_1_0_opens_whole():
    assert stored("0.1.0") == values()


def test_what_0_1_0_was_wrong_to_accept_is_not_lost():
    old = stored("0.1.0-edges")
    assert old["wrapped"] == zm.ZarrV3ArrayMetadata(array())
    for model in old["garbage"], old["garbage reading"].metadata:
        assert list(model.unclaimed_declarations) == [("filters", 0)]
        assert model.to_json()["filters"][0]["dtype"] == "<f8"
    assert list(old["backslash"].document["metadata"]) == ["a\\b/.zgroup"]
    assert b'"attributes": 5' in old["stray"].to_key_value()[".zarray"]


def test_the_other_values_of_0_1_0():
    old = stored("0.1.0-edges")
    assert old["no node"] == zm.read_node_metadata_v2({})
    assert old["entries"] == zm.read_consolidated_metadata_v3(envelope({"a": 1}))
    assert old["custom"].codecs[1].parsed.acceleration == 1
    assert [c.definitions()[0].name for c in (old["own definition"], old["v2 definition"])] == [
        "ab"
    ] * 2
    assert {v3.Gzip(level=1), v3.Datetime64(unit="s", scale_factor=1)} <= set(old["parsed"])
    assert old["v2 parsed"][-3:] == [v2.Crc32(), v2.Crc32c(), v2.Zlib(level=3)]
    assert old["others"][:3] == [
        InContext(CORE_CONTEXT),
        Policy(refuse_unclaimed=True),
        zm.JSONWriter(indent=2),
    ]
    assert old["others"][3].unclaimed[0].name == "x"


def test_a_new_pickle_names_only_what_is_public():
    codecs = [shard(codecs=[LITTLE, GZIP, ext("numcodecs.zlib")])]
    rich = array(data_type=struct(a="r8"), fill_value={"a": [0]}, codecs=codecs)
    models = zm.ZarrV3ArrayMetadata(rich, ZARR_PYTHON_CONTEXT), zm.ZarrV2ArrayMetadata(zarray())
    everything = [
        values(),
        stored("0.1.0-edges"),
        [found.parsed for model in models for _, found in model.declarations()],
        zm.ZarrV3GroupMetadata(b'{"zarr_format": 3, "node_type": "group", "x": 1e999}'),
        Policy().check(zm.read_node_metadata_v3(group(consolidated_metadata=envelope({})))),
    ]
    names = set()

    class Listing(pickle.Unpickler):
        def find_class(self, module, name):
            names.add((module, name))
            return super().find_class(module, name)

    data = pickle.dumps(everything)
    assert Listing(io.BytesIO(data)).load()[2:] == everything[2:]
    for module, name in names:
        if module.startswith("zarr_metadata") and module != "zarr_metadata.pickles":
            found = importlib.import_module(module)
            assert name in found.__all__ and isinstance(getattr(found, name), type)
    opens = [sys.executable, "-c", "import pickle, sys; pickle.load(sys.stdin.buffer)"]
    subprocess.run(opens, input=data, cwd=ROOT, check=True)


@pytest.mark.parametrize(
    ("module", "value"),
    [
        ("model.v3_readers", zm.read_node_metadata_v3),
        ("model.v2_readers", zm.read_node_metadata_v2),
        ("definition.read", ReadAs),
    ],
)
def test_a_public_function_or_class_is_named_by_its_public_module(module, value):
    assert pickles.loads(f"czarr_metadata.{module}\n{value.__name__}\n.".encode()) is value
    assert value.__module__ in ("zarr_metadata.model", "zarr_metadata.definition")
