"""Putting a value that the user chose in place of a null v3 fill value.

Null is never replaced unasked. GDAL writes it for "no nodata value", and reads any other fill value
as nodata, so that a zero would mask every real zero.
"""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

from zarr_metadata.definition.context import Context
from zarr_metadata.definition.data_type import fact
from zarr_metadata.json_values.own import own
from zarr_metadata.json_values.views import JSON, UNSET, copied, text_of, view
from zarr_metadata.model.kinds import V3_NODE
from zarr_metadata.model.read import read
from zarr_metadata.model.repairs.repair import Repair, value_at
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
    problems = reading.problems
    if value_at(reading.record.tree, _LOC) is not None or TOO_MANY_PROBLEMS in problems:
        return None
    others = {(problem.loc, problem.code) for problem in problems if problem.loc[:1] != _LOC}
    if not any(problem.loc == _LOC for problem in problems):
        return None  # the data type is unknown, or takes null
    if fact(reading.record.members.get("data_type"), "family") not in ("string", "bytes"):
        value = _with_floats_named(value)
    # A codec may refuse a value that the data type takes, so no new problem may appear anywhere.
    after = _with_fill(reading.record.tree, value, reading.context)
    if any((problem.loc, problem.code) not in others for problem in after.problems):
        return None
    return Repair(_LOC, NULL_FILL, _REASON, _WRITERS, None, view(value))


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
