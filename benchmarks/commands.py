"""Work that is timed as a whole process. Each command is a program of its side's environment."""

ONE_ARRAY = """import json, sys
from zarr_metadata.model import read_array_metadata_v3 as read
assert read(json.loads(open(sys.argv[1]).read())).metadata"""

ONE_MODEL = """import pydantic
class Array(pydantic.BaseModel):
    shape: list[int]"""

# A little faster than its command.
LINT = "import sys, zarr_lint; assert not zarr_lint.lint(sys.argv[1])['diagnostics']"

CONSOLIDATE = "import sys, zarr; zarr.consolidate_metadata(sys.argv[1])"

# By our work, or by the rival. `{}` stands for the input's path.
COMMANDS = {
    "start": ["python", "-I", "-c", ONE_ARRAY, "{}"],
    "validate": ["zarr-metadata", "validate", "{}"],
    "schema": ["zarr-metadata", "schema"],
    "info": ["zarr-metadata", "info", "{}"],
    "diff": ["zarr-metadata", "diff", "{}", "{}-edited"],
    "repair": ["zarr-metadata", "repair", "{}", "--write"],
    "convert": ["zarr-metadata", "convert", "{}", "--write"],
    "consolidate": ["zarr-metadata", "consolidate", "{}", "--write"],
}
RIVAL_COMMANDS = {
    "peer": COMMANDS["start"],
    "pydantic": ["python", "-I", "-c", ONE_MODEL],
    "zarr_lint": ["python", "-I", "-c", LINT, "{}"],
    "zarr_migrate": ["zarr", "migrate", "v3", "{}"],
    "zarr_consolidate": ["python", "-I", "-c", CONSOLIDATE, "{}"],
    "our_validate": COMMANDS["validate"],
    "our_tenth": ["zarr-metadata", "validate", "{}/s0"],
}

# These change their store, so each run gets a new one.
WRITING = {"repair", "convert", "consolidate"}
# The sides that rightly exit with 1: the stores differ, or have yet to be repaired.
FINDING = {("ours", "diff"), ("our_validate", "repair")}
