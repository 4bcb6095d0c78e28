"""The `scale_offset` codec: `(x - offset) * scale`, in the arithmetic of the data type."""

import operator
from fractions import Fraction
from typing import Any

from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.definition.data_type import fact, fill_problems
from zarr_metadata.definition.rules import Problems
from zarr_metadata.json_values.views import UNSET, copied, text_of
from zarr_metadata.numbers import Number, is_finite
from zarr_metadata.problems import ValidationProblem, expected, under
from zarr_metadata.v3 import specs
from zarr_metadata.v3.chunks import Chunk
from zarr_metadata.v3.kinds import ArrayArrayCodecDefinition

_IDENTITY = {"offset": 0, "scale": 1}
_NOT_FINITE = ["NaN", "Infinity", "-Infinity"]


class ScaleOffset(Configuration):
    offset: Any = 0
    scale: Any = 1


def _scalar_problems(codec: ScaleOffset, chunk: Chunk, key: str) -> list[ValidationProblem]:
    value = getattr(codec, key)
    number = fact(chunk.data_type, "number")
    # Without a number there is nothing to fit: a type of the user's own may not spell zero as 0.
    problems = fill_problems(chunk.data_type, copied(value, list)) if number else []
    if not problems and (value in _NOT_FINITE or (number and not is_finite(number.value(value)))):
        problems = [expected((), "out_of_range", "a finite number", value)]
    return [*under((key,), problems)]


def _offset_fits(codec: ScaleOffset, chunk: Chunk) -> Problems:
    return _scalar_problems(codec, chunk, "offset")


def _scale_fits(codec: ScaleOffset, chunk: Chunk) -> Problems:
    problems, number = _scalar_problems(codec, chunk, "scale"), fact(chunk.data_type, "number")
    if not problems and (codec.scale == 0 or (number and number.value(codec.scale) == 0)):
        return [expected(("scale",), "zero_scale", "a scale that is not zero", codec.scale)]
    return problems


def _scaled(codec: ScaleOffset, number: Number, fill: Any) -> Any:
    """The fill value that comes out, or `UNSET` if a step leaves the data type's range."""
    value: Any = number.value(fill)
    for key, step in ("offset", operator.sub), ("scale", operator.mul):
        if (spelled := getattr(codec, key)) != _IDENTITY[key]:
            operands = value, number.value(spelled)
            exact = all(map(is_finite, operands))
            value = number.cast(step(*(map(Fraction, operands) if exact else operands)))
            if value is None:
                return UNSET
    return number.spell(value)


def _fill_fits(codec: ScaleOffset, chunk: Chunk) -> Problems:
    number = fact(chunk.data_type, "number")
    if (
        not number
        or chunk.fill_value is UNSET
        or _offset_fits(codec, chunk)
        or _scale_fits(codec, chunk)
    ):
        return
    if _scaled(codec, number, chunk.fill_value) is UNSET:
        what = "a fill value that stays in the data type's range through scale_offset"
        yield expected((), "fill_lost", what, chunk.fill_value)


def _encodes(codec: ScaleOffset, chunk: Chunk) -> Chunk:
    number = fact(chunk.data_type, "number")
    known = (
        number and chunk.fill_value is not UNSET and all(hasattr(codec, key) for key in _IDENTITY)
    )
    return chunk._replace(fill_value=_scaled(codec, number, chunk.fill_value) if known else UNSET)


def _in_data_type(settings: dict[str, Any], _: ScaleOffset, chunk: Chunk) -> dict[str, Any]:
    number = fact(chunk.data_type, "number")
    if number is None:
        return settings
    spelled = {key: number.spell(value) for key, value in settings.items()}
    return {k: v for k, v in spelled.items() if v != _IDENTITY[k] or text_of(v) == "-0.0"}


SCALE_OFFSET = ArrayArrayCodecDefinition(
    name="scale_offset",
    configuration=ScaleOffset,
    simplify_for=_in_data_type,
    lossless=lambda codec, _: (codec.offset, codec.scale) == (0, 1),
    takes=("integer", "float"),
    chunk_rules=[_offset_fits, _scale_fits, _fill_fits],
    encodes=_encodes,
    schema={
        "properties": {
            "offset": {"not": {"enum": _NOT_FINITE}},
            "scale": {"not": {"enum": [0, *_NOT_FINITE]}},
        }
    },
    description=f"Subtracts an offset, then scales. {specs.registry('codecs/scale_offset')}",
)
