"""Something to check or repair: a whole store, or one file in a folder."""

import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from zarr_metadata._wording import count
from zarr_metadata.store import repair
from zarr_metadata.store.documents import FILES, file_bytes, read_alone
from zarr_metadata.store.hierarchy import Hierarchy
from zarr_metadata.store.repair import RepairedFile
from zarr_metadata.store.sources import (
    Directory,
    Location,
    Remote,
    Source,
    StoreError,
    is_url,
    local_path,
    opened,
)
from zarr_metadata.store.walk import Settings, Walk


@dataclass(frozen=True, repr=False)
class RepairedHierarchy:
    """What `repair_hierarchy` returns.

    Attributes:
        files: The files that need repairs.
        hierarchy: The reading of the store with those repairs made.
    """

    files: tuple[RepairedFile, ...]
    hierarchy: Hierarchy

    def __repr__(self) -> str:
        return f"<RepairedHierarchy: {count(len(self.files), 'file')}, {self.hierarchy!r}>"


@dataclass(frozen=True)
class Target:
    """A source, with the name and bytes of its one file if only that is meant."""

    source: Source
    root: str  # what a key's name begins with
    file: str | None = None
    data: Any = None

    def name_of(self, key: str) -> str:
        name = f"{self.root.rstrip('/')}/{key}" if self.root else "<stdin>" if key == "-" else key
        return os.path.normpath(name) if key.startswith("../") else name

    def read(self, settings: Settings) -> Hierarchy:
        if self.file is None:
            return Walk(self.source, settings).run()
        return read_alone(self.file, self.data, self.source, settings)

    def repair(self, settings: Settings, *, write: bool) -> RepairedHierarchy:
        source = None if self.file == "-" else self.source
        folder = source.root if isinstance(source, Directory) else None
        if write and folder is None:
            raise StoreError(
                f"cannot write to {self.root or 'this store'}: only files in a local directory are changed"
            )
        hierarchy = self.read(settings)
        wanted, is_in_store = hierarchy._files, folder is not None and self.file in (None, *FILES)
        if is_in_store and self.file:
            wanted = {**repair.originals(self.source, hierarchy), **wanted}
        files = list(repair.repairs_in(source, wanted, settings))
        if is_in_store:
            and_below = self.file is None or len(hierarchy.nodes) > 1
            files += repair.repairs_above(str(folder), settings, and_below=and_below, skip=wanted)
        for done, file in enumerate(files if write else ()):
            try:
                repair.write(str(folder), file)
            except StoreError as error:
                raise StoreError(
                    f"{error} ({done} of {len(files)} files were repaired: run it again for the rest)"
                ) from error
        if files:
            data = next((file.after for file in files if file.key == self.file), self.data)
            hierarchy = replace(self, source=repair.Overlay(self.source, files), data=data).read(
                settings
            )
        return RepairedHierarchy(tuple(files), hierarchy)


@contextmanager
def store_at(
    location: Location, anonymous: bool, options: Mapping[str, Any] | None
) -> Iterator[Target]:
    """The whole store at a location."""
    with opened(location, anonymous, options) as source:
        name = source.url if isinstance(source, Remote) else location
        yield Target(source, "" if isinstance(name, Mapping) else os.fspath(name))


@contextmanager
def file_or_store_at(location: str, anonymous: bool) -> Iterator[Target]:
    """One file if the location is a file other than a zip file, or is `-`. Otherwise a store."""
    if is_url(location):
        address, mark, query = location.partition("?")
        folder, _, name = address.rpartition("/")
        if name.lower().endswith(".zip"):
            raise StoreError(f"cannot read {address}: download a zip file first")
        is_file = name in FILES or name.endswith(".json")
        with store_at(folder + mark + query if is_file else location, anonymous, None) as target:
            if is_file and (data := target.source.get(name)) is None:
                raise StoreError(f"cannot read {address}: it is not there")
            yield replace(target, file=name, data=data) if is_file else target
        return
    path = local_path(location)
    is_zip = path.lower().endswith(".zip") or (os.path.isfile(path) and zipfile.is_zipfile(path))
    if is_zip or os.path.isdir(path):
        with store_at(path, anonymous, None) as target:
            yield target
    else:
        folder, name = os.path.split(path)
        yield Target(Directory(folder or "."), folder, name, file_bytes(path))
