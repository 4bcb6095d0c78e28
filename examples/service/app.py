"""A validation service: `uvicorn examples.service.app:app`, from the project's root."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse
from pydantic import BaseModel

from zarr_metadata import (
    UNSET,
    ZarrV3NodeMetadata,
    ZarrV3NodeMetadataReading,
    read_repaired_node_metadata_v3,
)
from zarr_metadata.fastapi import install, json_body, uploaded_file
from zarr_metadata.json_schema import node_metadata_json_schema_v3
from zarr_metadata.problems import Report

app = FastAPI(title="Zarr metadata validator")
install(app)

SCHEMA = node_metadata_json_schema_v3()
Posted = Annotated[ZarrV3NodeMetadataReading, Depends(json_body(ZarrV3NodeMetadataReading))]
Uploaded = Annotated[ZarrV3NodeMetadataReading, Depends(uploaded_file(ZarrV3NodeMetadataReading))]


class RepairResult(BaseModel):
    """What was changed, what is still wrong, and the document if it is now valid."""

    repairs: list[str]
    report: Report
    document: ZarrV3NodeMetadata | None


@app.get("/", include_in_schema=False)
def page() -> FileResponse:
    return FileResponse(Path(__file__).with_name("index.html"))


@app.post("/nodes")
def create(node: Annotated[ZarrV3NodeMetadata, Depends(json_body())]) -> ZarrV3NodeMetadata:
    """Send back a valid zarr.json as it came, or answer 422 with every problem."""
    return node


@app.post("/validate")
def validate(reading: Posted) -> Report:
    """Report on a zarr.json."""
    return reading.report()


@app.post("/upload")
def upload(reading: Uploaded) -> Report:
    """Report on an uploaded zarr.json."""
    return reading.report()


@app.post("/repair")
def repair(reading: Posted) -> RepairResult:
    """Undo the known bugs of writers in a zarr.json."""
    if reading.document is UNSET:
        return RepairResult(repairs=[], report=reading.report(), document=None)
    result = read_repaired_node_metadata_v3(reading.document)
    report = result.reading.report()  # which, unlike the reader, covers consolidated entries
    return RepairResult(
        repairs=[str(change) for change in result.repairs[:1000]],
        report=report,
        document=result.reading.metadata if report.valid else None,
    )


@app.get("/schema")
def schema() -> dict[str, Any]:
    """The JSON Schema of a zarr.json."""
    return SCHEMA
