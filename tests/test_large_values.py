"""Numbers past a double's range, and documents with too many values."""

import json
import pickle
from decimal import Decimal

import pytest

import zarr_metadata as zm
from tests.helpers import INF, LITTLE, ZGROUP, array, encoded, ext, found, group
from tests.test_fastapi import helped, post
from zarr_metadata import limits
from zarr_metadata.fastapi import ZarrJSONResponse

HUGE = ["1.79769313486232e308", "-1E+999", "1e0400", "9" * 400 + ".5", "1" + "0" * 250 + "e99"]


def exactly(text):
    return json.loads(text, parse_float=Decimal, parse_constant=pytest.fail)


@pytest.mark.parametrize("number", HUGE, ids=lambda n: n[:20])
@pytest.mark.parametrize(
    "document",
    [
        array(attributes={"a": [{"b": "@"}], "c": '"\\udc001e9"'}),
        array(codecs=[LITTLE, ext("acme.x", top="@")]),
        array(data_type="acme.t", fill_value="@", x="@"),
    ],
)
def test_a_huge_number_is_written_back_as_it_came(document, number):
    data = encoded(document).replace(b'"@"', number.encode())
    model = zm.ZarrV3ArrayMetadata(data)
    for twin in (
        model,
        model.update(shape=model.shape, codecs=model.codecs),
        zm.ZarrV3ArrayMetadata(model.to_json()),
        pickle.loads(pickle.dumps(model)),
    ):
        assert twin == model and twin.to_key_value() == {"zarr.json": data}
        assert twin.to_key_value({"ensure_ascii": False}) == {"zarr.json": data}
    if "." not in number[-2:]:
        assert exactly(model.model_dump_json()) == exactly(data)


def test_it_reads_as_infinity_and_a_bare_infinity_stays_bare():
    files = {".zgroup": encoded(ZGROUP), ".zattrs": b'{"a": 1e999, "b": -Infinity, "c": 1e-999}'}
    model = zm.node_metadata_from_key_value_v2(files)
    assert dict(model.attributes) == {"a": INF, "b": -INF, "c": 0.0}
    assert model.to_key_value()[".zattrs"] == b'{"a": 1e999, "b": -Infinity, "c": 0.0}'


@pytest.mark.parametrize("number", [b"1e4300", b"1e" + b"9" * 50])
def test_it_has_the_limit_of_an_integers_digits(number):
    data = encoded(group(attributes={"a": "@"}))
    assert found(zm.read_node_metadata_v3(data.replace(b'"@"', number))) == ["too_many_digits"]
    assert zm.read_node_metadata_v3(data.replace(b'"@"', b"1e4299")).metadata


def test_a_problem_shows_its_digits():
    data = encoded(array(fill_value="@")).replace(b'"@"', b"1e999")
    assert zm.read_node_metadata_v3(data).problems[0].message.endswith("found 1e999")


def test_a_hundred_megabytes_of_empty_objects_are_not_parsed():
    assert found(zm.read_node_metadata_v3(b"[" + b"{}," * 35_000_000 + b"{}]")) == ["too_large"]


@pytest.mark.parametrize(("items", "expected"), [(92, []), (93, ["too_large"])])
def test_the_limit_on_values_counts_no_text(monkeypatch, items, expected):
    monkeypatch.setattr(limits, "JSON_VALUES", 100)
    document = group(attributes={"a": ['\\",:[{' * 3000 + "\\"] * items})
    for given in document, encoded(document):
        assert found(zm.read_node_metadata_v3(given)) == expected


def test_a_response_has_the_same_number():
    data = encoded(group(attributes={"a": "@"})).replace(b'"@"', HUGE[0].encode())
    assert exactly(post(helped, "/raw", data).content) == exactly(data)
    assert exactly(ZarrJSONResponse(zm.ZarrV3GroupMetadata(data)).body) == exactly(data)
