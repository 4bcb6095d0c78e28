"""Contexts, and definitions of every kind as a user writes them."""

import enum
import pickle
from typing import Annotated, Literal

import jsonschema_rs
import pytest
from pydantic import Field, field_validator

import zarr_metadata as zm
from examples.custom_codec import ACME_LZ4, AcmeLz4
from tests.helpers import LITTLE, array, ext, found, group, shard, v3, zarray
from zarr_metadata.definition import Configuration, Omittable, ScopeConflictError, resolve
from zarr_metadata.json_schema import node_metadata_json_schema_v3
from zarr_metadata.v2.definition import (
    CORE_V2_CONTEXT,
    ZarrV2CodecDefinition,
    ZarrV2Context,
    ZarrV2DataTypeDefinition,
)
from zarr_metadata.v3 import definition as d


class Mode(enum.Enum):
    FAST = "fast"


class Part(Configuration):
    size: int


class Rich(Configuration):
    low: int = 0
    high: int = 9
    rate: float = 1
    version: Literal[1] = 1
    mode: Mode = Mode.FAST
    either: Part | str = ""
    names: list[str] = Field(default_factory=list, alias="all-names")
    table: Omittable[dict[str, list[int]]] = None
    parts: tuple["Rich", ...] = ()

    @field_validator("high")
    @classmethod
    def lucky(cls, high):
        if high == 13:
            raise ValueError("expected a lucky number")
        return high


def ordered(rich):
    if rich.low > rich.high:
        yield zm.ValidationProblem(["low"], "expected at most high", code="order")


class Cube(Configuration):
    edge: Annotated[int, Field(ge=1)]


def cube_shape(cube):
    return cube.edge, cube.edge


MINE = d.ZarrV3Context(
    data_types=[
        d.DataTypeDefinition(name="acme.u24", item_size=3, fill_value=Annotated[int, Field(ge=0)])
    ],
    chunk_grids=[
        d.ChunkGridDefinition(name="acme.cube", configuration=Cube, chunk_shape=cube_shape)
    ],
    chunk_key_encodings=[d.ChunkKeyEncodingDefinition(name="acme.keys")],
    codecs=[
        ACME_LZ4,
        d.BytesBytesCodecDefinition(name="acme.rich", configuration=Rich, rules=[ordered]),
    ],
    storage_transformers=[d.StorageTransformerDefinition(name="acme.cache", configuration=Cube)],
    array_extra_fields=[d.ArrayExtraFieldDefinition(name="Cube", configuration=Cube)],
    group_extra_fields=[d.GroupExtraFieldDefinition(name="tags", configuration=tuple[str, ...])],
)
CONTEXT = d.CORE_AND_EXTENSIONS_CONTEXT.union(MINE)
EVERY_KIND = array(
    data_type="acme.u24",
    chunk_grid=ext("acme.cube", edge=5),
    chunk_key_encoding="acme.keys",
    codecs=[
        shard(
            codecs=[
                LITTLE,
                ext("acme.lz4", block_shape=[1, 2]),
                ext("acme.rich", parts=[{"mode": "fast"}]),
            ]
        )
    ],
    storage_transformers=[ext("acme.cache", edge=1)],
    Cube={"edge": 2},
)


def test_a_definition_of_every_kind():
    assert len(zm.ZarrV3ArrayMetadata(EVERY_KIND).unclaimed_declarations) == 7
    model = zm.ZarrV3ArrayMetadata(EVERY_KIND, CONTEXT)
    assert not model.unclaimed_declarations and model.chunk_nbytes == 75
    assert model.codecs[0].parsed.codecs[1].parsed == AcmeLz4(block_shape=(1, 2))
    assert model.extra_fields["Cube"].to_json() == {"Cube": {"edge": 2}}
    assert pickle.loads(pickle.dumps(model)).extra_fields["Cube"].parsed.edge == 2
    assert zm.ZarrV3GroupMetadata(group(tags=["a"]), CONTEXT).extra_fields["tags"].parsed == ("a",)
    assert jsonschema_rs.is_valid(node_metadata_json_schema_v3(CONTEXT), EVERY_KIND)


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({"fill_value": -1}, "fill_value out_of_range"),
        ({"Cube": {"edge": 0}}, "Cube.edge out_of_range"),
        ({"chunk_key_encoding": ext("acme.keys", a=1)}, "chunk_key_encoding.a unknown_key"),
        ({"storage_transformers": ["acme.cache"]}, "storage_transformers.0.edge missing_key"),
        (
            {"codecs": [LITTLE, ext("acme.lz4", block_shape=[1.5])]},
            "codecs.1.block_shape.0 wrong_type",
        ),
    ],
)
def test_the_reader_and_the_schema_both_use_them(members, expected):
    assert found(zm.read_node_metadata_v3(EVERY_KIND | members, CONTEXT)) == [expected]
    assert not jsonschema_rs.is_valid(node_metadata_json_schema_v3(CONTEXT), EVERY_KIND | members)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"version": 1.0}, ["version wrong_type"]),
        ({"version": True}, ["version wrong_type"]),
        ({"mode": "slow"}, ["mode not_allowed"]),
        ({"either": {"size": "x"}}, ["either.size wrong_type"]),
        ({"either": 1}, ["either wrong_type"]),
        ({"all-names": [1, 2]}, ["all-names.0 wrong_type", "all-names.1 wrong_type"]),
        ({"table": None}, ["table wrong_type"]),
        ({"parts": [{"parts": [{"version": True}]}]}, ["parts.0.parts.0.version wrong_type"]),
        ({"high": 13}, ["high custom"]),
        ({"low": 10, "rate": "x"}, ["low order", "rate wrong_type"]),
        ({"low": 10, "high": "x"}, ["high wrong_type"]),
    ],
)
def test_a_fault_hides_only_the_rules_that_need_it(settings, expected):
    assert v3(CONTEXT, codecs=[LITTLE, ext("acme.rich", **settings)]) == [
        f"codecs.1.{e}" for e in expected
    ]


def test_a_parsed_configuration_is_read_only_and_gives_the_defaults():
    def read(**settings):
        return resolve(ext("acme.rich", **settings), d.CodecDefinition, CONTEXT)

    parsed = read(table={"a": [1]}, **{"all-names": ["x"]}).parsed
    assert (parsed.names, parsed.table["a"], parsed.high) == (("x",), (1,), 9)
    with pytest.raises(TypeError):
        parsed.table["b"] = 1
    assert read(rate=1, mode="fast", parts=[], **{"all-names": []}) == read() != read(rate=2)


def test_two_definitions_of_one_name_conflict():
    assert CONTEXT.union(MINE, d.CORE_CONTEXT) == CONTEXT
    for slots in (
        {"codecs": [d.BytesBytesCodecDefinition(name="gzip")]},
        {"data_types": [d.DataTypeDefinition(name="r8")]},
    ):
        with pytest.raises(ScopeConflictError, match="two definitions claim"):
            d.CORE_CONTEXT.union(d.ZarrV3Context(**slots))


def test_mistakes_in_a_definition_are_loud():
    with pytest.raises(TypeError, match="DataTypeDefinition"):
        d.ZarrV3Context(data_types=[ACME_LZ4])
    with pytest.raises(ValueError, match="MyCodec"):
        d.ZarrV3Context(codecs=[d.BytesBytesCodecDefinition(name="MyCodec")])
    with pytest.raises(TypeError, match="ZarrV3Context"):
        zm.read_node_metadata_v3(group(), CORE_V2_CONTEXT)


def test_a_context_is_an_immutable_value():
    assert d.CORE_CONTEXT.claimant(d.CodecDefinition, "zstd") is None
    assert CONTEXT.claimant(d.CodecDefinition, "acme.lz4") is ACME_LZ4
    assert pickle.loads(pickle.dumps(d.ZARR_PYTHON_CONTEXT)) is d.ZARR_PYTHON_CONTEXT
    mine = d.ZARR_PYTHON_CONTEXT.union(d.ZarrV3Context(codecs=[ACME_LZ4]))
    assert {pickle.loads(pickle.dumps(mine))} == {mine} and len(repr(mine)) < 60
    with pytest.raises(AttributeError):
        mine.name = "x"


def test_v2_definitions():
    bfloat16 = ZarrV2DataTypeDefinition(name="bfloat16", item_size=2, fill_value=float)
    codec = ZarrV2CodecDefinition(name="cube", configuration=Cube)
    context = CORE_V2_CONTEXT.union(ZarrV2Context(data_types=[bfloat16], codecs=[codec]))
    reading = zm.read_array_metadata_v2(
        zarray(dtype="bfloat16", compressor={"id": "cube"}), context
    )
    assert (found(reading), reading.item_size) == (["compressor.edge missing_key"], 2)


@pytest.mark.parametrize("argument", [{"takes": ("float",)}, {"chunk_rules": [ordered]}])
def test_a_rule_that_would_never_run_is_refused(argument):
    with pytest.raises(TypeError, match="receives no array"):
        d.BytesBytesCodecDefinition(name="ab", **argument)
