"""A store in a zip file."""

import io
import shutil
import zipfile
from collections.abc import Iterable
from typing import Any

from zarr_metadata import limits
from zarr_metadata.store.sources.base import NODE_FILES, Source
from zarr_metadata.store.sources.errors import failing_as
from zarr_metadata.store.sources.keys import folder_index
from zarr_metadata.store.sources.sizes import OVERINFLATED, OVERSIZED, InflationBudget


class Zip(Source):
    def __init__(self, archive: zipfile.ZipFile, size: int) -> None:
        # Some tools on Windows write backslashes.
        members = {m.filename.replace("\\", "/").lstrip("/"): m for m in archive.infolist()}
        # Zipping a store's folder, and not its contents, puts everything under the folder's name.
        tops = {name.partition("/")[0] for name in members if name.rpartition("/")[2] in NODE_FILES}
        prefix = f"{min(tops)}/" if len(tops) == 1 and min(tops) not in NODE_FILES else ""
        self._archive = archive
        self._members = {
            name.removeprefix(prefix): m for name, m in members.items() if name.startswith(prefix)
        }
        self._index = folder_index(self._members)
        self._budget = InflationBudget()
        self._budget.earn(size)
        self._paid_for: set[str] = set()  # so that reading a key again gives the same answer

    def get(self, key: str) -> Any:
        member = self._members.get(key)
        if member is None:
            return None
        if member.file_size > limits.DOCUMENT_BYTES:
            return OVERSIZED
        if key not in self._paid_for and not self._budget.spend(member.file_size):
            return OVERINFLATED
        self._paid_for.add(key)
        with failing_as(f"read {key}", Exception):
            return _inflated(self._archive, member)

    def folders(self, path: str) -> Iterable[str]:
        return self._index.get(path, ())


def _inflated(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """A member's bytes, and no more than its header promises, whatever it would inflate to."""
    with archive.open(member) as file:
        if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return file.read(member.file_size + 1)
        # With other methods, zipfile inflates all that it has read before it looks at the size,
        # and 4 KB of bzip2 can hold gigabytes. So let it read only a few bytes at a time.
        step = file.MIN_READ_SIZE = 32  # type: ignore[attr-defined]
        data = io.BytesIO()
        shutil.copyfileobj(file, data, step)
        return data.getvalue()
