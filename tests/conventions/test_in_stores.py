"""Conventions as a read of a store checks them."""

import pytest

from tests.conventions.stores import (
    brief,
    collection,
    dataset,
    image,
    labelled,
    plate,
    read,
    under,
    without,
)
from tests.helpers import encoded, write
from zarr_metadata.store import following, read_hierarchy

BROKEN = without(image("0.5"), "1")


def test_they_are_checked_unless_turned_off():
    assert [problem.code for problem in read(BROKEN).problems] == ["missing_node"]
    assert read(BROKEN, conventions=False).valid


def test_each_store_of_a_folder():
    old = image("0.4", version="0.2")
    files = under("a.zarr", image("0.5")) | under("b.zarr", BROKEN) | under("c.zarr", old)
    a, b, c = read(files).stores.values()
    assert (a.problems, a.unchecked, b.unchecked, len(c.unchecked)) == ((), (), (), 1)
    assert brief(b.problems) == brief(read(BROKEN).problems)


def test_a_dead_link_is_no_missing_node(tmp_path):
    write(tmp_path, BROKEN)
    (tmp_path / "1").symlink_to("nowhere")
    hierarchy = read_hierarchy(tmp_path)
    assert hierarchy.valid and hierarchy.unchecked


@pytest.mark.parametrize("version", ["0.4", "0.5"])
@pytest.mark.parametrize("make", [plate, labelled, collection])
def test_plain_http_finds_what_a_listing_finds(tmp_path, http, make, version):
    write(tmp_path, make(version))
    hierarchy = read_hierarchy(http)
    assert hierarchy.valid and list(hierarchy.nodes) == list(read_hierarchy(tmp_path).nodes)
    assert list(read_hierarchy(http, conventions=False).nodes) == [""]
    assert list(read_hierarchy(http, depth=0).nodes) == [""]


def test_plain_http_finds_a_missing_level(tmp_path, http):
    write(tmp_path, without(plate("0.5"), "A/2/0/1"))
    assert [(p.loc[0], p.code) for p in read_hierarchy(http).problems] == [
        ("A/2/0/zarr.json", "missing_node")
    ]


@pytest.mark.parametrize("path", ["../x", "%2e%2e/x", "..\\x", "a/../../x"])
def test_no_path_leads_out_of_the_store(serve, path):
    root = encoded(image("0.5", datasets=[dataset(path, 1, 1)])["zarr.json"])
    url, requests = serve(lambda r: (200, root) if r.path == "/s/zarr.json" else (404, b""))
    assert list(read_hierarchy(f"{url}/s").nodes) == [""]
    assert all(r.path.startswith("/s/") and "x/" not in r.path for r in requests)


def test_a_server_that_names_nodes_without_end(serve, monkeypatch):
    monkeypatch.setattr(following, "NAMED_FOLDERS", 20)
    document = encoded(image("0.5")["zarr.json"])
    hierarchy = read_hierarchy(serve(lambda request: (200, document))[0])
    assert len(hierarchy.nodes) == 21 and "past the first 20" in hierarchy.unchecked[0]
