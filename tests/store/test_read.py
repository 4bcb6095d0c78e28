import asyncio
import os
import pickle
import shutil
import tracemalloc
import zipfile

import numpy as np
import pytest
import xarray as xr
import zarr

from tests.helpers import ZGROUP, array, encoded, envelope, found, group, write, zarray, zmetadata
from zarr_metadata import limits
from zarr_metadata.policy import Policy
from zarr_metadata.store import (
    StoreError,
    diff_hierarchies,
    read_hierarchy,
    read_hierarchy_async,
    repair_hierarchy,
    walk,
)
from zarr_metadata.v2.definition import CORE_V2_CONTEXT

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")

PATHS = ["", "g", "g/h", "g/h/b é", "t", "x"]


@pytest.fixture(params=[2, 3])
def store(request, tmp_path):
    path = tmp_path / "bucket" / "data.zarr"
    xr.Dataset({"t": ("x", np.arange(4.0))}, {"x": np.arange(4)}).to_zarr(
        path, zarr_format=request.param
    )
    zarr.open_group(path, use_consolidated=False).create_array(
        "g/h/b é", data=np.ones((2, 2)), chunks=(1, 1)
    )
    zarr.consolidate_metadata(path)
    return path


def test_a_directory_a_zip_file_and_a_mapping_agree(store, tmp_path):
    mapping = {
        p.relative_to(store).as_posix(): p.read_bytes() for p in store.rglob("*") if p.is_file()
    }
    contents = shutil.make_archive(tmp_path / "contents", "zip", store)
    folder = shutil.make_archive(tmp_path / "folder", "zip", store.parent, store.name)
    hierarchy = read_hierarchy(store)
    assert (list(hierarchy.nodes), hierarchy.problems, hierarchy.unchecked) == (PATHS, (), ())
    for other in mapping, contents, store.as_uri():
        assert read_hierarchy(other) == hierarchy
    one_down = read_hierarchy(folder)
    assert one_down.valid and one_down.nodes == hierarchy.nodes
    assert [warning.code for warning in one_down.warnings] == ["zip_outer_folder"]
    assert asyncio.run(read_hierarchy_async(store)) == hierarchy


def test_an_arrays_folder_is_never_looked_into(store, monkeypatch):
    listed, scandir = [], os.scandir
    monkeypatch.setattr(
        os, "scandir", lambda path: listed.append(os.path.relpath(path, store)) or scandir(path)
    )
    read_hierarchy(store)
    assert listed == [".", "g", "g/h"]


def test_a_depth_limit_is_not_staleness(store):
    hierarchy = read_hierarchy(store, depth=1)
    assert (list(hierarchy.nodes), hierarchy.valid) == (["", "g", "t", "x"], True)
    assert hierarchy.unchecked == ("nodes below depth 1",)


def test_stale_consolidated_metadata(store):
    before = read_hierarchy(store)
    root = zarr.open_group(store, use_consolidated=False)
    root["t"].resize((5,))
    root.create_group("new")
    shutil.rmtree(store / "x")
    after = read_hierarchy(store)
    stale = {p.code: p for p in after.problems}
    assert (
        sorted(stale) == ["extra_entry", "missing_entry", "stale_entry"]
        and len(after.problems) == 3
    )
    assert (
        stale["stale_entry"].loc[-2:] == ("shape", 0)
        and "expected 5" in stale["stale_entry"].message
    )
    assert [str(d) for d in diff_hierarchies(before, after)] == [
        "/new: only in the second",
        "/t: shape[0]: 4 -> 5",
        "/x: only in the first",
    ]


def test_a_copy_spelled_differently_is_not_stale():
    root = group(
        consolidated_metadata=envelope({"a": array(chunk_key_encoding="default", attributes={})})
    )
    assert read_hierarchy({"zarr.json": root, "a/zarr.json": array()}).valid


def test_plain_http_follows_the_consolidated_metadata(store, http):
    hierarchy = read_hierarchy(f"{http}/bucket/data.zarr/")
    assert hierarchy.nodes == read_hierarchy(store).nodes and hierarchy.valid
    assert "cannot list" in hierarchy.unchecked[0]
    shutil.rmtree(store / "x")
    assert [p.code for p in read_hierarchy(f"{http}/bucket/data.zarr").problems] == ["extra_entry"]


def test_a_refused_read_is_an_error(tmp_path, http):
    write(tmp_path, {"zarr.json": group(consolidated_metadata=envelope({"secret": group()}))})
    with pytest.raises(StoreError, match=r"secret/zarr\.json"):
        read_hierarchy(http)


def test_entries_cannot_lead_out_of_the_store(tmp_path, http):
    write(
        tmp_path,
        {
            "s/.zgroup": ZGROUP,
            "s/.zmetadata": zmetadata({".zgroup": ZGROUP, "../secret/.zgroup": ZGROUP}),
        },
    )
    assert [p.code for p in read_hierarchy(f"{http}/s").problems] == ["bad_node_name"]


def test_s3(store, s3):
    assert read_hierarchy("s3://bucket/data.zarr", storage_options=s3) == read_hierarchy(store)
    with pytest.raises(StoreError):
        read_hierarchy("s3://bucket/data.zarr", storage_options=s3 | {"secret_access_key": "wrong"})


def test_problems_of_the_tree(tmp_path):
    files = {
        "zarr.json": group(),
        "__a/zarr.json": group(),
        "gap/b/zarr.json": array(fill_value=None),
        "old/.zarray": zarray(),
        "torn/zarr.json": b"{",
        "notes/readme.txt": b"",
    }
    assert found(read_hierarchy(write(tmp_path, files))) == [
        "__a/zarr.json bad_node_name",
        "gap/b/zarr.json.fill_value wrong_type",
        "gap/zarr.json missing_parent",
        "old/.zarray mixed_formats",
        "torn/zarr.json invalid_json",
    ]


def test_a_store_in_both_formats_says_which_was_read():
    both = {"zarr.json": group(), ".zgroup": {}}
    assert read_hierarchy(both).valid and "v2 metadata" in read_hierarchy(both).unchecked[0]
    assert found(read_hierarchy(both, CORE_V2_CONTEXT)) == [".zgroup.zarr_format missing_key"]


def test_a_policy_applies_to_every_node():
    hierarchy = read_hierarchy(
        {"zarr.json": group(), "a/zarr.json": group(x=1)}, policy=Policy(refuse_unclaimed=True)
    )
    assert found(hierarchy) == ["a/zarr.json.x unclaimed"]


def test_zip_files_as_other_tools_write_them(tmp_path):
    with zipfile.ZipFile(tmp_path / "s.zip", "w") as archive:
        for name in "s/zarr.json", "s\\a\\zarr.json", "README.txt", "__MACOSX/s/._zarr.json":
            archive.writestr(name, encoded(group()))
    hierarchy = read_hierarchy(tmp_path / "s.zip")
    assert hierarchy.valid and list(hierarchy.nodes) == [""]  # as zarr-python finds them
    assert sorted(w.code for w in hierarchy.warnings) == ["unreachable_key", "zip_outer_folder"]


def test_a_broken_node_does_not_make_its_copy_stale():
    root = group(consolidated_metadata=envelope({"a": array()}))
    hierarchy = read_hierarchy({"zarr.json": root, "a/zarr.json": array(node_type="Array")})
    assert found(hierarchy) == ["a/zarr.json.node_type not_allowed"]


def test_links(tmp_path):
    write(tmp_path, {"zarr.json": group(), "g/zarr.json": group()})
    (tmp_path / "g/back").symlink_to(tmp_path)
    (tmp_path / "itself").symlink_to("itself")
    assert found(read_hierarchy(tmp_path)) == ["g/back link_loop"]
    assert read_hierarchy(tmp_path).unchecked[0] == '"itself", a link to nothing'
    (tmp_path / "g/zarr.json").unlink()
    (tmp_path / "g/zarr.json").symlink_to("gone")
    with pytest.raises(StoreError, match=r"g/zarr\.json"):
        read_hierarchy(tmp_path)


def test_the_size_limit_holds_before_loading(tmp_path, http, monkeypatch):
    write(tmp_path, {"zarr.json": group()})
    with zipfile.ZipFile(tmp_path / "s.zip", "w") as archive:
        archive.writestr("zarr.json", encoded(group()))
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 10)
    for store in tmp_path, tmp_path / "s.zip", http:
        hierarchy = read_hierarchy(store)
        assert (
            found(hierarchy) == ["zarr.json too_large"]
            and type(hierarchy.files["zarr.json"]) is not bytes
        )


def test_nothing_there_is_never_a_pass(tmp_path):
    assert found(read_hierarchy(tmp_path)) == ["zarr.json no_node"]
    with pytest.raises(StoreError):
        read_hierarchy(tmp_path / "absent")


STRICT = Policy(refuse_unclaimed=True)


def consolidated(zarr_format, copy, node=None):
    """A store of one array, given the members in which its copy and the array itself are unusual."""
    node = copy if node is None else node
    if zarr_format == 3:
        root = group(consolidated_metadata=envelope({"a": array(**copy)}))
        return {"zarr.json": root, "a/zarr.json": array(**node)}
    entries = zmetadata({".zgroup": ZGROUP, "a/.zarray": zarray(**copy)})
    return {".zgroup": ZGROUP, ".zmetadata": entries, "a/.zarray": zarray(**node)}


@pytest.mark.parametrize(("depth", "files"), [(0, 1), (None, 2)])
@pytest.mark.parametrize(("zarr_format", "odd"), [(3, {"x": 1}), (2, {"compressor": {"id": "x"}})])
def test_entries_are_checked_once_at_any_depth(tmp_path, http, depth, files, zarr_format, odd):
    write(tmp_path, consolidated(zarr_format, odd | {"fill_value": "bad"}))
    for store in tmp_path, http:
        assert len(read_hierarchy(store, depth=depth).unclaimed_declarations) == files
        problems = read_hierarchy(store, depth=depth, policy=STRICT).problems
        assert sorted(p.code for p in problems) == ["unclaimed"] * files + ["wrong_type"] * files


@pytest.mark.parametrize("wrong", [STRICT, "v2", ["v2"], 0])
def test_what_is_no_context_or_no_policy_is_never_ignored(wrong):
    store = {".zgroup": ZGROUP}
    for read in read_hierarchy, repair_hierarchy, lambda *a: asyncio.run(read_hierarchy_async(*a)):
        with pytest.raises(TypeError, match="expected a context"):
            read(store, wrong)
    with pytest.raises(TypeError, match="expected a Policy"):
        read_hierarchy(store, policy=CORE_V2_CONTEXT if wrong is STRICT else wrong)


def diff(a, b, **options):
    return [str(d) for d in diff_hierarchies(*(read_hierarchy(s, **options) for s in (a, b)))]


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_diff_sees_a_stale_copy(zarr_format):
    one, two = {"fill_value": 1}, {"fill_value": 2}
    fresh, stale = consolidated(zarr_format, one), consolidated(zarr_format, two, one)
    plain = {k: v for k, v in fresh.items() if k != ".zmetadata"}
    plain |= {"zarr.json": group()} if zarr_format == 3 else {}
    seen = ["/a: fill_value: 1 -> 2 (by the consolidated metadata of /)"]
    assert diff(fresh, stale) == diff(plain, stale) == seen
    assert diff(plain, fresh) == diff(stale, stale) == diff(plain, fresh, depth=0) == []
    assert diff(fresh, consolidated(zarr_format, two)) == ["/a: fill_value: 1 -> 2"]
    hierarchy = read_hierarchy(stale)
    assert not list(diff_hierarchies(hierarchy, pickle.loads(pickle.dumps(hierarchy))))


def linked(root, link, to):
    files = {f"{path}zarr.json": group() for path in ("", "v1/", "v2/")}
    write(root, files | {"v1/a/zarr.json": array(), "v2/a/zarr.json": array(x=1)})
    (root / link).symlink_to(to)
    return root


@pytest.mark.parametrize("link", ["latest", "z"])  # before and after the folders that they lead to
def test_every_path_to_a_folder_is_walked(tmp_path, link):
    old, new = linked(tmp_path / "old", link, "v1"), linked(tmp_path / "new", link, "v2")
    assert diff(old, new) == [f"/{link}/a: x: nothing -> 1"]
    assert found(read_hierarchy(new, policy=STRICT)) == sorted(
        f"{path}/a/zarr.json.x unclaimed" for path in (link, "v2")
    )
    entries = {"v1": group(), "v1/a": array(), "v2": group(), "v2/a": array(x=1)}
    entries |= {link: group(), f"{link}/a": array()}
    write(new, {"zarr.json": group(consolidated_metadata=envelope(entries))})
    assert [(p.loc[3], p.code) for p in read_hierarchy(new).problems] == [
        (f"{link}/a", "stale_entry")
    ]


def test_diff_tells_loops_apart(tmp_path):
    a, b = linked(tmp_path / "a", "v1/up", ".."), linked(tmp_path / "b", "v1/up", ".")
    assert diff(a, b) == ['/v1/up: below: "a link back to /" -> "a link back to /v1"']


def test_a_farm_of_links_ends_with_a_problem(tmp_path, monkeypatch):
    monkeypatch.setattr(walk, "LINKED_REPEATS", 500)
    write(tmp_path, {"zarr.json": group(), **{f"{n}/zarr.json": group() for n in range(31)}})
    for n in range(30):
        for name in "ab":
            (tmp_path / str(n) / name).symlink_to(f"../{n + 1}")
    hierarchy = read_hierarchy(tmp_path)
    assert [p.code for p in hierarchy.problems] == ["too_large"] and len(hierarchy.nodes) < 600
    assert "not read" in diff(tmp_path, tmp_path)[0]


@pytest.mark.parametrize("path", ["..\\out", "a\\..\\..\\out", "\\out", "/out", "a\\b"])
def test_a_v2_key_with_a_backslash_or_from_the_root_is_refused(path):
    entries = zmetadata({".zgroup": ZGROUP, f"{path}/.zgroup": ZGROUP})
    problems = read_hierarchy({".zgroup": ZGROUP, ".zmetadata": entries}).problems
    assert [p.code for p in problems] == ["bad_node_name"]


@pytest.mark.parametrize("up", ["..\\", "%2e%2e/", ".%2E%2f", "%252e%252e/", "..%5c", "/"])
def test_no_spelling_of_a_way_out_is_followed(tmp_path, http, up):
    write(
        tmp_path, {"s/zarr.json": group(consolidated_metadata=envelope({up + "secret": group()}))}
    )
    hierarchy = read_hierarchy(f"{http}/s")  # the server refuses any request for "secret"
    assert "out of the store" in hierarchy.unchecked[0]
    assert "extra_entry" not in [p.code for p in hierarchy.problems]


def peak_of(function):
    tracemalloc.start()
    try:
        return function(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_deep_tree_ends_at_the_limit(tmp_path, http):
    key = "a/" * 32_000 + ".zgroup"
    write(tmp_path, {".zgroup": ZGROUP, ".zmetadata": zmetadata({".zgroup": ZGROUP, key: ZGROUP})})
    with zipfile.ZipFile(tmp_path / "s.zip", "w") as archive:
        for name in ".zgroup", key:
            archive.writestr(name, encoded(ZGROUP))
    for store in tmp_path / "s.zip", http:
        hierarchy, peak = peak_of(lambda store=store: read_hierarchy(store))
        assert found(hierarchy) == ["/".join("a" * limits.STORE_DEPTH) + " too_deep"]
        assert peak < 50 * 2**20
    at_limit = {"a/" * n + ".zgroup": ZGROUP for n in range(limits.STORE_DEPTH + 1)}
    assert read_hierarchy(at_limit).valid


@pytest.mark.parametrize("fill_value", [0, None])
def test_padding_is_not_kept(tmp_path, monkeypatch, fill_value):
    monkeypatch.setattr(walk, "KEPT_BYTES", 2**20)
    padded = b" " * 2**19 + encoded(array(fill_value=fill_value))
    write(tmp_path, {"zarr.json": group(), **{f"{n}/zarr.json": padded for n in range(40)}})
    hierarchy, peak = peak_of(lambda: read_hierarchy(tmp_path))
    assert len(hierarchy.nodes) == 41 and peak < 12 * 2**20  # the files have 20 MiB
