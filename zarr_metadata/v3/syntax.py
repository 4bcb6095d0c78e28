"""How v3 writes a declaration: a name, or an object with a name and a configuration."""

import re
from functools import partial
from typing import Any

from zarr_metadata.definition.base import Definition, Split, Syntax
from zarr_metadata.definition.bridge.checker import Checker, schema_of
from zarr_metadata.definition.bridge.components import Components
from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.definition.keywords import JSONSchema, any_name, first_of, having, merged
from zarr_metadata.json_values.views import EMPTY, JSON, JSONObject
from zarr_metadata.problems import ValidationProblem, expected, wrong_type
from zarr_metadata.wording import show

NAME = r"[a-z][a-z0-9_.-]+|[A-Za-z][A-Za-z0-9+.-]*:[A-Za-z0-9._~:/?#\[\]@!$&'()*+,;=%-]+"
NAME_WORDS = (
    'a URI, or a name of two or more of a-z, 0-9, "_", "." and "-" that begins with a letter'
)
CORE_DATA_TYPE = "bool|u?int(8|16|32|64)|float(16|32|64)|complex(64|128)|r(0|[1-9][0-9]*)"

DEFAULT_CONTEXT = "zarr_metadata.v3.definition", "CORE_AND_EXTENSIONS_CONTEXT"
_NO_SETTINGS: dict[str, Any] = {}


class Parts(Configuration):
    name: str
    configuration: JSONObject = EMPTY
    must_understand: bool = True


_PARTS = Checker(partial(schema_of, Parts))


class Extension(Syntax):
    """The syntax of the five extension points."""

    settings_at = ("configuration",)
    default_context = DEFAULT_CONTEXT

    def __init__(self, *, waivable: bool, prefer_name: bool = False) -> None:
        self.waivable = waivable
        self.prefer_name = prefer_name  # readers of v3.0 take a bare name for a data type only

    def split(self, tree: Any) -> Split:
        if type(tree) is str:
            return tree, _NO_SETTINGS, ()
        if type(tree) is not dict:
            return None, None, [wrong_type((), "a name or an object", tree)]
        name, settings = tree.get("name"), tree.get("configuration", _NO_SETTINGS)
        if type(name) is not str:
            name = None
        if type(settings) is not dict:
            settings = None
        elif name is not None and len(tree) == (1 if settings is _NO_SETTINGS else 2):
            return name, settings, ()
        problems = [*_PARTS.read(tree)[1]]
        if not self.waivable and tree.get("must_understand") is False:
            what = "true, since no reader can do without this"
            problems.append(expected(("must_understand",), "must_understand", what, False))
        return name, settings, problems

    def name_problems(self, name: str, tree: Any) -> list[ValidationProblem]:
        if re.fullmatch(NAME, name):
            return []
        return [expected(() if type(tree) is str else ("name",), "bad_name", NAME_WORDS, name)]

    def join(self, name: str, settings: Any, tree: Any) -> JSON:
        spelled: dict[str, Any] = {"name": name}
        if settings:
            spelled["configuration"] = settings
        if type(tree) is dict and tree.get("must_understand") is False:
            spelled["must_understand"] = False
        return name if self.prefer_name and len(spelled) == 1 else spelled

    def json_schema(
        self, kind: type[Definition], definitions: Any, components: Components
    ) -> JSONSchema:
        plain = [d for d in definitions if d.pattern or not d.checker.keys]
        needy = [d for d in definitions if d not in plain and d.checker.has_required]
        name = {"type": "string", "pattern": f"^(?:{NAME})$"}
        # Editors offer the choices of an enum.
        hints = {"if": any_name(definitions), "then": any_name(definitions)}
        members = {
            "name": {**name, **hints},
            "must_understand": {} if self.waivable else {"const": True},
        }
        envelope = merged(components.generate(_PARTS.schema, ""), {"properties": members})
        del envelope["title"]
        cases = [
            {
                "if": having(name={"const": d.name}),
                "then": {
                    "properties": {"configuration": components.configuration(d)},
                    **({"required": ["configuration"]} if d in needy else {}),
                },
            }
            for d in definitions
            if d not in plain
        ]
        empty = {"configuration": {"type": "object", "maxProperties": 0}}
        cases.append({"if": having(name=any_name(plain)), "then": {"properties": empty}})
        schema: JSONSchema = {
            "description": f"A {kind.label}: its name, or an object with its name and configuration.",
            "if": {"type": "object"},
            "then": {**envelope, **first_of(cases)},
            "else": {**name, **hints, "not": any_name(needy)},
        }
        if components.use == "openapi":  # client generators skip conditions
            plain_object = components.ref(
                "ZarrExtension", lambda: components.generate(_PARTS.schema, "")
            )
            schema["anyOf"] = [{"type": "string"}, plain_object]
        return schema


class DataTypeSyntax(Extension):
    """The syntax of a data type. The core spec wants its own types as strings, never as objects."""

    def __init__(self) -> None:
        super().__init__(waivable=False, prefer_name=True)

    def split(self, tree: Any) -> Split:
        name, settings, problems = super().split(tree)
        if type(tree) is dict and name is not None and re.fullmatch(CORE_DATA_TYPE, name):
            what = f"the string {show(name)}, since it is a core data type"
            problems = [wrong_type((), what, tree), *problems]
        return name, settings, problems

    def json_schema(
        self, kind: type[Definition], definitions: Any, components: Components
    ) -> JSONSchema:
        core = having(name={"type": "string", "pattern": f"^(?:{CORE_DATA_TYPE})$"})
        schema = super().json_schema(kind, definitions, components)
        return schema | {"then": schema["then"] | {"not": core}}


def any_of(definitions: Any) -> JSONSchema:
    """The schema of a declaration that one of the definitions claims."""
    name = any_name(definitions)
    return {"anyOf": [name, having(name=name)]}


class Member(Syntax):
    """The syntax of an extra field: the key is its name and the value its configuration."""

    default_context = DEFAULT_CONTEXT

    def as_written(self, name: str | None, tree: Any) -> JSON:
        return tree if name is None else {name: tree}

    def read_alone(self, tree: Any) -> tuple[str | None, Any]:
        return next(iter(tree.items())) if type(tree) is dict and len(tree) == 1 else (None, tree)

    def split(self, tree: Any) -> Split:
        return None, None, [wrong_type((), "an object of one member", tree)]

    def join(self, name: str, settings: Any, tree: Any) -> JSON:
        # The waiver is kept even where it is a default: it is for readers without the definition.
        waived = type(tree) is dict and tree.get("must_understand") is False
        return {**settings, "must_understand": False} if waived else settings
