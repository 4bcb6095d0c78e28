"""An array's layout: its data type, chunks, fill value and codecs, read together.

The arrays of a store differ in shape and attributes but share a few layouts, so a context keeps the
layouts that it has read.
"""

from functools import cached_property
from typing import Any, ClassVar

from zarr_metadata import limits
from zarr_metadata.definition.base import Definition
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.data_type import fill_problems, simplest_fill
from zarr_metadata.definition.declarations import (
    Declaration,
    Located,
    at_any_depth,
    held_by,
    simplest,
)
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
    kinds: ClassVar[tuple[tuple[str, type[Definition]], ...]]

    nullable: ClassVar[tuple[str, ...]] = ()

    data_type: Declaration | None
    chunk_shape: tuple[Any, ...] | None

    def __init__(
        self,
        fields: dict[str, Any],
        problems: list[ValidationProblem],
        rank: int | None,
        context: Context,
    ) -> None:
        """Take over the members whose types were right, and read the declarations among them."""
        self.fields = fields
        self.problems = problems
        self.has_shape_rules = False
        for key, kind in self.kinds:
            value = fields.get(key, ())
            if type(value) is not tuple:
                if value is not None or key not in self.nullable:
                    fields[key] = declaration = read_declaration(context, kind, value)
                    if declaration.problems:
                        problems += under((key,), declaration.problems)
            elif value:
                read: list[Declaration] = []
                for item in value:
                    declaration = read_declaration(context, kind, item)
                    if declaration.problems:
                        if len(problems) > limits.PROBLEMS:
                            break
                        problems += under((key, len(read)), declaration.problems)
                    read.append(declaration)
                fields[key] = tuple(read)
        self.check(rank)

    def check(self, rank: int | None) -> None:
        """Check the members against each other and the array's rank."""
        raise NotImplementedError

    def shape_problems(self, shape: tuple[int, ...]) -> list[ValidationProblem]:
        """What is wrong with this layout for an array of the shape."""
        raise NotImplementedError

    def chunk_count(self, shape: tuple[int, ...]) -> int | None:
        """How many chunks an array of the shape has, if that is known."""
        raise NotImplementedError

    def check_fill(self) -> JSON:
        """Check the fill value against the data type. Returns it if it is right, or else `UNSET`."""
        self._fill = tree = self.fields.get("fill_value", UNSET)
        if tree is UNSET:
            return UNSET
        self.fields["fill_value"] = fill = view(tree)
        if tree is None and "fill_value" in self.nullable:
            return None
        if problems := fill_problems(self.data_type, tree):
            self.problems += under(("fill_value",), problems)
            return UNSET
        return fill

    @cached_property
    def declarations(self) -> tuple[Located, ...]:
        """Every declaration at any depth."""
        return tuple(at_any_depth(held_by({key: self.fields.get(key) for key, _ in self.kinds})))

    def simplest(self) -> dict[str, Any]:
        """The simplest spelling of the members of a layout without problems."""
        spelled = dict(self.fields)
        for key, _ in self.kinds:
            if isinstance(value := spelled[key], tuple):
                spelled[key] = [simplest(item) for item in value]
            elif value is not None:
                spelled[key] = simplest(value)
        if self.data_type is not None and self._fill is not None:
            spelled["fill_value"] = simplest_fill(self.data_type, self._fill)
        return spelled

    @cached_property
    def canonical(self) -> dict[str, Any]:
        return self.simplest()
