"""Writing a plan: into a local folder, or into any other store that takes keys."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import TypeAlias

from zarr_metadata.hierarchy.plan import PlannedFile, as_text
from zarr_metadata.hierarchy.tree import depth_of
from zarr_metadata.model.paths import ZARR_JSON, ZGROUP, ZMETADATA
from zarr_metadata.store import drafts
from zarr_metadata.store.sources import StoreError, failing_as
from zarr_metadata.store.sources.base import require_inside
from zarr_metadata.store.sources.errors import attempt
from zarr_metadata.store.sources.sinks import Sink

_CHANGED = "it has changed since it was read"
_Note: TypeAlias = Callable[[PlannedFile], None]


def write_plan(sink: Sink, files: Sequence[PlannedFile], node_paths: Iterable[str]) -> None:
    """Write or remove the files in their order, each in one step, and none that has changed.

    In a local folder, nothing is written if a file lies outside the store, has changed, or is in a
    read-only folder. Drafts that a killed run left in the folders of the nodes are removed.
    """
    done: list[PlannedFile] = []
    show = sink.progress or (lambda done, total: None)

    def note(file: PlannedFile) -> None:
        done.append(file)
        show(len(done), total)

    if sink.folder is None:
        check_plan(sink, files)
        total, write = len(files), partial(_put_all, sink, files, note)
    else:
        folder = _Folder(sink.folder)
        by_path = folder.checked(files)
        folder.remove_abandoned_drafts(node_paths)
        total, write = len(by_path), partial(folder.write_all, by_path, note)
    show(0, total)
    try:
        write()
    except StoreError as error:
        progress = f"{len(done)} of {total} files were written: run it again for the rest"
        raise StoreError(f"{error} ({progress})") from error


def check_plan(sink: Sink, files: Sequence[PlannedFile]) -> None:
    """Raise a `StoreError` if it is clear beforehand that one of the files cannot be written."""
    if sink.folder is not None:
        _Folder(sink.folder).checked(files)
        return
    for file in files:
        require_inside(file.key)
        if file.after is None and sink.delete is None:
            raise StoreError(f"cannot remove {file.key}: the store has no method `delete`")


def _put_all(sink: Sink, files: Sequence[PlannedFile], note_done: _Note) -> None:
    def put(file: PlannedFile) -> None:
        if as_text(sink.source.get(file.key)) != file.before:
            raise StoreError(f"cannot write {file.key}: {_CHANGED}")
        assert sink.put is not None
        if file.after is not None:
            attempt(f"write {file.key}", partial(sink.put, file.key, file.after))
        elif sink.delete is not None:
            attempt(f"remove {file.key}", partial(sink.delete, file.key))
        note_done(file)

    # Files of one name and depth may go in any order. The very first goes alone, since a check for
    # a half-converted store looks for that one.
    alike = groupby(files[1:], lambda file: (depth_of(file.key), file.key.rpartition("/")[2]))
    with sink.source.map_on_workers() as each:
        for batch in files[:1], *(list(batch) for _, batch in alike):
            list(each(put, batch))


class _Folder:
    """The local folder that a plan's keys start from."""

    def __init__(self, path: str) -> None:
        self.path, self.roots = os.path.abspath(path), _roots(path)
        self.real_folder: Callable[[str], str] = cache(self._real_folder)

    def checked(self, files: Sequence[PlannedFile]) -> dict[str, PlannedFile]:
        """The files by their real paths, where links may give one file several keys."""
        by_path: dict[str, PlannedFile] = {}
        for file in files:
            path = self._real_path(file)
            if by_path.setdefault(path, file).after != file.after:
                raise StoreError(f"cannot write {path}: its two names need different changes")
            _check_unchanged(path, file)
            parent = os.path.dirname(path)
            if not os.access(parent, os.W_OK | os.X_OK) and os.path.exists(parent):
                raise StoreError(f"cannot write {path}: its folder is read-only")
        return by_path

    def remove_abandoned_drafts(self, node_paths: Iterable[str]) -> None:
        for node in node_paths:
            if os.access(f"{self.path}/{node}/{drafts.NAME}", os.F_OK):
                real = self.real_folder(os.path.normpath(f"{self.path}/{node}"))
                if any(os.path.join(real, "").startswith(root) for root in self.roots):
                    drafts.remove_if_abandoned(os.path.join(real, drafts.NAME))

    def write_all(self, by_path: dict[str, PlannedFile], note_done: _Note) -> None:
        # All folders come first: an entry whose folder is gone would pass for a deleted node.
        for folder in {os.path.dirname(path) for path in by_path}:
            if not os.access(folder, os.F_OK):
                with failing_as(f"write {folder}", OSError):
                    os.makedirs(folder, exist_ok=True)
        if any(file.after is None for file in by_path.values()):
            drafts.flush_new_files()
        for path, file in by_path.items():
            with failing_as(f"write {path}", OSError):
                if file.after is None:
                    _check_unchanged(path, file)
                    os.unlink(path)
                else:
                    origin = f"{self.path}/{file.origin}" if file.before is None else None
                    with drafts.replacing(path, file.after, origin):
                        _check_unchanged(path, file)
            note_done(file)

    def _real_folder(self, path: str) -> str:
        """Like `realpath`, but thousands of folders share the work on those above them."""
        above, name = os.path.split(path)
        if not name or os.name == "nt" or os.path.islink(path):
            return os.path.realpath(path)
        return os.path.join(self.real_folder(above), name)

    def _real_path(self, file: PlannedFile) -> str:
        """The file that a key leads to, so that a link stays a link. It must be the store's own.

        To remove a link is to remove that, and not what it leads to.
        """
        named = os.path.normpath(f"{self.path}/{file.key}")
        folder, name = os.path.split(named)
        real = os.path.join(self.real_folder(folder), name)
        if file.action == "change":
            real = os.path.realpath(real)
        for root in self.roots:
            if real.startswith(root):
                # A store may be a repository too. Then `.git/annex` and `.dvc/cache` lie inside it.
                hidden = {n for n in real[len(root) :].split(os.sep)[:-1] if n.startswith(".")}
                if hidden <= set(file.key.split("/")):
                    return real
        raise StoreError(f"cannot write {named}: a link leads out of the store, to {real}")


def groups_above(folder: str) -> Iterator[tuple[str, str]]:
    """A local folder and then each group that it lies in, with the path from there to the folder."""
    above, path = os.path.abspath(folder), ""
    yield above, path
    while name := os.path.basename(above):
        above, path = os.path.dirname(above), f"{name}/{path}".rstrip("/")
        if not any(os.path.isfile(f"{above}/{file}") for file in (ZARR_JSON, ZGROUP, ZMETADATA)):
            break
        yield above, path


def is_in_v2_group(folder: str) -> bool:
    """Whether a local folder is a node of a v2 group."""
    places = os.path.abspath(folder), os.path.realpath(folder)
    return any(os.path.isfile(f"{os.path.dirname(place)}/{ZGROUP}") for place in places)


def _roots(folder: str) -> set[str]:
    """The real folders whose files are the store's own: this one, and the groups above it.

    Each ends with a separator, so that a path lies in it if it starts with it.
    """
    *_, (top, _) = groups_above(folder)
    store, real = Path(top).resolve(), Path(folder).resolve()
    roots = {str(store)}
    if real.is_relative_to(store):  # else the folder is named by way of a link out of its store
        roots |= {above for above, _ in groups_above(str(real))}
    return {os.path.join(root, "") for root in roots}


def _check_unchanged(path: str, file: PlannedFile) -> None:
    if file.before is None:
        with failing_as(f"write {path}", OSError), suppress(FileNotFoundError):
            os.lstat(path)
            raise StoreError(f"cannot write {path}: {_CHANGED}")
        return
    with failing_as(f"write {path}", OSError), open(path, "rb") as old:
        if old.read(len(file.before) + 1) != file.before:
            raise StoreError(f"cannot write {path}: {_CHANGED}")
