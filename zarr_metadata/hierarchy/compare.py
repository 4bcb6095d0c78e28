"""Where nodes differ in meaning: between two stores, or from their consolidated copies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from zarr_metadata.hierarchy.tree import NOT_READ, Hierarchy, depth_of, paths_below
from zarr_metadata.json_values.compare import differences
from zarr_metadata.json_values.views import JSON, UNSET, copied, fingerprint, text_of
from zarr_metadata.model import ZarrV3NodeMetadataReading
from zarr_metadata.model.document import Document
from zarr_metadata.model.paths import key_of
from zarr_metadata.model.read import read_tree
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import Loc
from zarr_metadata.v3 import envelope
from zarr_metadata.wording import place, printable, show


def shown(value: object) -> str:
    return "nothing" if value is UNSET else show(value)


@dataclass(frozen=True)
class Difference:
    """One place where two hierarchies differ in meaning.

    Attributes:
        path: The node's path.
        loc: The place in the node's simplest spelling. It is empty if one side lacks the node.
        a: The first side's value, or `UNSET` if it has none or leaves it at its default.
        b: The same for the second side.
        consolidated_in: The path of a group, if only readers of its consolidated metadata see this.
    """

    path: str
    loc: Loc
    a: JSON
    b: JSON
    consolidated_in: str | None = None

    def __str__(self) -> str:
        if not self.loc and UNSET in (self.a, self.b):
            what = f"only in the {'second' if self.a is UNSET else 'first'}"
        else:
            what = f"{place(self.loc)}: {shown(self.a)} -> {shown(self.b)}"
        if self.consolidated_in is not None:
            what += f" (by the consolidated metadata of /{self.consolidated_in})"
        return printable(f"/{self.path}: {what}")


def between(a: NodeReading, b: NodeReading) -> Iterator[tuple[Loc, Any, Any]]:
    """Where two nodes' readings differ. Those with problems have no meaning, only their text."""
    left, right = a.record.tree, b.record.tree
    if left is UNSET or right is UNSET or fingerprint(left) == fingerprint(right):
        return
    if (model_a := model_of(a)) is not None and (model_b := model_of(b)) is not None:
        left, right = model_a.to_canonical_json(), model_b.to_canonical_json()
    yield from differences(_own_members(a, left), _own_members(b, right))


def model_of(node: NodeReading) -> Document | None:
    """A node's model, whatever a policy thinks of it."""
    if node.problems:
        node = read_tree(node.record.kind, node.record.tree, node.context)
    return node.metadata


def _own_members(node: NodeReading, tree: object) -> object:
    """Without empty attributes, and without a group's consolidated metadata, which is about others."""
    if type(tree) is not dict:
        return tree
    about_others = envelope.KEY if node.node_type == "group" else None
    return {k: v for k, v in tree.items() if k != about_others and (k, v) != ("attributes", {})}


def diff_hierarchies(a: Hierarchy, b: Hierarchy) -> Iterator[Difference]:
    """Each place where a reader would see two hierarchies differ, whatever their spelling.

    First come the nodes, and then what else differs for a reader of consolidated metadata.
    A node with problems is compared as it is written. One that is not JSON differs as a whole.
    """
    told = set()
    for difference in _differences(a.nodes, b.nodes):
        told.add(_gist(difference))
        yield difference
    for path in sorted({*a.stops, *b.stops}):
        below = a.stops.get(path, UNSET), b.stops.get(path, UNSET)
        if below[0] != below[1] or NOT_READ in below:
            yield Difference(path, ("below",), *below)
    depth = min((side.depth for side in (a, b) if side.depth is not None), default=None)
    sides = [(side, sorted(side.nodes)) for side in (a, b)]
    for group in sorted({*a.consolidated, *b.consolidated}):
        if group and not (group in a.nodes and group in b.nodes):
            continue
        for difference in _differences(*(_seen_from(group, *side) for side in sides)):
            is_in_reach = depth is None or depth_of(difference.path) <= depth
            if is_in_reach and (gist := _gist(difference)) not in told:
                told.add(gist)
                yield replace(difference, consolidated_in=group)


def _differences(
    a: Mapping[str, NodeReading], b: Mapping[str, NodeReading]
) -> Iterator[Difference]:
    for path in sorted({*a, *b}):
        if all(path in side and side[path].record.tree is not UNSET for side in (a, b)):
            for loc, left, right in between(a[path], b[path]):
                yield Difference(path, loc, copied(left), copied(right))
        else:
            yield Difference(path, (), _as_a_whole(a.get(path)), _as_a_whole(b.get(path)))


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
