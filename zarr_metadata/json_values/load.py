"""One way in for bytes and for Python values."""

from collections.abc import Sequence
from typing import Any

from zarr_metadata.json_values.own import own
from zarr_metadata.json_values.parse import parse
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.problems import MetadataValidationError, ValidationProblem

BYTES = bytes, bytearray, memoryview


def load(value: object) -> tuple[Any, Sequence[ValidationProblem]]:
    """A tree of our own from bytes or from parsed JSON. It is `UNSET` if there is none to be had."""
    try:
        if type(value) is bytes:
            return parse(value), ()
        return (parse(bytes(value)), ()) if isinstance(value, BYTES) else own(value)
    except MetadataValidationError as error:
        return UNSET, error.problems
