"""fsspec's mapping of a folder. Going through its keys would list every chunk."""

from collections.abc import Iterable
from typing import Any

from zarr_metadata.store.sources.base import Remote, join
from zarr_metadata.store.sources.errors import attempt


def is_fsspec_map(location: object) -> bool:
    return hasattr(getattr(location, "fs", None), "ls") and hasattr(location, "root")


def can_list(file_system: object) -> bool:
    """fsspec "lists" plain HTTP by reading the links of a page, if there is one."""
    return "http" not in getattr(file_system, "protocol", ())


class FsspecMap(Remote):
    workers = 1  # not every file system of fsspec's may be used from several threads

    def __init__(self, mapping: Any) -> None:
        super().__init__()
        self._mapping = mapping
        self.can_list = can_list(mapping.fs)

    def fetch(self, key: str) -> Any:
        return attempt(f"read {key}", lambda: self._mapping.get(key))

    def list_folders(self, path: str) -> Iterable[str]:
        folder = join(self._mapping.root.rstrip("/"), path).rstrip("/")
        return attempt(f"list {path or 'the store'}", lambda: self._folders_in(folder))

    def _folders_in(self, folder: str) -> set[str]:
        file_system, names = self._mapping.fs, set()
        try:
            entries = file_system.ls(folder or self._mapping.root, detail=True)
        except FileNotFoundError:
            return set()
        for entry in entries:
            path = entry["name"].rstrip("/")
            is_folder = entry["type"] == "directory" or (
                entry.get("islink") and file_system.isdir(path)
            )
            if is_folder and path != folder:
                names.add(path.rpartition("/")[2])
        return names
