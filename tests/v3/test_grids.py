import pytest

from tests.helpers import array, ext, grid, rectilinear, shard, struct, v3
from zarr_metadata import read_array_metadata_v3


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({"chunk_grid": grid(10)}, ["chunk_grid.chunk_shape wrong_rank"]),
        ({"chunk_grid": grid(0, 1), "shape": [0, 1]}, ["chunk_grid.chunk_shape.0 out_of_range"]),
        ({"chunk_grid": rectilinear([10, 9], 1)}, ["chunk_grid.chunk_shapes.0 grid_too_short"]),
        ({"chunk_grid": rectilinear([[20, 0]], 1)}, ["chunk_grid.chunk_shapes.0.0.1 out_of_range"]),
        (
            {"chunk_grid": rectilinear([20, 3], 5), "codecs": [shard()]},
            ["codecs.0.chunk_shape.0 shard_not_divided"],
        ),
        ({"chunk_grid": "example.grid", "codecs": [shard([7, 7])]}, []),
        (
            {"chunk_grid": "example.grid", "codecs": [shard([7])]},
            ["codecs.0.chunk_shape wrong_rank"],
        ),
        (
            {"chunk_key_encoding": ext("v2", separator="-")},
            ["chunk_key_encoding.separator not_allowed"],
        ),
        (
            {"shape": [-1, 1], "dimension_names": []},
            ["dimension_names wrong_rank", "shape.0 out_of_range"],
        ),
    ],
)
def test_grids_against_shapes(members, expected):
    assert v3(**members) == expected


def test_one_layout_is_checked_against_each_shape():
    edges = rectilinear([20], [30])
    assert [bool(v3(chunk_grid=edges, shape=[n, 30])) for n in (20, 20, 20, 21)] == [
        False,
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({"shape": [21, 30]}, (2, (10, 15), 300, 6)),
        ({"shape": [], "chunk_grid": grid()}, (2, (), 2, 1)),
        ({"shape": [0, 30], "data_type": struct(a="r24", b="int4")}, (4, (10, 15), 600, 0)),
        ({"data_type": "string"}, (None, (10, 15), None, 4)),
        ({"chunk_grid": rectilinear([5, [10, 10**18]], 7)}, (2, None, None, 15)),
        ({"chunk_grid": "example.grid"}, (2, None, None, None)),
    ],
)
def test_sizes(members, expected):
    reading = read_array_metadata_v3(array(**members))
    assert (
        reading.item_size,
        reading.chunk_shape,
        reading.chunk_nbytes,
        reading.chunk_count,
    ) == expected
