import os

import pytest

from tests.helpers import NAN, ZGROUP, array, encoded, envelope, group, write, zarray, zmetadata
from zarr_metadata.store import StoreError, read_hierarchy, repair_hierarchy


def v3(fill):
    bad = array(fill_value=fill, attributes={"é": 1e2})
    return {
        "zarr.json": group(consolidated_metadata=envelope({"g": group(), "g/a": bad})),
        "g/zarr.json": group(),
        "g/a/zarr.json": bad,
    }


def v2(fill):
    files = {
        ".zgroup": ZGROUP,
        "g/.zgroup": ZGROUP,
        "g/a/.zarray": zarray(dtype="<f4", fill_value=fill),
    }
    return files | {".zmetadata": zmetadata(files)}


def saved(files):
    """As an editor on Windows would save them."""
    return {
        key: b"\xef\xbb\xbf"
        + encoded(value, indent="\t", ensure_ascii=False).replace(b"\n", b"\r\n")
        for key, value in files.items()
    }


def contents(root):
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*") if p.is_file()}


@pytest.mark.parametrize("part", ["", "g", "g/a"])
@pytest.mark.parametrize(("before", "after"), [(v3(None), v3(0)), (v2(NAN), v2("NaN"))])
def test_only_what_is_wrong_changes_and_copies_stay_in_step(tmp_path, before, after, part):
    write(tmp_path, saved(before))
    for key in before:
        (tmp_path / key).chmod(0o640)
    inodes = {
        key: (tmp_path / key).stat().st_ino
        for key in before
        if key.startswith("g/") and "/a/" not in key
    }
    assert repair_hierarchy(tmp_path / part).hierarchy.valid and contents(tmp_path) == saved(before)
    assert len(repair_hierarchy(tmp_path / part, write=True).files) == 2
    assert contents(tmp_path) == saved(after) and read_hierarchy(tmp_path).valid
    assert {(tmp_path / key).stat().st_mode & 0o777 for key in before} == {0o640}
    assert inodes == {key: (tmp_path / key).stat().st_ino for key in inodes}
    assert repair_hierarchy(tmp_path / part, write=True).files == ()


def test_an_interrupted_run_loses_nothing(tmp_path, monkeypatch):
    write(tmp_path, saved(v3(None)))
    replace = os.replace

    def interrupt_at_the_root(draft, path):
        if os.path.dirname(path) == str(tmp_path):
            raise KeyboardInterrupt
        replace(draft, path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", interrupt_at_the_root)
        repair_hierarchy(tmp_path, write=True)
    assert contents(tmp_path) == saved(v3(0) | {"zarr.json": v3(None)["zarr.json"]})
    repair_hierarchy(tmp_path, write=True)
    assert contents(tmp_path) == saved(v3(0))


@pytest.mark.parametrize("null_in", ["zarr.json", "g/a/zarr.json"])
def test_a_null_fill_stays_if_the_store_has_another_value_for_it(tmp_path, null_in):
    files = saved(v3(7) | {null_in: v3(None)[null_in]})
    write(tmp_path, files)
    for store in tmp_path, tmp_path / "g/a", files:
        assert repair_hierarchy(store).files == ()


def test_a_copy_is_heard_through_a_link_to_the_node(tmp_path):
    write(tmp_path / "store", v3(7) | {"g/a/zarr.json": v3(None)["g/a/zarr.json"]})
    (tmp_path / "link").symlink_to("store/g/a")
    assert repair_hierarchy(tmp_path / "link").files == ()


def test_what_was_not_checked_is_still_told_after_repairs(tmp_path):
    write(tmp_path, v3(None))
    (tmp_path / "gone").symlink_to("nowhere")
    assert repair_hierarchy(tmp_path).hierarchy.unchecked == ('"gone", a link to nothing',)


def test_copies_are_found_through_a_link_to_the_node(tmp_path):
    write(tmp_path / "store", v3(None))
    (tmp_path / "link").symlink_to("store/g/a")
    repair_hierarchy(tmp_path / "link", write=True)
    assert read_hierarchy(tmp_path / "store").valid


def test_a_link_stays_a_link(tmp_path):
    write(tmp_path, {"real.json": array(fill_value=None)})
    (tmp_path / "zarr.json").symlink_to("real.json")
    repair_hierarchy(tmp_path, write=True)
    assert (tmp_path / "zarr.json").is_symlink() and read_hierarchy(tmp_path).valid


def test_only_local_files_are_written():
    with pytest.raises(StoreError, match="local directory"):
        repair_hierarchy(saved(v3(None)), write=True)
