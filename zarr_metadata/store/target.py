"""Something to check or repair: a whole store, or one file in a folder."""

import os
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from zarr_metadata.conventions import with_conventions
from zarr_metadata.hierarchy.adding import extended, with_positions
from zarr_metadata.hierarchy.checks import checked
from zarr_metadata.hierarchy.plan import RepairedFile, RepairedHierarchy
from zarr_metadata.hierarchy.tree import Hierarchy, depth_of
from zarr_metadata.model.paths import METADATA_FILES, ZARR_JSON, key_of, may_lead_out
from zarr_metadata.policy import with_rules_of_the_whole
from zarr_metadata.problems import ValidationProblem
from zarr_metadata.store.documents import file_bytes, read_alone
from zarr_metadata.store.repair import Candidate, Choice, candidates_above, repaired_files
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import (
    BaseSource,
    Directory,
    Location,
    StoreError,
    is_url,
    local_path,
    opened,
    opened_file,
    references_in,
    split_url,
)
from zarr_metadata.store.walk import Walk
from zarr_metadata.store.write import write_plan


@dataclass(frozen=True)
class Target:
    """A source, with the name and bytes of its one file if only that is meant."""

    source: BaseSource
    root: str  # what a key's name begins with
    file: str | None = None
    data: object = None

    @property
    def name(self) -> str:
        return self.name_of(self.file) if self.file else self.root or "."

    def name_of(self, key: str) -> str:
        if not key:
            return self.root or "."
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
            survey = Walk(self.source, get, settings).run()
            hierarchy = checked(survey)
        else:
            survey = None
            hierarchy = read_alone(self.file, new.get(self.file, self.data), get, settings)
        hierarchy = replace(hierarchy, uncovered_format=settings.uncovered_format)
        hierarchy = _with_notices(hierarchy, self.source)
        if settings.conventions:
            was_searched = survey.was_searched if survey else lambda path: False
            hierarchy = _beyond_the_specs(hierarchy, was_searched)
        for policy in settings.policies:
            hierarchy = with_rules_of_the_whole(policy, hierarchy)
        return with_positions(hierarchy, get)

    def repair(self, settings: Settings, choice: Choice, *, write: bool) -> RepairedHierarchy:
        if write and (self.file == "-" or not isinstance(self.source, Directory)):
            where = "<stdin>" if self.file == "-" else self.root or "this store"
            why = "only files in a local directory are changed"
            raise StoreError(f"cannot write to {where}: {why}")
        hierarchy = self.read(settings)
        files = repaired_files(self._candidates(hierarchy), settings, choice)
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
        places = (
            *(problem.loc for problem in hierarchy.problems),
            *hierarchy.unclaimed_declarations,
        )
        # A sound consolidated copy needs no repair, but may contradict that of its node.
        with_copies = (key_of(path, ZARR_JSON) for path in hierarchy.consolidated)
        wanted = {self.file, *with_copies, *(loc[0] for loc in places)}
        keys = {key: None for key in hierarchy.files if key in wanted}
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


def _beyond_the_specs(hierarchy: Hierarchy, was_searched: Callable[[str], bool]) -> Hierarchy:
    """With what its conventions find, and the warnings for a store that is meant for xarray."""
    from zarr_metadata.portability.xarray.mistakes import xarray_warnings

    warnings = xarray_warnings(hierarchy, was_searched)
    return extended(with_conventions(hierarchy, was_searched), warnings=warnings)


def _with_notices(hierarchy: Hierarchy, source: BaseSource) -> Hierarchy:
    """With what the source noticed while it was read."""
    notices = source.notices()

    def of_kind(kind: str) -> list[ValidationProblem]:
        return [
            ValidationProblem((n.key,), n.message, code=n.code) for n in notices if n.kind == kind
        ]

    notes = [(notice.key, notice.message) for notice in notices if notice.kind == "unchecked"]
    return extended(hierarchy, of_kind("problem"), of_kind("warning"), notes)


@contextmanager
def store_at(
    location: Location, anonymous: bool, options: Mapping[str, Any] | None
) -> Iterator[Target]:
    """The whole store at a location."""
    with opened(location, anonymous, options) as source:
        yield Target(source, source.name)


@contextmanager
def file_or_store_at(location: str, anonymous: bool) -> Iterator[Target]:
    """One file if the location is `-` or a file that holds one document. Otherwise a store."""
    if is_url(location):
        name = split_url(location)[1]
        if name in METADATA_FILES or name.endswith(".json"):
            with opened_file(location, anonymous) as (source, name, data):
                yield _file_or_references(Target(source, source.name, name, data))
            return
    elif not _is_store(path := local_path(location)):
        folder, name = os.path.split(path)
        yield _file_or_references(Target(Directory(folder or "."), folder, name, file_bytes(path)))
        return
    with store_at(location, anonymous, None) as target:
        yield target


def _is_store(path: str) -> bool:
    if os.path.isdir(path) or path.lower().endswith((".zip", ".parq", ".parquet")):
        return True
    return os.path.isfile(path) and zipfile.is_zipfile(path)


def _file_or_references(file: Target) -> Target:
    store = None if file.file in METADATA_FILES else references_in(file.data, file.name)
    return file if store is None else Target(store, file.name)
