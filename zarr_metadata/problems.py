"""What a read finds wrong, and where."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from zarr_metadata import limits
from zarr_metadata.wording import WIDTH, count, place, show

__all__ = ["Loc", "MetadataValidationError", "Report", "Unclaimed", "ValidationProblem"]

Loc: TypeAlias = tuple[str | int, ...]
"""The keys and indexes that lead to a place in a document."""

ProblemKind: TypeAlias = Literal[
    "missing_key", "unknown_key", "invalid_type", "invalid_value", "invalid_json", "limit_exceeded"
]


@dataclass(frozen=True, init=False)
class ValidationProblem:
    """One thing wrong with a document.

    Attributes:
        loc: Where it is. For a missing member, the place that the member would have.
        message: What was expected and what was found.
        kind: The broad sort of fault.
        code: The stable name of the rule that was broken.
        input: The value found if it is short and plain, or else a short text that shows it.
        repairable: Whether the repairing readers undo it.
        hint: What to do about it, where we can tell.
        line: Its line in the file, from 1, where that is known.
        column: Its column in that line, from 1.
        file: In a report, the name of its file, where that is known.
    """

    loc: Loc
    message: str
    kind: ProblemKind
    code: str
    input: str | int | float | bool | None
    repairable: bool
    hint: str | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)
    column: int | None = field(default=None, compare=False)
    file: str | None = field(default=None, compare=False)

    def __init__(
        self,
        loc: Iterable[str | int],
        message: str,
        kind: ProblemKind = "invalid_value",
        code: str = "custom",
        input: object = None,
        repairable: bool = False,
        hint: str | None = None,
        line: int | None = None,
        column: int | None = None,
        file: str | None = None,
    ) -> None:
        fields = {
            "loc": (loc,) if isinstance(loc, str) else tuple(loc),
            "message": message,
            "kind": kind,
            "code": code,
            "input": short(input),
            "repairable": repairable,
            "hint": hint,
            "line": line,
            "column": column,
            "file": file,
        }
        object.__setattr__(self, "__dict__", fields)

    def __setstate__(self, state: dict[str, Any]) -> None:
        ValidationProblem.__init__(self, **state)  # an older pickle lacks some of the fields

    def __str__(self) -> str:
        return f"{place(self.loc)}: {with_position(self)}"

    def __repr__(self) -> str:
        return f"<ValidationProblem {self.code} at {self}>"


def with_position(problem: ValidationProblem) -> str:
    """The message, with the line and column where the parser stopped, which no `loc` can tell."""
    if problem.line and problem.kind in ("invalid_json", "limit_exceeded"):
        return f"{problem.message} at line {problem.line}, column {problem.column}"
    return problem.message


def short(value: Any) -> Any:
    """A stand-in for the value that any JSON encoder can write."""
    kind = type(value)
    if kind is str:
        fits = len(value) <= WIDTH and value.isprintable()
    elif kind is int:
        fits = value.bit_length() < 128
    else:
        fits = value is None or kind is bool or (kind is float and math.isfinite(value))
    return value if fits else show(value)


def expected(
    loc: Loc, code: str, what: str, found: object, kind: ProblemKind = "invalid_value"
) -> ValidationProblem:
    """A problem whose message is "expected <what>, found <found>"."""
    shown = show(found)
    given = shown if type(found) in (list, tuple, dict) else found  # not to show it twice
    return ValidationProblem(loc, f"expected {what}, found {shown}", kind, code, given)


def wrong_type(loc: Loc, what: str, found: object) -> ValidationProblem:
    """The problem of a value of another JSON type than its place takes."""
    return expected(loc, "wrong_type", what, found, "invalid_type")


def missing(loc: Loc, why: str = "") -> ValidationProblem:
    """The problem of a member that is not there."""
    what = f"the member {show(loc[-1])}" if isinstance(loc[-1], str) else "another entry"
    return ValidationProblem(loc, f"expected {what}{why}, found none", "missing_key", "missing_key")


def unknown_key(loc: Loc, value: object, known: Sequence[str] | None = None) -> ValidationProblem:
    """The problem of a member that may not be there."""
    what = "no other member"
    if known is not None:
        what = f"only {show(known, 4 * WIDTH)[1:-1]}" if known else "no member"
    message = f"expected {what}, found the member {show(loc[-1])}"
    return ValidationProblem(loc, message, "unknown_key", "unknown_key", value)


def wrong_rank(loc: Loc, rank: int, found: object) -> ValidationProblem:
    """The problem of a list that should have an entry for each dimension."""
    return expected(loc, "wrong_rank", f"{count(rank, 'entry')}, one for each dimension", found)


def past_limit(loc: Loc, code: str, what: str, found: str = "more") -> ValidationProblem:
    """The problem of input that is past one of the limits."""
    return ValidationProblem(loc, f"expected at most {what}, found {found}", "limit_exceeded", code)


TOO_MANY_PROBLEMS = ValidationProblem(
    (),
    "there is too much to list: more problems were left out",
    "limit_exceeded",
    "too_many_problems",
)


def changed(problem: ValidationProblem, **changes: object) -> ValidationProblem:
    """`dataclasses.replace`, several times faster."""
    copy = object.__new__(ValidationProblem)
    object.__setattr__(copy, "__dict__", problem.__dict__ | changes)
    return copy


def under(prefix: Loc, problems: Iterable[ValidationProblem]) -> Iterator[ValidationProblem]:
    """The problems of a part, located in the whole."""
    return (changed(problem, loc=prefix + problem.loc) for problem in problems)


class Collector(list[ValidationProblem]):
    """The problems of one document. This is the one place that applies the limit on their number.

    It holds one more than the limit, to know that some were left out. A loop whose length the
    document decides should stop once it `is_full`.
    """

    __slots__ = ()

    @property
    def is_full(self) -> bool:
        return len(self) > limits.PROBLEMS

    def add(self, problems: Iterable[ValidationProblem], at: Loc = ()) -> None:
        """Take problems while there is room. `at` is the place of the part that they are of."""
        for problem in problems:
            if len(self) > limits.PROBLEMS:
                break
            self.append(changed(problem, loc=at + problem.loc) if at else problem)

    def listed(self) -> tuple[ValidationProblem, ...]:
        """The problems that a reading reports: up to the limit, then one that says so."""
        real = [problem for problem in self if problem.code != TOO_MANY_PROBLEMS.code]
        if len(real) == len(self) <= limits.PROBLEMS:
            return tuple(real)
        return (*real[: limits.PROBLEMS], TOO_MANY_PROBLEMS)


def brief_loc(loc: Loc) -> Loc:
    """The location down to its first huge key, which a response should not echo."""
    huge = (i for i, step in enumerate(loc) if isinstance(step, str) and len(step) > 1024)
    return loc[: next(huge, None)]


class MetadataValidationError(ValueError):
    """A document has problems.

    Attributes:
        problems: All of them, as a reading would give them.
    """

    def __init__(self, problems: Iterable[ValidationProblem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        lines = [f"{count(len(self.problems), 'problem')}:", *map(str, self.problems[:20])]
        if len(self.problems) > 20:
            lines.append("... and the rest in .problems")
        return "\n  ".join(lines)

    def __repr__(self) -> str:
        return f"<MetadataValidationError: {count(len(self.problems), 'problem')}>"


class _Reported(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def __setstate__(self, state: dict[Any, Any]) -> None:
        # An older pickle lacks the fields that have defaults.
        fields = vars(self.model_construct(**state["__dict__"]))
        super().__setstate__(state | {"__dict__": fields})


class Unclaimed(_Reported):
    """A declaration that nothing in the context claims: its `name`, and a problem's attributes."""

    loc: Loc
    name: str
    message: str = ""
    kind: ProblemKind = "invalid_value"
    code: str = "unclaimed"
    input: str | None = None
    repairable: bool = False
    hint: str | None = None
    line: int | None = None
    column: int | None = None
    file: str | None = None


class Report(_Reported):
    """What was found in a document or a hierarchy. `validate --format json` prints one.

    Attributes:
        valid: Whether there are no problems and no errors.
        nodes: How many arrays and groups were read.
        problems: Every problem, with its hint, file, line and column where those are known.
        warnings: What is legal, but probably a mistake.
        unclaimed: The declarations that were not checked, up to the first 1,000 of a file.
        unchecked: A sentence for each other thing that could not be checked.
        errors: A sentence for each input that could not be read at all.
        opens_in: From the name of an implementation to what it will do with the metadata.
    """

    valid: bool
    nodes: int = 0
    problems: tuple[ValidationProblem, ...]
    warnings: tuple[ValidationProblem, ...] = ()
    unclaimed: tuple[Unclaimed, ...]
    unchecked: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    opens_in: dict[str, str] = Field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((self.valid, self.problems, self.unclaimed))
