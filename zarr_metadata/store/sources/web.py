"""A store behind plain HTTP, which can fetch a key but cannot list."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from zarr_metadata.store.sources.base import RETRIES, Remote, require_inside
from zarr_metadata.store.sources.errors import StoreError, attempt
from zarr_metadata.store.sources.http_client import Client, explain, status_text
from zarr_metadata.store.sources.http_options import HttpOptions
from zarr_metadata.store.sources.locations import Url


class Web(Remote):
    can_list = False

    def __init__(self, url: Url, options: Mapping[str, Any]) -> None:
        if "#" in url.path + url.query:
            raise ValueError("a server never sees what follows #. If it is in a name, write %23")
        if unknown := sorted(options.keys() - {"client_options", "retry_config"}):
            raise ValueError(f"HTTP takes no storage option {unknown[0]}")
        self._root = url._replace(path=url.path.rstrip("/"))
        self.url = str(self._root)
        retries = RETRIES | (options.get("retry_config") or {})
        self._client = Client(HttpOptions(options.get("client_options") or {}, retries))

    def get(self, key: str) -> Any:
        require_inside(key)
        action = f"read {self.url}/{key}"
        answer = attempt(action, lambda: self._client.get(self._url_of(key)), explain)
        if answer.status in (404, 410):
            return None
        if answer.status != 200:
            raise StoreError(f"cannot {action}: {status_text(answer.status)}")
        return answer.body

    def close(self) -> None:
        self._client.close()

    def _url_of(self, key: str) -> Url:
        return self._root._replace(path=f"{self._root.path}/{quote(key)}")
