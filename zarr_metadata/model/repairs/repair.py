"""A repair, and how to make some in a tree."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from zarr_metadata.json_values.views import JSON, UNSET, copied
from zarr_metadata.problems import Loc
from zarr_metadata.v3 import envelope
from zarr_metadata.wording import place, show


@dataclass(frozen=True)
class Repair:
    """One change that undoes a known bug of a writer.

    Attributes:
        loc: The place that changed.
        code: The stable name of the bug.
        reason: Why the change is right.
        writers: The software known to write the bug.
        before: The value that was there, or `UNSET` if there was none.
        after: The value that is there now, or `UNSET` if the member was removed.
    """

    loc: Loc
    code: str
    reason: str
    writers: tuple[str, ...]
    before: JSON
    after: JSON

    def __str__(self) -> str:
        before, after = ("nothing" if v is UNSET else show(v) for v in (self.before, self.after))
        return f"{place(self.loc)}: {before} becomes {after} ({self.reason})"

    def __repr__(self) -> str:
        return f"<Repair {self.code} at {place(self.loc)}>"


def value_at(tree: Any, loc: Loc) -> Any:
    """The value at a place, or `UNSET`."""
    for step in loc:
        try:
            tree = tree[step]
        except (LookupError, TypeError):
            return UNSET
    return tree


def entry_path(loc: Loc) -> str:
    """The path of the node that a place in a `zarr.json` is about. It is empty for the file's own."""
    names = []
    while loc[:2] == (envelope.KEY, "metadata") and len(loc) > 2:
        names.append(str(loc[2]))
        loc = loc[3:]
    return "/".join(names)


def applied(tree: Any, repairs: Iterable[Repair]) -> Any:
    """A tree with the repairs made. It shares with the old one all that they leave alone."""
    root = tree.copy()
    fresh = {(): root}
    for repair in repairs:
        holder: Any = root
        for length, step in enumerate(repair.loc[:-1], 1):
            if repair.loc[:length] not in fresh:
                holder[step] = fresh[repair.loc[:length]] = holder[step].copy()  # type: ignore[index]
            holder = holder[step]
        if repair.after is UNSET:
            del holder[repair.loc[-1]]
        else:
            holder[repair.loc[-1]] = copied(repair.after, list)
    return root
