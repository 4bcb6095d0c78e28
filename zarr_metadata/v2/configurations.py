"""The parameters of numcodecs' codecs, with its defaults, and within what it can run.

An instance is always valid, and may stand where its codec would: `update(compressor=Zstd(level=3))`.
"""

import codecs
import re
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field
from pydantic_core import PydanticCustomError

from zarr_metadata.definition.bridge.configuration import Configuration, Natural
from zarr_metadata.definition.rules import Problems
from zarr_metadata.problems import ValidationProblem, expected, missing
from zarr_metadata.v2.typestrs import is_integer, is_ticks, item_size, kind
from zarr_metadata.wording import show

__all__ = [
    "Adler32",
    "AsType",
    "Base64",
    "BitRound",
    "Blosc",
    "Bz2",
    "Categorize",
    "Crc32",
    "Crc32c",
    "Delta",
    "FixedScaleOffset",
    "Fletcher32",
    "Gzip",
    "Jenkins",
    "Json",
    "Lz4",
    "Lzma",
    "MsgPack",
    "PCodec",
    "PackBits",
    "Pickle",
    "Quantize",
    "Shuffle",
    "VLenArray",
    "VLenBytes",
    "VLenUtf8",
    "Zfpy",
    "Zlib",
    "Zstd",
]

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
    if not dtype.itemsize:
        raise PydanticCustomError("bad_spelling", 'a NumPy dtype with a size, such as "S8"')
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


class Gzip(Configuration):
    level: Annotated[int, Field(ge=-1, le=9)] = 1


class Zlib(Configuration):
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


class FixedScaleOffset(Configuration):
    dtype: Scalar
    astype: Scalar | None = None
    offset: int | float
    scale: int | float


def _casts(codec: Delta | FixedScaleOffset, astypes: dict[str, str], what: str) -> Problems:
    """`astypes` has each kind of dtype that the filter runs on, with the kinds it can store it as."""
    if kind(codec.dtype) not in astypes:
        yield expected(("dtype",), "codec_data_type", what, codec.dtype)
    elif kind(codec.astype or codec.dtype) not in astypes[kind(codec.dtype)]:
        yield _no_way_back("astype", codec.dtype, codec.astype)


def _no_way_back(key: str, source: str, target: str | None) -> ValidationProblem:
    what = f"a dtype from which the values of {show(source)} come back"
    return expected((key,), "codec_data_type", what, target)


def delta_casts(codec: Delta) -> Problems:
    # The first item is copied through Python, which cannot make a signed integer of a timedelta.
    durations = "bium" if is_ticks(codec.dtype) else "bum"
    astypes = {"i": "biufcm", "u": "biufcm", "f": "biufc", "c": "c", "m": durations}
    return _casts(codec, astypes, "a dtype of numbers or durations")


def scaling_casts(codec: FixedScaleOffset) -> Problems:
    return _casts(codec, dict.fromkeys("biuf", "biufcm") | {"c": "c"}, "a dtype of numbers")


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


def astype_casts(codec: AsType) -> Problems:
    source, target = (
        "T" if codec.decode_dtype == "T" else kind(codec.decode_dtype),
        kind(codec.encode_dtype),
    )
    if (
        (source == "V") != (target == "V")
        or (source == "c" and target not in "cSU")  # the imaginary part is dropped
        or (source in "bm" and target in "SU")  # "False" is true, and "1 days" is not read
        or (source in "SU" and target in "bfcm")  # "1" comes back as "1.0"
    ):
        yield _no_way_back("encode_dtype", codec.decode_dtype, codec.encode_dtype)


class Categorize(Configuration):
    labels: tuple[str, ...]
    dtype: Text
    astype: Scalar = "|u1"


def labels_fit(codec: Categorize) -> Problems:
    """Each label is stored as its position, counted from 1."""
    astype = codec.astype
    bits = 8 * item_size(astype) - (kind(astype) == "i") if is_integer(astype) else 64
    most = 1 if astype == "|b1" else 2**bits - 1
    if kind(astype) not in "biufcm":
        yield expected(("astype",), "codec_data_type", "a dtype of numbers", astype)
    elif len(codec.labels) > most:
        what = f"at most {most:,} labels, as many as {show(astype)} can count"
        yield expected(("labels",), "wrong_length", what, len(codec.labels))


class BitRound(Configuration):
    keepbits: Annotated[int, Field(ge=0, le=52)]


class Shuffle(Configuration):
    elementsize: Size = 4


def shuffle_has_size(codec: Shuffle) -> Problems:
    if codec.elementsize == 0:
        what = "at least 1, since netCDF takes 0 as the item size and numcodecs as no shuffle"
        yield expected(("elementsize",), "out_of_range", what, 0)


class Adler32(Configuration):
    location: Literal["start", "end"] | None = "start"


class Crc32(Configuration):
    location: Literal["start", "end"] | None = "start"


class Crc32c(Configuration):
    location: Literal["start", "end"] | None = "end"


class Jenkins(Configuration):
    initval: Annotated[int, Field(ge=0, lt=2**32)] = 0
    prefix: None = None  # numcodecs takes only bytes, which JSON cannot hold


class Base64(Configuration):
    """It has no parameters."""


class Fletcher32(Configuration):
    """It has no parameters."""


class PackBits(Configuration):
    """It has no parameters."""


class VLenBytes(Configuration):
    """It has no parameters."""


class VLenUtf8(Configuration):
    """It has no parameters."""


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
