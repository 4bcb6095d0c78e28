import json

import jsonschema_rs
import pytest

import zarr_metadata as zm
from tests.helpers import (
    GZIP,
    LITTLE,
    ZGROUP,
    array,
    envelope,
    ext,
    group,
    shard,
    zarray,
    zmetadata,
)
from zarr_metadata import json_schema
from zarr_metadata.v2.definition import ZarrV2Context
from zarr_metadata.v3.definition import ZarrV3Context

NODE = jsonschema_rs.Draft202012Validator(json_schema.node_metadata_json_schema_v3())
SAMPLES = {
    "array_v3": (array(), group()),
    "group_v3": (group(), group(consolidated_metadata=None)),
    "node_v3": (group(), group(node_type="x")),
    "consolidated_v3": (envelope({"a": array()}), envelope({"a": array(fill_value="")})),
    "array_v2": (zarray(), zarray(compressor={"id": "zlib", "level": 10})),
    "group_v2": (ZGROUP, zarray()),
    "node_v2": (ZGROUP, zarray(fill_value="")),
    "consolidated_v2": (zmetadata({".zgroup": ZGROUP}), zmetadata({"a/.zarray": {}})),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_kind_of_document_has_a_schema(name):
    kind, version = name.split("_")
    generate = getattr(json_schema, f"{kind}_metadata_json_schema_{version}")
    schemas = [generate()]
    if kind != "node":
        schemas.append(
            getattr(zm, f"Zarr{version.upper()}{kind.title()}Metadata").model_json_schema()
        )
    for schema in schemas:
        jsonschema_rs.meta.validate(schema)
        assert [jsonschema_rs.is_valid(schema, sample) for sample in SAMPLES[name]] == [True, False]
    empty = generate(ZarrV3Context() if version == "v3" else ZarrV2Context())
    assert jsonschema_rs.is_valid(json.loads(json.dumps(empty)), SAMPLES[name][0])


@pytest.mark.parametrize(
    ("members", "place"),
    [
        ({"fill_value": 2**15}, "fill_value"),
        ({"data_type": "float32", "fill_value": "0x7fc0"}, "fill_value"),
        ({"codecs": [LITTLE, LITTLE]}, "codecs"),
        ({"codecs": [GZIP]}, "codecs"),
        ({"codecs": [LITTLE, GZIP | {"level": 1}]}, "codecs/1"),
        ({"codecs": [ext("bytes")]}, "codecs/0/configuration"),
        (
            {
                "codecs": [
                    LITTLE,
                    ext("blosc", cname="lz4", clevel=1, shuffle="shuffle", blocksize=0),
                ]
            },
            "codecs/1/configuration",
        ),
        (
            {"codecs": [shard(codecs=[LITTLE, ext("gzip", level=10)])]},
            "codecs/0/configuration/codecs/1/configuration/level",
        ),
    ],
)
def test_one_mistake_gives_one_error_at_its_place(members, place):
    assert [
        "/".join(map(str, error.instance_path)) for error in NODE.iter_errors(array(**members))
    ] == [place]


def test_editors_get_titles_descriptions_and_enums():
    parts = json_schema.node_metadata_json_schema_v3()["$defs"]
    assert all(
        part["title"] and part["description"]
        for name, part in parts.items()
        if name.endswith("Configuration")
    )
    assert all(
        member["description"] for member in parts["ZarrV3ArrayMetadata"]["properties"].values()
    )
    assert "lz4" in parts["BloscCodecConfiguration"]["properties"]["cname"]["enum"]
