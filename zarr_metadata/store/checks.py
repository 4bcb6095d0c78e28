"""From the folders that a walk read to a hierarchy: the rules of the tree, and staleness."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.consolidated import bad_parent, bad_path
from zarr_metadata.model.v2_consolidated import key_of
from zarr_metadata.problems import Loc, ValidationProblem, changed
from zarr_metadata.store.compare import stale
from zarr_metadata.store.folder import Folder
from zarr_metadata.store.hierarchy import Hierarchy, in_store, paths_below, problems_in_store
from zarr_metadata.store.sources import Directory, Remote, Source


class Checks:
    """The checks of one walk's folders. They read no file."""

    def __init__(self, folders: Mapping[str, Folder], source: Source) -> None:
        self.folders = {path: folders[path] for path in sorted(folders)}
        self.nodes = {path: f.node for path, f in self.folders.items() if f.node is not None}
        self.paths = list(self.nodes)
        self.can_list, self.dead_links = source.can_list, source.dead_links
        # A zip file or a mapping lists only the folders that lead to metadata.
        self.lists_chunk_folders = source.can_list and isinstance(source, Directory | Remote)

    def hierarchy(self, found: Sequence[ValidationProblem], unchecked: Sequence[str]) -> Hierarchy:
        """The whole, with what the walk itself found."""
        problems, files, consolidated = list(found), {}, {}
        unclaimed: dict[Loc, Any] = {}
        only_copies: list[str] = []
        for path, folder in self.folders.items():
            before = len(problems)
            if (node := folder.node) is not None:
                if node.problems:
                    problems += problems_in_store(path, node, node.problems)
                problems += self.tree_problems(folder)
                for loc, declaration in folder.unclaimed:
                    unclaimed[in_store(path, node, loc)] = declaration
            if (entries := folder.consolidated) is not None:
                at = (key_of(path, str(folder.consolidated_at[0])), *folder.consolidated_at[1:])
                problems += (changed(p, loc=at + p.loc) for p in self.entry_problems(folder))
                unclaimed.update((at + loc, d) for loc, d in entries._unclaimed())
                consolidated[path] = entries
                only_copies += (
                    key_of(path, entry).rstrip("/")
                    for entry, copy in entries.nodes.items()
                    if self.may_be_lost(key_of(path, entry).rstrip("/"), copy)
                )
            if folder.may_have_findings or len(problems) > before:
                files.update({key_of(path, name): data for name, data in folder.files.items()})
        if not self.nodes:
            message = "expected zarr.json, .zgroup or .zarray in the store, found none"
            problems.append(ValidationProblem(("zarr.json",), message, "missing_key", "no_node"))
        # A policy's reading of a group repeats the problems of its entries.
        once = tuple(dict.fromkeys(problems))
        return Hierarchy(
            self.nodes, once, unclaimed, tuple(unchecked), files, consolidated, tuple(only_copies)
        )

    def tree_problems(self, folder: Folder) -> Iterator[ValidationProblem]:
        path = folder.path
        if not path:
            return
        above, _, name = path.rpartition("/")
        loc = in_store(path, folder.node, ())
        if problem := bad_path(name, folder.zarr_format, loc):
            yield problem
        parent = self.folders[above]
        if parent.node is None:
            file = "zarr.json" if folder.zarr_format == 3 else ".zgroup"
            yield bad_parent((key_of(above, file),), above, is_array=False)
        elif parent.zarr_format != folder.zarr_format:
            message = f"expected v{parent.zarr_format}, like its group, found v{folder.zarr_format}"
            yield ValidationProblem(loc, message, code="mixed_formats")

    def entry_problems(self, group: Folder) -> Iterator[ValidationProblem]:
        """The problems of a folder's consolidated metadata: its own, and where it is stale."""
        consolidated = group.consolidated
        yield from consolidated.problems
        if (
            type(consolidated._tree) is not dict
            or type(consolidated._tree.get("metadata")) is not dict
        ):
            return
        prefix, zarr_format = key_of(group.path, ""), group.zarr_format or 2
        actual = {
            path.removeprefix(prefix): self.nodes[path]
            for path in paths_below(self.paths, group.path)
            if self.folders[path].zarr_format == zarr_format
        }
        if zarr_format == 2 and group.node is not None:  # a `.zmetadata` lists its own group too
            actual[""] = group.node
        yield from stale(consolidated, actual, lambda entry: self.was_searched(prefix + entry))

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

    def may_be_lost(self, path: str, copy: Any) -> bool:
        """Whether a consolidated copy may be all that is left of a node's metadata.

        It is not if the node has its own files, or is known to be deleted with all of its data.
        """
        if path not in self.folders:
            folder, following = self.nearest(path)
            is_deleted = (
                self.lists_chunk_folders and folder.is_walked and following not in self.dead_links
            )
            return not is_deleted or not any(self.paths[-1:])  # no node is left below the root
        folder = self.folders[path]
        if folder.node is None or folder.node._tree is UNSET:
            return True
        is_torn = any(problem.kind == "invalid_json" for problem in folder.node.problems)
        lacks_attributes = folder.zarr_format == 2 and ".zattrs" not in folder.files
        return is_torn or (lacks_attributes and bool(copy.attributes))
