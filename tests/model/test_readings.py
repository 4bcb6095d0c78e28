import pickle

import pytest

import zarr_metadata as zm
from tests.helpers import GZIP, LITTLE, array, envelope, ext, found, group, shard
from zarr_metadata.definition import canonical_of, with_problems
from zarr_metadata.v3.definition import CORE_CONTEXT, CodecDefinition

MIXED = array(
    codecs=[shard(codecs=[LITTLE, ext("gzip", level=10), "example.x"], index=[LITTLE]), 7], note=1
)
INNER = ("codecs", 0, "configuration", "codecs")


def test_a_reading_has_every_declaration_at_any_depth():
    reading = zm.read_array_metadata_v3(MIXED)
    assert [
        (loc, type(d).__name__[:-11], d.name, d.read_as.label) for loc, d in reading.declarations()
    ] == [
        (("data_type",), "Accepted", "int16", "data type"),
        (("chunk_grid",), "Accepted", "regular", "chunk grid"),
        (("chunk_key_encoding",), "Accepted", "default", "chunk key encoding"),
        (("codecs", 0), "Accepted", "sharding_indexed", "codec"),
        ((*INNER, 0), "Accepted", "bytes", "codec"),
        ((*INNER, 1), "Refused", "gzip", "codec"),
        ((*INNER, 2), "Unclaimed", "example.x", "codec"),
        (("codecs", 0, "configuration", "index_codecs", 0), "Accepted", "bytes", "codec"),
        (("codecs", 1), "Refused", None, "codec"),
        (("note",), "Unclaimed", "note", "array extra field"),
    ]
    assert reading.metadata is None and reading.shape == (20, 30)


def test_problems_pair_with_the_declarations_that_contain_them():
    reading = zm.read_array_metadata_v3(MIXED)
    paired = {
        loc: (len(p), canonical_of(d, p))
        for loc, d, p in with_problems(reading.declarations(), reading.problems)
    }
    assert paired["codecs", 0] == paired[(*INNER, 1)] == (1, None)
    assert paired[(*INNER, 2)] == (0, {"name": "example.x"})
    assert (paired["data_type",], paired["note",]) == ((0, "int16"), (0, {"note": 1}))


def test_the_raising_forms_raise_the_same_problems():
    problems = zm.read_array_metadata_v3(MIXED).problems
    for build in (
        zm.ZarrV3ArrayMetadata,
        zm.ZarrV3ArrayMetadata.from_json,
        zm.node_metadata_from_json_v3,
    ):
        with pytest.raises(zm.MetadataValidationError) as raised:
            build(MIXED)
        assert pickle.loads(pickle.dumps(raised.value)).problems == problems
    assert isinstance(raised.value, ValueError) and len(repr(raised.value)) < 60


def test_a_problem_says_what_was_expected_and_what_was_found():
    (problem,) = zm.read_node_metadata_v3(
        array(codecs=[LITTLE, ext("gzip", level="x" * 999)])
    ).problems
    assert (problem.loc, problem.kind) == (("codecs", 1, "configuration", "level"), "invalid_type")
    assert (
        problem.message.startswith('expected an integer, found "xxx') and len(problem.input) <= 60
    )


@pytest.mark.parametrize(
    ("document", "reading", "expected"),
    [
        (array(), zm.ZarrV3ArrayMetadataReading, []),
        (group(zarr_format=3.0), zm.ZarrV3GroupMetadataReading, ["zarr_format wrong_type"]),
        (
            array(node_type=["array"], shape=0),
            zm.ZarrV3UnknownNodeMetadataReading,
            ["node_type wrong_type"],
        ),
        (
            {"zarr_format": 2},
            zm.ZarrV3UnknownNodeMetadataReading,
            ["node_type missing_key", "zarr_format not_allowed"],
        ),
        ("{}", zm.ZarrV3UnknownNodeMetadataReading, ["wrong_type"]),
    ],
)
def test_the_node_reader_picks_its_kind(document, reading, expected):
    result = zm.read_node_metadata_v3(document)
    assert (type(result), found(result)) == (reading, expected)


def test_a_group_checks_only_its_envelope():
    assert zm.read_group_metadata_v3(group(consolidated_metadata=envelope({"a": 1}))).metadata
    reading = zm.read_group_metadata_v3(
        group(consolidated_metadata=envelope({}) | {"must_understand": 0, "x": 1})
    )
    assert found(reading) == [
        "consolidated_metadata.must_understand wrong_type",
        "consolidated_metadata.x unknown_key",
    ]


def test_the_default_context_has_the_extensions():
    document = array(codecs=[LITTLE, GZIP, ext("zstd", level=99)])
    assert zm.read_array_metadata_v3(document, None).problems
    zstd = zm.read_array_metadata_v3(document, CORE_CONTEXT).metadata.codecs[2]
    assert (
        zstd.read_as is CodecDefinition and CORE_CONTEXT.claimant(zstd.read_as, zstd.name) is None
    )


def test_the_cache_keeps_true_and_one_apart():
    for _ in range(3):
        verdicts = [
            bool(zm.read_array_metadata_v3(array(codecs=[LITTLE, ext("gzip", level=n)])).problems)
            for n in (1, True, 1.0)
        ]
        assert verdicts == [False, True, True]
