"""Small inputs that would take all memory, or for ever."""

import gzip
import multiprocessing
import struct
import tracemalloc
import zipfile

import pytest

from tests.helpers import LITTLE, array, encoded, envelope, found, group, write
from zarr_metadata import limits
from zarr_metadata.store import StoreError, read_hierarchy
from zarr_metadata.store.sources import OVERSIZED, opened
from zarr_metadata.store.sources.web import Web

MIB = 2**20


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for key, data in files.items():
            archive.writestr(key, data)
    return path


@pytest.fixture
def peak():
    """The most memory that was in use since the last call."""

    def since():
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.reset_peak()
        return most

    tracemalloc.start()
    yield since
    tracemalloc.stop()


def test_a_very_deep_key_is_indexed_one_level_past_the_limit(tmp_path, peak):
    files = {"zarr.json": encoded(group()), "a/" * 32_000 + "zarr.json": encoded(group())}
    for store in files, zipped(tmp_path / "s.zip", files):
        with opened(store, False, None) as source:
            assert list(source.folders("/".join("a" * limits.STORE_DEPTH))) == ["a"]
            assert not source.folders("/".join("a" * (limits.STORE_DEPTH + 1)))
    assert peak() < 8 * MIB


def test_a_zip_inflates_only_so_far(tmp_path):
    padded = encoded(group()) + b" " * (10 * MIB)
    path = zipped(tmp_path / "s.zip", {f"{p}zarr.json": padded for p in ("", "a/", "b/", "c/")})
    assert found(read_hierarchy(path)) == ["c/zarr.json too_large"]
    with opened(path, False, None) as source:
        assert all(source.get("zarr.json") == padded for _ in range(5))


def test_an_ordinary_zip_pays_for_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "INFLATED_BYTES", 0)
    arrays = {f"a{i}": array() for i in range(200)}
    files = {f"{name}/zarr.json": encoded(node, indent=2) for name, node in arrays.items()}
    files["zarr.json"] = encoded(group(consolidated_metadata=envelope(arrays)), indent=2)
    assert read_hierarchy(zipped(tmp_path / "s.zip", files)).valid


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_that_lies_about_a_size(tmp_path, method, peak):
    honest = zipped(tmp_path / "honest.zip", {"zarr.json": encoded(group())}, method)
    assert read_hierarchy(honest).valid
    path = tmp_path / "s.zip"
    with zipfile.ZipFile(path, "w", method) as archive, archive.open("zarr.json", "w") as file:
        for _ in range(130 if method == zipfile.ZIP_BZIP2 else 70):
            file.write(b" " * MIB)
    del file  # and its compressor's memory
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 100)
    path.write_bytes(data)
    peak()
    with pytest.raises(StoreError, match="CRC"):
        read_hierarchy(path)
    assert peak() < (130 if method == zipfile.ZIP_BZIP2 else 20) * MIB


def test_gzip_responses_inflate_only_so_far(serve, peak):
    bomb = gzip.compress(b" " * MIB) * 300
    url, _ = serve(lambda request: (200, bomb, {"Content-Encoding": "gzip"}))
    assert found(read_hierarchy(url)) == ["zarr.json too_large"]
    assert peak() < 2 * limits.INFLATED_BYTES


@pytest.mark.parametrize(
    "attributes", [{"n": [0] * 3000}, {}], ids=["values", "unclaimed declarations"]
)
def test_gzip_responses_hold_only_as_many_values_as_a_zip(serve, tmp_path, monkeypatch, attributes):
    monkeypatch.setattr(limits, "JSON_VALUES", 10_000)
    node = array(attributes=attributes, codecs=[LITTLE, *["x"] * (0 if attributes else 200)])
    entries = dict.fromkeys("abc", array())
    files = {"zarr.json": encoded(group(consolidated_metadata=envelope(entries)))}
    files |= {f"{name}/zarr.json": encoded(node) for name in entries}

    def is_refused(store):
        return "too_large" in {problem.code for problem in read_hierarchy(store).problems}

    def served(encode, headers):
        def answer(request):
            data = files.get(request.path[1:])
            return (200, encode(data), headers) if data else (404, b"", {})

        return serve(answer)[0]

    monkeypatch.setattr(Web, "workers", 1)
    assert is_refused(zipped(tmp_path / "s.zip", files))
    assert is_refused(served(gzip.compress, {"Content-Encoding": "gzip"}))
    assert not is_refused(served(bytes, {}))


def test_a_response_of_unknown_length_is_cut_at_the_limit(serve, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 10)
    url, _ = serve(lambda request: b"HTTP/1.1 200 OK\r\n\r\n" + request.path.encode())
    with opened(url, False, None) as source:
        assert (source.get("a" * 9), source.get("a" * 10)) == (b"/aaaaaaaaa", OVERSIZED)


def nodes_of(url, options):
    return list(read_hierarchy(url, storage_options=options).nodes)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_reads_after_its_parent_did(tmp_path, http, s3):
    write(tmp_path, {"b/zarr.json": group(), "b/a/zarr.json": array()})
    reads = [(f"{http}/b", None), ("s3://b", s3)]
    expected = [nodes_of(*read) for read in reads]
    assert expected == [[""], ["", "a"]]

    def child():
        assert [nodes_of(*read) for read in reads] == expected
        with pytest.raises(StoreError, match="403"):
            nodes_of("s3://b", s3 | {"secret_access_key": "wrong"})
        keys = {"access_key_id": "key", "secret_access_key": "secret", "expires_at": None}
        with pytest.raises(StoreError, match="spawn"):
            nodes_of("s3://b", s3 | {"credential_provider": lambda: keys})

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(120)
    process.kill()
    assert process.exitcode == 0
