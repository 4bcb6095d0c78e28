"""What helps a person to act on the problems of one document: hints, and places in its text."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from zarr_metadata import limits
from zarr_metadata.definition import Context, Definition
from zarr_metadata.definition.bridge.members import member_names
from zarr_metadata.definition.declarations import UnclaimedDeclaration
from zarr_metadata.json_values.text import Text
from zarr_metadata.model.packages import package_hint
from zarr_metadata.model.repairs.finding import REPAIR_HINT
from zarr_metadata.model.v3_array import ZarrV3ArrayMetadata
from zarr_metadata.model.v3_group import ZarrV3GroupMetadata
from zarr_metadata.pickles import built_in
from zarr_metadata.problems import Loc, ProblemKind, ValidationProblem, changed
from zarr_metadata.v3.kinds import ArrayExtraFieldDefinition, CodecDefinition, ExtraFieldDefinition
from zarr_metadata.wording import show

# The module and name of each context that `--context` names, so that it loads only when used.
NAMED_CONTEXTS = {
    "core": ("zarr_metadata.v3.definition", "CORE_CONTEXT"),
    "extensions": ("zarr_metadata.v3.definition", "CORE_AND_EXTENSIONS_CONTEXT"),
    "zarr-python": ("zarr_metadata.v3.definition", "ZARR_PYTHON_CONTEXT"),
    "v2": ("zarr_metadata.v2.definition", "CORE_V2_CONTEXT"),
}
_NULL_FILL_HINT = (
    "choose a value with `zarr-metadata repair --null-fill VALUE`. GDAL reads it as nodata, "
    "so 0 would mask real zeros"
)


class Finding(NamedTuple):
    """A problem, or an unclaimed declaration in the shape of one, with its hint, line and column."""

    problem: ValidationProblem
    is_unclaimed: bool
    excerpt: tuple[str, str, str] | None = None  # its line: before, at and after the place
    name: str | None = None  # of an unclaimed declaration


def findings_in(
    problems: Sequence[ValidationProblem],
    unclaimed: Mapping[Loc, UnclaimedDeclaration],
    data: object = None,
) -> list[Finding]:
    """All that a document has to report. Given its bytes, they are placed and sorted by them."""
    findings = [Finding(changed(p, hint=_hint(p, unclaimed)), False) for p in problems]
    refused = {problem.loc for problem in problems if problem.code == "unclaimed"}
    for loc, declaration in islice(unclaimed.items(), limits.PROBLEMS):
        if loc not in refused:
            name, kind = declaration.name, declaration.read_as
            message = f"nothing in the context claims the {kind.label} {show(name)}"
            sort: ProblemKind = (
                "unknown_key" if issubclass(kind, ExtraFieldDefinition) else "invalid_value"
            )
            hint = _name_hint(declaration)
            notice = ValidationProblem(loc, message, sort, "unclaimed", name, hint=hint)
            findings.append(Finding(notice, True, name=name))
    if type(data) is not bytes or not findings:
        return findings
    return sorted(
        _placed(findings, Text(data)), key=lambda f: (f.problem.line or 1, f.problem.column or 1)
    )


def _hint(problem: ValidationProblem, unclaimed: Mapping[Loc, UnclaimedDeclaration]) -> str | None:
    if problem.code == "unclaimed" and (refused := unclaimed.get(problem.loc)):
        return _name_hint(refused)
    if (problem.loc[-1:], problem.code, problem.input) == (("fill_value",), "wrong_type", None):
        return _NULL_FILL_HINT
    return problem.hint


def _name_hint(declaration: UnclaimedDeclaration) -> str | None:
    kind: type = declaration.read_as
    return _hint_for_name(declaration.context, kind, declaration.name)


@lru_cache(1024)
def _hint_for_name(context: Context, kind: type[Definition], name: str) -> str | None:
    """What may have been meant by a name that the context does not claim."""
    import difflib

    if (kind, name) == (CodecDefinition, "endian"):
        return REPAIR_HINT
    for option, home in NAMED_CONTEXTS.items():
        if built_in(*home).claimant(kind, name):
            return f"`--context {option}` claims it"
    if hint := package_hint(kind, name):
        return hint
    names = [d.name for d in context.definitions(kind) if not d.pattern]
    if issubclass(kind, ExtraFieldDefinition):
        is_array = issubclass(kind, ArrayExtraFieldDefinition)
        names += member_names(ZarrV3ArrayMetadata if is_array else ZarrV3GroupMetadata)
    near = difflib.get_close_matches(name[:100], names, 1, cutoff=0.7)
    return f"did you mean `{near[0]}`?" if near else None


def _placed(findings: Sequence[Finding], text: Text) -> Iterator[Finding]:
    """Each finding at its place in the text, or at the nearest place above it that exists."""
    problems = [finding.problem for finding in findings]
    # An unclaimed declaration is marked at its name.
    locs = [(*p.loc, "name") if p.code == "unclaimed" else p.loc for p in problems]
    # A problem has a line already where the parser stopped. Such a text has no other places.
    stopped = (p.line and p.kind in ("invalid_json", "limit_exceeded") for p in problems)
    is_json = not any(stopped) and not any(p.code == "too_large" for p in problems)
    spans = text.spans(locs) if is_json else {}
    for finding, problem, loc in zip(findings, problems, locs, strict=True):
        if problem.line:
            start = text.offset(problem.line, problem.column or 1)
            end = start + 1
        elif spans:
            loc = problem.loc if problem.kind == "unknown_key" else loc
            key, start, end = next(
                spans[loc[:n]] for n in range(len(loc), -1, -1) if loc[:n] in spans
            )
            start = key if problem.kind == "unknown_key" else start
        else:
            yield finding
            continue
        marked = text.text[start : min(end, start + 60)].partition("\n")[0].rstrip("\r")
        before, after = text.around(start, start + len(marked))
        line, column = text.position(start)
        placed = changed(problem, line=line, column=column)
        yield finding._replace(problem=placed, excerpt=(before, marked, after))
