"""`read_metadata`, its pydantic types, the one report, and several contexts and policies."""

import json
import pickle
import subprocess
import sys
from typing import Annotated

import jsonschema_rs
import pytest
from pydantic import TypeAdapter, ValidationError

import zarr_metadata as zm
from tests.helpers import LITTLE, array, encoded, envelope, group
from zarr_metadata.definition import InContext
from zarr_metadata.json_schema import node_metadata_json_schema_v3
from zarr_metadata.policy import Policy
from zarr_metadata.v2.definition import CORE_V2_CONTEXT, ZarrV2Context, ZarrV2DataTypeDefinition
from zarr_metadata.v3.definition import CORE_CONTEXT, BytesBytesCodecDefinition, ZarrV3Context

ZARRAY = zm.ZarrV2ArrayMetadata.create_default(shape=[4]).to_json()
ZLIB = ZARRAY | {"compressor": {"id": "zlib"}}
ACME = ZarrV3Context(codecs=[BytesBytesCodecDefinition(name="acme.x")])
NO_CODECS = ZarrV2Context(data_types=CORE_V2_CONTEXT.definitions(ZarrV2DataTypeDefinition))
ALLOW_LIST = Policy(refuse_unclaimed=True)


def zmetadata(**arrays):
    files = {f"{path}/.zarray": tree for path, tree in arrays.items()}
    return {"zarr_consolidated_format": 1, "metadata": {".zgroup": {"zarr_format": 2}} | files}


def without(document, key):
    return {name: value for name, value in document.items() if name != key}


VALID = [
    (array(), zm.ZarrV3ArrayMetadata),
    (group(dtype=1, chunks=1, zarr_consolidated_format=1), zm.ZarrV3GroupMetadata),
    (envelope({"a": array()}), zm.ZarrV3ConsolidatedMetadata),
    (ZARRAY | {"node_type": "array"}, zm.ZarrV2ArrayMetadata),
    ({"zarr_format": 2, "attributes": {"a": 1}}, zm.ZarrV2GroupMetadata),
    (zmetadata(a=ZARRAY), zm.ZarrV2ConsolidatedMetadata),
]


@pytest.mark.parametrize(("document", "cls"), VALID)
def test_contents_tell_the_kind(document, cls):
    reading, adapter = zm.read_metadata(encoded(document)), TypeAdapter(zm.ZarrNodeMetadata)
    assert type(reading.metadata) is cls
    assert adapter.validate_python(document) == adapter.validate_python(reading.metadata)
    assert json.loads(adapter.dump_json(reading.metadata)) == json.loads(encoded(document))
    assert pickle.loads(pickle.dumps(reading)).report() == reading.report()
    assert jsonschema_rs.is_valid(adapter.json_schema(), json.loads(encoded(document)))


@pytest.mark.parametrize(
    ("document", "name", "locs"),
    [
        (without(ZARRAY, "zarr_format"), None, [("zarr_format",)]),
        (ZARRAY | {"zarr_format": 3}, None, [("zarr_format",)]),
        (without(array(), "zarr_format"), None, [("zarr_format",)]),
        (array(zarr_format=2), "upload.json", [("zarr_format",)]),
        ({"zarr_format": "2"}, None, [("zarr_format",)]),
        (without(zmetadata(), "zarr_consolidated_format"), None, [("zarr_consolidated_format",)]),
        ({"zarr_format": 2}, "a/zarr.json", [("zarr_format",), ("node_type",)]),
        ({"zarr_format": 3}, "C:\\a\\.zgroup", [("zarr_format",)]),
        ({"anything": 1}, ".zattrs", []),
        ([], ".zattrs", [()]),
        ([], None, [()]),
        (
            group(consolidated_metadata=envelope({"a": 1})),
            None,
            [("consolidated_metadata", "metadata", "a")],
        ),
    ],
)
def test_only_one_formats_problems_are_reported(document, name, locs):
    for data in document, encoded(document):
        assert {p.loc for p in zm.read_metadata(data, name).report().problems} == set(locs)


def test_the_report_is_the_commands(tmp_path):
    faulty = array(fill_value=None, codecs=[LITTLE, "gzpi"])
    files = {
        "a/zarr.json": encoded(faulty, indent=1),
        "b/zarr.json": encoded(group(consolidated_metadata=envelope({"a": faulty})), indent=1),
        "c/.zarray": encoded(ZARRAY | {"order": "K"}, indent=1),
        "d/.zattrs": b'{\n"a": 1, "a": 2}',
        "e/.zmetadata": encoded(zmetadata(a=ZARRAY | {"shape": 1}), indent=1),
        "f/any.json": b"{\n]",
    }
    for key, data in files.items():
        (path := tmp_path / key).parent.mkdir()
        path.write_bytes(data)
        command = [sys.executable, "-m", "zarr_metadata", "validate", "--format", "json", path]
        printed = json.loads(subprocess.run(command, capture_output=True).stdout)
        assert json.loads(zm.read_metadata(data, path).report().model_dump_json()) == printed


@pytest.mark.parametrize("padding", [0, 5000])
def test_a_plain_readers_report_has_places_and_hints(padding):
    data = encoded(array(codecs=[LITTLE, "gzpi"], attributes={"a": "x" * padding}), indent=1)
    reading = pickle.loads(pickle.dumps(zm.read_node_metadata_v3(data)))
    (found,) = reading.report().unclaimed
    assert data.splitlines()[found.line - 1][found.column - 1 :] == b'"gzpi"'
    assert (found.name, found.hint) == ("gzpi", "did you mean `gzip`?")


def test_each_file_of_a_v2_node_has_its_own_places():
    files = {".zarray": encoded(ZARRAY | {"order": "K"}), ".zattrs": b"\n\n[]"}
    found = [(p.file, p.loc, p.line) for p in zm.read_node_metadata_v2(files).report().problems]
    assert found == [(".zarray", ("order",), 1), (".zattrs", ("attributes",), 3)]


def test_bytes_with_nothing_to_place_are_let_go():
    data = encoded(array(attributes={"a": "x" * 5000}))
    before = sys.getrefcount(data)
    readings = [zm.read_node_metadata_v3(data), zm.read_metadata(data)]
    assert sys.getrefcount(data) == before and all(r.metadata for r in readings)


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (ZARRAY | {"compressor": {"id": "imagecodecs_jpegxl"}}, "imagecodecs.numcodecs.register"),
        (ZARRAY | {"filters": [{"id": "grib"}]}, "`kerchunk`"),
        (array(codecs=["imagecodecs_jpeg"]), "imagecodecs.zarr.register"),
        (array(codecs=["numcodecs.wavpack"]), "`wavpack-numcodecs`"),
    ],
)
def test_a_hint_names_the_package_of_a_codec(document, words):
    assert words in zm.read_metadata(document).report().unclaimed[0].hint


def test_several_contexts_are_one_union():
    document, contexts = array(codecs=[LITTLE, "acme.x"]), [CORE_CONTEXT, NO_CODECS, ACME]
    model = zm.ZarrV3ArrayMetadata(document, contexts)
    assert not model.unclaimed_declarations
    assert model.context is zm.read_metadata(document, context=tuple(contexts)).context
    assert zm.ZarrV3ArrayMetadata(document).with_context(contexts).context is model.context
    adapter = TypeAdapter(zm.ZarrNodeMetadata)
    assert adapter.validate_python(document, context=contexts).context is model.context
    assert "acme.x" in json.dumps(node_metadata_json_schema_v3(contexts))


@pytest.mark.parametrize("context", [[NO_CODECS], NO_CODECS, "core", [ACME, None], ALLOW_LIST, {}])
def test_what_is_no_context_of_the_format_is_refused(context):
    with pytest.raises(TypeError, match="expected a"):
        zm.read_node_metadata_v3(array(), context)


@pytest.mark.parametrize("policy", [ACME, [ALLOW_LIST, len], "strict"])
def test_what_is_no_policy_is_refused(policy):
    with pytest.raises(TypeError, match="expected a Policy"):
        zm.read_metadata(array(), policy=policy)


@pytest.mark.parametrize(
    "document", [ZLIB, zmetadata(a=ZLIB), envelope({"a": array(data_type="int4")})]
)
def test_one_allow_list_covers_both_formats(document):
    both = InContext(CORE_CONTEXT, NO_CODECS)
    assert pickle.loads(pickle.dumps(both)) == both
    with pytest.raises(ValidationError, match="expected a supported"):
        TypeAdapter(Annotated[zm.ZarrNodeMetadata, both, ALLOW_LIST]).validate_python(document)
    reading = zm.read_metadata(
        encoded(document), context=both.context, policy=[Policy(), ALLOW_LIST]
    )
    assert [(p.code, p.line) for p in reading.report().problems] == [("unclaimed", 1)]


@pytest.mark.parametrize(
    ("document", "context", "loc"),
    [
        (ZLIB, CORE_CONTEXT, ("zarr_format",)),
        (zmetadata(a=ZLIB), CORE_CONTEXT, ("metadata", "a/.zarray", "zarr_format")),
        (envelope({"a": array()}), NO_CODECS, ("metadata", "a", "zarr_format")),
    ],
)
def test_the_other_format_is_no_way_round_an_allow_list(document, context, loc):
    arrays = Policy(refuse_unclaimed=True, node_type="array")
    (problem,) = zm.read_metadata(document, context=context, policy=arrays).problems
    assert (problem.code, problem.loc) == ("format_not_allowed", loc)
    adapter = TypeAdapter(Annotated[zm.ZarrNodeMetadata, InContext(context), arrays])
    with pytest.raises(ValidationError, match="format_not_allowed"):
        adapter.validate_python(document)
    assert zm.read_metadata(document, context=context, policy=Policy()).metadata
