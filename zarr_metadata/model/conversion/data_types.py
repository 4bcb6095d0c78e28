"""A v2 array's dtype and fill value in v3."""

import base64
import binascii
from collections.abc import Iterator
from typing import Any

from zarr_metadata.definition.data_type import fact, simplest_fill
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.fills import to_base64
from zarr_metadata.definition.read import resolve
from zarr_metadata.model.conversion.refusal import refusal
from zarr_metadata.model.dtypes import OBJECT_TYPES, as_v3_data_type, zarr_python_context
from zarr_metadata.model.fill_values import built_in_name, unpacked, zero_of
from zarr_metadata.problems import Loc
from zarr_metadata.v2.kinds import RECORD
from zarr_metadata.v2.typestrs import OBJECTS, kind
from zarr_metadata.v3.kinds import DataTypeDefinition

# The kinds of dtype that each codec takes. zarr-python 3.0 also wrote them on fixed sizes.
_VLEN_KINDS = {"vlen-utf8": "OU", "vlen-bytes": "OSV"}


def stored_typestr(dtype: Declaration) -> str:
    """The dtype's typestr. A record counts as raw bytes, in the byte order of its fields."""
    if dtype.name != RECORD:
        return _typestr(dtype, ("dtype",))
    order = "|"
    for loc, typestr in _fields(dtype, ("dtype",)):
        if typestr == OBJECTS:
            raise refusal(loc, "a field of fixed size, as in a v3 struct", typestr)
        if "|" not in (order, typestr[0]) and order != typestr[0]:
            raise refusal(loc, "the byte order of the other fields, as in a v3 struct", typestr)
        order = typestr[0] if order == "|" else order
    return f"{order}V{fact(dtype, 'item_size')}"


def _typestr(dtype: Declaration, loc: Loc) -> str:
    if built_in_name(dtype) is None:
        raise refusal(loc, "a dtype that v3 has", dtype.name)
    return str(fact(dtype, "canonical_name"))


def _fields(record: Declaration, loc: Loc) -> Iterator[tuple[Loc, str]]:
    """The typestr of each field at any depth."""
    if built_in_name(record) is None:
        raise refusal(loc, "a dtype that v3 has", record.tree)
    for index, (name, dtype, *shape) in enumerate(record.parsed):
        if not name:
            raise refusal((*loc, index, 0), "a field with a name, as in a v3 struct", name)
        if shape and shape[0]:
            raise refusal((*loc, index, 2), "a field of one value, as in a v3 struct", shape[0])
        if dtype.name == RECORD:
            yield from _fields(dtype, (*loc, index, 1))
        else:
            yield (*loc, index, 1), _typestr(dtype, (*loc, index, 1))


def data_type_in_v3(dtype: Declaration, first_codec: str | None) -> Declaration:
    """The v3 data type of the same values."""
    typestr = stored_typestr(dtype)
    declared = as_v3_data_type(dtype)
    if first_codec in _VLEN_KINDS:
        if dtype.name == RECORD or kind(typestr) not in _VLEN_KINDS[first_codec]:
            raise refusal(("dtype",), f"a dtype whose values {first_codec} holds", dtype.tree)
        declared = OBJECT_TYPES[first_codec]
    elif typestr == OBJECTS:
        what = "objects under vlen-utf8 or vlen-bytes, since v3 has no others"
        raise refusal(("dtype",), what, first_codec)
    data_type = resolve(declared, DataTypeDefinition, zarr_python_context())
    if data_type.problems:
        raise refusal(("dtype",), "a dtype that v3 has", dtype.tree)
    return data_type


def fill_in_v3(dtype: Declaration, data_type: Declaration, fill: Any) -> Any:
    """What zarr-python reads where no chunk was written. For null, v2 leaves that open."""
    if fill is None:
        return "NaT" if fact(data_type, "family") == "time" else zero_of(data_type)
    typestr = stored_typestr(dtype)
    if typestr == OBJECTS:
        return _object_fill(data_type, fill)
    if dtype.name != RECORD:
        return simplest_fill(dtype, fill)
    try:
        return unpacked(data_type, base64.b64decode(fill), "big" if typestr[0] == ">" else "little")
    except UnicodeDecodeError:
        raise refusal(("fill_value",), "characters in each field of text", fill) from None


def _object_fill(data_type: Declaration, fill: Any) -> str:
    # zarr-python 2 writes 0 unless it is told otherwise. As text, zarr-python 3 reads that as "0".
    if data_type.name == "string":
        if type(fill) in (str, int):
            return str(fill)
        raise refusal(("fill_value",), "a string", fill)
    if type(fill) is int and fill == 0:
        return ""
    try:
        return to_base64(base64.b64decode(fill, validate=True))
    except (binascii.Error, TypeError, ValueError):
        raise refusal(("fill_value",), "bytes in Base64", fill) from None
