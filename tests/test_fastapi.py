import asyncio
import json
import threading
from typing import Annotated

import pytest
from fastapi import APIRouter, Depends, FastAPI
from fastapi.testclient import TestClient
from pydantic import BaseModel

import zarr_metadata as zm
from examples.custom_codec import CONTEXT
from tests.helpers import GZIP, LITTLE, NAN, array, encoded, group, zarray
from zarr_metadata.definition import InContext
from zarr_metadata.fastapi import ZarrJSONResponse, install, json_body, uploaded_file
from zarr_metadata.policy import Policy
from zarr_metadata.problems import Report

JSON = {"content-type": "application/json"}
ODD = array(attributes={"a": [NAN, -0.0, 2**70], "é": None}, codecs=[LITTLE, GZIP])
Acme = Annotated[zm.ZarrV3NodeMetadata, InContext(CONTEXT)]


class Wrapper(BaseModel):
    name: str
    node: zm.ZarrV3NodeMetadata
    old: zm.ZarrV2ArrayMetadata | None = None


plain, router = FastAPI(), APIRouter()
helped = FastAPI()
install(helped)
threads = []


@plain.post("/node")
@helped.post("/node")
def create(node: zm.ZarrV3NodeMetadata) -> zm.ZarrV3NodeMetadata:
    return node


@plain.post("/wrapper")
@helped.post("/wrapper")
def wrap(body: Wrapper) -> Wrapper:
    return body


@plain.post("/acme")
def acme(node: Acme) -> Acme:
    return node


@plain.post("/v2")
def old(node: zm.ZarrV2ConsolidatedMetadata) -> zm.ZarrV3ConsolidatedMetadata:
    return zm.ZarrV3ConsolidatedMetadata.create_default()


@plain.post("/report")
def report(reading: zm.ZarrV3NodeMetadataReading) -> Report:
    return reading.report()


@helped.post("/untyped")
def untyped(node: zm.ZarrV3NodeMetadata):
    return node


@plain.post("/own-response", include_in_schema=False)
def own_response(node: zm.ZarrV3NodeMetadata):
    return ZarrJSONResponse(node)


Watched = Annotated[Acme, Policy(rules=[lambda _: threads.append(threading.current_thread().name)])]


@router.post("/raw")
def raw(node: Annotated[Watched, Depends(json_body(Watched, max_bytes=50_000))]) -> Acme:
    return node


@router.post("/raw-wrapper")
def raw_wrapper(body: Annotated[Wrapper, Depends(json_body(Wrapper))]) -> str:
    return body.name


@router.post("/upload")
def upload(node: Annotated[zm.ZarrV3NodeMetadata, Depends(uploaded_file(max_bytes=1000))]) -> str:
    return node.node_type


helped.include_router(router)


def post(app, path, body, headers=JSON):
    return TestClient(app).post(
        path, content=body if isinstance(body, bytes) else encoded(body), headers=headers
    )


def locs(response):
    assert response.status_code == 422
    return [error["loc"] for error in response.json()["detail"]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("app", "path", "body"),
    [
        (plain, "/node", ODD),
        (plain, "/acme", ODD),
        (plain, "/own-response", ODD),
        *(
            (app, "/wrapper", {"name": "a", "node": ODD, "old": zarray(attributes={"a": NAN})})
            for app in (plain, helped)
        ),
        *((helped, path, ODD) for path in ("/node", "/untyped", "/raw")),
    ],
)
def test_the_response_is_the_document_that_was_sent(app, path, body):
    assert encoded(post(app, path, body).json()) == encoded(body)


def test_a_422_has_every_problem_and_stays_small():
    response = post(
        plain,
        "/node",
        array(fill_value=NAN, shape=["\ud800", "x" * 10**6], attributes={"\udfff": 1}),
    )
    assert sorted(locs(response), key=str) == [
        ["body", "attributes"],
        ["body", "fill_value"],
        ["body", "shape", 0],
        ["body", "shape", 1],
    ]
    assert len(response.content) < 1000
    assert len(post(plain, "/node", array(codecs=[LITTLE, GZIP | {"k" * 10**6: 1}])).content) < 1000


def test_a_body_that_is_not_sent_as_json():
    assert locs(post(plain, "/node", b"\xff", {"content-type": "text/plain"})) == [["body"]]


def test_a_reading_as_a_body():
    response = post(plain, "/report", array(fill_value=NAN, x=1)).json()
    assert (
        response["valid"],
        response["problems"][0]["loc"],
        response["unclaimed"][0]["name"],
    ) == (False, ["fill_value"], "x")


def test_the_handler_survives_errors_of_a_users_own_model():
    response = post(helped, "/wrapper", {"node": ODD, "pad": "\ud800" * 10**5})
    assert locs(response) == [["body", "name"]] and len(response.content) < 300


def test_the_dependencies_catch_duplicate_keys():
    twice = b'{"zarr_format": 3, "node_type": "group", "zarr_format": 3}'
    assert locs(post(helped, "/raw", twice)) == [["body", "zarr_format"]]
    assert locs(post(helped, "/raw-wrapper", b'{"node": %s}' % twice)) == [
        ["body", "node", "zarr_format"]
    ]
    assert locs(TestClient(helped).post("/upload", files={"file": twice})) == [
        ["body", "file", "zarr_format"]
    ]


def test_uploads():
    client = TestClient(helped)
    assert (
        client.post("/upload", files={"file": b"\xef\xbb\xbf" + encoded(group())}).json() == "group"
    )
    assert client.post("/upload", files={"file": b" " * 1001}).status_code == 413
    assert locs(client.post("/upload", data={"file": "{}"})) == [["body", "file"]]


@pytest.mark.parametrize("path", ["/raw", "/upload"])
def test_an_endless_body_is_stopped_at_the_cap(path):
    sent, statuses = [], []

    async def receive():
        head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="f"\r\n\r\n'
        sent.append(b" " * 10_000 if sent else head)
        return {"type": "http.request", "body": sent[-1], "more_body": True}

    async def send(message):
        statuses.append(message.get("status"))

    kind = b"application/json" if path == "/raw" else b"multipart/form-data; boundary=b"
    headers = [(b"content-type", kind)]
    asyncio.run(
        helped(
            {
                "type": "http",
                "method": "POST",
                "path": path,
                "headers": headers,
                "query_string": b"",
            },
            receive,
            send,
        )
    )
    assert statuses[0] == 413 and len(sent) <= 6


def test_a_large_body_is_read_off_the_event_loop():
    threads.clear()
    for size in 1, 40_000:
        post(helped, "/raw", group(attributes={"a": "x" * size}))
    assert ["worker" in name for name in threads] == [False, True]


@pytest.mark.parametrize("app", [plain, helped])
def test_openapi_has_named_components_without_twins(app):
    document = app.openapi()
    names = set(document["components"]["schemas"])
    assert {
        "ZarrV3ArrayMetadata",
        "GzipCodecConfiguration",
        "AcmeAcmeLz4CodecConfiguration",
    } <= names
    assert not [name for name in names if "-" in name or "__" in name]
    body = document["paths"]["/node"]["post"]["requestBody"]["content"]["application/json"][
        "schema"
    ]
    assert body["discriminator"]["mapping"]["group"] == "#/components/schemas/ZarrV3GroupMetadata"
    text = json.dumps(document)
    assert {part.partition('"')[0] for part in text.split("#/components/schemas/")[1:]} <= names
    assert "$defs" not in text


def test_openapi_describes_the_bodies_of_the_dependencies():
    raw, upload = (helped.openapi()["paths"][path]["post"] for path in ("/raw", "/upload"))
    assert "AcmeZarrV3ArrayMetadata" in json.dumps(raw["requestBody"]) and not raw["parameters"]
    assert upload["requestBody"]["content"]["multipart/form-data"]["schema"]["required"] == ["file"]
