"""A bounded look at the names of an array's chunks. No chunk is read."""

from collections.abc import Sequence
from typing import Any

from zarr_metadata.hierarchy.chunk_keys import Misnamed, misnamed_among, naming_of
from zarr_metadata.model.paths import key_of
from zarr_metadata.store.sources import BaseSource

# How many of the keys that readers would ask for must be absent, besides the first chunk's.
_CONFIRMATIONS = 3


def misnamed_chunks(source: BaseSource, path: str, array: Any) -> Sequence[Misnamed]:
    """Some of an array's chunks, if all that were seen are named otherwise than it says."""
    if (naming := naming_of(array)) is None:
        return ()
    # Most arrays have their first chunk, which is quicker to find than to list, if it is near.
    if source.is_near and source.has(key_of(path, naming.first_key)):
        return ()
    misnamed = misnamed_among(array, naming, source.some_keys(path))
    if not misnamed:
        return ()
    # They may be left over from an earlier layout, beside the right ones that the look missed.
    expected = dict.fromkeys([naming.first_key, *(m.expected for m in misnamed[:_CONFIRMATIONS])])
    return () if any(source.has(key_of(path, key)) for key in expected) else misnamed
