"""How values and places from a document appear in a message: short, and never as control codes."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

WIDTH = 60


def printable(text: str) -> str:
    """The text with every character that a terminal could act on escaped."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def show(value: Any, width: int = WIDTH) -> str:
    """A JSON value as one short line, at a cost that does not grow with the value."""
    text = ""
    for piece in _pieces(value, width):
        text += piece
        if len(text) > width:
            return text[: width - 3] + "..."
    return text


def _pieces(value: Any, width: int) -> Iterator[str]:
    if type(value) is str:
        yield '"' + printable(value[:width].replace("\\", "\\\\").replace('"', '\\"')) + '"'
    elif type(value) is int:
        yield str(value) if value.bit_length() < 4 * width else "an integer too long to show"
    elif value is None or type(value) in (bool, float):
        yield json.dumps(value)
    elif isinstance(value, (list, tuple)):
        yield "["
        for index, item in enumerate(value):
            yield ", " if index else ""
            yield from _pieces(item, width)
        yield "]"
    elif isinstance(value, Mapping):
        yield "{"
        for index, (key, item) in enumerate(value.items()):
            yield f"{', ' if index else ''}{show(key, width)}: "
            yield from _pieces(item, width)
        yield "}"
    else:
        yield f"a Python {printable(type(value).__name__)}"


def place(loc: Iterable[str | int]) -> str:
    """A location as people write one: `codecs[0].configuration.level`."""
    steps = (
        f".{step}"
        if isinstance(step, str) and len(step) < WIDTH and step.isascii() and step.isidentifier()
        else f"[{show(step, 4 * WIDTH)}]"
        for step in loc
    )
    return "".join(steps).removeprefix(".") or "the document"


def count(number: int, noun: str) -> str:
    """`1 problem`, `2 problems`, `3 entries`."""
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"
