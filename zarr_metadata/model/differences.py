"""Where two nodes differ in meaning, in one format or across both."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from zarr_metadata.json_values.compare import differences
from zarr_metadata.json_values.views import JSON, UNSET, copied, fingerprint
from zarr_metadata.model.breaking import DESCRIPTIVE, Change
from zarr_metadata.model.document import Document
from zarr_metadata.model.read import read_tree
from zarr_metadata.model.record import Recorded
from zarr_metadata.model.repairs.repair import value_at
from zarr_metadata.problems import Loc, MetadataValidationError
from zarr_metadata.v3 import envelope
from zarr_metadata.wording import place, printable, show


def shown(value: object) -> str:
    return "nothing" if value is UNSET else show(value)


@dataclass(frozen=True)
class Difference:
    """One place where two nodes or two hierarchies differ in meaning.

    Attributes:
        path: The node's path. It is empty for the root, and for a node that is compared alone.
        loc: The place in the node's simplest spelling, which across formats is v3's. It is empty
            if one side lacks the node.
        a: The first side's value, or `UNSET` if it has none or leaves it at its default.
        b: The same for the second side.
        consolidated_in: The path of a group, if only readers of its consolidated metadata see this.
        breaks_chunks: Whether values that were stored under the first side may be lost or read
            differently under the second. Where we cannot tell, it is true.
    """

    path: str
    loc: Loc
    a: JSON
    b: JSON
    consolidated_in: str | None = None
    breaks_chunks: bool = True

    def __str__(self) -> str:
        if not self.loc and UNSET in (self.a, self.b):
            what = f"only in the {'second' if self.a is UNSET else 'first'}"
        else:
            what = f"{place(self.loc)}: {shown(self.a)} -> {shown(self.b)}"
        if self.consolidated_in is not None:
            what += f" (by the consolidated metadata of /{self.consolidated_in})"
        return printable(f"/{self.path}: {what}")


def node_differences(a: Recorded, b: Recorded, path: str = "") -> Iterator[Difference]:
    """Where two nodes differ, each a model or a reading.

    A node with problems has no meaning, so the two are then compared as they are written. So are a
    v3 node and a v2 node that has no v3 form. Nothing is yielded if either is not JSON.
    """
    left, right = a.record.tree, b.record.tree
    if left is UNSET or right is UNSET or fingerprint(left) == fingerprint(right):
        return
    models = _in_one_format(model_of(a), model_of(b))
    if models:
        left, right = (model.to_canonical_json() for model in models)
    types = a.record.kind.node_type, b.record.kind.node_type
    change = Change(*models, (left, right)) if models and types == ("array", "array") else None
    for loc, old, new in differences(_own_members(left, types[0]), _own_members(right, types[1])):
        if change:
            breaks = change.breaks_chunks(loc)
        else:
            breaks = types[0] != "group" and not (loc and loc[0] in DESCRIPTIVE)
        yield Difference(path, loc, copied(old), copied(new), breaks_chunks=breaks)


def with_defaults_shown(difference: Difference, a: Recorded, b: Recorded) -> Difference:
    """The difference, with what a side spells out there though it is the default."""
    first, second = (
        copied(value_at(side.record.tree, difference.loc)) if value is UNSET else value
        for side, value in ((a, difference.a), (b, difference.b))
    )
    return replace(difference, a=first, b=second)


def model_of(node: Any) -> Document | None:
    """The model of a reading, whatever a policy thinks of it. A model is its own."""
    if isinstance(node, Document):
        return node
    if node.problems:
        node = read_tree(node.record.kind, node.record.tree, node.context)
    model: Document | None = node.metadata
    return model


def _in_one_format(a: Any, b: Any) -> tuple[Any, Any] | None:
    if a is None or b is None:
        return None
    if a.zarr_format == b.zarr_format:
        return a, b
    try:
        return (a.to_v3(), b) if a.zarr_format == 2 else (a, b.to_v3())
    except MetadataValidationError:
        return None


def _own_members(tree: object, node_type: str | None) -> object:
    """Without empty attributes, and without a group's consolidated metadata, which is about others."""
    if type(tree) is not dict:
        return tree
    about_others = envelope.KEY if node_type == "group" else None
    return {k: v for k, v in tree.items() if k != about_others and (k, v) != ("attributes", {})}
