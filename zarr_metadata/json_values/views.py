"""Read-only views of a tree, and copies of it."""

import json
import pickle
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any, Final, Literal, TypeAlias

import msgspec

from zarr_metadata.wording import show

JSON: TypeAlias = Any
"""Any JSON value. It is `Any` because nobody wants to narrow `attributes["a"][0]` step by step."""


class Unset(Enum):
    """The type of `UNSET`."""

    UNSET = "UNSET"

    def __repr__(self) -> str:
        return "UNSET"

    __str__ = __repr__

    def __bool__(self) -> Literal[False]:
        return False


UNSET: Final = Unset.UNSET
"""No member at all, as opposed to a member that is `null`. It is falsy."""


class HoldsTree:
    """Something that stands for a tree, and so counts as JSON wherever JSON is taken."""

    __slots__ = ()

    def __tree__(self) -> Any:
        raise NotImplementedError


def tree_of(value: Any) -> Any:
    """The tree that a view, a declaration or a model stands for. Any other value is itself."""
    return value.__tree__() if isinstance(value, HoldsTree) else value


class Frozen:
    """An object whose attributes are set once, through `vars`."""

    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is read-only")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is read-only")


class JSONObject(HoldsTree, Mapping[str, JSON]):
    """A read-only JSON object. Lists in it appear as tuples, when they are first looked at."""

    __slots__ = ("_seen", "_tree")

    def __init__(self, tree: dict[str, Any]) -> None:
        self._tree: dict[str, Any] = tree
        self._seen: dict[str, JSON] = {}

    def __tree__(self) -> dict[str, Any]:
        return self._tree

    def __getitem__(self, key: str) -> JSON:
        value = self._tree[key]
        if type(value) not in _CONTAINERS:
            return value
        if key not in self._seen:
            self._seen[key] = view(value)
        return self._seen[key]

    def __contains__(self, key: object) -> bool:
        return key in self._tree

    def __iter__(self) -> Iterator[str]:
        return iter(self._tree)

    def __len__(self) -> int:
        return len(self._tree)

    def __hash__(self) -> int:
        return hash(frozenset(self._tree))

    def __repr__(self) -> str:
        return show(self._tree, 200)

    def __reduce__(self) -> tuple[Any, ...]:
        return JSONObject, (self._tree,)


_CONTAINERS = (dict, list)
EMPTY: Final = JSONObject({})


def view(tree: Any) -> JSON:
    """A tree as a value that is read-only at every level."""
    if type(tree) is dict:
        return JSONObject(tree)
    if type(tree) is list:
        return tuple([view(item) if type(item) in _CONTAINERS else item for item in tree])
    return tree


def copied(value: Any, array: type = tuple) -> JSON:
    """A new copy of a tree or a view, with arrays of the given type."""
    kind = type(value)
    if kind is dict:
        return {key: copied(item, array) for key, item in value.items()}
    if kind is list or kind is tuple:
        return array([copied(item, array) for item in value])
    return copied(value.__tree__(), array) if kind is JSONObject else value


def fingerprint(tree: Any) -> bytes:
    """Bytes that two trees share only if they are written alike. Unlike `==`, it tells true from 1."""
    try:
        return msgspec.msgpack.encode(tree)
    except (OverflowError, TypeError):  # an integer of more than 64 bits, or a `HugeNumber`
        return b"\xc1" + pickle.dumps(tree)  # MessagePack never begins with that byte


# Text tells true from 1 and -0.0 from 0.0, and finds NaN equal to itself.
text_of = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), check_circular=False, default=tree_of
).encode
