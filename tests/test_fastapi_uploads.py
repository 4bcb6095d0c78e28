"""Documents of either format and zipped stores as bodies, and the example that ingests them."""

import io
import json
import zipfile
from typing import Annotated

import pytest
from fastapi import Depends, FastAPI
from fastapi.testclient import TestClient
from pydantic import RootModel

import zarr_metadata as zm
from examples.ingest import app as ingest
from tests.helpers import NAN, array, encoded, envelope, group
from zarr_metadata.definition import InContext
from zarr_metadata.fastapi import install, json_body, uploaded_file
from zarr_metadata.policy import Policy
from zarr_metadata.problems import Report
from zarr_metadata.store import Hierarchy
from zarr_metadata.v3.definition import CORE_CONTEXT

NAMED = array(dimension_names=["y", "x"], attributes={"low": NAN})
ZARRAY = zm.ZarrV2ArrayMetadata.create_default(shape=[4]).to_json()
V2_STORE = {
    ".zgroup": {"zarr_format": 2},
    "a/.zarray": ZARRAY,
    "a/.zattrs": {"_ARRAY_DIMENSIONS": ["x"]},
}
V3_STORE = {"zarr.json": group(), "a/zarr.json": NAMED}
INT4 = V3_STORE | {"a/zarr.json": array(data_type="int4")}
RULES = InContext(CORE_CONTEXT, ingest.V2), Policy(refuse_unclaimed=True)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for key, document in files.items():
            archive.writestr(key, encoded(document))
    return buffer.getvalue()


def client_of(of, dependency=uploaded_file, **options):
    app = FastAPI()
    install(app)

    @app.post("/")
    def route(body: Annotated[of, Depends(dependency(of, **options))]) -> Report | str:
        body = getattr(body, "root", body)
        return body.report() if hasattr(body, "report") else type(body).__name__

    return TestClient(app)


def upload(client, data, name="upload"):
    return client.post("/", files={"file": (name, data)})


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.setenv("ZARR_ARCHIVE", str(tmp_path / "archive.sqlite"))
    with TestClient(ingest.app) as client:
        yield client


@pytest.mark.parametrize(
    ("name", "data", "paths"),
    [
        ("s.zip", zipped(V3_STORE), ["", "a"]),
        ("s", zipped(V2_STORE), ["", "a"]),
        ("zarr.json", encoded(group(consolidated_metadata=envelope({"a": NAMED}))), ["", "a"]),
        (".zmetadata", encoded({"zarr_consolidated_format": 1, "metadata": V2_STORE}), ["", "a"]),
        ("x.json", encoded(NAMED), [""]),
    ],
    ids=range(5),
)
def test_the_archive_keeps_what_is_valid(archive, name, data, paths):
    response = archive.put("/datasets/d", files={"file": (name, data)})
    assert (response.status_code, response.json()["nodes"]) == (200, len(paths))
    nodes = json.loads(archive.get("/datasets/d").text)
    assert sorted(nodes) == paths
    kept = zm.read_metadata(nodes[paths[-1]]).metadata
    assert kept.dimension_names == ("x",) or kept == zm.ZarrV3ArrayMetadata(NAMED)


@pytest.mark.parametrize(
    ("name", "data", "found"),
    [
        ("s.zip", zipped(V3_STORE | {"b/zarr.json": array()}), ("unnamed", "b/zarr.json")),
        ("s.zip", zipped(V2_STORE | {"b/.zarray": ZARRAY}), ("unnamed", "b/.zarray")),
        (".zmetadata", b'{"zarr_consolidated_format": 1, "metadata": {}}', ("empty", ".zmetadata")),
        (
            "zarr.json",
            encoded(group(attributes={"ome": {"version": "0.5", "well": {}}})),
            ("convention", "zarr.json"),
        ),
        (
            "s.zip",
            zipped(
                V2_STORE | {"a/.zarray": ZARRAY | {"dtype": "|O", "filters": [{"id": "pickle"}]}}
            ),
            ("unclaimed", "a/.zarray"),
        ),
        (".zarray", encoded(ZARRAY), ("unnamed", ".zarray")),
        ("zarr.json", b"https://example.invalid/a.zarr", ("invalid_json", "zarr.json")),
    ],
    ids=range(7),
)
def test_the_archive_refuses_with_a_report(archive, name, data, found):
    response = archive.put("/datasets/d", files={"file": (name, data)})
    assert response.status_code == 422
    assert [(p["code"], p["file"]) for p in response.json()["problems"]] == [found]
    assert archive.get("/datasets/d").status_code == 404


def test_openapi_has_both_formats_and_no_twins(archive):
    names = archive.get("/openapi.json").json()["components"]["schemas"]
    assert {"ZarrV2ArrayMetadata", "ZarrV3ArrayMetadata", "Report"} <= set(names)
    assert [name for name in names if name.endswith(("-Input", "-Output")) or "__" in name] == []


def test_what_is_no_zip_is_a_located_error(tmp_path):
    (path := tmp_path / "s.zip").write_bytes(good := zipped(V3_STORE))
    client = client_of(Hierarchy)
    references = encoded({"version": 1, "refs": {".zgroup": '{"zarr_format": 2}'}})
    for data in b"", bytes(path), references, good[:-30], good[:45] + b"\xff" * 9 + good[54:]:
        response = upload(client, data, str(path))
        (error,) = response.json()["detail"]
        assert (response.status_code, error["type"], error["loc"]) == (
            422,
            "bad_zip",
            ["body", "file"],
        )
    assert upload(client, good).json()["valid"]
    assert upload(client_of(Hierarchy, max_bytes=100), good).status_code == 413


def test_a_store_beside_models_must_be_valid():
    client = client_of(Annotated[zm.ZarrNodeMetadata | Hierarchy, *RULES])
    (error,) = upload(client, zipped(INT4)).json()["detail"]
    assert error["loc"] == ["body", "file", "a/zarr.json", "data_type"]
    assert upload(client, zipped(V3_STORE)).json()["valid"]
    assert upload(client, encoded(ZARRAY)).json() == "ZarrV2ArrayMetadata"


def test_a_raw_body_may_be_a_zip():
    client = client_of(Annotated[Hierarchy, *RULES] | zm.ZarrNodeMetadataReading, json_body)
    response = client.post("/", content=zipped(INT4), headers={"content-type": "application/zip"})
    assert [problem["code"] for problem in response.json()["problems"]] == ["unclaimed"]
    assert client.post("/", json=INT4["a/zarr.json"]).json()["valid"]
    as_text = {"content-type": "text/plain"}
    assert client.post("/", content=zipped(V3_STORE), headers=as_text).status_code == 422
    body = client.get("/openapi.json").json()["paths"]["/"]["post"]["requestBody"]
    assert list(body["content"]) == ["application/json", "application/zip"]


@pytest.mark.parametrize("of", [zm.ZarrNodeMetadata, RootModel[zm.ZarrNodeMetadata]])
def test_a_files_name_tells_its_kind(of):
    assert upload(client_of(of), b'{"a": 1}', ".zattrs").json() == "ZarrV2GroupMetadata"
    assert upload(client_of(of), encoded(ZARRAY), "zarr.json").status_code == 422


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_that_the_dependency_lacks_stops_the_app(rule):
    app = FastAPI()
    install(app)

    @app.post("/")
    def route(store: Annotated[Hierarchy, rule, Depends(uploaded_file(Hierarchy))]) -> None: ...

    with pytest.raises(TypeError, match="does not enforce"):
        upload(TestClient(app), zipped(V3_STORE))
