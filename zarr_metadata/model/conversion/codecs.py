"""A v2 array's order, filters and compressor as v3 codecs.

A v2 filter takes bytes in the byte order of its own dtype. A v3 filter takes values, and only the
`bytes` codec has an order. So the filters become little-endian, and `bytes` gets the order in which
the last of them wrote. That one also keeps its own order, or zarr-python 3.1 would misread it.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from zarr_metadata.definition.canonical import written_out
from zarr_metadata.definition.declarations import Declaration, Located
from zarr_metadata.model.conversion.refusal import refusal
from zarr_metadata.model.dtypes import OBJECT_TYPES, zarr_python_context
from zarr_metadata.model.fill_values import built_in_name
from zarr_metadata.problems import Loc
from zarr_metadata.v2.typestrs import item_size, kind, word_size
from zarr_metadata.v3.kinds import CodecDefinition
from zarr_metadata.wording import show

Codec = dict[str, Any]

BLOSC_SHUFFLES = ("noshuffle", "shuffle", "bitshuffle")
_CASTS = ("astype", "delta", "fixedscaleoffset", "quantize")
_ZLIB_DEFAULT_LEVEL = 6
_ZSTD_LEVELS = -131072, 22
_BLOSC_LARGEST_TYPESIZE = 255  # blosc takes larger items as single bytes


def named(name: str, **settings: Any) -> Codec:
    return {"name": name, "configuration": settings}


def transposition(rank: int) -> Codec:
    """The codec that stores a chunk in Fortran order."""
    return named("transpose", order=list(reversed(range(rank))))


def bytes_codec(typestr: str) -> Codec:
    """The `bytes` codec for items in a typestr's byte order."""
    endian = {"<": "little", ">": "big"}.get(typestr[0])
    return named("bytes", endian=endian) if endian else {"name": "bytes"}


def codecs_in_v3(chain: Sequence[Located], typestr: str) -> Iterator[tuple[Loc, Codec]]:
    """The v3 codecs for v2's on items of a typestr, each with the place that it comes from."""
    is_array = True
    last_cast = next((loc for loc, codec in reversed(chain) if codec.name in _CASTS), None)
    for loc, codec in chain:
        name = built_in_name(codec)
        if name in OBJECT_TYPES:
            yield loc, named(name)
            is_array, typestr = False, "|u1"
            continue
        wrapper = zarr_python_context().claimant(CodecDefinition, f"numcodecs.{name}")
        if wrapper is None:
            raise refusal(loc, "a codec that v3 has", codec.name)
        if wrapper.takes_array and not is_array:
            raise refusal(loc, "a codec of bytes, since v3 has no filter after one", codec.name)
        if wrapper.gives_array:
            filters, typestr = _filter(loc, codec, typestr, is_last=loc == last_cast)
            yield from ((loc, each) for each in filters)
            continue
        if wrapper.takes_array and typestr[0] == ">":  # it took big-endian times as they lay
            raise refusal(loc, f"little-endian items, since {name} has no byte order", typestr)
        if is_array and not wrapper.takes_array:
            yield ("dtype",), bytes_codec(typestr)
        yield loc, compressor_in_v3(codec, item_size(typestr))
        is_array, typestr = False, "|u1"
    if is_array:
        yield ("dtype",), bytes_codec(typestr)


def _filter(
    loc: Loc, codec: Declaration, received: str, *, is_last: bool
) -> tuple[list[Codec], str]:
    """The v3 codecs for a filter, and the typestr that the filter passes on."""
    settings = codec.parsed
    if codec.name == "packbits":
        return [_wrapped(codec)], "|u1"
    if codec.name == "bitround":
        # The registry's name is `bitround`, but zarr-python knows only this alias of it.
        return [_wrapped(codec)], received
    view_key = "decode_dtype" if codec.name == "astype" else "dtype"
    view = getattr(settings, view_key)
    if view == "T" or not _swaps_alike(view, received):
        raise refusal((*loc, view_key), f"the dtype that it receives ({show(received)})", view)
    stored = settings.encode_dtype if codec.name == "astype" else settings.astype or view
    given = stored if is_last else _little(stored)
    cast = named("numcodecs.astype", encode_dtype=given, decode_dtype=_little(view))
    if codec.name == "astype":
        return [cast], stored
    changes_type = not _little(received) == _little(view) == given
    if codec.name == "quantize":  # its wrapper does not tell the next codec of a new data type
        rounding = _wrapped(codec, dtype=_little(view), astype=None)
        return [rounding, cast] if changes_type else [rounding], stored
    astype = given if changes_type else None
    return [_wrapped(codec, dtype=_little(view), astype=astype)], stored


def _little(typestr: str) -> str:
    return typestr.replace(">", "<")


def _swaps_alike(view: str, received: str) -> bool:
    """Whether one's bytes still stand for the other's items once both are little-endian."""
    if ">" not in (view[0], received[0]):
        return True
    is_record = kind(received) == "V"
    return view[0] == received[0] and word_size(view) == word_size(received) and not is_record


def compressor_in_v3(codec: Declaration, size: int) -> Codec:
    """A codec that gives bytes, under its registered name if it has one. `size` is an item's."""
    settings, name = codec.parsed, (codec.name or "").removeprefix("numcodecs.")
    if name == "gzip":
        return named("gzip", level=_ZLIB_DEFAULT_LEVEL if settings.level < 0 else settings.level)
    if name == "zstd":
        level = min(max(settings.level, _ZSTD_LEVELS[0]), _ZSTD_LEVELS[1])
        return named("zstd", level=level, checksum=settings.checksum)
    if name == "crc32c" and settings.location != "start":
        return {"name": "crc32c"}
    if name == "blosc":
        size = settings.typesize or size
        automatic = "bitshuffle" if size == 1 else "shuffle"
        return named(
            "blosc",
            cname=settings.cname,
            clevel=settings.clevel,
            shuffle=automatic if settings.shuffle < 0 else BLOSC_SHUFFLES[settings.shuffle],
            typesize=size if 1 <= size <= _BLOSC_LARGEST_TYPESIZE else 1,
            blocksize=settings.blocksize,
        )
    if name == "shuffle":  # left out, its size is 4 in v2 and the item's in v3
        return _wrapped(codec, elementsize=settings.elementsize)
    return _wrapped(codec)


def _wrapped(codec: Declaration, **changes: Any) -> Codec:
    """A codec as zarr-python wraps it, with the settings that were written and are not null."""
    written = {k: v for k, v in written_out(codec.parsed).items() if k in codec.configuration}
    settings = {key: value for key, value in (written | changes).items() if value is not None}
    return named(f"numcodecs.{codec.name}", **settings)
