"""Something to check or repair: a whole store, or one file in a folder."""

import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from zarr_metadata.store import repair
from zarr_metadata.store.documents import FILES, file_bytes, read_alone
from zarr_metadata.store.folder import depth_of
from zarr_metadata.store.hierarchy import Hierarchy
from zarr_metadata.store.plan import write_plan
from zarr_metadata.store.repair import Candidate, RepairedFile
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import (
    Directory,
    Location,
    Remote,
    Source,
    StoreError,
    is_url,
    local_path,
    opened,
    split_url,
    without_secrets,
)
from zarr_metadata.store.walk import Walk
from zarr_metadata.wording import count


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

    def bytes_of(self, hierarchy: Hierarchy, key: str) -> Any:
        """A file that was read for the hierarchy. If its bytes were not kept, it is fetched again."""
        data = hierarchy._files.get(key)
        return self.source.get(key) if data is None else data

    def read(self, settings: Settings, files: Sequence[RepairedFile] = ()) -> Hierarchy:
        """The reading of the target, as it would be with these files repaired."""
        new = {file.key: file.after for file in files}
        if self.file is None:
            return Walk(self.source, settings, new).run()
        data = new.get(self.file, self.data)
        return read_alone(
            self.file, data, lambda key: new.get(key) or self.source.get(key), settings
        )

    def repair(self, settings: Settings, *, write: bool, null_fill: Any) -> RepairedHierarchy:
        if write and (self.file == "-" or not isinstance(self.source, Directory)):
            where = "<stdin>" if self.file == "-" else self.root or "this store"
            raise StoreError(
                f"cannot write to {where}: only files in a local directory are changed"
            )
        hierarchy = self.read(settings)
        files = repair.repaired_files(self._candidates(hierarchy), settings, null_fill)
        if write and isinstance(self.source, Directory):
            paths = hierarchy.nodes if self.file is None else [""]
            write_plan(self.source.root, [file._planned for file in files], paths)
        if not files:
            return RepairedHierarchy((), hierarchy)
        after = self.read(settings, files)
        # Problems are placed in the new text, which a dry run could not fetch again.
        new = {file.key: file.after for file in files if file.key in after._files}
        return RepairedHierarchy(tuple(files), replace(after, _files={**after._files, **new}))

    def _candidates(self, hierarchy: Hierarchy) -> Iterator[Candidate]:
        """The files that may need repairs: nodes before the groups that have their copies."""
        source = self.source if self.file in (None, *FILES) else None
        keys = dict.fromkeys(hierarchy._files)
        if isinstance(source, Directory) and self.file:
            keys = dict.fromkeys(repair.keys_of_originals(hierarchy)) | keys
        for key in sorted(keys, key=lambda key: -depth_of(key)):
            fetch = partial(self.bytes_of, hierarchy, key)
            yield Candidate(key, fetch, source, key.rpartition("/")[0])
        if isinstance(source, Directory):
            and_below = self.file is None or len(hierarchy.nodes) > 1
            above = repair.candidates_above(source.root, and_below=and_below)
            yield from (file for file in above if file.key not in keys)


@contextmanager
def store_at(
    location: Location, anonymous: bool, options: Mapping[str, Any] | None
) -> Iterator[Target]:
    """The whole store at a location."""
    with opened(location, anonymous, options) as source:
        name = source.url if isinstance(source, Remote) else location
        yield Target(source, "" if isinstance(name, Mapping) else without_secrets(name))


@contextmanager
def file_or_store_at(location: str, anonymous: bool) -> Iterator[Target]:
    """One file if the location is a file other than a zip file, or is `-`. Otherwise a store."""
    if is_url(location):
        shown, (folder, name) = without_secrets(location), split_url(location)
        if name.lower().endswith(".zip"):
            raise StoreError(f"cannot read {shown}: download a zip file first")
        is_file = name in FILES or name.endswith(".json")
        with store_at(folder if is_file else location, anonymous, None) as target:
            if is_file and (data := target.source.get(name)) is None:
                raise StoreError(f"cannot read {shown}: it is not there")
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
