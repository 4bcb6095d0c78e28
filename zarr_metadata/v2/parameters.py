"""The parameters of numcodecs' codecs, with its defaults, and within what it can run."""

import codecs
import re
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field
from pydantic_core import PydanticCustomError

from zarr_metadata.definition.configuration import Configuration, Natural
from zarr_metadata.definition.rules import Problems
from zarr_metadata.problems import expected, missing

Int32 = Annotated[int, Field(ge=-(2**31), lt=2**31)]
Size = Annotated[int, Field(ge=0, lt=2**31)]


def numpy_dtype(text: str) -> Any:
    """NumPy's dtype for a typestr or a name such as `float32`, or None if it has none."""
    # NumPy would also evaluate shapes and lists of fields, and warn of the old code `a`.
    if not re.fullmatch(r"[<>|=]?(?!a[0-9]*$)[A-Za-z_?]{1,20}[0-9]{0,19}(\[\w{1,20}\])?", text):
        return None
    import numpy

    try:
        return numpy.dtype(text)
    except (TypeError, ValueError, OverflowError):
        return None


def _dtype(kinds: str, words: str, text: str) -> str:
    dtype = numpy_dtype(text)
    if dtype is None or dtype.kind not in kinds or dtype.char in "gG":  # long doubles have padding
        raise PydanticCustomError("bad_spelling", words)
    return "T" if dtype.kind == "T" else str(dtype.str)


def _encoding(text: str) -> str:
    try:
        "".encode(codecs.lookup(text).name)
    except (LookupError, ValueError):
        raise PydanticCustomError("bad_spelling", "the name of a text encoding") from None
    return text


Scalar = Annotated[
    str, AfterValidator(partial(_dtype, "biufcmMSUV", "a NumPy dtype of fixed size"))
]
Real = Annotated[str, AfterValidator(partial(_dtype, "f", "a NumPy float dtype"))]
Text = Annotated[str, AfterValidator(partial(_dtype, "UO", "a NumPy string or object dtype"))]
Decoded = Annotated[
    str, AfterValidator(partial(_dtype, "biufcmMSUVT", "a NumPy dtype, not objects"))
]


class Deflate(Configuration):
    level: Annotated[int, Field(ge=-1, le=9)] = 1


class Bz2(Configuration):
    level: Annotated[int, Field(ge=1, le=9)] = 1


class Lz4(Configuration):
    acceleration: Int32 = 1


class Zstd(Configuration):
    level: Int32 = 0  # the library clamps it
    checksum: bool = False


class Blosc(Configuration):
    cname: Literal["lz4", "lz4hc", "blosclz", "zstd", "snappy", "zlib"] = "lz4"
    clevel: Annotated[int, Field(ge=0, le=9)] = 5
    shuffle: Annotated[int, Field(ge=-1, le=2)] = 1
    blocksize: Size = 0
    typesize: Annotated[int, Field(ge=1, lt=2**31)] | None = None


class Lzma(Configuration):
    format: Annotated[int, Field(ge=1, le=3)] = 1
    check: Literal[-1, 0, 1, 4, 10] = -1
    preset: Natural | None = None
    filters: Annotated[tuple[dict[str, int], ...], Field(min_length=1, max_length=4)] | None = None


def lzma_preset(codec: Lzma) -> Problems:
    if codec.preset is not None and codec.preset & ~(2**31) > 9:
        yield expected(("preset",), "out_of_range", "0 to 9, or that plus 2**31", codec.preset)
    elif codec.preset is not None and codec.filters is not None:
        yield expected(("preset",), "not_allowed", "null, since there are filters", codec.preset)


def lzma_format(codec: Lzma) -> Problems:
    if codec.format != 1 and getattr(codec, "check", 0) > 0:
        yield expected(
            ("check",), "not_allowed", "-1 or 0, since only format 1 has one", codec.check
        )
    if codec.format == 3 and codec.filters is None:
        yield missing(("filters",), " with a list, since format 3 is raw")
    for index, options in enumerate(codec.filters or ()):
        if "id" not in options:
            yield missing(("filters", index, "id"))


class Zfpy(Configuration):
    mode: Literal[2, 3, 4] = 4
    tolerance: float = -1
    rate: float = -1
    precision: int = -1
    compression_kwargs: dict[str, float] | None = (
        None  # written, but worked out again from the rest
    )


class PCodec(Configuration):
    level: Annotated[int, Field(ge=0, le=12)] = 8
    mode_spec: Literal["auto", "classic"] = "auto"
    delta_spec: Literal["auto", "no_op", "none", "try_consecutive", "try_lookback"] = "auto"
    paging_spec: Literal["equal_pages_up_to"] = "equal_pages_up_to"
    delta_encoding_order: Annotated[int, Field(ge=0, le=7)] | None = None
    equal_pages_up_to: Annotated[int, Field(ge=1)] = 2**18


def pcodec_order(codec: PCodec) -> Problems:
    order = codec.delta_encoding_order
    if order is None and codec.delta_spec == "try_consecutive":
        yield missing(("delta_encoding_order",), " with a number, for try_consecutive")
    elif order is not None and codec.delta_spec not in ("auto", "try_consecutive"):
        yield expected(
            ("delta_encoding_order",), "not_allowed", f"null for {codec.delta_spec}", order
        )


class Delta(Configuration):
    dtype: Scalar
    astype: Scalar | None = None


class FixedScaleOffset(Delta):
    offset: int | float
    scale: int | float


def scale_is_not_zero(codec: FixedScaleOffset) -> Problems:
    if codec.scale == 0:
        yield expected(("scale",), "zero_scale", "a scale that is not zero", codec.scale)


class Quantize(Configuration):
    digits: Annotated[int, Field(ge=-307, le=307)]
    dtype: Real
    astype: Real | None = None


class AsType(Configuration):
    encode_dtype: Scalar
    decode_dtype: Decoded


class Categorize(Configuration):
    labels: tuple[str, ...]
    dtype: Text
    astype: Scalar = "|u1"


class BitRound(Configuration):
    keepbits: Annotated[int, Field(ge=0, le=52)]


class Shuffle(Configuration):
    elementsize: Size = 4


def shuffle_has_size(codec: Shuffle) -> Problems:
    if codec.elementsize == 0:
        what = "at least 1, since netCDF takes 0 as the item size and numcodecs as no shuffle"
        yield expected(("elementsize",), "out_of_range", what, 0)


class Checksum(Configuration):
    location: Literal["start", "end"] | None = "start"


class TrailingChecksum(Configuration):
    location: Literal["start", "end"] | None = "end"


class Jenkins(Configuration):
    initval: Annotated[int, Field(ge=0, lt=2**32)] = 0
    prefix: None = None  # numcodecs takes only bytes, which JSON cannot hold


class VLenArray(Configuration):
    dtype: Scalar


class Pickle(Configuration):
    protocol: Annotated[int, Field(le=5)] | None = 5


class MsgPack(Configuration):
    use_single_float: bool = False
    use_bin_type: bool = True
    raw: bool = False


class Json(Configuration):
    encoding: Annotated[str, Field(max_length=40), AfterValidator(_encoding)] = "utf-8"
    skipkeys: bool = False
    ensure_ascii: bool = True
    check_circular: bool = True
    allow_nan: bool = True
    sort_keys: bool = True
    indent: int | str | None = None
    separators: Annotated[tuple[str, ...], Field(min_length=2, max_length=2)] | None = None
    strict: bool = True
