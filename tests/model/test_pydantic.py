"""Models and readings as pydantic types."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Union

import pytest
from pydantic import BaseModel, Field, RootModel, TypeAdapter, ValidationError, create_model
from typing_extensions import TypeAliasType

import zarr_metadata as zm
from tests.helpers import LITTLE, NAN, array, encoded, ext, group, zarray
from zarr_metadata.definition import InContext
from zarr_metadata.v2.definition import CORE_V2_CONTEXT
from zarr_metadata.v3.definition import CORE_AND_EXTENSIONS_CONTEXT, CORE_CONTEXT

pytestmark = pytest.mark.filterwarnings("error")

BAD_ZSTD = array(codecs=[LITTLE, ext("zstd", level=99)])
NODE = TypeAdapter(zm.ZarrV3NodeMetadata)


class Upload(BaseModel):
    node: zm.ZarrV3NodeMetadata
    core: Annotated[list[zm.ZarrV3NodeMetadata] | None, InContext(CORE_CONTEXT)] = None
    old: zm.ZarrV2ArrayMetadata | str = ""


def test_a_field_gives_back_the_document_that_came():
    document = array(attributes={"a": [NAN, -0.0, 10**30, None]})
    text = json.dumps({"node": document, "core": [BAD_ZSTD], "old": zarray()})
    upload = Upload.model_validate_json(text)
    assert (
        json.dumps(json.loads(upload.model_dump_json()))
        == json.dumps(upload.model_dump(mode="json"))
        == text
    )
    assert json.dumps(upload.model_dump()) == text and type(upload.model_dump()["node"]) is dict
    assert Upload(node=group(), old="x").model_dump()["old"] == "x"
    assert "attributes" not in upload.node.model_dump(exclude={"attributes"})


def test_errors_are_located_without_tags():
    with pytest.raises(ValidationError) as raised:
        Upload(node=array(shape=[1, -1], fill_value=NAN))
    assert [(e["loc"], e["type"]) for e in json.loads(raised.value.json())] == [
        (["node", "shape", 1], "out_of_range"),
        (["node", "fill_value"], "wrong_type"),
    ]


def test_the_context_comes_from_the_validation_context():
    for given in CORE_CONTEXT, {"zarr": CORE_CONTEXT, "old": CORE_V2_CONTEXT, "user": 1}:
        assert NODE.validate_python(BAD_ZSTD, context=given).context is CORE_CONTEXT
    upload = Upload.model_validate(
        {"node": group(), "core": [group()]}, context=CORE_AND_EXTENSIONS_CONTEXT
    )
    assert upload.core[0].context is CORE_CONTEXT


def test_a_model_of_another_context_is_read_again():
    model = zm.ZarrV3ArrayMetadata(BAD_ZSTD, CORE_CONTEXT)
    assert Upload(node=group(), core=[model]).core[0] is model
    with pytest.raises(ValidationError, match="at most 22"):
        Upload(node=model)
    with pytest.raises(ValidationError, match="node_type"):
        zm.ZarrV3GroupMetadata.model_validate(zm.ZarrV3ArrayMetadata(array()))


def test_a_users_own_discriminated_union():
    adapter = TypeAdapter(
        Annotated[zm.ZarrV3ArrayMetadata | zm.ZarrV3GroupMetadata, Field(discriminator="node_type")]
    )
    model = adapter.validate_python(group())
    assert type(model) is zm.ZarrV3GroupMetadata and adapter.dump_python(model) == group()
    assert set(adapter.json_schema()["discriminator"]["mapping"]) == {"array", "group"}


def test_our_own_json_route_sees_duplicate_keys():
    assert zm.ZarrV3ArrayMetadata.model_validate_json(
        encoded(BAD_ZSTD).decode(), context=CORE_CONTEXT
    )
    with pytest.raises(ValidationError, match="duplicate_key"):
        zm.ZarrV3GroupMetadata.model_validate_json('{"zarr_format": 3, "zarr_format": 3}')


def test_a_reading_collects_problems():
    class Batch(BaseModel):
        readings: list[zm.ZarrV3NodeMetadataReading]

    batch = Batch(readings=[group(x=1), 7, zm.ZarrV3GroupMetadata(group())])
    reports = json.loads(batch.model_dump_json())["readings"]
    assert [report["valid"] for report in reports] == [True, False, True]
    assert [(u["loc"], u["name"]) for u in reports[0]["unclaimed"]] == [(["x"], "x")]
    assert "unclaimed" in json.dumps(Batch.model_json_schema(mode="serialization"))


def test_a_reading_read_again_keeps_what_was_not_json():
    reading = zm.read_node_metadata_v3(group(attributes={"a": {1}}), CORE_CONTEXT)
    with pytest.raises(ValidationError, match="not_json"):
        NODE.validate_python(reading)


def test_the_v2_union_has_no_tags():
    adapter = TypeAdapter(zm.ZarrV2NodeMetadata)
    assert [adapter.validate_python(d).node_type for d in (zarray(), {"zarr_format": 2})] == [
        "array",
        "group",
    ]
    with pytest.raises(ValidationError) as raised:
        adapter.validate_python(zarray(shape=1))
    assert [error["loc"] for error in raised.value.errors()] == [("shape",)]


def test_parts_of_a_model_can_be_sent():
    model = zm.ZarrV3ArrayMetadata(array(attributes={"a": [NAN]}))
    sent = TypeAdapter(Any).dump_json([model.data_type, model.attributes])
    assert sent == b'["int16",{"a":[NaN]}]'


def test_a_subclass_keeps_its_class():
    class Mine(zm.ZarrV3GroupMetadata):
        pass

    models = (
        Mine(group()),
        Mine.model_validate(group()),
        Mine.create_default().update(attributes={}),
    )
    assert {type(model) for model in models} == {Mine}


def test_an_annotation_with_nothing_to_act_on_is_an_error():
    for annotated in int, zm.ZarrV2ArrayMetadata:
        with pytest.raises(TypeError, match="annotates"):
            TypeAdapter(Annotated[annotated, InContext(CORE_CONTEXT)])


@pytest.mark.parametrize(
    "field",
    [
        {"shape": (tuple[int, int], ...)},
        {"shape": (tuple[int, ...], Field(max_length=2))},
        {"dimension_names": (tuple[Literal["x", "y"], ...], ...)},
        {"attributes": (zm.ZarrV3ArrayMetadata.model_fields["attributes"].annotation, ...)},
        {"owner": (str, "")},
    ],
)
def test_a_subclass_cannot_change_a_field(field):
    with pytest.raises(TypeError, match="use a Policy"):
        create_model("Mine", __base__=zm.ZarrV3ArrayMetadata, **field)
    with pytest.raises(TypeError, match="use a Policy"):
        create_model("Mine", __base__=(create_model("Mixin", **field), zm.ZarrV3ArrayMetadata))


@pytest.mark.parametrize(
    "members",
    [
        {"model_config": {"extra": "forbid"}},
        {"model_config": {"str_max_length": 3}},
        {"model_post_init": lambda self, context: None},
    ],
)
def test_a_subclass_cannot_add_a_check_that_would_not_run(members):
    with pytest.raises(TypeError, match="use a Policy"):
        type("Mine", (zm.ZarrV2ArrayMetadata,), members)


@pytest.mark.parametrize("name", [name for name in zm.__all__ if name.endswith("Metadata")])
def test_a_subclass_may_add_methods(name):
    if isinstance(base := getattr(zm, name), type):
        mine = type("Mine", (base,), {"size": lambda self: 1})
        assert mine.create_default().size() == 1


EITHER = zm.ZarrV3NodeMetadata | zm.ZarrV2NodeMetadata
V3_MODELS = zm.ZarrV3ArrayMetadata | zm.ZarrV3GroupMetadata
NOT_FINITE = {"a": [NAN, float("inf"), None]}
ODD, OLD = group(attributes=NOT_FINITE), zarray(attributes=NOT_FINITE)
Alias = TypeAliasType("Alias", zm.ZarrV3NodeMetadata)


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (EITHER, ODD),
        (EITHER | None, OLD),
        (V3_MODELS, ODD),
        (Union[str, zm.ZarrV2ArrayMetadata], OLD),  # noqa: UP007
        (Annotated[V3_MODELS, Field(discriminator="node_type")], ODD),
        (Annotated[EITHER, InContext(CORE_CONTEXT)], ODD),
        (dict[str, EITHER | int], {"a": ODD, "b": OLD, "c": 1}),
        (list[EITHER] | EITHER, [ODD, OLD]),
        (Sequence[EITHER], [ODD, OLD]),
        (tuple[Alias | int, Alias], [ODD, ODD]),
        (RootModel[EITHER], OLD),
    ],
)
def test_a_union_keeps_what_is_not_finite(annotation, value):
    holder = create_model("Holder", value=annotation)
    for whole, given in (
        (annotation, value),
        (holder, {"value": value}),
        (list[holder], [{"value": value}]),
    ):
        adapter = TypeAdapter(whole)
        valid = adapter.validate_python(given)
        assert encoded(json.loads(adapter.dump_json(valid))) == encoded(given)
        assert encoded(adapter.dump_python(valid, mode="json")) == encoded(given)
        assert encoded(adapter.dump_python(valid)) == encoded(given)


def test_the_other_members_of_a_union_are_dumped_as_usual():
    adapter = TypeAdapter(EITHER | list[float])
    assert adapter.dump_json([NAN]) == b"[null]"
    model = adapter.validate_python(ODD)
    assert json.loads(adapter.dump_json(model, exclude={"attributes"})) == group()
    assert adapter.json_schema(mode="serialization") == adapter.json_schema()
