"""The limits on how many bytes a source hands over."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from zarr_metadata import limits
from zarr_metadata.json_values.parse import TOO_LARGE
from zarr_metadata.json_values.views import HoldsTree
from zarr_metadata.problems import MetadataValidationError, ValidationProblem, past_limit

PIECE_BYTES = 2**16


@dataclass(frozen=True)
class Oversized(HoldsTree):
    """Stands for a file that is too large to load. Reading it gives that problem."""

    problem: ValidationProblem = TOO_LARGE

    def __tree__(self) -> Any:
        raise MetadataValidationError([self.problem])


OVERSIZED = Oversized()
OVERINFLATED = Oversized(
    past_limit(
        (),
        "too_large",
        f"{limits.INFLATED_BYTES // 2**20} MiB of metadata in the store,"
        f" plus {limits.INFLATION_RATIO} times its compressed size",
    )
)
# A JSON value takes up to about 100 bytes once parsed, and a reading or a problem about 2,000.
_VALUES_PER_RESULT = 20
OVERCROWDED = Oversized(
    past_limit(
        (),
        "too_large",
        f"{limits.JSON_VALUES // 2:,} JSON values in the store, plus one for each 4 bytes of its"
        " compressed size,"
        f" where an entry, a declaration or a problem counts as {_VALUES_PER_RESULT}",
    )
)


class InflationBudget:
    """How much the compressed files of one store may still inflate to, in bytes and in values."""

    def __init__(self) -> None:
        self._left = limits.INFLATED_BYTES
        self._values_left = limits.JSON_VALUES // 2
        self._lock = threading.Lock()

    def earn(self, compressed_bytes: int) -> None:
        with self._lock:
            self._left += compressed_bytes * limits.INFLATION_RATIO
            self._values_left += compressed_bytes // 4

    def spend(self, inflated_bytes: int) -> bool:
        """Take this much if it is left, and say whether it was."""
        with self._lock:
            is_left = inflated_bytes <= self._left
            self._left -= inflated_bytes if is_left else 0
            return is_left

    def spend_values(self, text: bytes) -> bool:
        """The same for the values of a JSON text."""
        values = sum(map(text.count, b"{[,:"))  # no fewer than its keys and values, less one
        with self._lock:
            is_left = values <= self._values_left
            self._values_left -= values if is_left else 0
            return is_left

    def charge(self, results: int) -> None:
        """Count the entries, declarations and problems that were made of the files."""
        with self._lock:
            self._values_left -= results * _VALUES_PER_RESULT


def joined(pieces: Iterable[bytes], budget: InflationBudget | None = None) -> bytes | Oversized:
    """A file from its pieces. No more of them are asked for once it is past a limit."""
    data = bytearray()
    for piece in pieces:
        if len(data) + len(piece) > limits.DOCUMENT_BYTES:
            return OVERSIZED
        if budget and not budget.spend(len(piece)):
            return OVERINFLATED
        data += piece
    text = bytes(data)
    return OVERCROWDED if budget and not budget.spend_values(text) else text
