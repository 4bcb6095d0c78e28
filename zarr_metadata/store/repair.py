"""The plan that repairs a store's files: only the text that is wrong changes."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from zarr_metadata import limits
from zarr_metadata.json_values.parse import parse
from zarr_metadata.json_values.text import Text
from zarr_metadata.model import Repair, ZarrV3NodeMetadataReading
from zarr_metadata.model.consolidated import may_lead_out
from zarr_metadata.model.repairs.null_fill import NULL_FILL, is_contradicted
from zarr_metadata.model.repairs.repair import applied, value_at
from zarr_metadata.model.repairs.repairing import repairs_for
from zarr_metadata.model.v2_consolidated import key_of
from zarr_metadata.problems import Loc
from zarr_metadata.store.copies import Documents, groups_above, node_path
from zarr_metadata.store.documents import read_file
from zarr_metadata.store.hierarchy import Hierarchy
from zarr_metadata.store.plan import Hunk, PlannedFile
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import Directory, Source, StoreError
from zarr_metadata.wording import place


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
    _planned: PlannedFile = field(repr=False, compare=False)


class Candidate(NamedTuple):
    """A file that may need repairs.

    Attributes:
        key: Its key, from the folder that is being repaired.
        fetch: Gives its bytes. Only those of the files that change are held for long.
        source: The store in which to look for its nodes' other documents, if it is part of one.
        folder: Its folder in that source.
        covers: Whether the node at a path from that folder is to be repaired.
    """

    key: str
    fetch: Callable[[], Any]
    source: Source | None
    folder: str
    covers: Callable[[str], bool] = lambda path: True

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]


def keys_of_originals(hierarchy: Hierarchy) -> list[str]:
    """The files of the nodes that a file read alone has copies of."""
    return [
        key_of(path, "zarr.json" if isinstance(node, ZarrV3NodeMetadataReading) else ".zarray")
        for path, node in hierarchy.nodes.items()
        if not path or not may_lead_out(path)
    ]


def candidates_above(folder: str, *, and_below: bool) -> Iterator[Candidate]:
    """The files beside and above a local node that may hold its copy, or those of nodes below it."""
    seen = set()
    # If a link leads to the node, there may be groups above the link and above the node itself.
    for above, path in *groups_above(folder), *groups_above(os.path.realpath(folder)):
        for name in ("zarr.json", ".zmetadata") if path else (".zmetadata",):
            file, source = os.path.join(above, name), Directory(above)
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                key = os.path.relpath(file, folder).replace(os.sep, "/")
                covers = partial(_is_at_or_below, path, and_below)
                yield Candidate(key, partial(source.get, name), source, "", covers)


def _is_at_or_below(node: str, and_below: bool, path: str) -> bool:
    return path == node or (and_below and path.startswith(key_of(node, "")))


def repaired_files(
    candidates: Iterable[Candidate], settings: Settings, null_fill: Any
) -> list[RepairedFile]:
    """Those of the files that have repairs, each read back and found to be the repaired document."""
    candidates, documents = list(candidates), Documents()
    for file in candidates if null_fill is not None else ():
        if file.source and file.name == "zarr.json":
            documents.add_copies(file.source, file.folder, file.fetch())

    def is_wanted(file: Candidate, repair: Repair) -> bool:
        if not file.covers(path := node_path(repair)):
            return False
        if repair.code != NULL_FILL or file.source is None:
            return True
        others = documents.of(file.source, key_of(file.folder, path).rstrip("/"))
        return not is_contradicted(repair, others, settings.context_for(3))

    files, size = [], 0
    for file in candidates:
        if file.name == ".zattrs" or type(data := file.fetch()) is not bytes:
            continue
        possible = repairs_for(read_file(file.name, data, settings), null_fill)
        if repairs := tuple(repair for repair in possible if is_wanted(file, repair)):
            if (size := size + len(data)) > limits.DOCUMENT_BYTES:
                most = f"{limits.DOCUMENT_BYTES // 2**20} MiB"
                raise StoreError(
                    f"cannot repair more than {most} at once: name a part of the store"
                )
            planned = _planned(file.key, data, repairs)
            files.append(RepairedFile(file.key, repairs, data, planned.after, planned))
    return files


def _planned(key: str, data: bytes, repairs: tuple[Repair, ...]) -> PlannedFile:
    document = applied(parse(data), repairs)
    # A repair inside another's place, or at the same place, is part of that one's edit.
    places = {repair.loc for repair in repairs}
    reasons: dict[Loc, list[str]] = {}
    for repair in repairs:
        loc = repair.loc
        outermost = next(loc[:n] for n in range(1, len(loc) + 1) if loc[:n] in places)
        reason = f"{place(loc)}: {repair.reason} (written by {', '.join(repair.writers)})"
        reasons.setdefault(outermost, []).append(reason)
    text = Text(data)
    edits = text.edits({loc: value_at(document, loc) for loc in reasons})
    hunks = tuple(Hunk(edit, "; ".join(reasons[loc])) for loc, edit in edits.items())
    return PlannedFile(key, data, text.edited(edits.values()), hunks, document)
