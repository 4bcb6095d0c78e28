"""How a store or a file is to be read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from zarr_metadata.definition.context import Context
from zarr_metadata.model import Reading
from zarr_metadata.policy import Policy
from zarr_metadata.v2.kinds import ZarrV2Context
from zarr_metadata.v3.kinds import ZarrV3Context

R = TypeVar("R", bound=Reading[Any])


@dataclass
class Settings:
    """How to read. The context is for its own format; the other format gets its default."""

    context: Context | None = None
    policies: Sequence[Policy] = ()
    depth: int | None = None
    progress: Callable[[int], object] | None = None

    def __post_init__(self) -> None:
        # Nothing later would notice: a v2 store never looks at a context that is not a v2 one.
        if not isinstance(self.context, ZarrV3Context | ZarrV2Context | None):
            advice = ": pass it as `policy=`" if isinstance(self.context, Policy) else ""
            raise TypeError(f"expected a context, found a {type(self.context).__name__}{advice}")
        for policy in self.policies:
            if not isinstance(policy, Policy):
                raise TypeError(f"expected a Policy, found a {type(policy).__name__}")
        if self.depth is not None and self.depth < 0:
            raise ValueError(f"expected a depth of at least 0, found {self.depth}")

    def context_for(self, zarr_format: int) -> Context | None:
        is_v2 = isinstance(self.context, ZarrV2Context)
        return self.context if is_v2 == (zarr_format == 2) else None

    def checked(self, reading: R) -> R:
        for policy in self.policies:
            reading = policy.check(reading)
        return reading
