"""Where nodes differ in meaning between two stores, of one format or of both."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import replace

from zarr_metadata.hierarchy.conversion import Upgrade, differences_across, format_of, in_v3
from zarr_metadata.hierarchy.tree import NOT_READ, Hierarchy, depth_of, paths_below
from zarr_metadata.json_values.views import JSON, UNSET, copied, text_of
from zarr_metadata.model import ZarrV3NodeMetadataReading
from zarr_metadata.model.differences import Difference, node_differences
from zarr_metadata.model.paths import key_of
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import MetadataValidationError


def hierarchy_differences(a: Hierarchy, b: Hierarchy, upgrade: Upgrade) -> Iterator[Difference]:
    """Each place where a reader would see two hierarchies differ. `diff_hierarchies` says more."""
    told = set()
    for difference in _differences(a.nodes, b.nodes, upgrade):
        told.add(_gist(difference))
        yield difference
    for path in sorted({*a.stops, *b.stops}):
        below = a.stops.get(path, UNSET), b.stops.get(path, UNSET)
        if below[0] != below[1] or NOT_READ in below:
            yield Difference(path, ("below",), *below)
    depth = min((side.depth for side in (a, b) if side.depth is not None), default=None)
    sides = [(side, sorted(side.nodes)) for side in (a, b)]
    v2_nodes = {p: n for side in (a, b) for p, n in side.nodes.items() if format_of(n) == 2}

    def in_its_store(path: str, seen: Mapping[str, NodeReading]) -> dict[str, JSON]:
        """A node's upgrade may depend on groups above the one that the reader opened."""
        return upgrade(path, ChainMap(seen, v2_nodes))  # type: ignore[arg-type]

    for group in sorted({*a.consolidated, *b.consolidated}):
        if group and not (group in a.nodes and group in b.nodes):
            continue
        left, right = (_seen_from(group, *side) for side in sides)
        for difference in _differences(left, right, in_its_store):
            is_in_reach = depth is None or depth_of(difference.path) <= depth
            if is_in_reach and (gist := _gist(difference)) not in told:
                told.add(gist)
                yield replace(difference, consolidated_in=group)


def _differences(
    a: Mapping[str, NodeReading], b: Mapping[str, NodeReading], upgrade: Upgrade
) -> Iterator[Difference]:
    for path in sorted({*a, *b}):
        if not all(path in side and side[path].record.tree is not UNSET for side in (a, b)):
            left, right = _as_a_whole(a.get(path)), _as_a_whole(b.get(path))
            has_chunks = path in a and a[path].node_type != "group"
            yield Difference(path, (), left, right, breaks_chunks=has_chunks)
        elif format_of(a[path]) == format_of(b[path]):
            yield from node_differences(a[path], b[path], path)
        else:
            try:
                one, other = (in_v3(path, side, upgrade) for side in (a, b))
            except MetadataValidationError:
                yield from node_differences(a[path], b[path], path)
            else:
                yield from differences_across(one, other, path)


def _as_a_whole(node: NodeReading | None) -> JSON:
    if node is None:
        return UNSET
    return "not JSON" if node.record.tree is UNSET else copied(node.record.tree)


def _gist(difference: Difference) -> object:
    """The same for a difference of nodes and for that of their faithful copies."""
    sides = difference.a, difference.b
    if not difference.loc and UNSET in sides:
        return difference.path, difference.a is UNSET
    return difference.path, difference.loc, *(None if v is UNSET else text_of(v) for v in sides)


def _seen_from(group: str, hierarchy: Hierarchy, paths: list[str]) -> Mapping[str, NodeReading]:
    """The nodes that a reader finds who opens a group, and takes its consolidated metadata if any."""
    own = {group: hierarchy.nodes[group]} if group in hierarchy.nodes else {}
    consolidated = hierarchy.consolidated.get(group)
    if consolidated is None:
        return own | {path: hierarchy.nodes[path] for path in paths_below(paths, group)}
    copies: dict[str, NodeReading]
    copies = {key_of(group, p) if p else group: copy for p, copy in consolidated.nodes.items()}
    # Only a `.zmetadata` has an entry for its own group.
    return copies | own if isinstance(own.get(group), ZarrV3NodeMetadataReading) else copies
