"""The `packbits` codec."""

from typing import Any, Literal

from zarr_metadata.definition.bridge.configuration import Configuration, Natural
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.rules import Problems
from zarr_metadata.problems import expected
from zarr_metadata.v3 import specs
from zarr_metadata.v3.chunks import Chunk
from zarr_metadata.v3.kinds import ArrayBytesCodecDefinition
from zarr_metadata.wording import show


class PackBits(Configuration):
    padding_encoding: Literal["first_byte", "last_byte", "none"] = "none"
    first_bit: Natural | None = None
    last_bit: Natural | None = None


def _top_bit(chunk: Chunk) -> int | None:
    if fact(chunk.data_type, "family") == "bool":
        return 0
    number = fact(chunk.data_type, "number")
    return None if number is None else int(number.bits) - 1


def _in_order(codec: PackBits) -> Problems:
    if codec.last_bit is not None and codec.last_bit < (codec.first_bit or 0):
        what = f"at least first_bit, {show(codec.first_bit)}"
        yield expected(("last_bit",), "out_of_range", what, codec.last_bit)


def _within_type(codec: PackBits, chunk: Chunk) -> Problems:
    top = _top_bit(chunk)
    for key in "first_bit", "last_bit":
        if top is not None and (bit := getattr(codec, key, None) or 0) > top:
            yield expected((key,), "out_of_range", f"at most {top}, the data type's top bit", bit)


def _without(settings: dict[str, Any], key: str, default: int | None) -> dict[str, Any]:
    return {k: v for k, v in settings.items() if (k, v) != (key, default)}


PACKBITS = ArrayBytesCodecDefinition(
    name="packbits",
    configuration=PackBits,
    rules=[_in_order],
    simplify=lambda settings, _: _without(settings, "first_bit", 0),
    simplify_for=lambda settings, _, chunk: _without(settings, "last_bit", _top_bit(chunk)),
    size="static",
    lossless=lambda codec, chunk: not codec.first_bit and codec.last_bit in (None, _top_bit(chunk)),
    takes=("bool", "integer", "float", "complex", "time"),
    chunk_rules=[_within_type],
    description=f"Packs elements without padding. {specs.registry('codecs/packbits')}",
)
