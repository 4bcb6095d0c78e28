"""How values and places from a document appear in a message: short, and never as control codes."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

WIDTH = 60
_CONTAINERS = list, tuple, Mapping


def printable(text: str) -> str:
    """The text with every character that a terminal could act on escaped."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def show(value: Any, width: int = WIDTH) -> str:
    """A JSON value as one short line, at a cost that does not grow with the value."""
    if type(value) in (str, int) or not isinstance(value, _CONTAINERS):
        text = _scalar(value, width)
    else:
        text = ""
        for piece in _pieces(value, width):
            text += piece
            if len(text) > width:
                break
    return text if len(text) <= width else text[: width - 3] + "..."


def _scalar(value: Any, width: int) -> str:
    kind = type(value)
    if kind is str:
        return '"' + printable(value[:width].replace("\\", "\\\\").replace('"', '\\"')) + '"'
    if kind is int:
        return str(value) if value.bit_length() < 4 * width else "an integer too long to show"
    if value is None or kind is bool or kind is float:
        return json.dumps(value)
    if kind.__name__ == "HugeNumber":
        return str(value.text[: width + 1])
    maker = "NumPy" if kind.__module__ == "numpy" else "Python"  # each has a `bool`
    return f"a {maker} {printable(kind.__name__)}"


def _pieces(value: Any, width: int) -> Iterator[str]:
    is_list = isinstance(value, list | tuple)
    yield "[" if is_list else "{"
    for index, entry in enumerate(value):
        yield (", " if index else "") + ("" if is_list else f"{_scalar(entry, width)}: ")
        item = entry if is_list else value[entry]
        if type(item) in (str, int) or not isinstance(item, _CONTAINERS):
            yield _scalar(item, width)
        else:
            yield from _pieces(item, width)
    yield "]" if is_list else "}"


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
