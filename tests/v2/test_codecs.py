import inspect

import numcodecs
import numpy as np
import pytest
from numcodecs.registry import codec_registry

from tests.helpers import v2
from zarr_metadata.definition import resolve
from zarr_metadata.v2.definition import CORE_V2_CONTEXT, ZarrV2CodecDefinition

DEFINITIONS = CORE_V2_CONTEXT.definitions(ZarrV2CodecDefinition)
REQUIRED = {
    "astype": {"encode_dtype": "<f4", "decode_dtype": "<f8"},
    "bitround": {"keepbits": 3},
    "categorize": {"labels": ["a"], "dtype": "<U1"},
    "delta": {"dtype": "<f8"},
    "fixedscaleoffset": {"offset": 1, "scale": 10, "dtype": "<f8"},
    "quantize": {"digits": 2, "dtype": "<f8"},
    "vlen-array": {"dtype": "<i4"},
}
NUMBERS = np.linspace(0, 9, 64)
DATA = {
    "categorize": np.array(["a", "b"]),
    "packbits": NUMBERS > 4,
    "vlen-utf8": np.array(["a"], object),
    "vlen-bytes": np.array([b"a"], object),
    "vlen-array": np.array([[1], [2, 3]], object),
}


def read(configuration):
    return resolve(configuration, ZarrV2CodecDefinition, CORE_V2_CONTEXT)


def encoded_by(declaration):
    data = bytes(declaration.to_numcodecs().encode(DATA.get(declaration.name, NUMBERS)))
    return data[10:] if declaration.name == "gzip" else data  # its header holds the time


def test_every_id_of_numcodecs_is_claimed():
    own = {name for name, cls in codec_registry.items() if cls.__module__.startswith("numcodecs")}
    assert {d.name for d in DEFINITIONS} == own and len(own) == 29


@pytest.mark.parametrize("name", [d.name for d in DEFINITIONS])
@pytest.mark.filterwarnings("ignore:The Pickle codec")
def test_defaults_and_parameters_are_numcodecs_own(name):
    short = {"id": name, **REQUIRED.get(name, {})}
    full = numcodecs.get_codec(short).get_config()
    assert read(full).problems == () and read(full) == read(short)
    signature = inspect.signature(codec_registry[name].__init__).parameters
    assert set(signature) - {"self", "args", "kwargs"} == set(type(read(short).parsed).model_fields)
    if name != "pickle":
        assert encoded_by(read(full)) == encoded_by(read(short))


@pytest.mark.parametrize(
    ("a", "b", "equal"),
    [
        ({"id": "delta", "dtype": "float64"}, {"dtype": "<f8", "astype": "<f8"}, True),
        ({"id": "fixedscaleoffset", **REQUIRED["fixedscaleoffset"]}, {"scale": 10.0}, True),
        ({"id": "crc32"}, {"location": None}, True),
        ({"id": "crc32c"}, {"location": "start"}, False),
        ({"id": "json2", "indent": 1}, {"separators": [", ", ": "]}, True),
        ({"id": "blosc", "shuffle": 0, "typesize": 4}, {"typesize": 2}, False),
    ],
)
def test_codecs_are_equal_when_they_encode_alike(a, b, equal):
    first, second = read(a), read(a | b)
    assert (first == second) == (encoded_by(first) == encoded_by(second)) == equal


def test_pickle_and_unclaimed_ids_are_never_built():
    with pytest.raises(ValueError, match="run any code"):
        read({"id": "pickle"}).to_numcodecs()
    assert not hasattr(read({"id": "imagecodecs_jpeg"}), "to_numcodecs")


@pytest.mark.parametrize(
    ("codec", "expected"),
    [
        ({"id": "zlib", "level": "1"}, "level wrong_type"),
        ({"id": "bz2", "level": 0}, "level out_of_range"),
        ({"id": "lz4", "level": 1}, "level unknown_key"),
        ({"id": "delta", "dtype": "|O"}, "dtype bad_spelling"),
        ({"id": "delta", "dtype": "(9999999999,)f8"}, "dtype bad_spelling"),
        ({"id": "quantize", "digits": 1, "dtype": "<i4"}, "dtype bad_spelling"),
        ({"id": "lzma", "format": 3}, "filters missing_key"),
        ({"id": "lzma", "check": True}, "check wrong_type"),
        ({"id": "shuffle", "elementsize": 0}, "elementsize out_of_range"),
        ({"id": "json2", "encoding": "rot13"}, "encoding bad_spelling"),
        ({"level": 1}, "id missing_key"),
        ({"id": ""}, "id bad_name"),
    ],
)
def test_parameters_that_numcodecs_cannot_run(codec, expected):
    assert v2(compressor=codec) == [f"compressor.{expected}"]


@pytest.mark.parametrize(
    ("length", "expected"), [(8, ["filters.1.dtype codec_input_size"]), (12, [])]
)
def test_a_checksum_needs_four_items_back_from_the_next_filter(length, expected):
    filters = [{"id": "adler32"}, {"id": "delta", "dtype": "<i4"}]
    assert v2(shape=[length], chunks=[length], dtype="|u1", filters=filters) == expected
    checksum, delta = map(numcodecs.get_codec, filters)
    back = delta.decode(delta.encode(checksum.encode(np.zeros(length, "u1"))))
    assert (len(back) < 4) == bool(expected)
