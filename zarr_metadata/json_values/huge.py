"""Numbers too large for a double, such as the `1.79769313486232e308` that R and .NET write.

They read as infinity, as in `json.loads`, but must not be written back as `Infinity`: that is
another value, and is not JSON.
"""

import json
import math
import re
from decimal import Decimal
from typing import Any, Self

from zarr_metadata import limits


class HugeNumber(float):
    """An infinite float that remembers the number that it was read from."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __reduce__(self) -> tuple[Any, ...]:
        return HugeNumber, (self.text,)


# With every digit and "+" as "0", a huge number has a long exponent or a long run of digits.
_AS_ZEROS = bytes.maketrans(b"123456789+E", b"0000000000e")
_LONG_RUN = b"0" * 40
_ENDS_A_NUMBER = re.compile(rb"0e000+([,}\]\s]|$)")  # and is not part of a UUID or a digest


def may_have_huge(data: bytes) -> bool:
    """A quick look at JSON text that misses no huge number."""
    shapes = data.translate(_AS_ZEROS)
    if shapes.find(b"0e000") >= 0 and _ENDS_A_NUMBER.search(shapes):
        return True
    return shapes.find(_LONG_RUN) >= 0


def float_of(text: str) -> float:
    """The value of a JSON number. Raises `OverflowError` if it is past the limit on digits."""
    number = float(text)
    if math.isfinite(number):
        return number
    exponent = text.lower().partition("e")[2].lstrip("+-0")
    if len(exponent) > 9 or Decimal(text).adjusted() >= limits.INTEGER_DIGITS:
        raise OverflowError(text)
    return HugeNumber(text)


def encoded(encoder: json.JSONEncoder, value: Any) -> str:
    """The encoder's text for a value, with each huge number as it was written."""
    text = encoder.encode(value)
    if "Infinity" not in text:
        return text

    def marked(part: Any) -> Any:
        # `json` cannot be given a number's text either. No string of a tree has a lone surrogate.
        if isinstance(part, dict):
            return {key: marked(item) for key, item in part.items()}
        if isinstance(part, list | tuple):
            return [marked(item) for item in part]
        if part is None or isinstance(part, str | int | float):
            return "\udc00" + part.text if isinstance(part, HugeNumber) else part
        return marked(encoder.default(part))

    return re.sub(r'"(?:\\udc00|\udc00)([-+.0-9eE]+)"', r"\1", encoder.encode(marked(value)))
