"""zarr-python 3, with its default settings, and with pcodec and zfpy installed."""

from collections.abc import Iterator

from zarr_metadata.portability import finders as find
from zarr_metadata.portability import measured
from zarr_metadata.portability.arrays import Array
from zarr_metadata.portability.rules import Implementation, Support, names, refuses
from zarr_metadata.portability.store_rules import TRUSTS_CONSOLIDATED
from zarr_metadata.problems import Loc


def _unconfigured_numcodecs(array: Array) -> Iterator[Loc]:
    for codec in array.codecs:
        if codec.name != codec.id and (
            type(codec.tree) is str or "configuration" not in codec.tree
        ):
            yield codec.loc


def _objects(array: Array) -> bool:
    return array.kind == "O" and not array.named("vlen-utf8", "vlen-bytes")


ZARR_PYTHON = Implementation(
    name="zarr-python",
    version="3.5.0",
    v2=Support(
        data_types=measured.V2.data_types,
        codecs=measured.V2.codecs,
        rules=[
            refuses("blosc's snappy", find.snappy),
            refuses("objects other than text and bytes", find.member("dtype", _objects)),
            refuses(
                "a byte order on bytes",
                find.member("dtype", lambda a: a.kind in "SV" and a.typestr[0] != "|"),
                'begin the dtype with "|"',
            ),
        ],
    ),
    v3=Support(
        data_types=measured.V3_CORE_TYPES
        | measured.TIMES
        | names(
            "string bytes fixed_length_utf32 struct structured null_terminated_bytes raw_bytes "
            "variable_length_bytes"
        ),
        codecs=measured.V3_CORE_CODECS
        | measured.numcodecs(measured.NUMCODECS)
        | names("scale_offset vlen-bytes vlen-utf8"),
        rules=[
            refuses("blosc's snappy", find.snappy),
            refuses(
                "a codec of numcodecs with no configuration",
                _unconfigured_numcodecs,
                'write it as {"name": ..., "configuration": {}}',
            ),
            refuses(
                "inner chunks that do not divide the shard as it was before a transpose",
                find.unaligned_shards,
            ),
        ],
    ),
    store_rules=TRUSTS_CONSOLIDATED,
    tolerated_bugs=names(
        "bare_float bare_length bool_shuffle empty_chunk null_member:consolidated_metadata "
        "null_member:dimension_names null_member:storage_transformers number_as_bool "
        "option_word:shuffle quoted_fill quoted_number:level whole_float"
    ),
    refused_bugs=names(
        "byte_list empty_chunk:inner letter_order no_fill quoted_number:elementsize "
        "wrapped_data_type"
    ),
)
