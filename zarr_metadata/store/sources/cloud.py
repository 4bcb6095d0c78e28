"""A store in a bucket of S3, Google Cloud Storage or Azure, read through obstore."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from zarr_metadata import limits
from zarr_metadata.store.sources.base import RETRIES, Remote, require_inside, stays_inside
from zarr_metadata.store.sources.errors import attempt, reason_of
from zarr_metadata.store.sources.forks import caller_for
from zarr_metadata.store.sources.locations import AZURE_SCHEMES, Url, parse_url
from zarr_metadata.store.sources.obstore_calls import fetch, list_folders
from zarr_metadata.store.sources.sizes import OVERSIZED

_ENDPOINTS = ("endpoint_url_s3", "endpoint", "endpoint_url", "storage_endpoint", "base_url")


class Bucket(Remote):
    """Any of obstore's stores."""

    def __init__(self, store: Any, url: str) -> None:
        self.url = url
        self._caller = caller_for(store)

    def get(self, key: str) -> Any:
        require_inside(key)
        data = self._call(f"read {self.url}/{key}", fetch, key, limits.DOCUMENT_BYTES)
        return OVERSIZED if isinstance(data, int) else data

    def folders(self, path: str) -> Iterable[str]:
        if path:
            require_inside(path)
        names = self._call(f"list {self.url}/{path}", list_folders, path)
        # A key that begins with "/" makes a folder with no name, which would be the root again.
        return [name for name in names if name]

    def close(self) -> None:
        self._caller.close()

    def _call(self, action: str, function: Any, *arguments: Any) -> Any:
        return attempt(action, lambda: self._caller.call(function, *arguments), _explain)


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
    return Bucket(obstore.store.from_url(address, **settings), str(url).rstrip("/"))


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


def _explain(error: BaseException) -> str:
    """Why a request failed, without the response's body, which may repeat the request."""
    text = str(error)
    if status := re.search(r"status code: (\d{3}[A-Za-z ]*)", text):
        code = re.search(r"<Code>(\w{1,60})</Code>", text)
        return f"the server answered {status[1].strip()}" + (f" ({code[1]})" if code else "")
    return reason_of(error)
