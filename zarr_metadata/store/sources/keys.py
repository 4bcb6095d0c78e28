"""Stores whose keys are all known, such as a mapping."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from zarr_metadata import limits
from zarr_metadata.store.sources.base import NODE_FILES, Source, stays_inside
from zarr_metadata.store.sources.errors import attempt


def folder_index(keys: Iterable[str]) -> dict[str, set[str]]:
    """The names in each folder that lead to a node's file.

    It goes one level past the deepest that is read, so that the walk can tell that there is more.
    """
    index: dict[str, set[str]] = {}
    for key in keys:
        if key.rpartition("/")[2] not in NODE_FILES:
            continue
        path = ""
        for name in key.split("/", limits.STORE_DEPTH + 1)[:-1]:
            if not name:  # no path leads through an empty name
                break
            index.setdefault(path, set()).add(name)
            path = f"{path}/{name}" if path else name
    return index


class Mapped(Source):
    """A mapping from keys to bytes. It may be a view of a disk or a bucket, as fsspec's is."""

    def __init__(self, mapping: Mapping[str, Any]) -> None:
        self._mapping = mapping

    def get(self, key: str) -> Any:
        if not stays_inside(key) and key.rpartition("/")[0] not in self._listed:
            return None
        value: Any = attempt(f"read {key}", lambda: self._mapping.get(key))
        return value.to_bytes() if hasattr(value, "as_numpy_array") else value  # zarr's buffers

    def folders(self, path: str) -> Iterable[str]:
        return self._index.get(path, ())

    @cached_property
    def _index(self) -> dict[str, set[str]]:
        return attempt("list the store", lambda: folder_index(self._mapping))

    @cached_property
    def _listed(self) -> set[str]:
        return {
            f"{path}/{name}".lstrip("/") for path, names in self._index.items() for name in names
        }
