"""Where nodes differ in meaning: between two stores, or from their consolidated copies."""

import marshal
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from zarr_metadata._wording import place, printable, show
from zarr_metadata.json_values.compare import differences
from zarr_metadata.json_values.views import JSON, UNSET, copied
from zarr_metadata.problems import Loc, ValidationProblem
from zarr_metadata.store.hierarchy import Hierarchy
from zarr_metadata.v3 import envelope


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
    """

    path: str
    loc: Loc
    a: JSON
    b: JSON

    def __str__(self) -> str:
        node = printable(f"/{self.path}")
        if not self.loc and UNSET in (self.a, self.b):
            return f"{node}: only in the {'second' if self.a is UNSET else 'first'}"
        return f"{node}: {place(self.loc)}: {_shown(self.a)} -> {_shown(self.b)}"


def _between(a: Any, b: Any) -> Iterator[tuple[Loc, Any, Any]]:
    """Where two nodes' readings differ. Those with problems have no meaning, only their text."""
    if UNSET in (a._tree, b._tree) or marshal.dumps(a._tree, 2) == marshal.dumps(b._tree, 2):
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
    """Each place where the nodes of two hierarchies differ, ignoring spelling and consolidation.

    A node with problems is compared as it is written. One that is not JSON differs as a whole.
    """
    for path in sorted({*a.nodes, *b.nodes}):
        pair = a.nodes.get(path), b.nodes.get(path)
        if any(node is None or node._tree is UNSET for node in pair):
            sides = (
                UNSET if n is None else "not JSON" if n._tree is UNSET else copied(n._tree)
                for n in pair
            )
            yield Difference(path, (), *sides)
        else:
            for loc, left, right in _between(*pair):
                yield Difference(path, loc, copied(left), copied(right))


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
