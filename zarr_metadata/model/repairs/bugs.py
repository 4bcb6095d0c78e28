"""The bugs of known writers, each with the one value that its document can have meant.

To add one, write a function under `@bug`, and a row in `docs/repairs.md`. The function takes a
problem's place, the value there and the record of the read. It returns the right value, `UNSET` to
remove the member, or `NOT_THIS_BUG`. A repair is made only if a strict read then finds nothing
wrong at that place.
"""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.fills import to_base64
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.record import Record
from zarr_metadata.problems import Loc
from zarr_metadata.v3.kinds import CodecDefinition

NOT_THIS_BUG = object()
_EARLY = "writers from before the v3 spec was final"

Undo = Callable[[Loc, Any, Record], Any]


class Bug(NamedTuple):
    code: str
    undo: Undo
    zarr_formats: tuple[int, ...]
    problem_code: str
    reason: str
    writers: tuple[str, ...]


def bug(
    zarr_formats: tuple[int, ...], problem_code: str, reason: str, *writers: str
) -> Callable[[Undo], Bug]:
    """Makes a function a bug, whose code is its name. It is tried on each problem with that code."""
    return lambda undo: Bug(undo.__name__, undo, zarr_formats, problem_code, reason, writers)


_OPTIONAL = ("consolidated_metadata",), ("dimension_names",), ("storage_transformers",)


@bug((3,), "wrong_type", "null stands for a member that is absent", "zarr-python 3", _EARLY)
def null_member(loc: Loc, value: Any, record: Record) -> Any:
    return UNSET if value is None and loc in _OPTIONAL else NOT_THIS_BUG


@bug((2, 3), "not_finite", "NaN and the infinities are written as strings", "zarr-python 3.0")
def bare_float(loc: Loc, value: Any, record: Record) -> Any:
    if not isinstance(value, float) or not (loc[0] == "fill_value" or "scalar_map" in loc):
        return NOT_THIS_BUG
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def _family(loc: Loc, record: Record) -> Any:
    return fact(record.members.get("data_type"), "family") if loc == ("fill_value",) else None


@bug((3,), "wrong_type", "a bool fill value is true or false", "zarrita (Python)")
def number_as_bool(loc: Loc, value: Any, record: Record) -> Any:
    return (
        bool(value)
        if type(value) is int and value in (0, 1) and _family(loc, record) == "bool"
        else NOT_THIS_BUG
    )


@bug(
    (3,),
    "wrong_type",
    "a core data type is written as its name alone",
    "writers that spell every extension point as an object",
)
def wrapped_data_type(loc: Loc, value: Any, record: Record) -> Any:
    if loc[-1] != "data_type" or type(value) is not dict or type(value.get("name")) is not str:
        return NOT_THIS_BUG
    says_no_more = (
        value.keys() <= {"name", "configuration", "must_understand"}
        and value.get("configuration", {}) == {}
        and value.get("must_understand", True) is True
    )
    return value["name"] if says_no_more else NOT_THIS_BUG


@bug((3,), "wrong_type", "the scalars of an integer type are integers", "zarr-python 3.5")
def whole_float(loc: Loc, value: Any, record: Record) -> Any:
    is_exact = type(value) is float and value.is_integer() and abs(value) < 2**53
    return (
        int(value)
        if is_exact and loc[-2:] in (("configuration", "scale"), ("configuration", "offset"))
        else NOT_THIS_BUG
    )


@bug(
    (3,),
    "out_of_range",
    "a chunk length is positive, even on an empty dimension",
    "zarr-python 3.1",
)
def empty_chunk(loc: Loc, value: Any, record: Record) -> Any:
    shape, axis = record.members.get("shape", ()), loc[-1]
    in_shard = loc[:-1] == ("codecs", 0, "configuration", "chunk_shape")
    if value != 0 or not (in_shard or loc[:-1] == ("chunk_grid", "configuration", "chunk_shape")):
        return NOT_THIS_BUG
    if not isinstance(axis, int) or shape[axis : axis + 1] != (0,):
        return NOT_THIS_BUG
    # No chunk exists, so any length is right. A shard's must be a multiple of its inner chunks'.
    for index, codec in enumerate(() if in_shard else record.members.get("codecs", ())):
        inner = codec.configuration.get("chunk_shape") if codec.name == "sharding_indexed" else None
        if type(inner) is tuple and all(type(n) is int and 0 <= n < 2**64 for n in inner):
            return math.lcm(*(n or 1 for n in (inner if index else inner[axis : axis + 1])))
    return 1


@bug((3,), "wrong_type", "C and F stand for the dimensions in order and in reverse", "GDAL", _EARLY)
def letter_order(loc: Loc, value: Any, record: Record) -> Any:
    stage = (
        getattr(record.layout, "stages", {}).get(loc[:-2])
        if value in ("C", "F") and loc[-1:] == ("order",)
        else None
    )
    if not stage or stage.codec.name != "transpose" or not stage.chunk or stage.chunk.shape is None:
        return NOT_THIS_BUG
    return sorted(range(len(stage.chunk.shape)), reverse=value == "F")


@bug((2,), "missing_key", "an array with no fill value has null", "netCDF")
def no_fill(loc: Loc, value: Any, record: Record) -> Any:
    return None if loc == ("fill_value",) else NOT_THIS_BUG


@bug((2,), "wrong_type", "a fill value of bytes is written in Base64", "zarr-python 3.0")
def byte_list(loc: Loc, value: Any, record: Record) -> Any:
    is_bytes = type(value) is list and all(type(n) is int and 0 <= n < 256 for n in value)
    name = getattr(record.members.get("dtype"), "name", None) or ""
    return (
        to_base64(bytes(value))
        if is_bytes and loc == ("fill_value",) and name[1:2] in ("S", "V")
        else NOT_THIS_BUG
    )


@bug((2,), "wrong_type", "shape and chunks are lists, even for one dimension", "Rarr")
def bare_length(loc: Loc, value: Any, record: Record) -> Any:
    return [value] if type(value) is int and loc in (("shape",), ("chunks",)) else NOT_THIS_BUG


@bug((2,), "wrong_type", "a numeric parameter is a JSON number", "netCDF")
def quoted_number(loc: Loc, value: Any, record: Record) -> Any:
    if loc[:1] not in (("compressor",), ("filters",)) or type(value) is not str:
        return NOT_THIS_BUG
    if (loc[-1], value) == ("elementsize", "0"):  # netCDF shuffles by the item size, and writes "0"
        size = fact(record.members.get("dtype"), "item_size")
        return size if type(size) is int else NOT_THIS_BUG
    if re.fullmatch("-?[0-9]{1,19}", value):
        return int(value)
    return float(value) if re.fullmatch(r"-?[0-9]+\.[0-9]+", value) else NOT_THIS_BUG


@bug((2,), "out_of_range", "netCDF shuffles by the item size, and writes 0 for it", "netCDF")
def zero_element_size(loc: Loc, value: Any, record: Record) -> Any:
    if loc[-1] != "elementsize" or loc[0] not in ("compressor", "filters") or value != 0:
        return NOT_THIS_BUG
    # numcodecs takes 0 for no shuffle at all, so only netCDF's own mark tells which was meant.
    # It is among the attributes, or before netCDF 4.9.3 in the `.zarray`.
    names = {*record.tree, *(record.members.get("attributes") or ())}
    is_netcdf = not names.isdisjoint(("_nczarr_array", "_NCZARR_ARRAY"))
    size = fact(record.members.get("dtype"), "item_size")
    return size if is_netcdf and type(size) is int else NOT_THIS_BUG


@bug((2,), "wrong_type", "an integer fill value is a JSON number", "n5-zarr")
def quoted_fill(loc: Loc, value: Any, record: Record) -> Any:
    kind = (getattr(record.members.get("dtype"), "name", None) or "")[1:2]
    is_digits = type(value) is str and re.fullmatch("0|-?[1-9][0-9]{0,19}", value)
    return (
        int(value) if loc == ("fill_value",) and kind in ("i", "u") and is_digits else NOT_THIS_BUG
    )


_WORDS = {"checksum": {"NO": False, "YES": True}, "shuffle": {"NONE": 0, "BYTE": 1, "BIT": 2}}


@bug((2,), "wrong_type", "the word is a creation option, not numcodecs' value", "GDAL")
def option_word(loc: Loc, value: Any, record: Record) -> Any:
    in_codec = loc[:1] in (("compressor",), ("filters",)) and type(value) is str
    words: Any = _WORDS.get(str(loc[-1]), {}) if in_codec else {}
    return words.get(value.upper(), NOT_THIS_BUG) if words else NOT_THIS_BUG


@bug((2,), "wrong_type", "blosc takes true for 1 and false for 0", "zarr-python")
def bool_shuffle(loc: Loc, value: Any, record: Record) -> Any:
    if type(value) is not bool or loc[-1] != "shuffle" or loc[0] not in ("compressor", "filters"):
        return NOT_THIS_BUG
    codec = record.tree
    for step in loc[:-1]:
        codec = codec[step]
    return int(value) if codec.get("id") == "blosc" else NOT_THIS_BUG


# An old name is no problem but unclaimed, so this one is given each declaration as its value.
@bug((3,), "", "the codec endian was renamed bytes", _EARLY)
def old_codec_name(loc: Loc, found: Any, record: Record | None) -> Any:
    is_old = (
        found.name == "endian" and found.read_as is CodecDefinition and found.definition is None
    )
    return "bytes" if is_old else NOT_THIS_BUG


BUGS = [value for value in globals().values() if isinstance(value, Bug)]
