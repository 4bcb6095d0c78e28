"""Runs the rules of `v2/chain.py` over a list of v3 codecs that has `numcodecs.*` ones in it.

zarr-python tells each codec a data type, but hands it whatever array numcodecs made. The two may
differ: `numcodecs.bitround` gives integers where floats are declared. This follows the array.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.rules import FaultySetting
from zarr_metadata.problems import ValidationProblem, under
from zarr_metadata.v2 import chain
from zarr_metadata.v2.items import UNKNOWN, Items, Misfit, size_of_chunk
from zarr_metadata.v2.typestrs import item_size, word_size
from zarr_metadata.v3.chunks import Chunk
from zarr_metadata.v3.kinds import needs_byte_order
from zarr_metadata.v3.typestrs import typestr_of
from zarr_metadata.wording import show

_COMPRESSORS = ("blosc", "gzip", "zstd", "vlen-bytes", "vlen-utf8")


def _declared(chunk: Chunk) -> Items:
    dtype = typestr_of(chunk.data_type)
    nbytes, step = size_of_chunk(chunk.shape, fact(chunk.data_type, "item_size"))
    if chunk.shape is None:
        return Items(dtype, dtype)
    # zarr-python gives a chunk of no dimensions one.
    shape = tuple(n if isinstance(n, int) else None for n in chunk.shape) or (1,)
    return Items(dtype, dtype, nbytes, step, shape)


def chain_problems(
    stages: Sequence[tuple[Any, ...]], items: Items = UNKNOWN
) -> Iterator[ValidationProblem]:
    """The problems that `numcodecs.*` codecs cause among the stages, located in their list."""
    array = Chunk()
    for index, (codec, chunk, inner) in enumerate(stages):
        try:
            if chunk is not None:
                array, items = chunk, _as_received(items, chunk)
            if codec.name == "sharding_indexed" and "codecs" in inner:
                at = index, "configuration", "codecs"
                yield from under(at, chain_problems(inner["codecs"], items))
            items = _output(codec, items, array)
        except Misfit as misfit:
            yield from under((index,), [misfit.problem_of(codec)])
            items = UNKNOWN
        except FaultySetting:
            items = UNKNOWN


def _as_received(items: Items, chunk: Chunk) -> Items:
    """The array that the last codec made, in the shape that is declared to the next."""
    declared = _declared(chunk)
    if items.dtype is None:
        return declared
    if declared.dtype and item_size(declared.dtype) != item_size(items.dtype):
        what = f"to receive items as large as {show(declared.dtype)}"
        found = f"{show(items.dtype)}, the dtype of the filter before"
        raise Misfit((), what, found, code="codec_input_size")
    return declared._replace(
        dtype=items.dtype, values=items.values, from_bitround=items.from_bitround
    )


def _output(codec: Declaration, items: Items, array: Chunk) -> Items:
    """What any codec passes on. `array` is the last chunk that was declared to a codec."""
    definition: Any = codec.definition
    if definition is None:
        return UNKNOWN
    if definition.takes and fact(array.data_type, "family") not in (*definition.takes, None):
        return UNKNOWN  # the pipeline has said so already
    if definition.chain_rule:
        output: Items = definition.chain_rule(codec.parsed, items, array)
        return output
    if codec.name in ("transpose", "reshape"):
        return items
    if codec.name == "bytes":
        _require_same_swap(codec, items, array)
        return Items("|u1", nbytes=items.nbytes, step=items.step)
    if codec.name == "crc32c":
        return chain.checksum(None, items)
    if codec.name in ("cast_value", "scale_offset"):
        declared = typestr_of(array.data_type)
        if (
            declared
            and items.dtype
            and (items.values, declared[1:]) != (items.dtype, items.dtype[1:])
        ):
            what = f"to receive the values of {show(declared)}"
            raise Misfit((), what, f"their bits as {show(items.dtype)}")
    return chain.compress(None, items) if codec.name in _COMPRESSORS else UNKNOWN


def _require_same_swap(codec: Declaration, items: Items, array: Chunk) -> None:
    """Bytes are swapped by the array's own dtype, and swapped back by the declared one."""
    declared = typestr_of(array.data_type)
    swaps = codec.configuration.get("endian") == "big" and needs_byte_order(array.data_type)
    if swaps and declared and items.dtype and word_size(declared) != word_size(items.dtype):
        what = f'"little", since an earlier filter gives {show(items.dtype)} for {show(declared)}'
        raise Misfit(("endian",), what, '"big"')
