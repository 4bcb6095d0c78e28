"""A validation service: `uvicorn examples.service.app:app`, from the project's root."""

from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse
from pydantic import BaseModel

from zarr_metadata import (
    UNSET,
    ZarrNodeMetadata,
    ZarrNodeMetadataReading,
    ZarrV2ArrayMetadataReading,
    ZarrV2ConsolidatedMetadataReading,
    ZarrV3NodeMetadataReading,
    read_repaired_consolidated_metadata_v2,
    read_repaired_node_metadata_v2,
    read_repaired_node_metadata_v3,
)
from zarr_metadata.fastapi import install, json_body, uploaded_file
from zarr_metadata.json_schema import node_metadata_json_schema_v2, node_metadata_json_schema_v3
from zarr_metadata.problems import Report

app = FastAPI(title="Zarr metadata validator")
install(app)

SCHEMAS = {"v2": node_metadata_json_schema_v2(), "v3": node_metadata_json_schema_v3()}
Posted = Annotated[ZarrNodeMetadataReading, Depends(json_body(ZarrNodeMetadataReading))]
Uploaded = Annotated[ZarrNodeMetadataReading, Depends(uploaded_file(ZarrNodeMetadataReading))]


class RepairResult(BaseModel):
    """What was changed, what is still wrong, and the document if it is now valid."""

    repairs: list[str]
    report: Report
    document: ZarrNodeMetadata | None


@app.get("/", include_in_schema=False)
def page() -> FileResponse:
    return FileResponse(Path(__file__).with_name("index.html"))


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


@app.post("/repair")
def repair(reading: Posted) -> RepairResult:
    """Undo the known bugs of writers in a document."""
    document = reading.document
    if isinstance(reading, ZarrV3NodeMetadataReading) and document is not UNSET:
        result = read_repaired_node_metadata_v3(document)
    elif isinstance(reading, ZarrV2ConsolidatedMetadataReading):
        result = read_repaired_consolidated_metadata_v2(document)
    elif isinstance(reading, ZarrV2ArrayMetadataReading):
        files = {".zarray": {key: value for key, value in document.items() if key != "attributes"}}
        if "attributes" in document:
            files[".zattrs"] = document["attributes"]
        result = read_repaired_node_metadata_v2(files)
    else:  # it is not JSON, or is of a kind that has no repairs
        return RepairResult(repairs=[], report=reading.report(), document=reading.metadata)
    report = result.reading.report()  # which, unlike the reader, covers consolidated entries
    return RepairResult(
        repairs=[str(change) for change in result.repairs[:1000]],
        report=report,
        document=result.reading.metadata if report.valid else None,
    )


@app.get("/schema")
def schema(zarr_format: Literal["v2", "v3"] = "v3") -> dict[str, Any]:
    """The JSON Schema of a node."""
    return SCHEMAS[zarr_format]
