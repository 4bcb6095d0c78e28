"""A plan is a set of new file contents. This works out a file's new text, checks it and shows it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal, TypeAlias

import msgspec

from zarr_metadata.hierarchy.places import loc_in_node
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.json_values.load import load
from zarr_metadata.json_values.parse import parse
from zarr_metadata.json_values.text import Text
from zarr_metadata.json_values.views import fingerprint, text_of
from zarr_metadata.model.repairs.repair import Repair, applied, value_at
from zarr_metadata.model.writer import JSONWriter, write_tree
from zarr_metadata.problems import Loc
from zarr_metadata.wording import count, place

Hunk: TypeAlias = tuple[int, int, str, str, str]

_ONE_LINE, _INDENTED = JSONWriter(), JSONWriter(indent=2)


class PlanError(ValueError):
    """A file's new text is not the document that was meant."""


@dataclass(frozen=True)
class PlannedFile:
    """A file's bytes as they are, and as they are to be.

    Attributes:
        key: Its key in the store.
        before: Its bytes as they were, or None if it is new.
        after: Its new bytes, or None if it is to be removed.
        summary: What changes, in a few words.
    """

    key: str
    before: bytes | None = field(repr=False)
    after: bytes | None = field(repr=False)
    # Each edit: where it starts and ends in the old text, its new text, why it is made, and
    # a name that the same edit in another node has too. A file that is written whole has none.
    hunks: tuple[Hunk, ...] = field(default=(), repr=False, compare=False, kw_only=True)
    summary: str = field(default="", compare=False, kw_only=True)
    # The key of the file that a new one is made from. Whoever may read that may read this.
    origin: str = field(default="", repr=False, compare=False, kw_only=True)

    @property
    def action(self) -> Literal["create", "change", "remove"]:
        """What is done to the file."""
        return "create" if self.before is None else "remove" if self.after is None else "change"


@dataclass(frozen=True, repr=False)
class Plan:
    """What `consolidate_hierarchy` and `convert_hierarchy` return.

    Attributes:
        files: The files to write or remove, in that order. There are none if all is done already.
        notes: A sentence for each thing that some program will see differently afterwards.
        opens_in: For a conversion, each implementation's outcome on the v2 and on the v3 metadata.
    """

    files: tuple[PlannedFile, ...]
    notes: tuple[str, ...] = ()
    opens_in: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Plan: {count(len(self.files), 'file')}, {count(len(self.notes), 'note')}>"


@dataclass(frozen=True)
class RepairedFile(PlannedFile):
    """A file that needs repairs.

    Attributes:
        key: Its key in the store. A consolidated copy above the store has `../` in it.
        repairs: The changes, located in the file.
        before: Its bytes as they were, or None if it was lost.
        after: Its bytes with the repairs made, and nothing else changed.
    """

    after: bytes = field(repr=False)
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
    file = RepairedFile(key, data, text.edited(edits.values()), repairs, hunks=hunks)
    verify(file.after, document)
    return file


def _reason(repairs: list[Repair]) -> str:
    return "; ".join(
        f"[{r.code}] {place(r.loc)}: {r.reason} (written by {', '.join(r.writers)})"
        for r in repairs
    )


def _likeness(repairs: list[Repair]) -> str:
    return "; ".join(f"[{r.code}] {place(loc_in_node(r.loc))}" for r in repairs)


def spelled(document: Mapping[str, Any]) -> bytes:
    """The text of a whole new file, indented as zarr-python does, and read back."""
    # The quick way loses NaN, refuses huge numbers, and leaves other characters than ASCII as
    # they are, which old readers refuse.
    with suppress(PlanError, TypeError, ValueError, OverflowError):
        if (data := msgspec.json.format(msgspec.json.encode(document), indent=2)).isascii():
            verify(data, document)
            return data
    data = write_tree(_ONE_LINE, document)
    try:
        data = msgspec.json.format(data, indent=2)
    except msgspec.DecodeError:  # it has a bare NaN, which only the slowest way can indent
        data = write_tree(_INDENTED, document)
    verify(data, document)
    return data


def as_text(data: Any) -> Any:
    """What a source gave for a file, as bytes also if a mapping holds it as parsed JSON."""
    if data is None or type(data) is bytes:
        return data
    tree, problems = load(data)
    return data if problems else write_tree(_INDENTED, tree)


def verify(data: bytes, document: Mapping[str, Any]) -> None:
    """Raise `PlanError` unless a file's new bytes read back as the document."""
    tree, problems = load(data)
    is_alike = not problems and fingerprint(tree) == fingerprint(document)
    if not is_alike and (problems or text_of(tree) != text_of(document)):
        why = problems[0].message if problems else "it is another document"
        raise PlanError(f"its new text does not read back: {why}")


def diff_lines(name: str, file: PlannedFile) -> Iterator[str]:
    """A diff for people, with long lines cut. Each line begins with `-`, `+`, `@` or a space."""
    yield f"--- {name}"
    yield f"+++ {name}"
    text = Text(file.before or b"")
    for start, end, new, reason, _ in sorted(file.hunks):
        yield f"@@ line {text.position(start)[0]} @@ {reason}"
        head, tail = text.around(start, end)
        was, now = (_lines(head + middle + tail) for middle in (text.text[start:end], new))
        yield from ((" " if line in now else "-") + line for line in was)
        yield from ("+" + line for line in now if line not in was)


def _lines(text: str, most: int = 200) -> list[str]:
    lines = (match[0] for match in islice(re.finditer(r"[^\r\n]+", text), most))
    return [line if len(line) <= most else line[: most - 3] + "..." for line in lines]
