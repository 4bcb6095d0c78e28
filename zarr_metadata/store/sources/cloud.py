"""From a URL of S3, Google Cloud Storage or Azure to its bucket."""

import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from zarr_metadata.store.sources.base import RETRIES, stays_inside
from zarr_metadata.store.sources.buckets import Bucket
from zarr_metadata.store.sources.locations import AZURE_SCHEMES, Url, parse_url

_ENDPOINTS = ("endpoint_url_s3", "endpoint", "endpoint_url", "storage_endpoint", "base_url")


def bucket_of(store: Any, name: str = "", root: str = "") -> Bucket:
    """The source for one of obstore's stores."""
    if type(store).__name__ != "S3Store":
        return Bucket(store, name, root)
    from zarr_metadata.store.sources.s3 import S3Bucket  # which imports the HTTP client

    return S3Bucket(store, name, root)


def bucket_at(url: Url, anonymous: bool, options: Mapping[str, Any]) -> Bucket:
    """The store at a cloud URL, whose path is the key as it stands: "#" and "%" mean nothing."""
    import obstore.store

    settings = {"retry_config": RETRIES, **options}
    if anonymous:
        settings["skip_signature"] = True
    if url.user and not url.container:
        raise ValueError("a cloud takes credentials from storage options, not from its URL")
    if url.scheme in AZURE_SCHEMES and re.search("(^|&)sig=", url.query):
        settings |= {"sas_key": url.query, "skip_signature": False}
    elif url.query:
        raise ValueError("a cloud URL takes no query, and its key cannot hold a question mark")
    path = url.path.removeprefix("/").rstrip("/")
    if path and not stays_inside(path, "/"):
        raise ValueError('its key has a part that is empty, "." or ".."')
    _check_endpoints(_configuration(url, options))
    address = f"{url._replace(path='')}/{quote(path)}"
    return bucket_of(obstore.store.from_url(address, **settings), str(url).rstrip("/"))


def _configuration(url: Url, options: Mapping[str, Any]) -> dict[str, Any]:
    """What obstore will find in the environment and the options, by names without the cloud's."""
    cloud = "azure_" if url.scheme in AZURE_SCHEMES else "google_" if url.scheme == "gs" else "aws_"
    found = {name: value for name, value in os.environ.items() if name.startswith(cloud.upper())}
    found |= {**(options.get("config") or {}), **options}
    return {name.lower().removeprefix(cloud): value for name, value in found.items() if value}


def _check_endpoints(configuration: Mapping[str, Any]) -> None:
    """obstore panics at an endpoint that it cannot parse, and puts the key after any query."""
    for name in configuration.keys() & _ENDPOINTS:
        url = parse_url(text := str(configuration[name]))
        if not (url.is_http and url.is_well_formed) or re.search(r"[^!-~]|[?#<>]", text):
            raise ValueError(f"expected the {name} to be an http or https URL with no query")
