"""An array's layout: its data type, chunks, fill value and codecs, read together.

The arrays of a store differ in shape and attributes but share a few layouts, so a context keeps the
layouts that it has read.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar

from zarr_metadata.definition.bridge.checker import Checker
from zarr_metadata.definition.canonical import spell
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.data_type import fill_problems, simplest_fill
from zarr_metadata.definition.declarations import Declaration, Located, at_any_depth
from zarr_metadata.definition.read import TOO_MANY_DECLARATIONS, Scope, TooManyDeclarations
from zarr_metadata.json_values.views import JSON, UNSET
from zarr_metadata.problems import Collector, ValidationProblem


class Layout:
    """What layouts of both formats share. Nothing changes one once it is built.

    Attributes:
        members: Those that could be read, as a model shows them.
        problems: Everything wrong with them.
        chunk_shape: Each dimension's chunk length, as far as it is known.
        declaration_count: What it counts for towards the limits on declarations.
        has_unclaimed: If false, none of its declarations is unclaimed.
        has_shape_rules: Whether `shape_problems` has anything to check.
    """

    keys: ClassVar[tuple[str, ...]]

    data_type: Declaration | None
    chunk_shape: tuple[Any, ...] | None
    has_shape_rules = False
    trees: dict[str, Any]  # once it is in the cache: its members as they were written

    def __init__(
        self, checker: Checker, tree: dict[str, Any], rank: int | None, context: Context
    ) -> None:
        """Read an array's document with a checker of the members that are named in `keys`."""
        scope = Scope(context)
        try:
            self.members, problems = checker.read(tree, scope)
        except TooManyDeclarations:
            self.members, problems, tree = {}, [TOO_MANY_DECLARATIONS], {}
        self.declaration_count, self.has_unclaimed = scope.count, scope.has_unclaimed
        self.problems = Collector(problems)
        self._fill = tree.get("fill_value", UNSET)
        if scope.faults:
            for loc, declaration in self._outermost():
                self.problems.add(declaration.problems, loc)
        self.check(rank)

    def check(self, rank: int | None) -> None:
        """Check the members against each other and against the array's rank."""
        raise NotImplementedError

    def shape_problems(self, shape: tuple[int, ...]) -> Sequence[ValidationProblem]:
        """What is wrong with this layout for an array of the shape."""
        raise NotImplementedError

    def chunk_count(self, shape: tuple[int, ...]) -> int | None:
        """How many chunks an array of the shape has, if that is known."""
        raise NotImplementedError

    def check_fill(self, *, nullable: bool = False) -> JSON:
        """Check the fill value against the data type. Returns it if it is right, or else `UNSET`."""
        tree = self._fill
        if tree is UNSET or (nullable and tree is None):
            return tree
        if problems := fill_problems(self.data_type, tree):
            self.problems.add(problems, ("fill_value",))
            return UNSET
        return self.members["fill_value"]

    def _outermost(self) -> list[Located]:
        found: list[Located] = []
        for key, value in self.members.items():
            if isinstance(value, Declaration):
                found.append(((key,), value))
            elif type(value) is tuple and value and isinstance(value[0], Declaration):
                found += [((key, index), item) for index, item in enumerate(value)]
        return found

    @property
    def declarations(self) -> Iterable[Located]:
        """Every declaration at any depth. Only a layout in the cache spends memory on the list."""
        return self._listed if hasattr(self, "trees") else at_any_depth(self._outermost())

    @cached_property
    def _listed(self) -> tuple[Located, ...]:
        return tuple(at_any_depth(self._outermost()))

    def simplest(self) -> dict[str, Any]:
        """The simplest spelling of the members of a layout without problems."""
        spelled = {key: spell(value) for key, value in self.members.items()}
        if self.data_type is not None and self._fill is not None:
            spelled["fill_value"] = simplest_fill(self.data_type, self._fill)
        return spelled

    @cached_property
    def canonical(self) -> dict[str, Any]:
        return self.simplest()
