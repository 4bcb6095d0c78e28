"""The simplest spelling of declarations, by which they are compared."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from zarr_metadata.definition.draft import DeclarationDraft
from zarr_metadata.json_values.views import JSON, JSONObject, copied, text_of, view


def simplest(declaration: Any, settings: Any = None) -> JSON:
    """The simplest spelling of a declaration without problems, or one with the given settings."""
    definition, name = declaration.definition, declaration.name or ""
    if settings is None:
        settings = simplest_settings(declaration)
    if definition is not None and definition.canonical_name:
        name = definition.canonical_name(declaration.parsed)
    return declaration.read_as.syntax.join(name, settings, declaration.tree)


def simplest_settings(declaration: Any) -> Any:
    """The simplest spelling of a declaration's configuration."""
    definition = declaration.definition
    if definition is None or definition.pattern:
        return declaration.settings
    parsed = declaration.parsed
    settings = _members(parsed, whole=False) if isinstance(parsed, BaseModel) else spell(parsed)
    return definition.simplify(settings, declaration.parsed) if definition.simplify else settings


def written_out(configuration: BaseModel) -> dict[str, JSON]:
    """A configuration as JSON, with its defaults, and with the declarations in it as they came."""
    return _members(configuration, whole=True, simplify=False)


def spell(value: Any, simplify: bool = True) -> JSON:
    """A parsed value as JSON, with declarations at their simplest unless told otherwise."""
    if value is None or type(value) in (str, int, bool) or isinstance(value, float):
        return value
    if isinstance(value, DeclarationDraft):
        return simplest(value) if simplify else value.tree
    if isinstance(value, tuple | list):
        return [spell(item, simplify) for item in value]
    if type(value) is JSONObject:  # going through it would make and keep a view of each part
        return copied(value, list)
    if isinstance(value, Mapping):
        return {key: spell(item, simplify) for key, item in value.items()}
    # An inner object keeps its defaults: they may be all that tells a union's members apart.
    if isinstance(value, BaseModel):
        return _members(value, whole=True, simplify=simplify)
    return to_jsonable_python(value)


def _members(model: BaseModel, *, whole: bool, simplify: bool = True) -> dict[str, JSON]:
    """A model's fields as JSON, without the defaults or, if `whole`, only without those of None."""
    settings = {key: view(item) for key, item in (model.__pydantic_extra__ or {}).items()}
    for name, field in type(model).__pydantic_fields__.items():
        spelled = spell(getattr(model, name), simplify)
        may_go = not field.is_required() and (spelled is None or not whole)
        default = may_go and field.get_default(
            call_default_factory=True, validated_data=vars(model)
        )
        if not (may_go and _is_default(spelled, default)):
            settings[json_key(name, field)] = spelled
    return settings


def json_key(name: str, field: Any) -> str:
    """The key that a model's field has in a document."""
    return field.validation_alias if type(field.validation_alias) is str else name


def _is_default(spelled: JSON, default: Any) -> bool:
    default = spell(default)
    if type(spelled) is float and type(default) is int:  # as in `rate: float = 1`
        default = float(default)
    return bool(spelled == default) and text_of(spelled) == text_of(default)
