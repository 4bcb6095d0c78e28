"""What is timed, on which input, and against whom."""

from typing import NamedTuple


class Row(NamedTuple):
    """One piece of work.

    Attributes:
        kind: The function that makes the input, in `stores.py` or `documents.py`.
        work: What is done with it, as `commands.py` or `sides.py` names it.
        rivals: Each rival, with the least ratio that we aim for.
    """

    title: str
    kind: str
    count: int
    work: str
    rivals: dict[str, float | None]
    rounds: int = 3


RIVALS = {
    "peer": "the peer",
    "zarrs": "zarrs",
    "zarr_python": "zarr-python",
    "parser": "`pydantic_core.from_json`",
    "serial": "fetching in turn",
    "yaozarrs": "`yaozarrs.validate_zarr_store`",
    "zarr_lint": "zarr-lint",
    "pydantic": "a process with one pydantic model",
    "zarr_migrate": "`zarr migrate`",
    "zarr_consolidate": "`zarr.consolidate_metadata`",
    "our_read": "our own read",
    "our_validate": "our own `validate`",
    "our_tenth": "a tenth of that store",
}

# fmt: off
ROWS = [
    Row("A store's arrays (layouts cached)", "store", 5000, "read", {"peer": 22, "zarrs": 1}),
    Row("Arrays whose layouts all differ", "distinct", 5000, "read", {"peer": 11, "zarrs": None}),
    Row("A store's arrays, with the cache emptied for each", "store", 2000, "uncached", {"peer": None}),
    Row("A store's arrays, then every view (cached)", "store", 2000, "touch", {"peer": None}),
    Row("A store's arrays from dicts (cached)", "store", 2000, "dict", {"peer": 8}),
    Row("A store's arrays through `TypeAdapter` (cached)", "store", 2000, "pydantic", {"peer": None}),
    Row("A store's v2 arrays (cached)", "v2", 5000, "v2", {"peer": 8}),
    Row("Invalid arrays of a store, with messages (part cached)", "invalid", 2000, "messages", {"peer": 5}),
    Row("Invalid arrays that all differ, with messages", "invalid_and_distinct", 2000, "messages",
        {"peer": 5}),
    Row("Consolidated, 5,000 arrays (cached)", "consolidated", 5000, "consolidated",
        {"peer": 12, "zarr_python": 5}),
    Row("200 KB of attributes", "attributes_of_200_kb", 50, "read", {"parser": 0.67, "peer": None}),
    Row("Read, then hash (cached)", "store", 2000, "hash", {"peer": 2}),
    Row("`update` (cached)", "store", 2000, "update", {"peer": 2}),
    Row("`to_key_value`", "store", 2000, "write", {"peer": 2}),
    Row("A FastAPI route in process (cached)", "store", 1000, "route", {"peer": 2}),

    Row("`read_metadata`, layouts all differ", "distinct", 1000, "any", {"peer": None}),
    Row("Read, then `report()`, invalid arrays that all differ", "invalid_and_distinct", 1000, "report",
        {"peer": None}),
    Row("`opens_in`, layouts all differ", "distinct", 1000, "opens_in", {"our_read": None}),
    Row("`Policy(conventions=True)`, OME images that all differ", "ome_images", 500, "conventions",
        {"our_read": None}),
    Row("`create`, layouts all differ", "distinct", 500, "create", {"zarr_python": None}),
    Row("`to_v3`, layouts all differ", "distinct_v2", 1000, "to_v3", {"our_read": None}),
    Row("`diff` of two arrays, layouts all differ", "distinct", 1000, "differences", {"our_read": None}),

    Row("A new process that reads one array", "store", 1, "start", {"peer": 0.85}, 15),
    Row("`validate`, one file", "store", 1, "validate", {"pydantic": 0.6}, 15),
    Row("`schema`", "store", 1, "schema", {"pydantic": None}, 5),
    Row("`validate`, 20,000 arrays with chunks (cached)", "chunked", 20_000, "validate",
        {"zarr_lint": 0.8}),
    Row("`validate`, 20,000 arrays with chunks, layouts all differ", "chunked_and_distinct", 20_000,
        "validate", {"zarr_lint": None}, 1),
    Row("`validate`, 200 arrays of 1,000 chunks", "many_chunks", 200, "validate", {"zarr_lint": 0.8}, 5),
    Row("`info`, 10,000 nodes (cached)", "on_disk", 10_000, "info", {"our_validate": None}, 1),
    Row("`diff`, 10,000 nodes on each side (cached)", "pair", 10_000, "diff", {"our_validate": None}, 1),
    Row("`repair --write`, 5,000 nodes, every array (cached)", "repairable", 5000, "repair",
        {"our_validate": None}, 1),
    Row("`convert --write`, 10,000 nodes (cached)", "v2_on_disk", 10_000, "convert",
        {"zarr_migrate": 5}, 1),
    Row("`consolidate --write`, 10,000 nodes (cached)", "on_disk", 10_000, "consolidate",
        {"zarr_consolidate": 5}, 1),
    Row("`consolidate --write`, 10,000 v2 nodes (cached)", "v2_on_disk", 10_000, "consolidate",
        {"zarr_consolidate": 5}, 1),

    Row("Store: an OME plate of 2,000 nodes (images cached)", "plate", 5, "ome", {"yaozarrs": 2}),
    Row("Store: the same, images all differ", "distinct_plate", 5, "ome", {"yaozarrs": 2}),
    Row("Store: 20,000 nodes on disk (cached)", "on_disk", 20_000, "walk", {"zarr_python": 10}, 1),
    Row("Store: 500 nodes behind 50 ms", "bucket", 500, "remote", {"serial": 10}, 1),
    Row("Store: a zip of 1,000 nodes to a FastAPI route in process (cached)", "zipped", 1000, "zip",
        {"our_read": None}),

    Row("Scale: consolidated, 5,000 arrays (cached)", "consolidated", 5000, "consolidated",
        {"peer": None}, 1),
    Row("Scale: consolidated, 50,000 arrays (cached)", "consolidated", 50_000, "consolidated",
        {"peer": None}, 1),
    Row("Scale: 5 MB of attributes", "large_attributes", 5 * 10**6, "read", {"peer": None}, 1),
    Row("Scale: 50 MB of attributes", "large_attributes", 50 * 10**6, "read", {"peer": None}, 1),
    Row("Scale: `validate`, 200,000 nodes (cached)", "ten_stores", 20_000, "validate",
        {"our_tenth": None}, 1),
]
# fmt: on
