"""Any of obstore's stores."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from zarr_metadata import limits
from zarr_metadata.store.sources.base import SOME_KEYS, Remote, join
from zarr_metadata.store.sources.errors import attempt, reason_of
from zarr_metadata.store.sources.forks import caller_for
from zarr_metadata.store.sources.obstore_calls import exists, fetch, first_keys, list_folders
from zarr_metadata.store.sources.sizes import OVERSIZED


class Bucket(Remote):
    """`root` is the folder of the obstore store that is meant."""

    def __init__(self, store: Any, name: str = "", root: str = "") -> None:
        super().__init__(name)
        self.can_list = type(store).__name__ != "HTTPStore"
        self._root = root
        self._caller = caller_for(store)

    def fetch(self, key: str) -> Any:
        data = attempt(
            f"read {join(self.name, key)}",
            lambda: self.call(fetch, join(self._root, key), limits.DOCUMENT_BYTES),
            _explain,
        )
        return OVERSIZED if isinstance(data, int) else data

    def list_folders(self, path: str) -> Iterable[str]:
        folder = join(self._root, path).rstrip("/")
        action = f"list {join(self.name, path) or 'the store'}"
        return attempt(action, lambda: self.folders_in(folder), _explain)

    def some_keys(self, path: str) -> Iterable[str]:
        if not self.can_list:
            return ()
        folder = join(self._root, path).rstrip("/")
        action = f"list {join(self.name, path) or 'the store'}"
        keys: list[str] = attempt(
            action, lambda: self.call(first_keys, folder, SOME_KEYS), _explain
        )
        return keys

    def has(self, key: str) -> bool:
        action = f"look for {join(self.name, key)}"
        return bool(attempt(action, lambda: self.call(exists, join(self._root, key)), _explain))

    def folders_in(self, folder: str) -> list[str]:
        """The folders in a folder of the obstore store."""
        names: list[str] = self.call(list_folders, folder)
        return names

    def can_reach(self, name: str) -> bool:
        return super().can_reach(name) and not re.search(r"[\x00-\x1f\x7f]", name)  # obstore's rule

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Make one of the calls in `obstore_calls`."""
        return self._caller.call(function, *arguments)

    def close(self) -> None:
        self._caller.close()


def is_obstore(location: object) -> bool:
    return hasattr(location, "list_with_delimiter")


def _explain(error: BaseException) -> str:
    """Why a request failed, without the response's body, which may repeat the request."""
    text = str(error)
    if status := re.search(r"status code: (\d{3}[A-Za-z ]*)", text):
        code = re.search(r"<Code>(\w{1,60})</Code>", text)
        return f"the server answered {status[1].strip()}" + (f" ({code[1]})" if code else "")
    if "BadScheme" in text:
        return (
            "the endpoint is http, which is not encrypted. To allow that, set AWS_ALLOW_HTTP=true"
            ' for S3, or the storage option client_options={"allow_http": True}'
        )
    if "invalid list response" in text:
        return "the server answered with something that is no listing"
    return reason_of(error)
