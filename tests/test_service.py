"""The example service's endpoints. Its page is in test_page.py."""

import ast
import importlib
import json

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

import zarr_metadata
from examples.service.app import MAX_BYTES, app
from tests.helpers import ROOT, ZGROUP, array, encoded, envelope, group, zarray, zmetadata
from tests.store.writing import image
from zarr_metadata import ZarrV2ArrayMetadata, read_metadata
from zarr_metadata.cli.app import app as command

client = TestClient(app)
BUG, V2_BUG = array(dimension_names=None), zarray(fill_value="7")
BUGGY_FILES = {
    "zarr.json": group(consolidated_metadata=envelope({"a": BUG, "b": array(shape=0)})),
    ".zarray": V2_BUG | {"order": "X"},
    ".zmetadata": {
        "zarr_consolidated_format": 1,
        "metadata": {".zgroup": {"zarr_format": 2}, "a/.zarray": V2_BUG | {"order": "X"}},
    },
    "entries.json": envelope({"a": BUG, "b": array(shape=0)}),
}
OTHER_FILES = {
    ".zgroup": {"zarr_format": 3},
    ".zattrs": [],
    "typo.json": array(data_type="flaot32"),
}


def test_the_service():
    assert client.post("/nodes", json=BUG).status_code == 422
    assert client.post("/upload", files={"file": encoded(BUG)}).json()["problems"][0]["repairable"]
    assert client.post("/repair", json=BUG).json()["document"] == array()
    assert not client.post("/repair", content=b"{").json()["report"]["valid"]
    holder = group(consolidated_metadata=envelope({"a": array(shape=0)}))
    assert not client.post("/validate", json=holder).json()["valid"]
    assert client.post("/repair", json=holder).json()["document"] is None
    assert client.get("/schema").json()["title"] == "ZarrV3NodeMetadata"
    old = {"zarr_format": 2, "attributes": {"a": 1}}
    assert client.post("/nodes", json=old).json() == old
    whole = ZarrV2ArrayMetadata.create_default(attributes={"a": 1}).to_json()
    repaired = client.post("/repair", json=whole | {"fill_value": "7"}).json()["document"]
    assert (repaired["fill_value"], repaired["attributes"]) == (7, {"a": 1})
    assert client.post("/check", content=b" " * (MAX_BYTES + 1)).status_code == 413


@pytest.mark.parametrize("name", BUGGY_FILES | OTHER_FILES)
def test_it_judges_a_file_as_the_command_does(name, tmp_path, monkeypatch):
    data = encoded((BUGGY_FILES | OTHER_FILES)[name], indent=2)
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(data)
    printed = json.loads(CliRunner().invoke(command, ["validate", name, "--format=json"]).stdout)
    report = client.post("/check", params={"name": name}, content=data).json()["report"]
    assert report["problems"] or report["unclaimed"]
    for field in "valid", "problems", "unclaimed", "warnings":
        assert report[field] == printed[field]


AXES = {"axes": [{"name": "x", "type": "space"}], "datasets": []}
BAD_IMAGE = group(attributes={"ome": {"version": "0.5", "multiscales": [AXES]}})
BAD_V2_IMAGE = {"multiscales": [AXES | {"version": "0.4"}]}


@pytest.mark.parametrize(
    ("name", "document"),
    [
        ("zarr.json", BAD_IMAGE),
        ("zarr.json", group(consolidated_metadata=envelope({"a": BAD_IMAGE}))),
        ("entries.json", envelope({"a": BAD_IMAGE})),
        (".zattrs", BAD_V2_IMAGE),
        (".zmetadata", zmetadata({".zgroup": {"zarr_format": 2}, ".zattrs": BAD_V2_IMAGE})),
    ],
)
def test_it_judges_conventions_as_the_command_does(name, document, tmp_path, monkeypatch):
    data = encoded(document, indent=2)
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(data)
    printed = json.loads(CliRunner().invoke(command, ["validate", name, "--format=json"]).stdout)
    report = client.post("/check", params={"name": name}, content=data).json()["report"]
    assert {problem["code"] for problem in report["problems"]} == {"convention"}
    assert report["problems"] == printed["problems"]
    assert not read_metadata(data, name).problems


MASKED = {"a/.zarray": zarray(fill_value=0), "a/.zattrs": {"_ARRAY_DIMENSIONS": ["y", "x"]}}


@pytest.mark.parametrize(
    ("name", "document", "field"),
    [
        (
            ".zmetadata",
            zmetadata({".zgroup": ZGROUP, ".zattrs": {"a": "x" * 3000}} | MASKED),
            "warnings",
        ),
        (".zattrs", image()[".zattrs"], "unchecked"),
    ],
)
def test_it_has_the_commands_warnings_and_notes(name, document, field, tmp_path, monkeypatch):
    data = encoded(document, indent=2)
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(data)
    printed = json.loads(CliRunner().invoke(command, ["validate", name, "--format=json"]).stdout)
    report = client.post("/check", params={"name": name}, content=data).json()["report"]
    assert report[field] and report == printed


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize("name", BUGGY_FILES)
def test_a_repair_keeps_the_senders_text_though_a_problem_remains(name, is_named):
    text = "\ufeff" + json.dumps(BUGGY_FILES[name], separators=(" ,", " :  ")) + "\r\n"
    wanted = text.replace(' ,"dimension_names" :  null', "").replace('"7"', "7")
    sent = {"content": text.encode(), "params": {"name": name} if is_named else {}}
    answer = client.post("/check", **sent).json()
    assert (answer["repaired_text"], answer["problems_left"]) == (wanted, 1)
    repairable = [p["loc"] for p in answer["report"]["problems"] if p["repairable"]]
    assert [change["loc"] for change in answer["changes"]] == repairable
    result = client.post("/repair", **sent).json()
    assert (result["text"], result["document"]) == (wanted, None)


ODD, V2_ODD = array(data_type="int4"), zarray(dtype="<M8[s]")


@pytest.mark.parametrize(
    ("document", "value"),
    [
        (ODD, '"int4"'),
        (group(consolidated_metadata=envelope({f"a{n}": ODD for n in range(400)})), '"int4"'),
        (envelope({"a": ODD}), '"int4"'),
        (V2_ODD, '"<M8[s]"'),
        (zmetadata({".zgroup": {"zarr_format": 2}, "a/.zarray": V2_ODD}), '"<M8[s]"'),
    ],
)
def test_each_reason_has_its_line_and_column(document, value):
    text = json.dumps(document, indent=2)
    readers = client.post("/check", content=text).json()["readers"]
    reasons = [reason for reader in readers for reason in reader["reasons"]]
    assert all(reason["line"] for reason in reasons)
    of_types = [r for r in reasons if r["loc"][-1:] in (["data_type"], ["dtype"])]
    found = {text.splitlines()[r["line"] - 1][r["column"] - 1 :] for r in of_types}
    assert found == {f"{value},"}


def test_each_example_in_openapi_is_valid():
    openapi = app.openapi()
    schemas = openapi["components"]["schemas"]
    documents = [name for name in schemas if name.endswith("Metadata")]
    assert len(documents) == 6
    for name in documents:
        (example,) = schemas[name]["examples"]
        reading = read_metadata(example)
        assert type(reading.metadata) is getattr(zarr_metadata, name)
        assert not reading.unclaimed_declarations
    for path in "/nodes", "/validate", "/repair":
        body = openapi["paths"][path]["post"]["requestBody"]["content"]["application/json"]
        (shown,) = body["schema"].get("anyOf", [body["schema"]])[0]["examples"]
        assert client.post("/validate", json=shown).json()["valid"]


def test_it_imports_public_names_only():
    imported = [
        (node.module, alias.name)
        for file in (ROOT / "examples/service").glob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("zarr_metadata")
        for alias in node.names
    ]
    assert imported
    assert [(m, n) for m, n in imported if n not in importlib.import_module(m).__all__] == []
