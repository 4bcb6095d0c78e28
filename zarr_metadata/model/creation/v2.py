"""The members of a new v2 array."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

from zarr_metadata import limits
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.fills import to_base64
from zarr_metadata.definition.read import resolve
from zarr_metadata.json_values.own import own
from zarr_metadata.json_values.parse import TOO_LARGE
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.creation import arguments as given
from zarr_metadata.model.creation.fills import by_field, fill_for, is_zero
from zarr_metadata.model.creation.v3 import data_type_for, resolved_v2
from zarr_metadata.model.dtypes import numpy_dtype_of, zarr_python_context
from zarr_metadata.model.fill_values import zero_of
from zarr_metadata.model.v2_facts import DIMENSIONS
from zarr_metadata.numbers import INT64
from zarr_metadata.problems import Loc, MetadataValidationError, under, wrong_rank
from zarr_metadata.v2.typestrs import OBJECTS
from zarr_metadata.v3.kinds import ChunkKeyEncodingDefinition


def layout_members(
    *,
    shape: Any,
    dtype: Any,
    chunks: Any,
    filters: Any,
    compressors: Any,
    fill_value: Any,
    chunk_key_encoding: Any,
) -> dict[str, Any]:
    """The members that `create` was asked for, but for the order and the attributes."""
    native = _native(dtype)
    vlen = given.vlen_codec(native)
    shape, chunks = given.lengths(shape), given.lengths(chunks)
    if given.is_auto(chunks):
        chunks = given.automatic_chunks(shape, None if vlen else native.itemsize)
    filters = [] if given.is_auto(filters) else [*map(_codec, given.several(filters))]
    if vlen and filters[:1] != [{"id": vlen}]:
        filters.insert(0, {"id": vlen})
    if given.is_auto(compressors):
        compressors = {"id": "zstd", "level": given.ZSTD_LEVEL}
    compressor, *others = [*map(_codec, given.several(compressors))] or [None]
    if others:
        what = "one compressor, with any others among the filters"
        raise given.wrong_argument(("compressor",), "wrong_length", what, 1 + len(others))
    return {
        "shape": shape,
        "chunks": chunks,
        "dtype": OBJECTS if vlen else resolved_v2(given.v2_dtype(native)),
        "compressor": compressor,
        "fill_value": _fill(native, fill_value),
        "filters": filters or None,
        "dimension_separator": _separator(chunk_key_encoding),
    }


def with_dimension_names(attributes: Any, names: Any, shape: Any) -> Any:
    """The attributes, with the names where xarray looks for them."""
    loc = "attributes", DIMENSIONS
    is_list = isinstance(names, Sequence) and not isinstance(names, str)
    if not is_list or not all(type(name) is str for name in names):
        raise given.wrong_argument(loc, "wrong_type", "a list of names", names)
    if isinstance(shape, list) and len(names) != len(shape):
        raise MetadataValidationError([wrong_rank(loc, len(shape), names)])
    if not isinstance(attributes, Mapping):
        return attributes
    if own(attributes.get(DIMENSIONS, names))[0] != list(names):
        raise given.wrong_argument(loc, "not_allowed", "dimension_names", attributes[DIMENSIONS])
    return {**attributes, DIMENSIONS: names}


def _native(dtype: Any) -> Any:
    """The NumPy dtype of an argument, which may also be another array's `dtype`."""
    if isinstance(dtype, Declaration):
        return given.numpy_dtype(numpy_dtype_of(dtype, 2))
    return given.numpy_dtype(str if isinstance(dtype, str) and dtype == "string" else dtype)


def _codec(codec: Any) -> Any:
    if isinstance(codec, str):
        return {"id": codec}
    tree, problems = own(codec.get_config() if hasattr(codec, "get_config") else codec)
    if problems:
        return codec
    if type(tree) is dict and tree.get("id") == "zstd" and tree.get("checksum") is False:
        del tree["checksum"]  # tensorstore and zarrs refuse the setting in v2
    return tree


def _separator(encoding: Any) -> str:
    if encoding is None:
        return "."
    loc = ("chunk_key_encoding",)
    keys = resolve(given.key_encoding(encoding), ChunkKeyEncodingDefinition, zarr_python_context())
    if keys.problems:
        raise MetadataValidationError(list(under(loc, keys.problems)))
    if keys.name != "v2":
        raise given.wrong_argument(loc, "not_allowed", 'the encoding "v2"', keys.name)
    return str(keys.parsed.separator)


def _fill(native: Any, value: Any) -> Any:
    # No other fill value of an `S` type suits both tensorstore and netCDF.
    if value is None or (value is UNSET and native.kind in "OS" and native.itemsize):
        return None
    if native.kind == "O":
        return given.plain(value)
    if native.kind in "SV" and native.itemsize > limits.DOCUMENT_BYTES:
        raise MetadataValidationError([TOO_LARGE])
    if native.names is not None:
        import numpy

        record = numpy.zeros((), native)
        if value is not UNSET:
            _assign(record, value, ("fill_value",))
        return to_base64(record.tobytes())
    data_type, _ = data_type_for(native, zarr_python_context())
    fill = zero_of(data_type) if value is UNSET else fill_for(data_type, value)
    if native.kind == "S":  # tensorstore refuses a short one
        return to_base64(base64.b64decode(fill).ljust(native.itemsize, b"\0"))
    return INT64.lowest if native.kind in "mM" and fill == "NaT" else fill


def _assign(target: Any, value: Any, loc: Loc) -> None:
    """Put a value in a NumPy array of zeros, and check each element of it on the way."""
    if is_zero(value) and (target.ndim or target.dtype.names):
        return
    if target.ndim:
        if isinstance(value, str | bytes) or getattr(value, "__len__", int)() != len(target):
            raise given.wrong_argument(loc, "fill_size", f"{len(target)} values", value)
        for index, item in enumerate(value):
            _assign(target[index, ...], item, (*loc, index))
    elif target.dtype.names:
        for name, item in by_field(target.dtype.names, value, loc).items():
            _assign(target[name], item, (*loc, name))
    else:
        fill = fill_for(data_type_for(target.dtype, zarr_python_context())[0], value, loc)
        try:
            target[...] = fill if target.dtype.kind in "mM" else value
        except (TypeError, ValueError):
            raise given.wrong_argument(
                loc, "wrong_type", "a value that NumPy takes", value
            ) from None
