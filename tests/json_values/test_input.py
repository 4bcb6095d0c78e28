import enum
from collections import OrderedDict
from decimal import Decimal
from types import MappingProxyType

import numpy as np
import pytest

from tests.helpers import array, encoded, found, group
from zarr_metadata import UNSET, read_node_metadata_v3
from zarr_metadata.json_values.text import Text


def test_files_as_people_save_them():
    clean = encoded(group(attributes={"é": 1}), indent=2, ensure_ascii=False)
    for data in b"\xef\xbb\xbf" + clean, clean.replace(b"\n", b"\r\n"), bytearray(clean + b"\n\n"):
        assert read_node_metadata_v3(data) == read_node_metadata_v3(clean)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "found no text"),
        ("{}".encode("utf-16"), "UTF-16"),
        ('{"é": 1}'.encode("latin-1"), "UTF-8"),
        (b'{"a": "\\ud800"}', "lone surrogate"),
        (b'{"a": 1,}', "trailing comma"),
        ('{\n"éé": x}'.encode(), "at line 2, column 7"),
    ],
)
def test_bytes_that_are_not_json(data, words):
    (problem,) = read_node_metadata_v3(data).problems
    assert (problem.kind, problem.loc) == ("invalid_json", ())
    assert words in problem.message


def test_a_duplicate_key_is_located():
    assert found(read_node_metadata_v3(b'{"a": [0, {"b": 1, "b": 1}]}')) == ["a.1.b duplicate_key"]


@pytest.mark.parametrize(
    "value",
    [
        {1},
        b"x",
        Decimal(1),
        np.float64(1),
        np.int8(1),
        "\ud800",
        {1: 2},
        range(2),
        enum.StrEnum("E", "a").a,
        UNSET,
    ],
    ids=ascii,
)
def test_other_python_values_are_problems_beside_the_rest(value):
    reading = read_node_metadata_v3(array(attributes={"a": value}, fill_value=0.5))
    assert found(reading) == ["attributes.a not_json", "fill_value wrong_type"]


def test_tuples_mappings_views_and_declarations_are_json():
    model = read_node_metadata_v3(array(attributes={"a": [1]})).metadata
    document = OrderedDict(array(shape=(20, 30), codecs=model.codecs, attributes=model.attributes))
    assert read_node_metadata_v3(MappingProxyType(document)).metadata == model


@pytest.mark.parametrize(
    ("before", "loc", "value", "after"),
    [
        ('{"a": 1e2, "b": [ 0,1 ]}', ("b", 1), [2], '{"a": 1e2, "b": [ 0,[2] ]}'),
        ('{\r\n\t"a": null,\r\n\t"b": 1\r\n}', ("a",), UNSET, '{\r\n\t"b": 1\r\n}'),
        ('\ufeff{\n "b": "}",\n "a": null\n}\n', ("a",), UNSET, '\ufeff{\n "b": "}"\n}\n'),
        ('{\n   "a": 1\n}', ("b",), None, '{\n   "a": 1,\n   "b": null\n}'),
        ('{"\\u0061": {}}', ("a", "b"), 1, '{"\\u0061": { "b": 1}}'),
    ],
)
def test_an_edit_leaves_the_rest_of_the_text_alone(before, loc, value, after):
    text = Text(before.encode())
    assert text.edited(text.edits({loc: value}).values()).decode() == after
