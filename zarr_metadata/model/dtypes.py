"""An array's data type as NumPy has it, and a v2 dtype as v3 would declare it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from zarr_metadata.definition.context import Context
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.json_values.views import JSON
from zarr_metadata.model.document import Document
from zarr_metadata.pickles import built_in
from zarr_metadata.problems import MetadataValidationError
from zarr_metadata.v2.kinds import RECORD
from zarr_metadata.v2.typestrs import OBJECTS, STRINGS, kind
from zarr_metadata.v3.data_types.struct import Struct, Structured
from zarr_metadata.v3.typestrs import data_type_of, typestr_of

D = TypeVar("D", bound=Document)

# The v3 data type of v2's objects, by the codec that encodes them.
OBJECT_TYPES = {"vlen-utf8": "string", "vlen-bytes": "bytes"}


class _NoEquivalent(Exception):
    """A data type, or one of its fields, has no counterpart."""


def zarr_python_context() -> Context:
    """The v3 context that has every NumPy dtype and the codecs of numcodecs. It loads when used."""
    context: Context = built_in("zarr_metadata.v3.definition", "ZARR_PYTHON_CONTEXT")
    return context


def in_smallest_context(read: Callable[[Context | None], D]) -> D:
    """What a function reads in the default context, or in zarr-python's if that claims more."""
    with suppress(MetadataValidationError):  # the wider context may find more problems
        if not (model := read(None)).record.unclaimed():
            return model
    model = read(zarr_python_context())
    default = model.document_kind.format.default_context
    claimed = (found for _, found in model.declarations() if found.definition)
    is_enough = all(default.claimant(found.read_as, found.name or "") for found in claimed)
    return model.with_context(default) if is_enough else model


def numpy_dtype_of(data_type: Declaration | None, zarr_format: int) -> Any:
    """The `numpy.dtype` of a data type, or None if it is unknown or NumPy has none like it."""
    import numpy

    try:
        spelled = _spelled_v2(data_type) if zarr_format == 2 else _spelled_v3(data_type)
        if spelled == STRINGS:  # before version 2, NumPy held strings as objects
            spelled = "T" if hasattr(numpy, "strings") else OBJECTS
        dtype = numpy.dtype(spelled)
    except (_NoEquivalent, TypeError, ValueError, OverflowError):  # such as for a huge size
        return None
    size = fact(data_type, "item_size")
    # The size of a huge record wraps around in NumPy.
    return dtype if type(size) is not int or size == dtype.itemsize else None


def _spelled_v3(data_type: Declaration | None) -> Any:
    if data_type is None or data_type.definition is None or data_type.problems:
        raise _NoEquivalent
    if isinstance(data_type.parsed, Struct | Structured):
        return [(name, _spelled_v3(field)) for name, field in data_type.parsed.pairs()]
    typestr = typestr_of(data_type)
    is_raw = data_type.definition.name in ("r*", "raw_bytes")
    if typestr is None or (kind(typestr) == "V" and not is_raw):
        raise _NoEquivalent
    return typestr


def _spelled_v2(dtype: Declaration | None) -> Any:
    if dtype is None or dtype.definition is None or dtype.problems:
        raise _NoEquivalent
    if dtype.name == RECORD:
        return [(name, _spelled_v2(field), *shape) for name, field, *shape in dtype.parsed]
    # Only a built-in definition has a home, and only its names are sure to be NumPy's.
    if not dtype.definition.home:
        raise _NoEquivalent
    return fact(dtype, "canonical_name")


def as_v3_data_type(dtype: Declaration) -> JSON:
    """How v3 declares a v2 dtype of fixed size, or None if it cannot."""
    try:
        return _declared(_spelled_v2(dtype))
    except _NoEquivalent:
        return None


def _declared(spelled: Any) -> Any:
    if isinstance(spelled, str):
        if spelled == OBJECTS:
            raise _NoEquivalent
        return data_type_of(spelled)
    if any(shape and shape[0] for _, _, *shape in spelled):  # a v3 field holds one value
        raise _NoEquivalent
    fields = [{"name": name, "data_type": _declared(field)} for name, field, *_ in spelled]
    return {"name": "struct", "configuration": {"fields": fields}}
