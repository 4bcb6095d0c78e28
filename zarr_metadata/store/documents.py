"""One metadata file, read alone, in the terms of a hierarchy."""

import os
from typing import Any

from zarr_metadata import limits, model
from zarr_metadata.json_values.load import load
from zarr_metadata.model.v3_consolidated import consolidated_in
from zarr_metadata.problems import under
from zarr_metadata.store.folder import Get, fetch_node
from zarr_metadata.store.hierarchy import Hierarchy, problems_in_store
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import OVERSIZED, failing_as, without_secrets

V2_FILES = (".zarray", ".zgroup", ".zattrs")
FILES = ("zarr.json", *V2_FILES, ".zmetadata")


def file_bytes(path: str) -> Any:
    """The bytes of a file or a pipe, or for `-` of standard input."""
    with (
        failing_as(f"read {without_secrets(path)}", OSError, ValueError),
        open(0 if path == "-" else path, "rb", closefd=path != "-") as file,
    ):
        if os.fstat(file.fileno()).st_size > limits.DOCUMENT_BYTES:
            return OVERSIZED
        return file.read(limits.DOCUMENT_BYTES + 1)


def read_file(name: str, data: Any, settings: Settings) -> Any:
    """The reading of one file. If its name does not tell its kind, its contents do."""
    if name in V2_FILES:
        return model.read_node_metadata_v2({name: data}, settings.context_for(2))
    tree, problems = load(data)
    members = tree if name not in FILES and type(tree) is dict else {}
    kind: type[model.Reading[Any]]
    if name == ".zmetadata" or "zarr_consolidated_format" in members:
        kind, zarr_format = model.ZarrV2ConsolidatedMetadataReading, 2
    elif members.get("zarr_format") == 2 and "node_type" not in members:
        kind, zarr_format = model.ZarrV2NodeMetadataReading, 2
    else:
        kind, zarr_format = model.ZarrV3NodeMetadataReading, 3
    return kind._of(tree, kind._checked(settings.context_for(zarr_format)))._after(problems)


def read_alone(name: str, data: Any, get: Get, settings: Settings) -> Hierarchy:
    """A file with the nodes that it consolidates. A v2 node's other file comes from its folder."""
    if name in V2_FILES:
        files = {**fetch_node(get, "", 2), name: data}
        alone = {".zgroup": {"zarr_format": 2}} if files.keys() == {".zattrs"} else {}
        node = settings.checked(model.read_node_metadata_v2(files | alone, settings.context_for(2)))
        unclaimed = {(".zarray", *loc): found for loc, found in node.unclaimed_declarations.items()}
        return Hierarchy(
            {"": node}, tuple(problems_in_store("", node, node.problems)), unclaimed, (), files
        )
    reading = read_file(name, data, settings)
    whole = settings.checked(reading._with_entries())
    entries = getattr(consolidated_in(reading) or reading, "nodes", {})
    own = {} if hasattr(reading, "nodes") else {"": reading}
    note = f"whether the copies in {name} are stale: name its folder for that"
    return Hierarchy(
        {**entries, **own},
        tuple(under((name,), whole.problems)),
        {(name, *loc): found for loc, found in whole.unclaimed_declarations.items()},
        (note,) if entries and name in FILES else (),
        {name: data},
    )
