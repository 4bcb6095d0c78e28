"""A store in a zip file."""

import io
import os
import shutil
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import IO, Any

from zarr_metadata import limits
from zarr_metadata.store.sources.base import NODE_FILES, BaseSource, Notice, join
from zarr_metadata.store.sources.errors import failing_as
from zarr_metadata.store.sources.keys import index_folders, some_below
from zarr_metadata.store.sources.sizes import OVERCROWDED, OVERINFLATED, OVERSIZED, InflationBudget
from zarr_metadata.wording import show


class Zip(BaseSource):
    """As in zarr-python, a key is a member's exact name, and the last of that name counts.

    `root` is the store's folder in the archive. If it is not given, it is looked for.
    """

    def __init__(self, file: IO[bytes], name: str, root: str | None = None) -> None:
        super().__init__(name)
        self._budget = InflationBudget()
        file.seek(0, os.SEEK_END)
        self._budget.earn(file.tell())
        self._paid_for: set[str] = set()  # so that reading a key again gives the same answer
        self._archive = zipfile.ZipFile(file)
        members = [m for m in self._archive.infolist() if not m.filename.endswith("/")]
        prefix = self._outer_folder(members) if root is None else join(root, "")
        inside = [(m.filename[len(prefix) :], m) for m in members if m.filename.startswith(prefix)]
        self._members = dict(inside)
        self._index = index_folders(self._members, self.noticed)
        if root is None:  # a name with backslashes may have been meant to lie in the outer folder
            outside = (m.filename for m in members if not m.filename.startswith(prefix))
            index_folders(outside, self.noticed)
        self.noticed.update(islice(_repeats(key for key, _ in inside), limits.PROBLEMS))

    def get(self, key: str) -> Any:
        member = self._members.get(key)
        if member is None:
            return None
        if member.file_size > limits.DOCUMENT_BYTES:
            return OVERSIZED
        if key in self._paid_for:
            return self._bytes_of(key, member)
        if not self._budget.spend(member.file_size):
            return OVERINFLATED
        data = self._bytes_of(key, member)
        if not self._budget.spend_values(data):
            return OVERCROWDED
        self._paid_for.add(key)
        return data

    def charge(self, results: Callable[[], int]) -> None:
        self._budget.charge(results())

    def _bytes_of(self, key: str, member: zipfile.ZipInfo) -> bytes:
        with failing_as(f"read {join(self.name, key)}", Exception):
            return _inflated(self._archive, member)

    def folders(self, path: str) -> Iterable[str]:
        return self._index.get(path, ())

    def some_keys(self, path: str) -> Iterable[str]:
        return some_below(self._sorted_keys, path)

    def has(self, key: str) -> bool:
        return key in self._members

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self._members)

    def close(self) -> None:
        self._archive.close()

    def _outer_folder(self, members: list[zipfile.ZipInfo]) -> str:
        """Zipping a store's folder, and not its contents, puts every key under the folder's name."""
        names = (member.filename for member in members)
        tops = {name.partition("/")[0] for name in names if name.rpartition("/")[2] in NODE_FILES}
        if len(tops) != 1 or min(tops) in NODE_FILES:
            return ""
        prefix = f"{min(tops)}/"
        message = (
            f"expected the store at the top of the zip file, found it in {show(prefix, 200)},"
            " which readers must be told: zip the folder's contents instead"
        )
        self.noticed.add(Notice("warning", "", "zip_outer_folder", message))
        return prefix


def _repeats(keys: Iterable[str]) -> Iterator[Notice]:
    """The keys that several members spell, counting spellings that unpack to the same file."""
    for key, times in Counter(map(_unpacked, keys)).items():
        if times > 1:
            message = (
                f"expected this key once in the zip file, found it {times} times:"
                " readers disagree on which one counts, or refuse the file."
                " Write the store to a folder, and zip that"
            )
            yield Notice("problem", key, "zip_duplicate_key", message)


def _unpacked(key: str) -> str:
    return "/".join(name for name in key.replace("\\", "/").split("/") if name not in ("", "."))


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
