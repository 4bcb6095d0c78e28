"""The `zfp` codec."""

from typing import Literal

from zarr_metadata.definition.bridge.configuration import Configuration, Natural, Omittable
from zarr_metadata.definition.keywords import first_of, having
from zarr_metadata.definition.rules import Problems
from zarr_metadata.problems import expected, missing, unknown_key
from zarr_metadata.v3 import specs
from zarr_metadata.v3.chunks import Chunk
from zarr_metadata.v3.kinds import ArrayBytesCodecDefinition

_MODES = {
    "reversible": [],
    "expert": ["minbits", "maxbits", "maxprec", "minexp"],
    "fixed_accuracy": ["tolerance"],
    "fixed_rate": ["rate"],
    "fixed_precision": ["precision"],
}
_SETTINGS = [key for keys in _MODES.values() for key in keys]


class Zfp(Configuration):
    mode: Literal["reversible", "expert", "fixed_accuracy", "fixed_rate", "fixed_precision"]
    minbits: Omittable[Natural] = None
    maxbits: Omittable[Natural] = None
    maxprec: Omittable[Natural] = None
    minexp: Omittable[int] = None
    tolerance: Omittable[float] = None
    rate: Omittable[float] = None
    precision: Omittable[Natural] = None


def _settings_of_mode(codec: Zfp) -> Problems:
    wanted = _MODES[codec.mode]
    for key in filter(lambda key: hasattr(codec, key), _SETTINGS):
        value = getattr(codec, key)
        if value is None and key in wanted:
            yield missing((key,), f", since the mode is {codec.mode}")
        elif value is not None and key not in wanted:
            yield unknown_key((key,), value, ["mode", *wanted])


def _rank(codec: Zfp, chunk: Chunk) -> Problems:
    if chunk.shape is not None and len(chunk.shape) > 4:
        yield expected(
            (), "wrong_rank", "a chunk of at most 4 dimensions for zfp", len(chunk.shape)
        )


ZFP = ArrayBytesCodecDefinition(
    name="zfp",
    configuration=Zfp,
    rules=[_settings_of_mode],
    takes=("bool", "integer", "float", "time"),
    chunk_rules=[_rank],
    lossless=lambda codec, _: codec.mode == "reversible",
    schema=first_of(
        {
            "if": having(mode={"const": mode}),
            "then": {"required": keys, "propertyNames": {"enum": ["mode", *keys]}},
        }
        for mode, keys in _MODES.items()
    ),
    description=f"Compresses arrays of numbers. {specs.registry('codecs/zfp')}",
)
