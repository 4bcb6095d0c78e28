"""What a release pickled opens in every later one.

`python -m tests.test_stored VERSION` adds a release's file. Give it a test here, and never change it.
"""

import importlib
import io
import json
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
from zarr_metadata.portability import Verdict, opens_in
from zarr_metadata.problems import Report
from zarr_metadata.store import Hierarchy, Plan, convert_hierarchy, read_hierarchy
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


def values_of_1_0():
    files = {
        ".zgroup": ZGROUP,
        "zmetadata": zmetadata({".zgroup": ZGROUP}),
        "a/.zarray": zarray(order="c"),
        "b/.zarray": zarray(compressor={"id": "acme"}),
    }
    hierarchy = read_hierarchy(files)
    one, other = (zm.ZarrV3ArrayMetadata(array(fill_value=n)) for n in (1, 2))
    return [
        *values(),
        hierarchy,
        hierarchy.report(),
        zm.read_metadata(array(codecs=[LITTLE, ext("acme.codec")])),
        opens_in(zm.ZarrV2ArrayMetadata(zarray(filters=[])), "netcdf")["netcdf"],
        one.diff(other),
        convert_hierarchy({".zgroup": ZGROUP}),
        v3.Gzip(level=1),
        v3.Sharding(chunk_shape=(2, 3), codecs=(v3.Bytes(),), index_codecs=(LITTLE, v3.Crc32c())),
        v2.Delta(dtype="<i4"),
        Policy(refuse_unclaimed=True, opens_in=["zarrs"]),
    ]


def gist(value):
    """A value without the words of its messages, which any release may improve."""
    if isinstance(value, list | tuple):
        return [gist(each) for each in value]
    if isinstance(value, zm.ValidationProblem):
        return value.loc, value.kind, value.code
    if isinstance(value, zm.Reading):
        return type(value), value.metadata, gist(value.problems), list(value.unclaimed_declarations)
    if isinstance(value, Hierarchy):
        nodes = {path: gist(node) for path, node in value.nodes.items()}
        return nodes, gist(value.problems), gist(value.warnings), gist(value.report())
    if isinstance(value, Report):
        found = *value.problems, *value.warnings, *value.unclaimed
        return value.valid, value.nodes, [(each.file, each.loc, each.code) for each in found]
    if isinstance(value, Verdict):
        return value.outcome, gist(value.problems)
    if isinstance(value, Plan):
        return [(file.key, file.before, json.loads(file.after)) for file in value.files]
    return value


def stored(name):
    return pickles.loads((ROOT / f"tests/stored/{name}.pickle").read_bytes())


def test_0_1_0_opens_whole():
    assert gist(stored("0.1.0")) == gist(values())


def test_1_0_0_opens_whole_with_plain_pickle():
    old = pickle.loads((ROOT / "tests/stored/1.0.0.pickle").read_bytes())
    assert gist(old) == gist(values_of_1_0())
    report = next(value for value in old if isinstance(value, Report))
    assert report.problems and report.warnings and report.unclaimed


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
        values_of_1_0(),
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


if __name__ == "__main__":
    with (ROOT / f"tests/stored/{sys.argv[1]}.pickle").open("xb") as file:
        pickle.dump(values_of_1_0(), file)
