import copy
import json
import pickle

import pytest
from pydantic import BaseModel, ValidationError

import zarr_metadata as zm
from tests.helpers import (
    LITTLE,
    NAN,
    ZGROUP,
    array,
    encoded,
    envelope,
    ext,
    found,
    group,
    rectilinear,
    shard,
    zarray,
    zmetadata,
)
from zarr_metadata import UNSET, JSONWriter, MetadataValidationError, ScopeConflictError
from zarr_metadata import ZarrV2ArrayMetadata as V2Array
from zarr_metadata import ZarrV3ArrayMetadata as Array
from zarr_metadata.v3.definition import (
    CORE_AND_EXTENSIONS_CONTEXT,
    CORE_CONTEXT,
    BytesBytesCodecDefinition,
    ZarrV3Context,
)

NODES = {
    Array: array,
    zm.ZarrV3GroupMetadata: group,
    V2Array: zarray,
    zm.ZarrV2GroupMetadata: lambda **m: ZGROUP | m,
}
ZSTD = array(codecs=[LITTLE, ext("zstd", level=1)])


@pytest.fixture(params=NODES)
def node(request):
    document = NODES[request.param](attributes={"b": [1, {"c": [NAN]}], "a": "é"})
    return request.param(document), document


def test_a_model_is_frozen_at_every_level(node):
    model, document = node
    document["attributes"]["b"].append(2)
    model.to_json()["attributes"]["b"][1]["c"] = 0
    assert isinstance(model, BaseModel) and repr(model.attributes["b"]) == '(1, {"c": [NaN]})'
    with pytest.raises(TypeError):
        model.attributes["b"][1]["c"] = 0
    for name in "attributes", "_tree", "other":
        with pytest.raises(ValidationError):
            setattr(model, name, {})


def test_declarations_are_read_only_views():
    model = Array(array(codecs=[shard()]))
    assert model.chunk_grid.configuration == {"chunk_shape": (10, 15)}
    with pytest.raises(TypeError):
        model.codecs[0].configuration["codecs"][0]["name"] = "x"
    with pytest.raises(AttributeError):
        model.data_type.name = "x"


def test_a_model_writes_its_document_as_given(node):
    model, document = node
    assert json.dumps(model.to_json()) == json.dumps(document)
    assert type(model.to_json()["attributes"]["b"]) is tuple
    assert (
        type(model).from_key_value(model.to_key_value()) == type(model).from_json(document) == model
    )


def test_copies(node):
    model, _ = node
    for twin in (
        pickle.loads(pickle.dumps(model)),
        copy.deepcopy(model),
        model.model_copy(deep=True),
    ):
        assert twin == model and hash(twin) == hash(model) and twin.context is model.context
    assert len(repr(model)) < 80


def test_no_pydantic_route_builds_an_invalid_model(node):
    model, _ = node
    assert type(model).model_construct(**dict(model)) == model
    for build in (
        lambda: model.model_copy(update={"attributes": 1}),
        lambda: model.copy(update={"attributes": 1}),
        lambda: model.__replace__(attributes=1),
        lambda: type(model).model_construct(attributes={}),
    ):
        with pytest.raises(MetadataValidationError):
            build()


def test_the_writer():
    model = zm.ZarrV3GroupMetadata.create_default(attributes={"é": 1})
    assert model.to_key_value() == {"zarr.json": encoded(model.to_json())}
    settings = {"indent": 2, "sort_keys": True, "ensure_ascii": False, "trailing_newline": True}
    assert JSONWriter.from_dict(settings).to_dict() == settings
    text = encoded(model.to_json(), indent=2, sort_keys=True, ensure_ascii=False) + b"\n"
    assert (
        model.to_key_value(settings)
        == model.to_key_value(JSONWriter(**settings))
        == {"zarr.json": text}
    )
    with pytest.raises(TypeError):
        model.to_key_value({"indnet": 2})


def test_update():
    model = Array(array(x=1, dimension_names=["a", "b"]), CORE_CONTEXT)
    changed = model.update(shape=(1, 2), dimension_names=UNSET, extra_fields={"x": UNSET, "y": [2]})
    assert encoded(changed.to_json()) == encoded(array(shape=[1, 2], y=[2]))
    assert changed.context is CORE_CONTEXT and model.shape == (20, 30)
    for members in {"shpae": [1]}, {"extra_fields": {"shape": [1]}}:
        with pytest.raises(TypeError):
            model.update(**members)
    for members in {"shape": [1]}, {"attributes": {"a": {1}}}, {"codecs": UNSET}:
        with pytest.raises(MetadataValidationError):
            model.update(**members)


@pytest.mark.parametrize(
    ("data_type", "fill"), [("uint8", 0), ("bool", False), ("complex64", (0, 0)), ("string", "")]
)
def test_create_default(data_type, fill):
    model = Array.create_default(shape=[0, 4], data_type=data_type)
    assert (model.chunk_shape, model.fill_value) == ((1, 4), fill)
    assert V2Array.create_default(shape=[3], dtype="|S2").chunks == (3,)


def test_changing_context():
    core = Array(ZSTD, CORE_CONTEXT)
    full = core.refined_in(CORE_AND_EXTENSIONS_CONTEXT)
    assert list(core.unclaimed_declarations) == [("codecs", 1)] and not full.unclaimed_declarations
    assert full.with_context(CORE_CONTEXT).unclaimed_declarations and full == core
    other = CORE_CONTEXT.union(ZarrV3Context(codecs=[BytesBytesCodecDefinition(name="zstd")]))
    for context in CORE_CONTEXT, other:
        with pytest.raises(ScopeConflictError, match="zstd"):
            full.refined_in(context)
    with pytest.raises(MetadataValidationError):
        core.refined_in(other)


def test_what_the_context_does_not_recognize():
    waived = {"name": "example.x", "must_understand": False}
    model = Array(
        array(codecs=[shard(codecs=[LITTLE, waived])], a=waived, b=[1], c={"must_understand": 0})
    )
    assert list(model.extra_fields) == ["a", "b", "c"] and list(model.must_understand_fields) == [
        "b",
        "c",
    ]
    assert list(model.unclaimed_declarations) == [
        ("codecs", 0, "configuration", "codecs", 1),
        ("b",),
        ("c",),
    ]


def floats(fill=0, *codecs):
    return {"data_type": "float32", "fill_value": fill, "codecs": [*codecs, LITTLE]}


def blosc(**more):
    return {
        "codecs": [
            LITTLE,
            ext("blosc", cname="lz4", clevel=1, blocksize=0, shuffle="noshuffle", **more),
        ]
    }


@pytest.mark.parametrize(
    ("a", "b", "equal"),
    [
        (floats("NaN"), floats("0x7fc00000"), True),
        (floats(0.0), floats(-0.0), False),
        (
            floats(0, ext("scale_offset", scale=2, offset=0.0)),
            floats(0, ext("scale_offset", scale="0x40000000")),
            True,
        ),
        (blosc(), blosc(typesize=4), True),
        ({"data_type": "uint8"}, {"data_type": "uint8", "codecs": ["bytes"]}, True),
        ({}, {"attributes": {}, "storage_transformers": [], "dimension_names": [None, None]}, True),
        ({}, {"chunk_key_encoding": ext("default", separator="/")}, True),
        (
            {"codecs": [shard()]},
            {"codecs": [shard(index=[LITTLE, ext("crc32c")], index_location="end")]},
            True,
        ),
        ({"codecs": ["packbits"]}, {"codecs": [ext("packbits", first_bit=0, last_bit=15)]}, True),
        ({"chunk_grid": rectilinear([10, 10], 1)}, {"chunk_grid": rectilinear([[10, 2]], 1)}, True),
        ({"attributes": {"a": NAN, "b": 1}}, {"attributes": {"b": 1, "a": NAN}}, True),
        ({"attributes": {"a": True}}, {"attributes": {"a": 1}}, False),
        ({"x": 0.0}, {"x": -0.0}, False),
        ({"codecs": [ext("ab", v=1)]}, {"codecs": [ext("ab", v=1.0)]}, False),
    ],
)
def test_equality(a, b, equal):
    first, second = Array(array(**a)), Array(array(**b))
    assert (first == second) == (hash(first) == hash(second)) == equal
    assert first.to_key_value() != second.to_key_value()


def test_v2_equality():
    written_out = zarray(filters=[], dimension_separator=".", attributes={})
    assert V2Array(written_out) == V2Array(zarray()) != V2Array(zarray(order="F"))


def test_v2_files_are_kept_apart():
    files = {".zarray": encoded({"attributes": 5, **zarray(note=1)}), ".zattrs": b'{"a": 1}'}
    model = zm.node_metadata_from_key_value_v2(files)
    assert (model.attributes, model.extra_fields) == ({"a": 1}, {"note": 1})
    for twin in (
        model,
        model.update(order="C"),
        model.with_context(None),
        pickle.loads(pickle.dumps(model)),
    ):
        assert twin.to_key_value() == files
    assert model.update(attributes=UNSET).to_key_value() == {".zarray": files[".zarray"]}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, ["no_node"]),
        ({".zarray": zarray(), ".zgroup": ZGROUP}, ["two_nodes"]),
        ({".zgroup": ZGROUP | {"attributes": {}}}, ["attributes unknown_key"]),
        (
            {".zarray": zarray(order=0), ".zattrs": b"{"},
            ["attributes invalid_json", "order wrong_type"],
        ),
        ({".zgroup": ZGROUP, ".zattrs": None}, ["attributes wrong_type"]),
        (b"{}", ["wrong_type"]),
    ],
)
def test_problems_of_v2_files(files, expected):
    assert found(zm.read_node_metadata_v2(files)) == expected


def test_a_missing_key_is_a_problem():
    for build in Array.from_key_value, V2Array.from_key_value, zm.node_metadata_from_key_value_v3:
        with pytest.raises(MetadataValidationError, match="in the store"):
            build({})


def test_consolidated_models_are_models_too():
    for model in (
        zm.ZarrV3ConsolidatedMetadata(envelope({"a": array()})),
        zm.ZarrV2ConsolidatedMetadata(zmetadata({"a/.zarray": zarray()})),
    ):
        assert model.nodes["a"].shape == (20, 30)
        assert (
            pickle.loads(pickle.dumps(model))
            == model
            != model.update(metadata={})
            == model.create_default()
        )
