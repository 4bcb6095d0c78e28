"""Across the two formats: comparing two stores, and checking one store that has both."""

from collections.abc import Iterator, Mapping
from typing import Any

from zarr_metadata.hierarchy.adding import extended
from zarr_metadata.hierarchy.compare import hierarchy_differences
from zarr_metadata.hierarchy.consolidation import listed
from zarr_metadata.hierarchy.conversion import differences_across, disagreement, format_of, in_v3
from zarr_metadata.hierarchy.tree import Hierarchy, depth_of, paths_below
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model import read_node_metadata_v2
from zarr_metadata.model.differences import (
    Difference,
    model_of,
    node_differences,
    with_defaults_shown,
)
from zarr_metadata.model.paths import ZARR_JSON, ZARRAY, ZGROUP, ZMETADATA, key_of, named
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import MetadataValidationError, ValidationProblem
from zarr_metadata.store import ome
from zarr_metadata.store.documents import Get, fetch_node, other_format
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import BaseSource, Remote


def diff_hierarchies(a: Hierarchy, b: Hierarchy) -> Iterator[Difference]:
    """Each place where a reader would see two hierarchies differ, whatever their spelling.

    First come the nodes, and then what else differs for a reader of consolidated metadata.
    A v2 node is compared with a v3 node as `convert_hierarchy` would write it.
    A node with problems is compared as it is written. One that is not JSON differs as a whole.
    """
    return hierarchy_differences(a, b, ome.upgrade)


def in_writing_order(paths: Mapping[str, Any]) -> list[str]:
    """The order in which nodes are converted: the deepest first, and so the root last."""
    return sorted(paths, key=lambda path: (-depth_of(path), path))


def with_both_formats(
    hierarchy: Hierarchy, source: BaseSource, get: Get, settings: Settings
) -> Hierarchy:
    """With the findings of a store whose two formats disagree, or that is half converted.

    Where that does not check all of the other format's metadata, a note says so.
    """
    problems: list[ValidationProblem] = []
    warnings: list[ValidationProblem] = []
    notes = []
    # A server that cannot list often refuses a key that is not there.
    compares = settings.conventions and source.can_list
    for root, store in (hierarchy.stores or {"": hierarchy}).items():
        if "" not in store.nodes:
            continue
        nodes = {key_of(root, path).rstrip("/"): node for path, node in store.nodes.items()}
        own = format_of(nodes[root])
        has_unchecked = not store.beside.keys().isdisjoint((ZARR_JSON, ZGROUP, ZARRAY))
        if compares and own == 2 and not has_unchecked:
            problems += _half_converted(root, nodes, source, get)
        elif compares and own == 3 and has_unchecked:
            v2 = _v2_nodes(nodes, source, get, settings)
            for difference, changes_values in _disagreements(v2, nodes):
                (problems if changes_values else warnings).append(disagreement(difference))
            warnings += _only_in_v3(root, [path for path in nodes if path not in v2])
            has_unchecked = not _is_sound(v2, hierarchy.beside)
        if has_unchecked:
            other, where = other_format(own), f" in {named(root)}" if root else ""
            option = "v2" if other == 2 else "extensions"
            what = f"the v{other} metadata beside the v{own}{where}"
            notes.append(
                (root, f"{what}, which a v{other} context alone selects (`--context {option}`)")
            )
    return extended(hierarchy, problems, warnings, notes)


def _is_sound(v2: Mapping[str, NodeReading], beside: Mapping[str, Any]) -> bool:
    """Whether a store's v2 nodes are valid and claimed, and each `.zmetadata` among them is fresh."""
    if any(node.problems or node.record.unclaimed() for node in v2.values()):
        return False
    paths = sorted(v2)
    for group in paths:
        if (copies := beside.get(key_of(group, ZMETADATA))) is not None:
            start = len(key_of(group, ""))
            actual = {"": v2[group]} | {p[start:]: v2[p] for p in paths_below(paths, group)}
            if copies.problems or copies.nodes.keys() != actual.keys():
                return False
            if any(next(node_differences(n, copies.nodes[p]), None) for p, n in actual.items()):
                return False
    return True


def _half_converted(
    root: str, nodes: Mapping[str, NodeReading], source: BaseSource, get: Get
) -> Iterator[ValidationProblem]:
    paths = [path for path in in_writing_order(nodes) if path != root]
    # Where each request counts, only the node that `convert` writes first is asked for.
    for path in paths[:1] if isinstance(source, Remote) else paths:
        if format_of(nodes[path]) == 2 and get(key_of(path, ZARR_JSON)) is not None:
            found = f"found one in {listed([path])} but none at the root"
            yield ValidationProblem(
                (key_of(root, nodes[root].record.kind.file),),
                f"expected a zarr.json in every node or in none, {found}",
                code="half_converted",
                hint="`zarr-metadata convert` finishes the conversion",
            )
            return


def _only_in_v3(root: str, paths: list[str]) -> Iterator[ValidationProblem]:
    if paths:
        yield ValidationProblem(
            (key_of(root, ZARR_JSON),),
            f"expected v2 files in every node or in none, found none in {listed(paths)}",
            code="half_converted",
            hint="`zarr-metadata convert --remove-v2` removes the rest",
        )


def _v2_nodes(
    nodes: Mapping[str, NodeReading], source: BaseSource, get: Get, settings: Settings
) -> dict[str, NodeReading]:
    with source.map_on_workers() as each:
        found = list(each(lambda path: fetch_node(get, path, 2), nodes))
    context = settings.context_for(2)
    return {
        path: read_node_metadata_v2(files, context)
        for path, files in zip(nodes, found, strict=True)
        if files
    }


def _disagreements(
    v2: Mapping[str, NodeReading], v3: Mapping[str, NodeReading]
) -> Iterator[tuple[Difference, bool]]:
    """Each difference of a node's two formats, and whether it is sure to give other values."""
    for path, old in v2.items():
        new = v3[path]
        if format_of(new) == 2 or model_of(new) is None or old.record.tree is UNSET:
            continue
        if old.node_type and old.node_type != new.node_type:
            yield Difference(path, ("node_type",), old.node_type, new.node_type), True
            continue
        try:
            converted = in_v3(path, v2, ome.upgrade)
        except MetadataValidationError:
            shapes = [node.record.members.get("shape") for node in (old, new)]
            if None not in shapes and shapes[0] != shapes[1]:
                yield Difference(path, ("shape",), shapes[0], shapes[1]), True
            continue
        for difference in differences_across(converted, new, path):
            member = difference.loc[0] if difference.loc else ""
            is_in_doubt = member == "codecs" and _are_respelled(converted, new)
            changes_values = member == "shape" or (difference.breaks_chunks and not is_in_doubt)
            yield with_defaults_shown(difference, converted, new), changes_values


def _are_respelled(a: Any, b: Any) -> bool:
    """Whether two arrays have the same codecs, but one names a codec by way of numcodecs."""
    names = [[codec.name or "" for codec in node.codecs] for node in (a, b)]
    bare = [[name.removeprefix("numcodecs.") for name in side] for side in names]
    return names[0] != names[1] and bare[0] == bare[1]
