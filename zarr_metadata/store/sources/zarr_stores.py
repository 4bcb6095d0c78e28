"""zarr-python 3's stores, and others that follow its protocol, such as Icechunk's.

zarr-python is never imported. If it made the store, then it is loaded already.
"""

import sys
from collections.abc import Coroutine, Iterable
from types import SimpleNamespace
from typing import Any

from zarr_metadata.store.sources.base import METADATA_FILES, BaseSource, Remote, join
from zarr_metadata.store.sources.directory import Directory
from zarr_metadata.store.sources.errors import attempt
from zarr_metadata.store.sources.fsspec_maps import can_list


class ZarrStore(Remote):
    """`root` is the path of the group or the array that is meant."""

    workers = 16

    def __init__(self, store: Any, root: str) -> None:
        super().__init__()
        self._store, self._root = store, root
        file_system = getattr(store, "fs", None)
        self.can_list = getattr(store, "supports_listing", True) and can_list(file_system)
        # The protocol has no listing that stops early, so chunks are looked at only in a directory.
        is_local = type(store).__name__ == "LocalStore"
        self._chunks = Directory(join(str(store.root), root)) if is_local else BaseSource()
        self.is_near = is_local

    def fetch(self, key: str) -> Any:
        return attempt(f"read {key}", lambda: wait_for(self._get(join(self._root, key))))

    def list_folders(self, path: str) -> Iterable[str]:
        folder = join(self._root, path).rstrip("/")
        names: set[str] = attempt(
            f"list {path or 'the store'}", lambda: wait_for(self._list(folder))
        )
        # The protocol does not tell files from folders. Any other file looks like an empty folder,
        # though fsspec lists it as holding its own path.
        return [name for name in names if name and name not in METADATA_FILES and "/" not in name]

    def some_keys(self, path: str) -> Iterable[str]:
        return self._chunks.some_keys(path)

    def has(self, key: str) -> bool:
        return self._chunks.has(key)

    async def _get(self, key: str) -> bytes | None:
        try:
            buffer = await self._store.get(key, prototype=buffer_prototype())
        except Exception as error:
            if "invalid zarr key format" in str(error):  # Icechunk can hold no such key
                return None
            raise
        return buffer if buffer is None or isinstance(buffer, bytes) else buffer.to_bytes()

    async def _list(self, folder: str) -> set[str]:
        try:
            return {name.removesuffix("/") async for name in self._store.list_dir(folder)}
        except NotADirectoryError:
            return set()


def store_and_path(location: Any) -> tuple[Any, str] | None:
    """The store of a group, an array, a store path or an Icechunk session, or the store itself."""
    if hasattr(location, "list_dir"):
        return location, ""
    location = getattr(location, "store_path", location)
    if hasattr(store := getattr(location, "store", None), "list_dir"):
        return store, getattr(location, "path", "").strip("/")
    return None


def finished_zip_path(store: Any) -> Any:
    """The file of a `ZipStore` that is not being written, or None.

    Such a store must not be asked for a key. One that was closed would open its file again in the
    same mode, and mode "w" empties it.
    """
    # zarr-python has no public way to unwrap a store, such as `LoggingStore`, or to ask if it is open.
    while (inner := getattr(store, "_store", None)) is not None:
        store = inner
    is_zip = any(kind.__name__ == "ZipStore" for kind in type(store).__mro__)
    is_open = getattr(store, "_is_open", False)
    return store.path if is_zip and (store.read_only or not is_open) else None


def buffer_prototype() -> Any:
    if buffers := sys.modules.get("zarr.core.buffer"):
        return buffers.default_buffer_prototype()
    return SimpleNamespace(buffer=SimpleNamespace(from_bytes=bytes))


def wait_for(work: Coroutine[Any, Any, Any]) -> Any:
    """Run a coroutine on another thread, since this one may be running an event loop."""
    # A store's connections belong to the loop that first used them, which is zarr-python's.
    if zarr_loop := sys.modules.get("zarr.core.sync"):
        return zarr_loop.sync(work)
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()
