"""The `conditional` codec: codecs that each chunk may skip."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from zarr_metadata.definition.bridge.components import Components
from zarr_metadata.definition.bridge.configuration import Configuration, Omittable
from zarr_metadata.definition.keywords import JSONSchema
from zarr_metadata.definition.rules import Problems
from zarr_metadata.problems import expected
from zarr_metadata.v3 import specs
from zarr_metadata.v3.kinds import BytesBytesCodecDefinition, CodecDefinition, Codecs, Declared
from zarr_metadata.v3.syntax import any_of


class Conditional(Configuration):
    codecs: Codecs
    header_bits: Omittable[Annotated[int, Field(ge=0, multiple_of=8)]] = None

    if TYPE_CHECKING:

        def __init__(self, *, codecs: Sequence[Declared], header_bits: int = ...) -> None: ...


def _a_bit_each(codec: Conditional) -> Problems:
    if codec.header_bits is not None and codec.header_bits < len(codec.codecs):
        what = f"at least {len(codec.codecs)}, a bit for each codec"
        yield expected(("header_bits",), "out_of_range", what, codec.header_bits)


def _without_default_header(settings: dict[str, Any], codec: Conditional) -> dict[str, Any]:
    is_default = codec.header_bits == (len(codec.codecs) + 7) // 8 * 8
    return {"codecs": settings["codecs"]} if is_default else settings


def _schema(components: Components) -> JSONSchema:
    codecs = components.context.definitions(CodecDefinition)
    others = any_of(d for d in codecs if not isinstance(d, BytesBytesCodecDefinition))
    return {"properties": {"codecs": {"not": {"contains": others}}}}


CONDITIONAL = BytesBytesCodecDefinition(
    name="conditional",
    configuration=Conditional,
    rules=[_a_bit_each],
    simplify=_without_default_header,
    pipelines={"codecs": lambda _codec, _chunk: None},
    schema=_schema,
    description=f"Applies codecs chunk by chunk. {specs.registry('codecs/conditional')}",
)
