"""What a hierarchy tells, folders of stores, and rules that compose."""

import io
import pickle
import zipfile

import fsspec
import pytest

from tests.helpers import (
    LITTLE,
    ZGROUP,
    array,
    encoded,
    envelope,
    ext,
    found,
    group,
    write,
    zarray,
    zmetadata,
)
from zarr_metadata import ValidationProblem, limits, read_metadata
from zarr_metadata.policy import Policy
from zarr_metadata.store import read_hierarchy, repair_hierarchy, walk
from zarr_metadata.v2.definition import CORE_V2_CONTEXT
from zarr_metadata.v3.definition import CORE_CONTEXT

ALLOW_LIST = Policy(refuse_unclaimed=True)
PICKLED = zarray(dtype="|O", filters=[{"id": "pickle"}])
UNKNOWN = zarray(compressor={"id": "mystery"})


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for key, value in files.items():
            archive.writestr(key, value if type(value) is bytes else encoded(value, indent=2))
    return data.getvalue()


def needs_time(hierarchy):
    if "time" not in hierarchy.children():
        yield ValidationProblem((), "expected a child named time")
    for path, node in hierarchy.nodes.items():
        if node.node_type == "array" and node.shape != (20, 30):
            yield ValidationProblem((path, "shape"), "expected the common shape")


TIMED = Policy(hierarchy_rules=[needs_time])


@pytest.mark.parametrize("kept", [0, walk.KEPT_BYTES])
def test_a_report_has_hints_and_places_after_the_source_is_closed(monkeypatch, kept):
    monkeypatch.setattr(walk, "KEPT_BYTES", kept)
    files = {"zarr.json": group(), "a/zarr.json": array(data_type="flaot32", shape=[-1, 1])}
    with io.BytesIO(zipped(files)) as file:
        hierarchy = read_hierarchy(file)
    report = pickle.loads(pickle.dumps(hierarchy)).report()
    (problem,), (unclaimed,) = report.problems, report.unclaimed
    assert (problem.file, problem.loc, problem.line) == ("a/zarr.json", ("shape", 0), 5)
    assert (unclaimed.line, unclaimed.hint) == (8, "did you mean `float32`?")
    assert (report.valid, report.nodes) == (False, 2)


def test_children():
    hierarchy = read_hierarchy({f"{p}zarr.json": group() for p in ("", "a/", "a/b/", "ab/")})
    assert [list(hierarchy.children(p)) for p in ("", "/a", "a/b")] == [["a", "ab"], ["a/b"], []]
    with pytest.raises(KeyError):
        hierarchy.children("c")


def test_a_plain_folder_of_stores_has_a_verdict_for_each(tmp_path):
    files = {
        "one.zarr/zarr.json": group(),
        "one.zarr/time/zarr.json": array(),
        "2020/__two.zarr/.zgroup": ZGROUP,
        "2020/__two.zarr/a/.zarray": zarray(order="X"),
        "empty.zarr/notes": b"",
    }
    hierarchy = read_hierarchy(write(tmp_path, files), policy=TIMED)
    assert {path: found(store) for path, store in hierarchy.stores.items()} == {
        "2020/__two.zarr": [".zgroup custom", "a/.zarray.order not_allowed"],
        "empty.zarr": ["custom", "zarr.json no_node"],
        "one.zarr": [],
    }
    assert list(hierarchy.stores["one.zarr"].nodes) == ["", "time"]


def test_only_a_plain_folder_holds_separate_stores():
    assert found(read_hierarchy({"one/zarr.json": group()})) == ["zarr.json missing_parent"]
    mixed = read_hierarchy({"zarr.json": group(), "a.zarr/.zgroup": ZGROUP})
    assert found(mixed) == ["a.zarr/.zgroup mixed_formats"] and not mixed.stores


def test_a_zmetadata_without_its_dot_is_a_warning():
    files = {".zgroup": ZGROUP, "zmetadata": zmetadata({".zgroup": ZGROUP})}
    report = read_hierarchy(files).report()
    assert report.valid
    assert [(w.file, w.code) for w in report.warnings] == [("zmetadata", "dotless_zmetadata")]


def test_an_allow_list_refuses_a_format_that_it_does_not_cover():
    store = {".zarray": PICKLED}
    refused = [".zarray.zarr_format format_not_allowed"]
    assert found(read_hierarchy(store, CORE_CONTEXT, policy=ALLOW_LIST)) == refused
    assert found(ALLOW_LIST.check(read_hierarchy(store, CORE_CONTEXT))) == refused
    assert read_hierarchy(store, [CORE_CONTEXT, CORE_V2_CONTEXT], policy=ALLOW_LIST).valid
    assert read_hierarchy(store, CORE_CONTEXT).valid


@pytest.mark.parametrize("root", [{}, {".zgroup": ZGROUP}])
def test_an_allow_list_sees_the_format_that_is_not_read(root):
    store = {"zarr.json": group(), "a/zarr.json": array(), "a/.zarray": UNKNOWN} | root
    for both in [CORE_CONTEXT, CORE_V2_CONTEXT], [CORE_V2_CONTEXT, CORE_CONTEXT]:
        hierarchy = read_hierarchy(store, both, policy=ALLOW_LIST)
        assert hierarchy.nodes["a"].zarr_format == 3
        assert found(hierarchy) == ["a/.zarray.compressor unclaimed"]
    v3_only = read_hierarchy(store, CORE_CONTEXT, policy=ALLOW_LIST)
    assert found(v3_only) == ["a/.zarray format_not_allowed"]


@pytest.mark.parametrize(
    "files",
    [
        {".zgroup": ZGROUP, "a/.zarray": UNKNOWN, ".zmetadata": zmetadata({"a/.zarray": UNKNOWN})},
        {
            "zarr.json": group(consolidated_metadata=envelope({"a": array(shape=[1, 1], x=1)})),
            "a/zarr.json": array(shape=[1, 1], x=1),
        },
    ],
)
def test_a_policy_finds_the_same_during_a_read_and_after_it(files):
    during = read_hierarchy(zipped(files), policy=[ALLOW_LIST, TIMED])
    after = TIMED.check(ALLOW_LIST.check(read_hierarchy(zipped(files))))
    assert after.report() == during.report() and after.nodes == during.nodes
    assert [p.code for p in after.problems].count("unclaimed") == 2
    assert all(p.line for p in after.report().problems if p.code in ("custom", "unclaimed"))


def test_hierarchy_rules_see_a_document_with_its_entries():
    entries = {"time": array(), "a": array(shape=[1, 1])}
    document = group(consolidated_metadata=envelope(entries))
    wrong = ["consolidated_metadata.metadata.a.shape custom"]
    assert found(read_metadata(document, policy=TIMED)) == wrong
    assert found(read_metadata(group(), policy=TIMED)) == ["custom"]
    copies = zmetadata({"time/.zarray": zarray(shape=[1, 1])})
    assert found(read_metadata(copies, policy=TIMED)) == ["metadata.time/.zarray.shape custom"]


def test_a_policy_gives_a_models_reading():
    model = read_metadata(array(x=1)).metadata
    assert Policy().check(model).metadata is model
    assert found(ALLOW_LIST.check(model)) == ["x unclaimed"]


def test_repairs_can_be_chosen():
    store = {"zarr.json": encoded(array(data_type="bool", fill_value=1, dimension_names=None))}

    def codes(**choice):
        return [r.code for file in repair_hierarchy(store, **choice).files for r in file.repairs]

    assert codes(only=["null_member"]) == codes(skip="number_as_bool") == ["null_member"]
    assert codes(only=[]) == []
    with pytest.raises(ValueError, match='found "nul_member"'):
        codes(skip=["nul_member"])


@pytest.mark.parametrize(("attributes", "size"), [({"_nczarr_array": {}}, 2), ({}, 0)])
def test_only_netcdfs_element_size_of_zero_is_repaired(tmp_path, attributes, size):
    shuffled = zarray(filters=[{"id": "shuffle", "elementsize": 0}])
    files = {".zgroup": ZGROUP, "a/.zarray": shuffled, "a/.zattrs": attributes}
    repair_hierarchy(write(tmp_path, files | {".zmetadata": zmetadata(files)}), write=True)
    after = read_hierarchy(tmp_path)
    assert after.nodes["a"].document["filters"][0]["elementsize"] == size
    assert after.valid == bool(size)


def test_an_fsspec_mapping_lists_no_arrays_folder(tmp_path, monkeypatch):
    write(tmp_path, {"zarr.json": group(), "g/zarr.json": group(), "g/a/zarr.json": array()})
    mapping, listed = fsspec.get_mapper(str(tmp_path)), []
    ls = mapping.fs.ls
    monkeypatch.setattr(mapping.fs, "ls", lambda path, **k: listed.append(path) or ls(path, **k))
    assert read_hierarchy(mapping) == read_hierarchy(tmp_path)
    assert listed == [str(tmp_path), str(tmp_path / "g")]


@pytest.mark.parametrize(
    "crowded", [group(attributes={"a": [{}] * 2000}), array(shape=["x"] * 100)]
)
def test_a_zip_file_has_a_limit_on_values_and_problems(monkeypatch, crowded):
    monkeypatch.setattr(limits, "JSON_VALUES", 20_000)
    files = {"zarr.json": group()} | {f"{n}/zarr.json": crowded for n in range(50)}
    codes = [problem.code for problem in read_hierarchy(zipped(files)).problems]
    assert 35 < codes.count("too_large") < 50


def blosc(shuffle):
    settings = {"cname": "lz4", "clevel": 1, "typesize": 2, "blocksize": 0}
    return array(codecs=[LITTLE, ext("blosc", shuffle=shuffle, **settings)])


@pytest.mark.parametrize(
    ("node", "copy", "values"),
    [
        (zarray(dimension_separator="/"), zarray(dimension_separator="."), ('"/"', '"."')),
        (zarray(dimension_separator="."), zarray(dimension_separator="/"), ('"."', '"/"')),
        (zarray(dimension_separator="/"), zarray(), ('"/"', "nothing")),
        (array(attributes={"a": 1}), array(attributes={}), ('{"a": 1}', "{}")),
        (blosc("shuffle"), blosc("noshuffle"), ('"shuffle"', '"noshuffle"')),
    ],
)
def test_a_stale_entry_shows_a_default_that_is_written_out(node, copy, values):
    store = {"zarr.json": group(consolidated_metadata=envelope({"a": copy})), "a/zarr.json": node}
    if node["zarr_format"] == 2:
        copies = zmetadata({".zgroup": ZGROUP, "a/.zarray": copy})
        store = {".zgroup": ZGROUP, ".zmetadata": copies, "a/.zarray": node}
    (problem,) = read_hierarchy(store).problems
    assert problem.message == "expected {}, as the node itself has, found {}".format(*values)
