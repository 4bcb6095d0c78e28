"""Kinds of fill value that data types of both formats have.

Each function returns the arguments of a `TypeDefinition` that describe the fill value.
"""

import base64
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from zarr_metadata.definition.bridge.configuration import Matching
from zarr_metadata.definition.rules import Problems
from zarr_metadata.numbers import INT64, Float, Integer
from zarr_metadata.problems import ValidationProblem, expected
from zarr_metadata.wording import count

Arguments = dict[str, Any]

Base64 = Annotated[
    str,
    Matching("([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?", "padded Base64 text"),
]
TimeUnit = Literal[
    "Y", "M", "W", "D", "h", "m", "s", "ms", "us", "μs", "ns", "ps", "fs", "as", "generic"
]


def integer(number: Integer) -> Arguments:
    return {"fill_value": Annotated[int, Field(ge=number.lowest, le=number.highest)]}


def real(number: Float, *, in_hex: bool) -> Arguments:
    """A number, a word such as `"NaN"`, or with `in_hex` the bit pattern."""
    spellings, words = list(number.words), [f'"{word}"' for word in number.words]
    if in_hex:
        digits = (number.bits + 7) // 8 * 2
        spellings.append(f"0x[0-9a-fA-F]{{{digits}}}")
        words.append(f'"0x" and {digits} hex digits')
    text = Annotated[str, Matching("|".join(spellings), " or ".join(["a number", *words]))]
    return {
        "fill_value": float | int | text,  # `float` alone refuses integers past a double's range
        "canonical_fill": lambda _, fill: number.spell(fill),
    }


def pair(number: Float, *, in_hex: bool) -> Arguments:
    """The two parts of a complex number."""
    part = real(number, in_hex=in_hex)["fill_value"]
    return {
        "fill_value": Annotated[tuple[part, ...], Field(min_length=2, max_length=2)],  # type: ignore[valid-type]
        "canonical_fill": lambda _, fill: [number.spell(part) for part in fill],
    }


def time() -> Arguments:
    return {
        "fill_value": integer(INT64)["fill_value"] | Literal["NaT"],
        "canonical_fill": lambda _, fill: "NaT" if fill == INT64.lowest else fill,
    }


def text(capacity: Callable[[Any], int]) -> Arguments:
    """A string of at most so many code points, which NULs pad."""

    def fits(configuration: Any, fill: str) -> Problems:
        if len(fill) > (most := capacity(configuration)):
            yield expected((), "fill_size", f"at most {count(most, 'character')}", fill)

    return {
        "fill_value": str,
        "fill_rules": [fits],
        "canonical_fill": lambda _, fill: fill.rstrip("\0"),
    }


def binary(size: Callable[[Any], int | None], *, padded: bool = False) -> Arguments:
    """So many bytes in Base64. Where NULs pad the value, there may be fewer."""

    def fits(configuration: Any, fill: str) -> Problems:
        wanted, found = size(configuration), len(base64.b64decode(fill))
        if wanted is not None and (found > wanted if padded else found != wanted):
            what = ("at most " if padded else "") + count(min(wanted, 10**40), "byte")
            message = f"expected {what} in Base64, found {found:,}"
            yield ValidationProblem((), message, code="fill_size", input=fill)

    def simplest(configuration: Any, fill: str) -> str:
        return to_base64(base64.b64decode(fill).rstrip(b"\0" if padded else b""))

    return {"fill_value": Base64, "fill_rules": [fits], "canonical_fill": simplest}


def to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
