"""The places that a hierarchy is read from: a directory, a zip file, a mapping or a URL."""

import os
import stat
import zipfile
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from typing import Any, TypeAlias
from urllib.parse import urlsplit

from zarr_metadata import limits
from zarr_metadata.json_values.parse import TOO_LARGE
from zarr_metadata.json_values.views import Written
from zarr_metadata.problems import MetadataValidationError
from zarr_metadata.store.sources.locations import is_url as is_url
from zarr_metadata.store.sources.locations import local_path as local_path
from zarr_metadata.store.sources.locations import split_url as split_url
from zarr_metadata.store.sources.locations import without_secrets as without_secrets

Location: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]

_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
NODE_FILES = ("zarr.json", ".zarray", ".zgroup")


class StoreError(OSError):
    """A store could not be opened, listed, read or written."""


class _Oversized(Written):
    """Stands for a file that is too large to load. Reading it gives that problem."""

    @property
    def _tree(self) -> Any:
        raise MetadataValidationError([TOO_LARGE])


OVERSIZED = _Oversized()


@contextmanager
def failing_as(action: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn these errors into a `StoreError` that says what was being done."""
    try:
        yield
    except StoreError:
        raise
    except errors as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0] or repr(error)
        raise StoreError(f"cannot {action}: {reason}") from error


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


class Directory(Source):
    def __init__(self, root: str) -> None:
        self.root = root
        self.dead_links: set[str] = set()

    def get(self, key: str) -> Any:
        path = f"{self.root}/{key}"
        try:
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
        except OSError as error:
            if isinstance(error, FileNotFoundError) and not os.path.islink(path):
                return None
            raise StoreError(f"cannot read {path}: {error.strerror or error}") from error

    def folders(self, path: str) -> Iterable[str]:
        folder = os.path.join(self.root, path)
        with failing_as(f"list {folder}", OSError), os.scandir(folder) as entries:
            names = []
            for entry in entries:
                if entry.is_symlink() and not os.path.exists(entry):
                    self.dead_links.add(f"{path}/{entry.name}".lstrip("/"))
                elif entry.is_dir():
                    names.append(entry.name)
            return names

    def identity(self, path: str) -> Hashable:
        return os.path.realpath(os.path.join(self.root, path))


class Keys(Source):
    """A source whose keys are all known."""

    def __init__(self, keys: Iterable[str], get: Callable[[str], Any]) -> None:
        self._keys = keys
        self._get = get

    def get(self, key: str) -> Any:
        with failing_as(f"read {key}", Exception):
            return self._get(key)

    @cached_property
    def _folders(self) -> dict[str, set[str]]:
        folders: dict[str, set[str]] = {}
        with failing_as("list the store", Exception):
            for path, _, file in (key.rpartition("/") for key in self._keys):
                while path and file in NODE_FILES:
                    path, _, name = path.rpartition("/")
                    folders.setdefault(path, set()).add(name)
        return folders

    def folders(self, path: str) -> Iterable[str]:
        return self._folders.get(path, ())


def _mapped(store: Mapping[str, Any], key: str) -> Any:
    value: Any = store.get(key)
    return value.to_bytes() if hasattr(value, "as_numpy_array") else value  # zarr-python's buffers


def _zipped(archive: zipfile.ZipFile) -> Keys:
    # Some tools on Windows write backslashes.
    members = {m.filename.replace("\\", "/").lstrip("/"): m for m in archive.infolist()}
    # Zipping a store's folder, and not its contents, puts everything under the folder's name.
    tops = {name.partition("/")[0] for name in members if name.rpartition("/")[2] in NODE_FILES}
    prefix = f"{min(tops)}/" if len(tops) == 1 and min(tops) not in NODE_FILES else ""

    def get(key: str) -> Any:
        member = members.get(prefix + key)
        if member is None or member.file_size > limits.DOCUMENT_BYTES:
            return member and OVERSIZED
        with archive.open(member) as file:
            return file.read(member.file_size + 1)  # whatever it would inflate to

    return Keys([name.removeprefix(prefix) for name in members if name.startswith(prefix)], get)


class Remote(Source):
    workers = 64

    def __init__(self, url: str, anonymous: bool, options: Mapping[str, Any]) -> None:
        try:
            import obstore.store
        except ImportError:
            raise StoreError(
                "cannot read a URL without obstore: install the `remote` extra"
            ) from None
        self.url = url.partition("?")[0].rstrip("/")  # a query may be a secret
        self.can_list = urlsplit(url).scheme not in ("http", "https")
        settings: dict[str, Any] = {
            "retry_config": {"max_retries": 3, "retry_timeout": timedelta(seconds=30)},
            **options,
        }
        with failing_as(f"open {self.url}", Exception):
            if self.can_list:
                settings |= {"skip_signature": True} if anonymous else {}
                self._store = obstore.store.from_url(url, **settings)
            else:  # never taken for a cloud's own address, which would look for credentials
                settings["client_options"] = {
                    "allow_http": True,
                    **settings.get("client_options", {}),
                }
                self._store = obstore.store.HTTPStore.from_url(url, **settings)

    def get(self, key: str) -> Any:
        with failing_as(f"read {self.url}/{key}", Exception):
            try:
                result = self._store.get(key)
            except FileNotFoundError:
                return None
            return (
                OVERSIZED if result.meta["size"] > limits.DOCUMENT_BYTES else bytes(result.bytes())
            )

    def folders(self, path: str) -> Iterable[str]:
        with failing_as(f"list {self.url}/{path}", Exception):
            prefixes = self._store.list_with_delimiter(path or None)["common_prefixes"]
        return [prefix.rpartition("/")[2] for prefix in prefixes]


@contextmanager
def opened(
    location: Location, anonymous: bool, options: Mapping[str, Any] | None
) -> Iterator[Source]:
    """The source at a location."""
    if isinstance(location, Mapping):
        yield Keys(location, lambda key: _mapped(location, key))
    elif is_url(location):
        with failing_as(f"open {location}", ValueError):
            source = Remote(str(location), anonymous, options or {})
        yield source
    elif os.path.isdir(path := local_path(location)):
        yield Directory(path)
    else:
        with failing_as(f"open {path} as a directory or a zip file", Exception):
            archive = zipfile.ZipFile(path)
        with archive:
            yield _zipped(archive)
