"""The `n5_default` codec: N5's blocks as chunks."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.keywords import having
from zarr_metadata.definition.rules import Problems
from zarr_metadata.problems import expected
from zarr_metadata.v3 import specs
from zarr_metadata.v3.chunks import Stage
from zarr_metadata.v3.kinds import ArrayBytesCodecDefinition, Codecs, Declared


class N5Default(Configuration):
    codecs: Codecs

    if TYPE_CHECKING:

        def __init__(self, *, codecs: Sequence[Declared]) -> None: ...


def _is_n5_chain(codec: N5Default, stages: Mapping[str, tuple[Stage, ...]]) -> Problems:
    names = [inner.name for inner in codec.codecs]
    if names[:2] != ["transpose", "bytes"] or len(names) > 3:
        yield expected(
            ("codecs",), "n5_chain", "transpose, bytes and at most one more codec", names
        )
    for index, (inner, chunk, _) in enumerate(stages["codecs"][:2]):
        at = "codecs", index, "configuration"
        order = getattr(inner.parsed, "order", ()) if inner.name == "transpose" else ()
        if list(order) != sorted(order, reverse=True):
            yield expected((*at, "order"), "n5_chain", "the dimensions in reverse", order)
        is_little = inner.name == "bytes" and getattr(inner.parsed, "endian", None) == "little"
        if is_little and chunk and fact(chunk.data_type, "item_size") not in (1, None):
            yield expected((*at, "endian"), "n5_chain", '"big", as N5 is', "little")


def _contains(name: str) -> dict[str, object]:
    return {"contains": {"anyOf": [{"const": name}, having(name={"const": name})]}}


N5_DEFAULT = ArrayBytesCodecDefinition(
    name="n5_default",
    configuration=N5Default,
    size="static",  # unless it holds a compressor
    pipelines={"codecs": lambda _, chunk: chunk},
    pipeline_rules=[_is_n5_chain],
    schema={
        "properties": {
            "codecs": {
                "maxItems": 3,
                "if": _contains("transpose"),
                "then": _contains("bytes"),
                "else": False,
            }
        }
    },
    description=f"Reads N5 blocks. {specs.registry('codecs/n5_default')}",
)
