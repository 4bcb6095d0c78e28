"""The v2 dtypes: NumPy's typestrs, and lists of fields."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from zarr_metadata.definition import fills
from zarr_metadata.definition.bridge.configuration import (
    Bounded,
    Configuration,
    Natural,
    two_or_three,
)
from zarr_metadata.definition.bridge.slots import ReadAs
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.rules import Problems
from zarr_metadata.numbers import FLOAT16, FLOAT32, FLOAT64, Integer, product
from zarr_metadata.problems import Loc, expected, wrong_type
from zarr_metadata.v2.kinds import RECORD, ZarrV2DataTypeDefinition

DType = Annotated[Declaration, ReadAs(ZarrV2DataTypeDefinition)]


class Typestr(Configuration):
    """The parts of a typestr."""

    order: Literal["<", ">", "|"]
    size: Natural = 0
    scale: Annotated[int, Field(ge=1, lt=2**31)] = 1
    unit: fills.TimeUnit = "generic"


def _define(code: str, size: Any, *, ordered: bool = True, **more: Any) -> ZarrV2DataTypeDefinition:
    """The typestrs with a code such as `i4`. In it, `*` stands for a size and `[*]` for a unit."""
    rest = code.replace("[*]", r"\[(?P<scale>[0-9]+)?(?P<unit>[A-Za-zμ]+)\]").replace(
        "*", "(?P<size>[0-9]+)"
    )

    def canonical_name(parts: Typestr) -> str:
        unit = f"[{'' if parts.scale == 1 else parts.scale}{parts.unit.replace('μ', 'u')}]"
        return (parts.order if ordered else "|") + code.replace("[*]", unit).replace(
            "*", str(parts.size)
        )

    return ZarrV2DataTypeDefinition(
        name=code,
        pattern=f"(?P<order>[<>{'' if ordered else '|'}]){rest}",
        configuration=Typestr,
        canonical_name=canonical_name,
        item_size=size,
        **more,
    )


def _whole(number: Integer) -> dict[str, Any]:
    """An integer, which published data often spells as a float."""

    def is_whole(_: Typestr, fill: float) -> Problems:
        if fill != int(fill):
            yield wrong_type((), "a whole number", fill)
        elif fill < number.lowest:  # an integer just below it passes as the float that it rounds to
            yield expected((), "out_of_range", f"at least {number.lowest}", fill)

    as_float = Annotated[float, Field(ge=number.lowest, lt=number.highest + 1)]
    return {
        "fill_value": fills.integer(number)["fill_value"] | as_float,
        "fill_rules": [is_whole],
        "canonical_fill": lambda _, fill: int(fill),
    }


def _is_finite(_: Any, fill: Any, loc: Loc = ()) -> Problems:
    if isinstance(fill, float) and not math.isfinite(fill):
        yield expected(loc, "bad_spelling", "a fill value that JSON can spell", fill)
    elif type(fill) in (dict, list):
        for key, item in fill.items() if type(fill) is dict else enumerate(fill):
            yield from _is_finite(_, item, (*loc, key))


# `[name, dtype]`, or `[name, dtype, shape]`.
_FIELD = two_or_three(str, DType, Bounded[Annotated[int, Field(ge=0, lt=2**63)]])

Fields = Sequence[tuple[Any, ...]]


def _names_differ(fields: Fields) -> Problems:
    seen = set()
    for index, (name, *_) in enumerate(fields):
        if name and name in seen:  # NumPy writes padding as fields without a name
            yield expected((index, 0), "duplicate_field", "a name not used yet", name)
        seen.add(name)


def _record_size(fields: Fields) -> int | None:
    sizes = [
        (fact(dtype, "item_size"), *(shape[0] if shape else ())) for _, dtype, *shape in fields
    ]
    return sum(map(product, sizes)) if all(type(size[0]) is int for size in sizes) else None


OBJECT = _define("O", "variable", ordered=False, fill_rules=[_is_finite])

_FLOATS = {2: FLOAT16, 4: FLOAT32, 8: FLOAT64}

DATA_TYPES = [
    *(_define(f"f{n}", n, **fills.real(_FLOATS[n], in_hex=False)) for n in _FLOATS),
    *(
        _define(f"{kind}{n}", n, ordered=n > 1, **_whole(Integer(8 * n, kind == "i")))
        for kind in "iu"
        for n in (1, 2, 4, 8)
    ),
    *(_define(f"c{n}", n, **fills.pair(_FLOATS[n // 2], in_hex=False)) for n in (8, 16)),
    _define(
        "b1",
        1,
        ordered=False,
        fill_value=bool | Annotated[int, Field(ge=0, le=1)],
        canonical_fill=lambda _, fill: bool(fill),
    ),
    *(_define(f"{kind}8[*]", 8, **fills.time()) for kind in "Mm"),
    _define("U*", lambda t: 4 * t.size, **fills.text(lambda t: t.size)),
    _define("S*", lambda t: t.size, ordered=False, **fills.binary(lambda t: t.size, padded=True)),
    _define("V*", lambda t: t.size, ordered=False, **fills.binary(lambda t: t.size)),
    OBJECT,
    ZarrV2DataTypeDefinition(
        name=RECORD,
        configuration=tuple[Annotated[Any, _FIELD], ...],
        rules=[_names_differ],
        simplify=lambda fields, _: [field[:2] if field[2:] == [[]] else field for field in fields],
        item_size=_record_size,
        **fills.binary(_record_size),
    ),
]
