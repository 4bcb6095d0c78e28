"""The attributes by which xarray masks, scales and converts values: one check for each."""

import base64
import codecs
import math
import re
import struct
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from zarr_metadata.json_values.views import text_of
from zarr_metadata.model.paths import key_of
from zarr_metadata.portability.verdicts import Reason
from zarr_metadata.portability.xarray.datasets import (
    Dataset,
    Document,
    attributes_of,
    is_v2,
    typestr_of_array,
)
from zarr_metadata.portability.xarray.times import PANDAS_UNITS, time_reason
from zarr_metadata.wording import show

_NUMBERS = (int, float, bool)
_UNMASKED = "open it with mask_and_scale=False"
_MASKED_RECORDS = Reason(
    "refuses", ("fill_value",), "a v2 fill value of records or raw bytes", _UNMASKED
)


class Variable(NamedTuple):
    """An array, with NumPy's letter for its data type."""

    document: Document
    attributes: dict[str, Any]
    kind: str

    def refusal(self, key: str, hint: str | None = None) -> Reason:
        what = f"{show(self.attributes[key])} as the {key} of this array"
        return Reason("refuses", ("attributes", key), what, hint)

    @property
    def fill(self) -> Any:
        """Its `_FillValue`, or None. In v2, the array's fill value comes before the attribute."""
        own = self.document["fill_value"] if is_v2(self.document) else None
        return self.attributes.get("_FillValue") if own is None else own


def _double(value: Any) -> float | None:
    """The number in Base64 text of eight bytes, which is how xarray writes a float in v3."""
    try:
        return float(struct.unpack("<d", base64.standard_b64decode(value))[0])
    except (TypeError, ValueError, struct.error):
        return None


def _is_flat(value: Any) -> bool:
    """Whether NumPy makes a list of single values of it."""
    items = value if type(value) is list else [value]
    if items and all(type(row) is list and len(row) == len(items[0]) for row in items):
        items = [item for row in items for item in row]
    return {list, dict}.isdisjoint(map(type, items))


def _fill_value(variable: Variable, key: str) -> Reason | None:
    value, kind = variable.attributes[key], variable.kind
    if is_v2(variable.document):
        is_overridden = variable.document["fill_value"] is not None
        return None if is_overridden else _missing_value(variable, key)
    if value is None or kind == "b":
        return None
    if kind == "f":
        is_read = type(value) in (int, float) or _double(value) is not None
        hint = 'write a number, or "AAAAAAAA+H8=" for NaN'
    elif kind in "iu":
        is_read = type(value) in (int, bool) or (type(value) is float and math.isfinite(value))
        hint = "write an integer, or remove it"
    elif kind == "c":
        is_read = type(value) is list and len(value) == 2 and None not in map(_double, value)
        hint = "write its two parts, each as Base64 of a little-endian float64"
    elif kind in "SU":
        is_read = type(value) is str and (kind == "U" or value.isascii())
        hint = "write a string, or remove it"
    else:
        is_read, hint = False, "remove it"
    return None if is_read else variable.refusal(key, hint)


def _missing_value(variable: Variable, key: str) -> Reason | None:
    if variable.kind in "Mm" or _is_flat(variable.attributes[key]):
        return None
    return variable.refusal(key, "write a number, or a list of numbers")


def _is_masked(variable: Variable) -> bool:
    """Whether it has a value, other than NaN, that stands for a missing one."""
    fill, missing = variable.fill, variable.attributes.get("missing_value")
    if variable.kind == "f" and type(fill) is str:
        fill = float(fill) if fill == "NaN" else _double(fill) or 0
    values = [fill, *(missing if type(missing) is list else [missing])]
    return any(v is not None and not (type(v) is float and math.isnan(v)) for v in values)


def _scale(variable: Variable, key: str) -> Reason | None:
    given = variable.attributes[key]
    value = given[0] if type(given) is list and len(given) == 1 else given
    if value is None or variable.kind in "Mm":
        return None
    if type(value) not in _NUMBERS:
        return variable.refusal(key, "write one number")
    if variable.kind not in "biufc":
        return Reason("unknown", ("attributes", key), f"a {key} of what is not a number")
    if type(given) in (float, list) or variable.attributes.get("add_offset") is not None:
        return None
    # With no offset, xarray converts the values to the type of the factor.
    hint = "write it with a decimal point"
    if _is_masked(variable):
        if type(given) is int:
            what = "an integer scale_factor beside a value that it masks"
            return Reason("refuses", ("attributes", key), what, hint)
    elif variable.kind not in "fc" and type(given) is int:
        return None
    what = "values whose scale_factor is no float: it drops their fractions"
    return Reason("misreads", ("attributes", key), what, hint)


def _unsigned(variable: Variable, key: str) -> Reason | None:
    if (variable.kind, variable.attributes[key]) not in (("i", "true"), ("u", "false")):
        return None
    # A v2 fill value is a NumPy number, which wraps around.
    if is_v2(variable.document) and variable.document["fill_value"] is not None:
        return None
    fill = variable.fill
    if fill in (None, []) or (type(fill) is float and math.isnan(fill)):
        return None
    if type(fill) is str and re.fullmatch(r"-?[0-9]{1,19}", fill):
        fill = int(fill)
    half = 2 ** (8 * int(typestr_of_array(variable.document)[1:]) - 1)
    if type(fill) in _NUMBERS and -half <= fill < half:
        return None
    what = f"_Unsigned beside a _FillValue of {show(fill)}, which no signed item can hold"
    return Reason("refuses", ("attributes", key), what, _UNMASKED)


def _units(variable: Variable, key: str) -> Reason | None:
    units, attributes = variable.attributes[key], variable.attributes
    if type(units) is not str or variable.kind in "Mm":
        return None
    if "since" not in units:
        return _duration(variable) if units in PANDAS_UNITS else None
    if type(attributes.get("bounds")) in (list, dict):
        return variable.refusal("bounds", "write the name of one array")
    calendar = attributes.get("calendar")
    if calendar is not None and type(calendar) is not str:
        return variable.refusal("calendar", 'write a name, such as "standard"')
    is_empty = 0 in variable.document["shape"]
    reason = time_reason(units, "standard" if calendar is None else calendar, is_empty)
    if reason is None and variable.kind not in "iuf":
        return Reason("unknown", ("attributes", key), "times that are not stored as numbers")
    return reason


def _duration(variable: Variable) -> Reason | None:
    dtype = variable.attributes.get("dtype")
    if type(dtype) is not str or not dtype.startswith("timedelta64"):
        return None
    if not re.fullmatch(r"timedelta64\[\d*([YMWDhm]|[munpfa]?s)\]", dtype):
        return variable.refusal("dtype", 'name a unit, as in "timedelta64[ns]"')
    if variable.kind not in "iuf":
        return Reason("unknown", ("attributes", "dtype"), "times that are not stored as numbers")
    return None


def _encoding(variable: Variable, key: str) -> Reason | None:
    # Of an empty array nothing is decoded, unless it holds times.
    is_idle = 0 in variable.document["shape"] and "since" not in str(
        variable.attributes.get("units")
    )
    if variable.kind in "Mm" or is_idle:
        return None
    if variable.kind not in "SO":
        return variable.refusal(key, "remove it: the array does not hold bytes")
    try:
        codecs.lookup(variable.attributes[key])
    except (LookupError, TypeError, ValueError):
        return variable.refusal(key, 'name an encoding, such as "utf-8"')
    return None


def _coordinates(variable: Variable, key: str) -> Reason | None:
    if type(variable.attributes[key]) is str:
        return None
    return variable.refusal(key, "write one string, with spaces between the names")


_CHECKS: dict[str, Callable[[Variable, str], Reason | None]] = {
    "_FillValue": _fill_value,
    "missing_value": _missing_value,
    "scale_factor": _scale,
    "add_offset": _scale,
    "_Unsigned": _unsigned,
    "units": _units,
    "_Encoding": _encoding,
    "coordinates": _coordinates,
}


# Every attribute that a check reads.
_READ = frozenset({*_CHECKS, "calendar", "bounds", "dtype"})


def stale_decoding(own: Document, copy: Document) -> Iterator[Reason]:
    """Where a consolidated copy's attributes give other values than the array's own would."""
    right, used = attributes_of(own), attributes_of(copy)
    if right == used:
        return
    keys = [
        "scale_factor",
        "add_offset",
        "_FillValue",
        "missing_value",
        "_Unsigned",
        "_Encoding",
        "dtype",
    ]
    if any("since" in str(side.get("units")) or "dtype" in side for side in (right, used)):
        keys += "units", "calendar"
    for key in keys:
        if text_of(right.get(key)) != text_of(used.get(key)):
            what = f"an array whose {key} is stale in consolidated metadata"
            yield Reason("misreads", ("attributes", key), what, "run `zarr-metadata consolidate`")


def decoding_reasons(datasets: Iterable[Dataset]) -> Iterator[tuple[str, Reason]]:
    """All that stands in the way of decoding each array, with the array's path."""
    # Most arrays of a large store are decoded alike, so a way that works is checked once.
    working: set[Hashable] = set()
    for dataset in datasets:
        for name, document in dataset.variables.items():
            if _masks_records(document):
                yield key_of(dataset.path, name), _MASKED_RECORDS
            attributes = attributes_of(document)
            if _READ.isdisjoint(attributes):
                continue
            way: list[Hashable] = [typestr_of_array(document), 0 in document["shape"]]
            if is_v2(document):
                way.append(str(document["fill_value"]))
            for key, value in attributes.items():
                if key in _READ:  # 1 and 1.0 are equal, but not alike
                    way.append((key, value) if type(value) is str else (key, repr(value), None))
            if tuple(way) in working:
                continue
            if reasons := _reasons(document):
                yield from ((key_of(dataset.path, name), reason) for reason in reasons)
            else:
                working.add(tuple(way))


def _masks_records(document: Document) -> bool:
    has_fill = is_v2(document) and document["fill_value"] is not None
    return has_fill and typestr_of_array(document)[0] == "V"


def _reasons(document: Document) -> list[Reason]:
    variable = Variable(document, attributes_of(document), typestr_of_array(document)[0])
    found = (_CHECKS[key](variable, key) for key in variable.attributes if key in _CHECKS)
    return [reason for reason in found if reason]
