"""Definitions: what the library knows about one name at one extension point."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any, ClassVar, Generic, TypeAlias

from typing_extensions import TypeVar

from zarr_metadata.definition.bridge.checker import Checker, is_model, schema_of
from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.definition.rules import Problems
from zarr_metadata.json_values.views import JSON
from zarr_metadata.pickles import built_in
from zarr_metadata.problems import Loc, ValidationProblem

C = TypeVar("C", default=Any)
"""The class of a definition's configuration."""

Split: TypeAlias = tuple[str | None, Any, Sequence[ValidationProblem]]
"""A declaration's name and configuration, each None if unusable, and its problems."""


class Syntax:
    """How declarations of a kind are written. Each format has its own."""

    settings_at: Loc = ()
    """Where the configuration is within a declaration."""
    default_context: tuple[str, str]
    """The module and the name of the format's default context."""

    def split(self, tree: Any) -> Split:
        """Take a declaration apart."""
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
class Definition(Generic[C]):
    """What every kind of definition has. It is generic in the class of its configuration.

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
    configuration: type[C] = Configuration  # type: ignore[assignment]
    rules: Sequence[Callable[[C], Problems | None]] = ()
    simplify: Callable[[Any, C], JSON] | None = None
    schema: Mapping[str, Any] | Callable[[Any], Mapping[str, Any]] | None = None
    description: str = ""
    pattern: str | None = None
    canonical_name: Callable[[C], str] | None = None

    # Set by each kind.
    kind: ClassVar[type["Definition"]]
    label: ClassVar[str]
    syntax: ClassVar[Syntax]
    home: ClassVar[tuple[str, str] | None] = None  # each built-in one has its context's own

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "syntax" in vars(cls):
            cls.kind = cls

    def __post_init__(self) -> None:
        if is_model(self.configuration) and self.configuration is not Configuration:
            self._adopt(self.configuration)
        for name, value in vars(self).items():
            if name.endswith("rules"):
                if callable(value):
                    raise TypeError(f"{name} takes a list of functions: {name}=[{value.__name__}]")
                vars(self)[name] = tuple(value)

    def _adopt(self, configuration: Any) -> None:
        """Tell a configuration's class of this name, so that its instances can stand for it."""
        if not issubclass(configuration, Configuration):
            raise TypeError(f"the configuration of {self.name!r} must subclass Configuration")
        known = configuration.__definitions__
        is_taken = known and known[0].home  # a user's definition never changes a built-in class
        if not is_taken and self.name not in (other.name for other in known):
            configuration.__definitions__ = (*known, self)
        if not configuration.__module__.startswith(("zarr_metadata.", "pydantic.")):
            schema_of(configuration)  # a user's mistake shows now, and not in the middle of a read

    @cached_property
    def checker(self) -> Checker:
        return Checker(partial(schema_of, self.configuration))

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
        if self.home:
            return built_in, (*self.home, self.kind, self.name)
        return partial(type(self), **self._values()), ()
