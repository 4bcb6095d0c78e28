"""The places that a plan is written to."""

import json
import os
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from zarr_metadata.store.sources import obstore_calls
from zarr_metadata.store.sources.base import NODE_FILES, BaseSource, join
from zarr_metadata.store.sources.buckets import Bucket, is_obstore
from zarr_metadata.store.sources.custom import Custom
from zarr_metadata.store.sources.directory import Directory
from zarr_metadata.store.sources.errors import StoreError
from zarr_metadata.store.sources.fsspec_maps import FsspecMap
from zarr_metadata.store.sources.mappings import Mapped
from zarr_metadata.store.sources.zarr_stores import (
    buffer_prototype,
    store_and_path,
    wait_for,
)


@dataclass(frozen=True)
class Sink:
    """Where a source's files are written: in a local folder, or else by these two functions."""

    source: BaseSource
    folder: str | None = None
    put: Callable[[str, bytes], object] | None = None
    delete: Callable[[str], object] | None = None
    takes_consolidated_metadata: bool = True
    progress: Callable[[int, int], object] | None = None  # given the files done, and their total


def sink_for(location: Any, source: BaseSource) -> Sink:
    """The sink for the source that was opened at a location. Raises `StoreError` if it has none.

    A store that only wraps a local folder is written as that folder, with all of its guards.
    """
    if isinstance(source, Directory):
        return Sink(source, source.root)
    if isinstance(source, Custom):
        if not hasattr(location, "put"):
            raise _cannot(source, "it has no method `put`")
        return Sink(source, None, location.put, getattr(location, "delete", None))
    if isinstance(source, FsspecMap):
        if "file" in location.fs.protocol:
            return Sink(source, location.root)
        return Sink(source, None, location.__setitem__, location.__delitem__)
    if isinstance(source, Mapped) and isinstance(location, MutableMapping):
        mapping: Any = source.mapping
        return Sink(source, None, _putting_in(mapping), mapping.__delitem__)
    if isinstance(source, Bucket) and is_obstore(location):
        if type(location).__name__ == "LocalStore" and location.prefix:
            return Sink(source, os.fspath(location.prefix))
        put = partial(source.call, obstore_calls.put)
        return Sink(source, None, put, partial(source.call, obstore_calls.delete))
    if found := store_and_path(location):
        return _zarr_sink(source, *found)
    why = "expected a local directory, or from Python a mutable mapping, a store or a Source"
    raise _cannot(source, why)


def _cannot(source: BaseSource, why: str) -> StoreError:
    return StoreError(f"cannot write to {source.name or 'this store'}: {why}")


def _zarr_sink(source: BaseSource, store: Any, root: str) -> Sink:
    if getattr(store, "read_only", False) or not hasattr(store, "set"):
        raise _cannot(source, "it is read-only")
    if not getattr(store, "supports_deletes", True):
        raise _cannot(source, "it cannot replace a key, as a zip file cannot")
    if type(store).__name__ == "LocalStore":
        return Sink(source, os.path.join(store.root, root))

    def put(key: str, data: bytes) -> None:
        wait_for(store.set(join(root, key), buffer_prototype().buffer.from_bytes(data)))

    def delete(key: str) -> None:
        wait_for(store.delete(join(root, key)))

    return Sink(source, None, put, delete, getattr(store, "supports_consolidated_metadata", True))


def _putting_in(mapping: MutableMapping[str, Any]) -> Callable[[str, bytes], None]:
    """A mapping gets values like those that it has: bytes, text, parsed JSON or buffers."""
    roots = (mapping[key] for key in (*NODE_FILES, ".zmetadata") if key in mapping)
    sample: Any = next(roots, b"")

    def put(key: str, data: bytes) -> None:
        if hasattr(sample, "as_numpy_array"):
            mapping[key] = type(sample).from_bytes(data)
        elif isinstance(sample, dict):
            mapping[key] = json.loads(data)
        else:
            mapping[key] = data.decode() if isinstance(sample, str) else data

    return put
