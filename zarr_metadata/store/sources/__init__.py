"""The places that a hierarchy is read from: directories, zip files, mappings, URLs and stores."""

from zarr_metadata.store.sources.base import NODE_FILES, BaseSource, Notice, Remote
from zarr_metadata.store.sources.directory import Directory
from zarr_metadata.store.sources.errors import StoreError, failing_as
from zarr_metadata.store.sources.locations import is_url, local_path, split_url, without_secrets
from zarr_metadata.store.sources.mappings import references_in
from zarr_metadata.store.sources.opening import Location, opened, opened_file
from zarr_metadata.store.sources.protocol import Source
from zarr_metadata.store.sources.sizes import OVERSIZED, Oversized

__all__ = [
    "NODE_FILES",
    "OVERSIZED",
    "BaseSource",
    "Directory",
    "Location",
    "Notice",
    "Remote",
    "Source",
    "StoreError",
    "failing_as",
    "is_url",
    "local_path",
    "opened",
    "opened_file",
    "references_in",
    "split_url",
    "without_secrets",
]

_Oversized = Oversized  # its name in the pickles of 0.1.0
