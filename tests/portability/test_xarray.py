"""xarray's verdict on stores that show one rule each, and its warnings."""

import json
import random
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import xarray
import zarr

from tests.portability.test_xarray_measured import consolidate, error_of_xarray, random_store, write
from zarr_metadata import limits
from zarr_metadata.model import read_node_metadata_v3
from zarr_metadata.portability import opens_in
from zarr_metadata.portability.xarray.mistakes import xarray_warnings
from zarr_metadata.store import read_hierarchy

pytestmark = pytest.mark.filterwarnings("ignore")

NAMES = "_ARRAY_DIMENSIONS"


def array(path, names=("x",), shape=(2,), dtype="<f4", fill=None, **attributes):
    document = {"zarr_format": 2, "shape": list(shape), "chunks": list(shape), "dtype": dtype}
    document |= {"compressor": None, "filters": None, "order": "C", "fill_value": fill}
    attributes |= {} if names is None else {NAMES: list(names)}
    return {f"{path}/.zarray": document, f"{path}/.zattrs": attributes}


def group(path):
    return {f"{path}/.zgroup": {"zarr_format": 2}}


def v3_array(**members):
    return {
        "zarr_format": 3,
        "node_type": "array",
        "shape": [2],
        "data_type": "float32",
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [2]}},
        "chunk_key_encoding": {"name": "default"},
        "fill_value": 0,
        "codecs": [{"name": "bytes", "configuration": {"endian": "little"}}],
    } | members


def stored(folder, files, **options):
    write({".zgroup": {"zarr_format": 2}} | files, folder)
    return read_hierarchy(folder, **options)


def judged(metadata):
    verdict = opens_in(metadata, "xarray")["xarray"]
    return verdict.outcome, [problem.loc for problem in verdict.problems]


def warned(hierarchy, was_searched=lambda path: True):
    return [(warning.code, warning.loc) for warning in xarray_warnings(hierarchy, was_searched)]


@pytest.mark.parametrize(
    ("files", "loc"),
    [
        (array("a", None), ("a/.zattrs", NAMES)),
        (array("a", "xy"), ("a/.zattrs", NAMES)),
        (array("a", [["x"]]), ("a/.zattrs", NAMES)),
        (array("a") | array("b", shape=[3]), ("b/.zattrs", NAMES)),
        (array("a") | array("x", [], []), ("x/.zarray", "shape")),
        (
            array("a") | group("g") | group("g/h") | array("g/h/a", shape=[3]),
            ("g/h/a/.zattrs", NAMES),
        ),
        (array("a", units="years since 2000-01-01"), ("a/.zattrs", "units")),
        (array("a", units="days since 2001-02-29"), ("a/.zattrs", "units")),
        (array("a", units="days since 2000-01-01", calendar="lunar"), ("a/.zattrs", "calendar")),
        (array("a", scale_factor="0.5"), ("a/.zattrs", "scale_factor")),
        (array("a", dtype="<i2", fill=-1, scale_factor=2), ("a/.zattrs", "scale_factor")),
        (array("a", dtype="|V3", fill="AAAA"), ("a/.zarray", "fill_value")),
        (array("a", dtype=[["n", "<i2"]], fill="AAA="), ("a/.zarray", "fill_value")),
        (array("a", missing_value={}), ("a/.zattrs", "missing_value")),
        (array("a", coordinates=["x"]), ("a/.zattrs", "coordinates")),
    ],
)
def test_a_refusal_is_located_and_has_a_hint(tmp_path, files, loc):
    verdict = opens_in(stored(tmp_path, files), "xarray")["xarray"]
    [problem] = verdict.problems
    assert (verdict.outcome, problem.loc, bool(problem.hint)) == ("refuses", loc, True)
    assert error_of_xarray(tmp_path) is not None


@pytest.mark.parametrize(
    "files",
    [
        group("g") | array("g/a") | group("h") | array("h/a", shape=[3]),
        array("a", "xs", [2, 3], "|S1") | array("b", "xs", [2, 4], "|S1"),
        array("a", "xx", [2, 2]),
        array("a", units="Hours since 1990-1-1 0:0:0"),
        array("a", dtype="<i2", fill=-1, scale_factor=2, add_offset=0),
    ],
)
def test_near_misses_open(tmp_path, files):
    assert judged(stored(tmp_path, files)) == ("opens", [])
    assert error_of_xarray(tmp_path) is None


def test_an_integer_scale_factor_drops_fractions(tmp_path):
    files = array("a", scale_factor=2) | array("b", scale_factor=2.0)
    files["a/0"] = files["b/0"] = np.array([1.5, 2.5], "<f4").tobytes()
    assert judged(stored(tmp_path, files)) == ("misreads", [("a/.zattrs", "scale_factor")])
    tree = xarray.open_datatree(tmp_path, engine="zarr")
    assert (list(tree["a"].values), list(tree["b"].values)) == ([2, 4], [3, 5])


def test_a_repeated_coordinate_depends_on_its_chunks(tmp_path):
    files = array("x") | group("g") | array("g/x")
    assert judged(stored(tmp_path, files)) == ("unknown", [("g/x/.zarray",)])


def test_consolidated_copies_are_what_is_judged(tmp_path):
    files = {".zgroup": {"zarr_format": 2}} | array("a", None)
    consolidate(files, 2)
    loc = (".zmetadata", "metadata", "a/.zattrs", NAMES)
    assert judged(stored(tmp_path, files | array("a"))) == ("refuses", [loc])
    assert error_of_xarray(tmp_path) is not None


def test_a_node_that_is_not_consolidated_is_left_out(tmp_path):
    files = {".zgroup": {"zarr_format": 2}} | array("a")
    consolidate(files, 2)
    assert judged(stored(tmp_path, files | array("b", None)))[0] == "misreads"
    assert list(xarray.open_datatree(tmp_path, engine="zarr")) == ["a"]


def test_a_root_array_is_refused(tmp_path):
    write({"zarr.json": v3_array(dimension_names=["x"])}, tmp_path)
    assert judged(read_hierarchy(tmp_path)) == ("refuses", [("zarr.json",)])


def test_each_store_of_a_plain_folder_is_judged(tmp_path):
    write(group("a.zarr") | group("b.zarr") | array("b.zarr/v", None), tmp_path)
    assert judged(read_hierarchy(tmp_path)) == ("refuses", [("b.zarr/v/.zattrs", NAMES)])


def test_a_lone_document_opens_only_if_it_is_consolidated():
    named = v3_array(dimension_names=["x"])
    files = {"zarr.json": {"zarr_format": 3, "node_type": "group"}, "a/zarr.json": named}
    assert judged(read_node_metadata_v3(v3_array()))[0] == "refuses"
    assert judged(read_node_metadata_v3(named))[0] == "unknown"
    assert judged(read_node_metadata_v3(files["zarr.json"]))[0] == "unknown"
    consolidate(files, 3)
    assert judged(read_node_metadata_v3(files["zarr.json"])) == ("opens", [])


def test_a_store_that_was_read_in_part_is_unknown(tmp_path):
    assert judged(stored(tmp_path, group("g") | array("g/a", None), depth=1))[0] == "unknown"
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            assert judged(read_hierarchy(f"http://127.0.0.1:{server.server_port}"))[0] == "unknown"
        finally:
            server.shutdown()


def test_refusals_are_listed_up_to_the_limit():
    files = {f"{number}/zarr.json": v3_array() for number in range(limits.PROBLEMS + 5)}
    files["zarr.json"] = {"zarr_format": 3, "node_type": "group"}
    consolidate(files, 3)
    assert len(judged(read_node_metadata_v3(files["zarr.json"]))[1]) == limits.PROBLEMS + 1


def test_no_attribute_crashes_the_rules(tmp_path):
    odd = [None, True, 10**400, -1.5, "", "é", "since", " since ", [], [[]], [{}], {"a": 1}]
    keys = "_FillValue missing_value scale_factor add_offset _Unsigned units calendar bounds dtype"
    keys = [*keys.split(), "_Encoding", "coordinates", "grid_mapping", "multiscales", NAMES]
    rng = random.Random(0)
    for number in range(150):
        files = json.loads(json.dumps(random_store(rng), default=lambda chunk: None))
        for key, document in files.items():
            if key.endswith((".zattrs", "zarr.json")):
                target = document.setdefault("attributes", {}) if "json" in key else document
                target.update({name: rng.choice(odd) for name in rng.sample(keys, 4)})
        write(files, tmp_path / str(number))
        hierarchy = read_hierarchy(tmp_path / str(number))
        outcome, places = judged(hierarchy)
        assert (outcome == "opens") == (not places)
        assert all(loc[0] in hierarchy.files for _, loc in warned(hierarchy))


def test_a_zero_fill_value_masks_real_zeros(tmp_path):
    files = array("a", dtype="|u1", fill=0) | {"a/0": b"\0\1"}
    assert warned(stored(tmp_path, files)) == [("masked_zeros", ("a/.zarray", "fill_value"))]
    assert np.isnan(xarray.open_datatree(tmp_path, engine="zarr")["a"].values[0])


@pytest.mark.parametrize(
    ("key", "text"),
    [("coordinates", "b lat"), ("grid_mapping", "crs"), ("grid_mapping", "crs: b")],
)
def test_a_name_of_nothing(tmp_path, key, text):
    hierarchy = stored(tmp_path, array("a", **{key: text}) | array("b"))
    assert warned(hierarchy) == [("dangling_name", ("a/.zattrs", key))]
    assert warned(hierarchy, lambda path: False) == []


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("lat b lat", 'found "lat", which names none'),
        ("lat b lon time", 'found "lat", "lon", "time", which name none'),
        (" ".join(f"n{n}" for n in range(25)), '"n18", "n19" and 5 more, which name none'),
    ],
)
def test_each_name_of_nothing_is_told(tmp_path, text, ending):
    (warning,) = stored(tmp_path, array("a", coordinates=text) | array("b")).warnings
    assert warning.message.endswith(ending)


@pytest.mark.parametrize(
    "files",
    [
        array("a", None, fill=0, coordinates="lat"),
        array("a", [], [], fill=0),
        array("a", fill=0, missing_value=0),
        array("a", fill=0, AREA_OR_POINT="Area"),
        {".zattrs": {"multiscales": [{"axes": ["x"]}]}} | group("s") | array("s/a", fill=0),
        array("lat") | group("g") | array("g/a", coordinates="lat x ../lat"),
        array("crs", [], []) | array("a", grid_mapping="crs: x"),
    ],
)
def test_no_false_alarm(tmp_path, files):
    assert warned(stored(tmp_path, files)) == []


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_what_xarray_and_zarr_write_is_clean(tmp_path, zarr_format):
    dtypes = "f4", "i8", "u1", "?", "c8", "S3", "U3", "M8[ns]", "m8[ns]"
    data = {f"v{i}": ("x", np.zeros(2, dtype)) for i, dtype in enumerate(dtypes)}
    data["text"] = "x", np.array(["a", "bc"], object)
    dataset = xarray.Dataset(data, coords={"x": [0, 1], "lat": ("x", [0.0, 1.0]), "height": 0})
    tree = xarray.DataTree.from_dict({"/": dataset, "/g": dataset})
    tree.to_zarr(tmp_path / "x", zarr_format=zarr_format)
    hierarchy = read_hierarchy(tmp_path / "x")
    assert (judged(hierarchy), warned(hierarchy)) == (("opens", []), [])
    zarr.open_group(tmp_path / "z", zarr_format=zarr_format).zeros(name="a", shape=(2,))
    assert warned(read_hierarchy(tmp_path / "z")) == []


@pytest.mark.parametrize("zarr_format", [2, 3])
@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ({}, {"scale_factor": 2.0}, "misreads"),
        ({"missing_value": 1}, {"missing_value": 2}, "misreads"),
        ({"units": "days since 2000-01-01"}, {"units": "days since 2020-01-01"}, "misreads"),
        ({"units": "K"}, {"units": "m", "title": "new"}, "opens"),
    ],
)
def test_stale_attributes_are_misread_where_they_decode(tmp_path, zarr_format, old, new, outcome):
    def values(**options):
        return xarray.open_zarr(tmp_path, **options)["a"].values.tolist()

    xarray.Dataset({"a": ("x", [1, 2], old)}).to_zarr(tmp_path, mode="w", zarr_format=zarr_format)
    zarr.open_array(tmp_path / "a").attrs.update(new)
    assert (values() == values(consolidated=False)) == (outcome == "opens")
    assert judged(read_hierarchy(tmp_path))[0] == outcome
