"""What the commands print. Text from a document or a file name is always escaped."""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

import typer

from zarr_metadata._wording import count, place, printable
from zarr_metadata.cli.findings import Finding
from zarr_metadata.json_values.text import Text
from zarr_metadata.store import RepairedFile

_SHOWN = 3  # of the repeats of one problem


def _safe(text: str) -> str:
    # CI runners act on "##[" anywhere in a line.
    return printable(text.replace("\t", " ")).replace("##[", "##\\x5b")


def echo(line: str, *, err: bool = False) -> None:
    """Print a line as it is. If the pipe has closed, go on, so that the exit code is still right."""
    try:
        typer.echo(line, err=err)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2 if err else 1)


def say(*parts: str | tuple[str, str], error: bool = False) -> None:
    """Print one line. A part is text, or text and its colour."""
    plain = bool(os.environ.get("NO_COLOR")) or os.environ.get("TERM") == "dumb"
    pieces = (
        _safe(part)
        if isinstance(part, str)
        else _safe(part[0])
        if plain
        else typer.style(_safe(part[0]), fg=part[1])
        for part in parts
    )
    line = "".join(pieces)
    echo("./" + line if line.startswith("::") else line, err=error)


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

    return cell_len(_safe(text))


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
    echo(json.dumps(report, indent=2).replace("##[", "##\\u005b"))


def as_github(outcome: Outcome) -> None:
    def escaped(text: str, special: str = "%") -> str:
        return "".join(f"%{ord(c):02X}" if c in special else c for c in _safe(text))

    for finding, more in _folded(outcome.findings):
        properties = {
            "file": finding.file,
            "line": finding.line,
            "col": finding.column,
            "title": finding.problem.code,
        }
        where = ",".join(f"{key}={escaped(str(value), '%:,')}" for key, value in properties.items())
        message = _headline(finding) + (f" ({finding.hint})" if finding.hint else "")
        message += f" (and {more:,} more like this)" if more else ""
        echo(f"::{'warning' if finding.is_unclaimed else 'error'} {where}::{escaped(message)}")
    for error in outcome.errors:
        echo(f"::error::{escaped(error)}")
    _close(outcome)


def show_repairs(name: str, file: RepairedFile) -> None:
    """A diff with one hunk for each repair."""
    say((f"--- {name}", "red"))
    say((f"+++ {name}", "green"))
    text = Text(file.before)
    for (start, end, new), repair in sorted(
        zip(file._edits, file.repairs, strict=True), key=lambda pair: pair[0]
    ):
        why = f" {place(repair.loc)}: {repair.reason} (written by {', '.join(repair.writers)})"
        say((f"@@ line {text.position(start)[0]} @@", "cyan"), why)
        before, after = text.around(start, end)
        was, now = (
            (before + middle + after).replace("\r", "").split("\n")
            for middle in (text.text[start:end], new)
        )
        for line in was:
            say((" " + line, "reset") if line in now else ("-" + line, "red"))
        for line in now:
            if line not in was:
                say(("+" + line, "green"))
