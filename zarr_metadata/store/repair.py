"""Repairing a store's files in place: only the text that is wrong changes."""

import os
import shutil
import tempfile
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from zarr_metadata.json_values.text import Edit, Text
from zarr_metadata.model import Repair, ZarrV3NodeMetadataReading
from zarr_metadata.model.consolidated import bad_path
from zarr_metadata.model.repairing import repairs_for
from zarr_metadata.model.v2_consolidated import key_of
from zarr_metadata.store.copies import Copies, both_paths, node_file
from zarr_metadata.store.documents import read_file
from zarr_metadata.store.hierarchy import Hierarchy
from zarr_metadata.store.sources import Directory, Source, StoreError, failing_as
from zarr_metadata.store.walk import Settings


@dataclass(frozen=True)
class RepairedFile:
    """A file that needs repairs.

    Attributes:
        key: Its key in the store. A consolidated copy above the store has `../` in it.
        repairs: The changes, located in the file.
        before: Its bytes as they were.
        after: Its bytes with the repairs made, and nothing else changed.
    """

    key: str
    repairs: tuple[Repair, ...]
    before: bytes = field(repr=False)
    after: bytes = field(repr=False)
    _edits: tuple[Edit, ...] = field(repr=False)


def _repaired(key: str, data: bytes, repairs: list[Repair]) -> Iterator[RepairedFile]:
    if repairs:
        text = Text(data)
        edits = text.edits([(repair.loc, repair.after) for repair in repairs])
        yield RepairedFile(key, tuple(repairs), data, text.edited(edits), tuple(edits))


def _repairs(copies: Copies, key: str, data: Any, settings: Settings) -> list[Repair]:
    name = key.rpartition("/")[2]
    if type(data) is not bytes or name == ".zattrs":
        return []
    return [
        r for r in repairs_for(read_file(name, data, settings)) if not copies.contradict(key, r)
    ]


def repairs_in(
    source: Source | None, files: Mapping[str, Any], settings: Settings
) -> Iterator[RepairedFile]:
    """Those of the files that have repairs, the deepest first."""
    copies = Copies(source)
    for key in sorted(files, key=lambda key: -key.count("/")):
        yield from _repaired(key, files[key], _repairs(copies, key, files[key], settings))


def originals(source: Source, hierarchy: Hierarchy) -> dict[str, Any]:
    """The files of the nodes that a file read alone has copies of."""
    names = {True: "zarr.json", False: ".zarray"}
    keys = (
        key_of(path, names[isinstance(node, ZarrV3NodeMetadataReading)])
        for path, node in hierarchy.nodes.items()
    )
    return {key: source.get(key) for key in keys if not bad_path(key, 2, ())}


def repairs_above(
    folder: str, settings: Settings, *, and_below: bool, skip: Container[str]
) -> Iterator[RepairedFile]:
    """The repairs of a local node's copies in the consolidated metadata beside and above it."""
    done = set()
    for above, path, name, data in _consolidated_above(folder):
        file = os.path.join(above, name)
        key, real = os.path.relpath(file, folder).replace(os.sep, "/"), os.path.realpath(file)
        if real not in done and key not in skip:
            repairs = _repairs(Copies(Directory(above)), name, data, settings)
            yield from _repaired(key, data, [r for r in repairs if _is_of(r, path, and_below)])
        done.add(real)


def _consolidated_above(folder: str) -> Iterator[tuple[str, str, str, Any]]:
    """Each file that may hold a node's copy: its folder, the node's path there, its name and bytes."""
    for above in both_paths(folder):
        yield above, "", ".zmetadata", Directory(above).get(".zmetadata")
        path = ""
        while name := os.path.basename(above):
            above, path = os.path.dirname(above), f"{name}/{path}".rstrip("/")
            files = {file: Directory(above).get(file) for file in ("zarr.json", ".zmetadata")}
            if not any(files.values()) and not Directory(above).get(".zgroup"):
                break
            yield from ((above, path, file, data) for file, data in files.items())


def _is_of(repair: Repair, path: str, and_below: bool) -> bool:
    """Whether a repair lies in the entry for a node, or for one below it."""
    file = node_file(repair) or ""
    return bool(file) and (
        file.rpartition("/")[0] == path or (and_below and file.startswith(key_of(path, "")))
    )


def write(folder: str, file: RepairedFile) -> None:
    """Put a repaired file in the old one's place in one step, so that an interruption loses nothing."""
    path = os.path.realpath(os.path.abspath(os.path.join(folder, file.key)))  # a link stays a link
    with failing_as(f"write {path}", OSError):
        with open(path, "rb") as old:
            now, status = old.read(), os.fstat(old.fileno())
        if now == file.after:  # by another link
            return
        if now != file.before:
            raise StoreError(f"cannot write {path}: it has changed since it was read")
        handle, draft = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".repair-")
        try:
            with open(handle, "wb") as new:
                new.write(file.after)
                new.flush()
                os.fsync(handle)
            with suppress(PermissionError, AttributeError):  # only root may, and Windows cannot
                os.chown(draft, status.st_uid, status.st_gid)
            shutil.copymode(path, draft)
            os.replace(draft, path)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft)


class Overlay(Source):
    """A source as it would be with the repairs made."""

    def __init__(self, source: Source, files: Iterable[RepairedFile]) -> None:
        self._source, self.can_list, self.workers = source, source.can_list, source.workers
        self.dead_links = source.dead_links
        self._files: Mapping[str, bytes] = {file.key: file.after for file in files}

    def get(self, key: str) -> Any:
        return self._files.get(key) or self._source.get(key)

    def folders(self, path: str) -> Iterable[str]:
        return self._source.folders(path)

    def identity(self, path: str) -> Hashable:
        return self._source.identity(path)
