"""A list of codecs as a pipeline: their order, and the chunk that each receives."""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from zarr_metadata import limits
from zarr_metadata._wording import show
from zarr_metadata.definition.canonical import simplest, simplest_settings
from zarr_metadata.definition.components import Components
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.keywords import JSONSchema
from zarr_metadata.definition.rules import Faulty, Partial, apply, without
from zarr_metadata.json_values.views import JSON
from zarr_metadata.problems import Loc, ValidationProblem, expected, under
from zarr_metadata.v3.chain import chain_problems
from zarr_metadata.v3.kinds import (
    ArrayArrayCodecDefinition,
    ArrayBytesCodecDefinition,
    BytesBytesCodecDefinition,
    Chunk,
    CodecDefinition,
)
from zarr_metadata.v3.syntax import any_of

UNKNOWN = Chunk()
_ANY = False, None, (), False, None
_new = tuple.__new__  # skips the Python call that a named tuple makes
_NO_PIPELINES: Mapping[str, Any] = MappingProxyType({})


class Stage(NamedTuple):
    """One codec in a pipeline.

    Attributes:
        codec: Its declaration.
        chunk: The array that it receives, or None if it receives bytes.
        inner: The pipelines in its configuration, by key: a shard's `codecs` and `index_codecs`.
    """

    codec: Declaration
    chunk: Chunk | None
    inner: Mapping[str, tuple["Stage", ...]] = _NO_PIPELINES

    def __reduce__(self) -> tuple[Any, ...]:
        return _stage, (self.codec, self.chunk, dict(self.inner))


def _stage(codec: Declaration, chunk: Chunk | None, inner: dict[str, Any]) -> Stage:
    return Stage(codec, chunk, MappingProxyType(inner))


def run(
    codecs: Sequence[Any], chunk: Chunk | None, loc: Loc, problems: list[ValidationProblem]
) -> tuple[Stage, ...]:
    """The stages of a list of codecs that receives the chunk, or bytes. Adds to `problems`."""
    stages = []
    maybe_bytes = False  # an unknown codec may have been the one from array to bytes
    early: tuple[int, ...] = ()
    has_numcodecs = False
    index = -1
    for codec in codecs:
        index += 1
        received, definition = chunk, codec.definition
        takes_array, takes, rules, gives_array, pipelines = definition.role if definition else _ANY
        if definition is None:
            if chunk is not None:
                chunk, maybe_bytes = UNKNOWN, True
        elif not takes_array:
            received = None
            if maybe_bytes:
                chunk = None
            elif chunk is not None:
                early += (index,)
        elif chunk is None:
            what = "a bytes-to-bytes codec, since the data is bytes by now"
            problems.append(expected((*loc, index), "codec_order", what, codec.name))
            received = UNKNOWN
        else:
            parsed = codec._parsed
            if found := (takes and _refusal(codec, takes, chunk)) or (
                rules and apply(rules, parsed, chunk)
            ):
                parsed = _file(found, codec, definition, (*loc, index), problems)
            chunk, maybe_bytes = _output(definition, parsed, chunk) if gives_array else None, False
        if definition and definition.chain_rule:
            has_numcodecs = True
        inner = (
            _enter(codec, definition, received, (*loc, index), problems)
            if pipelines
            else _NO_PIPELINES
        )
        stages.append(_new(Stage, (codec, received, inner)))
        if problems and len(problems) > limits.PROBLEMS:
            return tuple(stages)
    if chunk is not None and not maybe_bytes:
        what = "one array-to-bytes codec, such as bytes"
        problems.append(expected(loc, "no_array_to_bytes", what, [codec.name for codec in codecs]))
    else:
        what = "an array-to-bytes codec before any bytes-to-bytes one"
        for index in early:
            problems.append(expected((*loc, index), "codec_order", what, codecs[index].name))
    if has_numcodecs:
        # A list inside a shard has had its own turn, so its problems may be known already.
        known = set(problems)
        problems += [p for p in under(loc, chain_problems(stages)) if p not in known]
    return tuple(stages)


def _refusal(codec: Declaration, takes: Sequence[str], chunk: Chunk) -> list[ValidationProblem]:
    """The problem of a codec that does not take the chunk's family of data type."""
    if fact(chunk.data_type, "family") in (*takes, None):
        return []
    return [wrong_data_type(f"{' or '.join(takes)} data for {codec.name}", chunk)]


def _file(
    found: list[ValidationProblem],
    codec: Declaration,
    definition: CodecDefinition,
    loc: Loc,
    problems: list[ValidationProblem],
) -> Any:
    """Add a codec's problems to the document's, and return the settings that are still usable."""
    for problem in found:  # one with no place in the configuration is the whole codec's
        problems += under((*loc, "configuration") if problem.loc else loc, [problem])
    if found[0].code == "codec_data_type":  # so no setting has been checked against the chunk
        return Partial(definition.configuration, {})
    return without(definition, codec._parsed, found)


def wrong_data_type(what: str, chunk: Chunk) -> ValidationProblem:
    """The problem of a codec that cannot take the chunk's data type."""
    name = chunk.data_type and chunk.data_type.name
    message = f"expected {what}, found the data type {show(name)}"
    return ValidationProblem((), message, code="codec_data_type", input=name)


def _output(definition: ArrayArrayCodecDefinition, parsed: Any, chunk: Chunk) -> Chunk:
    try:
        return definition.encodes(parsed, chunk) if definition.encodes else UNKNOWN
    except Faulty:
        return UNKNOWN


def _enter(
    codec: Declaration,
    definition: Any,
    chunk: Chunk | None,
    loc: Loc,
    problems: list[ValidationProblem],
) -> Mapping[str, tuple[Stage, ...]]:
    """The pipelines inside a codec."""
    inner = {}
    parsed = codec._parsed
    for key, incoming in definition.pipelines.items():
        codecs = getattr(parsed, key, None)
        if codecs is not None:
            try:
                received = incoming(parsed, chunk)
            except Faulty:
                received = UNKNOWN
            inner[key] = run(codecs, received, (*loc, "configuration", key), problems)
    if found := apply(definition.pipeline_rules, parsed, inner):
        problems += under((*loc, "configuration"), found)
    return MappingProxyType(inner)


def every_stage(stages: Sequence[Stage], loc: Loc = ()) -> Iterator[tuple[Loc, Stage]]:
    """Each stage at any depth, with the place of its codec."""
    for index, stage in enumerate(stages):
        yield (*loc, index), stage
        for key, inner in stage.inner.items():
            yield from every_stage(inner, (*loc, index, "configuration", key))


def simplest_codecs(stages: Sequence[Stage]) -> list[JSON]:
    """The simplest spelling of a pipeline, in which each codec knows its chunk."""
    spelled, array = [], UNKNOWN
    for codec, chunk, inner in stages:
        array = chunk or array
        settings = simplest_settings(codec)
        if inner:
            settings = settings | {
                key: simplest_codecs(inner[key]) for key in inner if key in settings
            }
        if simplify := getattr(codec.definition, "simplify_for", None):
            settings = simplify(settings, codec._parsed, array)
        spelled.append(simplest(codec, settings))
    return spelled


def json_schema(components: Components) -> JSONSchema:
    """What JSON Schema can say of a pipeline: it has one array-to-bytes codec."""
    claimed = components.context.definitions
    others = (*claimed(ArrayArrayCodecDefinition), *claimed(BytesBytesCodecDefinition))
    at_most_one = {
        "contains": any_of(claimed(ArrayBytesCodecDefinition)),
        "minContains": 0,
        "maxContains": 1,
    }
    rules = {
        "description": "A list of codecs has exactly one from array to bytes.",
        "if": {"type": "array"},
        "then": {"type": "array", "contains": {"not": any_of(others)}, "allOf": [at_most_one]},
    }
    return {"if": {"type": "array"}, "then": components.ref("ZarrPipeline", rules.copy)}
