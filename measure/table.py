"""python -m measure.table: writes the support tables of docs/opens-in.md from the rules."""

from collections.abc import Iterator
from pathlib import Path

from zarr_metadata.portability import measured
from zarr_metadata.portability.implementations import BY_NAME
from zarr_metadata.portability.rules import Implementation

PAGE = Path(__file__).parents[1] / "docs/opens-in.md"
MARK = "<!-- `python -m measure.table` writes the rest of this page. -->\n"

_LISTS = {"data_types": "data types", "codecs": "codecs", "chunk_grids": "chunk grids"}


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _code(names) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names))


def _names_table(zarr_format: int, key: str) -> Iterator[str]:
    """A row for each set of names that the same implementations know."""
    readers = {name: one for name, i in BY_NAME.items() if (one := i.support(zarr_format))}
    rows: dict[tuple[bool, ...], list[str]] = {}
    for name in getattr(measured.V2 if zarr_format == 2 else measured.V3, key):
        rows.setdefault(tuple(name in getattr(s, key) for s in readers.values()), []).append(name)
    yield from (f"\n### v{zarr_format} {_LISTS[key]}\n", _row("", *readers))
    yield "|---" * (len(readers) + 1) + "|"
    for marks in sorted(rows, key=lambda marks: (sum(marks), marks), reverse=True):
        yield _row(_code(rows[marks]), *("yes" if mark else "no" for mark in marks))


def _rules_table(implementation: Implementation) -> Iterator[str]:
    formats: dict[tuple[str, str, str], list[str]] = {}
    for number, tried in (2, measured.V2), (3, measured.V3):
        if support := implementation.support(number):
            found = [(r.outcome, r.what, r.hint or "") for r in (*support.rules, *tried.rules)]
            if not support.reads_bare_nan:
                found.append(("refuses", "a bare `NaN` or `Infinity` in attributes", "quote it"))
            for rule in found:
                formats.setdefault(rule, []).append(f"v{number}")
    for rule in implementation.store_rules:
        formats[rule.outcome, rule.what, rule.hint or ""] = ["any"]
    yield f"\n### {implementation.name} {implementation.version}\n"
    yield from (_row("Outcome", "What", "Format", "Harmless change"), "|---|---|---|---|")
    for (outcome, what, hint), where in sorted(formats.items(), key=lambda item: item[0][0]):
        yield _row(outcome, what, ", ".join(where), hint)
    yield f"\nOf the [writers' bugs](repairs.md), it reads {_code(implementation.tolerated_bugs)}."
    yield f"It refuses {_code(implementation.refused_bugs)}."


def page() -> str:
    """The page as it should be."""
    lines = ["\n## Names\n\nA `*` stands for a length or a unit. Any other name gives `unknown`."]
    for zarr_format, keys in (2, ("data_types", "codecs")), (3, _LISTS):
        lines += (line for key in keys for line in _names_table(zarr_format, key))
    lines.append("\n## What each cannot read, though it knows the names")
    lines += (line for one in BY_NAME.values() for line in _rules_table(one))
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
