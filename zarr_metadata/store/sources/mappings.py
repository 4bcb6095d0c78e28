"""A mapping from keys to their contents, which kerchunk's JSON references are too.

https://fsspec.github.io/kerchunk/spec.html
"""

import base64
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import islice
from typing import Any

from zarr_metadata.json_values.load import load
from zarr_metadata.store.sources.base import NODE_FILES, SOME_KEYS, BaseSource, join, stays_inside
from zarr_metadata.store.sources.errors import StoreError, attempt
from zarr_metadata.store.sources.keys import index_folders, some_below
from zarr_metadata.wording import show


class Mapped(BaseSource):
    """A mapping cannot list one folder, so all of its keys are gone through once."""

    def __init__(self, mapping: Mapping[str, Any], name: str = "") -> None:
        super().__init__(name)
        if isinstance(mapping, dict) and _has_envelope(mapping):
            if mapping["version"] != 1:
                raise StoreError(
                    f"cannot open {name or 'the store'}: expected kerchunk references"
                    f" of version 0 or 1, found {show(mapping['version'])}"
                )
            mapping = mapping["refs"]  # `templates` and `gen` only say where chunks are
        self.mapping = mapping
        # Asking any other mapping whether it has a key may read the value.
        self._known_keys: Collection[str] = mapping if isinstance(mapping, dict) else ()

    def get(self, key: str) -> Any:
        if not stays_inside(key) and key.rpartition("/")[0] not in self._listed:
            return None
        return attempt(f"read {join(self.name, key)}", lambda: _contents(self.mapping.get(key)))

    def folders(self, path: str) -> Iterable[str]:
        return self._index.get(path, ())

    def some_keys(self, path: str) -> Iterable[str]:
        if path:
            return some_below(self._sorted_keys, path)
        # The store is one array, so nothing else has had to go through its keys.
        keys = attempt("list the store", lambda: list(islice(self.mapping, SOME_KEYS)))
        return [key for key in keys if isinstance(key, str)]

    def has(self, key: str) -> bool:
        return key in self._known_keys

    @cached_property
    def _index(self) -> dict[str, set[str]]:
        if not self._known_keys:
            self._known_keys = attempt("list the store", lambda: dict.fromkeys(iter(self.mapping)))
        return attempt("list the store", lambda: index_folders(self._known_keys, self.noticed))

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self._known_keys)

    @cached_property
    def _listed(self) -> set[str]:
        return {join(path, name) for path, names in self._index.items() for name in names}


def references_in(data: object, name: str = "") -> Mapped | None:
    """The store in a file's bytes, if they are kerchunk references and not one document."""
    # Every store has a key that ends like this. Looking for one saves parsing most documents.
    if not isinstance(data, bytes) or not any(f'{file}"'.encode() in data for file in NODE_FILES):
        return None
    tree, _ = load(data)
    if type(tree) is not dict or {"zarr_format", "zarr_consolidated_format"} & tree.keys():
        return None
    if _has_envelope(tree) or any(key.rpartition("/")[2] in NODE_FILES for key in tree):
        return Mapped(tree, name)
    return None


def _has_envelope(references: dict[str, Any]) -> bool:
    """Version 0 is the mapping itself, and later ones have it under `refs`."""
    return "version" in references and isinstance(references.get("refs"), Mapping)


def _contents(value: Any) -> Any:
    if hasattr(value, "as_numpy_array"):  # one of zarr-python's buffers
        value = value.to_bytes()
    if isinstance(value, str):
        value = value.encode(errors="surrogatepass")
    if isinstance(value, bytes) and value.startswith(b"base64:"):
        return base64.b64decode(value.removeprefix(b"base64:"))
    if isinstance(value, list | tuple) and len(value) in (1, 3):
        target, *span = value
        if isinstance(target, str | None) and all(type(number) is int for number in span):
            raise ValueError("it refers to another file, which is never fetched. Inline it")
    return value
