"""Showing only the first few of many things that are alike."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

SHOWN = 3


def folded(
    items: Sequence[T],
    likeness: Callable[[T], Hashable],
    shown: Callable[[T], int] = lambda item: SHOWN,
) -> Iterator[tuple[T, int]]:
    """The first few of the items that are alike. The last of those has the number left out."""
    kinds = [likeness(item) for item in items]
    totals, seen = Counter(kinds), Counter[Hashable]()
    for item, kind in zip(items, kinds, strict=True):
        seen[kind] += 1
        if seen[kind] <= (most := shown(item)):
            yield item, totals[kind] - most if seen[kind] == most else 0


def more_like_this(number: int) -> str:
    return f"and {number:,} more like this (`--format json` lists them all)"
