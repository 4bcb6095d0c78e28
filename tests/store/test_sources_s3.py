"""S3's regions, endpoints and odd keys."""

from urllib.parse import parse_qs, quote_plus, unquote, urlsplit

import obstore.store
import pytest

from tests.helpers import encoded, group, write
from zarr_metadata.store import read_hierarchy
from zarr_metadata.store.sources import StoreError, buckets, opened

DOCUMENT = encoded(group())


def bucket_of(*keys):
    """An S3 server for the bucket `b`. Like S3, and unlike a disk, it can hold any key."""

    def answer(request):
        url = urlsplit(request.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        if "list-type" not in query:
            return (200, DOCUMENT) if unquote(url.path)[3:] in keys else (404, b"")
        prefix, page = query.get("prefix", ""), int(query.get("continuation-token", 0))
        below = [key.removeprefix(prefix) for key in keys if key.startswith(prefix)]
        folders = sorted({prefix + key.partition("/")[0] + "/" for key in below if "/" in key})
        is_encoded = "encoding-type" in query
        parts = ["<EncodingType>url</EncodingType>"] * is_encoded
        for folder in folders[page : page + 2]:
            text = quote_plus(folder) if is_encoded else folder
            parts.append(f"<CommonPrefixes><Prefix>{text}</Prefix></CommonPrefixes>")
        if folders[page + 2 :]:
            parts.append(f"<NextContinuationToken>{page + 2}</NextContinuationToken>")
        return 200, f"<ListBucketResult>{''.join(parts)}</ListBucketResult>".encode()

    return answer


@pytest.mark.parametrize("anonymous", [False, True])
@pytest.mark.parametrize("odd", ["", "..", "\x01", "a\tb", "..\\x"])
def test_an_odd_key_spoils_only_itself(serve, cloud, node_files, odd, anonymous):
    good = ["zarr.json", "-a/zarr.json", "a b+/zarr.json", "z/zarr.json"]
    url, requests = serve(bucket_of(*(f"s/{key}" for key in [*good, f"{odd}/zarr.json"])))
    with opened("s3://b/s", anonymous, cloud("s3", url)) as source:
        assert list(node_files(source)) == good
        assert [notice[:3] for notice in source.notices()] == [
            ("unchecked", odd, "unreachable_key")
        ]
    signed = {"Signature" in r.path + r.headers.get("Authorization", "") for r in requests}
    assert signed == {not anonymous}


@pytest.mark.parametrize("endpoint", ["endpoint", "AWS_ENDPOINT", "AWS_ENDPOINT_URL_S3"])
def test_our_own_listing_is_signed_as_a_real_server_wants(tmp_path, s3, monkeypatch, endpoint):
    write(
        tmp_path / "b/s #1", dict.fromkeys(["zarr.json", "a/zarr.json", "b c/zarr.json"], DOCUMENT)
    )

    def refuse(store, path):  # as for an odd key, which this server cannot hold
        raise OSError("Encountered object with invalid path")

    monkeypatch.setattr(buckets, "list_folders", refuse)
    if endpoint.isupper():
        monkeypatch.setenv("AWS_ENDPOINT", s3["endpoint"])  # so that no request can go elsewhere
        monkeypatch.setenv(endpoint, s3.pop("endpoint"))
    for location in "s3://b/s #1", obstore.store.S3Store("b", prefix="s #1", **s3):
        with opened(location, False, s3) as source:
            assert source.folders("") == ["a", "b c"]


@pytest.mark.parametrize(
    "wrong", [(301, b""), (400, b"<Error><Code>AuthorizationHeaderMalformed</Code></Error>")]
)
def test_a_buckets_region_is_found(serve, cloud, wrong):
    bucket, headers = bucket_of("zarr.json", "a/zarr.json"), {"x-amz-bucket-region": "eu-north-1"}

    def answer(request):
        is_right = "/eu-north-1/" in request.headers.get("Authorization", "")
        return bucket(request) if is_right else (*wrong, headers)

    options = cloud("s3", serve(answer)[0])
    assert list(read_hierarchy("s3://b", storage_options=options).nodes) == ["", "a"]
    for region in "eu-west-1", "evil.example/":
        headers["x-amz-bucket-region"] = region
        with pytest.raises(StoreError, match="Set AWS_REGION"):
            read_hierarchy("s3://b", storage_options=options)


def test_an_http_endpoint_is_explained(serve, cloud):
    url, requests = serve(bucket_of("zarr.json"))
    with pytest.raises(StoreError, match="AWS_ALLOW_HTTP=true"):
        read_hierarchy("s3://b", storage_options=cloud("s3", url, client_options={}))
    assert not requests


def test_a_busy_bucket_is_waited_for(serve, cloud):
    bucket = bucket_of("zarr.json")
    url, requests = serve(lambda request: (503, b"") if len(requests) < 3 else bucket(request))
    options = cloud("s3", url)
    del options["retry_config"]
    assert read_hierarchy("s3://b", storage_options=options).valid


def test_an_error_page_is_not_quoted(serve, cloud):
    url, _ = serve(lambda request: (405, b"<html>Sorry</html>"))
    with pytest.raises(StoreError, match=r"405 Method Not Allowed$"):
        read_hierarchy("s3://b", storage_options=cloud("s3", url))
