"""What every source does."""

from collections.abc import Collection, Hashable, Iterable
from datetime import timedelta
from typing import Any

from zarr_metadata.store.sources.errors import StoreError
from zarr_metadata.wording import show

NODE_FILES = ("zarr.json", ".zarray", ".zgroup")
# How long a busy server is waited for, as obstore's `retry_config`.
RETRIES: dict[str, Any] = {"max_retries": 10, "retry_timeout": timedelta(seconds=15)}


class Source:
    """Keys with their bytes. A key that is not there is None; any other failure is a `StoreError`."""

    can_list = True
    workers = 1
    dead_links: Collection[str] = ()  # each may have been a node

    def get(self, key: str) -> Any:
        raise NotImplementedError

    def folders(self, path: str) -> Iterable[str]:
        """The names of the folders directly in a folder."""
        raise NotImplementedError

    def identity(self, path: str) -> Hashable:
        """The same for two paths exactly when a link makes them one folder."""
        return path

    def close(self) -> None:
        """Let go of any files and connections."""


class Remote(Source):
    """A source on another machine."""

    workers = 64
    url: str  # without its secrets


def stays_inside(key: str, separator: str = "\\") -> bool:
    """Whether a key can only name something inside its store.

    Some servers, like Windows, take a backslash for a slash, so by default it separates names too.
    """
    return {"", ".", ".."}.isdisjoint(key.replace(separator, "/").split("/"))


def require_inside(key: str, separator: str = "\\") -> None:
    if not stays_inside(key, separator):
        raise StoreError(f"cannot read {show(key, 200)}: it could lead out of the store")
