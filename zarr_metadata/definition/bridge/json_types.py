"""How pydantic reads and writes the classes of `json_values`, which know nothing of it."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from pydantic_core import CoreSchema, SchemaSerializer, core_schema

from zarr_metadata.json_values.huge import HugeNumber
from zarr_metadata.json_values.views import JSONObject, tree_of


def serializer_of(dump: Callable[[Any], Any], when_used: Any = "always") -> SchemaSerializer:
    """A value for a class's `__pydantic_serializer__`. It keeps `NaN`, whatever its holder does."""
    function = core_schema.plain_serializer_function_ser_schema(dump, when_used=when_used)
    schema = core_schema.any_schema(serialization=function)
    return SchemaSerializer(schema, {"ser_json_inf_nan": "constants"})


AS_TREE = serializer_of(tree_of)


def instance_schema(cls: type, dump: Callable[[Any], Any]) -> CoreSchema:
    """The schema of a field that takes only instances of a class."""
    function = core_schema.plain_serializer_function_ser_schema(dump)
    return core_schema.is_instance_schema(cls, serialization=function)


def _object_schema(source: Any, handler: Any) -> CoreSchema:
    # A dict schema would copy what may be the bulk of the document.
    is_object = core_schema.custom_error_schema(core_schema.is_instance_schema(dict), "dict_type")
    return core_schema.no_info_after_validator_function(JSONObject, is_object)


def _object_json_schema(schema: Any, handler: Any) -> dict[str, Any]:
    return {"type": "object", "additionalProperties": True}


for _cls, _hook, _value in [
    (JSONObject, "__get_pydantic_core_schema__", staticmethod(_object_schema)),
    (JSONObject, "__get_pydantic_json_schema__", staticmethod(_object_json_schema)),
    (JSONObject, "__pydantic_serializer__", AS_TREE),  # so a route can return `node.attributes`
    # Pydantic cannot be given a number's text, so it writes the same number as an integer.
    (HugeNumber, "__pydantic_serializer__", serializer_of(lambda n: int(Decimal(n.text)), "json")),
]:
    setattr(_cls, _hook, _value)
