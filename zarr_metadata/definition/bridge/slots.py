"""Fields that hold a declaration. Pydantic hands each one to the scope of the read."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import core_schema

from zarr_metadata.definition.base import Definition
from zarr_metadata.definition.bridge.core_schemas import SLOT, Schema
from zarr_metadata.definition.bridge.messages import validation_error
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.read import Scope, resolve
from zarr_metadata.pickles import built_in


@dataclass(frozen=True)
class ReadAs:
    """Marks a field that holds a declaration: `Annotated[Declaration, ReadAs(CodecDefinition)]`.

    When you build the configuration yourself, the field takes JSON, a configuration or a
    declaration. The first two are read in the default context.
    """

    kind: type[Definition]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Schema:
        kind = self.kind.kind

        def read(value: Any, info: core_schema.ValidationInfo) -> Declaration:
            scope = info.context
            return scope.read(kind, value) if isinstance(scope, Scope) else _given(kind, value)

        return core_schema.with_info_plain_validator_function(
            read,
            metadata={SLOT: kind},
            json_schema_input_schema=core_schema.any_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(Declaration.to_json),
        )


def _given(kind: type[Definition], value: Any) -> Declaration:
    """The declaration for a value that a user passed to a configuration's constructor."""
    is_read = isinstance(value, Declaration) and value.read_as is kind
    declaration = value if is_read else resolve(value, kind, built_in(*kind.syntax.default_context))
    if declaration.problems:
        raise validation_error(kind.label, declaration.problems)
    return declaration
