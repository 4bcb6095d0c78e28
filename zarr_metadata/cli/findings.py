"""Problems and unclaimed declarations, each at its line and column and with a hint."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from zarr_metadata import limits, model
from zarr_metadata.cli.options import CONTEXTS
from zarr_metadata.definition import Context, Definition
from zarr_metadata.definition.bridge.members import member_names
from zarr_metadata.json_values.parse import position
from zarr_metadata.json_values.text import Text
from zarr_metadata.problems import Loc, ValidationProblem, changed
from zarr_metadata.store import Hierarchy
from zarr_metadata.store.folder import named
from zarr_metadata.store.target import Target
from zarr_metadata.v3.definition import CodecDefinition, ExtraFieldDefinition
from zarr_metadata.wording import count, show

_REPAIR = "`zarr-metadata repair` fixes this"
_NULL_FILL = (
    "choose a value with `zarr-metadata repair --null-fill VALUE`. GDAL reads it as nodata, "
    "so 0 would mask real zeros"
)
_STALE = "missing_entry", "extra_entry", "stale_entry"


@dataclass
class Finding:
    """One thing to tell of one place in one file."""

    target: str  # the store or file, of those named on the command line, that it is in
    file: str
    problem: ValidationProblem  # located in the file
    is_unclaimed: bool
    hint: str | None
    line: int = 1
    column: int = 1
    excerpt: tuple[str, str, str] | None = None  # the line: before, at and after the place

    @property
    def within(self) -> Loc:
        """The part of the value to point at, if it has that part."""
        return (
            ("name",)
            if self.problem.code == "unclaimed" and self.problem.kind != "unknown_key"
            else ()
        )

    @property
    def sort(self) -> tuple[object, ...]:
        """The same for repeats of one mistake in many nodes of one target."""
        loc = self.problem.loc
        start = {"consolidated_metadata": 3, "metadata": 2}.get(str(loc[0]), 0) if loc else 0
        wish = (
            self.problem.message
            if self.is_unclaimed
            else self.problem.message.partition(", found ")[0]
        )
        is_of_tree = self.problem.code in ("missing_entry", "stale_entry", "missing_parent")
        return self.target, self.problem.code, loc[start:], None if is_of_tree else wish


def findings_in(target: Target, hierarchy: Hierarchy) -> Iterator[Finding]:
    """Everything that a hierarchy has to tell, file by file, in the order of the text."""
    by_key: dict[str, list[Finding]] = {}
    target_name = target.name_of(target.file or "")

    def add(problem: ValidationProblem, is_unclaimed: bool, hint: str | None) -> None:
        key = str(problem.loc[0])
        message = problem.message.removesuffix(" (a repair exists)")
        inside = changed(problem, loc=problem.loc[1:], message=message)
        finding = Finding(target_name, target.name_of(key), inside, is_unclaimed, hint)
        by_key.setdefault(key, []).append(finding)

    refused = {problem.loc for problem in hierarchy.problems if problem.code == "unclaimed"}
    unclaimed = hierarchy.unclaimed_declarations
    for problem in hierarchy.problems:
        by_policy = unclaimed.get(problem.loc) if problem.code == "unclaimed" else None
        add(problem, False, _name_hint(by_policy) if by_policy else _hint(problem, hierarchy))
    for loc, declaration in unclaimed.items():
        if loc not in refused and len(by_key.get(str(loc[0]), ())) <= 10 * limits.PROBLEMS:
            name, kind = declaration.name, declaration.read_as
            message = f"nothing in the context claims the {kind.label} {show(name)}"
            sort: Any = "unknown_key" if issubclass(kind, ExtraFieldDefinition) else "invalid_value"
            add(
                ValidationProblem(loc, message, sort, "unclaimed", name),
                True,
                _name_hint(declaration),
            )
    for key, findings in by_key.items():
        if key in hierarchy._files and type(data := target.bytes_of(hierarchy, key)) is bytes:
            _place(findings, Text(data))
        yield from sorted(findings, key=lambda finding: (finding.line, finding.column))


def _hint(problem: ValidationProblem, hierarchy: Hierarchy) -> str | None:
    if problem.code in _STALE:
        if not (lost := hierarchy._only_copies):
            return "the consolidated metadata is stale: consolidate the store again"
        others = f" and {count(len(lost) - 1, 'other node')}" if lost[1:] else ""
        return (
            f"the consolidated metadata may be the only copy for {named(lost[0])}{others}: "
            "keep it, and restore any lost files from it"
        )
    if problem.loc[-1] == "fill_value" and (problem.code, problem.input) == ("wrong_type", None):
        return _NULL_FILL
    return _REPAIR if problem.repairable else None


def _name_hint(declaration: Any) -> str | None:
    return _hint_for(declaration._context, declaration.read_as, declaration.name)


@lru_cache(1024)
def _hint_for(context: Context, kind: type[Definition], name: str) -> str | None:
    if (kind, name) == (CodecDefinition, "endian"):
        return _REPAIR
    for option, other in CONTEXTS.items():
        if other.claimant(kind, name):
            return f"`--context {option}` claims it"
    names = [d.name for d in context.definitions(kind) if not d.pattern]
    if issubclass(kind, ExtraFieldDefinition):
        is_array = kind.label.startswith("array")
        names += member_names(model.ZarrV3ArrayMetadata if is_array else model.ZarrV3GroupMetadata)
    near = difflib.get_close_matches(name[:100], names, 1, cutoff=0.7)
    return f"did you mean `{near[0]}`?" if near else None


def _place(findings: list[Finding], text: Text) -> None:
    """Find each finding's place in the text, or the nearest place above it that exists."""
    is_json = not any(position(f.problem) or f.problem.code == "too_large" for f in findings)
    spans = text.spans(f.problem.loc + f.within for f in findings) if is_json else {}
    for finding in findings:
        loc = finding.problem.loc + finding.within
        if where := position(finding.problem):
            start = text.offset(*where)
            end = start + 1
        elif spans:
            key, start, end = next(
                spans[loc[:n]] for n in range(len(loc), -1, -1) if loc[:n] in spans
            )
            start = key if finding.problem.kind == "unknown_key" else start
        else:
            continue
        marked = text.text[start : min(end, start + 60)].partition("\n")[0].rstrip("\r")
        before, after = text.around(start, start + len(marked))
        finding.line, finding.column = text.position(start)
        finding.excerpt = before, marked, after
