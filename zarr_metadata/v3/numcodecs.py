"""The `numcodecs.*` codecs: those of v2, as zarr-python 3.5 wraps them.

The wrappers differ from numcodecs in two ways. Some settings may be left out, and then follow the
data type. And the next codec is told of a new data type only where a setting names one.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, create_model

from zarr_metadata.definition.bridge.configuration import Omittable
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.read import resolve
from zarr_metadata.definition.rules import Problems, run_rules
from zarr_metadata.v2 import configurations
from zarr_metadata.v2.codecs import CODECS as V2_CODECS
from zarr_metadata.v2.items import UNKNOWN, Items, Misfit
from zarr_metadata.v2.typestrs import STRINGS, item_size, kind, word_size
from zarr_metadata.v3.chunks import Chunk
from zarr_metadata.v3.data_types import numeric, numpy_bytes, text, time
from zarr_metadata.v3.kinds import (
    ArrayArrayCodecDefinition,
    ArrayBytesCodecDefinition,
    BytesBytesCodecDefinition,
    CodecDefinition,
    DataTypeDefinition,
    ZarrV3Context,
)
from zarr_metadata.v3.typestrs import data_type_of, typestr_of
from zarr_metadata.wording import show

Settings = dict[str, Any]

_V2 = {definition.name: definition for definition in V2_CODECS}
_NUMPY_TYPES = ZarrV3Context(
    data_types=[*numeric.CORE, *time.TIMES, text.FIXED_LENGTH_UTF32, *numpy_bytes.DATA_TYPES]
)

# The setting of each codec that may be left out or null, and its type otherwise.
_IMPLIED: dict[str, tuple[str, Any]] = {
    "astype": ("decode_dtype", configurations.Decoded),
    "fixedscaleoffset": ("dtype", configurations.Scalar),
    "quantize": ("dtype", configurations.Real),
    "shuffle": ("elementsize", configurations.Size),
}
# For each filter with dtypes: the setting that it takes its input as, and the one it casts to.
_DTYPES = {
    "astype": ("decode_dtype", "encode_dtype"),
    "delta": ("dtype", "astype"),
    "fixedscaleoffset": ("dtype", "astype"),
    "quantize": ("dtype", "astype"),
}


def _left_out(name: str, codec: Any) -> str | None:
    """The key of the setting that follows the data type here, if there is one."""
    key, _ = _IMPLIED.get(name, (None, None))
    return key if key and getattr(codec, key) is None else None


def _completed(name: str, codec: Any, chunk: Chunk) -> Any:
    """The configuration with nothing left out, or None if the data type does not tell enough."""
    key = _left_out(name, codec)
    if key is None:
        return codec
    value: Any = typestr_of(chunk.data_type)
    if key == "elementsize":
        value = fact(chunk.data_type, "item_size")
    if not value or fact(chunk.data_type, "item_size") == "variable":
        return None
    return BaseModel.model_copy(codec, update={key: value})  # unchecked: the rules come next


def _chain_rule(name: str, written: Any, items: Items, chunk: Chunk) -> Items:
    v2: Any = _V2[name]
    codec = _completed(name, written, chunk)
    if codec is None and name == "shuffle":
        return _shuffle_of_references(items, chunk)
    if codec is None:
        return UNKNOWN
    if codec is not written:
        if name == "quantize" and kind(codec.dtype) != "f":
            raise Misfit((), "to receive floats", show(codec.dtype))
        if problems := run_rules(v2.rules, codec):
            raise Misfit(problems[0].loc, "settings that fit the data type", show(items.dtype))
    output: Items = v2.chain_rule(codec, items)
    if name in _DTYPES:
        _check_filter(name, codec, items, chunk)
    elif name in ("pcodec", "zfpy"):
        _check_serializer(items, chunk)
    return output


def _shuffle_of_references(items: Items, chunk: Chunk) -> Items:
    """Where items vary in size, zarr-python shuffles by the size of a reference to one."""
    if fact(chunk.data_type, "item_size") == "variable" and items.step:
        raise Misfit(
            ("elementsize",), "1 for items that vary in size", "none", code="codec_input_size"
        )
    return UNKNOWN


def _check_filter(name: str, codec: Any, items: Items, chunk: Chunk) -> None:
    """Refuse a filter whose output zarr-python would take for something else."""
    view_key, cast_key = _DTYPES[name]
    view, astype = getattr(codec, view_key), getattr(codec, cast_key)
    if name == "quantize" and astype not in (None, view):
        what = f"{show(view)} or null, since the next codec is not told of a new data type"
        raise Misfit((cast_key,), what, show(astype))
    received = items.dtype
    if received is None or received == STRINGS:
        return
    # zarr-python converts between byte orders by value, which changes the bytes.
    is_swapped = (view[0] == ">") != (received[0] == ">")
    is_same_type = view[1:] in (received[1:], (typestr_of(chunk.data_type) or "")[1:])
    if is_swapped and (is_same_type or (astype is None and word_size(received) > 1)):
        raise Misfit((view_key,), f"the byte order of {show(received)}", show(view))
    size = fact(chunk.data_type, "item_size")
    if astype is not None and size not in (None, item_size(view)):
        what = f"a dtype of {size} bytes, since the chunk keeps its shape"
        raise Misfit((view_key,), what, show(view))


def _check_serializer(items: Items, chunk: Chunk) -> None:
    """These chunks hold their own dtype. zarr-python takes a signed integer for floats and times."""
    declared, stored = typestr_of(chunk.data_type), items.dtype
    if declared is None or stored is None or declared[1:] == stored[1:]:
        return
    if kind(declared) not in "fmM" or stored != f"<i{item_size(declared)}":
        raise Misfit((), f"to receive {show(declared)}", f"its bits as {show(stored)}")


def _if_complete(name: str, rule: Callable[[Any], Any], codec: Any) -> Problems:
    """A rule of v2. One that needs a setting that is left out runs with the chain instead."""
    waits = rule in (configurations.astype_casts, configurations.scaling_casts) and _left_out(
        name, codec
    )
    return () if waits else rule(codec)


def _without_id(settings: Settings) -> Settings:
    return {key: value for key, value in settings.items() if key != "id"}


def _simplify(name: str, settings: Settings, codec: Any) -> Settings:
    simplify: Any = _V2[name].simplify
    simplest = _without_id(simplify(settings, codec) if simplify else settings)
    if getattr(codec, "astype", None) and name != "quantize":
        simplest["astype"] = codec.astype  # it names the next data type, even if it equals `dtype`
    return simplest


def _simplify_for(name: str, settings: Settings, written: Any, chunk: Chunk) -> Settings:
    """What follows the data type is spelled out, since other readers do not work it out."""
    codec = _completed(name, written, chunk) or written
    if key := _left_out(name, written):
        settings = _simplify(name, settings | {key: getattr(codec, key)}, codec)
    if (
        getattr(codec, "astype", None)
        == getattr(codec, "dtype", None)
        == typestr_of(chunk.data_type)
    ):
        settings = settings | {"astype": None}
    return {key: value for key, value in settings.items() if value is not None}


def _build(name: str, settings: Settings) -> Any:
    key, _ = _IMPLIED.get(name, (None, None))
    if key and settings.get(key) is None:
        raise ValueError(f"numcodecs.{name} without {key!r} depends on the array's data type")
    build: Any = _V2[name].to_numcodecs
    return build(_without_id(settings))


def _codec(kind: Callable[..., CodecDefinition], name: str, **more: Any) -> CodecDefinition:
    """A v2 codec under its v3 name. Some releases of zarr-python also wrote its `id`."""
    v2 = _V2[name]
    own_id: Any = Omittable[Literal[name]]  # type: ignore[misc, valid-type]
    fields: dict[str, Any] = {"id": (own_id, None)}
    if name in _IMPLIED:
        key, annotation = _IMPLIED[name]
        fields[key] = annotation | None, None
    return kind(
        name=f"numcodecs.{name}",
        configuration=create_model(v2.configuration.__name__, __base__=v2.configuration, **fields),
        rules=[partial(_if_complete, name, rule) for rule in v2.rules],
        chain_rule=partial(_chain_rule, name),
        simplify=partial(_simplify, name),
        simplify_for=partial(_simplify_for, name) if name in (*_DTYPES, *_IMPLIED) else None,
        to_numcodecs=partial(_build, name),
        description=v2.description,
        **more,
    )


def _declare(typestr: str) -> Declaration:
    return resolve(data_type_of(typestr), DataTypeDefinition, _NUMPY_TYPES)


def _cast_to(key: str, codec: Any, chunk: Chunk) -> Chunk:
    """The chunk in the dtype that a setting names. Without that setting, it keeps its data type."""
    if not hasattr(codec, key):
        return Chunk(chunk.shape)
    typestr = getattr(codec, key)
    return Chunk(chunk.shape, _declare(typestr) if typestr else chunk.data_type)


def _same_data_type(_: Any, chunk: Chunk) -> Chunk:
    return Chunk(chunk.shape, chunk.data_type)


def _packed(_: Any, chunk: Chunk) -> Chunk:
    shape: Any = chunk.shape
    known = shape is not None and all(type(n) is int and n < 2**64 for n in shape)
    return Chunk((1 + (math.prod(shape) + 7) // 8 if known else None,), _declare("|u1"))


_filter = partial(_codec, ArrayArrayCodecDefinition)
_NUMBERS = ("integer", "float", "time")

CODECS = [
    _filter("delta", encodes=partial(_cast_to, "astype")),
    _filter("fixedscaleoffset", encodes=partial(_cast_to, "astype"), lossless=False),
    _filter("quantize", encodes=_same_data_type, lossless=False),
    _filter("astype", encodes=partial(_cast_to, "encode_dtype"), lossless=False),
    _filter("bitround", encodes=lambda _, chunk: chunk, lossless=False, takes=("float",)),
    _filter("packbits", encodes=_packed, takes=("bool",)),
    *(_codec(ArrayBytesCodecDefinition, name, takes=_NUMBERS) for name in ("pcodec", "zfpy")),
    *(
        _codec(BytesBytesCodecDefinition, name)
        for name in ("blosc", "bz2", "gzip", "lz4", "lzma", "zlib", "zstd")
    ),
    *(
        _codec(BytesBytesCodecDefinition, name, size="static")
        for name in ("adler32", "crc32", "crc32c", "fletcher32", "jenkins_lookup3", "shuffle")
    ),
]
