"""AnnData: parts and lengths."""

import pytest

from tests.conventions.stores import (
    annotated,
    element,
    findings,
    frame,
    is_clean,
    problems,
    sparse,
    under,
    v3_array,
    v3_group,
    without,
)
from zarr_metadata.conventions import check_conventions
from zarr_metadata.store import read_hierarchy

TYPE = "zarr.json.attributes.encoding-type"


def replaced(path, files):
    return without(annotated(), path) | under(path, files)


@pytest.mark.filterwarnings("ignore")
def test_what_anndata_writes_is_clean(tmp_path):
    anndata = pytest.importorskip("anndata")
    import pandas as pd
    import scipy.sparse

    obs = pd.DataFrame({"a": pd.Categorical(["x"]), "b": pd.array([None], "Int8")}, index=["one"])
    data = anndata.AnnData(scipy.sparse.eye(1, 3, format="csr"), obs, obsm={"table": obs})
    data.raw = data
    with anndata.settings.override(allow_write_nullable_strings=True):
        data[:, :2].copy().write_zarr(tmp_path / "a.zarr")
    hierarchy = read_hierarchy(tmp_path / "a.zarr")
    assert "raw/X/indptr" in hierarchy.nodes
    assert check_conventions(hierarchy, lambda path: True) == ((), (), ())


@pytest.mark.parametrize("optional", ["nothing", "X", "layers", "raw"])
def test_valid_stores_are_clean(optional):
    assert is_clean(without(annotated(), optional))


@pytest.mark.parametrize(
    ("gone", "place"),
    [
        ("var", TYPE),
        ("X/indptr", f"X/{TYPE}"),
        ("obs/kind/categories", f"obs/kind/{TYPE}"),
        ("obs/age/mask", f"obs/age/{TYPE}"),
        ("obs/names", "obs/zarr.json.attributes._index"),
        ("obs/age", "obs/zarr.json.attributes.column-order.1"),
    ],
)
def test_missing_parts(gone, place):
    assert problems(without(annotated(), gone)) == [f"{place} missing_node"]


@pytest.mark.parametrize(
    ("path", "files", "place"),
    [
        ("X", sparse(5, 4), "zarr.json.attributes.shape"),
        ("X", v3_array(5), "zarr.json.shape"),
        ("X/indptr", v3_array(5), "zarr.json.shape"),
        ("X/indices", v3_array(6), "zarr.json.shape"),
        ("layers/counts/indptr", v3_array(6), "zarr.json.shape"),
        ("layers/counts", v3_array(3, 5), "zarr.json.shape"),
        ("obs/age", v3_array(4), "zarr.json.shape"),
        ("obs/age/mask", v3_array(4), "zarr.json.shape"),
        ("obsm/table", frame(4), TYPE),
        ("obsm/pca", element("awkward-array", length=4, form="{}"), TYPE),
        ("varp/near", v3_array(3, 5), "zarr.json.shape"),
        ("raw/X", v3_array(5, 3), "zarr.json.shape"),
    ],
)
def test_lengths(path, files, place):
    assert problems(replaced(path, files)) == [f"{path}/{place} shape_mismatch"]


def test_kinds_of_parts():
    assert problems(replaced("var", element("dict"))) == [f"{TYPE} wrong_node"]
    codes = v3_array(5, data_type="float32")
    assert problems(replaced("obs/kind/codes", codes)) == [f"obs/kind/{TYPE} wrong_node"]
    assert is_clean(replaced("X", v3_array(attributes={"encoding-type": "null"})))


def test_attributes():
    files = annotated() | under("X", element("csr_matrix", shape=[5, "3"]))
    assert problems(files) == ["X/zarr.json.attributes.shape.1 convention"]
    assert problems(v3_group({"encoding-type": "dataframe", "column-order": ["a"]})) == [
        "zarr.json.attributes.encoding-version convention",
        "zarr.json.attributes._index convention",
        "zarr.json.attributes.column-order.0 missing_node",
    ]


def test_unknown_encodings():
    note = 'version "0.3.0" of AnnData\'s dataframe encoding, at "obs"'
    assert findings(replaced("obs", element("dataframe", "0.3.0"))) == ((), (), (note,))
    assert is_clean(element("MuData"))
    assert is_clean(v3_array(3, attributes={"encoding-type": "raw"}))
