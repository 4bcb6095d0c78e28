"""From findings to the one `Report` that Python, HTTP and the command give."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from zarr_metadata.model.hints import Finding, findings_in
from zarr_metadata.model.paths import METADATA_FILES, ZATTRS, split_name
from zarr_metadata.model.read import with_entries
from zarr_metadata.pickles import built_in
from zarr_metadata.problems import Loc, Report, Unclaimed, ValidationProblem, brief_loc, changed
from zarr_metadata.wording import WIDTH, printable

WORST_FIRST = "refuses", "misreads", "unknown", "opens"


def outcomes_of(metadata: object) -> dict[str, str]:
    """From each implementation to what it does with a reading or a hierarchy."""
    # The implementations' rules are built on the models, and are loaded by the first report.
    verdicts = built_in("zarr_metadata.portability", "opens_in")(metadata)
    return {name: verdict.outcome for name, verdict in verdicts.items()}


def worst_of(several: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """For each implementation, the worst of its outcomes."""
    worst: dict[str, str] = {}
    for outcomes in several:
        for name, outcome in outcomes.items():
            worst[name] = min(outcome, worst.get(name, outcome), key=WORST_FIRST.index)
    return worst


def report_of(
    findings: Iterable[tuple[str | None, Finding]],
    *,
    nodes: int,
    warnings: Iterable[tuple[str | None, Finding]] = (),
    unchecked: Iterable[str] = (),
    errors: Iterable[str] = (),
    opens_in: Mapping[str, str],
) -> Report:
    """The report of findings, each with the name of its file. It echoes no huge key or name."""
    problems, unclaimed, failures = [], [], tuple(map(_writable, errors))
    for file, finding in findings:
        problem = _in_file(file, finding.problem)
        if finding.is_unclaimed:
            name = _writable((finding.name or "")[: 4 * WIDTH])
            unclaimed.append(Unclaimed(name=name, **vars(problem)))
        else:
            problems.append(problem)
    return Report(
        valid=not (problems or failures),
        nodes=nodes,
        problems=tuple(problems),
        warnings=tuple(_in_file(file, finding.problem) for file, finding in warnings),
        unclaimed=tuple(unclaimed),
        unchecked=tuple(map(_writable, unchecked)),
        errors=failures,
        opens_in=dict(opens_in),
    )


def _in_file(file: str | None, problem: ValidationProblem) -> ValidationProblem:
    loc = tuple(_writable(s) if isinstance(s, str) else s for s in brief_loc(problem.loc))
    message = _writable(problem.message)
    return changed(problem, loc=loc, message=message, file=file and _writable(file))


def _writable(text: str) -> str:
    """Text that UTF-8 can hold. The name of a file may have lone surrogates."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def stale_note(file: str) -> str:
    """What cannot be checked of a file with consolidated metadata that is read alone."""
    return f"whether the copies in {printable(file)} are stale: name its folder for that"


def report_of_reading(reading: Any) -> Report:
    """The report of one document, with its consolidated entries."""
    whole = with_entries(reading)
    folder, file = split_name(whole.file_name or "")
    warnings, notes = whole.remarks or ((), ())
    if file in METADATA_FILES and any(node is not whole for node in whole.nodes.values()):
        notes = stale_note(file), *notes
    return report_of(
        _findings(whole, file, whole.problems, whole.unclaimed_declarations),
        nodes=len(whole.nodes),
        warnings=_findings(whole, file, warnings, {}) if warnings else (),
        unchecked=[f"{folder or '.'}: {note}" for note in notes],
        opens_in=outcomes_of(whole),
    )


def _is_in_zattrs(problem: ValidationProblem) -> bool:
    is_stray_member = (problem.loc, problem.code) == (("attributes",), "unknown_key")
    return problem.loc[:1] == ("attributes",) and not is_stray_member


def _findings(
    reading: Any, file: str, problems: Sequence[ValidationProblem], unclaimed: Mapping[Loc, Any]
) -> Iterator[tuple[str | None, Finding]]:
    name, data, attributes = reading.file_name, reading.data, reading.attributes_data
    is_zattrs_alone = file == ZATTRS and data is None
    if attributes is None and not is_zattrs_alone:
        for finding in findings_in(problems, unclaimed, data):
            yield name, finding
        return
    # A v2 node's attributes came in a file of their own, and are placed in that.
    inside = [problem for problem in problems if _is_in_zattrs(problem)]
    others = [problem for problem in problems if not _is_in_zattrs(problem)]
    for finding in findings_in(others, unclaimed, data):
        yield name, finding
    for finding in findings_in([changed(p, loc=p.loc[1:]) for p in inside], {}, attributes):
        if is_zattrs_alone:
            yield name, finding
        else:  # the report is of the node, so its locations are those of the reading
            problem = changed(finding.problem, loc=("attributes", *finding.problem.loc))
            yield ZATTRS, finding._replace(problem=problem)
