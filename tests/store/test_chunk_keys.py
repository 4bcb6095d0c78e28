"""Chunks that are named otherwise than the metadata says."""

import io
import os
import zipfile
from types import MappingProxyType

import obstore.store
import pytest
import zarr

from tests.helpers import ZGROUP, array, encoded, ext, grid, group, write, zarray
from zarr_metadata.hierarchy.chunk_keys import separator_repairs
from zarr_metadata.portability import opens_in
from zarr_metadata.store import read_hierarchy

V2, V3 = {".zarray": zarray()}, {"zarr.json": array()}
NESTED = {".zarray": zarray(dimension_separator="/")}
SCALAR = {"zarr.json": array(shape=[], chunk_grid=grid())}


def files_of(node, keys, path="a/"):
    parent = {".zgroup": ZGROUP} if ".zarray" in node else {"zarr.json": group()}
    files = {path + key: value for key, value in (node | dict.fromkeys(keys, b"x")).items()}
    files |= parent if path else {}
    return {key: value if value == b"x" else encoded(value) for key, value in files.items()}


@pytest.fixture(params=["directory", "zip", "dict", "mapping", "bucket", "local store"])
def offer(request, tmp_path):
    def offer(files):
        if request.param in ("dict", "mapping"):
            return files if request.param == "dict" else MappingProxyType(files)
        if request.param == "zip":
            with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
                for key, value in files.items():
                    archive.writestr(key, value)
            return data
        if request.param == "bucket":
            bucket = obstore.store.MemoryStore()
            for key, value in files.items():
                bucket.put(key, value)
            return bucket
        write(tmp_path, files)
        return tmp_path if request.param == "directory" else zarr.storage.LocalStore(tmp_path)

    return offer


@pytest.mark.parametrize("path", ["", "a/"])
@pytest.mark.parametrize(
    ("node", "keys", "member", "is_repairable"),
    [
        (V2, ["0/0", "1/1", ".DS_Store", "README"], "dimension_separator", True),
        (V2, ["1/1"], "dimension_separator", True),
        ({".zarray": zarray(dimension_separator=".")}, ["0/0"], "dimension_separator", False),
        (NESTED, ["0.1"], "dimension_separator", False),
        (V2, ["c/0/0"], None, False),
        (V2, ["0.0.0"], "shape", False),
        (V2, ["5/0/1", "5/0/2", "5/0/3"], "shape", False),
        (V3, ["0.0"], "chunk_key_encoding", False),
        (V3, ["0/1"], "chunk_key_encoding", False),
        (V3, ["c.1.0"], "chunk_key_encoding", False),
        (V3, ["c/0/0/0"], "shape", False),
        (V3, ["c/0"], "shape", False),
        (SCALAR, ["0"], "chunk_key_encoding", False),
    ],
)
def test_misnamed_chunks(offer, path, node, keys, member, is_repairable):
    store = offer(files_of(node, keys, path))
    hierarchy = read_hierarchy(store)
    (problem,) = hierarchy.problems
    assert (problem.code, problem.repairable) == ("misnamed_chunks", is_repairable)
    assert problem.loc == (path + min(node), *filter(None, [member]))
    assert "opens" not in hierarchy.report().opens_in.values()
    verdict = opens_in(hierarchy)["zarr-python"]
    assert verdict.outcome == "misreads"
    assert problem.loc in [reason.loc for reason in verdict.problems]
    repairs = {p: (r.loc, r.after) for p, r in separator_repairs(hierarchy).items()}
    assert repairs == ({path[:1]: (("dimension_separator",), "/")} if is_repairable else {})
    assert read_hierarchy(store, conventions=False).valid


@pytest.mark.parametrize(
    ("node", "keys"),
    [
        (V2, []),
        (V2, [".DS_Store", "README.md", "._0.0", "0.0.bak", "2024", "2024.01.15", "7/7", "old/0"]),
        (V2, ["1.1", "0/0"]),
        (V2, ["0/.zarray", "0/0"]),
        (NESTED, ["1/1"]),
        (V3, ["c/1/1", "0.0"]),
        (SCALAR, ["c"]),
        ({".zarray": zarray(shape=[], chunks=[])}, ["0"]),
        ({".zarray": zarray(shape=[0, 30])}, ["0/0"]),
        ({"zarr.json": array(chunk_key_encoding=ext("v2"))}, ["1.1"]),
        ({"zarr.json": array(chunk_key_encoding=ext("other"))}, ["0.0"]),
        ({"zarr.json": array(storage_transformers=[ext("other")])}, ["0.0"]),
        # The old names fill the look, and the right ones lie behind them.
        (
            {"zarr.json": array(chunk_grid=grid(1, 1))},
            [f"{way}{n}" for n in range(30) for way in ("1.", "2.", "c/1/")],
        ),
    ],
)
def test_no_false_alarm(offer, node, keys):
    assert read_hierarchy(offer(files_of(node, keys))).problems == ()


def test_the_look_at_a_directory_is_bounded(tmp_path, monkeypatch):
    keys = [f"{row}/{column}" for row in range(50) for column in range(50)]
    write(tmp_path, files_of({".zarray": zarray(shape=[50, 50], chunks=[1, 1])}, keys, ""))
    seen, scandir = [], os.scandir

    class Counting:
        def __init__(self, path):
            self.entries = scandir(path)

        def __enter__(self):
            return (seen.append(entry) or entry for entry in self.entries)

        def __exit__(self, *error):
            self.entries.close()

    monkeypatch.setattr(os, "scandir", Counting)
    assert not read_hierarchy(tmp_path).valid and 0 < len(seen) <= 12 * 32


def test_on_s3(tmp_path, s3):
    write(tmp_path / "bucket/s", files_of(V2, ["0/0", "1/1"]))
    (problem,) = read_hierarchy("s3://bucket/s", storage_options=s3).problems
    assert problem.loc == ("a/.zarray", "dimension_separator")


@pytest.mark.parametrize("status", [200, 403])
def test_a_bucket_gets_one_list_request_and_may_refuse_it(serve, cloud, status):
    stamp = "<LastModified>2020-01-01T00:00:00Z</LastModified><Size>1</Size>"
    keys = "".join(f"<Contents><Key>s/c/0/{n}</Key>{stamp}</Contents>" for n in range(1000))
    page = f"<ListBucketResult>{keys}<NextContinuationToken>on</NextContinuationToken></ListBucketResult>"

    def answer(request):
        if "list-type" in request.path:
            return status, page.encode()
        return (200, encoded(array())) if request.path.endswith("zarr.json") else (404, b"")

    url, requests = serve(answer)
    hierarchy = read_hierarchy("s3://bucket/s", storage_options=cloud("s3", url))
    assert hierarchy.valid and len(hierarchy.unchecked) == (status == 403)
    assert sum("list-type" in request.path for request in requests) == 1
