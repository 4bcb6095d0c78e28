"""From stored bytes to a tree."""

import codecs
import json
from typing import Any

import jiter

from zarr_metadata import limits
from zarr_metadata.json_values.huge import float_of, may_have_huge
from zarr_metadata.json_values.mistakes import mistake_in
from zarr_metadata.problems import (
    Loc,
    MetadataValidationError,
    ValidationProblem,
    changed,
    past_limit,
)
from zarr_metadata.wording import WIDTH, printable

TOO_LARGE = past_limit((), "too_large", f"{limits.DOCUMENT_BYTES // 2**20} MiB of JSON")
TOO_MANY_VALUES = past_limit((), "too_large", f"{limits.JSON_VALUES:,} values and keys")
TOO_DEEP = past_limit((), "too_deep", f"{limits.JSON_DEPTH} levels of nesting")
TOO_MANY_DIGITS = past_limit((), "too_many_digits", f"{limits.INTEGER_DIGITS:,} digits in a number")


def parse(data: bytes) -> Any:
    """The tree that the bytes spell. Raises `MetadataValidationError` if there is none."""
    if len(data) > limits.DOCUMENT_BYTES:
        raise MetadataValidationError([TOO_LARGE])
    if len(data) > limits.JSON_VALUES and _count_values(data) > limits.JSON_VALUES:
        raise MetadataValidationError([TOO_MANY_VALUES])
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        tree = jiter.from_json(data, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError as error:
        raise MetadataValidationError([_explain(str(error), data)]) from None
    if not may_have_huge(data):
        return tree
    del tree  # jiter has checked the text, but cannot keep a number's digits
    try:
        return json.loads(data, parse_float=float_of)
    except OverflowError:
        raise MetadataValidationError([TOO_MANY_DIGITS]) from None


def _count_values(data: bytes) -> int:
    """How many values and keys the text has, without the memory that parsing them would take.

    Each but the first follows one of `,:[{` outside a string. An empty container counts twice.
    """
    found = sum(map(data.count, b",:[{"))
    if found <= limits.JSON_VALUES:
        return found
    data = data.replace(b"\\\\", b"").replace(b'\\"', b"")  # every quote now opens or closes
    found = in_string = 0
    for start in range(0, len(data), 2**20):
        pieces = data[start : start + 2**20].split(b'"')
        found += sum(map(b"".join(pieces[in_string::2]).count, b",:[{"))
        in_string = (in_string + len(pieces) - 1) % 2
    return found


def _explain(error: str, data: bytes) -> ValidationProblem:
    reason, _, where = error.rpartition(" at line ")
    line, column = map(int, where.split(" column "))
    start = data.replace(b"\n", b" ", line - 2).find(b"\n") + 1 if line > 1 else 0
    stop = start + column - 1 if column else max(start - 1, 0)  # column 0 is the line break before
    problem, offset = _cause(reason, data, stop)
    # The parser's columns count bytes, and ours count characters.
    column = len(data[data.rfind(b"\n", 0, offset) + 1 : offset].decode(errors="replace")) + 1
    return changed(problem, line=data.count(b"\n", 0, offset) + 1, column=column)


def _cause(reason: str, data: bytes, stop: int) -> tuple[ValidationProblem, int]:
    """The problem behind the reason that the parser gives for stopping, and its offset."""
    for words, limit in ("recursion limit", TOO_DEEP), ("number out of range", TOO_MANY_DIGITS):
        if reason.startswith(words):
            return limit, stop
    if reason.startswith("Detected duplicate key"):
        key = printable(reason.removeprefix("Detected duplicate key ")[:WIDTH])
        message = f"expected each key once, found {key} again"
        return ValidationProblem(_duplicate(data), message, "invalid_json", "duplicate_key"), stop
    message, offset = mistake_in(data, reason, stop)
    return ValidationProblem((), message, "invalid_json", "invalid_json"), offset


def _duplicate(data: bytes) -> Loc:
    """The place of the first repeated key, which the parser does not tell."""

    def first(value: Any) -> Loc | None:
        seen = set()
        for key, item in value if type(value) is tuple else enumerate(value):
            if key in seen:
                return (key,)
            seen.add(key)
            if type(item) in (tuple, list) and (rest := first(item)):
                return (key, *rest)
        return None

    try:
        return first(json.loads(data, object_pairs_hook=tuple)) or ()
    except (ValueError, RecursionError):  # there is a second fault further on
        return ()
