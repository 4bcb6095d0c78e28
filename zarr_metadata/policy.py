"""House rules: what a service asks of a document beyond the specs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter

from zarr_metadata.definition.bridge.plugin import HouseRules
from zarr_metadata.json_values.views import tree_of
from zarr_metadata.model.entries import place_in_entries
from zarr_metadata.model.nodes import parse_attributes
from zarr_metadata.model.read import amended, consolidated_in, with_entries
from zarr_metadata.model.reading import Reading
from zarr_metadata.model.record import unclaimed_among
from zarr_metadata.problems import Collector, ValidationProblem, changed, expected, under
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
        whole: R = with_entries(reading)
        found = Collector()
        found.add(self._problems_within(reading))
        return amended(whole, dict.fromkeys([*whole.problems, *found]))

    def _problems_within(self, reading: Reading[Any]) -> Iterator[ValidationProblem]:
        """The problems of every node in a document, located in that document."""
        record = reading.record
        for path, node in (record.entries or {}).items():
            for problem in self._problems_within(node):
                yield changed(problem, loc=place_in_entries(path, node.record.kind, problem.loc))
        is_node = record.kind.node_type is not None and type(record.tree) is dict
        if is_node and self.node_type in (None, record.kind.node_type):
            yield from self._problems(reading)
        if entries := consolidated_in(record):
            yield from under((envelope.KEY,), self._problems_within(entries))

    def _problems(self, node: Any) -> Iterator[ValidationProblem]:
        if self.refuse_unclaimed:
            for loc, declaration in unclaimed_among(node.declarations()):
                what = f"a supported {declaration.read_as.label}"
                yield expected(loc, "unclaimed", what, declaration.name)
        if self.attributes is not None and node.attributes is not None:
            yield from parse_attributes(self._adapter, tree_of(node.attributes))[1]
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

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_adapter"}
