"""The built-in configuration classes, as users build and pass them."""

import dataclasses
import pickle

import pytest
from pydantic import ValidationError

import zarr_metadata as zm
from examples.custom_codec import CONTEXT, AcmeLz4
from tests import mutations
from tests.helpers import GZIP, LITTLE, array, encoded, ext, group, shard, zarray
from zarr_metadata.definition import Configuration
from zarr_metadata.v2 import configurations as v2
from zarr_metadata.v2.definition import CORE_V2_CONTEXT, ZarrV2CodecDefinition
from zarr_metadata.v3 import configurations as v3
from zarr_metadata.v3 import definition as d

BYTES = v3.Bytes(endian="little")
ARRAY = zm.ZarrV3ArrayMetadata(array())


def sharding(**settings):
    default = {"chunk_shape": (5, 5), "codecs": [BYTES], "index_codecs": [BYTES, v3.Crc32c()]}
    return v3.Sharding(**default | settings)


def test_every_codec_has_a_public_class_of_its_own():
    for module, definitions in [
        (v3, d.CORE_AND_EXTENSIONS_CONTEXT.definitions(d.CodecDefinition)),
        (v2, CORE_V2_CONTEXT.definitions(ZarrV2CodecDefinition)),
    ]:
        names = {definition.configuration.__name__ for definition in definitions}
        assert len(names) == len(definitions) and names <= set(module.__all__)


@pytest.mark.parametrize(
    ("build", "loc"),
    [
        (lambda: sharding(codecs=(42,)), ("codecs", 0)),
        (lambda: sharding(codecs=[BYTES, ext("gzip", level=10)]), ("codecs", 1)),
        (lambda: sharding(codecs=[v3.Gzip(level=1)]), ("codecs",)),
        (lambda: sharding(index_codecs=[BYTES, GZIP]), ("index_codecs", 1)),
        (lambda: sharding(codecs=[ARRAY.data_type, "gzip"]), ("codecs", 1)),
        (lambda: v3.Blosc(cname="lz4", clevel=1, shuffle="shuffle", blocksize=0), ("typesize",)),
        (lambda: v3.Transpose(order=(0, 0)), ("order",)),
        (lambda: v3.Transpose.model_validate_json('{"order": [1]}'), ("order",)),
        (lambda: v3.CastValue(data_type="bool"), ("data_type",)),
        (lambda: v3.Gzip(level=1).model_copy(update={"level": 10}), ("level",)),
        (lambda: v3.Gzip.model_construct(level=10), ("level",)),
        (lambda: v2.Shuffle(elementsize=0), ("elementsize",)),
        (lambda: v2.Lzma(format=3), ("filters",)),
    ],
)
def test_an_invalid_instance_cannot_be_built(build, loc):
    with pytest.raises(ValidationError) as raised:
        build()
    assert raised.value.errors()[0]["loc"][: len(loc)] == loc


def test_an_instance_stands_for_its_declaration():
    inner = [BYTES, v3.Gzip(level=1), AcmeLz4(acceleration=2)]
    changed = ARRAY.with_context(CONTEXT).update(
        chunk_grid=v3.Regular(chunk_shape=(10, 10)),
        chunk_key_encoding=v3.V2Keys(),
        codecs=[sharding(codecs=inner)],
    )
    written = shard(
        codecs=[LITTLE, GZIP, ext("acme.lz4", acceleration=2, block_shape=[])],
        index=[LITTLE, {"name": "crc32c"}],
        index_location="end",
    )
    assert encoded(changed.to_json()["codecs"]) == encoded([written])
    assert changed.to_json()["chunk_key_encoding"] == ext("v2", separator=".")
    assert changed.find_codec(AcmeLz4).acceleration == 2
    old = zm.ZarrV2ArrayMetadata(zarray()).update(compressor=v2.Gzip(), filters=[v2.Crc32()])
    assert old.to_json()["compressor"] == {"id": "gzip", "level": 1}
    record = v3.Struct(fields=(v3.StructField(name="a", data_type="int16"),))
    assert ARRAY.update(data_type=record, fill_value={"a": 0}).item_size == 2


def test_a_users_definition_does_not_rename_a_built_in_class():
    d.BytesBytesCodecDefinition(name="acme.gzip", configuration=v3.Gzip)
    assert ARRAY.update(codecs=[BYTES, v3.Gzip(level=1)]).codecs[1].name == "gzip"


def test_a_class_with_two_names_stands_for_neither():
    class Level(Configuration):
        level: int

    for name in "acme.a", "acme.b":
        d.BytesBytesCodecDefinition(name=name, configuration=Level)
    with pytest.raises(zm.MetadataValidationError, match="name"):
        ARRAY.update(codecs=[BYTES, Level(level=1)])


@pytest.mark.filterwarnings("error")
def test_every_dump_can_be_read_back():
    models = [zm.node_metadata_from_json_v3(sample) for sample in mutations.V3[:-1]]
    models += map(zm.ZarrV2ArrayMetadata, mutations.V2)
    parsed = [v3.Bytes(), *(found.parsed for m in models for _, found in m.declarations())]
    public = [p for p in parsed if type(p).__name__ in (*v2.__all__, *v3.__all__)]
    assert len({type(p) for p in public}) > 25
    for instance in public:
        cls = type(instance)
        assert cls.model_validate(instance.model_dump()) == instance
        assert cls.model_validate_json(instance.model_dump_json()) == instance
        assert pickle.loads(pickle.dumps(instance)) == instance


def test_find_codec_looks_at_any_depth():
    model = zm.ZarrV3ArrayMetadata(
        array(codecs=[shard(codecs=[LITTLE, GZIP, ext("numcodecs.zlib")])]), d.ZARR_PYTHON_CONTEXT
    )
    assert model.find_codec(v3.Gzip) == v3.Gzip(level=1) and model.find_codec(v2.Zlib).level == 1
    assert model.find_codec(v3.Blosc) is model.find_codec(v3.Regular) is None
    scaled = {"id": "fixedscaleoffset", "dtype": "<i2", "offset": 0, "scale": 1}
    assert zm.ZarrV2ArrayMetadata(zarray(filters=[scaled])).find_codec(v2.Delta) is None
    assert zm.read_array_metadata_v3(array(codecs=[LITTLE, "gzip"])).find_codec(v3.Gzip) is None


def test_attributes_as():
    @dataclasses.dataclass
    class Range:
        limits: tuple[int, int]

    good, bad = (zm.ZarrV3GroupMetadata(group(attributes={"limits": [0, n]})) for n in (1, "x"))
    assert good.attributes_as(Range) == Range((0, 1))
    assert zm.read_array_metadata_v2(zarray(order=0)).attributes_as(dict[str, int]) == {}
    with pytest.raises(zm.MetadataValidationError) as raised:
        bad.attributes_as(Range)
    assert [problem.loc for problem in raised.value.problems] == [("attributes", "limits", 1)]
