"""Stores in one file: zip files and kerchunk's references."""

import base64
import io
import zipfile

import pytest

from tests.helpers import ZGROUP, encoded, group, write, zarray, zmetadata
from zarr_metadata.store import read_hierarchy
from zarr_metadata.store.sources import StoreError, opened, references_in

pytestmark = pytest.mark.filterwarnings("ignore:Duplicate name")


def zipped(*names):
    """A zip file in which each member holds its own number."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for number, name in enumerate(names):
            archive.writestr(name, encoded([number]))
    return file.getvalue()


@pytest.fixture
def read(node_files):
    def files_and_notices(*names):
        with opened(zipped(*names)) as source:
            return node_files(source), [notice[:3] for notice in source.notices()]

    return files_and_notices


def test_a_zip_as_a_path_bytes_or_a_file(tmp_path, node_files):
    data = zipped("zarr.json", "é/zarr.json", "é/")
    write(tmp_path, {"upload": data})
    with open(tmp_path / "upload", "rb") as file:
        for location in tmp_path / "upload", data, bytearray(data), file, file:
            assert node_files(location) == {"zarr.json": b"[0]", "é/zarr.json": b"[1]"}
        assert not file.closed


def test_a_zip_whose_root_is_one_folder_down(read):
    files, notices = read("s/.zgroup", "s/a/.zarray", "README", "__MACOSX/s/._.zgroup")
    assert (list(files), notices) == (
        [".zgroup", "a/.zarray"],
        [("warning", "", "zip_outer_folder")],
    )
    assert read(".zgroup", "a/.zarray")[1] == read("a.zarr/.zgroup", "b.zarr/.zgroup")[1] == []


def test_a_zip_that_spells_a_key_twice(read):
    twice = ("problem", "zarr.json", "zip_duplicate_key")
    assert read("zarr.json", "zarr.json") == ({"zarr.json": b"[1]"}, [twice])
    files, notices = read("zarr.json", "/zarr.json")
    assert files == {"zarr.json": b"[0]"} and twice in notices
    assert read("zarr.json", "c/0", "c\\0")[1] == [("problem", "c/0", "zip_duplicate_key")]
    assert read("zarr.json", "c/", "c/")[1] == []


@pytest.mark.parametrize("name", ["a\\zarr.json", "/a/zarr.json", "a//zarr.json"])
def test_a_name_is_read_as_zarr_python_reads_it(read, name):
    assert read("zarr.json", name) == (
        {"zarr.json": b"[0]"},
        [("warning", name, "unreachable_key")],
    )


REFERENCES = {
    ".zgroup": encoded(ZGROUP).decode(),
    "a/.zarray": "base64:" + base64.b64encode(encoded(zarray())).decode(),
    "a/0.0": ["absent.nc", 0, 8],
    "b/.zarray": zarray(),
    "b/0.0": "base64:not even that",
}


@pytest.mark.parametrize("references", [REFERENCES, {"version": 1, "gen": [], "refs": REFERENCES}])
def test_references_as_a_dict_a_file_or_a_url(tmp_path, serve, references):
    url, requests = serve(lambda request: (200, encoded(references)))
    write(tmp_path, {"refs": references})
    for location in references, tmp_path / "refs", f"{url}/r+1.json?sig=1":
        hierarchy = read_hierarchy(location)
        assert hierarchy.valid and list(hierarchy.nodes) == ["", "a", "b"]
    assert [request.path for request in requests] == ["/r+1.json?sig=1"]
    with opened(encoded(references)) as source:
        assert source.get("a/.zarray") == encoded(zarray())


def test_a_references_target_is_never_fetched(serve):
    url, requests = serve(lambda request: (200, encoded(ZGROUP)))
    for reference in [url], [url, 0, 18]:
        with pytest.raises(StoreError, match=r"\.zgroup: it refers to another file"):
            read_hierarchy({".zgroup": reference})
    assert not requests


@pytest.mark.parametrize(
    "document",
    [
        group(attributes={"a": "zarr.json"}),
        group(**{"zarr.json": {}}),
        zmetadata({".zgroup": ZGROUP}),
        {"metadata": {".zgroup": ZGROUP}},
        [".zgroup"],
    ],
)
def test_a_document_is_not_references(document):
    assert references_in(encoded(document)) is None


@pytest.mark.parametrize(
    ("location", "reason"),
    [
        (b"", "not a directory, a zip file or kerchunk"),
        (zipped("zarr.json")[:-30], "not a zip file"),
        (b"PAR1....PAR1", "Parquet"),
        (encoded(group()), "one document"),
        (b'{".zgroup": ', "as kerchunk references, an unfinished document"),
        ({"version": 2, "refs": {}}, "version 0 or 1, found 2"),
        ({".zgroup": "base64:a"}, "cannot read .zgroup"),
        (io.StringIO("{}"), "binary mode"),
    ],
)
def test_a_file_that_is_no_store(node_files, location, reason):
    with pytest.raises(StoreError, match=reason):
        node_files(location)


@pytest.mark.parametrize(
    ("names", "outcome"),
    [
        (["zarr.json"], "opens"),
        (["s.zarr/zarr.json"], "unknown"),
        (["./zarr.json"], "unknown"),
        (["zarr.json", "zarr.json"], "unknown"),
    ],
)
def test_an_odd_zip_is_not_said_to_open(names, outcome):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in names:
            archive.writestr(name, encoded(group()))
    assert read_hierarchy(file.getvalue()).report().opens_in["zarr-python"] == outcome


def test_xarrays_name_for_an_unnamed_array_gets_a_hint():
    files = {"zarr.json": group(), "__xarray_dataarray_variable__/zarr.json": group()}
    (problem,) = read_hierarchy(files).problems
    assert problem.code == "bad_node_name" and "give the DataArray a name" in problem.hint
