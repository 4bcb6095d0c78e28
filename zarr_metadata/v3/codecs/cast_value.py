"""The `cast_value` codec: the same numbers in another data type."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from zarr_metadata import limits
from zarr_metadata.definition.bridge.components import Components
from zarr_metadata.definition.bridge.configuration import Configuration, Omittable
from zarr_metadata.definition.data_type import fact, fill_problems
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.keywords import JSONSchema, having, when
from zarr_metadata.definition.rules import Problems
from zarr_metadata.json_values.views import UNSET, copied, text_of
from zarr_metadata.numbers import Integer, Number, Rounding
from zarr_metadata.problems import ValidationProblem, expected, past_limit, under
from zarr_metadata.v3 import specs
from zarr_metadata.v3.chunks import Chunk
from zarr_metadata.v3.kinds import ArrayArrayCodecDefinition, DataType, DataTypeDefinition, Declared
from zarr_metadata.v3.syntax import any_of
from zarr_metadata.wording import show

_REAL = ("integer", "float")

Pairs = tuple[Annotated[tuple[Any, ...], Field(min_length=2, max_length=2)], ...]


class ScalarMap(Configuration):
    encode: Pairs = ()
    decode: Pairs = ()


class CastValue(Configuration):
    data_type: DataType
    rounding: Rounding = "nearest-even"
    out_of_range: Omittable[Literal["clamp", "wrap"]] = None
    scalar_map: ScalarMap = Field(default_factory=ScalarMap)

    if TYPE_CHECKING:

        def __init__(
            self,
            *,
            data_type: Declared,
            rounding: Rounding = ...,
            out_of_range: Literal["clamp", "wrap"] = ...,
            scalar_map: ScalarMap = ...,
        ) -> None: ...


def _target_is_real(codec: CastValue) -> Problems:
    if fact(codec.data_type, "family") not in (*_REAL, None):
        yield expected(
            ("data_type",), "codec_data_type", "an integer or float type", codec.data_type.name
        )


def _wraps_integers(codec: CastValue) -> Problems:
    if codec.out_of_range == "wrap" and fact(codec.data_type, "family") == "float":
        yield expected(
            ("out_of_range",), "not_allowed", '"clamp", since only integers wrap', "wrap"
        )


def _map_is_modest(codec: CastValue) -> Problems:
    if len(codec.scalar_map.encode) + len(codec.scalar_map.decode) > limits.SCALAR_PAIRS:
        yield past_limit(("scalar_map",), "too_long", f"{limits.SCALAR_PAIRS:,} pairs")


def _map_fits(codec: CastValue, chunk: Chunk) -> Iterator[ValidationProblem]:
    types = chunk.data_type, getattr(codec, "data_type", None)
    for way, sides in ("encode", types), ("decode", types[::-1]):
        for index, pair in enumerate(getattr(codec.scalar_map, way)):
            for side in 0, 1:
                problems = fill_problems(sides[side], copied(pair[side], list))
                yield from under(("scalar_map", way, index, side), problems)


def _cast(codec: CastValue, way: str, value: Any, source: Number, target: Number) -> Any:
    """The number in the target type, or None if it has no place there."""
    for key, mapped in getattr(codec.scalar_map, way):
        if _same(source.value(key), value):
            return target.value(mapped)
    return target.cast(value, codec.rounding, codec.out_of_range)


def _same(a: Any, b: Any) -> bool:
    return bool(a == b or (a != a and b != b))  # NaN matches NaN


def _cast_fill(codec: CastValue, chunk: Chunk) -> Any:
    """The fill value that comes out: `UNSET` if unknown, None if it would not come back."""
    source, target = fact(chunk.data_type, "number"), fact(codec.data_type, "number")
    if not (source and target) or chunk.fill_value is UNSET or any(_map_fits(codec, chunk)):
        return UNSET
    fill = source.value(chunk.fill_value)
    there = _cast(codec, "encode", fill, source, target)
    back = None if there is None else _cast(codec, "decode", there, target, source)
    return target.spell(there) if back is not None and _same(back, fill) else None


def _fill_survives(codec: CastValue, chunk: Chunk) -> Problems:
    if _cast_fill(codec, chunk) is None:
        what = f"a fill value that comes back unchanged from {show(codec.data_type.name)}"
        yield expected((), "fill_lost", what, chunk.fill_value)


def _encodes(codec: CastValue, chunk: Chunk) -> Chunk:
    whole = all(hasattr(codec, key) for key in CastValue.__pydantic_fields__)
    fill = _cast_fill(codec, chunk) if whole else None
    return Chunk(chunk.shape, getattr(codec, "data_type", None), UNSET if fill is None else fill)


def _is_lossless(codec: CastValue, chunk: Chunk) -> bool:
    source, target = fact(chunk.data_type, "number"), fact(codec.data_type, "number")
    if not (source and target):
        return True
    wraps = (
        codec.out_of_range == "wrap" and isinstance(target, Integer) and source.bits == target.bits
    )
    return (source == target or wraps) and codec.scalar_map == ScalarMap()


def _without_empty_maps(settings: dict[str, Any], _: CastValue) -> dict[str, Any]:
    maps = {way: pairs for way, pairs in settings.get("scalar_map", {}).items() if pairs}
    return settings | {"scalar_map": maps} if maps else settings


def _in_data_types(settings: dict[str, Any], codec: CastValue, chunk: Chunk) -> dict[str, Any]:
    """Each map with its scalars in their simplest spelling, sorted, and each key once."""
    types = chunk.data_type, codec.data_type
    maps = {}
    for way, pairs in settings.get("scalar_map", {}).items():
        sides = types if way == "encode" else types[::-1]
        spelled = [list(map(_spell, sides, pair)) for pair in pairs]
        first = {text_of(pair[0]): pair for pair in reversed(spelled)}
        keys = [pair[0] for pair in first.values()]
        # Two spellings of zero or of NaN match the same values, so then the order matters.
        overlap = keys.count(0) > 1 or any(str(key).startswith("0x") for key in keys)
        maps[way] = spelled if overlap else [first[key] for key in sorted(first)]
    return settings | {"scalar_map": maps} if maps else settings


def _spell(data_type: Declaration | None, value: Any) -> Any:
    number = fact(data_type, "number")
    return number.spell(value) if number else value


def _schema(components: Components) -> JSONSchema:
    types = components.context.definitions(DataTypeDefinition)
    floats = any_of(d for d in types if d.family == "float")
    return {
        "properties": {
            "data_type": {"not": any_of(d for d in types if d.family not in (*_REAL, None))}
        },
        **when(having(data_type=floats), out_of_range={"const": "clamp"}),
    }


CAST_VALUE = ArrayArrayCodecDefinition(
    name="cast_value",
    configuration=CastValue,
    rules=[_target_is_real, _wraps_integers, _map_is_modest],
    simplify=_without_empty_maps,
    simplify_for=_in_data_types,
    lossless=_is_lossless,
    takes=("integer", "float"),
    chunk_rules=[_map_fits, _fill_survives],
    encodes=_encodes,
    schema=_schema,
    description=f"Converts each value to another data type. {specs.registry('codecs/cast_value')}",
)
