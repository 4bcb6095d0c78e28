"""Other libraries' stores, and a user's own."""

import asyncio
import subprocess
import sys

import obstore.store
import pytest
import zarr
from zarr.storage import FsspecStore, LocalStore, MemoryStore, ObjectStore, WrapperStore, ZipStore

from tests.helpers import ROOT, ZGROUP, encoded, group, write
from zarr_metadata.store.sources import Source, StoreError, opened

V3_KEYS = ["g/a/zarr.json", "g/zarr.json", "zarr.json"]


def filled(store, zarr_format=3):
    root = zarr.create_group(store, zarr_format=zarr_format)
    root.create_array("g/a", shape=(4,), chunks=(1,), dtype="i4")[:] = 1
    return root


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_each_store_gives_the_directorys_files(tmp_path, node_files, zarr_format):
    filled(tmp_path, zarr_format)
    write(tmp_path, {"README": b"text", "g/README": b"text"})
    expected = node_files(tmp_path)
    assert len(expected) == 3
    memory = filled(MemoryStore(), zarr_format)
    local = obstore.store.LocalStore(tmp_path)
    fsspec = FsspecStore.from_url(tmp_path.as_uri())
    for location in LocalStore(tmp_path), fsspec, memory, memory.store, local, ObjectStore(local):
        assert node_files(location) == expected


def test_a_group_or_an_array_is_the_root(tmp_path, node_files):
    for store in MemoryStore(), ObjectStore(obstore.store.MemoryStore()):
        root = filled(store)
        assert sorted(node_files(root["g"])) == ["a/zarr.json", "zarr.json"]
        assert node_files(root["g/a"]) == {"zarr.json": node_files(root)["g/a/zarr.json"]}
        assert node_files(root["g"].store_path) == node_files(root["g"])


def test_no_chunk_is_listed_or_read(node_files):
    asked = []

    class Watched(WrapperStore):
        async def get(self, key, prototype, byte_range=None):
            asked.append(key)
            return await super().get(key, prototype, byte_range)

        def list_dir(self, prefix):
            asked.append(f"{prefix}/")
            return super().list_dir(prefix)

        list = list_prefix = None

    assert sorted(node_files(Watched(filled(MemoryStore()).store))) == V3_KEYS
    assert [key for key in asked if not key.endswith((".zarray", ".zgroup"))] == [
        *("zarr.json", "/", "g/zarr.json", "g/", "g/a/zarr.json")
    ]


def test_inside_a_running_event_loop(node_files):
    stores = filled(MemoryStore()), filled(ObjectStore(obstore.store.MemoryStore()))

    async def main():
        return [sorted(node_files(store)) for store in stores]

    assert asyncio.run(main()) == [V3_KEYS, V3_KEYS]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_zip_store_is_never_opened_again_for_writing(tmp_path, node_files):
    root = filled(store := ZipStore(tmp_path / "s.zip", mode="w"))
    inner = root["g"]
    assert sorted(node_files(store)) == V3_KEYS
    store.close()
    before = (tmp_path / "s.zip").read_bytes()
    assert sorted(node_files(store)) == sorted(node_files(WrapperStore(store))) == V3_KEYS
    assert sorted(node_files(inner)) == ["a/zarr.json", "zarr.json"]
    assert (tmp_path / "s.zip").read_bytes() == before


def test_a_store_is_taken_by_its_protocol_without_importing_anything_for_it():
    script = """if True:
        import asyncio, sys
        from zarr_metadata.store.sources import opened

        class Store:
            async def get(self, key, prototype, byte_range=None):
                return prototype.buffer.from_bytes(key.encode())
            async def list_dir(self, prefix):
                yield "a"

        async def main():
            with opened(Store()) as source:
                print(source.get("a/zarr.json"), source.folders(""))

        asyncio.run(main())
        print({"zarr", "obstore", "urllib3"} & sys.modules.keys())
    """
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert output == "b'a/zarr.json' ['a']\nset()\n"


def test_obstore_over_plain_http_does_not_list(tmp_path, http):
    write(tmp_path, {"zarr.json": encoded(group())})
    with opened(obstore.store.HTTPStore(http, client_options={"allow_http": True})) as source:
        assert (source.get("zarr.json"), source.can_list) == (encoded(group()), False)


def test_icechunk(tmp_path, node_files):
    icechunk = pytest.importorskip("icechunk")
    repository = icechunk.Repository.create(icechunk.local_filesystem_storage(str(tmp_path)))
    session = repository.writable_session("main")
    assert node_files(session.store) == {}
    filled(session.store)
    assert sorted(node_files(session.store)) == V3_KEYS
    session.commit("Add an array")
    with opened(repository.readonly_session("main")) as source:
        assert sorted(node_files(source)) == V3_KEYS and source.get("zmetadata") is None
    for location in tmp_path, repository, LocalStore(tmp_path):
        with pytest.raises(StoreError, match="Icechunk repository"):
            node_files(location)


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"refs/branch.main/ref.json": {"snapshot": "A"}}, "Icechunk"),
        ({"repo": "ICE🧊CHUNK".encode()}, "Icechunk"),
        ({".zmetadata": {"metadata": {".zgroup": ZGROUP}, "record_size": 10}}, "Parquet"),
    ],
)
def test_what_we_cannot_read_is_named(tmp_path, http, node_files, files, name):
    write(tmp_path, files)
    for location in tmp_path, http:
        with pytest.raises(StoreError, match=name):
            node_files(location)
    assert list(node_files(write(tmp_path, {".zgroup": ZGROUP}))) == [".zgroup"]


class Mine:
    def get(self, key):
        if key == "broken":
            raise KeyError("https://me:hunter2@host/?sig=hunter2")
        return {"zarr.json": b"{}", "a/zarr.json": bytearray(b"{}"), "text": "{}"}.get(key)

    def folders(self, path):
        yield from () if path else ("a/", "..", "")


def test_a_users_source(node_files):
    assert isinstance(Mine(), Source)
    with opened(Mine()) as source:
        assert node_files(source) == {"zarr.json": b"{}", "a/zarr.json": b"{}"}
        assert [notice.key for notice in source.notices()] == ["", ".."]
        assert (source.workers, source.can_list) == (1, True)
        with pytest.raises(StoreError, match=r"^cannot read broken: 'https://host/$"):
            source.get("broken")
        with pytest.raises(StoreError, match="expected bytes or None, found str"):
            source.get("text")


def test_anything_else_is_a_type_error(node_files):
    with pytest.raises(TypeError, match="found int"):
        node_files(3)
