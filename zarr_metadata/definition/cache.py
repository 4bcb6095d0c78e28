"""What a context remembers of the documents that it has read."""

import threading
from collections.abc import Hashable
from typing import Any

from zarr_metadata import limits

# No byte of a key stands for more memory than this: the worst is a list of empty objects.
_WEIGHT = 128
LONGEST_TEXT = limits.CACHE_BYTES // 16 // _WEIGHT
_SIGHTINGS = 8192  # under 1 MiB of hashes


class Cache:
    """Declarations and layouts by their text. When it is full, it starts again.

    The text is `marshal`'s, which unlike a value's own hash keeps true, 1 and 1.0 apart.
    A value is kept only the second time it comes. Keeping those that never come again would take
    longer than reading them does.
    """

    __slots__ = ("_lock", "_seen", "_size", "entries")

    def __init__(self) -> None:
        self.entries: dict[Hashable, Any] = {}
        self._seen: set[int] = set()
        self._size = 0
        self._lock = threading.Lock()

    def offer(self, key: Hashable, text: str | bytes, value: Any) -> None:
        """Maybe keep a value that has `problems`, and was read from the text."""
        sighting = hash(text)
        if sighting not in self._seen:
            if len(self._seen) > _SIGHTINGS:
                self._seen.clear()
            self._seen.add(sighting)
            return
        length = len(text) + 16 + 32 * len(value.problems)
        if length <= LONGEST_TEXT:
            size = length * _WEIGHT
            with self._lock:
                self._size += size
                if self._size > limits.CACHE_BYTES:
                    self.entries.clear()
                    self._size = size
                self.entries[key] = value
