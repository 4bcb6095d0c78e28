"""From whatever a caller passes to a tree that the caller cannot change."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from zarr_metadata import limits
from zarr_metadata.json_values.huge import HugeNumber
from zarr_metadata.json_values.parse import (
    TOO_DEEP,
    TOO_LARGE,
    TOO_MANY_DIGITS,
    TOO_MANY_VALUES,
)
from zarr_metadata.json_values.views import HoldsTree
from zarr_metadata.problems import (
    Collector,
    Loc,
    MetadataValidationError,
    ValidationProblem,
    expected,
)

_LARGEST = 10**limits.INTEGER_DIGITS
_LOW, _HIGH = -(2**64), 2**64
_SMALL = 512  # bytes of JSON
_CONTAINERS = list, tuple, Mapping


def own(value: object) -> tuple[Any, list[ValidationProblem]]:
    """A copy of the value as a tree, and the problems of the parts that are not JSON.

    Those parts are `null` in the copy. Past a limit, raises `MetadataValidationError`.
    """
    copier = _Copier()
    tree = copier.copy(value, None, 0)
    copier.grow(0)
    return tree, copier.problems


# A location as a chain of (parent, key) pairs, which is cheap to extend.
_Path = tuple[Any, Any] | None


def _loc(path: _Path) -> Loc:
    """The location, down to the first key that JSON could not spell."""
    steps: list[str | int] = []
    while path:
        path, step = path
        is_sound = type(step) is int or (
            type(step) is str and step.encode(errors="ignore").decode() == step
        )
        steps = [step, *steps] if is_sound else []
    return tuple(steps)


class _Copier:
    __slots__ = ("copies", "problems", "size", "values")

    def __init__(self) -> None:
        self.problems = Collector()
        self.size = 0  # never more than the length of the JSON text
        self.values = 0  # those copied, with their keys
        # A large shared part is copied once but counted each time, so doubling is refused at once.
        self.copies: dict[int, tuple[Any, int, int, object]] = {}

    def copy(self, value: Any, path: _Path, depth: int) -> Any:
        kind = type(value)
        if kind is not dict and kind is not list:
            if isinstance(value, HoldsTree):
                return self.copy(value.__tree__(), path, depth)
            if hasattr(kind, "__declaration__"):  # a configuration, such as `Gzip(level=1)`
                return self.copy(value.__declaration__(), path, depth)
            if not isinstance(value, _CONTAINERS):
                return self.scalar(value, path)
            kind = dict if isinstance(value, Mapping) else list
        if self.copies and (known := self.copies.get(id(value))) and known[2] >= depth:
            self.grow(known[1])
            return known[0]
        before, size = self.size, 2 * len(value)
        self.values += size if kind is dict else len(value)
        if self.values > limits.JSON_VALUES or (depth >= limits.JSON_DEPTH and value):
            raise MetadataValidationError([self.past_limit(path)])
        tree: Any = {**value} if kind is dict else [*value]
        has_odd_key = False
        for key, item in tree.items() if kind is dict else enumerate(tree):
            if type(key) is str and key.isascii():
                size += len(key)
            elif kind is dict:
                has_odd_key = True
            # The commonest scalars need no call.
            sort = type(item)
            if sort is str and item.isascii():
                size += len(item)
            elif not ((sort is int and _LOW < item < _HIGH) or sort is float or sort is bool):
                tree[key] = self.copy(item, (path, key), depth + 1)
        if has_odd_key:
            tree = self.without_bad_keys(tree, path)
        self.size += size
        if self.size - before > _SMALL:
            self.grow(0)
            # Holding the original keeps its id from being reused.
            self.copies[id(value)] = tree, self.size - before, depth, value
        return tree

    def past_limit(self, path: _Path) -> ValidationProblem:
        if self.values > limits.JSON_VALUES:
            return TOO_MANY_VALUES
        message = TOO_DEEP.message + ", or a value that contains itself"
        return replace(TOO_DEEP, loc=_loc(path)[:1], message=message)

    def without_bad_keys(self, tree: dict[Any, Any], path: _Path) -> dict[str, Any]:
        good = {}
        for key, item in tree.items():
            if type(key) is str and self.is_text(key):
                good[key] = item
            else:
                self.refuse(path, "a string of Unicode text as a key", key)
        return good

    def scalar(self, value: Any, path: _Path) -> Any:
        kind = type(value)
        if kind is int:
            if abs(value) >= _LARGEST:
                raise MetadataValidationError([replace(TOO_MANY_DIGITS, loc=_loc(path))])
            self.grow(value.bit_length() // 4)
        elif kind is str:
            if not self.is_text(value):
                return self.refuse(path, "Unicode text without a lone surrogate", value)
        elif not (value is None or kind in (bool, float, HugeNumber)):
            return self.refuse(path, "a JSON value", value)
        return value

    def is_text(self, text: str) -> bool:
        self.grow(0 if text.isascii() else len(text))
        try:
            text.encode()
        except UnicodeEncodeError:
            return False
        return True

    def grow(self, size: int) -> None:
        self.size += size
        if self.size > limits.DOCUMENT_BYTES:
            raise MetadataValidationError([TOO_LARGE])

    def refuse(self, path: _Path, what: str, value: object) -> Any:
        if not self.problems.is_full:
            self.problems.append(expected(_loc(path), "not_json", what, value, "invalid_json"))
