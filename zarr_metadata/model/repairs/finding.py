"""Finding which of a node's problems are known bugs."""

from collections.abc import Sequence
from typing import Any

from zarr_metadata.json_values.views import view
from zarr_metadata.model.record import Record
from zarr_metadata.model.repairs.bugs import BUGS, NOT_THIS_BUG, Bug, old_codec_name
from zarr_metadata.model.repairs.repair import Repair, applied, value_at
from zarr_metadata.problems import TOO_MANY_PROBLEMS, Collector, Loc, ValidationProblem, changed

REPAIR_HINT = "`zarr-metadata repair` fixes this"

_BY_PROBLEM: dict[tuple[int, str], list[Bug]] = {}
for _bug in BUGS:
    for _format in _bug.zarr_formats:
        _BY_PROBLEM.setdefault((_format, _bug.problem_code), []).append(_bug)


def _repair(bug: Bug, loc: Loc, before: Any, after: Any) -> Repair:
    return Repair(loc, bug.code, bug.reason, bug.writers, view(before), view(after))


def repairs_of(record: Record, problems: Sequence[ValidationProblem]) -> list[Repair]:
    """The repairs that each remove one of a node's problems."""
    kind, tree = record.kind, record.tree
    if kind.node_type is None or (problems and problems[-1] is TOO_MANY_PROBLEMS):
        return []  # entries are repaired one by one; and a cut list could not confirm a repair
    proposed = []
    for problem in problems:
        for bug in _BY_PROBLEM.get((kind.format.number, problem.code), ()) if problem.loc else ():
            before = value_at(tree, problem.loc)
            if (after := bug.undo(problem.loc, before, record)) is not NOT_THIS_BUG:
                proposed.append(_repair(bug, problem.loc, before, after))
    if not proposed:
        return []
    left = Collector()
    kind.scan(Record(kind, applied(tree, proposed), record.context), left)
    still_wrong = {p.loc[:length] for p in left for length in range(len(p.loc) + 1)}
    return [repair for repair in proposed if repair.loc not in still_wrong]


def renames_of(record: Record) -> list[Repair]:
    """The repairs of old names, which a strict read finds unclaimed and not wrong."""
    return [
        _repair(
            old_codec_name, loc if type(found.tree) is str else (*loc, "name"), found.name, name
        )
        for loc, found in (record.layout.declarations if record.layout else ())
        if (name := old_codec_name.undo(loc, found, record)) is not NOT_THIS_BUG
    ]


def marked_repairable(
    record: Record, problems: tuple[ValidationProblem, ...]
) -> tuple[ValidationProblem, ...]:
    """The problems, with those that a repair removes saying so."""
    if not (repairs := repairs_of(record, problems)):
        return problems
    places = {repair.loc for repair in repairs}
    return tuple(
        changed(p, repairable=True, hint=REPAIR_HINT, message=f"{p.message} (a repair exists)")
        if p.loc in places
        else p
        for p in problems
    )
