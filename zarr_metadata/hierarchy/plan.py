"""A plan is a set of new file contents. This works out a file's new text, checks it and shows it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeAlias

from zarr_metadata.hierarchy.places import loc_in_node
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.json_values.load import load
from zarr_metadata.json_values.parse import parse
from zarr_metadata.json_values.text import Text
from zarr_metadata.json_values.views import text_of
from zarr_metadata.model.repairs.repair import Repair, applied, value_at
from zarr_metadata.problems import Loc
from zarr_metadata.wording import count, place

Hunk: TypeAlias = tuple[int, int, str, str, str]


class PlanError(ValueError):
    """A file's new text is not the document that was meant."""


@dataclass(frozen=True)
class PlannedFile:
    """A file's bytes as they are, and as they are to be."""

    key: str
    before: bytes = field(repr=False)
    after: bytes = field(repr=False)
    # Each change: where it starts and ends in the old text, its new text, why it is made, and
    # a name that the same change in another node has too.
    hunks: tuple[Hunk, ...] = field(repr=False, compare=False)


@dataclass(frozen=True)
class RepairedFile(PlannedFile):
    """A file that needs repairs.

    Attributes:
        key: Its key in the store. A consolidated copy above the store has `../` in it.
        repairs: The changes, located in the file.
        before: Its bytes as they were.
        after: Its bytes with the repairs made, and nothing else changed.
    """

    repairs: tuple[Repair, ...]

    def __setstate__(self, state: dict[str, Any]) -> None:
        state.pop("_edits", None)  # a pickle of 0.1.0 has this in place of the hunks
        vars(self).update({"hunks": ()} | state)


@dataclass(frozen=True, repr=False)
class RepairedHierarchy:
    """What `repair_hierarchy` returns.

    Attributes:
        files: The files that need repairs.
        hierarchy: The reading of the store with those repairs made.
    """

    files: tuple[RepairedFile, ...]
    hierarchy: Hierarchy

    def __repr__(self) -> str:
        return f"<RepairedHierarchy: {count(len(self.files), 'file')}, {self.hierarchy!r}>"


def repaired_file(key: str, data: bytes, repairs: tuple[Repair, ...]) -> RepairedFile:
    """The file with the repairs made. Only the text that is wrong changes."""
    document, text = applied(parse(data), repairs), Text(data)
    # A repair inside another's place, or at the same place, is part of that one's edit.
    places = {repair.loc for repair in repairs}
    parts: dict[Loc, list[Repair]] = {}
    for repair in repairs:
        loc = repair.loc
        outermost = next(loc[:n] for n in range(1, len(loc) + 1) if loc[:n] in places)
        parts.setdefault(outermost, []).append(repair)
    edits = text.edits({loc: value_at(document, loc) for loc in parts})
    hunks = tuple(
        (*edit, _reason(parts[loc]), _likeness(parts[loc])) for loc, edit in edits.items()
    )
    file = RepairedFile(key, data, text.edited(edits.values()), hunks, repairs)
    verify(file, document)
    return file


def _reason(repairs: list[Repair]) -> str:
    return "; ".join(
        f"[{r.code}] {place(r.loc)}: {r.reason} (written by {', '.join(r.writers)})"
        for r in repairs
    )


def _likeness(repairs: list[Repair]) -> str:
    return "; ".join(f"[{r.code}] {place(loc_in_node(r.loc))}" for r in repairs)


def verify(file: PlannedFile, document: Mapping[str, Any]) -> None:
    """Raise `PlanError` unless the file's new bytes read back as the document."""
    tree, problems = load(file.after)
    if problems or text_of(tree) != text_of(document):
        why = problems[0].message if problems else "it is another document"
        raise PlanError(f"its new text does not read back: {why}")


def diff_lines(name: str, file: PlannedFile) -> Iterator[str]:
    """A diff for people, with long lines cut. Each line begins with `-`, `+`, `@` or a space."""
    yield f"--- {name}"
    yield f"+++ {name}"
    text = Text(file.before)
    for start, end, new, reason, _ in sorted(file.hunks):
        yield f"@@ line {text.position(start)[0]} @@ {reason}"
        head, tail = text.around(start, end)
        was, now = (_lines(head + middle + tail) for middle in (text.text[start:end], new))
        yield from ((" " if line in now else "-") + line for line in was)
        yield from ("+" + line for line in now if line not in was)


def _lines(text: str, most: int = 200) -> list[str]:
    lines = (match[0] for match in islice(re.finditer(r"[^\r\n]+", text), most))
    return [line if len(line) <= most else line[: most - 3] + "..." for line in lines]
