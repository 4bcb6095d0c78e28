import asyncio
import os
import shutil
import zipfile

import numpy as np
import pytest
import xarray as xr
import zarr

from tests.helpers import ZGROUP, array, encoded, envelope, found, group, write, zarray, zmetadata
from zarr_metadata import limits
from zarr_metadata.policy import Policy
from zarr_metadata.store import StoreError, diff_hierarchies, read_hierarchy, read_hierarchy_async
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
    for other in mapping, contents, folder, store.as_uri():
        assert read_hierarchy(other) == hierarchy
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
        consolidated_metadata=envelope({"a": array(data_type={"name": "int16"}, attributes={})})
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
    assert hierarchy.valid and list(hierarchy.nodes) == ["", "a"]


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
            and type(hierarchy._files["zarr.json"]) is not bytes
        )


def test_nothing_there_is_never_a_pass(tmp_path):
    assert found(read_hierarchy(tmp_path)) == ["zarr.json no_node"]
    with pytest.raises(StoreError):
        read_hierarchy(tmp_path / "absent")
