"""Definitions: what the library knows about one name at one extension point."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from importlib import import_module
from typing import Any, ClassVar

from zarr_metadata.definition.checker import Checker, is_model, schema_of
from zarr_metadata.definition.configuration import Configuration
from zarr_metadata.definition.rules import Rule
from zarr_metadata.json_values.views import JSON
from zarr_metadata.problems import Loc, ValidationProblem


class Syntax:
    """How declarations of a kind are written. Each format has its own."""

    settings_at: Loc = ()
    """Where the configuration is within a declaration."""

    def split(self, tree: Any) -> tuple[str | None, Any, list[ValidationProblem]]:
        """A declaration's name and configuration, each None if unusable, and its problems."""
        raise NotImplementedError

    def name_problems(self, name: str, tree: Any) -> list[ValidationProblem]:
        """What is wrong with a name that nothing claims."""
        return []

    def join(self, name: str, settings: Any, tree: Any) -> JSON:
        """The simplest spelling of the declaration `tree`, given that of its parts."""
        raise NotImplementedError

    def as_written(self, name: str | None, tree: Any) -> JSON:
        """The declaration as users see it."""
        return tree

    def read_alone(self, tree: Any) -> tuple[str | None, Any]:
        """Undoes `as_written`: the name, if the value does not hold it, and the value."""
        return None, tree

    def json_schema(
        self, kind: type["Definition"], definitions: Any, components: Any
    ) -> dict[str, Any]:
        """The JSON Schema of any declaration of the kind, with a case for each definition."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Definition:
    """What every kind of definition has.

    Attributes:
        name: The name that it claims.
        configuration: The `Configuration` subclass that its settings must fit.
        rules: Checks that the type cannot make. Each takes the parsed configuration and yields
            problems located in it. A rule that reads a faulty setting is skipped.
        simplify: Takes the settings that are not at their defaults, as a dict, and the parsed
            configuration. Returns the canonical settings.
        schema: JSON Schema keywords that say of the configuration what the rules say.
        description: A line for editors, with a link to the spec.
        pattern: A regular expression, to claim a family of names. Its named groups are the settings.
        canonical_name: Takes the parsed configuration, and returns the name's simplest spelling.
    """

    name: str
    configuration: Any = Configuration
    rules: Sequence[Rule] = ()
    simplify: Callable[[Any, Any], JSON] | None = None
    schema: Mapping[str, Any] | Callable[[Any], Mapping[str, Any]] | None = None
    description: str = ""
    pattern: str | None = None
    canonical_name: Callable[[Any], str] | None = None

    # Set by each kind.
    kind: ClassVar[type["Definition"]]
    label: ClassVar[str]
    syntax: ClassVar[Syntax]

    def __init_subclass__(cls) -> None:
        if "syntax" in vars(cls):
            cls.kind = cls

    def __post_init__(self) -> None:
        if is_model(self.configuration) and not issubclass(self.configuration, Configuration):
            raise TypeError(f"the configuration of {self.name!r} must subclass Configuration")
        if is_model(self.configuration) and not self.configuration.__module__.startswith(
            ("zarr_metadata.", "pydantic.")
        ):
            schema_of(
                self.configuration
            )  # a user's mistake shows now, and not in the middle of a read
        for name, value in vars(self).items():
            if name.endswith("rules"):
                if callable(value):
                    raise TypeError(f"{name} takes a list of functions: {name}=[{value.__name__}]")
                vars(self)[name] = tuple(value)

    @cached_property
    def checker(self) -> Checker:
        return Checker(partial(schema_of, self.configuration))

    @cached_property
    def plan(self) -> tuple[Callable[..., Any], bool, Sequence[Rule]]:
        """What each read needs, in one look-up."""
        return self.checker.validate, self.checker.holds_declarations, self.rules

    @property
    def leaves_out_must_understand(self) -> bool:
        return is_model(self.configuration) and "must_understand" not in self.checker.keys

    def claims(self, name: str) -> bool:
        """Whether this definition reads declarations with the name."""
        return bool(re.fullmatch(self.pattern, name)) if self.pattern else name == self.name

    def _values(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def __eq__(self, other: Any) -> bool:
        return self is other or (type(self) is type(other) and self._values() == other._values())

    def __hash__(self) -> int:
        return hash((type(self), self.name))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        if home := vars(self).get("_home"):
            return built_in, (*home, self.kind, self.name)
        return partial(type(self), **self._values()), ()


def built_in(module: str, context: str, kind: Any = None, name: str = "") -> Any:
    """A ready-made context or one of its definitions. Pickles name them, and do not copy them."""
    found = getattr(import_module(module), context)
    return found if kind is None else next(d for d in found.definitions(kind) if d.name == name)
