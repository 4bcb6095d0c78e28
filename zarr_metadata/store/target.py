"""Something to check or repair: a whole store, or one file in a folder."""

import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from zarr_metadata.hierarchy.adding import extended, with_positions
from zarr_metadata.hierarchy.checks import checked
from zarr_metadata.hierarchy.plan import RepairedFile
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.model.paths import METADATA_FILES
from zarr_metadata.policy import beyond_the_specs, with_rules_of_the_whole
from zarr_metadata.problems import ValidationProblem
from zarr_metadata.store.documents import file_bytes, read_alone
from zarr_metadata.store.formats import with_both_formats
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import (
    BaseSource,
    Directory,
    Location,
    is_url,
    local_path,
    opened,
    opened_file,
    references_in,
    split_url,
)
from zarr_metadata.store.walk import Walk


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
            hierarchy = beyond_the_specs(hierarchy, was_searched)
        if survey:
            hierarchy = with_both_formats(hierarchy, self.source, get, settings)
        for policy in settings.policies:
            hierarchy = with_rules_of_the_whole(policy, hierarchy)
        return with_positions(hierarchy, get)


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
