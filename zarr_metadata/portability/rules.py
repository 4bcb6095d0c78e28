"""What the file of an implementation is made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

from zarr_metadata.portability.arrays import Array, InCodecs
from zarr_metadata.portability.subjects import Subject
from zarr_metadata.portability.verdicts import Outcome, Reason
from zarr_metadata.problems import Loc

T = TypeVar("T")


@dataclass(frozen=True)
class Rule(Generic[T]):
    """Something that an implementation cannot read, and a function that yields where it is."""

    outcome: Outcome
    what: str
    find: Callable[[T], Iterable[Loc]]
    hint: str | None

    def reasons(self, subject: T) -> Iterable[Reason]:
        return [Reason(self.outcome, loc, self.what, self.hint) for loc in self.find(subject)]


def refuses(what: str, find: Callable[[T], Iterable[Loc]], hint: str = "") -> Rule[T]:
    """It gives an error, or crashes. A hint is a change of metadata that keeps every value."""
    return Rule("refuses", what, find, hint or None)


def misreads(what: str, find: Callable[[T], Iterable[Loc]], hint: str = "") -> Rule[T]:
    """It gives other values, and no error."""
    return Rule("misreads", what, find, hint or None)


def unknown(what: str, find: Callable[[T], Iterable[Loc]], hint: str = "") -> Rule[T]:
    """Metadata alone does not tell what it does."""
    return Rule("unknown", what, find, hint or None)


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True, eq=False)
class Support:
    """What an implementation makes of one format.

    Attributes:
        data_types: Those that it knows among the measured ones in `measured.py`, as for the next two.
        rules: What it cannot read, though it knows every name.
        reads_bare_nan: Whether its JSON parser takes `NaN` and `Infinity` in attributes.
    """

    data_types: frozenset[str]
    codecs: frozenset[str]
    chunk_grids: frozenset[str] = frozenset({"regular"})
    rules: Sequence[Rule[Array]] = ()
    reads_bare_nan: bool = True

    @cached_property
    def names(self) -> frozenset[tuple[str, str]]:
        """Each name that it knows, after the name of its list."""
        lists = "data_types", "codecs", "chunk_grids"
        return frozenset((key, name) for key in lists for name in getattr(self, key))


@lru_cache(1024)
def rules_for(support: Support, codec_ids: frozenset[str]) -> list[Rule[Array]]:
    """The rules that may apply to an array with these codecs. Most are about other codecs."""
    return [
        rule
        for rule in support.rules
        if not (isinstance(rule.find, InCodecs) and rule.find.ids.isdisjoint(codec_ids))
    ]


@dataclass(frozen=True, eq=False)
class Implementation:
    """One reader of Zarr, as it was measured.

    Attributes:
        v2: None if it does not read that format, as for `v3`.
        store_rules: Rules about attributes, groups or several nodes. They locate what they find
            with `Subject.place`.
        reads_groups: If not, it opens each array by its path, and no group stands in its way.
        tolerated_bugs: The writers' bugs that it reads as they were meant, by their `bug_name`.
        refused_bugs: Those that it refuses. Of other invalid metadata, nothing is known.
    """

    name: str
    version: str
    v2: Support | None
    v3: Support | None
    store_rules: Sequence[Rule[Subject]] = ()
    reads_groups: bool = True
    tolerated_bugs: frozenset[str] = frozenset()
    refused_bugs: frozenset[str] = frozenset()

    def support(self, zarr_format: int) -> Support | None:
        return self.v2 if zarr_format == 2 else self.v3
