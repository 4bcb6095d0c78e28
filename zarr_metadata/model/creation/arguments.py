"""The arguments of `create` that both formats take alike. What is wrong is left for the read."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias

from zarr_metadata.model.arrays import one_chunk
from zarr_metadata.numbers import product
from zarr_metadata.problems import Loc, MetadataValidationError, expected

Lengths: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Auto: TypeAlias = Literal["auto"]

ZSTD_LEVEL = 3  # the library's own default
_CHUNK_BYTES = 4 * 2**20
_STRING_BYTES = 16  # a guess at an element of no fixed size
_DTYPE = "a data type's name or a NumPy dtype"


def is_auto(value: object) -> bool:
    return type(value) is str and value == "auto"


def wrong_argument(loc: Loc, code: str, what: str, found: object) -> MetadataValidationError:
    return MetadataValidationError([expected(loc, code, what, found)])


def plain(value: Any) -> Any:
    """A NumPy array or scalar as Python's. Anything else stays as it is."""
    return value.tolist() if hasattr(value, "tolist") else value


def lengths(given: Any) -> Any:
    """A shape as a list. One number stands for one dimension."""
    given = plain(given)
    if type(given) is int:
        return [given]
    return list(map(plain, given)) if isinstance(given, list | tuple) else given


def automatic_chunks(whole: Any, item_size: object, *, must_divide: bool = False) -> list[int]:
    """A chunk shape of up to 4 MiB, made by halving the longest dimension again and again."""
    chunks = one_chunk(whole)
    size = item_size if type(item_size) is int else _STRING_BYTES
    while product(chunks) * size > _CHUNK_BYTES:
        halvable = [n for n in chunks if n > 1 and not (must_divide and n % 2)]
        if not halvable:
            break
        chunks[chunks.index(max(halvable))] = (max(halvable) + 1) // 2
    return chunks


def several(given: Any) -> list[Any]:
    """None, one codec or a list of them, as a list."""
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def declared(given: Any) -> Any:
    """A v3 codec or key encoding as an object, since several readers refuse a bare name."""
    if isinstance(given, str):
        return {"name": given}
    return given.to_dict() if hasattr(given, "to_dict") else given  # one of zarr-python's


def key_encoding(given: Any) -> Any:
    """A chunk key encoding, which zarr-python also takes as a name beside a separator."""
    if isinstance(given, Mapping) and given.keys() == {"name", "separator"}:
        return {"name": given["name"], "configuration": {"separator": given["separator"]}}
    return declared(given)


def numpy_dtype(given: Any) -> Any:
    """What `numpy.dtype` makes of an argument."""
    import numpy

    if given is None:  # NumPy would take it for float64
        raise wrong_argument(("dtype",), "bad_name", _DTYPE, given)
    try:
        return numpy.dtype(given)
    except (TypeError, ValueError, OverflowError, SyntaxError):
        raise wrong_argument(("dtype",), "bad_name", _DTYPE, given) from None


def vlen_codec(dtype: Any) -> str | None:
    """The codec for a NumPy dtype that stands for any length, as `str` and `bytes` do."""
    if dtype.kind == "T" or (dtype.kind in "US" and not dtype.itemsize):
        return "vlen-bytes" if dtype.kind == "S" else "vlen-utf8"
    return None


def v2_dtype(dtype: Any) -> Any:
    """How v2 writes a NumPy dtype of fixed size."""
    if dtype.names is None:
        # NumPy calls a type from another package, or one with a shape, raw bytes.
        if numpy_dtype(dtype.str) != dtype:
            raise wrong_argument(("dtype",), "bad_name", "a dtype that has a typestr", str(dtype))
        return dtype.str
    fields, offset = [], 0
    for name in dtype.names:
        field, start, *_ = dtype.fields[name]
        if start != offset:
            break
        fields.append([name, v2_dtype(field.base), *([list(field.shape)] if field.shape else [])])
        offset += field.itemsize
    if offset != dtype.itemsize:
        raise wrong_argument(("dtype",), "not_allowed", "a record without padding", str(dtype))
    return fields
