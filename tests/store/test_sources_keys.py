"""A key reaches the file that it names, and nothing outside the store."""

import errno
import os
from urllib.parse import unquote

import pytest

from tests.helpers import encoded, group, write
from zarr_metadata.store import StoreError, read_hierarchy
from zarr_metadata.store.sources import local_path, opened

ODD_NAMES = ["run#2", "a b", "100%", "a%20b", "%2e%2e", "a+b&c=é", " x "]
CLIMBING = ["../zarr.json", "a/../../zarr.json", "/zarr.json", "a//zarr.json", "./zarr.json"]


@pytest.mark.parametrize("scheme", ["s3", "gs", "az"])
def test_a_cloud_path_is_the_key_as_it_stands(serve, cloud, scheme):
    url, requests = serve(lambda request: (404, b""))
    for name in ODD_NAMES:
        with opened(f"{scheme}://b/{name}", False, cloud(scheme, url)) as source:
            assert source.get(f"{name}?/zarr.json") is None
        assert unquote(requests[-1].path) == f"/b/{name}/{name}?/zarr.json"


def test_odd_names_in_a_real_bucket(tmp_path, s3):
    write(tmp_path / "b", {"run/zarr.json": b"{", "run#2/zarr.json": group()})
    write(tmp_path / "b/run#2", {f"{name}/zarr.json": group() for name in ODD_NAMES})
    hierarchy = read_hierarchy("s3://b/run#2", storage_options=s3)
    assert hierarchy.valid and sorted(hierarchy.nodes) == sorted(["", *ODD_NAMES])


@pytest.mark.parametrize("path", ["run?2", "a/../b", "a//b", "/a"])
def test_a_cloud_path_that_would_reach_another_key_is_refused(serve, cloud, path):
    url, requests = serve(lambda request: (404, b""))
    with pytest.raises(StoreError, match=r"cannot open .*its key"):
        read_hierarchy(f"s3://b/{path}", storage_options=cloud("s3", url))
    assert not requests


def test_odd_names_over_http(tmp_path, http):
    write(tmp_path / "run#2", {f"{name}?/zarr.json": name.encode() for name in ODD_NAMES})
    with opened(f"{http}/run%232/", False, None) as source:
        assert [source.get(f"{name}?/zarr.json").decode() for name in ODD_NAMES] == ODD_NAMES
    with pytest.raises(StoreError, match="write %23"):
        read_hierarchy(f"{http}/run#2")


def test_a_file_url_keeps_all_of_its_path(tmp_path):
    write(tmp_path, {"run/zarr.json": b"{", "run#2?/zarr.json": group()})
    assert read_hierarchy(f"file://{tmp_path}/run#2?").valid
    assert read_hierarchy((tmp_path / "run#2?").as_uri()).valid
    assert local_path("file://server/share/a%20b") == "//server/share/a b"
    assert local_path("FILE://localhost/share") == "/share"


@pytest.mark.parametrize("key", [*CLIMBING, "..\\zarr.json", "a\\..\\..\\zarr.json"])
def test_no_key_climbs_out_of_a_remote_store(serve, cloud, key):
    url, requests = serve(lambda request: (200, b"{}"))
    for location, options in (f"{url}/s", None), ("s3://b/s", cloud("s3", url)):
        with opened(location, False, options) as source, pytest.raises(StoreError, match="out of"):
            source.get(key)
    assert {request.path for request in requests} == {"/s/zarr.json", "/b/s/zarr.json"}


@pytest.mark.parametrize("key", CLIMBING)
def test_no_key_climbs_out_of_a_directory_or_a_view_of_one(tmp_path, key):
    fsspec = pytest.importorskip("fsspec")
    write(tmp_path, {"zarr.json": group(), "s/a/zarr.json": group()})
    with opened(tmp_path / "s", False, None) as source:
        with pytest.raises(StoreError, match="out of"):
            source.get(key)
        with pytest.raises(StoreError, match="out of"):
            source.folders("..")
    mapper = fsspec.get_mapper(str(tmp_path / "s"))
    with opened(mapper, False, None) as source, pytest.raises(StoreError, match="out of"):
        source.get(key)


def test_a_key_that_begins_with_a_slash_is_not_the_root_again(serve, cloud):
    listing = (
        b"<ListBucketResult><CommonPrefixes><Prefix>/</Prefix></CommonPrefixes></ListBucketResult>"
    )
    url, _ = serve(lambda request: (200, listing if "?" in request.path else b"{}"))
    with opened("s3://b", False, cloud("s3", url)) as source:
        assert list(source.folders("")) == []
        assert [notice.code for notice in source.notices()] == ["unreachable_key"]
    keys = dict.fromkeys(["zarr.json", "/a/zarr.json", "b//c/zarr.json"], encoded(group()))
    with opened(keys, False, None) as source:
        assert (list(source.folders("")), list(source.folders("b"))) == ([], [])
        assert [notice.key for notice in source.notices()] == ["/a/zarr.json", "b//c/zarr.json"]


def test_a_link_that_we_may_not_follow_is_an_error(tmp_path, monkeypatch):
    write(tmp_path, {"s/zarr.json": group(), "private/a/zarr.json": group()})
    (tmp_path / "s/a").symlink_to(tmp_path / "private/a")
    (tmp_path / "s/dead").symlink_to(tmp_path / "s/zarr.json/below")
    with opened(tmp_path / "s", False, None) as source:
        assert (source.folders(""), source.dead_links) == (["a"], {"dead"})
        assert source.notices() == [("unchecked", "dead", "dead_link", '"dead", a link to nothing')]
    stat = os.stat

    def refusing(path, **options):  # a real `chmod` would not stop root
        if os.fspath(path).endswith("s/a"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", refusing)
    with pytest.raises(StoreError, match="s/a: Permission denied"):
        read_hierarchy(tmp_path / "s")
