"""Where metadata will open with the right values, as measured on the real implementations."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from zarr_metadata.pickles import publish
from zarr_metadata.portability.implementations import BY_NAME
from zarr_metadata.portability.judge import verdicts_on
from zarr_metadata.portability.subjects import subject_of
from zarr_metadata.portability.verdicts import Verdict

__all__ = ["IMPLEMENTATIONS", "Verdict", "opens_in"]

IMPLEMENTATIONS: Mapping[str, str] = MappingProxyType(
    {name: implementation.version for name, implementation in BY_NAME.items()}
)
"""The version of each implementation that was measured, by its name."""


def opens_in(
    metadata: object, implementations: str | Iterable[str] | None = None
) -> dict[str, Verdict]:
    """What each implementation does with a node or a store. No chunk is read.

    Args:
        metadata: A reading, a model or a hierarchy.
        implementations: One or several names from `IMPLEMENTATIONS`. The default is all of them.

    Raises:
        TypeError: `metadata` is something else.
        ValueError: A name is not that of an implementation.
    """
    asked = [implementations] if isinstance(implementations, str) else implementations
    names = list(dict.fromkeys(BY_NAME if asked is None else asked))
    for name in names:
        if name not in BY_NAME:
            raise ValueError(f"expected one of {', '.join(BY_NAME)}, found {name!r}")
    return verdicts_on(subject_of(metadata), [BY_NAME[name] for name in names])


publish(__name__, Verdict)
