"""Consolidating a store, and restoring its files from the copies."""

import pytest
import zarr

from tests.helpers import NAN, ZGROUP, array, envelope, group, write, zarray, zmetadata
from tests.store.writing import Keys, as_bytes, consolidated, contents, dataset, killed_runs, parsed
from zarr_metadata import MetadataValidationError, limits
from zarr_metadata.store import StoreError, consolidate_hierarchy, read_hierarchy, repair_hierarchy

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata", "ignore:.*fork")

# A sort by text, or by text without its case, would part the children of some of these groups.
GROUPS = ["a", "A", "a/g", "a-b", "empty"]
ARRAYS = ["z", "a/x", "A/y", "a/z", "a/g/x", "a-b/x"]


def tree(zarr_format):
    if zarr_format == 3:
        nodes = dict.fromkeys(GROUPS, group()) | dict.fromkeys(ARRAYS, array(attributes={"n": NAN}))
        return {"zarr.json": group(attributes={"é": 1})} | {
            f"{path}/zarr.json": node for path, node in nodes.items()
        }
    files = {".zgroup": ZGROUP} | {f"{path}/.zgroup": ZGROUP for path in GROUPS}
    return files | {f"{path}/.zarray": zarray() for path in ARRAYS} | {"z/.zattrs": {"n": NAN}}


def nested():
    stale = group(consolidated_metadata=envelope({"x": array(shape=[1, 1])}))
    return tree(3) | {"a/zarr.json": stale}


def refused(store, code):
    before = contents(store)
    with pytest.raises(MetadataValidationError) as error:
        consolidate_hierarchy(store, write=True)
    assert code in {problem.code for problem in error.value.problems}
    assert contents(store) == before


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_zarr_python_finds_every_node_in_the_one_file(zarr_format):
    store = as_bytes(tree(zarr_format))
    before = dict(store)
    (file,) = consolidate_hierarchy(store).files
    assert store == before
    consolidate_hierarchy(store, write=True)
    assert store == before | {file.key: file.after} and read_hierarchy(store).valid
    assert consolidate_hierarchy(store, write=True).files == ()
    buffer = zarr.core.buffer.cpu.Buffer
    root = {key: buffer.from_bytes(data) for key, data in store.items() if "/" not in key}
    opened = zarr.open_consolidated(zarr.storage.MemoryStore(root), mode="r")
    assert sorted(path for path, _ in opened.members(max_depth=None)) == sorted(GROUPS + ARRAYS)


def test_nested_copies_are_refreshed_and_not_copied_again():
    store = as_bytes(nested())
    plan = consolidate_hierarchy(store, write=True)
    assert [file.key for file in plan.files] == ["a/zarr.json", "zarr.json"]
    assert plan.files[0].summary.endswith('adds "g", "z", "g/x"; updates "x"')
    root = parsed(store, "zarr.json")
    assert root["consolidated_metadata"]["metadata"]["a"]["consolidated_metadata"] == envelope({})
    assert root["attributes"] == {"é": 1} and read_hierarchy(store).valid


def test_entries_in_an_order_that_loses_nodes_are_put_in_order():
    files = tree(3)
    entries = {path: files[f"{path}/zarr.json"] for path in GROUPS + ARRAYS}
    files["zarr.json"] = group(consolidated_metadata=envelope(entries))
    assert len(consolidate_hierarchy(files, write=True).files) == 1
    paths = list(files["zarr.json"]["consolidated_metadata"]["metadata"])
    assert paths[5:-1] == ["A/y", "a/g", "a/x", "a/z", "a-b/x"]


@pytest.mark.parametrize("is_local", [True, False])
def test_a_deleted_node_is_dropped(tmp_path, is_local):
    files = {k: v for k, v in consolidated(dataset()).items() if not k.startswith("t/")}
    store = write(tmp_path, files) if is_local else as_bytes(files)
    assert repair_hierarchy(store).files == ()
    (file,) = consolidate_hierarchy(store, write=True).files
    assert file.summary.endswith('drops "t"') and read_hierarchy(store).valid


@pytest.mark.parametrize("lost", [["t/.zarray", "t/.zattrs"], ["t/.zattrs"], [".zattrs"]])
def test_an_only_copy_is_kept_and_restores_its_files(tmp_path, lost):
    whole = consolidated(dataset())
    files = {key: value for key, value in whole.items() if key not in lost}
    refused(write(tmp_path, files), "only_copy")
    with pytest.raises(MetadataValidationError):
        consolidate_hierarchy(as_bytes(files))
    assert repair_hierarchy(tmp_path, skip="lost_file").files == ()
    for store in tmp_path, files:
        assert repair_hierarchy(store).hierarchy.valid
        assert sorted(f.key for f in repair_hierarchy(store, write=True).files) == lost
    assert files == whole and read_hierarchy(tmp_path).valid


def test_copies_that_cannot_be_read_are_replaced_only_if_no_node_may_need_them(tmp_path):
    files = dataset() | {".zmetadata": b'{"metadata": {"old/.zarray": {"sha'}
    refused(write(tmp_path / "s", files | {"old/0": b"x"}), "only_copy")
    assert len(consolidate_hierarchy(write(tmp_path / "t", files)).files) == 1


def test_a_file_with_text_in_it_is_not_restored_over(tmp_path):
    write(tmp_path, consolidated(dataset()) | {"t/.zattrs": b'{"units": "C",}', ".zattrs": b""})
    assert [file.key for file in repair_hierarchy(tmp_path, write=True).files] == [".zattrs"]
    refused(tmp_path, "only_copy")


def test_a_restored_file_is_repaired_too_and_a_group_gets_no_empty_envelope(tmp_path):
    bad = array(data_type="float32", fill_value=NAN)
    entries = {"g": group(consolidated_metadata=envelope({})), "g/a": bad, "../out": array()}
    write(tmp_path / "s", {"zarr.json": group(consolidated_metadata=envelope(entries))})
    repair_hierarchy(tmp_path / "s", write=True)
    files = contents(tmp_path)
    assert sorted(files) == ["s/g/a/zarr.json", "s/g/zarr.json", "s/zarr.json"]
    assert parsed(files, "s/g/zarr.json") == group()
    assert parsed(files, "s/g/a/zarr.json")["fill_value"] == "NaN"


def test_a_node_with_problems_is_not_copied(tmp_path):
    refused(write(tmp_path, tree(3) | {"z/zarr.json": array(shape=[-1, 1])}), "out_of_range")


def test_a_partial_walk_is_never_consolidated(tmp_path):
    source = Keys(as_bytes(tree(3)))
    source.can_list = False
    with pytest.raises(StoreError, match="cannot be listed"):
        consolidate_hierarchy(source, write=True)
    (write(tmp_path, tree(3)) / "link").symlink_to("unmounted")
    with pytest.raises(StoreError, match="a link to nothing"):
        consolidate_hierarchy(tmp_path, write=True)
    (tmp_path / "unmounted").symlink_to(".")
    refused(tmp_path, "link_loop")


def without_node_files():
    files = consolidated(dataset())
    return {key: files[key] for key in (".zgroup", ".zmetadata", "t/0.0")}


def nested_chunks():
    files = {".zgroup": ZGROUP, "g/.zgroup": ZGROUP, "g/a/.zarray": zarray(), "g/a/0/0": b"x"}
    inner = zmetadata({".zgroup": ZGROUP, "a/.zarray": zarray()})
    return consolidated(files) | {"g/.zmetadata": inner}


@pytest.mark.parametrize("part", ["", "g", "g/a"])
def test_a_missing_separator_is_written_in_every_copy(tmp_path, part):
    write(tmp_path, nested_chunks())
    assert repair_hierarchy(tmp_path / part, skip="nested_chunks").files == ()
    assert len(repair_hierarchy(tmp_path / part, write=True).files) == 3
    assert parsed(contents(tmp_path), "g/a/.zarray")["dimension_separator"] == "/"
    assert read_hierarchy(tmp_path).valid


def test_the_default_separator_is_replaced_in_a_copy(tmp_path):
    copies = zmetadata({".zgroup": ZGROUP, "a/.zarray": zarray(dimension_separator=".")})
    write(tmp_path, {".zgroup": ZGROUP, ".zmetadata": copies, "a/.zarray": zarray(), "a/0/0": b"x"})
    assert repair_hierarchy(tmp_path, write=True).hierarchy.valid
    copy = parsed(contents(tmp_path), ".zmetadata")["metadata"]["a/.zarray"]
    assert copy["dimension_separator"] == "/"


def test_a_store_that_has_lost_files_is_not_said_to_open(tmp_path):
    assert (
        read_hierarchy(write(tmp_path, without_node_files())).report().opens_in["tensorstore"]
        == "unknown"
    )
    assert (
        repair_hierarchy(tmp_path, write=True).hierarchy.report().opens_in["tensorstore"] == "opens"
    )


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (nested(), consolidate_hierarchy),
        (without_node_files(), repair_hierarchy),
        (nested_chunks(), repair_hierarchy),
    ],
)
def test_the_next_run_finishes_a_killed_one(tmp_path, files, command):
    def run(root):
        command(root, write=True)

    run(whole := write(tmp_path / "whole", files))
    assert read_hierarchy(whole).valid
    for root in killed_runs(lambda step: write(tmp_path / str(step), files), run):
        run(root)
        assert contents(root) == contents(whole)


def test_a_file_that_would_pass_a_limit_is_not_written(monkeypatch):
    monkeypatch.setattr(limits, "ENTRIES", 5)
    with pytest.raises(StoreError, match="would not be valid"):
        consolidate_hierarchy(tree(3))


@pytest.mark.parametrize("value", [b"NaN", b"1e999", b'"\\u00e9"', b"1" * 30, b"-0.0", b"1.0"])
def test_an_unusual_value_is_copied_as_it_is(value):
    store = as_bytes({".zgroup": ZGROUP, ".zattrs": b'{"n": %s}' % value})
    (file,) = consolidate_hierarchy(store, write=True).files
    assert b'"n": ' + value in file.after and read_hierarchy(store).valid


def with_entries(entries, files):
    nodes = {".zgroup": ZGROUP, "a/.zarray": zarray()}
    copies = {key: value for key, value in (nodes | entries).items() if value is not ...}
    return nodes | {".zmetadata": zmetadata(copies), "new/.zgroup": ZGROUP} | files


@pytest.mark.parametrize(
    ("entries", "files"),
    [
        ({"a/.zattrs": [1, 2]}, {}),
        ({".zattrs": "title"}, {}),
        ({"a/.zattrs": 0}, {}),
        ({"a/.zattrs": {"n": 1}, "a/.zarray": 5}, {}),
        ({"a/.zattrs": {"n": 1}, "a/.zarray": ...}, {}),
        ({"x/.zattrs": {"n": 1}}, {"x/0": b"x"}),
        ({"x/.zarray": [1]}, {"x/0": b"x"}),
        ({}, {"a/.zarray": b'{"sha'}),
    ],
)
def test_an_only_copy_that_repair_cannot_restore_is_kept(tmp_path, entries, files):
    files = with_entries(entries, files)
    for store in write(tmp_path, files), as_bytes(files):
        assert repair_hierarchy(store).files == ()
        with pytest.raises(MetadataValidationError) as error:
            consolidate_hierarchy(store, write=True)
        (problem,) = (p for p in error.value.problems if p.code == "only_copy")
        assert "by hand" in problem.hint
    assert not any("repair" in (p.hint or "") for p in read_hierarchy(tmp_path).problems)


@pytest.mark.parametrize(
    ("entries", "files"),
    [
        ({"a/.zattrs": [1, 2]}, {"a/.zattrs": {"n": 1}}),
        ({"a/.zattrs": {}, ".zattrs": None}, {}),
        ({"x/.zattrs": {"n": 1}}, {"x/.zattrs": {"n": 1}}),
        ({"gone/.zattrs": [1]}, {}),
    ],
)
def test_attributes_that_are_no_only_copy_are_replaced(tmp_path, entries, files):
    consolidate_hierarchy(write(tmp_path, with_entries(entries, files)), write=True)
    assert read_hierarchy(tmp_path).valid


def test_the_hints_name_repair_where_it_restores_a_file(tmp_path):
    write(tmp_path, with_entries({"a/.zattrs": {"n": 1}}, {}))
    with pytest.raises(MetadataValidationError) as error:
        consolidate_hierarchy(tmp_path)
    for problem in *error.value.problems, *read_hierarchy(tmp_path).problems:
        assert "`zarr-metadata repair` restores" in problem.hint


def test_a_link_back_up_makes_no_entry_an_only_copy(tmp_path):
    write(tmp_path, consolidated({".zgroup": ZGROUP, "a/.zgroup": ZGROUP}))
    (tmp_path / "a/up").symlink_to("..")
    found = read_hierarchy(tmp_path)
    assert "link_loop" in {problem.code for problem in found.problems} and not found.only_copies
