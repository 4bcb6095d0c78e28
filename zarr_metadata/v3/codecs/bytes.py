"""The `bytes` codec: each element as it lies in memory."""

from typing import Any, Literal

from zarr_metadata.definition.bridge.configuration import Configuration, Omittable
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.rules import Problems
from zarr_metadata.problems import missing
from zarr_metadata.v3 import specs
from zarr_metadata.v3.chunks import Chunk
from zarr_metadata.v3.kinds import ArrayBytesCodecDefinition, needs_byte_order
from zarr_metadata.v3.pipeline import wrong_data_type
from zarr_metadata.wording import show


class Bytes(Configuration):
    endian: Omittable[Literal["little", "big"]] = None


def _fits(codec: Bytes, chunk: Chunk) -> Problems:
    data_type: Any = chunk.data_type
    if fact(data_type, "item_size") == "variable":
        return [wrong_data_type("data of a fixed size for bytes", chunk)]
    if codec.endian is None and needs_byte_order(data_type):
        return [missing(("endian",), f", since {show(data_type.name)} has a byte order")]
    return ()


def _without_idle_endian(settings: dict[str, Any], _: Bytes, chunk: Chunk) -> dict[str, Any]:
    return {} if fact(chunk.data_type, "item_size") == 1 else settings


BYTES = ArrayBytesCodecDefinition(
    name="bytes",
    configuration=Bytes,
    size="static",
    chunk_rules=[_fits],
    simplify_for=_without_idle_endian,
    description=f"Writes each element's bytes. {specs.core('codecs/bytes')}",
)
