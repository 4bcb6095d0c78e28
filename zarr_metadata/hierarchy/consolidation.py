"""The plan that writes or refreshes consolidated metadata, in either format."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import groupby
from typing import Any

from zarr_metadata.hierarchy.conversion import format_of
from zarr_metadata.hierarchy.plan import PlannedFile, spelled
from zarr_metadata.hierarchy.restoring import paths_with_attributes, restoring_hint
from zarr_metadata.hierarchy.tree import Hierarchy, depth_of, paths_below
from zarr_metadata.json_values.views import fingerprint
from zarr_metadata.model.paths import ZARR_JSON, ZATTRS, ZGROUP, ZMETADATA, key_of, named
from zarr_metadata.model.read import consolidated_in
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.model.v2_files import files_of
from zarr_metadata.problems import Loc, ValidationProblem
from zarr_metadata.v3 import envelope
from zarr_metadata.wording import count

ONLY_COPY = "only_copy"
_NAMED = 3  # of the entries that change in one way


def is_in_copies(loc: Loc) -> bool:
    """Whether a place in a store is in consolidated metadata."""
    name = str(loc[0]).rpartition("/")[2]
    return name == ZMETADATA or (name == ZARR_JSON and loc[1:2] == (envelope.KEY,))


def consolidated_files(
    hierarchy: Hierarchy, groups: Collection[str], bytes_of: Callable[[str], bytes | None]
) -> list[PlannedFile]:
    """The files that give these groups, and all that have some, fresh consolidated metadata.

    The nodes must be valid and of one format. Deeper files come first, and fresh ones are left out.
    """
    nodes, paths = hierarchy.nodes, sorted(hierarchy.nodes)
    faulty = {problem.loc[0] for problem in hierarchy.problems}
    files = []
    for group in sorted({*groups, *hierarchy.consolidated}, key=lambda g: (-depth_of(g), g)):
        key, copies = _key_of_copies(group, hierarchy), hierarchy.consolidated.get(group)
        if copies and key not in faulty and _keeps_children_together(copies.nodes):
            continue
        start = len(key_of(group, ""))
        below = {path[start:]: nodes[path] for path in sorted(paths_below(paths, group), key=_rank)}
        if format_of(nodes[group]) == 3:
            entries = _envelope({path: _v3_entry(node) for path, node in below.items()})
            document = {**nodes[group].record.tree, envelope.KEY: entries}
        else:
            below = {"": nodes[group]} | below
            document = {"metadata": _v2_entries(below), "zarr_consolidated_format": 1}
        summary = _summary(copies.nodes if copies else None, below)
        origin = key_of(group, ZGROUP)
        files.append(
            PlannedFile(key, bytes_of(key), spelled(document), summary=summary, origin=origin)
        )
    return files


def _key_of_copies(group: str, hierarchy: Hierarchy) -> str:
    is_v3 = group in hierarchy.nodes and format_of(hierarchy.nodes[group]) == 3
    return key_of(group, ZARR_JSON if is_v3 else ZMETADATA)


def _rank(path: str) -> tuple[int, list[str]]:
    return path.count("/"), path.split("/")


def _keeps_children_together(paths: Collection[str]) -> bool:
    """zarr-python 3.1 loses nodes unless, level by level, the children of a group stand together."""
    deeper = sorted((path for path in paths if "/" in path), key=depth_of)
    parents = [parent for parent, _ in groupby(path.rpartition("/")[0] for path in deeper)]
    return len(parents) == len(set(parents))


def _envelope(entries: dict[str, Any]) -> dict[str, Any]:
    return {"kind": "inline", "must_understand": False, "metadata": entries}


def _v3_entry(node: NodeReading) -> Any:
    """A group's entry has an empty envelope, without which zarr-python lists an empty group."""
    tree = node.record.tree
    return {**tree, envelope.KEY: _envelope({})} if node.node_type == "group" else tree


def _v2_entries(nodes: Mapping[str, NodeReading]) -> dict[str, Any]:
    return {
        key_of(path, name): tree
        for path, node in nodes.items()
        for name, tree in files_of(node.record).items()
    }


def _summary(old: Mapping[str, NodeReading] | None, new: Mapping[str, NodeReading]) -> str:
    whole = f"consolidated metadata of {count(len(new), 'node')}"
    if old is None:
        return whole

    def own(node: NodeReading) -> bytes:
        tree = node.record.tree
        members = tree.items() if type(tree) is dict else ()
        return fingerprint(sorted(item for item in members if item[0] != envelope.KEY and item[1]))

    changes = {
        "adds": [path for path in new if path not in old],
        "updates": [path for path in new if path in old and own(old[path]) != own(new[path])],
        "drops": [path for path in old if path not in new],
    }
    parts = [f"{verb} {listed(paths)}" for verb, paths in changes.items() if paths]
    return f"{whole}: {'; '.join(parts) or 'written afresh'}"


def listed(paths: list[str]) -> str:
    """The first few of some nodes, and the number of the rest."""
    rest = f" and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else ""
    return ", ".join(map(named, paths[:_NAMED])) + rest


def copies_at_risk(
    hierarchy: Hierarchy,
    only_copies: Collection[str],
    plain_folders: Collection[str],
    bytes_of: Callable[[str], object],
) -> Iterator[ValidationProblem]:
    """The problem of each piece of consolidated metadata that may be all that is left of a node.

    Args:
        hierarchy: The store.
        only_copies: The nodes that have an entry, and have lost their files.
        plain_folders: The folders that hold no node.
        bytes_of: Gives a key's bytes, or None.
    """
    lost, plain, nodes = sorted(set(only_copies)), sorted(plain_folders), sorted(hierarchy.nodes)
    holders = {str(p.loc[0]): p for p in hierarchy.problems if is_in_copies(p.loc)}
    for group in sorted({*hierarchy.consolidated, *(key.rpartition("/")[0] for key in holders)}):
        key, copies = _key_of_copies(group, hierarchy), hierarchy.consolidated.get(group)
        entries = copies.nodes if copies else {}
        with_attributes = paths_with_attributes(copies) if copies else set()
        start = len(key_of(group, ""))
        own = [group] if group in lost else []
        paths = [
            path
            for path in (*own, *paths_below(lost, group))
            if path[start:] in entries or path[start:] in with_attributes
        ]
        # A `.zattrs` may be the only entry that is left of a folder.
        lone = (key_of(group, entry) for entry in sorted(with_attributes.difference(entries)))
        paths += (p for p in lone if p in plain_folders and not bytes_of(key_of(p, ZATTRS)))
        if paths:
            message = f"expected the files of {listed(paths)}, found only the copy that is here"
            hint = restoring_hint(hierarchy, paths, bytes_of)
            yield ValidationProblem((key,), message, code=ONLY_COPY, hint=hint)
        elif key in holders and _may_hide_entries(hierarchy, group):
            paths = list(paths_below(plain, group)) or (
                [] if paths_below(nodes, group) else [group]
            )
            if paths:
                what = f"that may be all that is left of the nodes in {listed(paths)}"
                message = f"expected consolidated metadata that can be read, found some {what}"
                hint = "mend it, or remove it if no node has lost its files"
                yield ValidationProblem((key,), message, code=ONLY_COPY, hint=hint)


def _may_hide_entries(hierarchy: Hierarchy, group: str) -> bool:
    """Whether a group's consolidated metadata may hold more than the nodes that were read in it."""
    if (copies := hierarchy.consolidated.get(group)) is None:
        return bool(hierarchy.nodes[group].record.tree.get(envelope.KEY))
    inner = (consolidated_in(entry.record) for entry in copies.nodes.values())
    return bool(copies.problems) or any(entries and entries.nodes for entries in inner)
