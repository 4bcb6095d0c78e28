"""OME-Zarr: attributes, and the nodes that they name."""

import pytest

from tests.conventions.stores import (
    collection,
    dataset,
    findings,
    image,
    is_clean,
    labelled,
    level,
    ome_group,
    plate,
    problems,
    under,
    v3_group,
    warnings,
    without,
)
from tests.helpers import ZGROUP

pytestmark = pytest.mark.filterwarnings("error")  # yaozarrs must not warn through us
both = pytest.mark.parametrize("version", ["0.4", "0.5"])
WINDOW = {"min": 0, "max": 9, "start": 0, "end": 9}


def at(version, rest, path=""):
    return path + (".zattrs." if version == "0.4" else "zarr.json.attributes.ome.") + rest


def axes(**members):
    return [{"name": name, "type": "space", **members} for name in "yx"]


@both
@pytest.mark.parametrize("store", [image, labelled, plate, collection])
def test_valid_stores_are_clean(version, store):
    assert is_clean(store(version))


@both
def test_what_the_spec_allows_and_yaozarrs_does_not(version):
    stored = {"path": "1", "coordinateTransformations": [{"type": "scale", "path": "scale"}]}
    omero = {"id": "a", "rdefs": 1, "channels": [{"color": "FF0000", "window": WINDOW}]}
    twice = {"properties": [{"label-value": 1.0, "a": 1}, {"label-value": 1, "b": 2}]}
    assert is_clean(image(version, axes=axes(unit="pixel"), type=1, metadata="none"))
    assert is_clean(image(version, datasets=[dataset("./0/", 1, 1), stored]))
    assert is_clean(image(version, {"omero": omero, "image-label": twice}))
    assert is_clean(image(version) | under("labels", ome_group(version, labels=[])))
    files = without(image(version, datasets=[dataset("é 0", 1, 1)]), "0")
    assert is_clean(files | under("é 0", level(version, 16, 16)))


@both
@pytest.mark.parametrize(
    ("step", "place"),
    [
        ({"type": "identity"}, "type"),
        ({"scale": [1, 1]}, "type"),
        ({"type": "scale"}, "scale"),
        ({"type": "scale", "scale": [1, "1"]}, "scale.1"),
    ],
)
def test_a_wrong_transformation_is_one_problem(version, step, place):
    place = f"multiscales.0.coordinateTransformations.0.{place} convention"
    assert problems(image(version, coordinateTransformations=[step])) == [at(version, place)]


@both
@pytest.mark.parametrize(
    ("store", "gone", "holder", "place"),
    [
        (image, "1", "", "multiscales.0.datasets.1.path"),
        (plate, "A/2", "", "plate.wells.1.path"),
        (plate, "A/2/0", "A/2/", "well.images.0.path"),
        (labelled, "labels/cells", "labels/", "labels.0"),
        (collection, "0", "", "bioformats2raw.layout"),
        (lambda version: collection(version, ["a", "b"]), "b", "OME/", "series.1"),
    ],
)
def test_a_named_node_must_exist_where_the_read_looked(version, store, gone, holder, place):
    files = without(store(version), gone)
    assert problems(files) == [at(version, f"{place} missing_node", holder)]
    assert findings(files).problems[0].hint
    note = f'nodes that attributes name and the read did not reach, at "{gone}"'
    assert findings(files, lambda path: False) == ((), (), (note,))


@both
def test_a_named_node_must_be_of_its_kind(version):
    files = without(image(version), "1") | under("1", ome_group(version))
    assert problems(files) == [at(version, "multiscales.0.datasets.1.path wrong_node")]
    files = plate(version) | under("A/1", ome_group(version))
    assert problems(files) == [at(version, "plate.wells.0.path wrong_node")]


@both
def test_a_node_with_problems_causes_no_second_one(version):
    assert is_clean(image(version) | under("1", level(version, 99, fill_value="x")))
    own = "A/1/zarr.json", "A/1/.zgroup", "A/1/.zattrs"
    assert is_clean({key: value for key, value in plate(version).items() if key not in own})


@both
def test_ranks_and_order(version):
    files = image(version) | under("1", level(version, 8, 8, 8))
    if version == "0.5":
        files["1/zarr.json"]["dimension_names"] = list("zyx")
    assert problems(files) == [at(version, "multiscales.0.datasets.1.path dimension_mismatch")]
    files = image(version, datasets=[dataset("1", 2, 2), dataset("0", 1, 1)])
    assert problems(files) == [at(version, "multiscales.0.datasets.1.path level_order")]


def test_dimension_names_are_the_axes():
    files = image("0.5") | under("1", level("0.5", 8, 8, dimension_names=["x", "y"]))
    del files["0/zarr.json"]["dimension_names"]
    assert problems(files) == [f"{n}/zarr.json.dimension_names dimension_mismatch" for n in "01"]


def test_chunks_of_0_4_are_nested():
    files = image("0.4") | under("1", level("0.4", 8, 8, dimension_separator="."))
    assert warnings(files) == ["1/.zarray.dimension_separator flat_chunk_keys"]


@both
@pytest.mark.parametrize(("length", "warns"), [(6, True), (7, False), (10, False), (11, True)])
def test_scales_against_shapes(version, length, warns):
    place = "multiscales.0.datasets.1.coordinateTransformations.0.scale.1 scale_mismatch"
    files = image(version) | under("1", level(version, 8, length))
    assert warnings(files) == [at(version, place)] * warns


@both
def test_unlisted_levels_and_null_units(version):
    files = image(version) | under("2", level(version, 4, 4))
    assert warnings(files) == [at(version, "multiscales.0.datasets unlisted_level")]
    assert is_clean(image(version) | under("mask", level(version, 4, 4)))
    units = [at(version, f"multiscales.0.axes.{n}.unit null_unit") for n in range(2)]
    assert warnings(image(version, axes=axes(unit=None))) == units


@both
def test_plates(version):
    wells = [{"path": "A/1", "rowIndex": 0, "columnIndex": 1}]
    assert problems(plate(version, wells=wells)) == [at(version, "plate.wells.0.path convention")]
    files = plate(version, acquisitions=[{"id": 1}, {"id": 1}])
    assert problems(files) == [at(version, "plate.acquisitions.1.id convention")]
    two = [{"id": 1}, {"id": 2}]
    assert is_clean(plate(version, {"path": "0", "acquisition": 2}, acquisitions=two))
    for files, key in [
        (plate(version, {"path": "0", "acquisition": 3}, acquisitions=two), "acquisition"),
        (plate(version, {"path": "0_a"}), "path"),
    ]:
        place = f"well.images.0.{key} convention"
        assert problems(files) == [at(version, place, f"A/{n}/") for n in "12"]


def test_only_0_4_may_have_the_column_first():
    swapped = {"rows": [{"name": "1"}], "columns": [{"name": "A"}]}
    swapped["wells"] = [{"path": "A/1", "rowIndex": 0, "columnIndex": 0}]
    assert is_clean(plate("0.4", **swapped))
    assert problems(plate("0.5", **swapped)) == [at("0.5", "plate.wells.0.path convention")]


def test_labels():
    files = labelled("0.4", datasets=[dataset("0", 1, 1)])
    assert problems(files) == ["labels/cells/.zattrs.multiscales.0.datasets convention"]
    files = labelled("0.5") | under("labels/cells/1", level("0.5", 8, 8, data_type="float32"))
    assert problems(files) == ["labels/cells/1/zarr.json.data_type convention"]


def test_a_version_has_its_format_and_its_place():
    assert problems(image("0.5") | v3_group(image("0.4")[".zattrs"])) == [
        "zarr.json.zarr_format convention"
    ]
    assert problems(image("0.4", version="0.5")) == [".zattrs.ome convention"]
    files = labelled("0.5")
    for key in "zarr.json", "labels/zarr.json":
        del files[key]["attributes"]["ome"]["version"]
    assert problems(files) == [at("0.5", "version convention")]


@pytest.mark.parametrize(
    "attributes",
    [
        {"multiscales": [{"datasets": [{"path": "0", "pixels_per_tile": 128}], "type": "reduce"}]},
        {"multiscales": {"tile_matrix_set": "WebMercatorQuad"}},
        {"labels": ["cat", "dog"], "series": ["a"]},
        {"plate": {"version": "0.4", "barcode": 7}, "well": "A1", "ome": True},
    ],
)
def test_other_tools_use_the_same_keys(attributes):
    assert is_clean({".zgroup": ZGROUP, ".zattrs": attributes})


@pytest.mark.parametrize(
    ("files", "version"),
    [
        (image("0.4", version="0.3", axes=["y", "x"]), "0.3"),
        (image("0.4", {"spatialdata_attrs": {}, "omero": {}}), "0.4-dev-spatialdata"),
        (v3_group({"ome": {"version": "0.6", "scene": {}}}), "0.6"),
    ],
)
def test_an_unknown_version_is_not_checked(files, version):
    assert findings(files) == ((), (), (f'OME-Zarr in the version "{version}", at the root',))


@both
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("path", [-1, 1.5, ["a"]])
def test_a_path_that_is_no_string_is_a_problem_and_raises_no_warning(version, path):
    files = plate(version, {"path": path})
    assert at(version, "well.images.0.path convention", "A/1/") in problems(files)
