"""A list of codecs as a pipeline: their order, and the chunk that each receives."""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from zarr_metadata.definition.bridge.components import Components
from zarr_metadata.definition.canonical import simplest, simplest_settings
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.keywords import JSONSchema
from zarr_metadata.definition.rules import (
    FaultySetting,
    PartialConfiguration,
    run_rules,
    without_faulty,
)
from zarr_metadata.json_values.views import JSON
from zarr_metadata.problems import Collector, Loc, ValidationProblem, expected, under
from zarr_metadata.v3.chain import chain_problems
from zarr_metadata.v3.chunks import NO_PIPELINES, Chunk, Stage
from zarr_metadata.v3.kinds import (
    ArrayArrayCodecDefinition,
    ArrayBytesCodecDefinition,
    BytesBytesCodecDefinition,
    CodecDefinition,
)
from zarr_metadata.v3.syntax import any_of
from zarr_metadata.wording import show

UNKNOWN = Chunk()
_new = tuple.__new__  # skips the Python call that a named tuple makes


def run(
    codecs: Sequence[Any], chunk: Chunk | None, loc: Loc, problems: Collector
) -> tuple[Stage, ...]:
    """The stages of a list of codecs that receives the chunk, or bytes. Adds to `problems`."""
    stages: list[Stage] = []
    maybe_bytes = False  # an unknown codec may have been the one from array to bytes
    too_early: tuple[int, ...] = ()  # the bytes-to-bytes codecs that received an array
    has_numcodecs = False
    for index, codec in enumerate(codecs):
        received, definition, inner = chunk, codec.definition, NO_PIPELINES
        if definition is None:
            if chunk is not None:
                chunk, maybe_bytes = UNKNOWN, True
        elif not definition.takes_array:
            received = None
            if maybe_bytes:
                chunk = None
            elif chunk is not None:
                too_early += (index,)
        elif chunk is None:
            what = "a bytes-to-bytes codec, since the data is bytes by now"
            problems.append(expected((*loc, index), "codec_order", what, codec.name))
            received = UNKNOWN
        else:
            parsed = codec.parsed
            found = definition.takes and _refusal(codec, definition.takes, chunk)
            if found := found or run_rules(definition.chunk_rules, parsed, chunk):
                parsed = _add_problems(found, codec, (*loc, index), problems)
            chunk = _output(definition, parsed, chunk) if definition.gives_array else None
            maybe_bytes = False
        if definition is not None:
            has_numcodecs |= definition.chain_rule is not None
            if definition.pipelines:
                inner = _inner_pipelines(codec, received, (*loc, index), problems)
        stages.append(_new(Stage, (codec, received, inner)))
        if problems and problems.is_full:
            return tuple(stages)
    if chunk is not None and not maybe_bytes:
        what = "one array-to-bytes codec, such as bytes"
        problems.append(expected(loc, "no_array_to_bytes", what, [codec.name for codec in codecs]))
    else:
        what = "an array-to-bytes codec before any bytes-to-bytes one"
        for index in too_early:
            problems.append(expected((*loc, index), "codec_order", what, codecs[index].name))
    if has_numcodecs:
        # A list inside a shard has had its own turn, so its problems may be known already.
        known = set(problems)
        problems.add(p for p in under(loc, chain_problems(stages)) if p not in known)
    return tuple(stages)


def problems_in_any_array(declaration: Declaration) -> Collector:
    """What is wrong with the lists of codecs inside a declaration, whatever it receives."""
    problems, definition = Collector(), declaration.definition
    if isinstance(definition, CodecDefinition) and definition.pipelines:
        _inner_pipelines(declaration, UNKNOWN, (), problems)
    return problems


def _refusal(codec: Declaration, takes: Sequence[str], chunk: Chunk) -> list[ValidationProblem]:
    """The problem of a codec that does not take the chunk's family of data type."""
    if fact(chunk.data_type, "family") in (*takes, None):
        return []
    return [wrong_data_type(f"{' or '.join(takes)} data for {codec.name}", chunk)]


def _add_problems(
    found: Sequence[ValidationProblem], codec: Any, loc: Loc, problems: Collector
) -> Any:
    """Add a codec's problems to the document's, and return the settings that are still usable."""
    for problem in found:  # one with no place in the configuration is the whole codec's
        problems.add([problem], (*loc, "configuration") if problem.loc else loc)
    if found[0].code == "codec_data_type":  # so no setting has been checked against the chunk
        return PartialConfiguration(codec.definition.configuration, {})
    return without_faulty(codec.definition, codec.parsed, found)


def wrong_data_type(what: str, chunk: Chunk) -> ValidationProblem:
    """The problem of a codec that cannot take the chunk's data type."""
    name = chunk.data_type and chunk.data_type.name
    message = f"expected {what}, found the data type {show(name)}"
    return ValidationProblem((), message, code="codec_data_type", input=name)


def _output(definition: ArrayArrayCodecDefinition, parsed: Any, chunk: Chunk) -> Chunk:
    try:
        return definition.encodes(parsed, chunk) if definition.encodes else UNKNOWN
    except FaultySetting:
        return UNKNOWN


def _inner_pipelines(
    codec: Any, chunk: Chunk | None, loc: Loc, problems: Collector
) -> Mapping[str, tuple[Stage, ...]]:
    """The pipelines inside a codec."""
    inner = {}
    parsed, definition = codec.parsed, codec.definition
    for key, incoming in definition.pipelines.items():
        codecs = getattr(parsed, key, None)
        if codecs is not None:
            try:
                received = incoming(parsed, chunk)
            except FaultySetting:
                received = UNKNOWN
            inner[key] = run(codecs, received, (*loc, "configuration", key), problems)
    if found := run_rules(definition.pipeline_rules, parsed, inner):
        problems.add(found, (*loc, "configuration"))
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
            settings = simplify(settings, codec.parsed, array)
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
