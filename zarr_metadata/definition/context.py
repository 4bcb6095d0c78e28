"""Contexts: which definition reads which name."""

from collections.abc import Iterable
from typing import Any, Self, TypeVar, overload

from zarr_metadata.definition.base import Definition
from zarr_metadata.definition.cache import Cache
from zarr_metadata.json_values.views import Frozen
from zarr_metadata.pickles import built_in, restore
from zarr_metadata.wording import count

D = TypeVar("D", bound=Definition)


class ScopeConflictError(ValueError):
    """Two definitions claim one name, or a context would change what a model's declarations mean."""


class Context(Frozen):
    """An immutable set of definitions. Build a `ZarrV3Context` or a `ZarrV2Context`.

    Attributes:
        name: What the names of its JSON Schema components begin with.
    """

    name: str
    cache: Cache
    home: tuple[str, str] | None = None  # the module and the name of a built-in context
    _names: dict[tuple[type[Definition], str], Definition]
    by_name: dict[Any, Definition]  # by kind and name, those that claim one name and not a family
    _families: tuple[Definition, ...]

    def _fill(self, name: str, definitions: Iterable[Definition]) -> Self:
        names: dict[tuple[type[Definition], str], Definition] = {}
        for new in definitions:
            if names.setdefault((new.kind, new.name), new) != new:
                raise ScopeConflictError(f"two definitions claim the {new.label} {new.name!r}")
        families = tuple(definition for definition in names.values() if definition.pattern)
        for family in families:
            for (kind, taken), other in names.items():
                if kind is family.kind and not other.pattern and family.claims(taken):
                    raise ScopeConflictError(f"two definitions claim the {kind.label} {taken!r}")
        exact = {key: definition for key, definition in names.items() if not definition.pattern}
        vars(self).update(name=name, _names=names, by_name=exact, _families=families, cache=Cache())
        return self

    def _fill_slots(self, name: str, *slots: tuple[type[Definition], Iterable[Definition]]) -> None:
        definitions = []
        for kind, slot in slots:
            for definition in slot:
                if not isinstance(definition, kind):
                    raise TypeError(f"expected a {kind.__name__}, found {definition!r}")
                definitions.append(definition)
        self._fill(name, definitions)

    def claimant(self, kind: type[D], name: str) -> D | None:
        """The definition that reads this name as this kind, if there is one."""
        families = (d for d in self._families if d.kind is kind.kind and d.claims(name))
        found = self.by_name.get((kind.kind, name)) or next(families, None)
        return found if isinstance(found, kind) else None

    @overload
    def definitions(self) -> tuple[Definition, ...]: ...
    @overload
    def definitions(self, kind: type[D]) -> tuple[D, ...]: ...
    def definitions(self, kind: type[Definition] = Definition) -> tuple[Definition, ...]:
        """Every definition, or those of one kind."""
        return tuple(d for d in self._names.values() if isinstance(d, kind))

    def union(self, *others: Self, name: str | None = None) -> Self:
        """A context with the definitions of this one and of the others.

        Args:
            *others: Contexts of the same Zarr format.
            name: The new context's name. By default, the last name that the others have.

        Raises:
            ScopeConflictError: Two different definitions claim one name.
        """
        for other in others:
            if not isinstance(other, type(self)):
                raise TypeError(f"expected a {type(self).__name__}, found {other!r}")
        parts = (self, *others)
        if name is None:
            name = next((part.name for part in reversed(others) if part.name), "")
        return self.__restore__(name, [d for part in parts for d in part._names.values()])

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, type(self)) and self._names == other._names)

    def __hash__(self) -> int:
        return hash(frozenset(self._names))

    def __repr__(self) -> str:
        name = self.home[1] if self.home else self.name
        definitions = count(len(self._names), "definition")
        return f"<{type(self).__name__}{name and ' '}{name}: {definitions}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self.home:
            return built_in, self.home
        return restore, (type(self), self.name, self.definitions())

    @classmethod
    def __restore__(cls, name: str, definitions: Iterable[Definition]) -> Self:
        return object.__new__(cls)._fill(name, definitions)
