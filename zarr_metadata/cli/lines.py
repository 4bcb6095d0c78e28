"""Printing lines. Whatever text they hold, no terminal and no CI runner acts on it.

Each line is escaped once it is finished, since harmless pieces can be joined into a command.
"""

import json
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import typer

from zarr_metadata.json_values.views import UNSET, copied, text_of
from zarr_metadata.store.sources import without_secrets
from zarr_metadata.wording import printable

# The last character of "##[" or "##vso[" anywhere, and the first of "::" after leading blanks.
_COMMAND = re.compile(r"(?:##|##vso)(\[)|^ *(:):", re.IGNORECASE)


def _echo(line: str, *, err: bool = False) -> None:
    """Print a line as it is. If the pipe has closed, go on, so that the exit code is still right."""
    try:
        typer.echo(line, err=err)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2 if err else 1)


def _printable(text: str) -> str:
    return printable(text.replace("\t", " "))


def escaped(pieces: Sequence[str]) -> list[str]:
    """The pieces of one line, printable, and such that together they spell no workflow command."""
    pieces = [_printable(piece) for piece in pieces]
    unsafe = {match.start(match.lastindex or 0) for match in _COMMAND.finditer("".join(pieces))}
    if not unsafe:
        return pieces
    safe, start = [], 0
    for piece in pieces:
        characters = enumerate(piece, start)
        safe.append("".join(f"\\x{ord(c):02x}" if at in unsafe else c for at, c in characters))
        start += len(piece)
    return safe


def say(*parts: str | tuple[str, str], error: bool = False) -> None:
    """Print one line. A part is text, or text and its colour."""
    plain = bool(os.environ.get("NO_COLOR")) or os.environ.get("TERM") == "dumb"
    texts = escaped([part if isinstance(part, str) else part[0] for part in parts])
    pieces = (
        text if plain or isinstance(part, str) else typer.style(text, fg=part[1])
        for text, part in zip(texts, parts, strict=True)
    )
    _echo("".join(pieces), err=error)


def say_json(value: Any) -> None:
    text = json.dumps(value, indent=2)
    _echo(re.sub(r"(##|##vso)\[", r"\1\\u005b", text, flags=re.IGNORECASE))


def json_members(**values: Any) -> dict[str, Any]:
    """Values from documents as members of strict JSON: NaN is a string, and `UNSET` is left out."""
    return {
        name: json.loads(text_of(copied(value)), parse_constant=str, parse_float=_finite_or_text)
        for name, value in values.items()
        if value is not UNSET
    }


def _finite_or_text(number: str) -> float | str:
    return float(number) if math.isfinite(float(number)) else number


def say_annotation(level: str, properties: Mapping[str, object], message: str) -> None:
    """Print the one workflow command that is meant: an annotation for GitHub Actions."""

    def encoded(text: str, special: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in special else c for c in _printable(text))

    where = ",".join(f"{key}={encoded(str(value), '%:,')}" for key, value in properties.items())
    (rest,) = escaped([f"{level} {where}".rstrip() + "::" + encoded(message, "%")])
    _echo("::" + rest)


def without_secrets_of(locations: Iterable[str], message: str) -> str:
    """An error message that others wrote, less the secrets of these locations and of any URL."""
    for location in sorted(locations, key=len, reverse=True):
        if (shown := without_secrets(location)) != location:
            message = message.replace(location, shown).replace(repr(location)[1:-1], shown)
    message = re.sub(r"(://[^\s?]*)\?\S*", r"\1", message)
    return re.sub(r"://[^\s/:]*:[^\s/]*@", "://", message)
