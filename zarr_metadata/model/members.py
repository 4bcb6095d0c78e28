"""Checking a document's members against the fields of its model."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar

from pydantic import BaseModel
from pydantic_core import ValidationError, core_schema

from zarr_metadata.definition.checker import Checker, schema_of
from zarr_metadata.definition.core_schemas import Schema, mark_of, rewrite
from zarr_metadata.json_values.views import Unset
from zarr_metadata.problems import ValidationProblem, changed

T = TypeVar("T")

Fields: TypeAlias = dict[str, Any]
"""What a read made of a document: its model's attributes, less those that have problems."""

if TYPE_CHECKING:
    MayBeAbsent: TypeAlias = T | Unset
else:  # `UNSET` is such a field's default, and never what a document holds
    MayBeAbsent = Annotated[T, "or UNSET"]


def member_names(model: type[BaseModel]) -> list[str]:
    """The members that the spec defines for a kind of document."""
    return [name for name in model.__pydantic_fields__ if name != "extra_fields"]


def members_schema(model: type[BaseModel], names: Collection[str], **settings: Any) -> Schema:
    """The core schema of an object with some of a model's fields."""
    fields = {}
    for name in names:
        field = model.__pydantic_fields__[name]
        schema = schema_of(field.rebuild_annotation())
        if not field.is_required():
            schema = core_schema.with_default_schema(schema, default=field.default)
        fields[name] = core_schema.typed_dict_field(schema, required=field.is_required())
    return core_schema.typed_dict_schema(fields, **settings)


class Members(Checker):
    """Checks members, and leaves declarations and fill values as trees for the layout to read."""

    def __init__(
        self, model: type[BaseModel], names: Collection[str], *, closed: bool = False
    ) -> None:
        def as_tree(node: Schema) -> Schema:
            is_any = node["type"] == "function-after" and node["schema"]["type"] == "any"
            return core_schema.any_schema() if is_any or mark_of(node, "zarr_slot") else node

        extra = "forbid" if closed else "ignore"
        config = {"strict": True, "extra_fields_behavior": extra}
        super().__init__(lambda: rewrite(members_schema(model, names, config=config), as_tree))

    def read(self, tree: Any) -> tuple[Fields, list[ValidationProblem]]:
        """The members that are right, and the problems of the others."""
        try:
            return self.validate(tree), []
        except ValidationError as error:
            problems = self.problems(error, tree)
            if type(tree) is str:
                problems = [
                    changed(p, message=f"{p.message} (pass JSON text as bytes)") for p in problems
                ]
            return self.salvage(tree, {p.loc[0] for p in problems if p.loc}), problems
