"""Arguments that take one value or several, as `context` and `policy` do."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

from zarr_metadata.definition.context import Context

T = TypeVar("T")

Contexts: TypeAlias = Context | Iterable[Context] | None
"""One context or several. Those of one Zarr format act as their union."""


def one_or_several(given: object, cls: type[T], noun: str) -> tuple[T, ...]:
    """The instances of a class that an argument gives. Raises `TypeError` for anything else."""
    if given is None:
        return ()
    values: tuple[Any, ...] = (given,)
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | dict):
        values = tuple(given)
    for value in values:
        if not isinstance(value, cls):
            raise TypeError(f"expected a {noun}, found a {type(value).__name__}")
    return values


def contexts_in(given: object) -> tuple[Context, ...]:
    """What a `context` argument gives, as at most one context for each format.

    Raises:
        TypeError: It is not None, a context or several contexts.
        ScopeConflictError: Two of them claim one name with different definitions.
    """
    contexts = one_or_several(given, Context, "context")
    if len(contexts) < 2:
        return contexts
    return _unions(contexts, tuple(context.name for context in contexts))


# A union is made once, so that its cache of layouts lasts. Equal contexts may differ in name.
@lru_cache(64)
def _unions(contexts: tuple[Context, ...], names: tuple[str, ...]) -> tuple[Context, ...]:
    by_format: dict[type, list[Context]] = {}
    for context in contexts:
        # The class just below `Context` is the format's, whatever a user derives from it.
        lineage = type(context).__mro__
        by_format.setdefault(lineage[lineage.index(Context) - 1], []).append(context)
    return tuple(first.union(*rest) if rest else first for first, *rest in by_format.values())
