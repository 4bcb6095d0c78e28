"""What every open source does, and how it tells what it noticed."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Literal, NamedTuple

from zarr_metadata.store.sources.errors import StoreError
from zarr_metadata.wording import show

NODE_FILES = ("zarr.json", ".zarray", ".zgroup")
METADATA_FILES = (*NODE_FILES, ".zattrs", ".zmetadata")
# The most names that a look at an array's chunks takes from one listing.
SOME_KEYS = 32
# How long a busy server is waited for, as obstore's `retry_config`.
RETRIES: dict[str, Any] = {
    "max_retries": 12,
    "retry_timeout": timedelta(seconds=20),
    "backoff": {
        "init_backoff": timedelta(seconds=0.5),
        "max_backoff": timedelta(seconds=4),
        "base": 2,
    },
}


class Notice(NamedTuple):
    """Something that a source noticed, for the walk to put in its report.

    Attributes:
        kind: Which list of the report it belongs in.
        key: The key or folder that it is about, or "" for the whole store.
        code: Its stable name.
        message: For "unchecked", what was not checked. Otherwise what was expected and found.
    """

    kind: Literal["problem", "warning", "unchecked"]
    key: str
    code: str
    message: str


class BaseSource:
    """Keys with their bytes. A key that is not there is None; any other failure is a `StoreError`."""

    name = ""  # the location without its secrets, if it has one
    can_list = True
    is_near = True  # whether asking for a key costs no request
    workers = 1
    dead_links: Collection[str] = ()  # each may have been a node

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.noticed: set[Notice] = set()

    def get(self, key: str) -> Any:
        """A key's bytes, or parsed JSON from a mapping, or an `Oversized` in their place."""
        raise NotImplementedError

    def peek(self, key: str) -> Any:
        """Like `get`, for a key that is likely to be asked for again."""
        return self.get(key)

    def folders(self, path: str) -> Iterable[str]:
        """The names of the folders directly in a folder."""
        raise NotImplementedError

    def some_keys(self, path: str) -> Iterable[str]:
        """A few of the keys below a folder, from that folder. Empty if that cannot be cheap."""
        return ()

    def has(self, key: str) -> bool:
        """Whether a key is known to be there, without reading it. It goes with `some_keys`."""
        return False

    def identity(self, path: str) -> Hashable:
        """The same for two paths exactly when a link makes them one folder."""
        return path

    def charge(self, results: Callable[[], int]) -> None:
        """Be offered the count of a folder's entries, declarations and problems, which take memory."""

    @contextmanager
    def map_on_workers(self) -> Iterator[Callable[..., Iterator[Any]]]:
        """A `map` that makes as many calls at once as this source gains from."""
        if self.workers == 1:
            yield map
            return
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(self.workers)
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)

    def notices(self) -> list[Notice]:
        """What it has noticed so far. Ask once the reading is done."""
        return sorted(self.noticed)

    def close(self) -> None:
        """Let go of any files and connections."""


class Remote(BaseSource):
    """A source that may be on another machine, so that each request counts."""

    is_near = False
    workers = 64

    def __init__(self, name: str = "") -> None:
        super().__init__(name)
        self._peeked: dict[str, Any] = {}

    def fetch(self, key: str) -> Any:
        """Ask for a key that is known to lie inside the store."""
        raise NotImplementedError

    def list_folders(self, path: str) -> Iterable[str]:
        """Ask for the folders in a folder that is known to lie inside the store."""
        raise NotImplementedError

    def get(self, key: str) -> Any:
        require_inside(key)
        try:
            return self._peeked.pop(key)
        except KeyError:
            pass
        return self.fetch(key)

    def peek(self, key: str) -> Any:
        data = self._peeked[key] = self.get(key)
        return data

    def folders(self, path: str) -> Iterable[str]:
        if path:
            require_inside(path)
        names = []
        for name in self.list_folders(path):
            if self.can_reach(name):
                names.append(name)
            else:
                folder = join(path, name)
                message = f"keys below {show(folder + '/', 200)}, which no path can reach"
                self.noticed.add(Notice("unchecked", folder, "unreachable_key", message))
        return names

    def can_reach(self, name: str) -> bool:
        """Whether a listed name can be asked for. An empty one would be its own folder again."""
        return "/" not in name and stays_inside(name)


def join(path: str, name: str) -> str:
    return f"{path}/{name}" if path else name


def stays_inside(key: str, separator: str = "\\") -> bool:
    """Whether a key can only name something inside its store.

    Some servers, like Windows, take a backslash for a slash, so by default it separates names too.
    """
    path = f"/{key.replace(separator, '/')}/"
    return not ("//" in path or "/./" in path or "/../" in path)


def require_inside(key: str, separator: str = "\\") -> None:
    if not stays_inside(key, separator):
        raise StoreError(f"cannot read {show(key, 200)}: it could lead out of the store")
