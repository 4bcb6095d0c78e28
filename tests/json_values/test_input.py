import enum
import gzip
import random
from collections import OrderedDict
from decimal import Decimal
from types import MappingProxyType

import numpy as np
import pytest

from tests.helpers import array, encoded, found, group
from zarr_metadata import UNSET, ZarrV3GroupMetadata, read_node_metadata_v3
from zarr_metadata.json_values.text import Text


def test_files_as_people_save_them():
    clean = encoded(group(attributes={"é": 1}), indent=2, ensure_ascii=False)
    for data in b"\xef\xbb\xbf" + clean, clean.replace(b"\n", b"\r\n"), bytearray(clean + b"\n\n"):
        assert read_node_metadata_v3(data) == read_node_metadata_v3(clean)


@pytest.mark.parametrize(
    ("text", "cause", "line", "column"),
    [
        ("", "an empty document", 1, 1),
        (" \n", "an empty document", 1, 1),
        ("{}".encode("utf-16"), "another encoding: expected UTF-8, found UTF-16", 1, 1),
        ("{}".encode("utf-32"), "another encoding: expected UTF-8, found UTF-32", 1, 1),
        ("{}".encode("utf-16-le"), "a binary file or another encoding", 1, 1),
        ('{\n"aé": 1}'.encode("latin-1"), "another encoding", 2, 3),
        (gzip.compress(b"{}", mtime=0), "a compressed file", 1, 1),
        (b"PK\x03\x04", "a zip file", 1, 1),
        ('{"é'.encode()[:-1], "an unfinished document", 1, 3),
        ('{"a": [1', 'an unfinished document: expected "]"', 1, 8),
        ('{"a": 1\n', 'an unfinished document: expected "}"', 1, 8),
        ('{"a": "b', "an unfinished document: expected a closing quote", 1, 8),
        ('{"a": "b,\n"c": 1}', "an unclosed string", 1, 10),
        ('{"a": "\\ud800"}', "a lone surrogate", 1, 8),
        ('{"a": "\\udc00"}', "a lone surrogate", 1, 8),
        ('{"a": "C:\\data"}', "a stray backslash", 1, 10),
        ('{"a": 1,}', "a trailing comma", 1, 9),
        ("\ufeff[1,\r\n]", "a trailing comma", 2, 1),
        ('{"a": 1, // one\n"b": 2}', "a comment", 1, 10),
        ('{"a": 1/* one */}', "a comment", 1, 8),
        ("{}\n# done", "a comment", 2, 1),
        ("{'a': 1}", "single quotes", 1, 2),
        ("{\"a\": 'b'}", "single quotes", 1, 7),
        ("{\u201ca\u201d: 1}", "curly quotes", 1, 2),
        ('{"a":\u00a01}', "an invisible character", 1, 6),
        ('{"a": True}', "Python's True: expected true", 1, 7),
        ('{"a": False}', "Python's False: expected false", 1, 7),
        ('{"a": None}', "Python's None: expected null", 1, 7),
        ("[nan]", "Python's nan or inf", 1, 2),
        ("[-inf]", "Python's nan or inf", 1, 2),
        ('{"a": (1, 2)}', "a Python tuple", 1, 7),
        ("[1, ...]", "a part left out", 1, 5),
        ("{\n<<<<<<< HEAD\n}", "a merge conflict", 2, 1),
        ("<!doctype html>", "HTML or XML", 1, 1),
        ("```json\n{}\n```", "a Markdown fence", 1, 1),
        ('{"a": 1\n "b": 2}', "a missing comma:", 2, 2),
        ("[1 2]", "a missing comma:", 1, 4),
        ('["a "b" c"]', "a missing comma or a stray quote", 1, 6),
        ('{"a" 1}', "a missing colon", 1, 6),
        ('{"a": }', "a missing value", 1, 7),
        ("[1,,2]", "a missing value or an extra comma", 1, 4),
        ('{"a": [1}', "a bracket that does not match", 1, 9),
        ('{"a": [1, "b": 2}', "a list that is not closed", 1, 14),
        ("{a: 1}", "a key without quotes", 1, 2),
        ("{}}", "text after the document", 1, 3),
        *((f"[{n}]", "a malformed number", 1, 2) for n in ("01", "1.", ".5", "+1", "0x1F", "1_0")),
        ('{\n"éé": x}', "text without quotes", 2, 7),
        ('{"a": float32}', "text without quotes", 1, 7),
    ],
    ids=ascii,
)
def test_bad_json_names_its_cause_first(text, cause, line, column):
    data = text if isinstance(text, bytes) else text.encode()
    (problem,) = read_node_metadata_v3(data).problems
    assert (problem.kind, problem.loc) == ("invalid_json", ())
    assert problem.message.startswith(cause) and "column" not in problem.message
    assert (problem.line, problem.column) == (line, column)


def test_any_damage_gets_a_short_message_and_a_place_in_the_text():
    chance = random.Random(0)
    whole = encoded(array(attributes={"é\n": [-1.5e3, None, True]}), indent=1, ensure_ascii=False)
    for _ in range(2000):
        at = chance.randrange(len(whole))
        noise = bytes(chance.choices(b"\"\\'{}[],:/\n\x1b\xff0-.uN ", k=chance.randrange(3)))
        data = whole[:at] + noise + whole[at + chance.choice([0, 1, 5, 1000]) :]
        for problem in read_node_metadata_v3(data).problems:
            if problem.code == "invalid_json":
                line = data.decode(errors="replace").split("\n")[problem.line - 1]
                assert 1 <= problem.column <= len(line) + 1
                assert problem.message.isprintable() and len(problem.message) < 200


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


def test_an_exception_says_where_the_parser_stopped():
    for build in ZarrV3GroupMetadata, ZarrV3GroupMetadata.model_validate_json:
        with pytest.raises(ValueError, match=r"trailing comma.* at line 2, column"):
            build(b'{\n"a": 1,}')
