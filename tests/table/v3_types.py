"""v3's data types, fill values, grids and the syntax of a declaration."""

from tests.helpers import LITTLE, array, ext, grid, rectilinear, struct
from tests.table.rows import Fact, bound, different, equal, refused, rule, valid
from zarr_metadata import UNSET

ROWS = []


def of(data_type, fill=0, codec=LITTLE):
    return array(data_type=data_type, fill_value=fill, codecs=[codec])


def fill(data_type, codec=LITTLE):
    return lambda value: of(data_type, value, codec)


def moment(unit="s", scale=1):
    return ext("numpy.datetime64", unit=unit, scale_factor=scale)


def sized(name, size):
    return ext(name, length_bytes=size)


def edges(*lengths, size=20):
    return array(shape=[size], chunk_grid=rectilinear(*lengths))


for bits in 2, 4, 8, 16, 32, 64:
    ROWS += bound(fill(f"int{bits}"), -(2 ** (bits - 1)), 2 ** (bits - 1) - 1, "fill_value")
    ROWS += bound(fill(f"uint{bits}"), 0, 2**bits - 1, "fill_value")

# The bits of 1 and of 2 in each small float, which pin its exponent, mantissa and bias.
for name, one, two in [
    ("bfloat16", "3f80", "4000"),
    ("float8_e3m4", "30", "40"),
    ("float8_e4m3", "38", "40"),
    ("float8_e5m2", "3c", "40"),
    ("float8_e4m3fnuz", "40", "48"),
    ("float8_e4m3b11fnuz", "58", "60"),
    ("float8_e5m2fnuz", "40", "44"),
    ("float8_e8m0fnu", "7f", "80"),
    ("float6_e2m3fn", "08", "10"),
    ("float6_e3m2fn", "0c", "10"),
    ("float4_e2m1fn", "02", "04"),
]:
    ROWS += equal(fill(name), 1, f"0x{one}") + equal(fill(name), 2, f"0x{two}")
    top = 15 if name == "bfloat16" else int(name[5]) - 1
    packed = lambda bit, name=name: of(name, 1, ext("packbits", last_bit=bit))  # noqa: E731
    ROWS += bound(packed, 0, top, "codecs.0.last_bit")

# The size of each type, and whether `bytes` needs an endian for it.
for data_type, value, size, has_order in [
    ("bool", False, 1, False),
    ("int2", 0, 1, False),
    ("int8", 0, 1, False),
    ("uint16", 0, 2, True),
    ("float64", 0, 8, True),
    ("complex64", [0, 0], 8, True),
    ("complex_float8_e4m3", [0, 0], 2, False),
    ("r16", [0, 0], 2, False),
    (moment(), 0, 8, True),
    (sized("fixed_length_utf32", 4), "", 4, True),
    (sized("raw_bytes", 2), "AAA=", 2, False),
    (struct(a="int8", b="bool"), {"a": 0, "b": True}, 2, False),
    (struct(a="int8", b="int16"), {"a": 0, "b": 0}, 3, True),
    (ext("structured", fields=[["a", "int16"]]), "AAA=", 2, False),
]:
    ROWS.append(Fact(of(data_type, value), "item_size", size))
    bare = of(data_type, value, "bytes")
    ROWS += refused("codecs.0.endian missing_key", bare) if has_order else valid(bare)

for name, value in [
    ("bool", True),
    ("int8", 0),
    ("uint64", 0),
    ("float16", 0),
    ("complex128", [0, 0]),
    ("r8", [0]),
]:
    ROWS += rule(
        lambda t, value=value: of(t, value),
        [name],
        [{"name": name}, ext(name)],
        "data_type wrong_type",
    )

FIELD = {"name": "a", "data_type": "int8"}
ROWS += [
    *equal(of, "int4", {"name": "int4"}, ext("int4")),
    *refused("data_type.fields.0.data_type wrong_type", of(struct(a={"name": "int8"}), {"a": 0})),
    *refused(
        "codecs.0.data_type wrong_type",
        array(codecs=[ext("cast_value", data_type={"name": "int8"}), "bytes"]),
    ),
    *rule(lambda n: of(f"r{n}", [0] * (n // 8)), [8, 24], [0, 7, 9, 12], "data_type out_of_range"),
    *rule(fill("r16"), [[0, 0]], [[0], [0, 0, 0]], "fill_value fill_size"),
    *bound(lambda n: of("r8", [n]), 0, 255, "fill_value.0"),
    *equal(fill("bytes", "vlen-bytes"), [97], "YQ=="),
    *rule(fill("float32"), ["0x7fc00000", "NaN"], ["0x7fc0", "nan"], "fill_value bad_spelling"),
    *rule(fill("complex64"), [[0, "0x7fc00000"]], [[0], [0, 0, 0]], "fill_value wrong_length"),
    *equal(lambda t: of(t, [0, 0]), "complex64", "complex_float32"),
    *bound(lambda n: of(moment(scale=n)), 1, 2**31 - 1, "data_type.scale_factor"),
    *equal(lambda unit: of(moment(unit)), "us", "μs"),
    *rule(
        lambda n: of(sized("fixed_length_utf32", n), ""),
        [4, 8],
        [0, 3, 5, 6],
        "data_type.length_bytes out_of_range",
    ),
    *rule(fill(sized("fixed_length_utf32", 60)), ["a" * 15], ["a" * 16], "fill_value fill_size"),
    *bound(lambda n: of(sized("null_terminated_bytes", n), ""), 0, None, "data_type.length_bytes"),
    *rule(fill(sized("raw_bytes", 2)), ["AAA="], ["AA==", "AAAA"], "fill_value fill_size"),
    *rule(fill(sized("null_terminated_bytes", 2)), ["AA=="], ["AAAA"], "fill_value fill_size"),
    # Records.
    *(
        row
        for name in ("struct", "structured")
        for row in [
            *valid(of(ext(name, fields=[FIELD]), {"a": 0})),
            *refused("data_type.fields wrong_length", of(ext(name, fields=[]), {})),
            *refused(
                "data_type.fields.1.name duplicate_field",
                of(ext(name, fields=[FIELD] * 2), {"a": 0}),
            ),
            *refused(
                "data_type.fields.0.data_type variable_field",
                of(ext(name, fields=[FIELD | {"data_type": "string"}]), {"a": ""}),
            ),
        ]
    ),
    *refused("data_type.fields.0.name wrong_length", of(struct(**{"": "int8"}), {"": 0})),
    *refused(
        "data_type.fields.1.0 duplicate_field",
        of(ext("structured", fields=[["a", "int8"]] * 2), {"a": 0}),
    ),
    *refused(
        "data_type.fields.0.1 variable_field",
        of(ext("structured", fields=[["a", "string"]]), {"a": ""}),
    ),
    *refused("fill_value.a missing_key", of(struct(a="int8"), {})),
    *refused("fill_value.b unknown_key", of(struct(a="int8"), {"a": 0, "b": 0})),
    *refused("fill_value.a out_of_range", of(struct(a="int8"), {"a": 128})),
    *refused("fill_value fill_size", of(ext("structured", fields=[FIELD]), "AAA=")),
    # Grids and keys.
    *bound(lambda n: array(chunk_grid=grid(n, 1)), 1, None, "chunk_grid.chunk_shape.0"),
    *rule(
        lambda n: array(chunk_grid=grid(*[1] * n)), [2], [1, 3], "chunk_grid.chunk_shape wrong_rank"
    ),
    *bound(edges, 1, None, "chunk_grid.chunk_shapes.0"),
    *rule(
        edges,
        [[5, 15], [[5, 4]], [21]],
        [[5, 14], [[6, 3], 1], []],
        "chunk_grid.chunk_shapes.0 grid_too_short",
    ),
    *rule(
        lambda run: edges([run]),
        [[20, 1]],
        [[20], [20, 1, 1]],
        "chunk_grid.chunk_shapes.0.0 wrong_length",
    ),
    *equal(edges, [5, 5, 10], [[5, 2], [10, 1]]),
    *different(edges, [5, 5, 10], [5, 10, 5], [[5, 3], 10]),
    *(
        Fact(edges(lengths, size=size), "chunk_count", count)
        for lengths, size, count in [
            (3, 20, 7),
            ([5, [5, 9], 1], 20, 4),
            ([5, 15], 6, 2),
            ([5], 0, 0),
        ]
    ),
    *(
        row
        for name, default in [("default", "/"), ("v2", ".")]
        for row in equal(lambda e: array(chunk_key_encoding=e), name, ext(name, separator=default))
    ),
    *refused(
        "chunk_key_encoding.separator not_allowed",
        array(chunk_key_encoding=ext("v2", separator="-")),
    ),
    # Syntax.
    *rule(of, ["ab", "a.b-c_1", "https://example.com/a"], ["a", "Ab", "1a"], "data_type bad_name"),
    *refused("data_type.name bad_name", of({"name": "A"})),
    *refused("data_type wrong_type", of(1)),
    *refused("data_type.x unknown_key", of({"name": "int4", "x": 1}), of(ext("int4") | {"x": 1})),
    *refused("data_type wrong_type", of({"name": "int4", "configuration": 1})),
    *(
        row
        for key, written in [
            ("data_type", ext("int4")),
            ("chunk_grid", grid(1, 1)),
            ("chunk_key_encoding", ext("v2")),
        ]
        for row in rule(
            lambda flag, key=key, written=written: array(
                **{key: written | {"must_understand": flag}}
            ),
            [True],
            [False],
            f"{key}.must_understand must_understand",
        )
    ),
    *different(lambda flag: of("int16", 0, LITTLE | {"must_understand": flag}), True, False),
    *valid(array(storage_transformers=[{"name": "ab", "must_understand": False}])),
    *equal(lambda more: array(**more), {}, {"storage_transformers": []}),
    *rule(fill("r64"), [[0] * 8], [[0] * 9], "fill_value fill_size"),
    Fact(of("r64", [0] * 8), "item_size", 8),
    *different(edges, [10, 10], [10, 10, 10]),
    *different(lambda lengths: edges(lengths, size=5), [5], [5, 5]),
    *refused("chunk_grid missing_key", array(chunk_grid=UNSET)),
    *valid(array(chunk_grid="acme")),
]
