"""Writing a plan into a local folder."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from zarr_metadata.hierarchy.plan import PlannedFile
from zarr_metadata.model.paths import ZARR_JSON, ZGROUP, ZMETADATA
from zarr_metadata.store import drafts
from zarr_metadata.store.sources import StoreError, failing_as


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


def groups_above(folder: str) -> Iterator[tuple[str, str]]:
    """A local folder and then each group that it lies in, with the path from there to the folder."""
    above, path = os.path.abspath(folder), ""
    yield above, path
    while name := os.path.basename(above):
        above, path = os.path.dirname(above), f"{name}/{path}".rstrip("/")
        if not any(os.path.isfile(f"{above}/{file}") for file in (ZARR_JSON, ZGROUP, ZMETADATA)):
            break
        yield above, path


def _roots(folder: str) -> set[Path]:
    """The real folders whose files are the store's own: this one, and the groups above it."""
    *_, (top, _) = groups_above(folder)
    store, real = Path(top).resolve(), Path(folder).resolve()
    if not real.is_relative_to(store):  # the folder is named by way of a link out of its store
        return {store}
    return {store, *(Path(above) for above, _ in groups_above(str(real)))}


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
