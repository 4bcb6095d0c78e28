"""The kinds of v2 definition, how their declarations are written, and their context."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from zarr_metadata import limits
from zarr_metadata.definition.base import C, Definition, Split, Syntax
from zarr_metadata.definition.bridge.components import Components
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.data_type import TypeDefinition
from zarr_metadata.definition.keywords import JSONSchema, any_name, first_of, having
from zarr_metadata.json_values.views import JSON
from zarr_metadata.pickles import publish
from zarr_metadata.problems import ValidationProblem, expected, missing, wrong_type

DEFAULT_CONTEXT = "zarr_metadata.v2.definition", "CORE_V2_CONTEXT"
RECORD = "structured"  # the name of a dtype that is written as a list of fields

# Well-formed typestrs, whether or not a context claims them. Long doubles differ by platform.
_TYPESTR = (
    r"[<>|](b1|[iu]1|[SV][0-9]+|O[48]?)|"
    r"[<>]([iu][248]|f(2|4|8|12|16)|c(4|8|16|24|32)|U[0-9]+|[mM]8\[[0-9]*[A-Za-zμ]+\])"
)


class _DType(Syntax):
    default_context = DEFAULT_CONTEXT

    def split(self, tree: Any) -> Split:
        if type(tree) is list:
            return RECORD, tree, []
        if type(tree) is not str:
            return None, None, [wrong_type((), "a typestr or a list of fields", tree)]
        return (None, None, self.name_problems(tree, tree)) if tree == RECORD else (tree, {}, ())

    def name_problems(self, name: str, tree: Any) -> list[ValidationProblem]:
        if type(tree) is list or re.fullmatch(_TYPESTR, name):
            return []
        what = 'a NumPy typestr with its byte order, kind and size, such as "<f4" or "<M8[ns]"'
        return [expected((), "bad_name", what, name)]

    def join(self, name: str, settings: Any, tree: Any) -> JSON:
        return settings if type(tree) is list else name

    def json_schema(
        self, kind: type[Definition], definitions: Any, components: Components
    ) -> JSONSchema:
        name = {
            "anyOf": [
                {"pattern": f"^(?:{_TYPESTR})$"},
                any_name(d for d in definitions if d.name != RECORD),
            ]
        }
        is_claimed = any(d.name == RECORD for d in definitions)
        pair = [{"type": "string"}, components.declaration(kind) if is_claimed else {}]
        shape = {
            "type": "array",
            "items": {"type": "integer", "minimum": 0},
            "maxItems": limits.LIST_LENGTH,
        }
        short, long = (
            {"prefixItems": p, "minItems": len(p), "maxItems": len(p)}
            for p in (pair, [*pair, shape])
        )
        field = {"type": "array", "if": {"maxItems": 2}, "then": short, "else": long}
        return {
            "description": "A NumPy typestr, or a list of [name, dtype] or [name, dtype, shape].",
            "anyOf": [{"type": "string"}, {"type": "array", "items": {}}],
            "if": {"type": "string"},
            "then": {"type": "string", **name},
            "else": {"type": "array", "items": field if is_claimed else {}},
        }


class _Codec(Syntax):
    default_context = DEFAULT_CONTEXT

    def split(self, tree: Any) -> Split:
        if type(tree) is not dict:
            return None, None, [wrong_type((), "an object with an id", tree)]
        settings = dict(tree)
        name = settings.pop("id", None)
        if type(name) is str:
            return name, settings, ()
        wrong = wrong_type(("id",), "a string", name)
        return None, settings, [wrong if "id" in tree else missing(("id",))]

    def name_problems(self, name: str, tree: Any) -> list[ValidationProblem]:
        return [] if name else [expected(("id",), "bad_name", "the id of a codec", name)]

    def join(self, name: str, settings: Any, tree: Any) -> JSON:
        return {"id": name, **settings}

    def json_schema(
        self, kind: type[Definition], definitions: Any, components: Components
    ) -> JSONSchema:
        known = any_name(definitions)
        cases = [
            {
                "if": having(id={"const": d.name}),
                "then": components.configuration(d, {"properties": {"id": {"const": d.name}}}),
            }
            for d in definitions
        ]
        return {
            "description": "A numcodecs codec: its id and its parameters.",
            **having(id={"type": "string", "if": known, "then": known}),
            "if": {"required": ["id"]},
            "then": first_of(cases),
        }


class ZarrV2DataTypeDefinition(TypeDefinition[C]):
    """A v2 dtype. Every dtype may also have `null` as its fill value."""

    label = "v2 dtype"
    syntax = _DType()


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ZarrV2CodecDefinition(Definition[C]):
    """A v2 compressor or filter. Its name is the codec's `id`.

    Attributes:
        encodes_objects: Whether it can be the first codec of an array of Python objects.
        to_numcodecs: Takes the parameters as written, and returns the live numcodecs codec.
        chain_rule: For the built-in codecs: what numcodecs needs and passes on. Without it,
            nothing is known of what the next codec receives.
    """

    encodes_objects: bool = False
    to_numcodecs: Callable[[Any], Any] | None = None
    chain_rule: Callable[[C, Any], Any] | None = None

    label = "v2 codec"
    syntax = _Codec()


class ZarrV2Context(Context):
    """The definitions that a v2 document is read with.

    Raises:
        ScopeConflictError: Two different definitions claim one name.
    """

    def __init__(
        self,
        *,
        data_types: Iterable[ZarrV2DataTypeDefinition] = (),
        codecs: Iterable[ZarrV2CodecDefinition] = (),
        name: str = "",
    ) -> None:
        self._fill_slots(
            name, (ZarrV2DataTypeDefinition, data_types), (ZarrV2CodecDefinition, codecs)
        )


publish(DEFAULT_CONTEXT[0], ZarrV2CodecDefinition, ZarrV2Context, ZarrV2DataTypeDefinition)
