"""Fuzz the readers: `pip install atheris`, then `python -m tests.fuzz -max_total_time=900`."""

import json
import sys

import atheris

with atheris.instrument_imports(include=["zarr_metadata"]):
    import zarr_metadata as zm
    from zarr_metadata.v3.definition import ZARR_PYTHON_CONTEXT

from tests import mutations

SAMPLES = [*mutations.V3, *mutations.V2, *mutations.ZMETADATA]


def mutate(data, max_size, seed):
    """Change bytes half of the time, and JSON values the other half."""
    if seed % 2:
        return atheris.Mutate(data, max_size)
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or not document:
        document = SAMPLES[seed // 2 % len(SAMPLES)]
    return json.dumps(next(mutations.mutated([document], 1, seed, donors=SAMPLES))).encode()[
        :max_size
    ]


def read_all(data):
    for reading in (
        zm.read_repaired_node_metadata_v3(data, ZARR_PYTHON_CONTEXT).reading,
        zm.read_repaired_node_metadata_v2({".zarray": data}).reading,
        zm.read_repaired_consolidated_metadata_v2(data).reading,
    ):
        reading.report().model_dump_json()
        assert (getattr(reading, "chunk_nbytes", 0) or 0) + (
            getattr(reading, "chunk_count", 0) or 0
        ) >= 0
        if (model := reading.metadata) is not None:
            twin = type(model)(model.to_canonical_json(), model.context)
            assert twin == model == type(model).from_key_value(model.to_key_value(), model.context)


if __name__ == "__main__":
    atheris.Setup(
        [*sys.argv, "-max_len=8192", "-len_control=0", "-timeout=10"],
        read_all,
        custom_mutator=mutate,
    )
    atheris.Fuzz()
