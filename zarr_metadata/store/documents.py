"""Fetching the files of one folder, or one file alone, and handing them to their readers."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from zarr_metadata import limits, model
from zarr_metadata.hierarchy.adding import hierarchy_of
from zarr_metadata.hierarchy.checks import checked
from zarr_metadata.hierarchy.survey import Folder, Survey
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.model.detection import read_any
from zarr_metadata.model.paths import (
    METADATA_FILES,
    V2_NODE_FILES,
    ZARR_JSON,
    ZATTRS,
    ZGROUP,
    ZMETADATA,
    key_of,
)
from zarr_metadata.model.read import consolidated_in
from zarr_metadata.model.reports import stale_note
from zarr_metadata.model.texts import has_bom, keep_text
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
    """The files as a hierarchy keeps them: only text, and nothing that belongs to a source."""
    return {name: data if type(data) is bytes else model.UNSET for name, data in files.items()}


def other_format(zarr_format: int) -> int:
    return 2 if zarr_format == 3 else 3


def read_folder(
    get: Get, path: str, first_format: int, settings: Settings, is_root: bool
) -> Folder:
    """Read a folder in one format, or if it lacks that then in the other."""
    for zarr_format in first_format, other_format(first_format):
        if files := fetch_node(get, path, zarr_format):
            folder = _with_node(path, zarr_format, files, settings)
            break
    else:
        folder = Folder(path)
    if not folder.may_have_children:
        return folder
    if folder.node and folder.zarr_format == 3:  # the policies saw these entries with their group
        folder.consolidated = consolidated_in(folder.node.record)
    elif (folder.node or is_root) and (data := get(key_of(path, ZMETADATA))) is not None:
        copies = model.read_consolidated_metadata_v2(data, settings.context_for(2))
        folder.files[ZMETADATA], folder.consolidated = data, settings.checked(_without_text(copies))
    return folder


def read_beside(get: Get, folder: Folder, settings: Settings) -> None:
    """Read the other format's documents in a node's folder, which an allow-list must see too."""
    zarr_format = other_format(folder.zarr_format)
    files = fetch_node(get, folder.path, zarr_format)
    if files and zarr_format == 2 and (data := get(key_of(folder.path, ZMETADATA))) is not None:
        files[ZMETADATA] = data
    for name in files.keys() - {ZATTRS}:
        folder.beside[name] = read_file(name, files[name], settings)


def _with_node(path: str, zarr_format: int, files: dict[str, object], settings: Settings) -> Folder:
    context = settings.context_for(zarr_format)
    node = (
        model.read_node_metadata_v3(files[ZARR_JSON], context)
        if zarr_format == 3
        else model.read_node_metadata_v2(files, context)
    )
    unclaimed = node.record.unclaimed()
    return Folder(path, zarr_format, settings.checked(_without_text(node)), files, unclaimed)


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
    return _without_text(read_any(data, name, settings.contexts))


def _without_text(reading: Any) -> Any:
    """A hierarchy keeps the bytes of its files itself, within a limit.

    A reading may be judged alone, so it keeps those that begin with a byte order mark.
    """
    if not (has_bom(reading.data) or has_bom(reading.attributes_data)):
        keep_text(reading, None, None)
    return reading


def read_alone(name: str, data: object, get: Get, settings: Settings) -> Hierarchy:
    """A file with the nodes that it consolidates. A v2 node's other file comes from its folder."""
    if name in V2_NODE_FILES:
        files = {**fetch_node(get, "", 2), name: data}
        group = {ZGROUP: {"zarr_format": 2}} if files.keys() == {ZATTRS} else {}
        folder = _with_node("", 2, files | group, settings)
        folder.files = to_keep(files)
        return replace(checked(Survey({"": folder})), is_lone_node=True)
    reading = settings.checked(read_file(name, data, settings))
    has_copies = any(node is not reading for node in reading.nodes.values())
    notes = (stale_note(name),) if has_copies and name in METADATA_FILES else ()
    return replace(hierarchy_of(reading, name), unchecked=notes, files=to_keep({name: data}))
