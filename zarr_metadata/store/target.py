"""Something to check or repair: a whole store, or one file in a folder."""

import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from zarr_metadata.hierarchy.checks import checked
from zarr_metadata.hierarchy.plan import RepairedFile, RepairedHierarchy
from zarr_metadata.hierarchy.tree import Hierarchy, depth_of
from zarr_metadata.json_values.views import JSON
from zarr_metadata.model.paths import METADATA_FILES, key_of, may_lead_out
from zarr_metadata.store.documents import file_bytes, read_alone
from zarr_metadata.store.repair import Candidate, candidates_above, repaired_files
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
from zarr_metadata.store.write import write_plan


@dataclass(frozen=True)
class Target:
    """A source, with the name and bytes of its one file if only that is meant."""

    source: Source
    root: str  # what a key's name begins with
    file: str | None = None
    data: object = None

    def name_of(self, key: str) -> str:
        name = f"{self.root.rstrip('/')}/{key}" if self.root else "<stdin>" if key == "-" else key
        return os.path.normpath(name) if key.startswith("../") else name

    def bytes_of(self, hierarchy: Hierarchy, key: str) -> object:
        """A file that was read for the hierarchy. If its bytes were not kept, it is fetched again."""
        data = hierarchy.files.get(key)
        return self.source.get(key) if data is None else data

    def read(self, settings: Settings, files: Sequence[RepairedFile] = ()) -> Hierarchy:
        """The reading of the target, as it would be with these files repaired."""
        new = {file.key: file.after for file in files}

        def get(key: str) -> object:
            return new.get(key) or self.source.get(key)

        if self.file is None:
            return checked(Walk(self.source, get, settings).run())
        return read_alone(self.file, new.get(self.file, self.data), get, settings)

    def repair(self, settings: Settings, *, write: bool, null_fill: JSON) -> RepairedHierarchy:
        if write and (self.file == "-" or not isinstance(self.source, Directory)):
            where = "<stdin>" if self.file == "-" else self.root or "this store"
            why = "only files in a local directory are changed"
            raise StoreError(f"cannot write to {where}: {why}")
        hierarchy = self.read(settings)
        files = repaired_files(self._candidates(hierarchy), settings, null_fill)
        if write and isinstance(self.source, Directory):
            paths = hierarchy.nodes if self.file is None else [""]
            write_plan(self.source.root, files, paths)
        if not files:
            return RepairedHierarchy((), hierarchy)
        after = self.read(settings, files)
        # Problems are placed in the new text, which a dry run could not fetch again.
        new = {file.key: file.after for file in files if file.key in after.files}
        return RepairedHierarchy(tuple(files), replace(after, files={**after.files, **new}))

    def _candidates(self, hierarchy: Hierarchy) -> Iterator[Candidate]:
        """The files that may need repairs: nodes before the groups that have their copies."""
        source = self.source if self.file in (None, *METADATA_FILES) else None
        keys = dict.fromkeys(hierarchy.files)
        if isinstance(source, Directory) and self.file:  # the nodes that the one file has copies of
            nodes = {p: n for p, n in hierarchy.nodes.items() if not p or not may_lead_out(p)}
            keys = {key_of(p, node.record.kind.file): None for p, node in nodes.items()} | keys
        for key in sorted(keys, key=lambda key: -depth_of(key)):
            fetch = partial(self.bytes_of, hierarchy, key)
            yield Candidate(key, fetch, source, key.rpartition("/")[0])
        if isinstance(source, Directory):
            and_below = self.file is None or len(hierarchy.nodes) > 1
            above = candidates_above(source.root, and_below=and_below)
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
        is_file = name in METADATA_FILES or name.endswith(".json")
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
