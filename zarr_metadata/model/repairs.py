"""Finding the repairs that a document needs, and making them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from zarr_metadata._wording import place, show
from zarr_metadata.definition.context import Context
from zarr_metadata.json_values.views import JSON, UNSET, copied, view
from zarr_metadata.model.members import Fields
from zarr_metadata.model.writer_bugs import BUGS, NO, OLD_NAME, Bug
from zarr_metadata.problems import LEFT_OUT, Loc, ValidationProblem, changed
from zarr_metadata.v3 import envelope
from zarr_metadata.v3.kinds import CodecDefinition, ZarrV3Context

Scan: TypeAlias = Callable[[Any, Context], tuple[Fields, list[ValidationProblem]]]

_BUGS: dict[tuple[int, str], list[Bug]] = {}
for _bug in BUGS:
    for _format in _bug.zarr_formats:
        _BUGS.setdefault((_format, _bug.problem_code), []).append(_bug)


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


def _repair(bug: Bug, loc: Loc, before: Any, after: Any) -> Repair:
    return Repair(loc, bug.code, bug.reason, bug.writers, view(before), view(after))


def repairs_of(problems: Sequence[ValidationProblem], fields: Fields, scan: Scan) -> list[Repair]:
    """The repairs that each remove one of a node's problems."""
    if "_nodes" in fields or (problems and problems[-1] is LEFT_OUT):
        return []  # entries are repaired one by one; and a cut list could not confirm a repair
    tree, context = fields["_tree"], fields["_context"]
    zarr_format = 3 if isinstance(context, ZarrV3Context) else 2
    proposed = []
    for problem in problems:
        before = value_at(tree, problem.loc)
        for bug in _BUGS.get((zarr_format, problem.code), ()) if problem.loc else ():
            if (after := bug.undo(problem.loc, before, fields)) is not NO:
                proposed.append(_repair(bug, problem.loc, before, after))
    if not proposed:
        return []
    left = scan(applied(tree, proposed), context)[1]
    still_wrong = {p.loc[:length] for p in left for length in range(len(p.loc) + 1)}
    return [repair for repair in proposed if repair.loc not in still_wrong]


def renames_of(fields: Fields) -> list[Repair]:
    """The repairs of old names, which a strict read finds unclaimed and not wrong."""
    layout = fields.get("_layout")
    return [
        _repair(OLD_NAME, loc if type(codec._tree) is str else (*loc, "name"), "endian", "bytes")
        for loc, codec in (layout.declarations if layout else ())
        if codec.name == "endian" and codec.read_as is CodecDefinition and codec.definition is None
    ]


def marked_repairable(
    problems: tuple[ValidationProblem, ...], fields: Fields, scan: Scan
) -> tuple[ValidationProblem, ...]:
    """The problems, with those that a repair removes saying so."""
    places = {repair.loc for repair in repairs_of(problems, fields, scan)}
    if not places:
        return problems
    return tuple(
        changed(p, repairable=True, message=f"{p.message} (a repair exists)")
        if p.loc in places
        else p
        for p in problems
    )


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
