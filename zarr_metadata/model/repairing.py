"""What the repairing readers do: undo known writer bugs, and then read strictly."""

from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from zarr_metadata._wording import count
from zarr_metadata.model.reading import Reading
from zarr_metadata.model.repairs import Repair, applied, renames_of, repairs_of
from zarr_metadata.model.v3_consolidated import consolidated_in
from zarr_metadata.model.v3_nodes import ZarrV3NodeMetadataReading
from zarr_metadata.v3 import envelope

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


def repairs_for(reading: Any) -> list[Repair]:
    """Every repair that a reading's document needs, in the order in which to make them."""
    if any(problem.kind == "invalid_json" for problem in reading.problems):
        return []  # what stands in the tree for such a part is not what was written
    if hasattr(reading, "nodes"):
        return [
            replace(repair, loc=reading._place(path, repair.loc))
            for path, node in reading.nodes.items()
            for repair in repairs_for(node)
        ]
    repairs = []
    # One repair can show the need for another, as a codec's new name does for those after it.
    while found := renames_of(vars(reading)) or repairs_of(
        reading.problems, vars(reading), reading._scan
    ):
        repairs += found
        reading = reading._build(applied(reading._tree, found), reading.context)
    if isinstance(reading, ZarrV3NodeMetadataReading) and (entries := consolidated_in(reading)):
        repairs += [replace(r, loc=(envelope.KEY, *r.loc)) for r in repairs_for(entries)]
    return repairs


def repaired(reading: R) -> Repaired[R]:
    repairs = tuple(repairs_for(reading))
    if repairs:
        reading = reading._build(applied(reading._tree, repairs), reading.context)
    return Repaired(reading, repairs)
