"""A plan is a set of new file contents. This checks one, shows it and writes it."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import InitVar, dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from zarr_metadata.json_values.load import load
from zarr_metadata.json_values.text import Edit, Text
from zarr_metadata.json_values.views import text_of
from zarr_metadata.store import drafts
from zarr_metadata.store.copies import groups_above
from zarr_metadata.store.sources import StoreError, failing_as


class Hunk(NamedTuple):
    """One change to a file's text, and why it is made."""

    edit: Edit
    reason: str


@dataclass(frozen=True)
class PlannedFile:
    """A file's new bytes. There is none whose bytes do not read back as `document`."""

    key: str
    before: bytes
    after: bytes
    hunks: tuple[Hunk, ...]
    document: InitVar[Any]

    def __post_init__(self, document: Any) -> None:
        tree, problems = load(self.after)
        if problems or text_of(tree) != text_of(document):
            why = problems[0].message if problems else "it is another document"
            raise StoreError(f"cannot change {self.key}: its new text does not read back: {why}")


def diff_lines(name: str, file: PlannedFile) -> Iterator[str]:
    """A diff for people, with long lines cut. Each line begins with `-`, `+`, `@` or a space."""
    yield f"--- {name}"
    yield f"+++ {name}"
    text = Text(file.before)
    for (start, end, new), reason in sorted(file.hunks):
        yield f"@@ line {text.position(start)[0]} @@ {reason}"
        head, tail = text.around(start, end)
        was, now = (_lines(head + middle + tail) for middle in (text.text[start:end], new))
        yield from ((" " if line in now else "-") + line for line in was)
        yield from ("+" + line for line in now if line not in was)


def _lines(text: str, most: int = 200) -> list[str]:
    lines = (match[0] for match in islice(re.finditer(r"[^\r\n]+", text), most))
    return [line if len(line) <= most else line[: most - 3] + "..." for line in lines]


def write_plan(folder: str, files: Sequence[PlannedFile], node_paths: Iterable[str]) -> None:
    """Write the files, by their keys from a local folder, each in one step.

    Nothing is written if a file lies outside the store, has changed, or is in a read-only folder.
    Drafts that a killed run left in the folders of the nodes are removed.
    """
    roots = _roots(folder)
    by_path: dict[Path, PlannedFile] = {}
    for file in files:
        path = _real_path(folder, file.key, roots)
        if by_path.setdefault(path, file).after != file.after:
            raise StoreError(f"cannot write {path}: its two names need different changes")
        _check_unchanged(path, file)
        if not os.access(path.parent, os.W_OK | os.X_OK):
            raise StoreError(f"cannot write {path}: its folder is read-only")
    for node in node_paths:
        if os.path.lexists(draft := os.path.join(folder, node, drafts.NAME)):
            real = Path(draft).parent.resolve()
            if any(real.is_relative_to(root) for root in roots):
                drafts.remove_if_abandoned(real / drafts.NAME)
    for done, (path, file) in enumerate(by_path.items()):
        try:
            with failing_as(f"write {path}", OSError), drafts.replacing(path, file.after):
                _check_unchanged(path, file)
        except StoreError as error:
            progress = f"{done} of {len(by_path)} files were written: run it again for the rest"
            raise StoreError(f"{error} ({progress})") from error


def _roots(folder: str) -> set[Path]:
    """The real folders whose files are the store's own: this one, and the groups above it."""
    *_, top = groups_above(folder)
    store, real = Path(top.folder).resolve(), Path(folder).resolve()
    if not real.is_relative_to(store):  # the folder is named by way of a link out of its store
        return {store}
    return {store, *(Path(above.folder) for above in groups_above(str(real)))}


def _real_path(folder: str, key: str, roots: set[Path]) -> Path:
    """The file that a key leads to, so that a link stays a link. It must be the store's own."""
    named = Path(os.path.abspath(os.path.join(folder, key)))
    real = Path(os.path.realpath(named))
    for root in roots:
        if real.is_relative_to(root):
            # A store may be a repository too. Then `.git/annex` and `.dvc/cache` lie inside it.
            hidden = {name for name in real.relative_to(root).parent.parts if name.startswith(".")}
            if hidden <= set(key.split("/")):
                return real
    raise StoreError(f"cannot write {named}: a link leads out of the store, to {real}")


def _check_unchanged(path: Path, file: PlannedFile) -> None:
    with failing_as(f"write {path}", OSError), path.open("rb") as old:
        if old.read(len(file.before) + 1) != file.before:
            raise StoreError(f"cannot write {path}: it has changed since it was read")
