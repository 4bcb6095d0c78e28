"""The two chunk key encodings."""

from typing import Literal

from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.v3 import specs
from zarr_metadata.v3.kinds import ChunkKeyEncodingDefinition


class DefaultKeys(Configuration):
    separator: Literal["/", "."] = "/"


class V2Keys(Configuration):
    separator: Literal["/", "."] = "."


KEY_ENCODINGS = [
    ChunkKeyEncodingDefinition(
        name=name,
        configuration=configuration,
        description=f"Keys such as {sample}. {specs.core(f'chunk-key-encodings/{name}')}",
    )
    for name, configuration, sample in [("default", DefaultKeys, "c/1/2"), ("v2", V2Keys, "1.2")]
]
