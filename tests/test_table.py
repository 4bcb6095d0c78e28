import jsonschema_rs
import pytest

from tests.helpers import LITTLE, array, ext, struct
from tests.table.__main__ import ROWS
from tests.table.rows import Verdict
from zarr_metadata import json_schema
from zarr_metadata.v3.definition import ZARR_PYTHON_CONTEXT

SCHEMAS = {
    2: jsonschema_rs.validator_for(json_schema.array_metadata_json_schema_v2()),
    3: jsonschema_rs.validator_for(json_schema.array_metadata_json_schema_v3(ZARR_PYTHON_CONTEXT)),
}


@pytest.mark.parametrize("row", ROWS)
def test_both_sides_of_each_bound_and_rule(row):
    assert row.actual() == row.expected, row


def test_the_json_schemas_take_every_valid_row():
    documents = [row.document for row in ROWS if isinstance(row, Verdict) and not row.expected]
    assert [d for d in documents if not SCHEMAS[d["zarr_format"]].is_valid(d)] == []


@pytest.mark.parametrize(
    "members",
    [
        {"data_type": {"name": "int16"}},
        {"data_type": struct(a={"name": "int16"}), "fill_value": {"a": 0}},
        {"codecs": [ext("cast_value", data_type={"name": "int32"}), LITTLE]},
        {"data_type": "float32", "codecs": [ext("scale_offset", scale="NaN"), LITTLE]},
        {"data_type": "float32", "codecs": [ext("scale_offset", offset="-Infinity"), LITTLE]},
    ],
)
def test_the_json_schema_refuses_core_types_as_objects_and_scales_that_are_not_finite(members):
    assert not SCHEMAS[3].is_valid(array(**members))
