"""What the data types of both formats share: sizes and fill values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

from pydantic_core import ValidationError

from zarr_metadata.definition.base import C, Definition
from zarr_metadata.definition.bridge.checker import Checker, schema_of
from zarr_metadata.definition.canonical import spell
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.rules import FaultySetting, Problems, run_rules
from zarr_metadata.json_values.own import own
from zarr_metadata.json_values.views import JSON, UNSET, copied
from zarr_metadata.problems import MetadataValidationError, ValidationProblem
from zarr_metadata.wording import printable


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class TypeDefinition(Definition[C]):
    """What a data type definition has in either format.

    Attributes:
        item_size: The bytes in one element: a number, `"variable"`, None if unknown, or a function
            from the parsed configuration to one of those.
        fill_value: The pydantic type of its fill values.
        fill_rules: Further checks. Each takes the parsed configuration and a fill value of that
            type, and yields problems located in the fill value.
        canonical_fill: Takes the parsed configuration and a valid fill value, and returns the
            fill value's simplest spelling.
    """

    item_size: int | Literal["variable"] | Callable[[C], Any] | None = None
    fill_value: Any = Any
    fill_rules: Sequence[Callable[[C, Any], Problems | None]] = ()
    canonical_fill: Callable[[C, JSON], JSON] | None = None

    @cached_property
    def fill_checker(self) -> Checker:
        return Checker(partial(schema_of, self.fill_value))


def fact(declaration: Declaration | None, name: str) -> Any:
    """An attribute of the declaration's definition, or None if it is unknown.

    An attribute that is a function is called with the parsed configuration.
    """
    if declaration is None:
        return None
    value = getattr(declaration.definition, name, None)
    try:
        return value(declaration.parsed) if callable(value) else value
    except FaultySetting:
        return None


def fill_problems(data_type: Declaration | None, tree: Any) -> Sequence[ValidationProblem]:
    """What is wrong with a fill value, located in it. Nothing is, if the data type is unknown."""
    if data_type is None or not isinstance(definition := data_type.definition, TypeDefinition):
        return []
    try:
        definition.fill_checker.validate(tree)
    except ValidationError as error:
        whose = f" for {printable(str(data_type.name)[:40])}"
        return definition.fill_checker.problems(error, tree, whose=whose)
    return run_rules(definition.fill_rules, data_type.parsed, tree) if definition.fill_rules else []


def simplest_fill(data_type: Declaration, tree: Any) -> JSON:
    """The simplest spelling of a valid fill value."""
    definition = data_type.definition
    if not isinstance(definition, TypeDefinition):
        return tree
    if definition.canonical_fill:
        return definition.canonical_fill(data_type.parsed, tree)
    return spell(definition.fill_checker.validate(tree))


def canonical_fill_value(data_type: Declaration, value: object) -> JSON:
    """The simplest spelling of a fill value, or `UNSET` if it or the data type has problems.

    A fill value of an unclaimed data type stays as it is.
    """
    try:
        tree, problems = own(value)
    except MetadataValidationError:
        return UNSET
    if problems or data_type.problems or fill_problems(data_type, tree):
        return UNSET
    return copied(simplest_fill(data_type, tree))
