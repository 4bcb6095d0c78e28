"""Finding the files to repair. A node and its consolidated copies are repaired together."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from zarr_metadata import limits
from zarr_metadata.hierarchy.plan import PlanError, RepairedFile, repaired_file
from zarr_metadata.json_values.load import load
from zarr_metadata.json_values.views import JSON
from zarr_metadata.model.paths import ZARR_JSON, ZATTRS, ZMETADATA, key_of, may_lead_out
from zarr_metadata.model.repairs.null_fill import NULL_FILL, copies_in, is_contradicted
from zarr_metadata.model.repairs.repair import Repair, entry_path
from zarr_metadata.model.repairs.repairing import repairs_for
from zarr_metadata.store.documents import read_file
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import Directory, Source, StoreError, failing_as
from zarr_metadata.store.write import groups_above


class Candidate(NamedTuple):
    """A file that may need repairs."""

    key: str  # from the folder that is being repaired
    fetch: Callable[[], object]  # gives its bytes, so that only those that change are held for long
    source: Source | None  # the store that has its nodes' other documents, if it is part of one
    folder: str  # its folder in that source
    covers: Callable[[str], bool] = lambda path: True  # whether to repair the node at this path

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]


def candidates_above(folder: str, *, and_below: bool) -> Iterator[Candidate]:
    """The files beside and above a local node that may hold its copy, or those of nodes below it."""
    seen = set()
    # If a link leads to the node, there may be groups above the link and above the node itself.
    for above, path in *groups_above(folder), *groups_above(os.path.realpath(folder)):
        for name in (ZARR_JSON, ZMETADATA) if path else (ZMETADATA,):
            file, source = os.path.join(above, name), Directory(above)
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                key = os.path.relpath(file, folder).replace(os.sep, "/")
                covers = partial(_is_at_or_below, path, and_below)
                yield Candidate(key, partial(source.get, name), source, "", covers)


def _is_at_or_below(node: str, and_below: bool, path: str) -> bool:
    return path == node or (and_below and path.startswith(key_of(node, "")))


def repaired_files(
    candidates: Iterable[Candidate], settings: Settings, null_fill: JSON
) -> list[RepairedFile]:
    """Those of the files that have repairs, each read back and found to be the repaired document."""
    candidates = list(candidates)
    # A null fill value stays if another document of the array has another value, so find them all.
    copies: dict[Hashable, list[object]] = {}  # by the identity of the array's folder
    for file in candidates if null_fill is not None else ():
        if file.source and file.name == ZARR_JSON:
            for path, document in copies_in(load(file.fetch())[0], file.folder):
                if not may_lead_out(path):
                    copies.setdefault(file.source.identity(path), []).append(document)

    def is_wanted(file: Candidate, repair: Repair) -> bool:
        in_zmetadata = repair.loc[0] == "metadata"
        entry = str(repair.loc[1]).rpartition("/")[0] if in_zmetadata else entry_path(repair.loc)
        if not file.covers(entry):
            return False
        path = key_of(file.folder, entry).rstrip("/")
        if repair.code != NULL_FILL or file.source is None or (path and may_lead_out(path)):
            return True
        own = load(file.source.get(key_of(path, ZARR_JSON)))[0]
        others = own, *copies.get(file.source.identity(path), ())
        return not is_contradicted(repair, others, settings.context_for(3))

    files, size = [], 0
    for file in candidates:
        if file.name == ZATTRS or type(data := file.fetch()) is not bytes:
            continue
        possible = repairs_for(read_file(file.name, data, settings), null_fill)
        if repairs := tuple(repair for repair in possible if is_wanted(file, repair)):
            if (size := size + len(data)) > limits.DOCUMENT_BYTES:
                most = f"{limits.DOCUMENT_BYTES // 2**20} MiB at once"
                raise StoreError(f"cannot repair more than {most}: name a part of the store")
            with failing_as(f"change {file.key}", PlanError):
                files.append(repaired_file(file.key, data, repairs))
    return files
