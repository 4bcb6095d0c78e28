"""From whatever a caller passes to a tree that the caller cannot change."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from zarr_metadata import limits
from zarr_metadata.json_values.parse import TOO_DEEP, TOO_LARGE, TOO_MANY_DIGITS
from zarr_metadata.json_values.views import Written
from zarr_metadata.problems import Loc, MetadataValidationError, ValidationProblem, expected

_LARGEST = 10**limits.INTEGER_DIGITS
_SMALLEST = -_LARGEST


def own(value: object) -> tuple[Any, list[ValidationProblem]]:
    """A copy of the value as a tree, and the problems of the parts that are not JSON.

    Those parts are `null` in the copy. Past a limit, raises `MetadataValidationError`.
    """
    copier = _Copier()
    return copier.copy(value, ()), copier.problems


class _Copier:
    __slots__ = ("copies", "problems", "size")

    def __init__(self) -> None:
        self.problems: list[ValidationProblem] = []
        self.size = 0  # never more than the length of the JSON text
        # A shared part is copied once but counted each time, so doubling is refused at once.
        self.copies: dict[int, tuple[Any, int, int, object]] = {}

    def copy(self, value: Any, loc: Loc) -> Any:
        kind = type(value)
        is_object = kind is dict
        if not is_object and kind is not list:
            if isinstance(value, Written):
                return self.copy(value._tree, loc)
            is_object = isinstance(value, Mapping)
            if not is_object and not isinstance(value, list | tuple):
                return self.scalar(value, loc)
        depth, before = len(loc), self.size
        known = self.copies.get(id(value))
        if known and known[2] >= depth:
            self.grow(known[1])
            return known[0]
        if depth >= limits.JSON_DEPTH and value:
            message = TOO_DEEP.message + ", or a value that contains itself"
            raise MetadataValidationError([replace(TOO_DEEP, loc=loc[:1], message=message)])
        self.grow(2 * len(value))
        size = 0
        tree: Any = dict(value) if is_object else list(value)
        for key, item in value.items() if is_object else enumerate(value):
            if is_object:
                if not (type(key) is str and (key.isascii() or self.is_text(key))):
                    self.refuse(loc, "a string of Unicode text as a key", key)
                    del tree[key]
                    continue
                size += len(key)
            kind = type(item)
            # The commonest scalars need no call.
            if kind is str and item.isascii():
                size += len(item)
            elif not (kind is float or (kind is int and -(2**64) < item < 2**64)):
                tree[key] = self.copy(item, (*loc, key))
        self.grow(size)
        # Holding the original keeps its id from being reused.
        self.copies[id(value)] = tree, self.size - before, depth, value
        return tree

    def scalar(self, value: Any, loc: Loc) -> Any:
        kind = type(value)
        if kind is int:
            if not _SMALLEST < value < _LARGEST:
                raise MetadataValidationError([replace(TOO_MANY_DIGITS, loc=loc)])
            self.grow(value.bit_length() // 4)
        elif kind is str:
            self.grow(len(value))
            if not self.is_text(value):
                return self.refuse(loc, "Unicode text without a lone surrogate", value)
        elif not (value is None or kind is bool or kind is float):
            return self.refuse(loc, "a JSON value", value)
        return value

    @staticmethod
    def is_text(text: str) -> bool:
        try:
            text.encode()
        except UnicodeEncodeError:
            return False
        return True

    def grow(self, size: int) -> None:
        self.size += size
        if self.size > limits.DOCUMENT_BYTES:
            raise MetadataValidationError([TOO_LARGE])

    def refuse(self, loc: Loc, what: str, value: object) -> Any:
        if len(self.problems) <= limits.PROBLEMS:
            self.problems.append(expected(loc, "not_json", what, value, "invalid_json"))
