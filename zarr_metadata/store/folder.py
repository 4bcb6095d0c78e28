"""What one folder of a store holds."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from zarr_metadata import model
from zarr_metadata.model.v2_consolidated import key_of
from zarr_metadata.model.v3_consolidated import consolidated_in
from zarr_metadata.problems import Loc
from zarr_metadata.store.settings import Settings
from zarr_metadata.v3 import envelope
from zarr_metadata.wording import show

Get: TypeAlias = Callable[[str], Any]
"""A function from a key to its bytes, or to None if there is no such key."""


@dataclass(slots=True)
class Folder:
    """The readings of one folder's files.

    Attributes:
        files: Each file's bytes by its name, or None where they were not kept.
        unclaimed: The node's own unclaimed declarations, each with its place.
        consolidated_at: Where the consolidated metadata is: a file's name, and a place in it.
        subfolders: Their names, or None if the folder was not listed.
        identity: What links to this folder share, if it was listed.
        is_walked: Whether the walk went on into it.
    """

    path: str
    zarr_format: int = 0
    node: Any = None
    files: dict[str, Any] = field(default_factory=dict)
    unclaimed: Sequence[tuple[Loc, Any]] = ()
    consolidated: Any = None
    consolidated_at: Loc = ()
    subfolders: Sequence[str] | None = None
    identity: Hashable = None
    is_walked: bool = False

    @property
    def may_have_children(self) -> bool:
        return self.node is None or self.node.node_type == "group"

    @property
    def may_have_findings(self) -> bool:
        """Whether its own files may have something to report."""
        return bool(self.unclaimed or self.consolidated or (self.node and self.node.problems))


def fetch_node(get: Get, path: str, zarr_format: int) -> dict[str, Any]:
    """A node's files by name, or none if there is no such node."""
    files: dict[str, Any] = {}
    for name in ("zarr.json",) if zarr_format == 3 else (".zarray", ".zgroup", ".zattrs"):
        if (files or name != ".zattrs") and (data := get(key_of(path, name))) is not None:
            files[name] = data
    return files


def read_folder(get: Get, path: str, formats: Sequence[int], settings: Settings) -> Folder:
    """Read a folder in the first of the formats that it has."""
    folder = Folder(path)
    for zarr_format in formats:
        if files := fetch_node(get, path, zarr_format):
            context = settings.context_for(zarr_format)
            if zarr_format == 3:
                node: Any = model.read_node_metadata_v3(files["zarr.json"], context)
            else:
                node = model.read_node_metadata_v2(files, context)
            folder = Folder(path, zarr_format, settings.checked(node), files, node._unclaimed())
            break
    if not folder.may_have_children:
        return folder
    if folder.zarr_format == 3:  # the policies have seen these entries, with their group
        folder.consolidated = consolidated_in(folder.node)
        folder.consolidated_at = "zarr.json", envelope.KEY
    elif (folder.node or not path) and (data := get(key_of(path, ".zmetadata"))) is not None:
        entries = model.read_consolidated_metadata_v2(data, settings.context_for(2))
        folder.files[".zmetadata"] = data
        folder.consolidated, folder.consolidated_at = settings.checked(entries), (".zmetadata",)
    return folder


def depth_of(path: str) -> int:
    return path.count("/") + bool(path)


def named(path: str) -> str:
    """A path as a message shows it."""
    return show(path, 200) if path else "the root"
