"""Encodes chunks as the specs say, with NumPy and numcodecs, and with no implementation's help."""

import struct

import numcodecs
import numpy as np
from numcodecs.compat import ensure_bytes

_SHUFFLES = {"noshuffle": 0, "shuffle": 1, "bitshuffle": 2}


def encode_v2(chunk: np.ndarray, document: dict) -> bytes:
    data = chunk.ravel(document["order"])
    for codec in (*(document["filters"] or ()), *filter(None, [document["compressor"]])):
        if codec["id"] in ("json2", "msgpack2", "zfpy"):  # these store the shape too
            data = np.asarray(chunk, order=document["order"])
        data = _numcodecs(codec, data)
    return ensure_bytes(data)


def encode_v3(data, codecs: list) -> bytes:
    for codec in codecs:
        name = codec if isinstance(codec, str) else codec["name"]
        data = _encode(name, {} if isinstance(codec, str) else codec.get("configuration", {}), data)
    return ensure_bytes(data)


def _encode(name: str, settings: dict, data):
    match name:
        case "transpose":
            return data.transpose(settings["order"])
        case "reshape":
            return data.reshape(settings["shape"])
        case "scale_offset":
            scaled = (data - settings.get("offset", 0)) * settings.get("scale", 1)
            return np.asarray(scaled, data.dtype)
        case "cast_value":
            return data.astype(settings["data_type"])
        case "bitround" | "numcodecs.bitround":
            return data  # the values have no more bits than are kept
        case "bytes":
            order = ">" if settings.get("endian") == "big" else "<"
            if data.dtype.name == "bfloat16":
                data = data.view(np.uint16)
            is_ordered = data.dtype.itemsize > 1
            return (data.astype(data.dtype.newbyteorder(order)) if is_ordered else data).tobytes()
        case "packbits":
            return np.packbits(data.ravel(), bitorder="little").tobytes()
        case "sharding_indexed":
            return _shard(data, settings)
        case "blosc":
            shuffle = _SHUFFLES[settings["shuffle"]]
            return _numcodecs({"id": name, "typesize": 1, **settings, "shuffle": shuffle}, data)
    codec = {"id": name.removeprefix("numcodecs."), **settings}
    if codec["id"] in ("delta", "fixedscaleoffset", "quantize", "astype"):
        return _numcodecs(codec, data.ravel()).reshape(data.shape)
    if codec["id"] in ("vlen-utf8", "vlen-bytes", "packbits", "pcodec"):
        data = data.ravel()
    encoded = _numcodecs(codec, np.ascontiguousarray(data) if codec["id"] == "zfpy" else data)
    return encoded if codec["id"] == "packbits" else ensure_bytes(encoded)


def _numcodecs(codec: dict, data):
    if codec["id"] == "blosc" and codec.get("cname") == "snappy":
        return _snappy(ensure_bytes(data))
    return numcodecs.get_codec(codec).encode(data)


def _snappy(data: bytes) -> bytes:
    """A blosc frame of one block, which is one literal of snappy. numcodecs cannot write snappy."""
    size, length = len(data), b""
    while size >= 128:
        length, size = length + bytes([size & 127 | 128]), size >> 7
    block = length + bytes([size, 61 << 2]) + struct.pack("<H", len(data) - 1) + data
    flags = 2 << 5 | 16  # snappy, and blocks are not split
    sizes = len(data), len(data), 24 + len(block), 20, len(block)
    return struct.pack("<4B5I", 2, 1, flags, 1, *sizes) + block


def _shard(data: np.ndarray, settings: dict) -> bytes:
    inner = settings["chunk_shape"]
    grid = [length // step for length, step in zip(data.shape, inner, strict=True)]
    index = np.zeros((*grid, 2), np.uint64)
    is_first = settings.get("index_location") == "start"
    start = len(encode_v3(index, settings["index_codecs"])) if is_first else 0
    body = b""
    for at in np.ndindex(*grid):
        region = [slice(i * step, (i + 1) * step) for i, step in zip(at, inner, strict=True)]
        encoded = encode_v3(data[*region, ...], settings["codecs"])
        index[at] = start + len(body), len(encoded)
        body += encoded
    table = encode_v3(index, settings["index_codecs"])
    return table + body if is_first else body + table
