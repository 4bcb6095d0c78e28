"""The two chunk key encodings."""

from typing import Literal

from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.v3 import specs
from zarr_metadata.v3.kinds import ChunkKeyEncodingDefinition


class DefaultKeys(Configuration):
    separator: Literal["/", "."] = "/"


class V2Keys(Configuration):
    separator: Literal["/", "."] = "."


KEY_ENCODINGS: list[ChunkKeyEncodingDefinition] = [
    ChunkKeyEncodingDefinition(
        name="default",
        configuration=DefaultKeys,
        chunk_key=lambda keys, index: keys.separator.join(["c", *map(str, index)]),
        description=f"Keys such as c/1/2. {specs.core('chunk-key-encodings/default')}",
    ),
    ChunkKeyEncodingDefinition(
        name="v2",
        configuration=V2Keys,
        chunk_key=lambda keys, index: keys.separator.join(map(str, index)) or "0",
        description=f"Keys such as 1.2. {specs.core('chunk-key-encodings/v2')}",
    ),
]
