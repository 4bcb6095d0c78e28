"""Declarations: the value at an extension point, as a context read it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from pydantic import BaseModel

from zarr_metadata.definition.base import Definition
from zarr_metadata.definition.bridge.json_types import AS_TREE, instance_schema
from zarr_metadata.definition.canonical import json_key, simplest
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.draft import DeclarationDraft
from zarr_metadata.json_values.views import EMPTY, JSON, Frozen, JSONObject, copied, text_of
from zarr_metadata.pickles import restore
from zarr_metadata.problems import Loc, ValidationProblem
from zarr_metadata.wording import show


class Declaration(Frozen, DeclarationDraft):
    """What the three sorts of declaration share. Two are equal if their simplest spellings are.

    Attributes:
        name: The name as written, or None if there is none.
        read_as: The kind that it was read as, such as `CodecDefinition`.
        definition: The definition that claims it, if any.
        problems: What is wrong with it and the declarations in it, whatever array it is part of.
            Their locations start at the declaration.
    """

    __slots__ = ()
    name: str | None
    read_as: type[Definition]
    definition: Definition | None
    problems: tuple[ValidationProblem, ...]

    # The rest is for the package itself. `tree` and `settings` are shared, and never to be changed.
    context: Context
    settings: Any  # the configuration's tree, or None if it is unusable
    parsed: Any  # for a refused declaration, whatever is still usable; if unclaimed, None
    nested: tuple[tuple[Loc, "Declaration"], ...] | None  # those inside, if `parsed` cannot tell

    @property
    def configuration(self) -> Mapping[str, JSON]:
        """The settings as written, read-only."""
        return JSONObject(self.settings) if type(self.settings) is dict else EMPTY

    def to_json(self) -> JSON:
        """A copy of the declaration as it was written."""
        return copied(self.read_as.syntax.as_written(self.name, self.tree))

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return instance_schema(cls, cls.to_json)

    __pydantic_serializer__ = AS_TREE

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        return {}

    def _key(self) -> tuple[object, ...]:
        return self.read_as, text_of(self.tree if self.problems else simplest(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Declaration) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        settings = f" {show(self.settings)}" if self.settings else ""
        return f"<{type(self).__name__} {self.read_as.label} {show(self.name)}{settings}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (Declaration, self.to_json(), self.read_as, self.context)


class AcceptedDeclaration(Declaration):
    """A declaration that a definition claims and finds nothing wrong with.

    Declarations inside it may still be refused, and it may not fit the array around it.
    """

    __slots__ = ()
    name: str
    definition: Definition
    parsed: Any
    """The typed configuration, with its defaults."""

    def to_numcodecs(self) -> Any:
        """The live numcodecs codec of a v2 codec or a `numcodecs.*` one.

        Raises:
            ValueError: It has no such codec, or it is `pickle`, whose chunks can run any code.
        """
        build = getattr(self.definition, "to_numcodecs", None)
        if build is None:
            raise ValueError(f"the {self.read_as.label} {self.name!r} has no numcodecs codec")
        return build(copied(self.settings, list))


class UnclaimedDeclaration(Declaration):
    """A well-formed declaration whose name nothing in the context claims."""

    __slots__ = ()
    name: str
    definition: None


class RefusedDeclaration(Declaration):
    """A declaration with problems of its own."""

    __slots__ = ()


ValidDeclaration: TypeAlias = AcceptedDeclaration | UnclaimedDeclaration
"""A declaration in a model, where none is refused."""

Located: TypeAlias = tuple[Loc, Declaration]

_SCALARS = {str, int, float, bool}


def held_by(value: Any, loc: Loc = ()) -> Iterator[Located]:
    """The outermost declarations in a parsed value."""
    if isinstance(value, Declaration):
        yield loc, value
    elif isinstance(value, BaseModel):
        for name, field in type(value).__pydantic_fields__.items():
            if type(item := getattr(value, name)) not in _SCALARS:
                yield from held_by(item, (*loc, json_key(name, field)))
    elif isinstance(value, tuple | Mapping):
        for key, item in enumerate(value) if isinstance(value, tuple) else value.items():
            if type(item) not in _SCALARS:
                yield from held_by(item, (*loc, key))


def at_any_depth(declarations: Iterable[Located], loc: Loc = ()) -> Iterator[Located]:
    """Each declaration, followed by those inside it."""
    for at, declaration in declarations:
        yield loc + at, declaration
        definition = declaration.definition
        if definition is not None and definition.checker.holds_declarations:
            nested = (
                held_by(declaration.parsed) if declaration.nested is None else declaration.nested
            )
            yield from at_any_depth(nested, loc + at + definition.syntax.settings_at)


def with_problems(
    declarations: Iterable[Located], problems: Iterable[ValidationProblem]
) -> Iterator[tuple[Loc, Declaration, tuple[ValidationProblem, ...]]]:
    """Each declaration, with the problems located in it or in the declarations it contains."""
    within: dict[Loc, list[ValidationProblem]] = {}
    for problem in problems:
        for length in range(len(problem.loc) + 1):
            within.setdefault(problem.loc[:length], []).append(problem)
    for loc, declaration in declarations:
        yield loc, declaration, tuple(within.get(loc, ()))


def canonical_of(declaration: Declaration, problems: Iterable[ValidationProblem] = ()) -> JSON:
    """The simplest spelling of a declaration, or None if it has problems."""
    if declaration.problems or any(True for _ in problems):
        return None
    return copied(declaration.read_as.syntax.as_written(declaration.name, simplest(declaration)))
