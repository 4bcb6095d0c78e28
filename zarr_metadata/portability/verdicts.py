"""What one implementation does with some metadata, and why."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from zarr_metadata.model.reports import WORST_FIRST
from zarr_metadata.problems import Loc, ValidationProblem

Outcome: TypeAlias = Literal["opens", "refuses", "misreads", "unknown"]

CODES = {"refuses": "refused", "misreads": "misread", "unknown": "unmeasured"}
"""The code of the problem that tells of each outcome."""


class Reason(NamedTuple):
    """One thing that stands in an implementation's way.

    Attributes:
        what: Words that can follow "refuses" or "silently misreads".
        hint: A change of metadata that puts it right, and keeps every value.
    """

    outcome: Outcome
    loc: Loc
    what: str
    hint: str | None = None

    def problem(self, implementation: str, loc: Loc) -> ValidationProblem:
        if self.outcome == "refuses":
            message = f"{implementation} refuses {self.what}"
        elif self.outcome == "misreads":
            message = f"{implementation} silently misreads {self.what}"
        else:
            message = f"it is not known whether {implementation} reads {self.what}"
        return ValidationProblem(loc, message, code=CODES[self.outcome], hint=self.hint)


UNSEEN = Reason("unknown", (), "the rest of the store, which was not read")


def outcome_of(reasons: Iterable[Reason]) -> Outcome:
    return min({reason.outcome for reason in reasons}, key=WORST_FIRST.index, default="opens")


class Verdict:
    """What one implementation does with a node or a store.

    Attributes:
        outcome: `"opens"` with the right values, `"refuses"` with an error or a crash, `"misreads"`
            with other values and no error, or `"unknown"`. Of several, `"refuses"` comes first, then
            `"misreads"`.
        version: The version of the implementation that was measured.
    """

    def __init__(
        self, outcome: Outcome, version: str, problems: Callable[[], Iterable[ValidationProblem]]
    ) -> None:
        self.outcome, self.version, self._list_problems = outcome, version, problems

    # A large store has a reason for each array, and most callers want only the outcome.
    @cached_property
    def problems(self) -> tuple[ValidationProblem, ...]:
        """Every reason, with the code `refused`, `misread` or `unmeasured`. Empty if it opens."""
        return tuple(self._list_problems())

    def __getstate__(self) -> dict[str, Any]:
        return {"outcome": self.outcome, "version": self.version, "problems": self.problems}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Verdict) and self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return hash((self.outcome, self.version))

    def __repr__(self) -> str:
        return f"<Verdict: {self.outcome} in {self.version}>"
