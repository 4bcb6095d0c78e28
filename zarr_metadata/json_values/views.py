"""Read-only views of a tree, and copies of it."""

import json
import marshal
import pickle
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any, Final, Literal, TypeAlias

from pydantic_core import CoreSchema, SchemaSerializer, core_schema

from zarr_metadata._wording import show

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


class Written:
    """Something that stands for a tree, and so counts as JSON wherever JSON is taken."""

    __slots__ = ()
    _tree: Any


class Frozen:
    """An object whose attributes are set once, through `vars`."""

    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is read-only")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is read-only")


class JSONObject(Written, Mapping[str, JSON]):
    """A read-only JSON object. Lists in it appear as tuples, when they are first looked at."""

    __slots__ = ("_seen", "_tree")

    def __init__(self, tree: dict[str, Any]) -> None:
        self._tree: dict[str, Any] = tree
        self._seen: dict[str, JSON] = {}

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

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> CoreSchema:
        # A dict schema would copy what may be the bulk of the document.
        is_object = core_schema.custom_error_schema(
            core_schema.is_instance_schema(dict), "dict_type"
        )
        return core_schema.no_info_after_validator_function(cls, is_object)

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": True}

    # Lets a route return `node.attributes`, or a part of it.
    __pydantic_serializer__ = SchemaSerializer(
        core_schema.any_schema(
            serialization=core_schema.plain_serializer_function_ser_schema(lambda self: self._tree)
        ),
        {"ser_json_inf_nan": "constants"},
    )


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
    return copied(value._tree, array) if kind is JSONObject else value


def fingerprint(tree: Any) -> bytes:
    """Bytes that two trees share only if they are written alike. Unlike `==`, it tells true from 1."""
    try:
        return marshal.dumps(tree, 2)
    except ValueError:  # it holds a `HugeNumber`
        return pickle.dumps(tree)


# Text tells true from 1 and -0.0 from 0.0, and finds NaN equal to itself.
text_of = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), check_circular=False, default=lambda value: value._tree
).encode
