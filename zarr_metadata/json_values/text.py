"""Finding places in JSON text, and changing the text at those places alone."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from zarr_metadata.json_values.views import UNSET, copied
from zarr_metadata.problems import Loc

_SKIP = json.JSONDecoder().raw_decode
_GAP = re.compile(r"[ \t\r\n,:\ufeff]*")
_SPACE = " \t\r\n"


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

    @cached_property
    def _lines(self) -> list[int]:
        return [
            int(self.text.startswith("\ufeff")),
            *(m.end() for m in re.finditer("\n", self.text)),
        ]

    def position(self, offset: int) -> tuple[int, int]:
        """An offset's line and column, both from 1."""
        line = max(bisect_right(self._lines, offset), 1)
        return line, offset - self._lines[line - 1] + 1

    def offset(self, line: int, column: int) -> int:
        return self._lines[min(line, len(self._lines)) - 1] + column - 1

    def around(self, start: int, end: int, reach: int = 60) -> tuple[str, str]:
        """The rest of the line before and after a stretch. A long one is cut, with dots."""
        head = self.text[max(start - reach - 1, self._lines[0]) : start].rpartition("\n")[2]
        tail = self.text[end : end + reach + 1].partition("\n")[0].rstrip("\r")
        return "..." + head[4:] if len(head) > reach else head, tail[:-4] + "..." if len(
            tail
        ) > reach else tail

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
                end = _SKIP(text, start)[1]
            if loc in wanted:
                found[loc] = Span(key, start, end)
            return end

        visit((), self._next(0), self._next(0))
        return found

    def _next(self, offset: int) -> int:
        gap = _GAP.match(self.text, offset)
        return gap.end() if gap else offset

    def _previous(self, offset: int) -> int:
        """The offset just after the last character before this that is not white space."""
        while self.text[offset - 1] in _SPACE:
            offset -= 1
        return offset

    def edits(self, changes: list[tuple[Loc, Any]]) -> list[Edit]:
        """For each place, the edit that gives it a value, adds it, or for `UNSET` removes it."""
        spans = self.spans(loc for loc, _ in changes)
        edits = []
        for loc, value in changes:
            spelled = "" if value is UNSET else json.dumps(copied(value))
            if loc not in spans:  # a new member goes last, set out like the first
                _, start, end = spans[loc[:-1]]
                first, last = self._next(start + 1), self._previous(end - 1)
                member = f"{self.text[start + 1 : first] or ' '}{json.dumps(loc[-1])}: {spelled}"
                edits.append(Edit(last, last, member if first == end - 1 else "," + member))
                continue
            key, start, end = spans[loc]
            if value is not UNSET:
                edits.append(Edit(start, end, spelled))
            elif self.text[following := self._next(end)] != "}":
                edits.append(Edit(key, following, ""))
            else:  # the last member takes the comma before it along
                before = self._previous(key)
                edits.append(Edit(before - (self.text[before - 1] == ","), end, ""))
        return edits

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """The file with the edits made, and every other byte as it was."""
        parts, at = [], 0
        for start, end, text in sorted(edits):
            parts += [self.text[at:start], text]
            at = end
        return "".join([*parts, self.text[at:]]).encode()
