import gc
import tracemalloc

import pytest
from pydantic import TypeAdapter, ValidationError

import zarr_metadata as zm
from tests.helpers import (
    GZIP,
    LITTLE,
    array,
    encoded,
    envelope,
    ext,
    found,
    grid,
    group,
    rectilinear,
    shard,
    struct,
    zarray,
    zmetadata,
)
from zarr_metadata import limits
from zarr_metadata.definition import resolve
from zarr_metadata.json_values.text import Text
from zarr_metadata.v3.definition import CORE_AND_EXTENSIONS_CONTEXT, DataTypeDefinition

READERS = [
    getattr(zm, name)
    for name in zm.__all__
    if name.startswith("read_") and "node_metadata_v2" not in name
]
MANY = 100_000


def nested(depth, wrap, value):
    for _ in range(depth):
        value = wrap(value)
    return value


def cyclic():
    value = []
    value.append({"a": value})
    return value


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda: b"[" * MANY, "too_deep"),
        (lambda: nested(MANY, lambda v: [v], 1), "too_deep"),
        (cyclic, "too_deep"),
        (lambda: nested(40, lambda v: [v, v], 1), "too_large"),
        (lambda: ["é" * 10**6] * 10**6, "too_large"),
        (lambda: b"1" * 4301, "too_many_digits"),
        (lambda: [10**4300], "too_many_digits"),
    ],
)
def test_every_reader_stops_at_the_limits_of_json(read, make, code):
    result = read(make())
    (problem,) = getattr(result, "reading", result).problems
    assert (problem.kind, problem.code) == ("limit_exceeded", code)


def test_a_document_past_the_size_limit_is_not_parsed():
    assert found(zm.read_node_metadata_v3(bytes(limits.DOCUMENT_BYTES + 1))) == ["too_large"]


@pytest.mark.parametrize("depth", [198, 199])
def test_bytes_and_values_meet_the_depth_limit_together(depth):
    document = group(attributes={"a": nested(depth, lambda v: [v], 1)})
    for given in document, encoded(document):
        model = zm.read_node_metadata_v3(given).metadata
        assert (model is not None) == (depth == 198)
        assert not model or (model.model_dump_json() and hash(model) and model.to_json())


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({"shape": [1] * MANY}, ["shape too_long"]),
        ({"codecs": [None] * MANY}, ["codecs too_long"]),
        ({"codecs": [shard(codecs=[None] * MANY)]}, ["codecs.0.codecs too_long"]),
        ({"data_type": "r" + "8" * 5000, "fill_value": [0]}, ["data_type too_many_digits"]),
        ({"shape": [1] * 1024, "chunk_grid": grid(*[1] * 1024)}, []),
        ({"chunk_grid": rectilinear([[1, 10**18]], 1)}, []),
    ],
)
def test_limits_of_an_array(members, expected):
    assert found(zm.read_node_metadata_v3(array(**members))) == expected


def test_v2_has_the_same_limits():
    reading = zm.read_array_metadata_v2(zarray(dtype="|S" + "9" * 5000, filters=[0] * MANY))
    assert found(reading) == ["dtype too_many_digits", "filters too_long"]


@pytest.mark.parametrize(("depth", "codes"), [(31, []), (32, ["too_deep"])])
def test_declarations_nest_32_deep(depth, codes):
    data_type = nested(depth, lambda inner: struct(a=inner), "int16")
    fill = nested(depth, lambda inner: {"a": inner}, 0)
    reading = zm.read_node_metadata_v3(array(data_type=data_type, fill_value=fill))
    assert [problem.code for problem in reading.problems] == codes


def record(fields):
    return struct(**{f"f{index}": "int8" for index in range(fields)})


def test_an_array_has_a_limit_on_its_declarations(monkeypatch):
    monkeypatch.setattr(limits, "DECLARATIONS", 50)
    context = CORE_AND_EXTENSIONS_CONTEXT.union()

    def v3(data_type):
        document = array(data_type=data_type, fill_value=None, codecs=[LITTLE])
        return "too_long" in found(zm.read_node_metadata_v3(document, context))

    def v2(fields):
        dtype = [[f"f{index}", "<i2"] for index in range(fields)]
        return found(
            zm.read_array_metadata_v2(zarray(dtype=dtype, fill_value=None, compressor=None))
        )

    for _ in range(3):  # whatever the cache holds
        assert (v3(record(46)), v3(record(47))) == (False, True)
        assert (v3(struct(a=record(22))), v3(struct(a=record(23)))) == (False, True)
    assert (v2(49), v2(50)) == ([], ["too_long"])
    assert not resolve(record(49), DataTypeDefinition, context).problems
    assert found(resolve(record(50), DataTypeDefinition, context)) == ["too_long"]


@pytest.mark.parametrize(("pairs", "expected"), [(2, []), (3, ["codecs.0.scalar_map too_long"])])
def test_a_scalar_map_has_a_limit_on_its_pairs(monkeypatch, pairs, expected):
    monkeypatch.setattr(limits, "SCALAR_PAIRS", 4)
    maps = {"encode": [[1, 1]] * 2, "decode": [[1, 1]] * pairs}
    codecs = [ext("cast_value", data_type="int8", scalar_map=maps), LITTLE]
    assert found(zm.read_node_metadata_v3(array(codecs=codecs))) == expected


def groups(count, **members):
    return {f"g{index}": group(**members) for index in range(count)}


def inside(entries):
    return {"inner": group(consolidated_metadata=envelope(entries))}


@pytest.mark.parametrize(
    ("make", "most"),
    [
        (groups, 20),
        (lambda n: groups(9) | inside(groups(n)), 10),
        (lambda n: inside(groups(9)) | groups(n), 10),
        (lambda n: groups(n, a=1, b=2, c=3, d=4, e=5, f=6), 10),
        (lambda n: inside(groups(n, a=1, b=2, c=3)), 9),
        (lambda n: {f"a{index}": array(codecs=[LITTLE, GZIP]) for index in range(n)}, 12),
        (lambda n: {f"a{index}": {"node_type": "array"} for index in range(n)}, 8),
    ],
)
def test_consolidated_metadata_has_limits_on_all_its_entries_together(monkeypatch, make, most):
    monkeypatch.setattr(limits, "ENTRIES", 20)
    monkeypatch.setattr(limits, "ENTRY_PARTS", 60)
    past, within = (zm.read_consolidated_metadata_v3(envelope(make(n))) for n in (most + 1, most))
    assert found(past) == ["metadata too_long"] and not list(past.declarations())
    assert "metadata too_long" not in found(within)


def test_a_zmetadata_has_them_too(monkeypatch):
    monkeypatch.setattr(limits, "ENTRY_PARTS", 60)
    files = {f"a{index}/.zarray": zarray() for index in range(61)}
    assert found(zm.read_consolidated_metadata_v2(zmetadata(files))) == ["metadata too_long"]


def test_a_hundred_thousand_sharded_arrays_are_within_the_limits():
    layout = zm.ZarrV3ArrayMetadata(array(codecs=[shard(codecs=[LITTLE, GZIP])])).record.layout
    assert MANY * layout.declaration_count <= limits.ENTRY_PARTS and MANY <= limits.ENTRIES


def test_a_fault_at_every_depth_does_not_double_the_work():
    padding = ext("example.pad", text="x" * 40_000)  # too large for the cache
    codec = nested(
        30, lambda inner: shard(codecs=[inner], index_location=1), shard(codecs=[LITTLE, padding])
    )
    assert len(zm.read_node_metadata_v3(array(codecs=[codec])).problems) == 30


KEYS = dict.fromkeys(map(str, range(MANY)), 0)


@pytest.mark.parametrize(
    ("read", "make"),
    [
        (zm.read_node_metadata_v3, lambda: array(codecs=[LITTLE, ext("gzip", level=1, **KEYS)])),
        (zm.read_node_metadata_v3, lambda: array(codecs=[LITTLE, GZIP | KEYS])),
        (zm.read_node_metadata_v3, lambda: array(chunk_grid=rectilinear([0] * MANY, 1))),
        (zm.read_node_metadata_v3, lambda: array(data_type="bytes", fill_value=[-1] * MANY)),
        (zm.read_node_metadata_v3, lambda: array(data_type=struct(a="int8"), fill_value=KEYS)),
        (zm.read_node_metadata_v3, lambda: array(codecs=[shard(codecs=[0] * 1000)] * 300)),
        (zm.read_node_metadata_v3, lambda: group(attributes={"a": [set()] * MANY})),
        (zm.read_group_metadata_v2, lambda: KEYS),
        (zm.read_consolidated_metadata_v3, lambda: envelope(KEYS)),
        (zm.read_consolidated_metadata_v2, lambda: zmetadata(KEYS)),
    ],
)
def test_a_thousand_problems_are_listed_and_then_one_that_says_so(read, make):
    problems = read(make()).problems
    assert len(problems) == 1001
    assert [p.code == "too_many_problems" for p in problems] == [False] * 1000 + [True]


def test_pydantic_raises_no_more_than_that():
    with pytest.raises(ValidationError) as raised:
        TypeAdapter(zm.ZarrV3NodeMetadata).validate_python(array(codecs=[GZIP | KEYS]))
    assert raised.value.error_count() == 1001


def test_placing_a_problem_does_not_parse_the_rest_again():
    data = encoded(group(attributes={"a": [{"]": '\\"}'}] * 20_000}, x=[1]))
    text = Text(data)
    tracemalloc.start()
    span = text.spans([("x",)])["x",]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert data[span.start : span.end] == b"[1]" and peak < len(data)


def test_the_cache_stays_within_its_bound_for_the_worst_input(monkeypatch):
    monkeypatch.setattr(limits, "CACHE_BYTES", 2**21)
    context = CORE_AND_EXTENSIONS_CONTEXT.union()
    zm.read_node_metadata_v3(array(), context)
    tracemalloc.start()
    for number in range(400):
        data = encoded(array(data_type="ab", fill_value=[number, *[{}] * 200]))
        for _ in range(2):
            assert zm.read_node_metadata_v3(data, context).metadata
    gc.collect()
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < limits.CACHE_BYTES
