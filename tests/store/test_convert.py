"""Converting whole stores. The values of single arrays are tested with `to_v3`."""

import itertools

import fsspec
import numpy as np
import obstore
import pytest
import xarray
import yaozarrs
import zarr

from tests.helpers import ZGROUP, array, envelope, group, write, zarray, zmetadata
from tests.store.writing import (
    Keys,
    as_bytes,
    consolidated,
    contents,
    dataset,
    image,
    killed_runs,
    labelled_image,
    parsed,
)
from zarr_metadata import MetadataValidationError
from zarr_metadata.store import (
    StoreError,
    convert_hierarchy,
    diff_hierarchies,
    drafts,
    read_hierarchy,
)

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata", "ignore:.*fork")


def converted(files, **options):
    store = as_bytes(files)
    convert_hierarchy(store, write=True, **options)
    return store


def codes(findings):
    return [(finding.loc[0], finding.code) for finding in findings]


def test_xarray_sees_the_same_dataset(tmp_path):
    old = xarray.Dataset({"t": (("y", "x"), [[1.5, np.nan]])}, {"x": [10, 20]})
    encoding = {"t": {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -9999}}
    old.to_zarr(tmp_path, zarr_format=2, consolidated=True, encoding=encoding)
    convert_hierarchy(tmp_path, write=True, remove_v2=True)
    assert not list(tmp_path.rglob(".z*"))
    xarray.testing.assert_identical(xarray.open_zarr(tmp_path, consolidated=True).load(), old)


def plate():
    wells = [{"path": "A/1", "rowIndex": 0, "columnIndex": 0}]
    layout = {"version": "0.4", "rows": [{"name": "A"}], "columns": [{"name": "1"}], "wells": wells}
    return {
        **{f"{path}.zgroup": ZGROUP for path in ("", "A/", "A/1/", "OME/")},
        ".zattrs": {"plate": layout, "bioformats2raw.layout": 3},
        "OME/.zattrs": {"series": ["A/1/0"]},
        "A/1/.zattrs": {"well": {"images": [{"path": "0"}], "version": "0.4"}},
    } | labelled_image("A/1/0/")


def collection():
    root = {".zgroup": ZGROUP, ".zattrs": {"bioformats2raw.layout": 3}}
    return root | {"OME/.zgroup": ZGROUP, "OME/.zattrs": {"series": ["0"]}} | image("0/")


@pytest.mark.parametrize("files", [labelled_image(), plate(), collection()])
def test_ome_becomes_valid_0_5_and_shows_no_difference(tmp_path, files):
    old, new = (write(tmp_path / name, consolidated(files)) for name in ("old", "new"))
    convert_hierarchy(new, write=True, remove_v2=True)
    assert yaozarrs.validate_zarr_store(new).ome_version() == "0.5"
    a, b = read_hierarchy(old), read_hierarchy(new)
    assert b.valid and not b.warnings and b'"0.4"' not in contents(new)["zarr.json"]
    for node in b.nodes.values():
        assert node.attributes.keys() <= {"ome", "note"}
        assert node.node_type == "group" or node.dimension_names == ("y", "x")
    assert list(diff_hierarchies(a, b)) == list(diff_hierarchies(b, a)) == []


def test_a_real_difference_across_formats_shows():
    new = converted(dataset() | {"t/.zarray": zarray(fill_value=-9999, shape=[40, 30])})
    (found,) = diff_hierarchies(read_hierarchy(dataset()), read_hierarchy(new))
    assert (found.path, found.loc[0], found.breaks_chunks) == ("t", "shape", False)


def test_the_plan_says_what_readers_will_see_differently():
    old_ome = {"multiscales": [{"version": "0.1", "datasets": [{"path": "a"}]}]}
    lz4 = zarray(compressor={"id": "lz4", "acceleration": 1})
    plan = convert_hierarchy({".zgroup": ZGROUP, ".zattrs": old_ome, "a/.zarray": lz4})
    assert plan.opens_in["zarr-python-2"] == plan.opens_in["gdal"] == ("opens", "refuses")
    assert plan.opens_in["zarr-python"] == ("opens", "opens")
    notes = "\n".join(plan.notes)
    for words in "zarr-python-2 cannot read v3", "in v3 gdal refuses", 'nodata in "a"', '"0.1"':
        assert words in notes


@pytest.mark.parametrize(
    ("more", "key", "code"),
    [
        ({"o/.zarray": zarray(dtype="|O", filters=[{"id": "json2"}])}, "o/.zarray", "no_v3_form"),
        ({"o/.zarray": zarray(order="X")}, "o/.zarray", "not_allowed"),
        ({"o/.zarray": zarray(), "o/0/0": b"x"}, "o/.zarray", "misnamed_chunks"),
        ({"__o/.zarray": zarray()}, "__o/.zarray", "no_v3_form"),
        (labelled_image("image/", "<f4"), "image/labels/cells/0/.zarray", "no_v3_form"),
        (image("image/", ome="mine"), "image/.zattrs", "no_v3_form"),
        ({"t/zarr.json": array()}, "t/zarr.json", "formats_disagree"),
        ({"zarr.json": b"{"}, "zarr.json", "invalid_json"),
        ({".zmetadata": consolidated(image())[".zmetadata"]}, ".zmetadata", "stale_entry"),
    ],
)
def test_all_or_nothing(tmp_path, more, key, code):
    before = contents(write(tmp_path, dataset() | more))
    with pytest.raises(MetadataValidationError) as error:
        convert_hierarchy(tmp_path, write=True, remove_v2=True)
    assert (key, code) in codes(error.value.problems) and contents(tmp_path) == before


def test_a_zarr_json_that_means_the_same_stays_and_an_empty_one_does_not():
    theirs = as_bytes(
        {"image/labels/zarr.json": parsed(converted(dataset()), "image/labels/zarr.json")}
    )
    store = converted(dataset() | theirs | {"t/zarr.json": b""})
    assert store == converted(dataset()) | theirs


def test_an_only_copy_in_a_zarr_json_that_is_there_is_kept():
    root = group(consolidated_metadata=envelope({"lost": array()}))
    with pytest.raises(MetadataValidationError, match="only the copy"):
        converted({".zgroup": ZGROUP, "zarr.json": root, "lost/c/0/0": b"x"})


@pytest.mark.parametrize("remove_v2", [False, True])
def test_the_next_run_finishes_a_killed_one(tmp_path, remove_v2, monkeypatch):
    def run(root):
        convert_hierarchy(root, write=True, remove_v2=remove_v2)

    monkeypatch.setattr(drafts, "flush_new_files", lambda: None)
    files = consolidated(dataset())
    run(whole := write(tmp_path / "whole", files))
    old = read_hierarchy(files)
    for root in killed_runs(lambda step: write(tmp_path / str(step), files), run):
        now = read_hierarchy(root)
        assert list(diff_hierarchies(old, now)) == []
        is_half_done = list(root.rglob("zarr.json")) and not (root / "zarr.json").exists()
        assert codes(now.problems) == ([(".zgroup", "half_converted")] if is_half_done else [])
        run(root)
        assert contents(root) == contents(whole)


def test_the_next_run_finishes_one_that_lost_its_connection():
    whole = converted(consolidated(dataset()), remove_v2=True)
    for steps in itertools.count():
        files = as_bytes(consolidated(dataset()))
        try:
            convert_hierarchy(Keys(files, steps), write=True, remove_v2=True)
            break
        except StoreError as error:
            assert "run it again" in str(error)
        assert read_hierarchy(Keys(files)).valid == (steps == 0 or "zarr.json" in files)
        convert_hierarchy(Keys(files), write=True, remove_v2=True)
        assert files == whole
    assert steps > 15


def test_each_file_is_read_once_and_the_root_is_written_last():
    source = Keys(as_bytes(consolidated(dataset())))
    convert_hierarchy(source)
    assert len(source.asked) == len(set(source.asked))
    convert_hierarchy(source, write=True)
    assert source.changed[-1] == "zarr.json"


def test_v2_stays_if_the_v3_store_does_not_read_back():
    source = Keys(as_bytes(dataset()))
    source.put = lambda key, data: key == "t/zarr.json" or source.files.update({key: data})
    with pytest.raises(StoreError, match="does not read back"):
        convert_hierarchy(source, write=True, remove_v2=True)
    assert as_bytes(dataset()).items() <= source.files.items()


def test_v2_stays_where_a_v2_group_needs_it(tmp_path):
    with pytest.raises(StoreError, match="group above"):
        convert_hierarchy(write(tmp_path, dataset()) / "t", write=True, remove_v2=True)


def test_a_file_that_appears_meanwhile_is_not_overwritten():
    source = Keys(as_bytes(dataset()))
    source.step = lambda key: source.files.setdefault("zarr.json", b"theirs")
    with pytest.raises(StoreError, match="changed since"):
        convert_hierarchy(source, write=True)
    assert source.files["zarr.json"] == b"theirs"


def test_links_and_permissions(tmp_path):
    root = write(tmp_path / "s", dataset())
    (root / "t/.zarray").chmod(0o640)
    (root / "latest").symlink_to("t")
    (root / "theirs").symlink_to(write(tmp_path / "other", {".zarray": zarray()}))
    for store in root, zarr.storage.LocalStore(root), obstore.store.LocalStore(root):
        with pytest.raises(StoreError, match="leads out of the store"):
            convert_hierarchy(store, write=True)
    assert not list(tmp_path.rglob("zarr.json"))
    (root / "theirs").unlink()
    (root / ".zattrs").rename(tmp_path / "blob")
    (root / ".zattrs").symlink_to(tmp_path / "blob")
    convert_hierarchy(root, write=True, remove_v2=True)
    assert (root / "t/zarr.json").stat().st_mode & 0o777 == 0o640
    assert (tmp_path / "blob").exists() and not list(root.rglob(".z*"))


def stores(files):
    buffer = zarr.core.buffer.cpu.Buffer
    bucket, mapper = obstore.store.MemoryStore(), fsspec.get_mapper("memory://converted")
    mapper.clear()
    for key, data in files.items():
        bucket.put(key, data)
        mapper[key] = data
    yield from (bucket, mapper, Keys(dict(files)))
    yield {"version": 1, "refs": {key: data.decode() for key, data in files.items()}}
    yield {key: buffer.from_bytes(data) for key, data in files.items()}
    inside = {f"in/{key}": buffer.from_bytes(data) for key, data in files.items()}
    yield zarr.open_group(zarr.storage.MemoryStore(inside), path="in", mode="r+")


def test_any_store_that_can_be_written():
    files = consolidated(dataset())
    for store in stores(as_bytes(files)):
        convert_hierarchy(store, write=True, remove_v2=True)
        now = read_hierarchy(store)
        assert now.valid and not now.beside and "" in now.consolidated
        assert all(key.endswith("zarr.json") for key in now.files)
        assert list(diff_hierarchies(read_hierarchy(files), now)) == []


def test_a_read_only_store_is_not_written(tmp_path):
    store = zarr.storage.LocalStore(write(tmp_path, dataset()), read_only=True)
    with pytest.raises(StoreError, match="read-only"):
        convert_hierarchy(store, write=True)


def test_two_formats_that_disagree():
    store = converted(dataset())
    found = read_hierarchy(store)
    assert found.valid and not found.warnings
    found = read_hierarchy(store | as_bytes({".zattrs": {"title": "new"}}))
    assert found.valid and codes(found.warnings) == [("zarr.json", "formats_disagree")]
    found = read_hierarchy(store | as_bytes({"t/.zarray": zarray(fill_value=-9999, dtype=">i2")}))
    assert codes(found.problems) == [("t/zarr.json", "formats_disagree")]
    found = read_hierarchy(store | as_bytes({"new/zarr.json": group()}))
    assert found.valid and codes(found.warnings) == [("zarr.json", "half_converted")]


def test_arrays_of_one_layout_keep_their_own_attributes_and_names():
    attributes = [{"n": 1}, {"_ARRAY_DIMENSIONS": ["y", "x"]}, {"n": 2}, {}]
    files = {".zgroup": ZGROUP}
    for path, own in zip("abcd", attributes, strict=True):
        files |= {f"{path}/.zarray": zarray(dtype="<i2", fill_value=7), f"{path}/.zattrs": own}
    store = converted(files)
    documents = [parsed(store, f"{path}/zarr.json") for path in "abcd"]
    assert [d["attributes"] for d in documents] == [{"n": 1}, {"_FillValue": 7}, {"n": 2}, {}]
    assert [d.get("dimension_names") for d in documents] == [None, ["y", "x"], None, None]


def test_arrays_that_are_alike_keep_their_own_shapes():
    shapes = {"a": [20, 30], "b": [0, 7]}
    files = {f"{path}/.zarray": zarray(shape=shape) for path, shape in shapes.items()}
    store = converted(files | {".zgroup": ZGROUP})
    assert {path: parsed(store, f"{path}/zarr.json")["shape"] for path in shapes} == shapes


@pytest.mark.parametrize(
    ("dtype", "fill", "words"),
    [
        ("|S2", "TkE=", ["no longer mask"]),
        ("<M8[s]", 0, ["no longer mask"]),
        ([["a", "<i2"]], "AAA=", ["no longer mask", "zarr-python 3.1"]),
        ([["a", "<i2"]], None, ["zarr-python 3.1"]),
        ("<M8[s]", -(2**63), []),
        ("<U2", "NA", []),
        ("<i2", -9, []),
    ],
)
def test_the_plan_names_a_lost_mask_and_records(dtype, fill, words):
    files = {
        ".zarray": zarray(dtype=dtype, fill_value=fill),
        ".zattrs": {"_ARRAY_DIMENSIONS": ["y", "x"]},
    }
    notes = " ".join(convert_hierarchy(as_bytes(files)).notes)
    assert [word for word in ("no longer mask", "zarr-python 3.1") if word in notes] == words


def test_the_plan_does_not_warn_of_the_stale_copy_that_it_refreshes():
    def files(length):
        return consolidated({".zgroup": ZGROUP, "a/.zarray": zarray(shape=[length, 30])})

    store = converted(files(20)) | as_bytes(files(40))
    del store["a/zarr.json"]
    assert convert_hierarchy(store).opens_in["zarr-python"] == ("opens", "opens")


def test_a_disagreement_shows_a_default_that_is_written_out():
    store = converted({".zarray": zarray()}) | as_bytes(
        {".zarray": zarray(dimension_separator="/")}
    )
    (problem,) = read_hierarchy(store).problems
    with pytest.raises(MetadataValidationError) as error:
        convert_hierarchy(store)
    assert problem.message.endswith('found {"separator": "."}')
    assert [found.message for found in error.value.problems] == [problem.message]


def test_attributes_that_only_a_zmetadata_has_are_not_removed():
    copies = {".zgroup": ZGROUP, "b/.zattrs": {"n": 1}}
    files = {".zgroup": ZGROUP, "b/0": b"x", ".zmetadata": zmetadata(copies)}
    with pytest.raises(MetadataValidationError) as error:
        converted(files, remove_v2=True)
    assert codes(error.value.problems) == [(".zmetadata", "only_copy")]
    assert ".zmetadata" in converted(files)
