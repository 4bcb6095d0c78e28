"""From a v3 data type to the NumPy typestr in which zarr-python holds it, and back."""

import re
from typing import Any

from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.json_values.views import JSON
from zarr_metadata.numbers import FLOAT16, FLOAT32, FLOAT64
from zarr_metadata.v2.typestrs import OBJECTS, STRINGS, item_size, kind

_NUMBERS = {"i": "int", "u": "uint", "f": "float", "c": "complex"}
_TIMES = {"M": "numpy.datetime64", "m": "numpy.timedelta64"}
_SIZED = {"U": "fixed_length_utf32", "S": "null_terminated_bytes", "V": "raw_bytes"}


def typestr_of(data_type: Declaration | None) -> str | None:
    """The dtype that zarr-python holds a data type in. One that NumPy lacks counts as raw bytes."""
    family, number, size = (fact(data_type, name) for name in ("family", "number", "item_size"))
    if data_type is None or data_type.problems or family is None or size is None:
        return None
    if size == "variable":
        return STRINGS if family == "string" else OBJECTS
    if family == "bool":
        return "|b1"
    if family == "integer" and number and number.bits == 8 * size:
        return f"{'<' if size > 1 else '|'}{'i' if number.signed else 'u'}{size}"
    if family == "float" and number in (FLOAT16, FLOAT32, FLOAT64):
        return f"<f{size}"
    if family == "complex" and number in (FLOAT32, FLOAT64):
        return f"<c{size}"
    if code := next((code for code, name in _TIMES.items() if name == data_type.name), None):
        scale, unit = (data_type.configuration.get(key) for key in ("scale_factor", "unit"))
        ticks = f"[{'' if scale == 1 else scale}{unit}]".replace("μ", "u")
        return f"<{code}8{'' if unit == 'generic' else ticks}"
    if data_type.name == _SIZED["U"]:
        return f"<U{size // 4}"
    return f"|{'S' if data_type.name == _SIZED['S'] else 'V'}{size}"


def data_type_of(typestr: str) -> JSON:
    """How zarr-python declares a dtype of fixed size."""
    code, size = kind(typestr), item_size(typestr)
    if code in _SIZED:
        return {"name": _SIZED[code], "configuration": {"length_bytes": size}}
    if code in _TIMES:
        ticks = re.search(r"\[([0-9]*)(\w+)\]", typestr)
        scale, unit = ticks.groups() if ticks else ("", "generic")
        settings: Any = {"unit": unit, "scale_factor": int(scale or 1)}
        return {"name": _TIMES[code], "configuration": settings}
    return "bool" if code == "b" else f"{_NUMBERS[code]}{8 * size}"
