"""Where two trees differ."""

from collections.abc import Iterator
from typing import Any

from zarr_metadata.json_values.views import UNSET, text_of, tree_of
from zarr_metadata.problems import Loc


def differences(a: Any, b: Any, loc: Loc = ()) -> Iterator[tuple[Loc, Any, Any]]:
    """Each innermost place where they differ as JSON text, with both values or `UNSET`."""
    a, b = tree_of(a), tree_of(b)
    if type(a) is type(b) is dict:
        for key in a | b:
            yield from differences(a.get(key, UNSET), b.get(key, UNSET), (*loc, key))
    elif isinstance(a, list | tuple) and isinstance(b, list | tuple) and len(a) == len(b):
        for index, pair in enumerate(zip(a, b, strict=True)):
            yield from differences(*pair, (*loc, index))
    elif a is UNSET or b is UNSET or text_of(a) != text_of(b):
        yield loc, a, b
