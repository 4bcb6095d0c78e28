"""What pydantic lets users write in a configuration keeps the library's promises."""

from datetime import date
from typing import Annotated, Literal

import jsonschema_rs
import pytest
from pydantic import BaseModel, Field, JsonValue, model_validator

import zarr_metadata as zm
from tests.helpers import LITTLE, array, ext, found
from zarr_metadata.definition import Configuration
from zarr_metadata.json_schema import node_metadata_json_schema_v3
from zarr_metadata.v3 import definition as d


def context_of(**slots):
    return d.CORE_CONTEXT.union(d.ZarrV3Context(**slots))


def reader(configuration, *rules):
    context = context_of(
        codecs=[d.BytesBytesCodecDefinition(name="ab", configuration=configuration, rules=rules)]
    )
    return lambda **settings: zm.read_array_metadata_v3(
        array(codecs=[LITTLE, ext("ab", **settings)]), context
    )


def test_members_of_a_union_stay_apart():
    class A(Configuration):
        kind: Literal["a"] = "a"
        rate: float = 1

    class B(Configuration):
        kind: Literal["b"] = "b"

    class Either(Configuration):
        part: Annotated[A | B, Field(discriminator="kind")]

    read = reader(Either)
    a, same, b = (
        read(part=p).metadata for p in ({"kind": "a"}, {"kind": "a", "rate": 1}, {"kind": "b"})
    )
    assert a == same != b and zm.ZarrV3ArrayMetadata(b.to_canonical_json(), b.context) == b
    assert found(read(part={"kind": "c"})) == ["codecs.1.part not_allowed"]


def test_a_validator_cannot_change_the_document():
    class Renamed(Configuration):
        level: int = 1

        @model_validator(mode="before")
        @classmethod
        def rename(cls, settings):
            settings["level"] = settings.pop("old", 1)
            return settings

    codec = reader(Renamed)(old=3).metadata.codecs[1]
    assert (codec.parsed.level, codec.configuration) == (3, {"old": 3})


def test_defaults_and_json_values_are_read_only():
    class Loose(Configuration):
        given: JsonValue = None
        listed: list[int] = []  # noqa: RUF012
        made: list[int] = Field(default_factory=lambda data: [*data["listed"], 1])
        day: date = date(2020, 1, 1)

    read = reader(Loose)
    model = read(given=[1], made=[1], day="2020-01-01").metadata
    assert dict(read(given=[1]).codecs[1].parsed) == {
        "given": (1,),
        "listed": (),
        "made": (1,),
        "day": date(2020, 1, 1),
    }
    assert model == read(given=[1]).metadata and read(day=0).problems


def test_a_rule_that_needs_the_whole_configuration_is_skipped():
    class Level(Configuration):
        level: int = 1

    read = reader(
        Level, lambda c: [zm.ValidationProblem("level", "expected less")] * len(c.model_fields_set)
    )
    assert [found(read(level=n)) for n in (1, "x")] == [
        ["codecs.1.level custom"],
        ["codecs.1.level wrong_type"],
    ]


def test_what_could_not_be_honoured_is_refused():
    class Lax(BaseModel):
        n: int

    class Outer(Configuration):
        inner: Lax

    with pytest.raises(TypeError, match="must subclass Configuration"):
        reader(Outer)
    with pytest.raises(ValueError, match="takes"):
        d.ArrayBytesCodecDefinition(name="ab", takes="float")
    with pytest.raises(TypeError, match="use a Policy"):

        class Mine(zm.ZarrV3ArrayMetadata):
            owner: str = ""


def test_a_claimed_extra_field_may_be_waived():
    class Source(Configuration):
        by: str

    context = context_of(
        array_extra_fields=[d.ArrayExtraFieldDefinition(name="source", configuration=Source)]
    )
    document = array(source={"by": "a", "must_understand": False})
    assert zm.ZarrV3ArrayMetadata(document, context) == zm.ZarrV3ArrayMetadata(document)
    assert jsonschema_rs.is_valid(node_metadata_json_schema_v3(context), document)


def test_a_fill_values_type_gives_its_simplest_spelling():
    context = context_of(data_types=[d.DataTypeDefinition(name="ab", fill_value=float)])
    assert (
        len(
            {zm.ZarrV3ArrayMetadata(array(data_type="ab", fill_value=n), context) for n in (1, 1.0)}
        )
        == 1
    )
