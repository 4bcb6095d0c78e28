"""A store in a local directory."""

import errno
import os
import stat
from collections.abc import Hashable, Iterable
from itertools import islice
from typing import Any

from zarr_metadata import limits
from zarr_metadata.store.sources.base import (
    SOME_KEYS,
    BaseSource,
    Notice,
    require_inside,
    stays_inside,
)
from zarr_metadata.store.sources.errors import StoreError, failing_as, reason_of
from zarr_metadata.store.sources.sizes import OVERSIZED
from zarr_metadata.wording import show

_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_NO_TARGET = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)
# The most folders that a look at an array's chunks opens. Nested chunks take one for each dimension.
_SOME_FOLDERS = 12


class Directory(BaseSource):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self.root = root
        self.dead_links: set[str] = set()
        self._real_paths: dict[str, str] = {}

    def get(self, key: str) -> Any:
        path = self._path_of(key)
        try:
            return _read(path)
        except (OSError, ValueError) as error:
            if isinstance(error, FileNotFoundError) and not os.path.islink(path):
                return None
            raise StoreError(f"cannot read {path}: {reason_of(error)}") from error

    def folders(self, path: str) -> Iterable[str]:
        folder = self._path_of(path) if path else self.root
        with failing_as(f"list {folder}", OSError, ValueError), os.scandir(folder) as entries:
            names = []
            for entry in entries:
                if entry.is_symlink() and _leads_nowhere(entry):
                    self.dead_links.add(f"{path}/{entry.name}".lstrip("/"))
                elif entry.is_dir():
                    names.append(entry.name)
            return names

    def some_keys(self, path: str) -> Iterable[str]:
        folder = self._path_of(path) if path else self.root
        keys, waiting = [], [""]
        with failing_as(f"list {folder}", OSError, ValueError):
            for _ in range(_SOME_FOLDERS):
                if not waiting:
                    break
                prefix = waiting.pop()
                for entry in _some_entries(f"{folder}/{prefix}"):
                    if not entry.is_dir():
                        keys.append(prefix + entry.name)
                    elif entry.name == "c" or entry.name.isdigit():  # no other holds chunks
                        waiting.append(f"{prefix}{entry.name}/")
        return keys

    def has(self, key: str) -> bool:
        try:  # a link counts even if it is dead, as git-annex leaves a chunk that was not fetched
            return not stat.S_ISDIR(os.lstat(self._path_of(key)).st_mode)
        except (OSError, ValueError):
            return False

    def identity(self, path: str) -> Hashable:
        # `realpath` looks at every folder on the way, and a walk has seen all but the last.
        above, _, name = path.rpartition("/")
        folder, real = os.path.join(self.root, path), self._real_paths.get(above)
        if real and stays_inside(name) and os.name != "nt" and not os.path.islink(folder):
            real = os.path.join(real, name)
        else:
            real = os.path.realpath(folder)
        self._real_paths[path] = real
        return real

    def notices(self) -> list[Notice]:
        return [
            Notice("unchecked", path, "dead_link", f"{show(path, 200)}, a link to nothing")
            for path in sorted(self.dead_links, key=lambda path: (path.count("/"), path))
        ]

    def _path_of(self, key: str) -> str:
        require_inside(key, os.sep)
        return f"{self.root}/{key}"


def _read(path: str) -> Any:
    # Half the system calls of `open` and `read`, which are most of a large store's time.
    handle = os.open(path, _READ)
    try:
        status = os.fstat(handle)
        if stat.S_ISDIR(status.st_mode):
            return None
        if not stat.S_ISREG(status.st_mode):  # a pipe or a device might never end
            raise OSError("not a regular file")
        if status.st_size > limits.DOCUMENT_BYTES:
            return OVERSIZED
        data = os.read(handle, status.st_size)
        while len(data) < status.st_size and (more := os.read(handle, status.st_size)):
            data += more
        return data
    finally:
        os.close(handle)


def _some_entries(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return list(islice(entries, SOME_KEYS))


def _leads_nowhere(link: os.DirEntry[str]) -> bool:
    """Whether a link's target is absent. One that we may not look at could be a node."""
    try:
        os.stat(link)
    except OSError as error:
        if error.errno in _NO_TARGET:
            return True
        raise StoreError(f"cannot follow the link {link.path}: {reason_of(error)}") from error
    return False
