import os
import signal
import struct
import subprocess
import sys
from types import MappingProxyType

import pytest

from tests.helpers import NAN, ZGROUP, array, encoded, envelope, group, write, zarray, zmetadata
from zarr_metadata import limits
from zarr_metadata.json_values.text import Text
from zarr_metadata.store import StoreError, drafts, read_hierarchy, repair_hierarchy, repairing


def v3(fill):
    bad = array(data_type="float32", fill_value=fill, attributes={"é": 1e2})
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
@pytest.mark.parametrize(("before", "after"), [(v3(NAN), v3("NaN")), (v2(NAN), v2("NaN"))])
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
    write(tmp_path, saved(v3(NAN)))
    replace = os.replace

    def interrupt_at_the_root(draft, path):
        if os.path.dirname(path) == str(tmp_path):
            raise KeyboardInterrupt
        replace(draft, path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", interrupt_at_the_root)
        repair_hierarchy(tmp_path, write=True)
    assert contents(tmp_path) == saved(v3("NaN") | {"zarr.json": v3(NAN)["zarr.json"]})
    repair_hierarchy(tmp_path, write=True)
    assert contents(tmp_path) == saved(v3("NaN"))


@pytest.mark.parametrize("null_in", ["zarr.json", "g/a/zarr.json"])
@pytest.mark.parametrize(
    ("other", "chosen", "count"), [(7, 0, 0), (-0.0, 0, 0), (7.0, 7, 1), ("NaN", NAN, 1)]
)
def test_a_chosen_fill_never_contradicts_the_store(tmp_path, null_in, other, chosen, count):
    files = saved(v3(other) | {null_in: v3(None)[null_in]})
    write(tmp_path / "store", files)
    (tmp_path / "link").symlink_to("store/g/a")
    for store in tmp_path / "store", tmp_path / "store/g/a", tmp_path / "link", files:
        assert len(repair_hierarchy(store, null_fill=chosen).files) == count


def test_a_copy_under_a_links_name_is_heard(tmp_path):
    root = group(consolidated_metadata=envelope({"latest": array(fill_value=7)}))
    write(tmp_path, {"zarr.json": root, "a/zarr.json": array(fill_value=None)})
    (tmp_path / "latest").symlink_to("a")
    assert repair_hierarchy(tmp_path, null_fill=0).files == ()


@pytest.mark.parametrize("part", ["", "g/a"])
def test_a_null_fill_changes_only_when_asked(tmp_path, part):
    write(tmp_path, saved(v3(None)))
    assert repair_hierarchy(tmp_path / part, write=True).files == ()
    repair_hierarchy(tmp_path / part, write=True, null_fill=-1)
    assert contents(tmp_path) == saved(v3(-1))
    with pytest.raises(ValueError, match="JSON"):
        repair_hierarchy(tmp_path, null_fill={1})


def test_what_was_not_checked_is_still_told_after_repairs(tmp_path):
    write(tmp_path, v3(NAN))
    (tmp_path / "gone").symlink_to("nowhere")
    assert repair_hierarchy(tmp_path).hierarchy.unchecked == ('"gone", a link to nothing',)


def test_copies_are_found_through_a_link_to_the_node(tmp_path):
    write(tmp_path / "store", v3(NAN))
    (tmp_path / "link").symlink_to("store/g/a")
    repair_hierarchy(tmp_path / "link", write=True)
    assert read_hierarchy(tmp_path / "store").valid


def test_a_link_stays_a_link(tmp_path):
    write(tmp_path, {"real.json": array(dimension_names=None)})
    (tmp_path / "zarr.json").symlink_to("real.json")
    repair_hierarchy(tmp_path, write=True)
    assert (tmp_path / "zarr.json").is_symlink() and read_hierarchy(tmp_path).valid


def test_a_mapping_is_written_unless_it_is_read_only():
    files = saved(v3(NAN))
    with pytest.raises(StoreError, match="mutable mapping"):
        repair_hierarchy(MappingProxyType(files), write=True)
    repair_hierarchy(files, write=True)
    assert files == saved(v3("NaN"))


def refused(store, root, why):
    """Check that a write is refused, and that it changes nothing under `root`."""
    before = contents(root)
    with pytest.raises(StoreError, match=why):
        repair_hierarchy(store, write=True)
    assert contents(root) == before


@pytest.mark.parametrize("last", [b"}", b', "x": 1}'])
def test_nothing_is_written_unless_every_new_text_reads_back(tmp_path, monkeypatch, last):
    write(tmp_path, saved(v3(NAN)))
    edited = Text.edited

    def spoil_the_root(text, edits):
        data = edited(text, edits)
        return data[:-1] + (b"," + last if last == b"}" else last) if b"inline" in data else data

    monkeypatch.setattr(Text, "edited", spoil_the_root)
    refused(tmp_path, tmp_path, "does not read back")


@pytest.mark.parametrize("blob", ["blob", "s/.git/annex/objects/blob", "s-2/zarr.json"])
def test_a_link_to_a_file_outside_the_store_is_not_written_through(tmp_path, blob):
    files = saved(v3(NAN))
    write(tmp_path, {blob: files.pop("zarr.json")})
    (write(tmp_path / "s", files) / "zarr.json").symlink_to(tmp_path / blob)
    for part in "s", "s/g/a":
        refused(tmp_path / part, tmp_path, "leads out of the store")


@pytest.mark.parametrize("part", ["s", "s/theirs", "s/theirs/a"])
def test_a_link_into_another_store_is_not_written_through(tmp_path, part):
    write(tmp_path / "other", v3(NAN))
    (write(tmp_path / "s", v3(NAN)) / "theirs").symlink_to("../other/g")
    refused(tmp_path / part, tmp_path, "leads out of the store")


def test_a_file_with_two_paths_in_the_store_is_written_once(tmp_path):
    write(tmp_path, v3(NAN) | {"zarr.json": group()})
    (tmp_path / "latest").symlink_to("g")
    assert len(repair_hierarchy(tmp_path, write=True).files) == 2
    assert read_hierarchy(tmp_path).valid


def test_a_hard_link_elsewhere_keeps_the_old_bytes(tmp_path):
    files = saved(v3(NAN))
    (tmp_path / "snapshot").hardlink_to(write(tmp_path / "s", files) / "zarr.json")
    repair_hierarchy(tmp_path / "s", write=True)
    assert contents(tmp_path / "s") == saved(v3("NaN"))
    assert (tmp_path / "snapshot").read_bytes() == files["zarr.json"]


@pytest.mark.parametrize(
    ("owner", "name", "fill"), [(repairing, "write_plan", NAN), (os, "fsync", "NaN")]
)
def test_a_file_that_changed_is_left_alone(tmp_path, monkeypatch, owner, name, fill):
    write(tmp_path, saved(v3(NAN)))
    theirs, step = {"zarr.json": saved(v3(NAN))["zarr.json"] + b" "}, getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: write(tmp_path, theirs) and step(*args))
    with pytest.raises(StoreError, match="changed since it was read"):
        repair_hierarchy(tmp_path, write=True)
    assert contents(tmp_path) == saved(v3(fill)) | theirs


def acl(user):
    """A POSIX ACL, as Linux stores it, by which one more user may read and the group may not."""
    entries = (1, 6, -1), (2, 4, user), (4, 0, -1), (16, 4, -1), (32, 0, -1)
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def access(path):
    status = path.stat()
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return status.st_mode, status.st_uid, status.st_gid, attributes


def test_access_stays_as_it_was(tmp_path):
    write(tmp_path, v3(NAN))
    files = with_acl, without = tmp_path / "g/a/zarr.json", tmp_path / "zarr.json"
    without.chmod(0o640)
    try:
        os.setxattr(with_acl, "user.origin", b"lab")
        os.setxattr(with_acl, "system.posix_acl_access", acl(1234))
        for file in files:
            os.setxattr(file.parent, "system.posix_acl_default", acl(4321))
    except (AttributeError, OSError):
        pytest.skip("needs ACLs and extended attributes")
    if os.getuid() == 0:
        os.chown(without, 55, 66)
    before = [access(file) for file in files]
    assert len(repair_hierarchy(tmp_path, write=True).files) == 2
    assert [access(file) for file in files] == before


def test_a_file_whose_access_cannot_be_kept_is_not_replaced(tmp_path, monkeypatch):
    def refuse(*args):
        raise PermissionError("not permitted")

    write(tmp_path, v3(NAN))
    monkeypatch.setattr(drafts, "_attributes", lambda p: {} if p.endswith(".draft") else {"a": b""})
    monkeypatch.setattr(os, "setxattr", refuse, raising=False)
    refused(tmp_path, tmp_path, "not permitted")


@pytest.mark.parametrize("is_mended_by_hand", [False, True])
def test_only_a_dead_runs_draft_is_cleared_away(tmp_path, is_mended_by_hand):
    others = {"g/a/.repair-settings": b"mine", "g/a/.zarr-metadata.draft.txt": b"mine"}
    write(tmp_path, saved(v3(NAN)) | others)
    script = (
        "import os, sys; from zarr_metadata.store import repair_hierarchy\n"
        "os.replace = lambda *paths: (print(flush=True), sys.stdin.read())\n"
        "repair_hierarchy(sys.argv[1], write=True)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) as live:
        live.stdout.readline()
        refused(tmp_path, tmp_path, "another run")
        live.send_signal(signal.SIGKILL)
    assert (tmp_path / "g/a" / drafts.NAME).exists()
    old_draft = {"g/a/.repair-k2x_9abc": saved(v3("NaN"))["g/a/zarr.json"][:50]}
    write(tmp_path, saved(v3("NaN")) if is_mended_by_hand else old_draft)
    repair_hierarchy(tmp_path, write=True)
    assert contents(tmp_path) == saved(v3("NaN")) | others


def test_a_plan_has_a_size_limit(monkeypatch):
    files = saved(v3(NAN))
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", len(files["zarr.json"]))
    with pytest.raises(StoreError, match="name a part"):
        repair_hierarchy(files)
