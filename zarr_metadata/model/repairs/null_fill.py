"""Putting a value that the user chose in place of a null v3 fill value.

Null is never replaced unasked. GDAL writes it for "no nodata value", and reads any other fill value
as nodata, so that a zero would mask every real zero.
"""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

from zarr_metadata.definition.context import Context
from zarr_metadata.definition.data_type import canonical_fill_value, fact
from zarr_metadata.json_values.own import own
from zarr_metadata.json_values.views import JSON, UNSET, copied, text_of, view
from zarr_metadata.model.kinds import V3_NODE
from zarr_metadata.model.read import read
from zarr_metadata.model.repairs.repair import Repair, value_at
from zarr_metadata.numbers import Float
from zarr_metadata.problems import TOO_MANY_PROBLEMS, MetadataValidationError
from zarr_metadata.v3 import envelope

NULL_FILL = "null_fill"
_LOC = ("fill_value",)
_REASON = "this value was chosen for null"
_WRITERS = "GDAL", "zarrita.js 0.5"


def chosen_fill(value: JSON) -> Any:
    """The user's value as a tree, or None if there is none. Raises `ValueError` if it is not JSON."""
    if value is None or value is UNSET:
        return None
    tree, problems = own(value)
    if problems:
        raise MetadataValidationError(problems)
    return tree


def null_fill_repair(reading: Any, value: Any) -> Repair | None:
    """The repair that gives an array the value, if its fill value is null and the value fits."""
    if not has_null_fill(reading) or why_unfit(reading, value):
        return None
    return Repair(_LOC, NULL_FILL, _REASON, _WRITERS, None, view(_as_written(reading, value)))


def has_null_fill(reading: Any) -> bool:
    """Whether a v3 array's fill value is null, and its data type is known not to take that."""
    problems = reading.problems
    if value_at(reading.record.tree, _LOC) is not None or TOO_MANY_PROBLEMS in problems:
        return False
    return any(problem.loc == _LOC for problem in problems)


def why_unfit(reading: Any, value: Any) -> str | None:
    """Why the value cannot be an array's fill value, if it cannot."""
    others = {(p.loc, p.code) for p in reading.problems if p.loc[:1] != _LOC}
    value = _as_written(reading, value)
    # A codec may refuse a value that the data type takes, so no new problem may appear anywhere.
    for problem in _with_fill(reading.record.tree, value, reading.context).problems:
        if (problem.loc, problem.code) not in others:
            return str(problem.message)
    data_type = reading.record.members["data_type"]
    if isinstance(number := fact(data_type, "number"), Float):
        for part in value if type(value) is list else [value]:
            if type(part) is not str and number.cast(part) is None:
                return f"it overflows {data_type.name}"
    return _lost_in_rounding(value, canonical_fill_value(data_type, value), data_type.name)


def _lost_in_rounding(given: Any, stored: Any, data_type: str) -> str | None:
    """The spec rounds any number to a float type, even to infinity or zero, which nobody means."""
    if type(given) in (list, dict) and type(stored) is type(given):
        keys = given if type(given) is dict else range(len(given))
        found = (_lost_in_rounding(given[k], value_at(stored, (k,)), data_type) for k in keys)
        return next(filter(None, found), None)
    if type(given) in (int, float) and given and stored in (0, "Infinity", "-Infinity"):
        return f"it would be read as {stored} in {data_type}"
    return None


def _as_written(reading: Any, value: Any) -> Any:
    is_text = fact(reading.record.members.get("data_type"), "family") in ("string", "bytes")
    return value if is_text else _with_floats_named(value)


def _with_fill(document: Any, value: Any, context: Context | None) -> Any:
    return read(V3_NODE, {**document, "fill_value": value}, context)


def _with_floats_named(value: Any) -> Any:
    """The value with NaN and the infinities as the strings that Zarr writes for them."""
    if type(value) is list:
        return [_with_floats_named(item) for item in value]
    if type(value) is dict:
        return {key: _with_floats_named(item) for key, item in value.items()}
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


def copies_in(document: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each consolidated copy in a `zarr.json` with its path, also those inside other copies."""
    entries = value_at(document, (envelope.KEY, "metadata"))
    for name, entry in entries.items() if type(entries) is dict else ():
        below = f"{path}/{name}" if path else name
        yield below, entry
        yield from copies_in(entry, below)


def is_contradicted(repair: Repair, documents: Iterable[Any], context: Context | None) -> bool:
    """Whether a repair of a null fill value disagrees with another document of the same array."""
    if repair.code != NULL_FILL:
        return False
    value = copied(repair.after, list)
    for document in documents:
        if (stored := value_at(document, _LOC)) is None or stored is UNSET:
            continue
        if text_of(stored := _with_floats_named(stored)) != text_of(value):
            # They may still be two spellings of one value, such as 0 and 0.0.
            theirs, ours = (_with_fill(document, v, context).metadata for v in (stored, value))
            if theirs is None or theirs != ours:
                return True
    return False
