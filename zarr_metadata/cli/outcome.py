"""All that one run found, in all of its targets."""

from collections import Counter
from functools import partial
from typing import Literal, TypeAlias

from msgspec import Struct, field

from zarr_metadata.hierarchy.places import loc_in_node
from zarr_metadata.hierarchy.tree import Hierarchy, findings_by_file, outcomes_in
from zarr_metadata.model.hints import Finding
from zarr_metadata.model.reports import report_of, worst_of
from zarr_metadata.problems import Report
from zarr_metadata.store.target import Target
from zarr_metadata.wording import count

Sort: TypeAlias = Literal["problem", "warning", "unclaimed"]


class Entry(Struct, frozen=True):
    """A finding, in a file of one of the stores or files that the command line names."""

    target: str
    file: str
    sort: Sort
    finding: Finding

    @property
    def position(self) -> tuple[int, int]:
        """Its line and column, or the start of the file if it has none."""
        return self.finding.problem.line or 1, self.finding.problem.column or 1

    @property
    def likeness(self) -> tuple[object, ...]:
        """The same for repeats of one mistake in many nodes of one target, and in their copies."""
        problem = self.finding.problem
        # House rules share one code, so only their messages tell them apart.
        rule = problem.message if problem.code == "custom" else problem.code
        if problem.code in ("refused", "misread", "unmeasured"):
            rule += problem.message.partition(" ")[0]  # the implementation
        return self.target, self.sort, rule, loc_in_node(problem.loc), self.finding.name


class Outcome(Struct):
    nodes: int = 0
    unclaimed: set[object] = field(default_factory=set)  # of a huge file, only some are entries
    entries: list[Entry] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    verdicts: list[tuple[str, bool, str]] = field(default_factory=list)  # name, validity, words
    opens_in: dict[str, str] = field(default_factory=dict)

    def add(self, target: Target, hierarchy: Hierarchy) -> None:
        self.nodes += len(hierarchy.nodes)
        bytes_of = partial(target.bytes_of, hierarchy)
        for key, findings, warnings in findings_by_file(hierarchy, bytes_of):
            entry = partial(Entry, target.name, target.name_of(key))
            self.entries += (
                entry("unclaimed" if f.is_unclaimed else "problem", f) for f in findings
            )
            self.entries += (entry("warning", warning) for warning in warnings)
        self.unclaimed |= {
            (target.name_of(str(loc[0])), loc[1:]) for loc in hierarchy.unclaimed_declarations
        }
        self.unchecked += [f"{target.root or '.'}: {note}" for note in hierarchy.unchecked]
        for path, store in hierarchy.stores.items():
            found = _counted(
                len(store.problems), len(store.warnings), len(store.unclaimed_declarations)
            )
            words = f"{count(len(store.nodes), 'node')}, {found}"
            self.verdicts.append((target.name_of(path), store.valid, words))

    def judge(self, hierarchy: Hierarchy) -> None:
        """Take in where one more target opens."""
        self.opens_in = worst_of([self.opens_in, outcomes_in(hierarchy)])

    def drop_repeats(self) -> None:
        """A node's `.zarray` and `.zattrs` may both have been named, or a store and a part of it.

        Each finding counts once, for the innermost target, so that folding cannot hide that target.
        """
        innermost = sorted(self.entries, key=lambda entry: len(entry.target))
        kept = {(e.file, e.sort, e.finding.problem): e for e in innermost}
        self.entries = [e for e in self.entries if kept[e.file, e.sort, e.finding.problem] is e]

    def count(self, sort: Sort) -> int:
        return sum(entry.sort == sort for entry in self.entries)

    def summary(self) -> str:
        found = Counter(entry.sort for entry in self.entries)
        words = _counted(found["problem"], found["warning"], len(self.unclaimed), len(self.errors))
        return f"Checked {count(self.nodes, 'node')}: {words}."

    def report(self) -> Report:
        return report_of(
            ((e.file, e.finding) for e in self.entries if e.sort != "warning"),
            warnings=((e.file, e.finding) for e in self.entries if e.sort == "warning"),
            nodes=self.nodes,
            unchecked=self.unchecked,
            errors=self.errors,
            opens_in=self.opens_in,
        )


def _counted(problems: int, warnings: int, unclaimed: int, errors: int = 0) -> str:
    counts = {
        "problem": problems,
        "warning": warnings,
        "unclaimed declaration": unclaimed,
        "error": errors,
    }
    parts = [count(number, noun) for noun, number in counts.items() if number]
    return ", ".join(parts if problems or errors else ["no problems", *parts])
