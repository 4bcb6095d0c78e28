"""What a walk saw of a store, before anything is made of it."""

from collections.abc import Collection, Hashable, Sequence
from typing import Any

from msgspec import Struct, field

from zarr_metadata.definition.declarations import UnclaimedDeclaration
from zarr_metadata.hierarchy.chunk_keys import Misnamed
from zarr_metadata.hierarchy.tree import Copies
from zarr_metadata.model.paths import key_of
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import Loc, ValidationProblem


class Folder(Struct):
    """The readings of one folder's files."""

    path: str
    zarr_format: int = 0  # 0 if it has no node
    node: NodeReading | None = None
    files: dict[str, object] = field(default_factory=dict)  # by name, as in `Hierarchy.files`
    unclaimed: Sequence[tuple[Loc, UnclaimedDeclaration]] = ()  # the node's own
    consolidated: Copies | None = None
    beside: dict[str, Any] = field(default_factory=dict)  # by name, as in `Hierarchy.beside`
    subfolders: Sequence[str] | None = None  # None if it was not listed
    identity: Hashable = None  # what links to this folder share, if it was listed
    is_walked: bool = False  # whether the walk went on into it
    misnamed: Sequence[Misnamed] = ()  # some of an array's chunks, if it names them otherwise

    @property
    def may_have_children(self) -> bool:
        return self.node is None or self.node.node_type == "group"

    @property
    def is_plain(self) -> bool:
        """Whether it has no metadata at all."""
        return self.node is None and self.consolidated is None

    def results(self) -> int:
        """How many entries, unclaimed declarations and problems its files gave."""
        readings = [r for r in (self.node, self.consolidated, *self.beside.values()) if r]
        entries = self.consolidated.nodes.values() if self.consolidated else ()
        return (
            len(self.unclaimed)
            + sum(len(reading.problems) for reading in readings)
            + sum(1 + len(entry.problems) for entry in entries)
            + (len(self.consolidated.unclaimed_declarations) if self.consolidated else 0)
        )


class Survey(Struct):
    """The folders that a walk read, by path, and how far it could see."""

    folders: dict[str, Folder]
    can_list: bool = False
    lists_chunk_folders: bool = False  # a zip file or a mapping lists only what leads to metadata
    dead_links: Collection[str] = ()
    depth: int | None = None
    stops: dict[str, str] = field(default_factory=dict)  # as in `Hierarchy`
    unlisted: list[str] = field(default_factory=list)  # as in `Hierarchy`
    problems: list[ValidationProblem] = field(default_factory=list)
    warnings: list[ValidationProblem] = field(default_factory=list)
    # Each note with the path that it is about, which is empty if it is about everything.
    unchecked: list[tuple[str, str]] = field(default_factory=list)

    def root_of(self, path: str) -> str:
        """The path of the store that a folder is part of.

        That is the root, unless a folder named `*.zarr` has only plain folders above it.
        """
        root = above = ""
        for name in path.split("/"):
            if above not in self.folders or not self.folders[above].is_plain:
                break
            above = key_of(above, name)
            root = above if name.endswith(".zarr") else root
        return root

    def separate_stores(self) -> list[str]:
        """The paths of the stores in a plain folder, less any `*.zarr` that only holds others."""
        if not self.folders[""].is_plain:
            return []
        roots = [path for path in self.folders if path and self.root_of(path) == path]
        holders = {self.root_of(path.rpartition("/")[0]) for path in roots}
        return sorted(path for path in roots if path not in holders)

    def nearest(self, path: str) -> tuple[Folder, str]:
        """The last folder that the walk read on the way to a path, and the next path on that way."""
        nearest = following = ""
        for name in path.split("/"):
            if (following := key_of(nearest, name)) not in self.folders:
                break
            nearest = following
        return self.folders[nearest], following

    def was_searched(self, path: str) -> bool:
        """Whether the walk would have found a node at the path."""
        if path in self.folders:
            return True
        folder, following = self.nearest(path)
        if following in self.dead_links:
            return False
        is_array = folder.node is not None and folder.node.node_type == "array"
        return is_array or (folder.is_walked and self.can_list)

    def is_deleted(self, path: str) -> bool:
        """Whether a folder that the walk did not find is sure to be gone, with all of its data."""
        folder, following = self.nearest(path)
        return self.lists_chunk_folders and folder.is_walked and following not in self.dead_links
