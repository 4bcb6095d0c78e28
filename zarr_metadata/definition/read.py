"""Reading one declaration with the definition that claims it."""

import marshal
import re
from dataclasses import dataclass, replace
from typing import Any

from pydantic_core import ValidationError, core_schema

from zarr_metadata import limits
from zarr_metadata._wording import show
from zarr_metadata.definition.base import Definition, Partial, apply, without
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.core_schemas import Schema
from zarr_metadata.definition.declarations import (
    AcceptedDeclaration,
    Declaration,
    Located,
    RefusedDeclaration,
    UnclaimedDeclaration,
    held_by,
)
from zarr_metadata.definition.messages import locate
from zarr_metadata.json_values.own import own
from zarr_metadata.problems import (
    LEFT_OUT,
    MetadataValidationError,
    ValidationProblem,
    capped,
    past_limit,
    under,
    unknown_key,
)

_TOO_DEEP = past_limit(
    (), "too_deep", f"{limits.DECLARATION_DEPTH} declarations inside one another"
)


def resolve(value: object, kind: type[Definition], context: Context) -> Declaration:
    """Read one declaration alone. Its problems, if any, are in `declaration.problems`."""
    try:
        tree, problems = own(value)
    except MetadataValidationError as error:
        tree, problems = None, list(error.problems)
    if problems:
        return _unread(context, kind.kind, tree, problems)
    name, tree = kind.syntax.read_alone(tree)
    return (
        read_declaration(context, kind.kind, tree)
        if name is None
        else read_member(context, kind.kind, name, tree)
    )


def read_declaration(
    context: Context, kind: type[Definition], tree: Any, depth: int = 1
) -> Declaration:
    """The declaration that a tree is, from the context's cache if it was seen before."""
    # Unlike a value's own hash, its marshalled form keeps true, 1 and 1.0 apart.
    text = tree if type(tree) is str else marshal.dumps(tree)
    key = kind, depth, text
    declaration: Declaration | None = context._cache.get(key)
    if declaration is None:
        name, settings, problems = kind.syntax.split(tree)
        declaration = _read(context, kind, tree, name, settings, problems, depth)
        context._cache.put(key, declaration, len(text), len(declaration.problems))
    return declaration


def read_member(context: Context, kind: type[Definition], key: str, tree: Any) -> Declaration:
    """The declaration that a member is, named by its key."""
    return _read(context, kind, tree, key, tree, [], 1)


def _read(
    context: Context,
    kind: type[Definition],
    tree: Any,
    name: str | None,
    settings: Any,
    problems: list[ValidationProblem],
    depth: int,
) -> Declaration:
    definition = parsed = nested = None
    inside: list[ValidationProblem] = []
    if name is not None:
        definition = context.claimant(kind, name)
        if definition is None:
            problems += kind.syntax.name_problems(name, tree)
        elif settings is None and problems:
            parsed = Partial(definition.configuration, {})
        elif definition.pattern:
            parsed = _parse_name(context, definition, name, settings, problems)
        else:
            parsed, nested, inside = _parse(context, definition, settings, problems, depth)
    cls = (
        RefusedDeclaration
        if problems
        else AcceptedDeclaration
        if definition
        else UnclaimedDeclaration
    )
    declaration = object.__new__(cls)
    vars(declaration).update(
        name=name,
        read_as=kind,
        definition=definition,
        _context=context,
        _tree=tree,
        _settings=settings,
        _parsed=parsed,
        _nested=nested,
        problems=capped(problems + inside) if problems or inside else (),
    )
    return declaration


def _unread(
    context: Context, kind: type[Definition], tree: Any, problems: list[ValidationProblem]
) -> Declaration:
    return _read(context, kind, tree, None, None, problems, 1)


def _parse(
    context: Context,
    definition: Definition,
    settings: Any,
    problems: list[ValidationProblem],
    depth: int,
) -> tuple[Any, tuple[Located, ...] | None, list[ValidationProblem]]:
    """The usable configuration, with the declarations in it and their problems if any has some.

    The configuration's own problems are added to `problems`.
    """
    checker, at = definition.checker, definition.syntax.settings_at
    scope = _Scope(context, depth + 1) if checker.holds_declarations else None
    nested = None
    try:
        parsed = checker.validate(settings, context=scope)
    except ValidationError as error:
        found = checker.problems(error, settings, scope)
        problems += under(at, found)
        if scope:
            nested = () if LEFT_OUT in found else scope.locate(definition, settings)
        broken = {problem.loc[0] for problem in found if problem.loc}
        parsed = Partial(definition.configuration, checker.salvage(settings, broken, scope))
    else:
        if scope and scope.problems:
            nested = tuple(held_by(parsed))
    if definition.rules and (found := apply(definition.rules, parsed)):
        problems += under(at, found)
        if scope and nested is None:
            nested = tuple(held_by(parsed))
        parsed = without(definition, parsed, found)
    inside = []
    for loc, declaration in nested or ():
        inside += under(at + loc, declaration.problems)
        if len(inside) > limits.PROBLEMS:
            break
    return parsed, nested, inside


def _parse_name(
    context: Context,
    definition: Definition,
    name: str,
    settings: Any,
    problems: list[ValidationProblem],
) -> Any:
    """The configuration that a name such as `r16` spells out. Its problems lie in the name."""
    at = definition.syntax.settings_at
    problems += under(at, (unknown_key((key,), value, ()) for key, value in settings.items()))
    match = re.fullmatch(definition.pattern or "", name)
    parts = {key: text for key, text in (match.groupdict() if match else {}).items() if text}
    if any(text.isdecimal() and len(text) > limits.NAME_DIGITS for text in parts.values()):
        problems.append(past_limit((), "too_many_digits", f"{limits.NAME_DIGITS} digits in a name"))
        return Partial(definition.configuration, {})
    values = {key: int(text) if text.isdecimal() else text for key, text in parts.items()}
    found: list[ValidationProblem] = []
    parsed, _, _ = _parse(context, definition, values, found, 1)
    problems += [replace(p, loc=(), message=f"{p.message} in {show(name)}") for p in found]
    return parsed


class _Scope:
    """Pydantic's validation context for a configuration that holds declarations."""

    __slots__ = ("context", "depth", "locating", "problems", "seen")

    def __init__(self, context: Context, depth: int) -> None:
        self.context = context
        self.depth = depth
        self.problems = 0
        self.locating = False
        # A faulty configuration is validated again, which would double the work at each depth.
        self.seen: dict[tuple[type, int], Declaration] = {}

    def read(self, kind: type[Definition], tree: Any) -> Declaration:
        declaration = self.seen.get((kind, id(tree)))
        if declaration is None:
            if self.problems > limits.PROBLEMS:
                declaration = _unread(self.context, kind, tree, [LEFT_OUT])
            elif self.depth > limits.DECLARATION_DEPTH:
                declaration = _unread(self.context, kind, tree, [_TOO_DEEP])
            else:
                declaration = read_declaration(self.context, kind, tree, self.depth)
            self.seen[kind, id(tree)] = declaration
            self.problems += len(declaration.problems)
        if self.locating:
            raise _Found(declaration)
        return declaration

    def locate(self, definition: Definition, settings: Any) -> tuple[Located, ...]:
        """The declarations in a faulty configuration. Pydantic tells the places of errors only."""
        self.locating = True
        errors = definition.checker.every_error(settings, self)
        self.locating = False
        found = ((error, error.get("ctx", {}).get("error")) for error in errors)
        located = {
            locate(e, settings)[0]: why.args[0] for e, why in found if isinstance(why, _Found)
        }
        return tuple(located.items())


class _Found(ValueError):
    def __str__(self) -> str:
        return "a declaration"


@dataclass(frozen=True)
class ReadAs:
    """Marks a field that holds a declaration: `Annotated[Declaration, ReadAs(CodecDefinition)]`."""

    kind: type[Definition]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Schema:
        kind = self.kind.kind

        def read(tree: Any, info: core_schema.ValidationInfo) -> Any:
            scope = info.context
            return scope.read(kind, tree) if type(scope) is _Scope else tree

        return core_schema.with_info_plain_validator_function(
            read,
            metadata={"zarr_slot": kind},
            serialization=core_schema.plain_serializer_function_ser_schema(Declaration.to_json),
        )
