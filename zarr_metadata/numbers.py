"""The arithmetic of integer and floating-point types, exact for every width."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

Rounding: TypeAlias = Literal[
    "nearest-even", "towards-zero", "towards-positive", "towards-negative", "nearest-away"
]
Real: TypeAlias = int | float | Fraction

_ROUND: dict[Rounding, Callable[[Fraction], int]] = {
    "nearest-even": round,
    "towards-zero": math.trunc,
    "towards-positive": math.ceil,
    "towards-negative": math.floor,
    "nearest-away": lambda x: math.trunc(x + Fraction(1 if x > 0 else -1, 2)),
}


def product(factors: Sequence[int]) -> int:
    """`math.prod`, in halves: a thousand huge factors in a row would take a minute."""
    half = len(factors) // 2
    return math.prod(factors) if half < 8 else product(factors[:half]) * product(factors[half:])


def chunks_in(shape: Sequence[int], chunk_shape: Sequence[int]) -> int:
    """How many chunks of one shape cover an array."""
    return product(
        [size and -(-size // edge) for size, edge in zip(shape, chunk_shape, strict=True)]
    )


def is_finite(value: Real) -> bool:
    """`math.isfinite`, for numbers too large for a double as well."""
    return not isinstance(value, float) or math.isfinite(value)


@dataclass(frozen=True)
class Integer:
    """A two's complement or unsigned integer type."""

    bits: int
    signed: bool

    @property
    def lowest(self) -> int:
        return -(2 ** (self.bits - 1)) if self.signed else 0

    @property
    def highest(self) -> int:
        return self.lowest + (1 << self.bits) - 1

    def value(self, spelled: int) -> int:
        """The number that a valid fill value stands for."""
        return spelled

    def spell(self, value: Any) -> Any:
        """The canonical fill value for a number or a valid fill value."""
        return int(value)

    def cast(
        self, value: Real, rounding: Rounding = "nearest-even", out_of_range: str | None = None
    ) -> int | None:
        """The value in this type, or None if it has no place there."""
        if not is_finite(value):
            return None
        whole = _ROUND[rounding](Fraction(value))
        if out_of_range == "clamp":
            return min(max(whole, self.lowest), self.highest)
        if out_of_range == "wrap":
            return (whole - self.lowest) % (1 << self.bits) + self.lowest
        return whole if self.lowest <= whole <= self.highest else None


@dataclass(frozen=True)
class Float:
    """A binary floating-point type.

    Its style is `ieee`, `fn` (finite, no NaN), `fnuz` (finite, NaN in place of minus zero) or
    `fnu` (powers of two and NaN alone).
    """

    exponent: int
    mantissa: int
    bias: int
    style: Literal["ieee", "fn", "fnuz", "fnu"] = "ieee"

    @property
    def bits(self) -> int:
        return self.exponent + self.mantissa + (self.style != "fnu")

    @property
    def words(self) -> tuple[str, ...]:
        """The strings that name its values which are not finite."""
        return {"ieee": ("NaN", "Infinity", "-Infinity"), "fn": ()}.get(self.style, ("NaN",))

    @property
    def _nan(self) -> int | None:
        quiet = ((2 << self.exponent) - 1 << self.mantissa) >> 1
        return {"ieee": quiet, "fnuz": 0x80, "fnu": 0xFF}.get(self.style)

    @property
    def _largest(self) -> float:
        reserved = 1 << self.mantissa if self.style == "ieee" else self.style == "fnu"
        return self._decode((1 << self.exponent + self.mantissa) - 1 - reserved)

    def _pattern(self, spelled: str) -> int:
        return int(spelled, 16) % (1 << self.bits)  # bits above a narrow type are ignored

    def _decode(self, pattern: int) -> float:
        rest, mantissa = divmod(pattern, 1 << self.mantissa)
        negative, exponent = divmod(rest, 1 << self.exponent)
        if pattern == self._nan:
            return math.nan
        if self.style == "ieee" and exponent == (1 << self.exponent) - 1:
            size = math.nan if mantissa else math.inf
        elif exponent or self.style == "fnu":
            size = math.ldexp(mantissa + (1 << self.mantissa), exponent - self.bias - self.mantissa)
        else:
            size = math.ldexp(mantissa, 1 - self.bias - self.mantissa)
        return -size if negative else size

    def value(self, spelled: Any) -> float:
        """The number that a valid fill value stands for."""
        if isinstance(spelled, str):
            return float(spelled) if spelled in self.words else self._decode(self._pattern(spelled))
        nearest = self.cast(spelled, out_of_range="clamp")
        assert nearest is not None  # a finite number always clamps
        return nearest

    def spell(self, value: Any) -> Any:
        """The canonical fill value for a number of this type or a valid fill value."""
        number = self.value(value) if is_finite(value) else value
        if math.isfinite(number):
            return number
        if not math.isnan(number):
            return "Infinity" if number > 0 else "-Infinity"
        is_other_nan = str(value).startswith("0x") and self._pattern(value) != self._nan
        return value.lower() if is_other_nan else "NaN"

    def cast(
        self, value: Real, rounding: Rounding = "nearest-even", out_of_range: str | None = None
    ) -> float | None:
        """The value in this type, rounded once, or None if it has no place there."""
        clamp = out_of_range == "clamp"
        if not is_finite(value):
            if self.style == "ieee" or (self.words and math.isnan(value)):
                return float(value)
            return None
        if self.style == "fnu" and value < (least := self._decode(0)):
            return least if clamp else None
        if type(value) in (int, float) and value == 0:  # the commonest fill value needs no rounding
            return 0.0 if self.style == "fnuz" else float(value)
        exact = Fraction(value)
        power = exact.numerator.bit_length() - exact.denominator.bit_length()
        power -= abs(exact) < Fraction(2) ** power
        step = Fraction(2) ** (max(power, (self.style != "fnu") - self.bias) - self.mantissa)
        size = abs(_ROUND[rounding](exact / step) * step)
        if size <= self._largest:
            result = float(size)
        elif clamp:
            result = math.inf if self.style == "ieee" else self._largest
        else:
            return None
        negative = math.copysign(1, value) < 0 if isinstance(value, float) else value < 0
        return -result if negative and (result or self.style != "fnuz") else result


Number: TypeAlias = Integer | Float

FLOAT16 = Float(5, 10, 15)
FLOAT32 = Float(8, 23, 127)
FLOAT64 = Float(11, 52, 1023)
INT64 = Integer(64, signed=True)
