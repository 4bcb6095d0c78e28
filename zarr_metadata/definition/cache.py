"""What a context remembers of the documents that it has read."""

import threading
from typing import Any

from zarr_metadata import limits

# No byte of a key stands for more memory than this: the worst is a list of empty objects.
_WEIGHT = 128
_LONGEST_TEXT = limits.CACHE_BYTES // 16 // _WEIGHT
_SIGHTINGS = 8192  # under 1 MiB of hashes


class Cache:
    """Layouts by their fingerprint, and bare names such as `"uint8"`. When full, it starts again.

    A value is kept only the second time it comes. Keeping those that never come again would take
    longer than reading them does.
    """

    __slots__ = ("_lock", "_seen", "_size", "entries", "new_in_a_row")

    def __init__(self) -> None:
        self.entries: dict[object, Any] = {}
        self.new_in_a_row = 0  # layouts; a race between threads only changes what is looked for
        self._seen: set[int] = set()
        self._size = 0
        self._lock = threading.Lock()

    def wants(self, text: str | bytes) -> bool:
        """Note a text that is not in the cache. Returns whether it has come before."""
        sighting = hash(text)
        if sighting in self._seen:
            self.new_in_a_row = 0
            return True
        if len(self._seen) > _SIGHTINGS:
            self._seen.clear()
        self._seen.add(sighting)
        return False

    def keep(self, key: object, text: str | bytes, value: Any) -> None:
        """Keep a value that has `problems` and was read from the text, unless it is large."""
        length = len(text) + 16 + 32 * len(value.problems)
        if length <= _LONGEST_TEXT:
            size = length * _WEIGHT
            with self._lock:
                self._size += size
                if self._size > limits.CACHE_BYTES:
                    self.entries.clear()
                    self._size = size
                self.entries[key] = value
