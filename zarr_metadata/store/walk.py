"""Walking a store, level by level. An array's folder is never looked into."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from zarr_metadata import model
from zarr_metadata._wording import show
from zarr_metadata.definition.context import Context
from zarr_metadata.model.consolidated import bad_parent, bad_path
from zarr_metadata.model.v2_consolidated import key_of
from zarr_metadata.model.v3_consolidated import consolidated_in
from zarr_metadata.policy import Policy
from zarr_metadata.problems import Loc, ValidationProblem, changed
from zarr_metadata.store.compare import stale
from zarr_metadata.store.hierarchy import Hierarchy, in_store, problems_in_store
from zarr_metadata.store.sources import Source
from zarr_metadata.v2.kinds import ZarrV2Context
from zarr_metadata.v3 import envelope


@dataclass
class Settings:
    """How to read. The context is for its own format; the other format gets its default."""

    context: Context | None = None
    policies: Sequence[Policy] = ()
    depth: int | None = None
    progress: Callable[[int], object] | None = None

    def context_for(self, zarr_format: int) -> Context | None:
        return (
            self.context if isinstance(self.context, ZarrV2Context) == (zarr_format == 2) else None
        )

    def checked(self, reading: Any) -> Any:
        for policy in self.policies:
            reading = policy.check(reading)
        return reading


@dataclass(slots=True)
class Folder:
    """What one folder holds."""

    path: str
    zarr_format: int = 0
    node: Any = None
    files: dict[str, Any] = field(default_factory=dict)
    consolidated: Any = None
    consolidated_at: Loc = ()
    children: Sequence[str] | None = None  # None if it was not looked into


def fetch_node(source: Source, path: str, zarr_format: int) -> dict[str, Any]:
    """A node's files by name, or none if there is no such node."""
    files: dict[str, Any] = {}
    for name in ("zarr.json",) if zarr_format == 3 else (".zarray", ".zgroup", ".zattrs"):
        if (files or name != ".zattrs") and (data := source.get(key_of(path, name))) is not None:
            files[name] = data
    return files


class Walk:
    """One read of one store."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.source, self.settings = source, settings
        self.formats = (2, 3) if isinstance(settings.context, ZarrV2Context) else (3, 2)
        self.folders: dict[str, Folder] = {}
        self.problems: list[ValidationProblem] = []
        self.unchecked: list[str] = []
        self.listed: dict[Hashable, str] = {}
        self.known: dict[str, set[str]] = {}  # children that consolidated metadata tells of

    def run(self) -> Hierarchy:
        pool = ThreadPoolExecutor(self.source.workers)
        each: Any = pool.map if self.source.workers > 1 else map
        try:
            level = [""]
            while level:
                folders = []
                for folder in each(self.visit, level):
                    folders.append(folder)
                    self.folders[folder.path] = folder
                    if self.settings.progress:
                        self.settings.progress(len(self.folders))
                level = [key_of(f.path, name) for f in folders for name in self.children(f)]
        finally:
            pool.shutdown(cancel_futures=True)
        return self.conclude()

    def visit(self, path: str) -> Folder:
        """Read one folder. This is the part that runs on several threads."""
        folder, settings = Folder(path), self.settings
        for zarr_format in self.formats:
            if files := fetch_node(self.source, path, zarr_format):
                context = settings.context_for(zarr_format)
                if zarr_format == 3:
                    node: Any = model.read_node_metadata_v3(files["zarr.json"], context)
                else:
                    node = model.read_node_metadata_v2(files, context)
                folder.zarr_format, folder.node, folder.files = (
                    zarr_format,
                    settings.checked(node),
                    files,
                )
                break
        if folder.node is not None and folder.node.node_type != "group":
            return folder
        if folder.zarr_format == 3:
            folder.consolidated = consolidated_in(folder.node)
            folder.consolidated_at = key_of(path, "zarr.json"), envelope.KEY
        elif (folder.node or not path) and (
            data := self.source.get(key := key_of(path, ".zmetadata"))
        ) is not None:
            folder.files[".zmetadata"] = data
            folder.consolidated = model.read_consolidated_metadata_v2(data, settings.context_for(2))
            folder.consolidated_at = (key,)
        if settings.depth is None or _depth(path) < settings.depth:
            folder.children = sorted(self.source.folders(path)) if self.source.can_list else []
        return folder

    def children(self, folder: Folder) -> Sequence[str]:
        """The folders to visit below one."""
        path = folder.path
        if not path and folder.zarr_format:
            self.formats = (2, 3) if folder.zarr_format == 2 else (3, 2)
        if folder.node is not None and folder.node.node_type is None:
            self.unchecked.append(f"what is below {_named(path)}, which may not be a group")
        if folder.children is None:
            return ()
        first = self.listed.setdefault(self.source.identity(path), path)
        if first != path:
            folder.children = None
            if not first or path.startswith(first + "/"):
                message = (
                    f"expected a tree, found a link from {_named(path)} back to {_named(first)}"
                )
                self.problems.append(ValidationProblem((path,), message, code="link_loop"))
            else:
                self.unchecked.append(
                    f"what is below {_named(path)}, the same folder as {_named(first)}"
                )
            return ()
        if self.source.can_list:
            return folder.children
        for entry in folder.consolidated.nodes if folder.consolidated else ():
            below = "" if bad_path(entry, 2, ()) else key_of(path, entry)  # never out of the store
            while below:
                below, _, name = below.rpartition("/")
                self.known.setdefault(below, set()).add(name)
        return sorted(self.known.get(path, ()))

    def conclude(self) -> Hierarchy:
        folders = [self.folders[path] for path in sorted(self.folders)]
        nodes = {folder.path: folder.node for folder in folders if folder.node is not None}
        paths = list(nodes)
        problems, files = self.problems, {}
        unclaimed: dict[Loc, Any] = {}
        for folder in folders:
            path, before = folder.path, (len(problems), len(unclaimed))
            if (node := folder.node) is not None:
                if node.problems:
                    problems += problems_in_store(path, node, node.problems)
                problems += self.tree_problems(folder)
                for loc, declaration in node._unclaimed():
                    unclaimed[in_store(path, node, loc)] = declaration
            if folder.consolidated is not None:
                found = self.consolidated_problems(folder, nodes, paths)
                problems += (changed(p, loc=folder.consolidated_at + p.loc) for p in found)
            if folder.consolidated is not None or before != (len(problems), len(unclaimed)):
                files.update({key_of(path, name): data for name, data in folder.files.items()})
        if not nodes:
            message = "expected zarr.json, .zgroup or .zarray in the store, found none"
            problems.append(ValidationProblem(("zarr.json",), message, "missing_key", "no_node"))
        self.note_what_was_left()
        return Hierarchy(
            nodes, tuple(dict.fromkeys(problems)), unclaimed, tuple(self.unchecked), files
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

    def consolidated_problems(
        self, group: Folder, nodes: Any, paths: list[str]
    ) -> Iterator[ValidationProblem]:
        consolidated = group.consolidated
        yield from consolidated.problems
        if (
            type(consolidated._tree) is not dict
            or type(consolidated._tree.get("metadata")) is not dict
        ):
            return
        prefix, zarr_format = key_of(group.path, ""), group.zarr_format or 2
        # In sorted paths, "/" is just before "0".
        below = (
            paths[bisect_left(paths, prefix) : bisect_left(paths, group.path + "0")]
            if prefix
            else paths
        )
        actual = {
            path.removeprefix(prefix): nodes[path]
            for path in below
            if path != group.path and self.folders[path].zarr_format == zarr_format
        }
        if zarr_format == 2 and group.node is not None:  # a `.zmetadata` lists its own group too
            actual[""] = group.node
        yield from stale(consolidated, actual, lambda entry: self.was_searched(prefix + entry))

    def was_searched(self, path: str) -> bool:
        """Whether the walk would have found a node at the path."""
        if path in self.folders:
            return True
        nearest = ""
        for name in path.split("/"):
            if key_of(nearest, name) not in self.folders:
                break
            nearest = key_of(nearest, name)
        folder = self.folders[nearest]
        return folder.children is not None or getattr(folder.node, "node_type", None) == "array"

    def note_what_was_left(self) -> None:
        root, depth = self.folders[""], self.settings.depth
        groups = (f for f in self.folders.values() if f.node is None or f.node.node_type == "group")
        if depth is not None and any(_depth(f.path) == depth for f in groups):
            self.unchecked.append(f"nodes below depth {depth}")
        if not self.source.can_list and root.children is not None:
            which = (
                "that consolidated metadata leaves out" if root.consolidated else "below the root"
            )
            self.unchecked.append(f"nodes {which}, since plain HTTP cannot list a store")
        dead = sorted(self.source.dead_links, key=lambda path: (_depth(path), path))
        self.unchecked += [f"{_named(path)}, a link to nothing" for path in dead]
        other = 5 - root.zarr_format
        # A server that cannot list often refuses a key that is not there.
        if root.zarr_format and self.source.can_list and fetch_node(self.source, "", other):
            self.unchecked.append(
                f"the v{other} metadata beside the v{root.zarr_format}, which a v{other} context selects"
            )


def _depth(path: str) -> int:
    return path.count("/") + bool(path)


def _named(path: str) -> str:
    return show(path, 200) if path else "the root"
