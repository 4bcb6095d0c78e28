"""The plan that restores lost metadata files from their consolidated copies."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from zarr_metadata import limits
from zarr_metadata.hierarchy.plan import RepairedFile, spelled
from zarr_metadata.hierarchy.tree import Copies, Hierarchy, depth_of
from zarr_metadata.json_values.views import UNSET, view
from zarr_metadata.model.differences import node_differences
from zarr_metadata.model.entries import is_empty_envelope
from zarr_metadata.model.paths import ZARR_JSON, ZATTRS, ZMETADATA, key_of, may_lead_out
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.model.repairs.repair import Repair
from zarr_metadata.model.v2_files import files_of
from zarr_metadata.v3 import envelope

LOST_FILE = "lost_file"
_REASON = "restored from its consolidated copy"


def restored_files(
    hierarchy: Hierarchy, lost: Collection[str], bytes_of: Callable[[str], Any]
) -> list[RepairedFile]:
    """The files of these nodes that are absent or empty. One that holds any text may be newer."""
    files = []
    for key, origin, document in _restorable(hierarchy, lost, bytes_of):
        repair = Repair((), LOST_FILE, _REASON, (), UNSET, view(document))
        before, after, summary = bytes_of(key), spelled(document), f"[{LOST_FILE}] {_REASON}"
        files.append(RepairedFile(key, before, after, (repair,), summary=summary, origin=origin))
    # A `.zattrs` makes a folder but no node, so that a run which stops still finds all of them lost.
    return sorted(files, key=lambda f: (not f.key.endswith(ZATTRS), -depth_of(f.key), f.key))


def restoring_hint(
    hierarchy: Hierarchy, lost: Collection[str], bytes_of: Callable[[str], Any]
) -> str:
    """How to get the files of these nodes back. It names `repair` only if that would restore one."""
    if next(_restorable(hierarchy, lost, bytes_of), None):
        return "`zarr-metadata repair` restores lost files from it"
    return "mend the files by hand, with its help"


def _restorable(
    hierarchy: Hierarchy, lost: Collection[str], bytes_of: Callable[[str], Any]
) -> Iterator[tuple[str, str, Any]]:
    """The key of each file that can be restored, the key of the file with its copy, and that copy."""
    found: dict[str, list[tuple[str, NodeReading]]] = {path: [] for path in lost}
    for group, copies in hierarchy.consolidated.items():
        origin = key_of(group, ZARR_JSON if copies.record.kind.format.number == 3 else ZMETADATA)
        for entry, copy in copies.nodes.items():
            if (path := key_of(group, entry).rstrip("/")) in found:
                found[path].append((origin, copy))
    found = {path: held for path, held in found.items() if held}  # a lone `.zattrs` is no node
    arrays = {path for path, node in hierarchy.nodes.items() if node.node_type == "array"}
    arrays |= {path for path, held in found.items() if held[0][1].node_type == "array"}
    for path, ((origin, copy), *others) in found.items():
        if depth_of(path) > limits.STORE_DEPTH:
            continue  # no walk would find it there
        above = {"/".join(path.split("/")[:n]) for n in range(depth_of(path))}
        has_place = above.isdisjoint(arrays) and above.isdisjoint(hierarchy.stops)
        if not has_place or (path and may_lead_out(path)) or not _is_sure(copy, others):
            continue
        if path in hierarchy.nodes and key_of(path, copy.record.kind.file) not in hierarchy.files:
            continue  # another kind of node has taken its place
        for name, document in _documents_of(copy).items():
            if type(document) is dict and bytes_of(key := key_of(path, name)) in (None, b""):
                yield key, origin, document


def _is_sure(copy: NodeReading, others: list[tuple[str, NodeReading]]) -> bool:
    """Whether a copy is a node's, and the other copies of that node say the same."""
    if copy.node_type is None or type(copy.record.tree) is not dict:
        return False
    return not any(next(node_differences(copy, other), None) for _, other in others)


def _documents_of(copy: NodeReading) -> dict[str, Any]:
    tree = copy.record.tree
    if copy.record.kind.format.number == 2:
        return files_of(copy.record)
    # In a group's own file, an entry's empty envelope would hide the group's children.
    if is_empty_envelope(tree.get(envelope.KEY)):
        tree = {key: value for key, value in tree.items() if key != envelope.KEY}
    return {ZARR_JSON: tree}


def paths_with_attributes(copies: Copies) -> set[str]:
    """The paths for which a `.zmetadata` has a `.zattrs` that holds anything, valid or not."""
    tree = copies.record.tree
    entries = tree.get("metadata") if type(tree) is dict else None
    if copies.record.kind.format.number == 3 or type(entries) is not dict:
        return set()
    keys = (key.rpartition("/") for key, value in entries.items() if value not in (None, {}))
    return {path for path, _, name in keys if name == ZATTRS}
