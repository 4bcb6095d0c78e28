"""What a walk saw of a store, before anything is made of it."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field

from zarr_metadata.definition.declarations import UnclaimedDeclaration
from zarr_metadata.hierarchy.tree import Copies
from zarr_metadata.model.paths import key_of
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import Loc, ValidationProblem


@dataclass(slots=True)
class Folder:
    """The readings of one folder's files."""

    path: str
    zarr_format: int = 0  # 0 if it has no node
    node: NodeReading | None = None
    files: dict[str, object] = field(default_factory=dict)  # by name, as in `Hierarchy.files`
    unclaimed: Sequence[tuple[Loc, UnclaimedDeclaration]] = ()  # the node's own
    consolidated: Copies | None = None
    subfolders: Sequence[str] | None = None  # None if it was not listed
    identity: Hashable = None  # what links to this folder share, if it was listed
    is_walked: bool = False  # whether the walk went on into it

    @property
    def may_have_children(self) -> bool:
        return self.node is None or self.node.node_type == "group"

    @property
    def may_have_findings(self) -> bool:
        """Whether its own files may have something to report."""
        return bool(self.unclaimed or self.consolidated or (self.node and self.node.problems))


@dataclass
class Survey:
    """The folders that a walk read, by path, and how far it could see."""

    folders: dict[str, Folder]
    can_list: bool = False
    lists_chunk_folders: bool = False  # a zip file or a mapping lists only what leads to metadata
    dead_links: Collection[str] = ()
    depth: int | None = None
    stops: dict[str, str] = field(default_factory=dict)  # as in `Hierarchy`
    problems: list[ValidationProblem] = field(default_factory=list)  # one for each reason to stop
    unchecked: list[str] = field(default_factory=list)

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
        folder = self.nearest(path)[0]
        is_array = folder.node is not None and folder.node.node_type == "array"
        return is_array or (folder.is_walked and self.can_list)

    def is_deleted(self, path: str) -> bool:
        """Whether a folder that the walk did not find is sure to be gone, with all of its data."""
        folder, following = self.nearest(path)
        return self.lists_chunk_folders and folder.is_walked and following not in self.dead_links
