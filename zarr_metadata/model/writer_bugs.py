"""The bugs of known writers, each with the one value that its document can have meant."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.fills import to_base64
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.members import Fields
from zarr_metadata.problems import Loc
from zarr_metadata.v3.pipeline import Stage, every_stage

NO = NotImplemented  # the problem is not this bug


class Bug(NamedTuple):
    """`undo` takes a problem's place, the value there and the read's fields, and returns the right value.

    A repair is made only if a strict read then finds nothing wrong at that place.
    """

    code: str
    zarr_formats: tuple[int, ...]
    problem_code: str
    undo: Callable[[Loc, Any, Fields], Any]
    reason: str
    writers: tuple[str, ...]


_OPTIONAL = ("consolidated_metadata",), ("dimension_names",), ("storage_transformers",)


def _null_member(loc: Loc, value: Any, fields: Fields) -> Any:
    return UNSET if value is None and loc in _OPTIONAL else NO


def _bare_float(loc: Loc, value: Any, fields: Fields) -> Any:
    if type(value) is not float or not (loc[0] == "fill_value" or "scalar_map" in loc):
        return NO
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def _family(loc: Loc, fields: Fields) -> Any:
    return fact(fields.get("data_type"), "family") if loc == ("fill_value",) else None


def _number_as_bool(loc: Loc, value: Any, fields: Fields) -> Any:
    return (
        bool(value)
        if type(value) is int and value in (0, 1) and _family(loc, fields) == "bool"
        else NO
    )


def _wrapped_data_type(loc: Loc, value: Any, fields: Fields) -> Any:
    if loc[-1] != "data_type" or type(value) is not dict or type(value.get("name")) is not str:
        return NO
    says_no_more = (
        value.keys() <= {"name", "configuration", "must_understand"}
        and value.get("configuration", {}) == {}
        and value.get("must_understand", True) is True
    )
    return value["name"] if says_no_more else NO


def _whole_float(loc: Loc, value: Any, fields: Fields) -> Any:
    is_exact = type(value) is float and value.is_integer() and abs(value) < 2**53
    return (
        int(value)
        if is_exact and loc[-2:] in (("configuration", "scale"), ("configuration", "offset"))
        else NO
    )


def _stages(fields: Fields) -> dict[Loc, Stage]:
    layout = fields.get("_layout")
    if "_stages" not in fields:
        fields["_stages"] = dict(every_stage(layout.pipeline, ("codecs",))) if layout else {}
    stages: dict[Loc, Stage] = fields["_stages"]
    return stages


def _empty_chunk(loc: Loc, value: Any, fields: Fields) -> Any:
    shape, axis = fields.get("shape", ()), loc[-1]
    in_shard = loc[:-1] == ("codecs", 0, "configuration", "chunk_shape")
    if value != 0 or not (in_shard or loc[:-1] == ("chunk_grid", "configuration", "chunk_shape")):
        return NO
    if not isinstance(axis, int) or shape[axis : axis + 1] != (0,):
        return NO
    # No chunk exists, so any length is right. A shard's must be a multiple of its inner chunks'.
    for index, codec in enumerate(() if in_shard else fields.get("codecs", ())):
        inner = codec.configuration.get("chunk_shape") if codec.name == "sharding_indexed" else None
        if type(inner) is tuple and all(type(n) is int and 0 <= n < 2**64 for n in inner):
            return math.lcm(*(n or 1 for n in (inner if index else inner[axis : axis + 1])))
    return 1


def _letter_order(loc: Loc, value: Any, fields: Fields) -> Any:
    stage = (
        _stages(fields).get(loc[:-2]) if value in ("C", "F") and loc[-1:] == ("order",) else None
    )
    if not stage or stage.codec.name != "transpose" or not stage.chunk or stage.chunk.shape is None:
        return NO
    return sorted(range(len(stage.chunk.shape)), reverse=value == "F")


def _no_fill(loc: Loc, value: Any, fields: Fields) -> Any:
    return None if loc == ("fill_value",) else NO


def _byte_list(loc: Loc, value: Any, fields: Fields) -> Any:
    is_bytes = type(value) is list and all(type(n) is int and 0 <= n < 256 for n in value)
    name = getattr(fields.get("dtype"), "name", None) or ""
    return (
        to_base64(bytes(value))
        if is_bytes and loc == ("fill_value",) and name[1:2] in ("S", "V")
        else NO
    )


def _bare_length(loc: Loc, value: Any, fields: Fields) -> Any:
    return [value] if type(value) is int and loc in (("shape",), ("chunks",)) else NO


def _quoted_number(loc: Loc, value: Any, fields: Fields) -> Any:
    if loc[:1] not in (("compressor",), ("filters",)) or type(value) is not str:
        return NO
    if (loc[-1], value) == ("elementsize", "0"):  # netCDF shuffles by the item size, and writes "0"
        size = fact(fields.get("dtype"), "item_size")
        return size if type(size) is int else NO
    if re.fullmatch("-?[0-9]{1,19}", value):
        return int(value)
    return float(value) if re.fullmatch(r"-?[0-9]+\.[0-9]+", value) else NO


def _quoted_fill(loc: Loc, value: Any, fields: Fields) -> Any:
    kind = (getattr(fields.get("dtype"), "name", None) or "")[1:2]
    is_digits = type(value) is str and re.fullmatch("0|-?[1-9][0-9]{0,19}", value)
    return int(value) if loc == ("fill_value",) and kind in ("i", "u") and is_digits else NO


_WORDS = {"checksum": {"NO": False, "YES": True}, "shuffle": {"NONE": 0, "BYTE": 1, "BIT": 2}}


def _option_word(loc: Loc, value: Any, fields: Fields) -> Any:
    in_codec = loc[:1] in (("compressor",), ("filters",)) and type(value) is str
    words: Any = _WORDS.get(str(loc[-1]), {}) if in_codec else {}
    return words.get(value.upper(), NO) if words else NO


def _bool_shuffle(loc: Loc, value: Any, fields: Fields) -> Any:
    if type(value) is not bool or loc[-1] != "shuffle" or loc[0] not in ("compressor", "filters"):
        return NO
    codec = fields["_tree"]
    for step in loc[:-1]:
        codec = codec[step]
    return int(value) if codec.get("id") == "blosc" else NO


_TYPE = "wrong_type"
_EARLY = "writers from before the v3 spec was final"

BUGS = [
    Bug(
        "null_member",
        (3,),
        _TYPE,
        _null_member,
        "null stands for a member that is absent",
        ("zarr-python 3", _EARLY),
    ),
    Bug(
        "bare_float",
        (2, 3),
        "not_finite",
        _bare_float,
        "NaN and the infinities are written as strings",
        ("zarr-python 3.0",),
    ),
    Bug(
        "number_as_bool",
        (3,),
        _TYPE,
        _number_as_bool,
        "a bool fill value is true or false",
        ("zarrita (Python)",),
    ),
    Bug(
        "wrapped_data_type",
        (3,),
        _TYPE,
        _wrapped_data_type,
        "a core data type is written as its name alone",
        ("writers that spell every extension point as an object",),
    ),
    Bug(
        "whole_float",
        (3,),
        _TYPE,
        _whole_float,
        "the scalars of an integer type are integers",
        ("zarr-python 3.5",),
    ),
    Bug(
        "empty_chunk",
        (3,),
        "out_of_range",
        _empty_chunk,
        "a chunk length is positive, even on an empty dimension",
        ("zarr-python 3.1",),
    ),
    Bug(
        "letter_order",
        (3,),
        _TYPE,
        _letter_order,
        "C and F stand for the dimensions in order and in reverse",
        ("GDAL", _EARLY),
    ),
    Bug(
        "no_fill",
        (2,),
        "missing_key",
        _no_fill,
        "an array with no fill value has null",
        ("netCDF",),
    ),
    Bug(
        "byte_list",
        (2,),
        _TYPE,
        _byte_list,
        "a fill value of bytes is written in Base64",
        ("zarr-python 3.0",),
    ),
    Bug(
        "bare_length",
        (2,),
        _TYPE,
        _bare_length,
        "shape and chunks are lists, even for one dimension",
        ("Rarr",),
    ),
    Bug(
        "quoted_number",
        (2,),
        _TYPE,
        _quoted_number,
        "a numeric parameter is a JSON number",
        ("netCDF",),
    ),
    Bug(
        "quoted_fill",
        (2,),
        _TYPE,
        _quoted_fill,
        "an integer fill value is a JSON number",
        ("n5-zarr",),
    ),
    Bug(
        "option_word",
        (2,),
        _TYPE,
        _option_word,
        "the word is a creation option, not numcodecs' value",
        ("GDAL",),
    ),
    Bug(
        "bool_shuffle",
        (2,),
        _TYPE,
        _bool_shuffle,
        "blosc takes true for 1 and false for 0",
        ("zarr-python",),
    ),
]

# Not a problem but an unclaimed name, so no problem code leads to it.
OLD_NAME = Bug(
    "old_codec_name", (3,), "", lambda *_: "bytes", "the codec endian was renamed bytes", (_EARLY,)
)
