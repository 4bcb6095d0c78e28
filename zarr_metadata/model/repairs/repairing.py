"""What the repairing readers do: undo known writer bugs, and then read strictly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from zarr_metadata.json_values.views import JSON
from zarr_metadata.model.entries import place_in_entries
from zarr_metadata.model.read import consolidated_in, read_tree
from zarr_metadata.model.reading import Reading
from zarr_metadata.model.repairs.finding import renames_of, repairs_of
from zarr_metadata.model.repairs.null_fill import (
    chosen_fill,
    copies_in,
    is_contradicted,
    null_fill_repair,
)
from zarr_metadata.model.repairs.repair import Repair, applied, entry_path
from zarr_metadata.v3 import envelope
from zarr_metadata.wording import count

R = TypeVar("R", bound=Reading[Any])


@dataclass(frozen=True)
class Repaired(Generic[R]):
    """What a repairing reader returns.

    Attributes:
        reading: The strict reading of the repaired document.
        repairs: Each change that was made.
    """

    reading: R
    repairs: tuple[Repair, ...]

    def __repr__(self) -> str:
        return f"<Repaired: {count(len(self.repairs), 'repair')}, {self.reading!r}>"


def repairs_for(reading: Any, null_fill: JSON = None) -> list[Repair]:
    """Every repair that a reading's document needs, in the order in which to make them.

    Args:
        reading: Of a node or of consolidated metadata.
        null_fill: The value to put in place of a null v3 fill value, wherever it fits and the
            document has no other value for that array. With None, null stays.
    """
    null_fill = chosen_fill(null_fill)
    repairs = _all_repairs(reading, null_fill)
    if null_fill is None:
        return repairs
    copies: dict[str, list[Any]] = {}
    for path, document in copies_in(reading.record.tree):
        copies.setdefault(path, []).append(document)
    return [
        repair
        for repair in repairs
        if not is_contradicted(repair, copies.get(entry_path(repair.loc), ()), reading.context)
    ]


def _all_repairs(reading: Any, null_fill: JSON) -> list[Repair]:
    if any(problem.kind == "invalid_json" for problem in reading.problems):
        return []  # what stands in the tree for such a part is not what was written
    if reading.record.entries is not None:
        return [
            replace(repair, loc=place_in_entries(path, node.record.kind, repair.loc))
            for path, node in reading.nodes.items()
            for repair in _all_repairs(node, null_fill)
        ]
    repairs = []
    # One repair can show the need for another, as a codec's new name does for those after it.
    while found := renames_of(reading.record) or repairs_of(reading.record, reading.problems):
        repairs += found
        reading = _read_with(reading, found)
    if reading.record.kind.format.number == 3:
        if null_fill is not None and (fill := null_fill_repair(reading, null_fill)):
            repairs.append(fill)
        if entries := consolidated_in(reading.record):
            inside = _all_repairs(entries, null_fill)
            repairs += [replace(repair, loc=(envelope.KEY, *repair.loc)) for repair in inside]
    return repairs


def _read_with(reading: Any, repairs: Sequence[Repair]) -> Any:
    record = reading.record
    return read_tree(record.kind, applied(record.tree, repairs), record.context)


def repaired(reading: R, null_fill: JSON = None) -> Repaired[R]:
    """The reading of the document with its repairs made. `repairs_for` explains `null_fill`."""
    repairs = tuple(repairs_for(reading, null_fill))
    if repairs:
        reading = _read_with(reading, repairs)
    return Repaired(reading, repairs)
