"""Running pydantic on one part of a tree, to get problems and whatever can still be used."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic_core import CoreConfig, ErrorDetails, SchemaValidator, ValidationError, core_schema

from zarr_metadata.definition.bridge.configuration import OUTSIDE_A_READ, STRICT
from zarr_metadata.definition.bridge.core_schemas import (
    SLOT,
    Schema,
    for_json,
    mark_of,
    nodes_of,
    rewrite,
)
from zarr_metadata.definition.bridge.messages import problems_of
from zarr_metadata.json_values.views import fingerprint
from zarr_metadata.problems import TOO_MANY_PROBLEMS, ValidationProblem

_CONFIG = CoreConfig(strict=True, allow_inf_nan=False)
_BUILDING = threading.RLock()  # pydantic's deferred build of a class is not safe under threads
_SAMPLE = 50_000  # the most values that are searched for every error


def is_model(type_: Any) -> bool:
    """Whether a type is a pydantic model class."""
    return isinstance(type_, type) and issubclass(type_, BaseModel)


def schema_of(type_: Any) -> Schema:
    """The core schema that checks a JSON tree against a type."""
    with _BUILDING:
        if is_model(type_):
            type_.model_rebuild()
            return rewrite(
                type_.__pydantic_core_schema__,
                lambda node: node["schema"] if mark_of(node, OUTSIDE_A_READ) else node,
            )
        # The tuple lets any type take a config.
        schema: Schema = TypeAdapter(tuple[type_], config=STRICT).core_schema
    outer = schema.get("schema", schema)
    inner = outer["items_schema"][0]
    return for_json(inner if outer is schema else {**schema, "schema": inner})


class Checker:
    """A validator that is built on first use."""

    def __init__(self, build: Callable[[], Schema]) -> None:
        self._build = build

    @cached_property
    def schema(self) -> Schema:
        return self._build()

    @cached_property
    def validate(self) -> Callable[..., Any]:
        """Pydantic's own call, which raises `ValidationError`."""
        return SchemaValidator(self.schema, _CONFIG).validate_python

    @cached_property
    def holds_declarations(self) -> bool:
        return any(mark_of(node, SLOT) for node in nodes_of(self.schema))

    def problems(
        self, error: ValidationError, tree: Any, scope: Any = None, whose: str = ""
    ) -> list[ValidationProblem]:
        """The problems behind an error of `validate`, which stops early in a long list.

        `whose` follows what each message says was expected, as in " for uint8".
        """
        errors = error.errors(include_url=False) if error.error_count() <= _SAMPLE else []
        cut: set[int] = set()
        if self._stops_early or not errors:
            sample = tree if len(fingerprint(tree)) < _SAMPLE else _sampled(tree, cut)
            # A container that was cut short says nothing about the real one.
            more = [e for e in self.every_error(sample, scope) if id(e["input"]) not in cut]
            known = {e["loc"] for e in more}
            errors = more + [e for e in errors if e["loc"] not in known]
        problems = problems_of(errors, tree, self.keys, whose)
        return [*problems, TOO_MANY_PROBLEMS] if cut else problems

    def read(
        self, tree: Any, scope: Any = None
    ) -> tuple[dict[str, Any], Sequence[ValidationProblem]]:
        """For the schema of an object: the members that are right, and the problems of the others."""
        try:
            return self.validate(tree, context=scope), ()
        except ValidationError as error:
            problems = self.problems(error, tree, scope)
            return self.salvage(tree, problems, scope), problems

    def every_error(self, tree: Any, scope: Any) -> list[ErrorDetails]:
        """Pydantic's errors without stopping early, for a tree of modest size."""
        try:
            self._thorough(tree, context=scope)
        except ValidationError as error:
            return error.errors(include_url=False)
        return []

    def salvage(
        self, tree: Any, problems: Sequence[ValidationProblem], scope: Any
    ) -> dict[str, Any]:
        """The fields of an object, parsed, except those in which its problems lie."""
        broken = {problem.loc[0] for problem in problems if problem.loc}
        if type(tree) is not dict or not self._fields:
            return {}
        sound = {key: tree[key] for key in self.names if key in tree and key not in broken}
        try:
            fields = self._partial(sound, context=scope)
        except ValidationError:  # problems were left out, so not all broken keys are known
            return {}
        for key in broken:  # not even a default may stand for it
            fields.pop(self.names.get(key, ""), None)
        return fields

    @cached_property
    def keys(self) -> list[str]:
        return list(self.names)

    @property
    def has_required(self) -> bool:
        """Whether an empty object lacks a member."""
        return any(field["schema"]["type"] != "default" for field in self._fields.values())

    @cached_property
    def names(self) -> dict[Any, str]:
        """For each key, the field that reads it."""
        aliases = {name: field.get("validation_alias") for name, field in self._fields.items()}
        return {alias if type(alias) is str else name: name for name, alias in aliases.items()}

    @cached_property
    def _stops_early(self) -> bool:
        return any(node.get("fail_fast") for node in nodes_of(self.schema))

    @cached_property
    def _fields(self) -> dict[str, Schema]:
        refs = {node.get("ref"): node for node in self.schema.get("definitions", ())}
        node = self.schema
        while "schema" in node or "schema_ref" in node:
            node = node.get("schema") or refs[node["schema_ref"]]
        return dict(node.get("fields", {}))

    @cached_property
    def _partial(self) -> Callable[..., dict[str, Any]]:
        fields = {
            name: core_schema.typed_dict_field(
                field["schema"], required=False, validation_alias=field.get("validation_alias")
            )
            for name, field in self._fields.items()
        }
        optional = core_schema.typed_dict_schema(fields, config=_CONFIG)
        schema = core_schema.definitions_schema(optional, self.schema.get("definitions", []))
        return SchemaValidator(schema, _CONFIG).validate_python

    @cached_property
    def _thorough(self) -> Callable[..., Any]:
        def change(node: Schema) -> Schema:
            if node["type"] == "model":
                # For the class itself, pydantic would reuse the validator that stops early.
                return {**node, "cls": type(node["cls"].__name__, (node["cls"],), {})}
            return {**node, "fail_fast": False} if node.get("fail_fast") else node

        return SchemaValidator(rewrite(self.schema, change), _CONFIG).validate_python


def _sampled(tree: Any, cut: set[int]) -> Any:
    """A copy of the tree's first values. `cut` gets the ids of its unfinished containers."""
    left = _SAMPLE

    def copy(value: Any) -> Any:
        nonlocal left
        left -= 1
        if type(value) not in (dict, list):
            return value
        items = {}
        for key, item in value.items() if type(value) is dict else enumerate(value):
            if left <= 0:
                break
            items[key] = copy(item)
        if left > 0:
            return value  # whole parts keep their identity, by which a scope knows them
        part = items if type(value) is dict else list(items.values())
        cut.add(id(part))
        return part

    return copy(tree)
