"""A Python or NumPy value as a v3 fill value. One that would change is refused."""

import datetime
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from zarr_metadata.definition.data_type import fact, fill_problems
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.fills import to_base64
from zarr_metadata.json_values.own import own
from zarr_metadata.model.creation.arguments import plain, wrong_argument
from zarr_metadata.model.dtypes import numpy_dtype_of
from zarr_metadata.model.fill_values import built_in_name, fields_of, zero_of
from zarr_metadata.numbers import Float, is_finite
from zarr_metadata.problems import Loc, MetadataValidationError, under
from zarr_metadata.wording import show

_BINARY = ("bytes", "variable_length_bytes", "null_terminated_bytes", "raw_bytes")


def fill_for(data_type: Declaration, value: Any, loc: Loc = ("fill_value",)) -> Any:
    """The valid fill value that a value stands for. Raises `MetadataValidationError` if none does."""
    tree, problems = own(_spelled(data_type, value, loc))
    if found := problems or fill_problems(data_type, tree):
        raise MetadataValidationError(list(under(loc, found)))
    return tree


def by_field(names: Sequence[str], value: Any, loc: Loc) -> Mapping[str, Any]:
    """A record's value, given as a mapping, a tuple or a NumPy record, by the names of its fields."""
    if own_names := getattr(getattr(value, "dtype", None), "names", None):
        value = {name: value[name] for name in own_names}
    elif isinstance(value, tuple | list) and len(value) == len(names):
        value = dict(zip(names, value, strict=True))
    if not isinstance(value, Mapping) or value.keys() != set(names):
        raise wrong_argument(loc, "fill_size", f"a value for each of {show(names)}", value)
    return value


def is_zero(value: object) -> bool:
    """Whether it is the integer 0, which NumPy also takes for a record or raw bytes of zeros."""
    return type(value) is int and value == 0


def _spelled(data_type: Declaration, value: Any, loc: Loc) -> Any:
    family, number = fact(data_type, "family"), fact(data_type, "number")
    name = built_in_name(data_type)
    if is_zero(value) and (fields_of(data_type) or name in ("r*", "raw_bytes")):
        return zero_of(data_type)
    if fields := fields_of(data_type):
        parts = by_field(list(fields), value, loc)
        return {key: fill_for(field, parts[key], (*loc, key)) for key, field in fields.items()}
    if name and family == "time":
        return _ticks(data_type, value, loc)
    if getattr(getattr(value, "dtype", None), "kind", None) in ("m", "M"):
        return value  # as a Python value, it may pass for an integer
    value = plain(value)
    if isinstance(number, Float) and family == "complex":
        if type(value) in (int, float, complex):
            value = value.real, value.imag
        is_list = isinstance(value, list | tuple)
        return [_real(number, v, (*loc, i)) for i, v in enumerate(value)] if is_list else value
    if isinstance(number, Float):
        return _real(number, value, loc)
    if family == "integer" and type(value) is float and value.is_integer():
        return int(value)
    if family == "bool" and type(value) is int and value in (0, 1):
        return bool(value)
    if isinstance(value, bytes | bytearray) and (name == "r*" or name in _BINARY):
        return list(value) if name == "r*" else to_base64(bytes(value))
    if name in _BINARY and value != "":  # a string could be meant as text or as Base64
        raise wrong_argument(loc, "wrong_type", "bytes", value)
    return value


def _real(number: Float, value: Any, loc: Loc) -> Any:
    """A number may be rounded only past its last digit: float32 holds 0.1, but not 16777217."""
    if type(value) not in (int, float):
        return value
    nearest = number.cast(value)
    if nearest is None:
        raise wrong_argument(loc, "out_of_range", "a number that the data type holds", value)
    if is_finite(value) and nearest != value:
        written = Decimal(repr(value))
        digits = len("".join(map(str, written.as_tuple().digits)).rstrip("0"))
        if Decimal(f"{nearest:.{digits - 1}e}") != written:
            what = f"a number that the data type holds, such as {nearest!r}"
            raise wrong_argument(loc, "out_of_range", what, value)
    return number.spell(nearest)


def _ticks(data_type: Declaration, value: Any, loc: Loc) -> Any:
    import numpy

    dtype = numpy_dtype_of(data_type, 3)
    if isinstance(value, numpy.ndarray) and not value.ndim:
        value = value[()]
    python_class = datetime.date if dtype.kind == "M" else datetime.timedelta
    if not isinstance(value, dtype.type | python_class | str):
        return value if isinstance(value, numpy.datetime64 | numpy.timedelta64) else plain(value)
    try:
        # pandas keeps nanoseconds, which NumPy would drop from what it takes for a `datetime`.
        given = value.to_numpy() if hasattr(value, "to_numpy") else dtype.type(value)
        if numpy.isnat(given):
            return "NaT"
        stored = given.astype(dtype, casting="same_kind")
        if stored.dtype == dtype and stored.astype(given.dtype) == given:
            return int(stored.astype("int64"))
    except (TypeError, ValueError, OverflowError):
        pass
    raise wrong_argument(loc, "out_of_range", f"a time that {dtype} holds exactly", str(value))
