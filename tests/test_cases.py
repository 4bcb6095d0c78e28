"""Labelled documents, over HTTP and against the JSON Schema.

ZARR_METADATA_CASES names a folder of .jsonl files, with a document and its verdict on each line.
"""

import json
import os
from pathlib import Path

import jsonschema_rs
import pytest
from fastapi.testclient import TestClient

from tests.test_fastapi import JSON, plain
from zarr_metadata.json_schema import node_metadata_json_schema_v3

FOLDER = os.environ.get("ZARR_METADATA_CASES")
pytestmark = pytest.mark.skipif(not FOLDER, reason="needs ZARR_METADATA_CASES")


def cases(pattern):
    lines = (line for path in Path(FOLDER).glob(pattern) for line in path.read_bytes().splitlines())
    return [
        case for case in map(json.loads, lines) if case["key"] == "zarr.json" and "text" in case
    ]


def test_the_plain_route_gives_each_status_and_place():
    with TestClient(plain) as client:
        for case in cases("*.jsonl"):
            if case.get("context"):  # the route reads in the default one
                continue
            response = client.post("/node", content=case["text"].encode(), headers=JSON)
            if case.get("entries_valid") is False:  # a route checks the entries too
                case["at"] = [*case.get("at", []), ["consolidated_metadata"]]
                case["valid"] = False
            assert (
                response.status_code in {True: [200], False: [422], None: [200, 422]}[case["valid"]]
            ), case["id"]
            if case["valid"]:
                assert json.dumps(response.json()) == json.dumps(json.loads(case["text"])), case[
                    "id"
                ]
            elif case["valid"] is False:
                locs = [error["loc"][1:] for error in response.json()["detail"]]
                within = [[loc[: len(at)] == at for loc in locs] for at in case["at"]]
                assert all(map(any, within)) and all(map(any, zip(*within, strict=True))), case[
                    "id"
                ]


def test_the_schema_takes_every_valid_case_and_refuses_most_others():
    is_valid = jsonschema_rs.Draft202012Validator(node_metadata_json_schema_v3()).is_valid
    assert [
        c["id"] for c in cases("*.jsonl") if c["valid"] and not is_valid(json.loads(c["text"]))
    ] == []
    passed = [
        is_valid(json.loads(case["text"])) for case in cases("spec.jsonl") if case["valid"] is False
    ]
    assert passed.count(False) >= 0.7 * len(passed)
