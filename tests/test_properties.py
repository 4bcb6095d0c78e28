"""What holds for every document, tried on seeded mutations."""

import json
import os
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import jsonschema_rs
import pytest

import zarr_metadata as zm
from tests import mutations
from tests.helpers import LITTLE, NAN, array, encoded, envelope, ext, group
from zarr_metadata import json_schema
from zarr_metadata.policy import Policy
from zarr_metadata.store import repair_hierarchy
from zarr_metadata.v2.definition import CORE_V2_CONTEXT
from zarr_metadata.v3.definition import ZARR_PYTHON_CONTEXT

COUNT, SEED = int(os.environ.get("MUTATIONS", "1200")), int(os.environ.get("SEED", "0"))
KINDS = {
    "v3": (
        mutations.V3,
        zm.read_node_metadata_v3,
        ZARR_PYTHON_CONTEXT,
        json_schema.node_metadata_json_schema_v3,
    ),
    "v2": (
        mutations.V2,
        zm.read_array_metadata_v2,
        CORE_V2_CONTEXT,
        json_schema.array_metadata_json_schema_v2,
    ),
    "zmetadata": (
        mutations.ZMETADATA,
        zm.read_consolidated_metadata_v2,
        CORE_V2_CONTEXT,
        json_schema.consolidated_metadata_json_schema_v2,
    ),
}


@pytest.fixture(params=KINDS)
def kind(request):
    samples, read, context, schema = KINDS[request.param]
    assert [read(sample, context).problems for sample in samples] == [()] * len(samples)
    return list(mutations.mutated(samples, COUNT, SEED)), read, context, schema


def test_every_way_in_agrees_and_every_place_is_real(kind):
    documents, read, context, _ = kind
    for document in documents:
        reading = read(encoded(document), context)
        assert reading == read(document, context) == read(document, context.union())
        assert pickle.loads(pickle.dumps(reading)) == reading
        assert (reading.metadata is None) == bool(reading.problems)
        with_entries = Policy().check(reading).problems
        assert json.loads(reading.report().model_dump_json())["valid"] == (not with_entries)
        for size in "item_size", "chunk_nbytes", "chunk_count":
            assert (getattr(reading, size, None) or 0) >= 0
        for problem in reading.problems:
            assert problem.message.startswith("expected ") and problem.message.isprintable()
            value = document
            for step in problem.loc if problem.kind != "missing_key" else problem.loc[:-2]:
                value = value[step]


def test_a_valid_document_round_trips_and_has_a_stable_canonical_spelling(kind):
    documents, read, context, schema = kind
    validator = jsonschema_rs.Draft202012Validator(schema(context))
    valid = [(d, m) for d in documents if (m := read(d, context).metadata) is not None]
    assert len(valid) > len(documents) // 10
    for document, model in valid:
        assert encoded(model.to_json()) == encoded(document)
        assert type(model).from_key_value(model.to_key_value(), context) == model
        twin = read(model.to_canonical_json(), context).metadata
        assert twin == model and hash(twin) == hash(model), document
        assert encoded(twin.to_canonical_json(), sort_keys=True) == encoded(
            model.to_canonical_json(), sort_keys=True
        )
        if not any(
            word in json.dumps(document)
            for word in (" NaN", "[NaN", " Infinity", "[Infinity", "0" * 40)
        ):
            assert validator.is_valid(document), document


@pytest.mark.parametrize("key", ["zarr.json", ".zarray"])
def test_repair_is_idempotent_and_the_same_in_text_and_in_values(key):
    def repaired(data):
        return (
            zm.read_repaired_node_metadata_v3(data)
            if key == "zarr.json"
            else zm.read_repaired_node_metadata_v2({key: data})
        )

    count = 0
    for document in mutations.mutated(
        mutations.V3 if key == "zarr.json" else mutations.V2, 2 * COUNT, SEED
    ):
        once = repaired(document)
        assert repaired(once.reading.document).repairs == ()
        if once.repairs:
            count += 1
            (file,) = repair_hierarchy({key: encoded(document, indent=1)}).files
            assert repaired(file.after) == zm.Repaired(once.reading, ())
    assert count


def test_repaired_text_reads_back_whatever_the_order_and_layout():
    bugs = {
        "dimension_names": None,
        "storage_transformers": None,
        "data_type": ext("float32"),
        "fill_value": NAN,
        "codecs": [ext("transpose", order="F"), {**LITTLE, "name": "endian"}],
    }
    rng = random.Random(SEED)
    for _ in range(COUNT // 4):
        chosen = dict(rng.sample(list(bugs.items()), rng.randint(1, len(bugs))))
        members = list(array(**{"data_type": "float32"} | chosen).items())
        document = dict(rng.sample(members, len(members)))
        if rng.random() < 0.5:
            document = group(consolidated_metadata=envelope({"a": document}))
        comma = rng.choice([",", ", ", "\r\n ,"])
        data = encoded(document, indent=rng.choice([None, 0, "\t"]), separators=(comma, ":"))
        (file,) = repair_hierarchy({"zarr.json": data}, skip="lost_file").files
        reading = zm.read_repaired_node_metadata_v3(data).reading
        assert encoded(json.loads(file.after)) == encoded(reading.metadata.to_json())


def test_sixteen_threads_on_a_new_context_agree_with_one():
    documents = list(mutations.mutated(mutations.V3, 150, SEED))
    context = ZARR_PYTHON_CONTEXT.union()
    with ThreadPoolExecutor(16) as pool:
        results = list(
            pool.map(lambda _: [zm.read_node_metadata_v3(d, context) for d in documents], range(16))
        )
    assert results == [[zm.read_node_metadata_v3(d, ZARR_PYTHON_CONTEXT) for d in documents]] * 16
