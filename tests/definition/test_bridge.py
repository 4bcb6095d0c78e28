"""Each thing that `definition/bridge` assumes of pydantic. If one fails, look there."""

import math
from typing import Annotated, Any, Literal

import pytest
from pydantic import BaseModel, Field, GetPydanticSchema, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import SchemaSerializer, SchemaValidator
from pydantic_core import core_schema as cs

STRICT = {"strict": True}


def errors(schema, value, config=STRICT):
    try:
        SchemaValidator(schema, config).validate_python(value)
    except ValidationError as error:
        return error.errors()
    return []


def test_a_strict_literal_takes_another_type():
    assert not errors(cs.literal_schema([3]), 3.0) and not errors(cs.literal_schema([False]), 0)


def test_a_strict_tuple_refuses_a_list():
    assert errors(cs.tuple_variable_schema(), [])


def test_a_tuples_limits_count_only_the_items_that_pass():
    short = cs.tuple_variable_schema(cs.int_schema(), strict=False, max_length=2)
    long = cs.tuple_variable_schema(cs.int_schema(), strict=False, min_length=2)
    assert len(errors(short, [None] * 9)) == 9
    assert errors(long, [1, None])[-1]["type"] == "too_short"


def test_fail_fast_stops_at_the_first_item():
    assert len(errors(cs.list_schema(cs.int_schema(), fail_fast=True), [None] * 9)) == 1


def test_a_unions_errors_have_a_tag_in_their_place_and_the_input_itself():
    value = [1]
    found = errors(cs.union_schema([cs.int_schema(), cs.str_schema()]), value)
    assert [e["loc"] for e in found] == [("int",), ("str",)] and found[0]["input"] is value


def test_a_validator_gets_the_context_and_its_exception_comes_back_with_a_place():
    def fail(value, info):
        raise info.context

    cause = ValueError()
    validator = SchemaValidator(cs.list_schema(cs.with_info_plain_validator_function(fail)))
    with pytest.raises(ValidationError) as raised:
        validator.validate_python([0], context=cause)
    assert [(e["loc"], e["ctx"]["error"]) for e in raised.value.errors()] == [((0,), cause)]


def test_a_models_own_validator_is_reused_unless_it_has_an_after_validator():
    class Plain(BaseModel):
        n: int

    class Checked(BaseModel):
        n: int

        @classmethod
        def __get_pydantic_core_schema__(cls, source, handler):
            return cs.no_info_after_validator_function(pytest.fail, handler(source))

    def taking_anything(cls):
        return cs.model_schema(cls, cs.model_fields_schema({"n": cs.model_field(cs.any_schema())}))

    assert errors(taking_anything(Plain), {"n": None}, None)
    assert not errors(taking_anything(Checked), {"n": None}, None)


def test_a_discriminated_union_sees_the_tag_through_a_wrap_validator():
    def member(tag):
        inner = cs.typed_dict_schema({"t": cs.typed_dict_field(cs.literal_schema([tag]))})
        schema = cs.no_info_wrap_validator_function(lambda value, handler: tag, inner)
        return Annotated[Literal[tag], GetPydanticSchema(lambda *_: schema)]

    union = TypeAdapter(Annotated[member("a") | member("b"), Field(discriminator="t")])
    assert union.validate_python({"t": "b"}) == "b"


@pytest.mark.parametrize("base", [object, float])
def test_a_values_own_serializer_and_its_settings_win(base):
    dump = cs.plain_serializer_function_ser_schema(lambda _: [math.nan])

    class Own(base):
        __pydantic_serializer__ = SchemaSerializer(
            cs.any_schema(serialization=dump), {"ser_json_inf_nan": "constants"}
        )

    assert TypeAdapter(Any).dump_json([Own(), math.nan]) == b"[[NaN],null]"


def test_a_build_ends_in_finalize_schema():
    seen = []

    def schema(source, handler):
        seen.append(handler._generate_schema.defs.finalize_schema)
        return cs.any_schema()

    TypeAdapter(Annotated[Any, GetPydanticSchema(schema)])
    assert callable(seen[0])


def test_metadata_changes_a_json_schema():
    def schema(**metadata):
        return GenerateJsonSchema().generate(cs.int_schema(metadata=metadata))

    assert schema(pydantic_js_updates={"const": 1}) == {"type": "integer", "const": 1}
    assert schema(pydantic_js_functions=[lambda *_: {"title": "x"}]) == {"title": "x"}
