import pickle

import pytest
from pydantic import TypeAdapter, ValidationError

import zarr_metadata as zm
from tests.helpers import ZGROUP, array, encoded, envelope, found, group, zarray, zmetadata


def test_v3_entries_and_their_tree():
    entries = {
        "g": group(consolidated_metadata=envelope({})),
        "g/a": array(codecs=["example.x"]),
        "g/a/b": array(),
        "bad": array(fill_value=0.5),
        "x/y": group(),
        "__z": group(),
        "h": group(consolidated_metadata=envelope({"i": 1})),
    }
    reading = zm.read_consolidated_metadata_v3(envelope(entries))
    assert found(reading) == [
        "metadata.__z bad_node_name",
        "metadata.bad.fill_value wrong_type",
        "metadata.g/a/b child_of_array",
        "metadata.h.consolidated_metadata.metadata.i wrong_type",
        "metadata.x/y missing_parent",
    ]
    assert [path for path, node in reading.nodes.items() if node.metadata is None] == ["bad"]
    assert list(reading.unclaimed_declarations) == [("metadata", "g/a", "codecs", 0)]


def test_a_group_reads_its_entries_on_request():
    model = zm.ZarrV3GroupMetadata.create_default()
    assert model.consolidated() is None
    member = zm.ZarrV3ConsolidatedMetadata.from_nodes(
        {"g/a": zm.ZarrV3ArrayMetadata(array()), "g": group()}
    )
    whole = model.update(consolidated_metadata=member)
    assert (
        whole.consolidated()
        == member
        == zm.ZarrV3ConsolidatedMetadata.from_key_value(whole.to_key_value())
    )
    with pytest.raises(zm.MetadataValidationError) as raised:
        model.update(consolidated_metadata=envelope({"a": 1})).consolidated()
    assert raised.value.problems[0].loc == ("consolidated_metadata", "metadata", "a")


def test_v2_entries_and_their_tree():
    entries = {
        "x/y/.zgroup": ZGROUP | {"consolidated_metadata": envelope({})},
        "orphan/.zattrs": {},
        "a/.zarray": zarray(order=0),
        "a/.zattrs": [],
        "a/b/c/.zgroup": ZGROUP,
        "../.zgroup": ZGROUP,
        "notes": {},
    }
    reading = zm.read_consolidated_metadata_v2(zmetadata(entries))
    assert found(reading) == [
        "metadata.../.zgroup bad_node_name",
        "metadata.a/.zarray.order wrong_type",
        "metadata.a/.zattrs wrong_type",
        "metadata.a/b/c/.zgroup child_of_array",
        "metadata.notes bad_node_name",
    ]
    assert reading.nodes["x/y"].metadata == zm.ZarrV2GroupMetadata(ZGROUP)


def test_entries_compare_as_models():
    a, b = (
        zm.ZarrV3ConsolidatedMetadata(envelope({"g": g}))
        for g in (group(), group(attributes={}, consolidated_metadata=envelope({})))
    )
    assert a == b
    entries = {".zarray": zarray(dtype="<u1"), ".zattrs": {}}, {".zarray": zarray(dtype="|u1")}
    assert len({zm.ZarrV2ConsolidatedMetadata(zmetadata(e)) for e in entries}) == 1


INNER = group(consolidated_metadata=envelope({"b": array(fill_value=0.5), "c": array(x=1)}))
OUTER = group(consolidated_metadata=envelope({"g": INNER}))
WITHIN = ("consolidated_metadata", "metadata", "g", "consolidated_metadata", "metadata")
READINGS = TypeAdapter(zm.ZarrV3NodeMetadataReading)


@pytest.mark.parametrize(
    "validate",
    [
        lambda: zm.ZarrV3GroupMetadata.model_validate(OUTER),
        lambda: zm.ZarrV3GroupMetadata.model_validate_json(encoded(OUTER)),
        lambda: TypeAdapter(zm.ZarrV3NodeMetadata).validate_json(encoded(OUTER)),
    ],
)
def test_pydantic_checks_a_groups_entries(validate):
    with pytest.raises(ValidationError) as raised:
        validate()
    assert [error["loc"] for error in raised.value.errors()] == [(*WITHIN, "b", "fill_value")]


def test_a_reader_stops_at_the_envelope_and_its_report_does_not():
    reading, whole = zm.read_node_metadata_v3(OUTER), READINGS.validate_python(OUTER)
    report = reading.report()
    assert not report.valid and report == whole.report()
    assert [problem.loc for problem in report.problems] == [(*WITHIN, "b", "fill_value")]
    assert [unclaimed.loc for unclaimed in report.unclaimed] == [(*WITHIN, "c", "x")]
    assert reading.metadata == zm.ZarrV3GroupMetadata(OUTER)
    assert not reading.problems and not reading.unclaimed_declarations
    for same in whole, pickle.loads(pickle.dumps(whole)), READINGS.validate_python(whole):
        assert (same.problems, same.metadata) == (report.problems, None)
        assert list(same.unclaimed_declarations) == [(*WITHIN, "c", "x")]


def test_a_part_of_an_entry_that_is_not_json_is_reported_once():
    document = group(consolidated_metadata=envelope({"a": array(shape={1})}))
    assert found(READINGS.validate_python(document)) == [
        "consolidated_metadata.metadata.a.shape not_json"
    ]
