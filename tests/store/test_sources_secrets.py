"""A URL's query and password reach its server, and nothing else."""

import base64
import socket
import traceback

import pytest

from tests.helpers import encoded, group
from zarr_metadata.store import StoreError, read_hierarchy
from zarr_metadata.store.sources import opened, split_url, without_secrets

SECRET = "hunter2"
ONCE = {"retry_config": {"max_retries": 0}}


def with_secrets(url):
    return url.replace("//", f"//me:{SECRET}@") + f"/s.zarr?sig={SECRET}"


def failure(location, options=ONCE):
    """The message of a read that fails, once nothing about the error is seen to hold the secret."""
    with pytest.raises(StoreError) as caught:
        read_hierarchy(location, storage_options=options)
    error = caught.value
    assert SECRET not in "".join(traceback.format_exception(error)) + repr(error)
    if "://" in location:
        assert error.__cause__ is None and error.__context__ is None
    return str(error)


def echo(status):
    return lambda request: (status, f"<Code>Nope</Code>{request.path} {SECRET}".encode())


@pytest.mark.parametrize(
    ("location", "shown"),
    [
        ("https://me:pw@host:8/a/b.zarr?sig=1#x", "https://host:8/a/b.zarr"),
        ("https://token@host?sig=a/b@c", "https://host"),
        ("https://me:p@w@[::1]:8/a@b#token", "https://[::1]:8/a@b"),
        ("https://me:p/w@host/a", "https://..."),
        ("https://me:p?w@host/a", "https://..."),
        ("https://me:p#w@host/a", "https://..."),
        ("s3://key:pw@bucket/run#2?sig=1", "s3://bucket/run#2"),
        ("abfs://box@me.dfs.example/a?sig=1", "abfs://box@me.dfs.example/a"),
        ("az://me:pw@box/a", "az://box/a"),
        ("zip::https://me:pw@host/a?sig=1", "zip::https://host/a"),
        ("https:/me:pw@host/a?sig=1", "https:/host/a"),
        ("host/a?sig=1", "host/a"),
        ("data/a@b/what?.zarr", "data/a@b/what?.zarr"),
    ],
)
def test_a_location_without_its_secrets(location, shown):
    assert without_secrets(location) == shown


def test_a_path_that_exists_is_shown_as_it_is(tmp_path):
    (tmp_path / "a?b=c").mkdir()
    assert without_secrets(tmp_path / "a?b=c") == str(tmp_path / "a?b=c")


def test_splitting_a_url_keeps_its_secrets_with_the_folder():
    assert split_url("https://u:p@h/s/a%20b.json?k=1/2") == ("https://u:p@h/s?k=1/2", "a b.json")
    assert split_url("s3://b/r#2/a%20b.json") == ("s3://b/r#2", "a%20b.json")
    assert split_url("https://a.json?k=1/2") == ("https://a.json?k=1/2", "")


def test_the_server_gets_them(serve):
    url, requests = serve(lambda request: (200, encoded(group())))
    with opened(url.replace("//", "//me:p%40é@") + "/s/?sig=a%2Fb&x=/", False, None) as source:
        assert source.get("a/zarr.json") == encoded(group()) and source.name == f"{url}/s"
    assert requests[-1].path == "/s/a/zarr.json?sig=a%2Fb&x=/"
    assert base64.b64decode(requests[0].headers["Authorization"][6:]).decode() == "me:p@é"


def test_azure_gets_its_signature(serve, cloud):
    url, requests = serve(echo(400))
    assert "az://box/s/zarr.json" in failure(f"az://box/s?sv=1&sig={SECRET}", cloud("az", url))
    assert requests[0].path == f"/box/s/zarr.json?sv=1&sig={SECRET}"


@pytest.mark.parametrize(
    "answer",
    [
        *map(echo, (301, 400, 401, 403, 500)),
        lambda request: f"GET {request.path} HTTP/1.1\r\n\r\n".encode(),
        lambda request: f"HTTP/1.1 400 {SECRET}\r\n\r\n".encode(),
        lambda request: b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{",
        lambda request: (200, b"{}", {"Content-Encoding": "gzip"}),
        lambda request: (302, b"", {"Location": request.path}),
        lambda request: (302, b"", {"Location": f"http://[{SECRET}/?sig={SECRET}"}),
        lambda request: (302, b"", {"Location": f"file:///a?sig={SECRET}"}),
    ],
)
def test_a_servers_failure(serve, answer):
    url, _ = serve(answer)
    assert failure(with_secrets(url)).startswith(f"cannot read {url}/s.zarr/zarr.json: ")


def test_nobody_listens():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        assert "refused" in failure(with_secrets(f"http://127.0.0.1:{ours.getsockname()[1]}"))


def test_a_redirect_to_another_host_takes_no_credentials_along(serve):
    other, there = serve(echo(400))
    url, here = serve(lambda request: (307, b"", {"Location": f"{other}/x?token={SECRET}"}))
    options = {"client_options": {"default_headers": {"X-Key": SECRET}}}
    assert "400" in failure(with_secrets(url), options)
    assert here[0].headers["X-Key"] == SECRET and there[0].path == f"/x?token={SECRET}"
    assert not {"x-key", "authorization"} & {name.lower() for name in there[0].headers}


@pytest.mark.parametrize(
    "location",
    [
        f"http://me:{SECRET}/x@127.0.0.1/s",
        f"http://me:{SECRET}@[::1/s?sig={SECRET}",
        f"http://me:{SECRET}@127.0.0.1:port/s?sig={SECRET}",
        f"http://me:{SECRET}@/s?sig={SECRET}",
        f"http://me:{SECRET}@a℀b/s",
        f"://me:{SECRET}@",
        f"nothing://me:{SECRET}@host/s?sig={SECRET}",
        f"http:/me:{SECRET}@127.0.0.1/s?sig={SECRET}",
    ],
)
def test_a_malformed_url(location):
    assert failure(location).startswith("cannot open")


@pytest.mark.parametrize("scheme", ["s3", "gs", "az"])
def test_a_clouds_failure(serve, cloud, scheme):
    url, requests = serve(echo(400))
    for location in f"{scheme}://b/s?token={SECRET}", f"{scheme}://me:{SECRET}@b/s":
        assert failure(location, cloud(scheme, url)).startswith(f"cannot open {scheme}://b/s:")
    for endpoint in f"{url}?sig={SECRET}", url.replace("//", f"//me:{SECRET} @"):
        assert "with no query" in failure(f"{scheme}://b/s", cloud(scheme, endpoint))
    assert not requests
    endpoint = url.replace("//", f"//me:{SECRET}@")
    assert failure(f"{scheme}://b/s", cloud(scheme, endpoint)).endswith("400 Bad Request (Nope)")
    hangs_up = serve(lambda request: b"")[0].replace("//", f"//me:{SECRET}@")
    assert "cannot read" in failure(f"{scheme}://b/s", cloud(scheme, hangs_up))


def test_a_header_that_cannot_be_sent(serve):
    options = {"client_options": {"default_headers": {"X-Key": f"{SECRET}\n"}}}
    assert "control character" in failure(serve(echo(400))[0], options)
