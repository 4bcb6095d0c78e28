"""The codecs for elements of any length."""

from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.v3 import specs
from zarr_metadata.v3.kinds import ArrayBytesCodecDefinition


class VLenUtf8(Configuration):
    """It has no settings."""


class VLenBytes(Configuration):
    """It has no settings."""


VLEN_UTF8 = ArrayBytesCodecDefinition(
    name="vlen-utf8",
    configuration=VLenUtf8,
    takes=("string",),
    description=f"Writes strings, each after its length. {specs.registry('codecs/vlen-utf8')}",
)
VLEN_BYTES = ArrayBytesCodecDefinition(
    name="vlen-bytes",
    configuration=VLenBytes,
    takes=("bytes",),
    description=f"Writes byte strings, each after its length. {specs.registry('codecs/vlen-bytes')}",
)
