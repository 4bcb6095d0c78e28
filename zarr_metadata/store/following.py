"""Where to go in a store that cannot be listed: to the nodes that conventions' attributes name."""

from collections.abc import Iterable

from zarr_metadata import limits
from zarr_metadata.conventions import paths_named_by
from zarr_metadata.hierarchy.survey import Folder, Survey
from zarr_metadata.hierarchy.tree import depth_of
from zarr_metadata.model.readings import NodeReading

# A server could name nodes without end. A plate of 1,536 wells with 9 fields each has about 100,000.
NAMED_FOLDERS = 250_000


class NamedPaths:
    """The paths that attributes have named, and that the walk has yet to reach."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.count = 0  # of the folders that it has sent the walk to
        self._nodes: dict[str, NodeReading] = {}
        self._waiting: dict[str, None] = {}
        self._is_cut_off = False

    def next_after(self, folders: list[Folder]) -> Iterable[str]:
        """The folders to visit after these: for each named path, the next one on the way to it."""
        self._nodes.update((folder.path, folder.node) for folder in folders if folder.node)
        for folder in folders:
            if folder.node and len(self._waiting) <= NAMED_FOLDERS:
                self._waiting.update(dict.fromkeys(paths_named_by(folder.path, self._nodes)))
        steps = {path: step for path in self._waiting if (step := self._step_to(path))}
        self._waiting = dict.fromkeys(steps)
        level, room = list(dict.fromkeys(steps.values())), NAMED_FOLDERS - self.count
        if len(level) > room and not self._is_cut_off:
            self._is_cut_off = True
            note = f"nodes past the first {NAMED_FOLDERS:,} that attributes name"
            self.survey.unchecked.append(("", note))
        self.count += min(len(level), room)
        return level[:room]

    def _step_to(self, path: str) -> str | None:
        """The next folder on the way to a path, unless the walk is there or has had to stop."""
        if path in self.survey.folders:
            return None
        folder, following = self.survey.nearest(path)
        return following if folder.is_walked and depth_of(following) <= limits.STORE_DEPTH else None
