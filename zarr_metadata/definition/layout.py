"""An array's layout: its data type, chunks, fill value and codecs, read together.

The arrays of a store differ in shape and attributes but share a few layouts, so a context keeps the
layouts that it has read.
"""

from functools import cached_property
from typing import Any, ClassVar

from zarr_metadata import limits
from zarr_metadata.definition.base import Definition
from zarr_metadata.definition.canonical import spell
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.data_type import fill_problems, simplest_fill
from zarr_metadata.definition.declarations import Declaration, Located, at_any_depth, held_by
from zarr_metadata.definition.read import read_declaration
from zarr_metadata.json_values.views import JSON, UNSET, view
from zarr_metadata.problems import ValidationProblem, under


class Layout:
    """What layouts of both formats share. Nothing changes one once it is built.

    Attributes:
        fields: The members that could be read, as a model shows them.
        problems: Everything wrong with them.
        chunk_shape: Each dimension's chunk length, as far as it is known.
        has_shape_rules: Whether `shape_problems` has anything to check.
    """

    keys: ClassVar[tuple[str, ...]]

    data_type: Declaration | None
    chunk_shape: tuple[Any, ...] | None

    def __init__(
        self,
        values: tuple[Any, ...],
        fields: dict[str, Any],
        problems: list[ValidationProblem],
        rank: int | None,
        context: Context,
    ) -> None:
        """`values` has each key's tree, or `...`. `fields` has those whose types were right."""
        self._values = values
        self.fields = fields
        self.problems = problems
        self.has_shape_rules = False
        self.check(rank, context)

    def declare(
        self, key: str, kind: type[Definition], context: Context, read: Any = read_declaration
    ) -> Any:
        """Read a member as a declaration. Returns that, or None if the member is not there."""
        if key not in self.fields:
            return None
        self.fields[key] = declaration = read(context, kind, self.fields[key])
        if declaration.problems:
            self.problems += under((key,), declaration.problems)
        return declaration

    def declare_each(self, key: str, kind: type[Definition], context: Context) -> None:
        """Read each entry of a member that is a list."""
        read: list[Declaration] = []
        for tree in self.fields[key]:
            declaration = read_declaration(context, kind, tree)
            if declaration.problems:
                if len(self.problems) > limits.PROBLEMS:
                    break
                self.problems += under((key, len(read)), declaration.problems)
            read.append(declaration)
        self.fields[key] = tuple(read)

    def check(self, rank: int | None, context: Context) -> None:
        """Read the declarations, and check the members against each other and the array's rank."""
        raise NotImplementedError

    def shape_problems(self, shape: tuple[int, ...]) -> list[ValidationProblem]:
        """What is wrong with this layout for an array of the shape."""
        raise NotImplementedError

    def chunk_count(self, shape: tuple[int, ...]) -> int | None:
        """How many chunks an array of the shape has, if that is known."""
        raise NotImplementedError

    def check_fill(self, *, nullable: bool = False) -> JSON:
        """Check the fill value against the data type. Returns it if it is right, or else `UNSET`."""
        self._fill = tree = self.fields.get("fill_value", UNSET)
        if tree is UNSET or (nullable and tree is None):
            return tree
        self.fields["fill_value"] = fill = view(tree)
        if problems := fill_problems(self.data_type, tree):
            self.problems += under(("fill_value",), problems)
            return UNSET
        return fill

    @cached_property
    def trees(self) -> dict[str, Any]:
        """Its members as they were written."""
        return {key: v for key, v in zip(self.keys, self._values, strict=False) if v is not ...}

    @cached_property
    def declarations(self) -> tuple[Located, ...]:
        """Every declaration at any depth."""
        return tuple(
            at_any_depth(held_by({k: v for k, v in self.fields.items() if k != "fill_value"}))
        )

    def simplest(self) -> dict[str, Any]:
        """The simplest spelling of the members of a layout without problems."""
        spelled = {key: spell(value) for key, value in self.fields.items()}
        if self.data_type is not None and self._fill is not None:
            spelled["fill_value"] = simplest_fill(self.data_type, self._fill)
        return spelled

    @cached_property
    def canonical(self) -> dict[str, Any]:
        return self.simplest()
