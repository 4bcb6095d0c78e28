"""The simplest spelling of declarations, by which they are compared."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from zarr_metadata.definition.draft import Draft
from zarr_metadata.json_values.views import (
    JSON,
    text_of,
    view,
)


def simplest(declaration: Any, settings: Any = None) -> JSON:
    """The simplest spelling of a declaration without problems, or one with the given settings."""
    definition, name = declaration.definition, declaration.name or ""
    if settings is None:
        settings = simplest_settings(declaration)
    if definition is not None and definition.canonical_name:
        name = definition.canonical_name(declaration._parsed)
    return declaration.read_as.syntax.join(name, settings, declaration._tree)


def simplest_settings(declaration: Any) -> Any:
    """The simplest spelling of a declaration's configuration."""
    definition = declaration.definition
    if definition is None or definition.pattern:
        return declaration._settings
    parsed = declaration._parsed
    settings = _members(parsed, whole=False) if isinstance(parsed, BaseModel) else spell(parsed)
    return definition.simplify(settings, declaration._parsed) if definition.simplify else settings


def spell(value: Any) -> JSON:
    """A parsed value as JSON, with declarations at their simplest."""
    if value is None or type(value) in (str, int, bool) or isinstance(value, float):
        return value
    if isinstance(value, Draft):
        return simplest(value)
    if isinstance(value, tuple | list):
        return [spell(item) for item in value]
    if isinstance(value, Mapping):
        return {key: spell(item) for key, item in value.items()}
    # An inner object keeps its defaults: they may be all that tells a union's members apart.
    return (
        _members(value, whole=True) if isinstance(value, BaseModel) else to_jsonable_python(value)
    )


def _members(model: BaseModel, *, whole: bool) -> dict[str, JSON]:
    """A model's fields as JSON, without the defaults or, if `whole`, only without those of None."""
    settings = {key: view(item) for key, item in (model.__pydantic_extra__ or {}).items()}
    for name, field in type(model).__pydantic_fields__.items():
        spelled = spell(getattr(model, name))
        may_go = not field.is_required() and (spelled is None or not whole)
        if not (
            may_go
            and _is_default(
                spelled, field.get_default(call_default_factory=True, validated_data=vars(model))
            )
        ):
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
