"""How a store or a file is to be read."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from zarr_metadata.definition.context import Context
from zarr_metadata.definition.several import Contexts, contexts_in, one_or_several
from zarr_metadata.model import Reading, kinds
from zarr_metadata.policy import Policy, with_node_rules

R = TypeVar("R", bound=Reading[Any])


class Settings:
    """How to read. A format that is given no context gets its default.

    Attributes:
        conventions: Whether to check declared conventions, and give the warnings about xarray.
        chunk_keys: Whether to look at the names of a few chunks of each array.
    """

    def __init__(
        self,
        context: Contexts = None,
        policy: Policy | Iterable[Policy] | None = None,
        depth: int | None = None,
        progress: Callable[[int], object] | None = None,
        *,
        conventions: bool = False,
        chunk_keys: bool = True,
    ) -> None:
        if isinstance(context, Policy):
            raise TypeError("expected a context, found a Policy: pass it as `policy=`")
        if depth is not None and depth < 0:
            raise ValueError(f"expected a depth of at least 0, found {depth}")
        self.contexts, self.policies = (
            contexts_in(context),
            one_or_several(policy, Policy, "Policy"),
        )
        self.depth, self.progress = depth, progress
        self.conventions = conventions or any(each.conventions for each in self.policies)
        self.chunk_keys = chunk_keys
        self.has_allow_list = any(each.refuse_unclaimed for each in self.policies)
        self._by_format = {
            zarr_format.number: given
            for zarr_format in (kinds.V2, kinds.V3)
            for given in self.contexts
            if isinstance(given, zarr_format.context_class)
        }
        if len(self._by_format) < len(self.contexts):
            raise TypeError("expected a context of Zarr v2 or v3, found one of neither")
        # The format that has no context, if the other has one.
        lacking = {2, 3} - self._by_format.keys()
        self.uncovered_format = min(lacking) if len(lacking) == 1 else None
        # The format that is read where a store has both.
        self.first_format = 2 if self.uncovered_format == 3 else 3

    def context_for(self, zarr_format: int) -> Context | None:
        return self._by_format.get(zarr_format)

    def checked(self, reading: R) -> R:
        """With what the policies find in each node. Their rules of the whole come after the walk."""
        for policy in self.policies:
            reading = with_node_rules(policy, reading)
        return reading
