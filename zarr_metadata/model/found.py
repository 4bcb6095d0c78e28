"""What a reading and its model both know of a document."""

from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

from zarr_metadata.definition.context import Context
from zarr_metadata.definition.declarations import Declaration, UnclaimedDeclaration, at_any_depth
from zarr_metadata.definition.layout import Layout
from zarr_metadata.json_values.views import EMPTY
from zarr_metadata.problems import (
    Loc,
)
from zarr_metadata.v3.kinds import ExtraFieldDefinition


class Found:
    """What both a reading and its model know."""

    __slots__ = ()
    _tree: Any
    _context: Context
    _layout: Layout | None = None
    _extra: Mapping[str, Declaration] = EMPTY
    # In a v3 group with consolidated metadata: reads the entries once, and gives their reading.
    _read_entries: Callable[[], Any] | None = None

    @property
    def context(self) -> Context:
        """The context that the document was read in."""
        return self._context

    def declarations(self) -> Iterator[tuple[Loc, Declaration]]:
        """Each declaration at any depth, with its location."""
        if self._layout is not None:
            yield from self._layout.declarations
        if self._extra:
            yield from at_any_depth(((key,), field) for key, field in self._extra.items())

    @property
    def unclaimed_declarations(self) -> Mapping[Loc, UnclaimedDeclaration]:
        """By location, each declaration that the context does not claim and a reader needs.

        Extra fields that say `"must_understand": false` are left out.
        """
        return MappingProxyType(dict(self._unclaimed()))

    def _unclaimed(self) -> list[tuple[Loc, UnclaimedDeclaration]]:
        return [
            (loc, d)
            for loc, d in self.declarations()
            if type(d) is UnclaimedDeclaration and not is_waived(d)
        ]


def is_waived(declaration: Declaration) -> bool:
    """Whether it is an extra field that a reader may ignore."""
    is_extra = issubclass(declaration.read_as, ExtraFieldDefinition)
    return is_extra and declaration.configuration.get("must_understand") is False
