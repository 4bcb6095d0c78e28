"""A store behind plain HTTP, which can fetch a key but cannot list."""

import threading
import uuid
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote, unquote

from zarr_metadata.store.sources.base import NODE_FILES, RETRIES, Notice, Remote
from zarr_metadata.store.sources.errors import StoreError, attempt
from zarr_metadata.store.sources.http_client import Answer, Client, explain, status_text
from zarr_metadata.store.sources.http_options import HttpOptions
from zarr_metadata.store.sources.locations import Url
from zarr_metadata.wording import count


class Web(Remote):
    """The store at a URL, or with `is_file` the folder of the file at that URL."""

    can_list = False

    def __init__(self, url: Url, options: Mapping[str, Any], *, is_file: bool = False) -> None:
        if "#" in url.path + url.query:
            raise ValueError("a server never sees what follows #. If it is in a name, write %23")
        if unknown := sorted(options.keys() - {"client_options", "retry_config"}):
            raise ValueError(f"HTTP takes no storage option {unknown[0]}")
        folder, _, file = url.path.rpartition("/") if is_file else (url.path.rstrip("/"), "", "")
        self._root = url._replace(path=folder)
        super().__init__(str(self._root))
        retries = RETRIES | (options.get("retry_config") or {})
        self._client = Client(HttpOptions(options.get("client_options") or {}, retries))
        # A signature may cover the very spelling of the file's URL, and be good for no other.
        self._exact_urls = {unquote(file): url} if is_file else {}
        self._refusals = (400, 401, 403) if is_file and url.query else (403,)
        self._lock = threading.Lock()
        self._has_read_a_key = False
        self._status_of_no_key: int | None = None
        self._refused: dict[str, int] = {}

    def fetch(self, key: str) -> Any:
        answer = self._ask(key)
        if answer.status in (404, 410):
            return None
        if answer.status == 200 and not _is_page(answer):
            self._has_read_a_key = True
            return answer.body
        if answer.status in self._refusals and self._means_absent(key, answer.status):
            self._refused[key] = answer.status
            return None
        reason = status_text(answer.status)
        if answer.status == 200:
            reason = "the server answered with a web page, such as one for an error or a login"
        raise StoreError(f"cannot read {self.name}/{key}: {reason}")

    def charge(self, results: Callable[[], int]) -> None:
        self._client.budget.charge(results())

    def notices(self) -> list[Notice]:
        if not self._refused:
            return []
        message = (
            f"{count(len(self._refused), 'key')} that the server refused with"
            f" {self._status_of_no_key}, taken as absent since it refuses a key that cannot exist too"
        )
        return [Notice("unchecked", "", "refused_as_absent", message)]

    def close(self) -> None:
        self._client.close()

    def _ask(self, key: str) -> Answer:
        def get() -> Answer:
            url = self._root._replace(path=f"{self._root.path}/{quote(key)}")
            return self._client.get(self._exact_urls.get(key, url))

        return attempt(f"read {self.name}/{key}", get, explain)

    def _means_absent(self, key: str, status: int) -> bool:
        """Whether a refusal is this server's way to say "not found", as S3's is without listing.

        It is if another key can be read, and a key that cannot exist gets the same refusal.
        """
        if key in self._exact_urls:
            return False
        with self._lock:
            # The first key asked of a store may be the other format's, so look for one that is there.
            others = (self._ask(file) for file in (*NODE_FILES, ".zmetadata") if file != key)
            if not self._has_read_a_key:
                self._has_read_a_key |= any(a.status == 200 and not _is_page(a) for a in others)
            if self._has_read_a_key and self._status_of_no_key is None:
                self._status_of_no_key = self._ask(f"{uuid.uuid4().hex}/zarr.json").status
            return status == self._status_of_no_key


def _is_page(answer: Answer) -> bool:
    """Whether a body is markup. Its type alone does not tell, since servers mislabel JSON."""
    if not isinstance(answer.body, bytes):
        return False
    start = answer.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n")[:1]
    return start == b"<" or (start not in b"{" and "html" in answer.headers.get("content-type", ""))
