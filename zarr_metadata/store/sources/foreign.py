"""Things that hold Zarr data in a form that we cannot read, told apart so as to name them."""

from typing import Any

from zarr_metadata.json_values.load import load
from zarr_metadata.store.sources.base import NODE_FILES, BaseSource
from zarr_metadata.store.sources.errors import StoreError

ICECHUNK = (
    "it is an Icechunk repository, which only Icechunk can read. From Python, pass a session's"
    ' store: repository.readonly_session("main").store'
)
PARQUET = (
    "it is in Parquet, and only JSON references can be read. From Python, pass the store that"
    " zarr-python opens from them"
)


def refuse_foreign(source: BaseSource) -> None:
    """Raise a `StoreError` if a source holds an Icechunk repository or Parquet references."""
    if any(source.peek(file) is not None for file in NODE_FILES):
        return
    action = f"cannot open {source.name or 'the store'}"
    # Icechunk 1 has a file for each branch. Icechunk 2 has one file for the whole repository.
    if _bytes_of(source, "refs/branch.main/ref.json") or _bytes_of(source, "repo")[:3] == b"ICE":
        raise StoreError(f"{action}: {ICECHUNK}")
    consolidated: Any = _bytes_of(source, ".zmetadata")
    if b'"record_size"' in consolidated:
        tree, _ = load(consolidated)
        if type(tree) is dict and "record_size" in tree:
            raise StoreError(f"{action}: {PARQUET}")


def _bytes_of(source: BaseSource, key: str) -> bytes:
    try:
        data = source.peek(key)
    except StoreError:  # it is only a guess that the key is there
        return b""
    return data if isinstance(data, bytes) else b""
