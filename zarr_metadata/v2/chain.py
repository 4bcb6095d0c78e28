"""What each numcodecs codec needs of its input, and what it passes on. Both formats use these.

Most filters do not look at the dtype that they receive: they take its bytes as the dtype in their
own configuration. That is harmless if the bytes mean the same numbers either way, or if the filter
loses no bit. A filter that is given the right dtype may lose precision or range, as it is meant to.
"""

from math import inf
from typing import TYPE_CHECKING, Any

from zarr_metadata.v2 import typestrs
from zarr_metadata.v2.items import (
    Items,
    Misfit,
    converted,
    describe,
    require_multiple,
    size_of_chunk,
)
from zarr_metadata.v2.typestrs import OBJECTS, STRINGS, is_integer, item_size, kind
from zarr_metadata.wording import show

if TYPE_CHECKING:  # slow to import, and a v3 read needs none of them
    from zarr_metadata.v2 import configurations as c

_ARRAY_OF_BYTES = "|u1"
_PYTHON_BYTES = "|S1"
_MANTISSA_BITS = {"<f2": 10, "<f4": 23, "<f8": 52}


def _cast(
    items: Items, key: str, view: str, astype: str, *, exact: bool, wraps: bool = False
) -> Items:
    """The output of a filter that takes the bytes as `view`, and casts them to `astype`.

    It is `exact` if any bytes come back, and it `wraps` if an integer's sign makes no difference.
    """
    values = items.values
    same = items.dtype is None or (
        values is not None
        and (
            typestrs.reads_same_numbers(view, values)
            or (wraps and is_integer(astype) and typestrs.differ_in_sign_only(view, values))
        )
    )
    # bitround decodes signed integers as floats of their size, and no float has one byte.
    if items.from_bitround and view == "|i1":
        raise Misfit((key,), "a dtype that bitround can decode", show(view))
    # A 32-bit checksum wants four items to decode, where it should want four bytes.
    if items.from_checksum and not items.step and (items.nbytes or inf) < 4 * item_size(view):
        what = "a dtype of which the checksum before it gives at least 4 items"
        raise Misfit((key,), what, show(view), code="codec_input_size")
    if not same and (not exact or items.dtype in (OBJECTS, STRINGS)):
        raise Misfit((key,), f"the dtype that it receives ({describe(items)})", show(view))
    output = converted(items, view, astype, (key,))
    return output if same else output._replace(values=None)


def _flat(items: Items) -> Items:
    return items._replace(shape=None, fortran=False)


def _require(items: Items, fits: bool, what: str) -> None:
    if items.dtype is not None and not fits:
        found = describe(items) if items.values in (None, items.dtype) else show(items.dtype)
        raise Misfit((), f"to receive {what}", found)


def delta(codec: "c.Delta", items: Items) -> Items:
    view, astype = codec.dtype, codec.astype or codec.dtype
    # NumPy adds a signed integer and a uint64 as floats.
    as_floats = "u8" in (view[1:], astype[1:]) and kind(view) != kind(astype)
    exact = is_integer(view) and is_integer(astype) and item_size(astype) >= item_size(view)
    return _flat(_cast(items, "dtype", view, astype, exact=exact and not as_floats, wraps=True))


def fixed_scale_offset(codec: "c.FixedScaleOffset", items: Items) -> Items:
    view, astype = codec.dtype, codec.astype or codec.dtype
    # It decodes through doubles, which hold every integer of up to 4 bytes.
    holds = item_size(view) <= 4 and typestrs.holds_every_integer(astype, view)
    exact = holds and (codec.offset, codec.scale) == (0, 1)
    return _flat(_cast(items, "dtype", view, astype, exact=exact))


def quantize(codec: "c.Quantize", items: Items) -> Items:
    return _cast(items, "dtype", codec.dtype, codec.astype or codec.dtype, exact=False)


def as_type(codec: "c.AsType", items: Items) -> Items:
    view, astype = STRINGS if codec.decode_dtype == "T" else codec.decode_dtype, codec.encode_dtype
    exact = typestrs.keeps_every_bit(view, astype)
    return _cast(items, "decode_dtype", view, astype, exact=exact, wraps=True)


def categorize(codec: "c.Categorize", items: Items) -> Items:
    if codec.dtype != OBJECTS:
        return _flat(_cast(items, "dtype", codec.dtype, codec.astype, exact=False))
    _require(items, items.is_first and kind(items.dtype or OBJECTS) in "OU", "the array's strings")
    return Items(codec.astype, codec.astype, *size_of_chunk(items.shape, item_size(codec.astype)))


def bit_round(codec: "c.BitRound", items: Items) -> Items:
    items = items._replace(is_first=False, from_bitround=True)
    if items.dtype is None:
        return items
    fits = items.dtype in _MANTISSA_BITS and items.values == items.dtype
    _require(items, fits, "little-endian floats")
    most = _MANTISSA_BITS[items.dtype]
    if codec.keepbits > most:
        what = f"at most {most}, the bits in the mantissa of {show(items.dtype)}"
        raise Misfit(("keepbits",), what, str(codec.keepbits), code="out_of_range")
    if codec.keepbits == most:
        return items
    # It rounds a copy in C order, which it passes on as integers with the same bits.
    _require_c_order(items)
    return items._replace(dtype=items.dtype.replace("f", "i"))


def pack_bits(_: Any, items: Items) -> Items:
    _require(items, items.values == "|b1", "booleans")
    if items.nbytes is None or items.step:
        return Items(_ARRAY_OF_BYTES)
    return Items(_ARRAY_OF_BYTES, nbytes=1 + (items.nbytes + 7) // 8)


def shuffle(codec: "c.Shuffle", items: Items) -> Items:
    require_multiple(items, codec.elementsize, ("elementsize",))
    # Values of one byte are only put in another order.
    is_whole = items.values and (codec.elementsize == 1 or item_size(items.values) == 1)
    return Items(_ARRAY_OF_BYTES, items.values if is_whole else None, items.nbytes, items.step)


def checksum(_: Any, items: Items) -> Items:
    nbytes = None if items.nbytes is None else items.nbytes + 4
    return Items(_ARRAY_OF_BYTES, nbytes=nbytes, step=items.step, from_checksum=True)


def checksum_as_bytes(codec: Any, items: Items) -> Items:
    return checksum(codec, items)._replace(dtype=_PYTHON_BYTES, from_checksum=False)


def base64(_: Any, items: Items) -> Items:
    if items.nbytes is None or items.step:
        return Items(_PYTHON_BYTES, nbytes=None if items.nbytes is None else 0, step=4)
    return Items(_PYTHON_BYTES, nbytes=(items.nbytes + 2) // 3 * 4)


def compress(_: Any, items: Items) -> Items:
    """Any codec that takes any input, and whose output may have any size."""
    return Items(_PYTHON_BYTES, nbytes=0, step=1)


def _is_one_of(items: Items, dtypes: str) -> bool:
    """Whether the items have one of the dtypes, or are times, which numcodecs passes on as ticks."""
    return items.dtype is not None and (items.dtype in dtypes.split() or kind(items.dtype) in "mM")


def pcodec(codec: "c.PCodec", items: Items) -> Items:
    fits = _is_one_of(items, "<i2 <i4 <i8 <u2 <u4 <u8 <f2 <f4 <f8")
    _require(items, fits, "little-endian integers or floats of 2 to 8 bytes")
    return compress(codec, items)


def zfpy(codec: "c.Zfpy", items: Items) -> Items:
    fits = _is_one_of(items, "<i4 <i8 <f4 <f8")
    _require(items, fits, "little-endian signed integers or floats of 4 or 8 bytes")
    if {2: codec.rate, 3: codec.precision, 4: codec.tolerance}[codec.mode] >= 0:
        is_little = items.values is not None and items.values[0] == "<"
        _require(items, is_little, "little-endian numbers, since this mode is lossy")
    if items.shape is not None and not 1 <= len(items.shape) <= 4:
        raise Misfit((), "a chunk of 1 to 4 dimensions", str(len(items.shape)), code="wrong_rank")
    _require_c_order(items)
    return Items(_PYTHON_BYTES, nbytes=0, step=8)  # zfp writes whole words


def _require_c_order(items: Items) -> None:
    if items.fortran:
        raise Misfit((), 'to receive a chunk in the order "C"', '"F"', code="not_allowed")


def _as_list(codec: Any, items: Items, kinds: str) -> Items:
    """A codec that writes nested lists of Python values."""
    dtype = items.dtype or OBJECTS
    _require(
        items, kind(dtype) in kinds or typestrs.is_ticks(dtype), "values that its format can hold"
    )
    # Not every pattern of bits is a character, or a float that comes back from text.
    _require(items, items.values is not None or kind(dtype) not in "bfU", "the array's values")
    _require_c_order(items)
    return compress(codec, items)


def json(codec: "c.Json", items: Items) -> Items:
    return _as_list(codec, items, "biufUO")


def msgpack(codec: "c.MsgPack", items: Items) -> Items:
    return _as_list(codec, items, "biufSUVO")


def vlen(codec: Any, items: Items) -> Items:
    # zarr-python 3.0 also wrote these on strings of a fixed size.
    fits = items.is_first and kind(items.dtype or OBJECTS) in "OSUV"
    _require(items, fits, "the array's strings or objects")
    return compress(codec, items)


def vlen_array(codec: "c.VLenArray", items: Items) -> Items:
    _require(items, items.dtype == OBJECTS, "objects")
    return compress(codec, items)
