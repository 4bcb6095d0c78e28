"""Finding places in JSON text, and changing the text at those places alone."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from zarr_metadata.json_values.views import UNSET, copied
from zarr_metadata.problems import Loc

_SKIP = json.JSONDecoder().raw_decode
_GAP = re.compile(r"[ \t\r\n,:\ufeff]*")
_TO_BRACKET = re.compile(r'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+[\[\]{}]')  # past any strings
_SPACE = " \t\r\n"
_BLOCK = 4096  # characters


class Span(NamedTuple):
    """Offsets in the text: of a member's key, and of its value's start and end."""

    key: int
    start: int
    end: int


class Edit(NamedTuple):
    """Text to put in place of a stretch."""

    start: int
    end: int
    text: str


class Text:
    """The text of a file."""

    def __init__(self, data: bytes) -> None:
        self.text = data.decode(errors="replace")
        self._start = int(self.text.startswith("\ufeff"))

    @cached_property
    def _blocks(self) -> list[tuple[int, int]]:
        """For the start of each block, the number of its line and the offset where that begins.

        An index of every line would take gigabytes for a file that is padded with line ends.
        """
        blocks = [(1, self._start)]
        for start in range(0, len(self.text), _BLOCK):
            blocks.append(self._line_at(start + _BLOCK, start, *blocks[-1]))
        return blocks

    def _line_at(self, offset: int, known: int, line: int, line_start: int) -> tuple[int, int]:
        """An offset's line and where that begins, given the same for an earlier offset."""
        return (
            line + self.text.count("\n", known, offset),
            self.text.rfind("\n", known, offset) + 1 or line_start,
        )

    def position(self, offset: int) -> tuple[int, int]:
        """An offset's line and column, both from 1."""
        block = min(offset, len(self.text)) // _BLOCK
        line, line_start = self._line_at(offset, block * _BLOCK, *self._blocks[block])
        return line, offset - line_start + 1

    def offset(self, line: int, column: int) -> int:
        """The offset of a line and column."""
        offsets = range(self._start, len(self.text))
        line_start = self._start + bisect_left(offsets, line, key=lambda at: self.position(at)[0])
        return line_start + column - 1

    def around(self, start: int, end: int, reach: int = 60) -> tuple[str, str]:
        """The rest of the line before and after a stretch. A long one is cut, with dots."""
        head = self.text[max(start - reach - 1, self._start) : start].rpartition("\n")[2]
        tail = self.text[end : end + reach + 1].partition("\n")[0].rstrip("\r")
        return (
            "..." + head[4:] if len(head) > reach else head,
            tail[:-4] + "..." if len(tail) > reach else tail,
        )

    def spans(self, locs: Iterable[Loc]) -> dict[Loc, Span]:
        """The spans of those places, and the places above them, that exist. The JSON must be valid."""
        wanted = {loc[:length] for loc in locs for length in range(len(loc) + 1)}
        parents = {loc[:-1] for loc in wanted if loc}
        found: dict[Loc, Span] = {}
        text = self.text

        def visit(loc: Loc, key: int, start: int) -> int:
            if loc in parents and text[start] in "[{":
                at, index = self._next(start + 1), 0
                while text[at] not in "]}":
                    step, value = _SKIP(text, at) if text[start] == "{" else (index, at)
                    at, index = self._next(visit((*loc, step), at, self._next(value))), index + 1
                end = at + 1
            else:
                end = self._end_of(start)
            if loc in wanted:
                found[loc] = Span(key, start, end)
            return end

        visit((), self._next(0), self._next(0))
        return found

    def _end_of(self, start: int) -> int:
        """Where a value ends. Parsing a list or an object would take its memory a second time."""
        if self.text[start] not in "[{":
            return _SKIP(self.text, start)[1]
        depth = 0
        for match in _TO_BRACKET.finditer(self.text, start):
            depth += 1 if self.text[match.end() - 1] in "[{" else -1
            if not depth:
                break
        return match.end()

    def _next(self, offset: int) -> int:
        gap = _GAP.match(self.text, offset)
        return gap.end() if gap else offset

    def _previous(self, offset: int) -> int:
        """The offset just after the last character before this that is not white space."""
        while not (kept := self.text[(start := max(offset - _BLOCK, 0)) : offset].rstrip(_SPACE)):
            offset = start
        return start + len(kept)

    def edits(self, changes: Mapping[Loc, Any]) -> dict[Loc, Edit]:
        """For each place, the edit that gives it a value, adds it, or for `UNSET` removes it.

        No place may lie inside another, and only an object's members are added or removed.
        The edits never overlap, and are right only when all of them are made.
        """
        spans = self.spans(changes)
        removed = {loc: spans[loc] for loc in changes if changes[loc] is UNSET and loc in spans}
        edits, emptied = self._removals(removed)
        added_to: set[Loc] = set()
        for loc, value in changes.items():
            if value is UNSET:
                continue
            spelled = json.dumps(copied(value))
            if loc in spans:
                edits[loc] = Edit(spans[loc].start, spans[loc].end, spelled)
                continue
            # A new member goes last, set out like the first.
            _, start, end = spans[loc[:-1]]
            first, last = self._next(start + 1), self._previous(end - 1)
            is_empty = first == end - 1 or loc[:-1] in emptied
            comma = "" if is_empty and loc[:-1] not in added_to else ","
            indent = self.text[start + 1 : first] or " "
            edits[loc] = Edit(last, last, f"{comma}{indent}{json.dumps(loc[-1])}: {spelled}")
            added_to.add(loc[:-1])
        return edits

    def _removals(self, members: Mapping[Loc, Span]) -> tuple[dict[Loc, Edit], set[Loc]]:
        """The edits that remove members, each with one comma, and the objects that they empty."""
        edits, emptied = {}, set()
        trailing: set[int] = set()  # the offsets of removed keys after which no member stays
        for loc, (key, _, end) in sorted(members.items(), key=lambda item: -item[1].key):
            following = self._next(end)
            if self.text[following] != "}" and following not in trailing:
                edits[loc] = Edit(key, following, "")  # with the comma after it
                continue
            trailing.add(key)
            start = self._previous(key)
            if self.text[start - 1] == ",":  # with the comma before it
                start = self._previous(start - 1)
            else:
                emptied.add(loc[:-1])
            edits[loc] = Edit(start, end, "")
        return edits, emptied

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """The file with the edits made, and every other byte as it was."""
        parts, at = [], 0
        # Additions at one offset keep their order.
        for start, end, text in sorted(edits, key=lambda edit: (edit.start, edit.end)):
            parts += [self.text[at:start], text]
            at = end
        return "".join([*parts, self.text[at:]]).encode()
