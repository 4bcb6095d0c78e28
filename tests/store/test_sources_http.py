"""Plain HTTP, as ordinary hosts serve it."""

import gzip
import time
from types import SimpleNamespace

import pytest

from tests.helpers import ZGROUP, encoded, group
from zarr_metadata import limits
from zarr_metadata.store import read_hierarchy
from zarr_metadata.store.sources import OVERSIZED, StoreError, http_client, opened, opened_file

DOCUMENT = encoded(group())


def holding(files, otherwise):
    return lambda request: files.get(request.path, (otherwise, b"<html>Sorry</html>"))


@pytest.fixture
def pauses(monkeypatch):
    """The client's pauses, which take no time but move its clock."""
    taken = []
    clock = SimpleNamespace(sleep=taken.append, monotonic=lambda: time.monotonic() + sum(taken))
    monkeypatch.setattr(http_client, "time", clock)
    return taken


@pytest.mark.parametrize("is_gzip", [False, True])
def test_chunked_and_gzip_responses(serve, monkeypatch, is_gzip):
    document = DOCUMENT + b" " * 200_000
    body = gzip.compress(document) if is_gzip else document
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:9], body[9:], b""))
    head = b"HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n"
    url, _ = serve(
        lambda request: head + b"Content-Encoding: gzip\r\n" * is_gzip + b"\r\n" + chunks
    )
    with opened(url) as source:
        monkeypatch.setattr(limits, "DOCUMENT_BYTES", len(document))
        assert source.get("a") == document
        monkeypatch.setattr(limits, "DOCUMENT_BYTES", len(document) - 1)
        assert source.get("a") == OVERSIZED


def test_a_store_that_moved_and_a_key_asked_for_once(serve):
    moved = (301, b"", {"Location": "../new/zarr.json"})
    url, requests = serve(
        holding({"/old/zarr.json": moved, "/new/zarr.json": (200, DOCUMENT)}, 404)
    )
    with opened(f"{url}/old//") as source:
        assert source.get("zarr.json") == DOCUMENT
    assert len(requests) == 2


def test_403_is_absence_in_a_v2_store_that_refuses_every_absent_key(serve):
    url, _ = serve(holding({"/.zgroup": (200, encoded(ZGROUP))}, 403))
    assert read_hierarchy(url).valid
    with opened(url) as source:
        assert (source.get("zarr.json"), source.get("a/.zarray")) == (None, None)
        [notice] = source.notices()
    assert notice.kind == "unchecked" and "refused with 403" in notice.message


@pytest.mark.parametrize(
    ("files", "otherwise"),
    [
        ({}, 403),
        ({"/.zgroup": (200, b"<html>")}, 403),
        ({"/zarr.json": (403, b""), "/.zgroup": (200, encoded(ZGROUP))}, 404),
        ({"/zarr.json": (403, b""), "/.zgroup": (200, encoded(ZGROUP))}, 401),
    ],
)
def test_403_is_otherwise_a_refusal(serve, files, otherwise):
    with pytest.raises(StoreError, match=r"zarr\.json: the server answered 403 Forbidden"):
        read_hierarchy(serve(holding(files, otherwise))[0])


@pytest.mark.parametrize("refusal", [400, 401, 403])
def test_a_file_that_is_signed_for_alone(serve, refusal):
    url, _ = serve(holding({"/a+b/my%7E(1).json?sig=1": (200, DOCUMENT)}, refusal))
    with opened_file(f"{url}/a+b/my%7E(1).json?sig=1") as (folder, name, data):
        assert (folder.name, name, data) == (f"{url}/a+b", "my~(1).json", DOCUMENT)
        assert folder.notices() == [] and folder.get(".zattrs") is None
        assert str(refusal) in folder.notices()[0].message


@pytest.mark.parametrize(("status", "reason"), [(403, "403"), (404, "it is not there")])
def test_a_named_file_that_cannot_be_had(serve, status, reason):
    url, _ = serve(holding({"/.zgroup": (200, encoded(ZGROUP))}, status))
    with pytest.raises(StoreError, match=reason), opened_file(f"{url}/zarr.json"):
        pass


@pytest.mark.parametrize("status", [200, 204, 206, 401, 405, 500, 503])
def test_no_other_answer_is_absence_and_no_page_is_quoted(serve, pauses, status):
    url, _ = serve(lambda request: (status, b"\n<!DOCTYPE html><p>Sorry"))
    with pytest.raises(StoreError, match="web page" if status == 200 else str(status)) as caught:
        read_hierarchy(url)
    assert "Sorry" not in str(caught.value) and sum(pauses) <= 20


def test_json_that_is_labelled_as_html_is_read(serve):
    url, _ = serve(lambda request: (200, DOCUMENT, {"Content-Type": "text/html"}))
    assert read_hierarchy(url).valid


@pytest.mark.parametrize("busy", [(503, b""), (429, b"", {"Retry-After": "soon"})])
def test_a_few_busy_seconds(serve, pauses, busy):
    url, requests = serve(lambda request: busy if sum(pauses) < 8 else (200, DOCUMENT))
    assert read_hierarchy(url).valid and len(requests) < 10


def test_retry_after_is_honoured_within_reason(serve, pauses):
    url, _ = serve(lambda request: (200, DOCUMENT) if pauses else (429, b"", {"Retry-After": "7"}))
    assert read_hierarchy(url).valid and pauses == [7]
    with pytest.raises(StoreError, match="503"):
        read_hierarchy(serve(lambda request: (503, b"", {"Retry-After": "3600"}))[0])
    assert pauses == [7]


def test_a_server_that_hangs_up_once(serve, pauses):
    assert read_hierarchy(serve(lambda request: (200, DOCUMENT) if pauses else b"")[0]).valid


def test_a_proxy(serve, monkeypatch):
    origin, direct = serve(lambda request: (500, b""))
    proxy, requests = serve(lambda request: (200, DOCUMENT))
    monkeypatch.setenv("http_proxy", proxy.replace("//", "//me:pw@"))
    monkeypatch.setenv("no_proxy", "")
    assert read_hierarchy(origin).valid and not direct
    assert requests[0].path == f"{origin}/zarr.json"
    assert requests[0].headers["Proxy-Authorization"] == "Basic bWU6cHc="


def test_an_option_that_http_cannot_honour_is_refused(serve):
    url, _ = serve(lambda request: (200, DOCUMENT))
    assert read_hierarchy(url, storage_options={"client_options": {"timeout": "1m 5s"}}).valid
    for options in {"region": "x"}, {"client_options": {"http2_only": True}}:
        with pytest.raises(StoreError, match="HTTP takes no"):
            read_hierarchy(url, storage_options=options)
