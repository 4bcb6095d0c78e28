"""A user's own `Source`, held to the promises of ours."""

from collections.abc import Iterable
from typing import Any

from zarr_metadata.store.sources.base import Remote
from zarr_metadata.store.sources.errors import StoreError, attempt
from zarr_metadata.store.sources.protocol import Source


class Custom(Remote):
    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source = source
        self.can_list = getattr(source, "can_list", True)
        self.workers = getattr(source, "workers", 1)

    def fetch(self, key: str) -> Any:
        data: object = attempt(f"read {key}", lambda: self._source.get(key))
        if isinstance(data, bytes | bytearray | memoryview):
            return bytes(data)
        if data is not None:
            found = type(data).__name__
            raise StoreError(f"cannot read {key}: expected bytes or None, found {found}")
        return None

    def list_folders(self, path: str) -> Iterable[str]:
        action = f"list {path or 'the store'}"
        return attempt(action, lambda: {n.removesuffix("/") for n in self._source.folders(path)})
