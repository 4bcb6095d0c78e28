"""A validation service: `uvicorn examples.service.app:app`, from the project's root."""

from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from examples.service.answers import AS_THE_COMMAND, Checked, RepairResult, checked, repair_result
from zarr_metadata import ZarrNodeMetadata, ZarrNodeMetadataReading
from zarr_metadata.fastapi import install, json_body, uploaded_file
from zarr_metadata.json_schema import node_metadata_json_schema_v2, node_metadata_json_schema_v3
from zarr_metadata.problems import Report

PAGE = Path(__file__).with_name("page")
MAX_BYTES = 16 * 2**20  # the default of `json_body`. The page has the same number.

app = FastAPI(title="Zarr metadata validator")
install(app)
app.mount("/page", StaticFiles(directory=PAGE))

SCHEMAS = {"v2": node_metadata_json_schema_v2(), "v3": node_metadata_json_schema_v3()}
Judged = Annotated[ZarrNodeMetadataReading, AS_THE_COMMAND]
Posted = Annotated[Judged, Depends(json_body(Judged))]
Uploaded = Annotated[Judged, Depends(uploaded_file(Judged))]


async def body_bytes(request: Request) -> bytes:
    """The body as it was sent, since a repair keeps the sender's own text."""
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > MAX_BYTES:
            raise HTTPException(413, f"expected at most {MAX_BYTES:,} bytes, found more")
    return bytes(data)


Sent = Annotated[bytes, Depends(body_bytes)]
ANY_OBJECT = {"type": "object", "examples": [{"zarr_format": 3, "node_type": "group"}]}
JSON_BODY = {"required": True, "content": {"application/json": {"schema": ANY_OBJECT}}}


@app.get("/", include_in_schema=False)
def page() -> FileResponse:
    return FileResponse(PAGE / "index.html")


@app.post("/check", include_in_schema=False)
def check(data: Sent, name: str | None = None) -> Checked:
    """All that the page shows of a document, in one answer."""
    return checked(data, name)


@app.post("/nodes")
def create(
    node: Annotated[ZarrNodeMetadata, Depends(json_body(ZarrNodeMetadata))],
) -> ZarrNodeMetadata:
    """Send back a valid document as it came, or answer 422 with every problem."""
    return node


@app.post("/validate")
def validate(reading: Posted) -> Report:
    """Report on a document of either format."""
    return reading.report()


@app.post("/upload")
def upload(reading: Uploaded) -> Report:
    """Report on an uploaded file, whose name tells its kind."""
    return reading.report()


@app.post("/repair", openapi_extra={"requestBody": JSON_BODY})
def repair(data: Sent, name: str | None = None) -> RepairResult:
    """Undo the known bugs of writers in a document. The `name` of its file tells its kind."""
    return repair_result(data, name)


@app.get("/schema")
def schema(zarr_format: Literal["v2", "v3"] = "v3") -> dict[str, Any]:
    """The JSON Schema of a node."""
    return SCHEMAS[zarr_format]
