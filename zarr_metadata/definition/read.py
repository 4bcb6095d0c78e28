"""Reading one declaration with the definition that claims it."""

import re
from dataclasses import dataclass
from typing import Any

from pydantic_core import ValidationError, core_schema

from zarr_metadata import limits
from zarr_metadata._wording import show
from zarr_metadata.definition.base import Definition
from zarr_metadata.definition.cache import LONGEST_TEXT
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
from zarr_metadata.definition.draft import Draft
from zarr_metadata.definition.messages import locate
from zarr_metadata.definition.rules import Partial, apply, without
from zarr_metadata.json_values.own import own
from zarr_metadata.json_values.views import fingerprint
from zarr_metadata.problems import (
    LEFT_OUT,
    MetadataValidationError,
    ValidationProblem,
    capped,
    changed,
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
    text: Any = tree if type(tree) is str else fingerprint(tree)
    key: Any = kind, depth, text
    cache = context._cache
    declaration: Declaration | None = cache.entries.get(key)
    if declaration is None:
        if len(text) > LONGEST_TEXT:
            key = text = None  # or each level of a large, deep declaration would hold a copy
        name, settings, problems = kind.syntax.split(tree)
        declaration = _read(context, kind, tree, name, settings, problems, depth)
        if text is not None:
            cache.offer(key, text, declaration)
    return declaration


def read_afresh(context: Context, kind: type[Definition], tree: Any) -> Declaration:
    """The same without the cache, for a declaration that seldom comes twice."""
    name, settings, problems = kind.syntax.split(tree)
    return _read(context, kind, tree, name, settings, problems, 1)


def read_member(context: Context, kind: type[Definition], key: str, tree: Any) -> Declaration:
    """The declaration that a member is, named by its key."""
    settings, definition = tree, context._claimant(kind, key)
    # Any extension object may say whether it must be understood.
    has_flag = type(tree) is dict and type(tree.get("must_understand")) is bool
    if has_flag and definition is not None and definition.leaves_out_must_understand:
        settings = {name: value for name, value in tree.items() if name != "must_understand"}
    return _read(context, kind, tree, key, settings, [], 1)


def _unread(
    context: Context, kind: type[Definition], tree: Any, problems: list[ValidationProblem]
) -> Declaration:
    return _read(context, kind, tree, None, None, problems, 1)


def _read(
    context: Context,
    kind: type[Definition],
    tree: Any,
    name: str | None,
    settings: Any,
    problems: list[ValidationProblem],
    depth: int,
) -> Declaration:
    draft: Any = Draft()
    draft.name = name
    draft.read_as = kind
    draft._context = context
    draft._tree = tree
    draft._settings = settings
    draft._parsed = draft._nested = None
    draft.definition = definition = context._claimant(kind, name)
    if definition is None:
        problems += [] if name is None else kind.syntax.name_problems(name, tree)
    elif settings is None and problems:
        draft._parsed = Partial(definition.configuration, {})
    elif definition.pattern:
        _parse_name(draft, problems)
    else:
        _parse(draft, settings, problems, depth)
    sort = (
        RefusedDeclaration
        if problems
        else AcceptedDeclaration
        if definition
        else UnclaimedDeclaration
    )
    if draft._nested:
        for loc, inner in draft._nested:
            if len(problems) <= limits.PROBLEMS:
                problems += under(kind.syntax.settings_at + loc, inner.problems)
    draft.problems = capped(problems) if problems else ()
    draft.__class__ = sort
    return draft  # type: ignore[no-any-return]


def _parse(draft: Any, settings: Any, problems: list[ValidationProblem], depth: int) -> None:
    """Fill in the usable configuration and add its own problems.

    If anything has problems, also fill in the declarations inside it.
    """
    definition = draft.definition
    validate, holds_declarations, rules = definition.plan
    scope = _Scope(draft._context, depth + 1) if holds_declarations else None
    try:
        parsed = validate(settings, context=scope) if scope else validate(settings)
    except ValidationError as error:
        checker = definition.checker
        found = checker.problems(error, settings, scope)
        problems += under(definition.syntax.settings_at, found)
        if scope:
            draft._nested = () if found[-1] is LEFT_OUT else scope.locate(definition, settings)
        broken = {problem.loc[0] for problem in found if problem.loc}
        parsed = Partial(definition.configuration, checker.salvage(settings, broken, scope))
    else:
        if scope and scope.problems:
            draft._nested = tuple(held_by(parsed))
    if rules and (found := apply(rules, parsed)):
        problems += under(definition.syntax.settings_at, found)
        if scope and draft._nested is None:
            draft._nested = tuple(held_by(parsed))
        parsed = without(definition, parsed, found)
    draft._parsed = parsed


def _parse_name(draft: Any, problems: list[ValidationProblem]) -> None:
    """Fill in the configuration that a name such as `r16` spells out. Its problems lie in the name."""
    definition, name = draft.definition, draft.name
    stray = (unknown_key((key,), value, ()) for key, value in draft._settings.items())
    problems += under(definition.syntax.settings_at, stray)
    match = re.fullmatch(definition.pattern, name)
    parts = {key: text for key, text in (match.groupdict() if match else {}).items() if text}
    if any(text.isdecimal() and len(text) > limits.NAME_DIGITS for text in parts.values()):
        problems.append(past_limit((), "too_many_digits", f"{limits.NAME_DIGITS} digits in a name"))
        draft._parsed = Partial(definition.configuration, {})
        return
    found: list[ValidationProblem] = []
    _parse(
        draft, {k: int(text) if text.isdecimal() else text for k, text in parts.items()}, found, 1
    )
    problems += [changed(p, loc=(), message=f"{p.message} in {show(name)}") for p in found]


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
        key = kind, id(tree)
        declaration = self.seen.get(key)
        if declaration is None:
            if self.problems > limits.PROBLEMS:
                declaration = _unread(self.context, kind, tree, [LEFT_OUT])
            elif self.depth > limits.DECLARATION_DEPTH:
                declaration = _unread(self.context, kind, tree, [_TOO_DEEP])
            else:
                declaration = read_declaration(self.context, kind, tree, self.depth)
            self.seen[key] = declaration
            if declaration.problems:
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
            json_schema_input_schema=core_schema.any_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(Declaration.to_json),
        )
