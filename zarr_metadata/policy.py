"""House rules: what a service asks of a document beyond the specs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from zarr_metadata import limits
from zarr_metadata.definition.messages import problems_of
from zarr_metadata.definition.plugin import HouseRules
from zarr_metadata.json_values.views import text_of
from zarr_metadata.model.consolidated import Consolidated
from zarr_metadata.model.reading import Reading
from zarr_metadata.model.v3_consolidated import consolidated_in
from zarr_metadata.problems import ValidationProblem, changed, expected, past_limit, under
from zarr_metadata.v3 import envelope

__all__ = ["Policy"]

R = TypeVar("R", bound=Reading[Any])


@dataclass(frozen=True, kw_only=True)
class Policy(HouseRules):
    """House rules as a value. Call `check`, or put it in `Annotated` on a model or a reading.

    It applies in pydantic's validation context too, alone or among that context's values.
    The rules run even when the document breaks the spec, so that all problems come at once.

    Attributes:
        refuse_unclaimed: Whether each of `unclaimed_declarations` is a problem. That makes the
            context an allow-list.
        rules: Functions that take a node's reading and yield problems, located in its document.
        attributes: A pydantic type that the node's attributes must fit.
        node_type: `"array"` or `"group"`, to apply the policy to those alone.
    """

    refuse_unclaimed: bool = False
    rules: Sequence[Callable[[Any], Iterable[ValidationProblem] | None]] = ()
    attributes: Any = None
    node_type: Literal["array", "group"] | None = None

    def __post_init__(self) -> None:
        if self.node_type not in ("array", "group", None):
            raise ValueError(f'expected "array", "group" or None, found {self.node_type!r}')
        object.__setattr__(self, "rules", tuple(self.rules))

    def check(self, reading: R) -> R:
        """The reading with this policy's problems after its own, and so no model if there are any.

        Each entry of consolidated metadata is checked too, by the specs and by the policy,
        whether the reading is of that metadata or of the v3 group that holds it.
        """
        if not isinstance(reading, Reading):
            raise TypeError(
                f"expected a reading, such as read_node_metadata_v3 gives, found {reading!r}"
            )
        whole = reading._with_entries()
        found = islice(self._problems_within(reading), limits.PROBLEMS + 1)
        return whole._with(list(dict.fromkeys(chain(whole.problems, found))))

    def _problems_within(self, reading: Reading[Any]) -> Iterator[ValidationProblem]:
        """The problems of every node in a document, located in that document."""
        if isinstance(reading, Consolidated):
            for path, node in reading._nodes.items():
                for problem in self._problems_within(node):
                    yield changed(problem, loc=reading._place(path, problem.loc))
            return
        yield from self._problems(reading)
        if entries := consolidated_in(reading):
            yield from under((envelope.KEY,), self._problems_within(entries))

    def _problems(self, node: Any) -> Iterator[ValidationProblem]:
        if (
            node.node_type is None
            or type(node._tree) is not dict
            or self.node_type not in (None, node.node_type)
        ):
            return
        if self.refuse_unclaimed:
            for loc, declaration in node._unclaimed():
                what = f"a supported {declaration.read_as.label}"
                yield expected(loc, "unclaimed", what, declaration.name)
        if self.attributes is not None and node.attributes is not None:
            for problem in self._attribute_problems(node.attributes._tree):
                yield changed(problem, loc=("attributes", *problem.loc), code="attributes")
        for rule in self.rules:
            for problem in rule(node) or ():
                if not isinstance(problem, ValidationProblem):
                    raise TypeError(
                        f"expected {rule!r} to yield a ValidationProblem, found {problem!r}"
                    )
                yield problem

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.attributes)

    def _attribute_problems(self, attributes: dict[str, Any]) -> list[ValidationProblem]:
        try:
            # As JSON, so that a strict type takes a list for a tuple, and cannot change our tree.
            self._adapter.validate_json(text_of(attributes))
        except ValidationError as error:
            if (found := error.error_count()) > (most := 50 * limits.PROBLEMS):
                return [past_limit((), "attributes", f"{most:,} faults to list", f"{found:,}")]
            return problems_of(error.errors(include_url=False), attributes)
        return []

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_adapter"}
