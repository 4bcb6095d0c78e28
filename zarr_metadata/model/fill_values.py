"""The v3 fill value of zeros, and the one that an element's bytes stand for."""

from typing import Any, Literal

from zarr_metadata import limits
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.fills import to_base64
from zarr_metadata.json_values.parse import TOO_LARGE
from zarr_metadata.numbers import Float
from zarr_metadata.problems import MetadataValidationError
from zarr_metadata.v3.data_types.struct import Struct, Structured

_ZEROS = {"bool": False, "complex": (0.0, 0.0), "string": "", "bytes": ""}


def fields_of(data_type: Declaration) -> dict[str, Declaration]:
    """The data type of each field of a record. Any other data type has none."""
    is_record = isinstance(data_type.parsed, Struct | Structured) and not data_type.problems
    return dict(data_type.parsed.pairs()) if is_record else {}


def built_in_name(declaration: Declaration) -> str | None:
    """The name of its definition, such as `r*`, unless that is a user's or there is none."""
    definition = declaration.definition
    return definition.name if definition is not None and definition.home else None


def zero_of(data_type: Declaration) -> Any:
    """The fill value whose bytes are all zero. It is 0 for a data type that we know nothing of."""
    name = built_in_name(data_type)
    if name in ("fixed_length_utf32", "null_terminated_bytes"):
        return ""
    if data_type.problems or not (name in ("r*", "raw_bytes") or fields_of(data_type)):
        return _ZEROS.get(fact(data_type, "family"), 0)
    if _raw_size(data_type) > limits.DOCUMENT_BYTES // 2:
        raise MetadataValidationError([TOO_LARGE])
    if fields := fields_of(data_type):
        return {key: zero_of(field) for key, field in fields.items()}
    return unpacked(data_type, bytes(fact(data_type, "item_size")), "little")


def _raw_size(data_type: Declaration) -> int:
    """How many bytes a fill value must spell out one by one."""
    if built_in_name(data_type) in ("r*", "raw_bytes"):
        return int(fact(data_type, "item_size"))
    return sum(map(_raw_size, fields_of(data_type).values()))


def unpacked(data_type: Declaration, data: bytes, endian: Literal["little", "big"]) -> Any:
    """The fill value for one element's bytes, in a built-in data type of fixed size.

    Raises:
        UnicodeDecodeError: The bytes of a string are not characters.
    """
    family, number = fact(data_type, "family"), fact(data_type, "number")
    if fields := fields_of(data_type):
        fill, start = {}, 0
        for key, field in fields.items():
            end = start + fact(field, "item_size")
            fill[key], start = unpacked(field, data[start:end], endian), end
        return fill
    if isinstance(number, Float):
        half = len(data) // 2
        parts = (data[:half], data[half:]) if family == "complex" else (data,)
        spelled = [number.spell("0x" + (p if endian == "big" else p[::-1]).hex()) for p in parts]
        return spelled if family == "complex" else spelled[0]
    if number is not None:
        return int.from_bytes(data, endian, signed=number.signed)
    if family == "bool":
        return any(data)
    name = built_in_name(data_type)
    if name == "fixed_length_utf32":
        return data.decode("utf-32-be" if endian == "big" else "utf-32-le").rstrip("\0")
    if name == "r*":
        return list(data)
    return to_base64(data.rstrip(b"\0") if name == "null_terminated_bytes" else data)
