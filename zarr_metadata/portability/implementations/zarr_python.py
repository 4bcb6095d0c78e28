"""zarr-python 3, with its default settings, and with pcodec and zfpy installed."""

from collections.abc import Iterator

from zarr_metadata.portability import finders as find
from zarr_metadata.portability import measured
from zarr_metadata.portability.arrays import SHARD, Array
from zarr_metadata.portability.rules import Implementation, Support, names, refuses
from zarr_metadata.problems import Loc


def _unconfigured_numcodecs(array: Array) -> Iterator[Loc]:
    for codec in array.codecs:
        if codec.name != codec.id and (
            type(codec.tree) is str or "configuration" not in codec.tree
        ):
            yield codec.loc


def _shard_across_transpose(array: Array) -> Iterator[Loc]:
    for shard in array.named(SHARD):
        lengths = zip(shard.chain[0].shape or (), shard.settings["chunk_shape"], strict=False)
        if any(type(outer) is int and outer % inner for outer, inner in lengths):
            yield shard.at("chunk_shape")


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
                _shard_across_transpose,
            ),
        ],
    ),
)
