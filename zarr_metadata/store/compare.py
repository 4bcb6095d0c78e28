"""Where nodes differ in meaning: between two stores, or from their consolidated copies."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from zarr_metadata.json_values.compare import differences
from zarr_metadata.json_values.views import JSON, UNSET, copied, fingerprint, text_of
from zarr_metadata.model import ZarrV3NodeMetadataReading
from zarr_metadata.model.v2_consolidated import key_of
from zarr_metadata.problems import Loc, ValidationProblem
from zarr_metadata.store.folder import depth_of
from zarr_metadata.store.hierarchy import NOT_READ, Hierarchy, paths_below
from zarr_metadata.v3 import envelope
from zarr_metadata.wording import place, printable, show


def _shown(value: Any) -> str:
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
            what = f"{place(self.loc)}: {_shown(self.a)} -> {_shown(self.b)}"
        if self.consolidated_in is not None:
            what += f" (by the consolidated metadata of /{self.consolidated_in})"
        return printable(f"/{self.path}: {what}")


def _between(a: Any, b: Any) -> Iterator[tuple[Loc, Any, Any]]:
    """Where two nodes' readings differ. Those with problems have no meaning, only their text."""
    if UNSET in (a._tree, b._tree) or fingerprint(a._tree) == fingerprint(b._tree):
        return
    models = _model(a), _model(b)
    sides = [a._tree, b._tree] if None in models else [model._canonical() for model in models]
    yield from differences(_own_members(a, sides[0]), _own_members(b, sides[1]))


def _model(node: Any) -> Any:
    """A node's model, whatever a policy thinks of it."""
    return node._of(node._tree, node.context).metadata if node.problems else node.metadata


def _own_members(node: Any, tree: Any) -> Any:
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
    ends_a, ends_b = a._ends or {}, b._ends or {}
    for path in sorted({*ends_a, *ends_b}):
        below = ends_a.get(path, UNSET), ends_b.get(path, UNSET)
        if below[0] != below[1] or NOT_READ in below:
            yield Difference(path, ("below",), *below)
    depth = min((side._depth for side in (a, b) if side._depth is not None), default=None)
    sides = [(side, sorted(side.nodes)) for side in (a, b)]
    for group in sorted({*(a._consolidated or ()), *(b._consolidated or ())}):
        if group and not (group in a.nodes and group in b.nodes):
            continue
        for difference in _differences(*(_seen_from(group, *side) for side in sides)):
            is_in_reach = depth is None or depth_of(difference.path) <= depth
            if is_in_reach and (gist := _gist(difference)) not in told:
                told.add(gist)
                yield replace(difference, consolidated_in=group)


def _differences(a: Mapping[str, Any], b: Mapping[str, Any]) -> Iterator[Difference]:
    for path in sorted({*a, *b}):
        pair = a.get(path), b.get(path)
        if any(node is None or node._tree is UNSET for node in pair):
            left, right = (
                UNSET if n is None else "not JSON" if n._tree is UNSET else copied(n._tree)
                for n in pair
            )
            yield Difference(path, (), left, right)
        else:
            for loc, left, right in _between(*pair):
                yield Difference(path, loc, copied(left), copied(right))


def _gist(difference: Difference) -> object:
    """The same for a difference of nodes and for that of their faithful copies."""
    sides = difference.a, difference.b
    if not difference.loc and UNSET in sides:
        return difference.path, difference.a is UNSET
    return difference.path, difference.loc, *(None if v is UNSET else text_of(v) for v in sides)


def _seen_from(group: str, hierarchy: Hierarchy, paths: list[str]) -> dict[str, Any]:
    """The nodes that a reader finds who opens a group, and takes its consolidated metadata if any."""
    own = {group: hierarchy.nodes[group]} if group in hierarchy.nodes else {}
    consolidated = (hierarchy._consolidated or {}).get(group)
    if consolidated is None:
        return own | {path: hierarchy.nodes[path] for path in paths_below(paths, group)}
    copies = {key_of(group, p) if p else group: copy for p, copy in consolidated.nodes.items()}
    # Only a `.zmetadata` has an entry for its own group.
    return copies | own if isinstance(own.get(group), ZarrV3NodeMetadataReading) else copies


def stale(
    consolidated: Any, actual: Mapping[str, Any], was_searched: Callable[[str], bool]
) -> Iterable[ValidationProblem]:
    """The problems of consolidated metadata that does not say what the nodes below it say."""
    for path, node in actual.items():
        if path not in consolidated.nodes:
            message = f"expected an entry for the store's node {show(path, 200)}, found none"
            yield ValidationProblem(
                consolidated._entry(path, node), message, "missing_key", "missing_entry"
            )
            continue
        if node.problems and _model(node) is None:
            continue  # it is the node that needs mending, and its own problems say so
        for loc, stored, copy in _between(node, consolidated.nodes[path]):
            message = f"expected {_shown(stored)}, as the node itself has, found {_shown(copy)}"
            found = None if copy is UNSET else copy
            yield ValidationProblem(
                consolidated._place(path, loc), message, code="stale_entry", input=found
            )
    for path in consolidated.nodes:
        if path not in actual and was_searched(path):
            message = f"expected an entry only for a node in the store, found {show(path, 200)}"
            yield ValidationProblem(
                consolidated._place(path, ()), message, "unknown_key", "extra_entry"
            )
