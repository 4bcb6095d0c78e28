"""The 29 codecs of numcodecs: https://numcodecs.readthedocs.io."""

from functools import partial
from typing import Any

from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.v2 import chain
from zarr_metadata.v2 import configurations as c
from zarr_metadata.v2.items import ChainRule
from zarr_metadata.v2.kinds import ZarrV2CodecDefinition

Settings = dict[str, Any]


def _build(name: str, settings: Settings) -> Any:
    if name == "pickle":
        raise ValueError("a pickle codec is never built: decoding a chunk with it can run any code")
    import numcodecs

    return numcodecs.get_codec({"id": name, **settings})


def _codec(
    name: str, chain_rule: ChainRule, configuration: Any, **more: Any
) -> ZarrV2CodecDefinition:
    return ZarrV2CodecDefinition(
        name=name,
        configuration=configuration,
        chain_rule=chain_rule,
        to_numcodecs=partial(_build, name),
        description=f"The parameters of numcodecs' {name} codec.",
        **more,
    )


def _less(settings: Settings, **implied: Any) -> Settings:
    """The settings without those that numcodecs would work out for itself."""
    return {key: value for key, value in settings.items() if implied.get(key, ...) != value}


def _same_astype(settings: Settings, codec: c.Delta | c.FixedScaleOffset) -> Settings:
    return _less(settings, astype=codec.dtype)


def _float_scalars(settings: Settings, codec: c.FixedScaleOffset) -> Settings:
    # NumPy takes 10 and 10.0 alike only when the data is floating-point.
    if codec.dtype and codec.dtype[1] == "f":
        settings |= {k: float(settings[k]) for k in ("offset", "scale") if abs(settings[k]) < 2**53}
    return _same_astype(settings, codec)


def _default_location(settings: Settings, _: Configuration) -> Settings:
    return _less(settings, location=None)


def _default_separators(settings: Settings, codec: c.Json) -> Settings:
    return _less(settings, separators=[",", ":"] if codec.indent is None else [", ", ": "])


def _derived_kwargs(settings: Settings, _: c.Zfpy) -> Settings:
    return _less(settings, compression_kwargs=settings.get("compression_kwargs"))


CODECS = [
    _codec("blosc", chain.compress, c.Blosc),
    _codec("bz2", chain.compress, c.Bz2),
    _codec("gzip", chain.compress, c.Gzip),
    _codec("lz4", chain.compress, c.Lz4),
    _codec("lzma", chain.compress, c.Lzma, rules=[c.lzma_preset, c.lzma_format]),
    _codec("pcodec", chain.pcodec, c.PCodec, rules=[c.pcodec_order]),
    _codec("zfpy", chain.zfpy, c.Zfpy, simplify=_derived_kwargs),
    _codec("zlib", chain.compress, c.Zlib),
    _codec("zstd", chain.compress, c.Zstd),
    _codec("astype", chain.as_type, c.AsType, rules=[c.astype_casts]),
    _codec("base64", chain.base64, c.Base64),
    _codec("bitround", chain.bit_round, c.BitRound),
    _codec("delta", chain.delta, c.Delta, rules=[c.delta_casts], simplify=_same_astype),
    _codec(
        "fixedscaleoffset",
        chain.fixed_scale_offset,
        c.FixedScaleOffset,
        rules=[c.scale_is_not_zero, c.scaling_casts],
        simplify=_float_scalars,
    ),
    _codec("packbits", chain.pack_bits, c.PackBits),
    _codec("quantize", chain.quantize, c.Quantize, simplify=_same_astype),
    _codec("shuffle", chain.shuffle, c.Shuffle, rules=[c.shuffle_has_size]),
    _codec("adler32", chain.checksum, c.Adler32, simplify=_default_location),
    _codec("crc32", chain.checksum, c.Crc32, simplify=_default_location),
    _codec("crc32c", chain.checksum, c.Crc32c, simplify=_default_location),
    _codec("fletcher32", chain.checksum_as_bytes, c.Fletcher32),
    _codec("jenkins_lookup3", chain.checksum_as_bytes, c.Jenkins),
    _codec(
        "categorize", chain.categorize, c.Categorize, rules=[c.labels_fit], encodes_objects=True
    ),
    _codec("json2", chain.json, c.Json, encodes_objects=True, simplify=_default_separators),
    _codec("msgpack2", chain.msgpack, c.MsgPack, encodes_objects=True),
    _codec("pickle", chain.compress, c.Pickle, encodes_objects=True),
    _codec("vlen-array", chain.vlen_array, c.VLenArray, encodes_objects=True),
    _codec("vlen-bytes", chain.vlen, c.VLenBytes, encodes_objects=True),
    _codec("vlen-utf8", chain.vlen, c.VLenUtf8, encodes_objects=True),
]
