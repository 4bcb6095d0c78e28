"""Fetching the files of one folder, or one file alone, and handing them to their readers."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from zarr_metadata import limits, model
from zarr_metadata.hierarchy.checks import checked
from zarr_metadata.hierarchy.survey import Folder, Survey
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.json_values.load import load
from zarr_metadata.model import kinds
from zarr_metadata.model.paths import (
    METADATA_FILES,
    V2_NODE_FILES,
    ZARR_JSON,
    ZATTRS,
    ZGROUP,
    ZMETADATA,
    key_of,
)
from zarr_metadata.model.read import consolidated_in, read_tree, with_entries, with_load_problems
from zarr_metadata.model.record import DocumentKind, unclaimed_among
from zarr_metadata.problems import under
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import failing_as, without_secrets
from zarr_metadata.store.sources.sizes import OVERSIZED, Oversized

Get: TypeAlias = Callable[[str], object]
"""A function from a key to its bytes, or to None if there is no such key."""


def fetch_node(get: Get, path: str, zarr_format: int) -> dict[str, object]:
    """A node's files by name, or none if there is no such node."""
    files: dict[str, object] = {}
    for name in (ZARR_JSON,) if zarr_format == 3 else V2_NODE_FILES:
        if (files or name != ZATTRS) and (data := get(key_of(path, name))) is not None:
            files[name] = data
    return files


def to_keep(files: Mapping[str, object]) -> dict[str, object]:
    """The files as a hierarchy keeps them: with nothing of a source, which a pickle would name."""
    return {name: model.UNSET if type(data) is Oversized else data for name, data in files.items()}


def read_folder(get: Get, path: str, formats: Sequence[int], settings: Settings) -> Folder:
    """Read a folder in the first of the formats that it has."""
    for zarr_format in formats:
        if files := fetch_node(get, path, zarr_format):
            folder = _with_node(path, zarr_format, files, settings)
            break
    else:
        folder = Folder(path)
    if not folder.may_have_children:
        return folder
    if folder.node and folder.zarr_format == 3:  # the policies saw these entries with their group
        folder.consolidated = consolidated_in(folder.node.record)
    elif (folder.node or not path) and (data := get(key_of(path, ZMETADATA))) is not None:
        copies = model.read_consolidated_metadata_v2(data, settings.context_for(2))
        folder.files[ZMETADATA], folder.consolidated = data, settings.checked(copies)
    return folder


def _with_node(path: str, zarr_format: int, files: dict[str, object], settings: Settings) -> Folder:
    context = settings.context_for(zarr_format)
    node = (
        model.read_node_metadata_v3(files[ZARR_JSON], context)
        if zarr_format == 3
        else model.read_node_metadata_v2(files, context)
    )
    unclaimed = unclaimed_among(node.declarations())
    return Folder(path, zarr_format, settings.checked(node), files, unclaimed)


def file_bytes(path: str) -> bytes | Oversized:
    """The bytes of a file or a pipe, or for `-` of standard input."""
    with (
        failing_as(f"read {without_secrets(path)}", OSError, ValueError),
        open(0 if path == "-" else path, "rb", closefd=path != "-") as file,
    ):
        if os.fstat(file.fileno()).st_size > limits.DOCUMENT_BYTES:
            return OVERSIZED
        return file.read(limits.DOCUMENT_BYTES + 1)


def read_file(name: str, data: object, settings: Settings) -> Any:
    """The reading of one file. If its name does not tell its kind, its contents do."""
    if name in V2_NODE_FILES:
        return model.read_node_metadata_v2({name: data}, settings.context_for(2))
    tree, problems = load(data)
    members = tree if name not in METADATA_FILES and type(tree) is dict else {}
    kind: DocumentKind[Any] = kinds.V3_NODE
    if name == ZMETADATA or "zarr_consolidated_format" in members:
        kind = kinds.V2_CONSOLIDATED
    elif members.get("zarr_format") == 2 and "node_type" not in members:
        kind = kinds.V2_NODE
    context = kind.format.require_context(settings.context_for(kind.format.number))
    return with_load_problems(read_tree(kind, tree, context), problems)


def read_alone(name: str, data: object, get: Get, settings: Settings) -> Hierarchy:
    """A file with the nodes that it consolidates. A v2 node's other file comes from its folder."""
    if name in V2_NODE_FILES:
        files = {**fetch_node(get, "", 2), name: data}
        group = {ZGROUP: {"zarr_format": 2}} if files.keys() == {ZATTRS} else {}
        folder = _with_node("", 2, files | group, settings)
        folder.files = to_keep(files)
        return checked(Survey({"": folder}))
    reading = read_file(name, data, settings)
    whole = settings.checked(with_entries(reading))
    entries = (consolidated_in(reading.record) or reading).record.entries or {}
    own = {} if reading.record.kind is kinds.V2_CONSOLIDATED else {"": reading}
    note = f"whether the copies in {name} are stale: name its folder for that"
    return Hierarchy(
        {**entries, **own},
        tuple(under((name,), whole.problems)),
        {(name, *loc): found for loc, found in whole.unclaimed_declarations.items()},
        (note,) if entries and name in METADATA_FILES else (),
        to_keep({name: data}),
    )
