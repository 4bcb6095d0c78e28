"""What the file of an implementation is made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from zarr_metadata.portability.arrays import Array
from zarr_metadata.portability.subjects import Subject
from zarr_metadata.portability.verdicts import Outcome, Reason
from zarr_metadata.problems import Loc

T = TypeVar("T")


class Found(NamedTuple):
    """What a rule yields in place of a bare location, to add to its message."""

    loc: Loc
    detail: str


@dataclass(frozen=True)
class Rule(Generic[T]):
    """Something that an implementation cannot read, and a function that yields where it is."""

    outcome: Outcome
    what: str
    find: Callable[[T], Iterable[Loc | Found]]
    hint: str | None

    def reasons(self, subject: T) -> Iterable[Reason]:
        for found in self.find(subject):
            if isinstance(found, Found):
                yield Reason(self.outcome, found.loc, f"{self.what}: {found.detail}", self.hint)
            else:
                yield Reason(self.outcome, found, self.what, self.hint)


def refuses(what: str, find: Callable[[T], Iterable[Loc | Found]], hint: str = "") -> Rule[T]:
    """It gives an error, or crashes. A hint is a change of metadata that keeps every value."""
    return Rule("refuses", what, find, hint or None)


def misreads(what: str, find: Callable[[T], Iterable[Loc | Found]], hint: str = "") -> Rule[T]:
    """It gives other values, and no error."""
    return Rule("misreads", what, find, hint or None)


def unknown(what: str, find: Callable[[T], Iterable[Loc | Found]], hint: str = "") -> Rule[T]:
    """Metadata alone does not tell what it does."""
    return Rule("unknown", what, find, hint or None)


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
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
