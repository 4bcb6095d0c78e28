"""What `opens_in` takes, and where its reasons are."""

import json
import pickle
import subprocess
import sys
from copy import deepcopy
from random import Random

import pytest

from measure import table
from tests import mutations
from tests.helpers import write
from tests.portability.test_rules import CASES
from zarr_metadata import (
    read_consolidated_metadata_v2,
    read_node_metadata_v2,
    read_node_metadata_v3,
)
from zarr_metadata.policy import Policy
from zarr_metadata.portability import IMPLEMENTATIONS, judge, opens_in
from zarr_metadata.store import consolidate_hierarchy, read_hierarchy

SEVEN = "zarr-python", "zarr-python-2", "tensorstore", "zarrs", "zarrita", "gdal", "netcdf"
BYTES = {"name": "bytes", "configuration": {"endian": "little"}}
ZSTD = {"name": "zstd", "configuration": {"level": 0}}  # zarrs needs a checksum setting
GROUP = {"zarr_format": 3, "node_type": "group"}
ARRAY = GROUP | {
    "node_type": "array",
    "shape": [8],
    "data_type": "int32",
    "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [4]}},
    "chunk_key_encoding": {"name": "default"},
    "fill_value": 0,
    "codecs": [BYTES, ZSTD],
}
CHECKSUM = "codecs", 1, "configuration", "checksum"
ZARRAY = {"zarr_format": 2, "shape": [8], "chunks": [4], "dtype": "<i4", "fill_value": 0}
ZARRAY |= {"order": "C", "filters": None, "compressor": None}


def stored(files):
    return {key: json.dumps(tree).encode() for key, tree in files.items()}


def consolidated(**entries):
    member = {"kind": "inline", "must_understand": False, "metadata": entries}
    return GROUP | {"consolidated_metadata": member}


def places(metadata, name="zarrs"):
    return [problem.loc for problem in opens_in(metadata, name)[name].problems]


def outcomes(metadata, names=SEVEN):
    return {verdict.outcome for verdict in opens_in(metadata, names).values()}


def test_a_reading_and_its_model_get_one_verdict():
    reading = read_node_metadata_v3(ARRAY)
    verdict = opens_in(reading)["zarrs"]
    assert (verdict.outcome, verdict.version) == ("refuses", IMPLEMENTATIONS["zarrs"])
    assert [(p.loc, p.code, p.hint) for p in verdict.problems] == [
        (CHECKSUM, "refused", "write false")
    ]
    assert verdict == opens_in(reading.metadata)["zarrs"] == pickle.loads(pickle.dumps(verdict))


def test_asking_for_some_implementations():
    reading = read_node_metadata_v3(ARRAY)
    assert list(opens_in(reading)) == list(IMPLEMENTATIONS)
    assert list(opens_in(reading, ["gdal", "zarrs", "gdal"])) == ["gdal", "zarrs"]
    with pytest.raises(ValueError, match=r"one of zarr-python, .* found 'zarr'"):
        opens_in(reading, "zarr")
    with pytest.raises(TypeError, match="found dict"):
        opens_in(ARRAY)


def test_reasons_are_located_as_problems_are(tmp_path):
    inside = "consolidated_metadata", "metadata", "a", *CHECKSUM
    files = stored({"zarr.json": consolidated(a=ARRAY), "a/zarr.json": ARRAY})
    assert places(read_hierarchy(files)) == [("a/zarr.json", *CHECKSUM)]
    assert places(read_node_metadata_v3(files["zarr.json"])) == [inside]
    v2 = {".zgroup": {"zarr_format": 2}, "a/.zarray": ZARRAY, "a/.zattrs": {"n": [float("nan")]}}
    assert places(read_hierarchy(stored(v2))) == [("a/.zattrs", "n", 0)]
    copies = read_consolidated_metadata_v2({"zarr_consolidated_format": 1, "metadata": v2})
    assert places(copies) == [("metadata", "a/.zattrs", "n", 0)]
    node = read_node_metadata_v2({".zarray": ZARRAY, ".zattrs": v2["a/.zattrs"]})
    assert places(node) == [("attributes", "n", 0)]


@pytest.mark.parametrize(
    "members",
    [
        {"codecs": [BYTES, {"name": "acme.squeeze"}]},
        {"data_type": "acme.money"},
        {"data_type": "complex_float16", "fill_value": [0, 0]},
        {"chunk_key_encoding": {"name": "acme.keys"}},
        {"storage_transformers": [{"name": "acme.cache"}]},
        {"acme": {"must_understand": True}},
        {"fill_value": "seven"},
    ],
)
def test_what_was_not_measured_is_unknown(members):
    reading = read_node_metadata_v3(ARRAY | {"codecs": [BYTES]} | members)
    assert outcomes(reading, set(SEVEN) - {"zarr-python-2", "netcdf"}) == {"unknown"}


@pytest.mark.parametrize("text", [b"", b"[]", b"{}", b'{"zarr_format": 3, "zarr_format": 3}'])
def test_what_is_no_node_never_opens(text):
    for metadata in (
        read_node_metadata_v3(text),
        read_node_metadata_v2({".zarray": text}),
        read_consolidated_metadata_v2(text),
        read_hierarchy({"zarr.json": text}),
        read_hierarchy({"other": text}),
    ):
        assert "opens" not in outcomes(metadata)


def test_a_policy_changes_no_verdict():
    files = stored({"zarr.json": GROUP, "a/zarr.json": ARRAY})
    refused = read_hierarchy(files, policy=Policy(attributes=list[int]))
    assert refused.problems
    assert opens_in(refused, SEVEN) == opens_in(read_hierarchy(files), SEVEN)


def test_stale_consolidated_metadata_matters_where_it_is_read():
    right = ARRAY | {"codecs": [BYTES]}
    store = read_hierarchy(stored({"zarr.json": consolidated(a=ARRAY), "a/zarr.json": right}))
    assert outcomes(store, ["zarr-python", "gdal"]) == {"unknown"}
    assert outcomes(store, ["tensorstore", "zarrs", "zarrita"]) == {"opens"}


def test_each_layout_is_judged_once(monkeypatch):
    files = {"zarr.json": GROUP}
    for n in range(200):
        grid = {"name": "regular", "configuration": {"chunk_shape": [2 + n // 2]}}
        files[f"{n}/zarr.json"] = ARRAY | {"shape": [n], "chunk_grid": grid, "attributes": {"n": n}}
    store, judged, node = read_hierarchy(stored(files)), [], judge.Node
    monkeypatch.setattr(judge, "Node", lambda reading: judged.append(reading) or node(reading))
    assert len(places(store)) == 200
    assert len(judged) == 3  # the group, the empty array, and the others
    assert places(store, "zarrita") == [("0/zarr.json", "shape")]


def test_changed_documents_never_crash():
    rng = Random(0)
    values = None, 0, -1, 1.5, 2**70, 1e308, "", "x", "NaN", "0x00", "<f4", [], [0], [[]], {}, True
    for case in CASES * 12:
        files = {key: json.loads(text.lstrip("\ufeff")) for key, text in case["files"].items()}
        holder, key = files, rng.choice([key for key in files if "/" in key] or list(files))
        while holder[key] and type(inner := holder[key]) in (dict, list) and rng.random() < 0.85:
            holder, key = (
                inner,
                rng.choice(list(inner) if type(inner) is dict else range(len(inner))),
            )
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = deepcopy(rng.choice(values))
        for verdict in opens_in(read_hierarchy(stored(files)), SEVEN).values():
            assert bool(verdict.problems) == (verdict.outcome != "opens")


def without_a_member(tree):
    """Each copy of a tree that lacks one member, at any depth."""
    if type(tree) is dict:
        for key, value in tree.items():
            yield {other: item for other, item in tree.items() if other != key}
            yield from (tree | {key: less} for less in without_a_member(value))
    elif type(tree) is list:
        for at, item in enumerate(tree):
            yield from ([*tree[:at], less, *tree[at + 1 :]] for less in without_a_member(item))


def test_no_rule_needs_a_setting_that_may_be_left_out():
    for document in (*mutations.V3, *(json.loads(t) for t in measured_texts("zarr.json"))):
        for less in without_a_member(document):
            for verdict in opens_in(read_node_metadata_v3(less), SEVEN).values():
                assert bool(verdict.problems) == (verdict.outcome != "opens")
    for text in measured_texts(".zarray"):
        for less in without_a_member(json.loads(text)):
            for verdict in opens_in(read_node_metadata_v2({".zarray": less}), SEVEN).values():
                assert bool(verdict.problems) == (verdict.outcome != "opens")


def measured_texts(name):
    return [case["files"][name].lstrip("\ufeff") for case in CASES if name in case["files"]]


def test_numpy_is_not_imported():
    code = (
        "import sys, zarr_metadata as z, zarr_metadata.portability as p;"
        "p.opens_in(z.ZarrV2ArrayMetadata.create_default());"
        "p.opens_in(z.ZarrV3ArrayMetadata.create_default());"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_page_has_the_current_tables():
    assert table.PAGE.read_text("utf-8") == table.page(), "run python -m measure.table"


@pytest.mark.parametrize("size", [1, 10_000])
def test_a_byte_order_mark_counts_in_a_file_of_any_size(size, monkeypatch):
    monkeypatch.setattr("zarr_metadata.store.walk.KEPT_BYTES", 0)
    attributes = {"note": "x" * size}
    group = {"zarr_format": 3, "node_type": "group", "attributes": attributes}

    def outcomes(encoding):
        v3 = json.dumps(group).encode(encoding)
        v2 = {".zgroup": b'{"zarr_format": 2}', ".zattrs": json.dumps(attributes).encode(encoding)}
        readings = [read_node_metadata_v3(v3), read_node_metadata_v3(bytearray(v3))]
        readings += [read_node_metadata_v2(v2), read_hierarchy({"zarr.json": v3})]
        return {opens_in(reading)["zarrs"].outcome for reading in readings}

    assert (outcomes("utf-8"), outcomes("utf-8-sig")) == ({"opens"}, {"refuses"})


def test_nothing_opens_whose_nodes_were_not_read(tmp_path, http):
    sound = ARRAY | {"codecs": [BYTES]}
    files = {"zarr.json": GROUP, "g/zarr.json": GROUP, "g/a/zarr.json": sound}
    readers = "zarr-python", "tensorstore", "zarrs", "gdal"
    write(tmp_path, files)
    assert outcomes(read_hierarchy(tmp_path, depth=2), readers) == {"opens"}
    for part in read_hierarchy(tmp_path, depth=1), read_hierarchy(http):
        assert outcomes(part, readers) == {"unknown"}
        assert places(part) == places(part, "xarray") == [("zarr.json",)]
    consolidate_hierarchy(tmp_path, write=True)
    for part in read_hierarchy(tmp_path, depth=1), read_hierarchy(http):
        assert outcomes(part, readers) == {"opens"}


@pytest.mark.parametrize("text", [b"", b"{}", b'{"metadata": {".zg', b'{"metadata": []}'])
def test_nothing_that_trusts_a_broken_zmetadata_opens(text):
    files = stored({".zgroup": {"zarr_format": 2}, "a/.zarray": ZARRAY}) | {".zmetadata": text}
    assert outcomes(read_hierarchy(files), ["zarr-python", "gdal", "xarray"]) == {"unknown"}
    assert outcomes(read_hierarchy(files), ["tensorstore"]) == {"opens"}


def test_a_deleted_node_that_is_still_listed_is_not_said_to_open(tmp_path):
    write(tmp_path, {"zarr.json": consolidated(a=ARRAY, gone=ARRAY), "a/zarr.json": ARRAY})
    assert outcomes(read_hierarchy(tmp_path), ["zarr-python", "gdal"]) == {"unknown"}
