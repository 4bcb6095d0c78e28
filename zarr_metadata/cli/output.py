"""Printing findings, and the changes of a plan."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from zarr_metadata.cli.folding import SHOWN, folded, more_like_this
from zarr_metadata.cli.lines import escaped, say, say_annotation, say_json
from zarr_metadata.cli.outcome import Outcome
from zarr_metadata.hierarchy.plan import PlannedFile, diff_lines
from zarr_metadata.problems import ValidationProblem


def _headline(problem: ValidationProblem) -> str:
    return str(problem) if problem.loc else problem.message


def as_text(outcome: Outcome) -> None:
    for entry, more in folded(outcome.entries, attrgetter("likeness")):
        problem, (line, column) = entry.finding.problem, entry.position
        colour = "red" if entry.sort == "problem" else "yellow"
        label = f"warning: [{problem.code}]" if entry.sort == "warning" else f"[{problem.code}]"
        say(f"{entry.file}:{line}:{column}: ", (label, colour), " ", _headline(problem))
        if entry.finding.excerpt:
            before, marked, after = entry.finding.excerpt
            gutter = f"{line:>5} | "
            say(gutter, before, (marked, colour), after)
            before, marked = escaped([before, marked])
            indent = " " * (len(gutter) - 2) + "| " + " " * _width(before)
            say(indent, ("^" * max(_width(marked), 1), colour))
        if problem.hint:
            say("      = ", ("hint: ", "cyan"), problem.hint)
        if more:
            say(f"      = {more_like_this(more)}")
    _close(outcome)


def _width(text: str) -> int:
    from rich.cells import cell_len

    return cell_len(text)


def where_it_opens(outcomes: Mapping[str, str]) -> str:
    """One line with every implementation's outcome."""
    leads = {
        "opens": "Opens in",
        "refuses": "Refused by",
        "misreads": "Silently misread by",
        "unknown": "Not known for",
    }
    sentences = []
    for outcome, lead in leads.items():
        if names := [name for name in outcomes if outcomes[name] == outcome]:
            every = f"{'any' if outcome == 'unknown' else 'every'} measured implementation"
            sentences.append(
                f"{lead} {every if len(names) == len(outcomes) else ', '.join(names)}."
            )
    return " ".join(sentences)


def _close(outcome: Outcome) -> None:
    for note in outcome.unchecked:
        say(("not checked: ", "yellow"), note)
    for name, is_valid, words in outcome.verdicts:
        say(f"{name}: ", ("valid", "green") if is_valid else ("invalid", "red"), f" ({words})")
    if outcome.opens_in:
        # Where there are problems, those are the reasons to look at first.
        has_reasons = set(outcome.opens_in.values()) != {"opens"} and not outcome.count("problem")
        why = " `zarr-metadata info` says why." if has_reasons else ""
        say(where_it_opens(outcome.opens_in), why)
    say((outcome.summary(), "red" if outcome.count("problem") or outcome.errors else "green"))


def report_json(outcome: Outcome) -> object:
    return outcome.report().model_dump(mode="json")


def as_json(outcome: Outcome) -> None:
    say_json(report_json(outcome))


def as_github(outcome: Outcome) -> None:
    for entry, more in folded(outcome.entries, attrgetter("likeness")):
        problem, (line, column) = entry.finding.problem, entry.position
        properties = {"file": entry.file, "line": line, "col": column, "title": problem.code}
        message = _headline(problem) + (f" ({problem.hint})" if problem.hint else "")
        message += f" (and {more:,} more like this)" if more else ""
        say_annotation("error" if entry.sort == "problem" else "warning", properties, message)
    for error in outcome.errors:
        say_annotation("error", {}, error)
    _close(outcome)


def show_changes(files: Sequence[tuple[str, PlannedFile]]) -> None:
    """A diff of the named files. Of one change in many nodes, it has only the first few."""
    seen = Counter[str]()
    for name, file in files:
        hunks = []
        for hunk in sorted(file.hunks):
            seen[likeness := hunk[-1]] += 1
            if seen[likeness] <= SHOWN:
                hunks.append(hunk)
        for line in diff_lines(name, replace(file, hunks=tuple(hunks))) if hunks else ():
            say((line, {"-": "red", "+": "green", "@": "cyan"}.get(line[0], "reset")))
    for likeness, total in seen.items():
        if total > SHOWN:
            say((likeness, "cyan"), f": {more_like_this(total - SHOWN)}")
