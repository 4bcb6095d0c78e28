"""Finding the files to repair. A node and its consolidated copies are repaired together."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from zarr_metadata import limits
from zarr_metadata.hierarchy.chunk_keys import NESTED_CHUNKS
from zarr_metadata.hierarchy.plan import PlanError, RepairedFile, repaired_file
from zarr_metadata.hierarchy.restoring import LOST_FILE
from zarr_metadata.json_values.load import load
from zarr_metadata.json_values.views import JSON, UNSET
from zarr_metadata.model import read_node_metadata_v2
from zarr_metadata.model.paths import ZARR_JSON, ZARRAY, ZATTRS, ZMETADATA, key_of, may_lead_out
from zarr_metadata.model.repairs.bugs import BUGS
from zarr_metadata.model.repairs.null_fill import NULL_FILL, chosen_fill, copies_in, is_contradicted
from zarr_metadata.model.repairs.repair import Repair, entry_path
from zarr_metadata.model.repairs.repairing import repairs_for
from zarr_metadata.problems import Loc
from zarr_metadata.store.documents import read_file
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import BaseSource, Directory, StoreError, failing_as
from zarr_metadata.store.write import groups_above
from zarr_metadata.wording import show


class Choice(NamedTuple):
    """Which repairs the user wants."""

    codes: frozenset[str]
    null_fill: JSON

    def among(self, repairs: Iterable[Repair]) -> Iterator[Repair]:
        """Those that are wanted, less any that would build on one that is not."""
        left_out: set[Loc] = set()
        for repair in repairs:
            places = (repair.loc[: n + 1] for n in range(len(repair.loc)))
            if repair.code in self.codes and left_out.isdisjoint(places):
                yield repair
            else:
                left_out.add(repair.loc)


def choice_of(only: Iterable[str] | None, skip: Iterable[str], null_fill: JSON) -> Choice:
    """Raises `ValueError` for a code that no repair has, or a fill value that is not JSON."""
    known = {NULL_FILL, LOST_FILE, NESTED_CHUNKS, *(bug.code for bug in BUGS)}
    wanted, unwanted = (
        {codes} if isinstance(codes, str) else set(codes)
        for codes in (known if only is None else only, skip)
    )
    if unknown := (wanted | unwanted) - known:
        codes, found = ", ".join(sorted(known)), show(min(unknown, key=str))
        raise ValueError(f"expected the code of a repair, found {found}. The codes are: {codes}")
    # To name a fill value is to ask for its repair.
    return Choice(frozenset((wanted | {NULL_FILL}) - unwanted), chosen_fill(null_fill))


class Candidate(NamedTuple):
    """A file that may need repairs."""

    key: str  # from the folder that is being repaired
    fetch: Callable[[], object]  # gives its bytes, so that only those that change are held for long
    source: BaseSource | None  # the store that has its nodes' other documents, if it is part of one
    folder: str  # its folder in that source
    covers: Callable[[str], bool] = lambda path: True  # whether to repair the node at this path
    separators: Mapping[str, Repair] = {}  # for the source's arrays with nested chunks, by path

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]


def candidates_above(
    folder: str, separators: Mapping[str, Repair], *, and_below: bool
) -> Iterator[Candidate]:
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
                from_above = {key_of(path, p).rstrip("/"): r for p, r in separators.items()}
                yield Candidate(key, partial(source.get, name), source, "", covers, from_above)


def _is_at_or_below(node: str, and_below: bool, path: str) -> bool:
    return path == node or (and_below and path.startswith(key_of(node, "")))


def _reading_of(file: Candidate, data: bytes, settings: Settings) -> Any:
    """A `.zarray` is read with its `.zattrs` if that can be read, since it may name the writer."""
    if file.name == ZARRAY and file.source:
        attributes = file.source.get(key_of(file.folder, ZATTRS))
        if attributes is not None and not load(attributes)[1]:
            files = {ZARRAY: data, ZATTRS: attributes}
            return read_node_metadata_v2(files, settings.context_for(2))
    return read_file(file.name, data, settings)


def _separator_repairs(file: Candidate, reading: Any) -> Iterator[Repair]:
    """Those for the file's array, or for its copies of arrays, that name no separator."""
    if file.name == ZARRAY and file.folder in file.separators:
        yield file.separators[file.folder]
    elif file.name == ZMETADATA and file.separators:
        for entry, copy in reading.nodes.items():
            repair = file.separators.get(key_of(file.folder, entry).rstrip("/"))
            if repair and copy.node_type == "array" and type(copy.record.tree) is dict:
                before = copy.record.tree.get("dimension_separator", UNSET)
                if before in (None, UNSET, "."):  # zarr-python writes its default into a copy
                    loc = "metadata", key_of(entry, ZARRAY), *repair.loc
                    yield replace(repair, loc=loc, before=before)


def repaired_files(
    candidates: Iterable[Candidate], settings: Settings, choice: Choice
) -> list[RepairedFile]:
    """Those of the files that have repairs, each read back and found to be the repaired document."""
    candidates, null_fill = list(candidates), choice.null_fill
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
        reading = _reading_of(file, data, settings)
        found = [*repairs_for(reading, null_fill), *_separator_repairs(file, reading)]
        possible = choice.among(found)
        if repairs := tuple(repair for repair in possible if is_wanted(file, repair)):
            if (size := size + len(data)) > limits.DOCUMENT_BYTES:
                most = f"{limits.DOCUMENT_BYTES // 2**20} MiB at once"
                raise StoreError(f"cannot repair more than {most}: name a part of the store")
            with failing_as(f"change {file.key}", PlanError):
                files.append(repaired_file(file.key, data, repairs))
    # Only a node that lacks its separator shows that its copies do, so those are written first.
    return sorted(files, key=lambda file: not _gives_copies_separators(file))


def _gives_copies_separators(file: RepairedFile) -> bool:
    return file.key.endswith(ZMETADATA) and any(r.code == NESTED_CHUNKS for r in file.repairs)
