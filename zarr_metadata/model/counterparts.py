"""The codecs that both formats have, each with a configuration class in either format."""

from collections.abc import Iterable
from typing import Any

from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.model.conversion.codecs import BLOSC_SHUFFLES, compressor_in_v3
from zarr_metadata.v2.typestrs import item_size
from zarr_metadata.v3.codecs import bitround, compressors, vlen

# The v3 classes. In v2 each has the same name.
_IN_BOTH = (
    bitround.BitRound,
    compressors.Blosc,
    compressors.Crc32c,
    compressors.Gzip,
    compressors.Zstd,
    vlen.VLenBytes,
    vlen.VLenUtf8,
)
_LARGEST_INT32 = 2**31 - 1


def counterpart(codec: Declaration, wanted: type[Configuration], size: int) -> Any:
    """A codec's settings as the other format's class for it, or None if `wanted` is not that.

    `size` is that of the items which the codec receives.
    """
    from zarr_metadata.v2 import configurations as v2  # slow to import, and a v3 read needs none

    parsed = codec.parsed
    if type(parsed) in _IN_BOTH and getattr(v2, type(parsed).__name__) is wanted:
        return wanted(**_in_v2(parsed))
    if wanted not in _IN_BOTH or not isinstance(parsed, getattr(v2, wanted.__name__)):
        return None
    if isinstance(parsed, v2.BitRound):
        return bitround.BitRound(keepbits=parsed.keepbits)
    in_v3 = compressor_in_v3(codec, size)
    is_other_codec = wanted is compressors.Crc32c and in_v3["name"] != "crc32c"
    return None if is_other_codec else wanted(**in_v3.get("configuration", {}))


def _in_v2(parsed: Configuration) -> dict[str, Any]:
    settings = dict(parsed)
    if isinstance(parsed, bitround.BitRound):
        settings["keepbits"] = min(parsed.keepbits, 52)  # a double has no more
    if isinstance(parsed, compressors.Blosc):
        settings["shuffle"] = BLOSC_SHUFFLES.index(parsed.shuffle)
        settings["blocksize"] = min(parsed.blocksize, _LARGEST_INT32)
        if not 1 <= (parsed.typesize or 0) <= _LARGEST_INT32:
            settings["typesize"] = None
    return settings


def size_after(codecs: Iterable[Declaration], size: int) -> int:
    """The size of the items that v2 codecs pass on, given that of the array's."""
    for codec in codecs:
        if codec.name != "bitround":
            keys = "encode_dtype", "astype", "dtype"
            typestrs = (getattr(codec.parsed, key, None) for key in keys)
            is_filter = codec.definition and codec.definition.home and not codec.problems
            stored = is_filter and codec.name != "vlen-array" and next(filter(None, typestrs), None)
            size = item_size(stored) if stored else 1
    return size
