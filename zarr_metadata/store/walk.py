"""Walking a store, level by level. No node is looked for in an array's folder."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from threading import Lock
from typing import Any

from msgspec.structs import replace

from zarr_metadata import limits
from zarr_metadata.hierarchy.survey import Folder, Survey
from zarr_metadata.hierarchy.tree import NOT_READ, depth_of
from zarr_metadata.model.paths import key_of, may_lead_out, named
from zarr_metadata.model.texts import has_bom
from zarr_metadata.problems import ValidationProblem, past_limit
from zarr_metadata.store.chunk_keys import misnamed_chunks
from zarr_metadata.store.documents import Get, read_beside, read_folder, to_keep
from zarr_metadata.store.following import NamedPaths
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import BaseSource, Directory, Remote, StoreError
from zarr_metadata.wording import count

# The bytes that are kept to place problems in their lines. The rest are fetched again when needed.
KEPT_BYTES = 32 * 2**20
# Twenty folders with two links each to the next one make a million paths, so repeats have a limit.
LINKED_REPEATS = 100_000
# Reading many folders and then looking at their chunks is a fifth faster than taking turns.
_BATCH = 1024


class Walk:
    """One read of one store. The source lists its folders, and `get` gives its files."""

    def __init__(self, source: BaseSource, get: Get, settings: Settings) -> None:
        self.source, self.get, self.settings = source, get, settings
        self.folders: dict[str, Folder] = {}
        lists_all = source.can_list and isinstance(source, Directory | Remote)
        self.survey = Survey(self.folders, source.can_list, lists_all, depth=settings.depth)
        self.first_paths: dict[Hashable, str] = {}  # by a folder's identity
        self.repeats: dict[str, str] = {}  # from a path through a link to the folder's first path
        self.repeats_left, self.bytes_left, self.lock = LINKED_REPEATS, KEPT_BYTES, Lock()
        self.has_told_of_repeats = False  # a farm of links is cut off in thousands of places
        self.entries_below: dict[str, list[str]] = {}  # paths yet to follow, from each folder
        follows_attributes = settings.conventions and not source.can_list
        self.named = NamedPaths(self.survey) if follows_attributes else None
        self.unseen_chunks: dict[str, str] = {}  # why the chunks of an array could not be looked at

    def run(self) -> Survey:
        with self.source.map_on_workers() as each:
            level = [""]
            while level:
                for start in range(0, len(level), _BATCH):
                    self.read_batch(level[start : start + _BATCH], each)
                folders = [self.folders[path] for path in level]
                level = [key_of(f.path, name) for f in folders for name in self.children(f)]
                if self.named:
                    level = list(dict.fromkeys([*level, *self.named.next_after(folders)]))
        self.note_what_was_left()
        return self.survey

    def read_batch(self, paths: list[str], each: Callable[..., Iterator[Any]]) -> None:
        """Read some folders, and then look at their chunks. `each` is a `map`, maybe on threads."""
        arrays = []
        for folder in each(self.visit, paths):
            self.folders[folder.path] = folder
            if folder.node and folder.node.node_type == "array":
                arrays.append(folder)
            if self.settings.progress:
                self.settings.progress(len(self.folders))
        if self.settings.chunk_keys:
            list(each(self.look_at_chunks, arrays))

    def visit(self, path: str) -> Folder:
        """Read one folder. This is the part that runs on several threads."""
        if path in self.repeats and (first := self.folders.get(self.repeats[path])):
            folder = replace(first, path=path, is_walked=False)
            entries = first.consolidated.nodes if first.consolidated else ()
            problems = first.node.problems if first.node else ()
            self.repeats_left -= len(entries) + len(problems) + len(first.unclaimed)
            return folder
        root = self.survey.root_of(path)
        is_root = path == root
        # Below a store's root, the format to try first is the root's.
        first_format = 0 if is_root else self.folders[root].zarr_format
        folder = read_folder(
            self.get, path, first_format or self.settings.first_format, self.settings, is_root
        )
        # Looking for the other format costs requests, so it is done only where there is cause.
        # A server that cannot list often refuses a key that is not there.
        may_have_both = self.source.can_list and (is_root or self.folders[root].beside)
        if folder.node and (may_have_both or self.settings.has_allow_list):
            read_beside(self.get, folder, self.settings)
        if is_root and folder.zarr_format == 2 and folder.may_have_children:
            self.look_for_dotless_copies(folder)
        self.source.charge(folder.results)
        is_kept = self.has_room_for(folder.files) or any(map(has_bom, folder.files.values()))
        folder.files = to_keep(folder.files) if is_kept else dict.fromkeys(folder.files)
        if folder.may_have_children and not self.is_at_depth(path):
            folder.subfolders = sorted(self.source.folders(path)) if self.source.can_list else []
            folder.identity = self.source.identity(path)
        return folder

    def look_at_chunks(self, folder: Folder) -> None:
        try:
            folder.misnamed = misnamed_chunks(self.source, folder.path, folder.node)
        except StoreError as error:  # many buckets let anyone read an array, but not list it
            self.unseen_chunks[folder.path] = str(error)

    def look_for_dotless_copies(self, folder: Folder) -> None:
        """zarr-python 2 wrote `.zmetadata` without its dot in stores whose separator was `/`."""
        key = key_of(folder.path, "zmetadata")
        if folder.consolidated is None and self.get(key) is not None:
            message = 'expected ".zmetadata", found it without its dot, where readers do not look'
            hint = "rename it, and check the store again"
            warning = ValidationProblem((key,), message, code="dotless_zmetadata", hint=hint)
            self.survey.warnings.append(warning)

    def has_room_for(self, files: Mapping[str, object]) -> bool:
        size = sum([len(data) for data in files.values() if type(data) is bytes])
        with self.lock:
            if fits := size <= self.bytes_left:
                self.bytes_left -= size
        return fits

    def is_at_depth(self, path: str) -> bool:
        return self.settings.depth is not None and depth_of(path) >= self.settings.depth

    def children(self, folder: Folder) -> Sequence[str]:
        """The names of the folders to visit below one."""
        path = folder.path
        if folder.node is not None and folder.node.node_type is None:
            self.note(path, f"what is below {named(path)}, which may not be a group")
        if folder.subfolders is None or self.is_at_depth(path):
            return ()
        names = folder.subfolders if self.source.can_list else self.names_in_entries(folder)
        first = self.first_paths.setdefault(folder.identity, path)
        if first != path and (above := self.same_folder_above(folder)) is not None:
            message = f"expected a tree, found a link from {named(path)} back to {named(above)}"
            problem = ValidationProblem((path,), message, code="link_loop")
            return self.stop(problem, f"a link back to /{above}")
        if names and depth_of(path) >= limits.STORE_DEPTH:
            most = f"{limits.STORE_DEPTH} levels of folders"
            return self.stop(past_limit((path,), "too_deep", most))
        if names and first != path:
            if len(names) > self.repeats_left:
                most = f"{LINKED_REPEATS:,} nodes, entries and problems that links repeat"
                return self.stop(past_limit((path,), "too_large", most))
            self.repeats_left -= len(names)
            self.repeats.update({key_of(path, name): key_of(first, name) for name in names})
        folder.is_walked = True
        return names

    def stop(self, problem: ValidationProblem, below: str = NOT_READ) -> Sequence[str]:
        """Go no further than the folder at which a problem lies."""
        if problem.code != "too_large" or not self.has_told_of_repeats:
            self.survey.problems.append(problem)
        self.has_told_of_repeats |= problem.code == "too_large"
        self.survey.stops[str(problem.loc[0])] = below
        return ()

    def same_folder_above(self, folder: Folder) -> str | None:
        """The path of the folder above that a link leads back to, if one does."""
        path = folder.path
        while path:
            path = path.rpartition("/")[0]
            if self.folders[path].identity == folder.identity:
                return path
        return None

    def names_in_entries(self, folder: Folder) -> list[str]:
        """A folder's children, as the consolidated metadata in and above it tells of them."""
        entries = self.entries_below.pop(folder.path, [])
        for entry in folder.consolidated.nodes if folder.consolidated else ():
            if not may_lead_out(entry):
                entries.append(entry)
            elif entry:
                why = "which a server may take for a path out of the store"
                self.note(folder.path, f"{named(key_of(folder.path, entry))}, {why}")
        names = set()
        for name, _, rest in (entry.partition("/") for entry in entries):
            names.add(name)
            if rest:
                self.entries_below.setdefault(key_of(folder.path, name), []).append(rest)
        return sorted(names)

    def note(self, path: str, what: str) -> None:
        """Say what was not checked."""
        self.survey.unchecked.append((path, what))

    def note_what_was_left(self) -> None:
        unlisted = self.survey.unlisted
        if self.settings.depth is not None:
            folders = self.folders.values()
            unlisted += (
                f.path for f in folders if self.is_at_depth(f.path) and f.may_have_children
            )
        if unlisted:
            self.note("", f"nodes below depth {self.settings.depth}")
        if not self.source.can_list and self.folders[""].is_walked:
            left_out = "that consolidated metadata leaves out"
            which = left_out if self.folders[""].consolidated else "below the root"
            if self.named and self.named.count:
                which = "that no metadata names"
            else:
                unlisted.append("")
            self.note("", f"nodes {which}, since plain HTTP cannot list a store")
        if self.unseen_chunks:
            arrays, why = (
                count(len(self.unseen_chunks), "array"),
                self.unseen_chunks[min(self.unseen_chunks)],
            )
            self.note("", f"the names of the chunks of {arrays} ({why})")
        self.survey.dead_links = self.source.dead_links
