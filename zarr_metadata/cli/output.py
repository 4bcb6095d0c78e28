"""What the commands print."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from zarr_metadata.cli.findings import Finding
from zarr_metadata.cli.lines import escaped, say, say_annotation, say_json
from zarr_metadata.store.plan import PlannedFile, diff_lines
from zarr_metadata.wording import count, place

_SHOWN = 3  # of the repeats of one problem in one target


@contextmanager
def progress() -> Iterator[Callable[[int], object] | None]:
    """A count of nodes on a terminal, which goes away when it is done."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.completed:,} nodes read"), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done: bar.update(task, completed=done)


@dataclass
class Outcome:
    """All that one run found."""

    nodes: int = 0
    unclaimed: set[object] = field(default_factory=set)  # of a huge file, only some are findings
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def problems(self) -> int:
        return sum(not finding.is_unclaimed for finding in self.findings)

    @property
    def summary(self) -> str:
        counts = {
            "problem": self.problems,
            "unclaimed declaration": len(self.unclaimed),
            "error": len(self.errors),
        }
        parts = [count(number, noun) for noun, number in counts.items() if number]
        if not (self.problems or self.errors):
            parts.insert(0, "no problems")
        return f"Checked {count(self.nodes, 'node')}: {', '.join(parts)}."


def _folded(findings: Sequence[Finding]) -> Iterator[tuple[Finding, int]]:
    """The first few of each sort of finding. The last of those has the number left out."""
    totals, seen = Counter(f.sort for f in findings), Counter[Any]()
    for finding in findings:
        sort = finding.sort
        seen[sort] += 1
        if seen[sort] <= _SHOWN:
            yield finding, totals[sort] - _SHOWN if seen[sort] == _SHOWN else 0


def _headline(finding: Finding) -> str:
    problem = finding.problem
    return f"{place(problem.loc)}: {problem.message}" if problem.loc else problem.message


def as_text(outcome: Outcome) -> None:
    for finding, more in _folded(outcome.findings):
        colour = "yellow" if finding.is_unclaimed else "red"
        where = f"{finding.file}:{finding.line}:{finding.column}: "
        say(where, (f"[{finding.problem.code}]", colour), " ", _headline(finding))
        if finding.excerpt:
            before, marked, after = finding.excerpt
            gutter = f"{finding.line:>5} | "
            say(gutter, before, (marked, colour), after)
            before, marked = escaped([before, marked])
            say(
                " " * (len(gutter) - 2) + "| " + " " * _width(before),
                ("^" * max(_width(marked), 1), colour),
            )
        if finding.hint:
            say("      = ", ("hint: ", "cyan"), finding.hint)
        if more:
            say(f"      = and {more:,} more like this (`--format json` lists them all)")
    _close(outcome)


def _width(text: str) -> int:
    from rich.cells import cell_len

    return cell_len(text)


def _close(outcome: Outcome) -> None:
    for note in outcome.unchecked:
        say(("not checked: ", "yellow"), note)
    say((outcome.summary, "red" if outcome.problems or outcome.errors else "green"))


def as_json(outcome: Outcome) -> None:
    def entry(f: Finding) -> dict[str, Any]:
        return {
            "file": f.file,
            "line": f.line,
            "column": f.column,
            **asdict(f.problem),
            "hint": f.hint,
        }

    report = {
        "valid": not (outcome.problems or outcome.errors),
        "nodes": outcome.nodes,
        "problems": [entry(f) for f in outcome.findings if not f.is_unclaimed],
        "unclaimed": [entry(f) for f in outcome.findings if f.is_unclaimed],
        "unchecked": outcome.unchecked,
        "errors": outcome.errors,
    }
    say_json(report)


def as_github(outcome: Outcome) -> None:
    for finding, more in _folded(outcome.findings):
        properties = {
            "file": finding.file,
            "line": finding.line,
            "col": finding.column,
            "title": finding.problem.code,
        }
        message = _headline(finding) + (f" ({finding.hint})" if finding.hint else "")
        message += f" (and {more:,} more like this)" if more else ""
        say_annotation("warning" if finding.is_unclaimed else "error", properties, message)
    for error in outcome.errors:
        say_annotation("error", {}, error)
    _close(outcome)


def show_change(name: str, file: PlannedFile) -> None:
    for line in diff_lines(name, file):
        say((line, {"-": "red", "+": "green", "@": "cyan"}.get(line[0], "reset")))
