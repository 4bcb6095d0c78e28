"""The places that a hierarchy is read from: a directory, a zip file, a mapping or a URL."""

from zarr_metadata.store.sources.base import NODE_FILES, Remote, Source
from zarr_metadata.store.sources.directory import Directory
from zarr_metadata.store.sources.errors import StoreError, failing_as
from zarr_metadata.store.sources.locations import is_url, local_path, split_url, without_secrets
from zarr_metadata.store.sources.opening import Location, opened
from zarr_metadata.store.sources.sizes import OVERSIZED, Oversized

__all__ = [
    "NODE_FILES",
    "OVERSIZED",
    "Directory",
    "Location",
    "Remote",
    "Source",
    "StoreError",
    "failing_as",
    "is_url",
    "local_path",
    "opened",
    "split_url",
    "without_secrets",
]

_Oversized = Oversized  # its name in the pickles of 0.1.0
