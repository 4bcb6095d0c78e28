"""What a user writes to have a store of their own read."""

from collections.abc import Iterable
from typing import Protocol, runtime_checkable


@runtime_checkable
class Source(Protocol):
    """Any object with these two methods can be read as a store.

    Keys and paths are relative to the store's root, with `/` between names. An exception from
    either method becomes a `StoreError`. Calls come one at a time, unless the object has an
    attribute `workers` with the number of threads that it allows. An object that cannot list sets
    `can_list = False`, and consolidated metadata is followed instead.
    """

    def get(self, key: str, /) -> bytes | None:
        """The bytes of a key such as `a/zarr.json`, or None if there is no such key."""
        ...

    def folders(self, path: str, /) -> Iterable[str]:
        """The names of the folders directly in a folder. The root's path is the empty string."""
        ...
