"""The `bitround` codec."""

from zarr_metadata.definition.bridge.configuration import Configuration, Natural
from zarr_metadata.v3 import specs
from zarr_metadata.v3.kinds import ArrayArrayCodecDefinition


class BitRound(Configuration):
    keepbits: Natural  # the README says 1 or more, but 0 is well defined and is written


BITROUND = ArrayArrayCodecDefinition(
    name="bitround",
    configuration=BitRound,
    lossless=lambda codec, _: codec.keepbits >= 64,
    takes=("integer", "float", "complex", "time", "record"),
    encodes=lambda _, chunk: chunk,
    description=f"Rounds away low bits. {specs.registry('codecs/bitround')}",
)
