"""An archive's intake: `uvicorn examples.ingest.app:app`, from the project's root.

It takes a document or a zipped store of either format, applies house rules to every node, and keeps
the models in the SQLite file that `ZARR_ARCHIVE` names.
"""

import os
import sqlite3
from contextlib import closing
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException, Response

from zarr_metadata import (
    ValidationProblem,
    ZarrNodeMetadata,
    ZarrNodeMetadataReading,
    read_metadata,
)
from zarr_metadata.definition import InContext
from zarr_metadata.fastapi import install, uploaded_file
from zarr_metadata.policy import Policy
from zarr_metadata.problems import Report
from zarr_metadata.store import Hierarchy
from zarr_metadata.v2.definition import (
    CORE_V2_CONTEXT,
    ZarrV2CodecDefinition,
    ZarrV2Context,
    ZarrV2DataTypeDefinition,
)
from zarr_metadata.v3.definition import CORE_AND_EXTENSIONS_CONTEXT


def house_rules(array):
    if (array.inner_chunk_nbytes or 0) > 64_000_000:
        yield ValidationProblem([], "expected chunks of at most 64 MB", code="big_chunks")
    if array.shape and not all(array.dimension_names or [None]):
        yield ValidationProblem([], "expected a name for each dimension", code="unnamed")


def has_a_node(hierarchy):
    if not hierarchy.nodes:  # an empty `.zmetadata` is valid, but would replace a whole dataset
        yield ValidationProblem([], "expected an array or a group, found none", code="empty")


V2_CODECS = {"blosc", "gzip", "vlen-utf8", "zlib", "zstd"}
V2 = ZarrV2Context(
    data_types=CORE_V2_CONTEXT.definitions(ZarrV2DataTypeDefinition),
    codecs=[c for c in CORE_V2_CONTEXT.definitions(ZarrV2CodecDefinition) if c.name in V2_CODECS],
)
Upload = Annotated[
    ZarrNodeMetadataReading | Hierarchy,
    InContext(CORE_AND_EXTENSIONS_CONTEXT, V2),
    Policy(refuse_unclaimed=True, conventions=True, hierarchy_rules=[has_a_node]),
    Policy(node_type="array", rules=[house_rules]),
]

app = FastAPI(title="Zarr archive")
install(app)


def database() -> sqlite3.Connection:
    connection = sqlite3.connect(os.environ.get("ZARR_ARCHIVE", "archive.sqlite"))
    connection.execute("CREATE TABLE IF NOT EXISTS nodes (dataset TEXT, path TEXT, document TEXT)")
    return connection


@app.put("/datasets/{dataset}")
def ingest(
    dataset: str, upload: Annotated[Upload, Depends(uploaded_file(Upload))], response: Response
) -> Report:
    """Keep the nodes of a valid upload. One with problems gets its report with status 422."""
    report = upload.report()
    if not report.valid:
        response.status_code = 422
        return report
    rows = [(dataset, path, node.metadata.model_dump_json()) for path, node in upload.nodes.items()]
    with closing(database()) as connection, connection:
        connection.execute("DELETE FROM nodes WHERE dataset = ?", [dataset])
        connection.executemany("INSERT INTO nodes VALUES (?, ?, ?)", rows)
    return report


@app.get("/datasets/{dataset}")
def nodes(dataset: str) -> dict[str, ZarrNodeMetadata]:
    """Each node of a dataset by its path."""
    with closing(database()) as connection:
        query = "SELECT path, document FROM nodes WHERE dataset = ?"
        rows = connection.execute(query, [dataset]).fetchall()
    if not rows:
        raise HTTPException(404, "there is no such dataset")
    return {path: read_metadata(document.encode()).metadata for path, document in rows}
