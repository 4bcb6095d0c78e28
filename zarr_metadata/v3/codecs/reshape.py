"""The `reshape` codec.

Where chunks differ in shape, each rule must hold for all of them. So a length is kept as a product:
a constant, times whatever is left of each dimension that varies once its common factor is out.
"""

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple

from pydantic import Field

from zarr_metadata import limits
from zarr_metadata.definition.bridge.configuration import Bounded, Configuration, Natural
from zarr_metadata.definition.rules import Problems
from zarr_metadata.problems import expected, past_limit
from zarr_metadata.v3 import specs
from zarr_metadata.v3.chunks import Chunk, Length
from zarr_metadata.v3.kinds import ArrayArrayCodecDefinition
from zarr_metadata.wording import show


class Reshape(Configuration):
    shape: Bounded[Annotated[int, Field(ge=-1)] | Bounded[Natural]]


class _Size(NamedTuple):
    constant: int
    varying: int = 0  # a bit for each dimension


def _times(a: _Size, b: _Size) -> _Size:
    return _Size(a.constant * b.constant, a.varying | b.varying)


def _product(sizes: Iterable[_Size]) -> _Size:
    return functools.reduce(_times, sizes, _Size(1))


def _running(sizes: Sequence[_Size]) -> list[_Size]:
    """The products of the first 0, 1, 2... sizes."""
    return list(itertools.accumulate(sizes, _times, initial=_Size(1)))


def _inputs(shape: Sequence[Length]) -> list[_Size]:
    return [
        _Size(n) if isinstance(n, int) else _Size(math.gcd(*n or [1]), 1 << axis)
        for axis, n in enumerate(shape)
    ]


def _outputs(codec: Reshape, inputs: list[_Size]) -> list[_Size] | None:
    """The sizes that come out, or None if they cannot hold exactly the chunk's elements."""
    sizes = [
        _Size(abs(entry)) if isinstance(entry, int) else _product(inputs[axis] for axis in entry)
        for entry in codec.shape
    ]
    whole, given = _product(inputs), _product(sizes)
    if -1 in codec.shape and whole.constant % given.constant == 0:
        rest = _Size(whole.constant // given.constant, whole.varying & ~given.varying)
        sizes[codec.shape.index(-1)] = rest
        return sizes
    return sizes if whole == given else None


def _axes(codec: Reshape) -> list[int]:
    return [axis for entry in codec.shape if isinstance(entry, tuple) for axis in entry]


def _well_formed(codec: Reshape) -> Problems:
    if 0 in codec.shape or codec.shape.count(-1) > 1:
        yield expected(("shape",), "reshape", "positive sizes, and -1 at most once", codec.shape)
    if any(a >= b for a, b in itertools.pairwise(_axes(codec))):
        yield expected(("shape",), "reshape", "input dimensions in rising order", codec.shape)


def _fits(codec: Reshape, chunk: Chunk) -> Problems:
    if chunk.shape is None:
        return
    if max(_axes(codec), default=-1) >= len(chunk.shape):
        yield expected(
            ("shape",), "reshape", f"input dimensions below {len(chunk.shape)}", codec.shape
        )
        return
    inputs = _inputs(chunk.shape)
    given = [size.constant for size in inputs] + [n for n in codec.shape if isinstance(n, int)]
    if sum(n.bit_length() for n in given) > 8 * limits.INTEGER_DIGITS:
        what = f"{limits.INTEGER_DIGITS:,} digits in a chunk's number of elements"
        yield past_limit(("shape",), "too_many_digits", what)
    elif None not in chunk.shape:
        outputs = _outputs(codec, inputs)
        lengths = show(["various" if isinstance(n, frozenset) else n for n in chunk.shape])
        if outputs is None:
            yield expected(("shape",), "reshape", f"as many elements as {lengths} has", codec.shape)
            return
        before_input, before_output = _running(inputs), _running(outputs)
        for index, entry in enumerate(codec.shape):
            # The totals agree, so what follows an entry agrees if what goes up to its end does.
            if (
                isinstance(entry, tuple)
                and entry
                and (
                    before_output[index] != before_input[entry[0]]
                    or before_output[index + 1] != before_input[entry[-1] + 1]
                )
            ):
                yield expected(
                    ("shape", index), "reshape", f"dimensions that line up in {lengths}", entry
                )


def _encodes(codec: Reshape, chunk: Chunk) -> Chunk:
    if not hasattr(codec, "shape"):
        return chunk._replace(shape=None)
    outputs = None if chunk.shape is None else _outputs(codec, _inputs(chunk.shape))
    if outputs is None or chunk.shape is None:
        return chunk._replace(
            shape=tuple(n if isinstance(n, int) and n > 0 else None for n in codec.shape)
        )
    return chunk._replace(shape=tuple(_length(size, chunk.shape) for size in outputs))


def _length(size: _Size, shape: Sequence[Length]) -> Length:
    """The lengths that a size may have, or None if they are unknown or too many to list."""
    lengths, left = {size.constant}, size.varying
    while left:
        axis = left.bit_length() - 1
        options, left = shape[axis], left ^ 1 << axis
        if not isinstance(options, frozenset):
            return None
        common = math.gcd(*options)
        if size == (common, 1 << axis):
            return options
        if len(lengths) * len(options) > 4096:
            return None
        lengths = {length * option // common for length in lengths for option in options}
    return frozenset(lengths) if size.varying else size.constant


RESHAPE = ArrayArrayCodecDefinition(
    name="reshape",
    configuration=Reshape,
    rules=[_well_formed],
    chunk_rules=[_fits],
    encodes=_encodes,
    schema={
        "properties": {
            "shape": {
                "items": {"not": {"const": 0}},
                "contains": {"const": -1},
                "minContains": 0,
                "maxContains": 1,
            }
        }
    },
    description=f"Changes the shape and keeps the order. {specs.registry('codecs/reshape')}",
)
