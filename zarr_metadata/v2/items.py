"""What a numcodecs codec receives from the codec before it, and how a rule refuses that."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.problems import Loc, ValidationProblem
from zarr_metadata.v2.typestrs import item_size
from zarr_metadata.wording import count, show


class Items(NamedTuple):
    """One chunk on its way through the codecs. A fact that is not known is None.

    Attributes:
        dtype: The typestr of the array in memory.
        values: The typestr of the values that its bytes stand for. It is None for bytes that must
            come back bit for bit, such as compressed ones.
        nbytes: Its size in bytes.
        step: Where chunks differ in size, each is `nbytes` plus a multiple of this.
        shape: Its shape, until a codec flattens it.
        fortran: Whether it lies in Fortran order, and that differs from C order.
        is_first: Whether no codec has had it yet.
        from_bitround: Whether `bitround` had it last.
    """

    dtype: str | None = None
    values: str | None = None
    nbytes: int | None = None
    step: int = 0
    shape: tuple[int | None, ...] | None = None
    fortran: bool = False
    is_first: bool = False
    from_bitround: bool = False
    from_checksum: bool = False


UNKNOWN = Items()

ChainRule: TypeAlias = Callable[[Any, Items], Items]
"""Takes a codec's parsed configuration and its input. Returns its output, or raises `Misfit`."""


class Misfit(Exception):
    """A codec cannot run on what it receives, or would give other values back."""

    def __init__(self, loc: Loc, what: str, found: str, code: str = "codec_data_type") -> None:
        self.loc, self.message, self.code = loc, f"expected {what}, found {found}", code

    def problem_of(self, codec: Declaration) -> ValidationProblem:
        """The problem, located in the codec: at the setting, unless that was left out."""
        is_written = bool(self.loc) and self.loc[0] in codec.configuration
        loc = (*codec.read_as.syntax.settings_at, *self.loc) if is_written else ()
        return ValidationProblem(loc, self.message, code=self.code)


def size_of_chunk(lengths: Iterable[Any] | None, size: Any) -> tuple[int | None, int]:
    """The `nbytes` and `step` of a chunk. A length that varies is a set of lengths."""
    if lengths is None or type(size) is not int:
        return None, 0
    varies = False
    for length in lengths:
        if length is None or size >= 2**64:  # no such chunk exists, and the product would be slow
            return None, 0
        varies |= isinstance(length, frozenset)
        size *= math.gcd(*length) if isinstance(length, frozenset) else length
    return size, size if varies else 0


def describe(items: Items) -> str:
    """The items in words, for a message."""
    return "bytes that an earlier codec encoded" if items.values is None else show(items.values)


def require_multiple(items: Items, size: int, loc: Loc) -> None:
    """Refuse a chunk that is not always a whole number of pieces of `size` bytes."""
    if items.nbytes is not None and (items.nbytes % size or items.step % size):
        found = "a size that varies" if items.step else count(items.nbytes, "byte")
        raise Misfit(loc, f"to receive a multiple of {size} bytes", found, code="codec_input_size")


def converted(items: Items, view: str, astype: str, loc: Loc) -> Items:
    """The items after a filter takes their bytes as `view`, and casts each to `astype`."""
    old, new = item_size(view), item_size(astype)
    if not old:
        return Items(astype, astype, shape=items.shape)
    require_multiple(items, old, loc)
    shape = items.shape
    if items.dtype is not None and shape is not None and item_size(items.dtype) != old:
        # NumPy changes an item's size only along a last dimension that is contiguous.
        row = shape[-1] and shape[-1] * item_size(items.dtype) if shape else None
        if not shape or items.fortran or (row or 0) % old:
            what = f"a dtype into which the last dimension of {show(items.dtype)} can be cut"
            raise Misfit(loc, what, show(view), code="codec_input_size")
        shape = (*shape[:-1], row and row // old)
    nbytes = items.nbytes and items.nbytes // old * new
    return Items(astype, astype, nbytes, items.step // old * new, shape, items.fortran)
