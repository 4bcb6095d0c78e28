"""A store as it was when a plan was made: each file is fetched once, and each folder listed once."""

import copy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from zarr_metadata.hierarchy.plan import PlannedFile, as_text
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.model.paths import key_of
from zarr_metadata.problems import MetadataValidationError
from zarr_metadata.store.documents import Get
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import StoreError
from zarr_metadata.store.sources.mappings import Mapped
from zarr_metadata.store.target import Target


class Snapshot:
    """Reads of one target, also as it would be with other files."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self._files: dict[str, Any] = {}
        self._listings: dict[str, list[str]] = {}

    def get(self, key: str) -> Any:
        if key not in self._files:
            self._files[key] = as_text(self.target.source.get(key))
        return self._files[key]

    def _folders(self, path: str) -> list[str]:
        if path not in self._listings:
            self._listings[path] = list(self.target.source.folders(path))
        return self._listings[path]

    def seen_through(self, get: Get, new_keys: Iterable[str] = ()) -> Target:
        """The target with the files that `get` gives, and with the folders of the new keys."""
        added: dict[str, set[str]] = {}
        for key in new_keys:
            path = key.rpartition("/")[0]
            while path:
                path, _, name = path.rpartition("/")
                added.setdefault(path, set()).add(name)
        absent = {
            key_of(path, name)
            for path in sorted(added, key=len)
            for name in added[path]
            if path not in self._listings or name not in self._listings[path]
        }

        def folders(path: str) -> Iterable[str]:
            return {*(() if path in absent else self._folders(path)), *added.get(path, ())}

        # A copy is still a directory or a remote source, which the walk treats differently.
        source: Any = copy.copy(self.target.source)
        source.get, source.folders = get, folders
        return replace(self.target, source=source)

    def with_files(self, files: Iterable[PlannedFile]) -> Callable[[str], Any]:
        new = {file.key: file.after for file in files}
        return lambda key: new[key] if key in new else self.get(key)

    def read_whole(self, settings: Settings, verb: str, get: Get | None = None) -> Hierarchy:
        """The reading of one store with no node left out, or a `StoreError` that says why not."""
        source, name = self.target.source, self.target.root or "the store"
        if self.target.file is not None:
            raise StoreError(f"cannot {verb} {self.target.name}: name the store, not a file of it")
        if not source.can_list:
            raise StoreError(f"cannot {verb} {name}: it cannot be listed, so nodes may be missed")
        hierarchy = self.seen_through(get or self.get).read(settings)
        if not hierarchy.files:
            raise StoreError(f"cannot {verb} {name}: it has no zarr.json, .zgroup or .zarray")
        if hierarchy.store_notes:
            raise StoreError(f"cannot {verb} {name}: it holds separate stores, so name each one")
        if hierarchy.stops:
            raise MetadataValidationError(hierarchy.problems)
        for notice in source.notices():
            if notice.code in ("dead_link", "unreachable_key") and notice.kind == "unchecked":
                raise StoreError(f"cannot {verb} {name}: it may have nodes at {notice.message}")
        return hierarchy

    def plain_folders(self, nodes: Mapping[str, object]) -> set[str]:
        """The folders that were seen outside of arrays, and that hold no node."""
        seen = {key_of(path, name) for path, names in self._listings.items() for name in names}
        return (seen | self._folders_of_mapping()) - nodes.keys()

    def only_copies(self, hierarchy: Hierarchy) -> list[str]:
        """The nodes that have lost their files, as opposed to being deleted."""
        paths = list(dict.fromkeys(hierarchy.only_copies))
        if paths and isinstance(self.target.source, Mapped) and any(hierarchy.nodes):
            # A walk does not see a mapping's chunks, so it takes no node for deleted.
            holding = self._folders_of_mapping() | {""}
            return [path for path in paths if path in holding]
        return paths

    def _folders_of_mapping(self) -> set[str]:
        source = self.target.source
        keys = source.mapping if isinstance(source, Mapped) else ()
        folders = set()
        for folder in {key.rpartition("/")[0] for key in keys}:
            while folder and folder not in folders:
                folders.add(folder)
                folder = folder.rpartition("/")[0]
        return folders
