"""A hierarchy's problems, warnings and unclaimed declarations, file by file."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from msgspec import Struct, field

from zarr_metadata.definition.declarations import UnclaimedDeclaration
from zarr_metadata.model.hints import Finding, findings_in
from zarr_metadata.problems import Loc, ValidationProblem, changed

Positions: TypeAlias = Mapping[tuple[Loc, str], tuple[int | None, int | None]]
"""From the location and the code of a finding in one file to its line and column."""


class InFile(Struct):
    """What one file has to report, located in that file."""

    problems: list[ValidationProblem] = field(default_factory=list)
    warnings: list[ValidationProblem] = field(default_factory=list)
    unclaimed: dict[Loc, UnclaimedDeclaration] = field(default_factory=dict)

    def placed(self, data: object, known: Positions) -> tuple[list[Finding], list[Finding]]:
        """The findings and the warnings, placed in the file's bytes or else where they are known."""
        findings = findings_in(self.problems, self.unclaimed, data)
        warnings = findings_in(self.warnings, {}, data)
        if type(data) is bytes or not known:
            return findings, warnings
        return _at_positions(findings, known), _at_positions(warnings, known)

    def positions(self, data: object) -> Positions:
        findings, warnings = self.placed(data, {})
        problems = (finding.problem for finding in findings + warnings)
        return {(p.loc, p.code): (p.line, p.column) for p in problems}


def _at_positions(findings: list[Finding], known: Positions) -> list[Finding]:
    placed = []
    for finding in findings:
        problem = finding.problem
        line, column = known.get((problem.loc, problem.code), (problem.line, problem.column))
        placed.append(finding._replace(problem=changed(problem, line=line, column=column)))
    return sorted(placed, key=lambda f: (f.problem.line or 1, f.problem.column or 1))


def by_file(
    problems: Iterable[ValidationProblem],
    warnings: Iterable[ValidationProblem],
    unclaimed: Mapping[Loc, UnclaimedDeclaration],
) -> dict[str, InFile]:
    """By the key of each file that has something to report, folder by folder."""
    files: dict[str, InFile] = {}

    def file_of(loc: Loc) -> InFile:
        return files.get(str(loc[0])) or files.setdefault(str(loc[0]), InFile())

    for problem in problems:
        file_of(problem.loc).problems.append(changed(problem, loc=problem.loc[1:]))
    for warning in warnings:
        file_of(warning.loc).warnings.append(changed(warning, loc=warning.loc[1:]))
    for loc, declaration in unclaimed.items():
        file_of(loc).unclaimed[loc[1:]] = declaration
    return {key: files[key] for key in sorted(files, key=lambda key: key.rpartition("/")[::2])}
