"""Teach the library a codec of your own: `python examples/custom_codec.py`."""

from typing import Annotated

from pydantic import Field

from zarr_metadata import MetadataValidationError, ZarrV3ArrayMetadata
from zarr_metadata.definition import Configuration
from zarr_metadata.v3.definition import (
    CORE_AND_EXTENSIONS_CONTEXT,
    BytesBytesCodecDefinition,
    ZarrV3Context,
)


class AcmeLz4(Configuration):
    acceleration: Annotated[int, Field(ge=1)] = 1
    block_shape: tuple[int, ...] = ()


ACME_LZ4 = BytesBytesCodecDefinition(name="acme.lz4", configuration=AcmeLz4, size="dynamic")
CONTEXT = CORE_AND_EXTENSIONS_CONTEXT.union(ZarrV3Context(name="Acme", codecs=[ACME_LZ4]))

if __name__ == "__main__":
    array = ZarrV3ArrayMetadata.create(
        shape=[8], dtype="uint8", compressors=AcmeLz4(), context=CONTEXT
    )
    print(repr(array.codecs[1].parsed))
    try:
        too_slow = {"name": "acme.lz4", "configuration": {"acceleration": 0}}
        array.update(codecs=[array.codecs[0], too_slow])
    except MetadataValidationError as error:
        print(error)
