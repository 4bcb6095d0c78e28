"""Repairing a store's files in place: only the text that is wrong changes."""

import os
import shutil
import tempfile
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from zarr_metadata.json_values.text import Edit, Text
from zarr_metadata.model import Repair
from zarr_metadata.model.repairing import repairs_for
from zarr_metadata.store.documents import read_file
from zarr_metadata.store.hierarchy import Hierarchy
from zarr_metadata.store.sources import Directory, Source, StoreError, failing_as
from zarr_metadata.store.walk import Settings
from zarr_metadata.v3 import envelope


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


def _repairs(key: str, data: Any, settings: Settings) -> list[Repair]:
    name = key.rpartition("/")[2]
    return (
        repairs_for(read_file(name, data, settings))
        if type(data) is bytes and name != ".zattrs"
        else []
    )


def repairs_in(hierarchy: Hierarchy, settings: Settings) -> Iterator[RepairedFile]:
    """The files of a hierarchy that have repairs, the deepest first."""
    for key in sorted(hierarchy._files, key=lambda key: -key.count("/")):
        data = hierarchy._files[key]
        yield from _repaired(key, data, _repairs(key, data, settings))


def repairs_above(folder: str, settings: Settings, *, and_below: bool) -> Iterator[RepairedFile]:
    """The repairs of a local node's copies in the consolidated metadata of the groups above it."""
    above, path, up = os.path.abspath(folder), "", ""
    beside = not and_below  # a `.zmetadata` beside a node lists that node too
    while True:
        files = {
            name: Directory(above).get(name) for name in ("zarr.json", ".zmetadata", ".zgroup")
        }
        if path and not any(files.values()):
            return
        for name in ("zarr.json", ".zmetadata") if path else (".zmetadata",) * beside:
            copies = [
                r for r in _repairs(name, files[name], settings) if _is_of(r, path, and_below)
            ]
            yield from _repaired(up + name, files[name], copies)
        above, name = os.path.split(above)
        if not name:
            return
        path, up = f"{name}/{path}".rstrip("/"), up + "../"


def _is_of(repair: Repair, path: str, and_below: bool) -> bool:
    """Whether a repair lies in the entry for a node, or for one below it."""
    if repair.loc[:2] == (envelope.KEY, "metadata"):
        entry = str(repair.loc[2])
    elif repair.loc[0] == "metadata":
        entry = str(repair.loc[1]).rpartition("/")[0]
    else:
        return False
    return entry == path or (and_below and entry.startswith(path + "/"))


def write(folder: str, file: RepairedFile) -> None:
    """Put a repaired file in the old one's place in one step, so that an interruption loses nothing."""
    path = os.path.realpath(os.path.normpath(os.path.join(folder, file.key)))  # a link stays a link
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
        self._files: Mapping[str, bytes] = {file.key: file.after for file in files}

    def get(self, key: str) -> Any:
        return self._files.get(key) or self._source.get(key)

    def folders(self, path: str) -> Iterable[str]:
        return self._source.folders(path)

    def identity(self, path: str) -> Hashable:
        return self._source.identity(path)
