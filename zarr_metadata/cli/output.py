"""What the commands print."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from zarr_metadata.cli.lines import escaped, say, say_annotation, say_json
from zarr_metadata.hierarchy.plan import PlannedFile, diff_lines
from zarr_metadata.model.hints import Finding
from zarr_metadata.problems import ValidationProblem
from zarr_metadata.wording import count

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


@dataclass(frozen=True)
class Entry:
    """A finding, in a file of one of the stores or files that the command line names."""

    target: str
    file: str
    finding: Finding

    @property
    def position(self) -> tuple[int, int]:
        """Its line and column, or the start of the file if it has none."""
        return self.finding.problem.line or 1, self.finding.problem.column or 1

    @property
    def likeness(self) -> tuple[object, ...]:
        """The same for repeats of one mistake in many nodes of one target, and in their copies."""
        problem, loc = self.finding.problem, self.finding.problem.loc
        start = {"consolidated_metadata": 3, "metadata": 2}.get(str(loc[0]), 0) if loc else 0
        # House rules share one code, so only their messages tell them apart.
        rule = problem.message if problem.code == "custom" else problem.code
        return self.target, rule, loc[start:], self.finding.is_unclaimed and problem.input


@dataclass
class Outcome:
    """All that one run found."""

    nodes: int = 0
    unclaimed: set[object] = field(default_factory=set)  # of a huge file, only some are entries
    entries: list[Entry] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def problems(self) -> int:
        return sum(not entry.finding.is_unclaimed for entry in self.entries)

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


def _folded(entries: Sequence[Entry]) -> Iterator[tuple[Entry, int]]:
    """The first few of the entries that are alike. The last of those has the number left out."""
    totals, seen = Counter(entry.likeness for entry in entries), Counter[object]()
    for entry in entries:
        seen[likeness := entry.likeness] += 1
        if seen[likeness] <= _SHOWN:
            yield entry, totals[likeness] - _SHOWN if seen[likeness] == _SHOWN else 0


def _headline(problem: ValidationProblem) -> str:
    return str(problem) if problem.loc else problem.message


def as_text(outcome: Outcome) -> None:
    for entry, more in _folded(outcome.entries):
        (problem, is_unclaimed, excerpt), (line, column) = entry.finding, entry.position
        colour = "yellow" if is_unclaimed else "red"
        where = f"{entry.file}:{line}:{column}: "
        say(where, (f"[{problem.code}]", colour), " ", _headline(problem))
        if excerpt:
            before, marked, after = excerpt
            gutter = f"{line:>5} | "
            say(gutter, before, (marked, colour), after)
            before, marked = escaped([before, marked])
            indent = " " * (len(gutter) - 2) + "| " + " " * _width(before)
            say(indent, ("^" * max(_width(marked), 1), colour))
        if problem.hint:
            say("      = ", ("hint: ", "cyan"), problem.hint)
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
    problems: list[object] = []
    unclaimed: list[object] = []
    for entry in outcome.entries:
        (problem, is_unclaimed, _), (line, column) = entry.finding, entry.position
        where = {"file": entry.file, "line": line, "column": column}
        (unclaimed if is_unclaimed else problems).append(asdict(problem) | where)
    report = {
        "valid": not (outcome.problems or outcome.errors),
        "nodes": outcome.nodes,
        "problems": problems,
        "unclaimed": unclaimed,
        "unchecked": outcome.unchecked,
        "errors": outcome.errors,
    }
    say_json(report)


def as_github(outcome: Outcome) -> None:
    for entry, more in _folded(outcome.entries):
        (problem, is_unclaimed, _), (line, column) = entry.finding, entry.position
        properties = {"file": entry.file, "line": line, "col": column, "title": problem.code}
        message = _headline(problem) + (f" ({problem.hint})" if problem.hint else "")
        message += f" (and {more:,} more like this)" if more else ""
        say_annotation("warning" if is_unclaimed else "error", properties, message)
    for error in outcome.errors:
        say_annotation("error", {}, error)
    _close(outcome)


def show_change(name: str, file: PlannedFile) -> None:
    for line in diff_lines(name, file):
        say((line, {"-": "red", "+": "green", "@": "cyan"}.get(line[0], "reset")))
