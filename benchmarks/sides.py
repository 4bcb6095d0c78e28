"""What each side does with one document. The peer has our import name, so it has its own process."""

import asyncio
import io
import json
from functools import partial
from pathlib import Path
from typing import Annotated

from bucket import remote_serial, remote_walk


def through_app(app, content_type=b"application/json"):
    """Call a FastAPI route in process, with no client or socket in the way."""
    loop = asyncio.new_event_loop()
    headers = [(b"content-type", content_type)]
    scope = {"type": "http", "method": "POST", "path": "/", "headers": headers, "query_string": b""}

    def call(data):
        async def receive():
            return {"type": "http.request", "body": data}

        async def send(message):
            assert message.get("status", 200) == 200

        loop.run_until_complete(app(dict(scope), receive, send))

    return call


def route(node_type):
    from fastapi import Body, FastAPI

    app = FastAPI()

    @app.post("/")
    async def echo(node: Annotated[node_type, Body()]) -> node_type:
        return node

    return through_app(app)


def zip_route():
    from fastapi import Depends, FastAPI

    from zarr_metadata.fastapi import json_body
    from zarr_metadata.problems import Report
    from zarr_metadata.store import Hierarchy

    app = FastAPI()

    @app.post("/")
    def check(store: Annotated[Hierarchy, Depends(json_body(Hierarchy))]) -> Report:
        assert store.valid
        return store.report()

    return through_app(app, b"application/zip")


def bytes_of(path):
    return Path(path).read_bytes()


def touch(model):
    """Look at every view, so that nothing lazy is left undone."""
    declarations = [model.data_type, model.chunk_grid, model.chunk_key_encoding, *model.codecs]
    settings = [dict(declaration.configuration) for declaration in declarations]
    return model.shape, model.fill_value, model.dimension_names, dict(model.attributes), settings


def library(work, load, node_type, read_consolidated):
    """The work of this library or of the peer, whose readers take only parsed JSON."""
    from pydantic import TypeAdapter

    from zarr_metadata import model

    def read(data):
        metadata = model.read_array_metadata_v3(load(data)).metadata
        assert metadata is not None
        return metadata

    def read_v2(data):
        assert model.read_array_metadata_v2(load(data)).metadata is not None

    def messages(data):
        assert [problem.message for problem in model.read_array_metadata_v3(load(data)).problems]

    works = {
        "read": (None, read),
        "dict": (json.loads, model.ZarrV3ArrayMetadata.from_json),
        "v2": (None, read_v2),
        "messages": (None, messages),
        "consolidated": (None, read_consolidated),
        "touch": (None, lambda data: touch(read(data))),
        "hash": (None, lambda data: hash(read(data))),
        "update": (read, lambda metadata: metadata.update(attributes={"a": 1})),
        "write": (read, lambda metadata: metadata.to_key_value()),
    }
    if work == "route":
        return None, route(node_type())
    if work == "pydantic":
        return None, TypeAdapter(node_type()).validate_json
    return works[work]


def arguments_to_create(data):
    document = json.loads(data)
    chunks = tuple(document["chunk_grid"]["configuration"]["chunk_shape"])
    same = {name: document[name] for name in ("attributes", "dimension_names")}
    return {
        "shape": tuple(document["shape"]),
        "dtype": document["data_type"],
        "chunks": chunks,
    } | same


def walk(location):
    from zarr_metadata.store import read_hierarchy

    hierarchy = read_hierarchy(location)
    assert hierarchy.valid and not hierarchy.unchecked


def ours(work):
    import zarr_metadata as zm

    def consolidated(data):
        assert zm.read_group_metadata_v3(data).metadata.consolidated() is not None

    cache = zm.read_node_metadata_v3(b"").context.cache

    def uncached(data):
        cache.entries.clear()
        assert zm.read_array_metadata_v3(data).metadata is not None

    def any_document(data, policy=None):
        assert zm.read_metadata(data, policy=policy).metadata is not None

    def report(data):
        assert zm.read_metadata(data).report().problems

    def with_an_edit(data):
        model = zm.read_array_metadata_v3(data).metadata
        return model, model.update(shape=[n + 1 for n in model.shape], attributes={"a": 1})

    def create(arguments):
        zm.ZarrV3ArrayMetadata.create(**arguments)

    special = {
        "uncached": (None, uncached),
        "any": (None, any_document),
        "report": (None, report),
        "create": (arguments_to_create, create),
        "to_v3": (lambda data: zm.read_array_metadata_v2(data).metadata, lambda v2: v2.to_v3()),
        "differences": (with_an_edit, lambda pair: pair[0].diff(pair[1])),
        "walk": (None, walk),
        "ome": (None, walk),
        "remote": (None, remote_walk),
    }
    if work == "zip":
        return bytes_of, zip_route()
    if work == "conventions":
        from zarr_metadata.policy import Policy

        return None, partial(any_document, policy=Policy(conventions=True))
    if work == "opens_in":
        from zarr_metadata.portability import opens_in

        return zm.read_array_metadata_v3, opens_in
    if work in special:
        return special[work]
    return library(work, lambda data: data, lambda: zm.ZarrV3ArrayMetadata, consolidated)


def our_read(work):
    if work == "zip":
        return bytes_of, lambda data: walk(io.BytesIO(data))
    return ours({"to_v3": "v2", "conventions": "any"}.get(work, "read"))


def peer(work):
    from zarr_metadata import model

    def node_type():
        from zarr_metadata.pydantic import ZarrV3ArrayMetadataField

        return ZarrV3ArrayMetadataField

    def consolidated(data):
        member = json.loads(data)["consolidated_metadata"]
        assert model.read_consolidated_metadata_v3(member).metadata is not None

    nearest = {"uncached": "read", "any": "read", "report": "messages"}.get(work, work)
    return library(nearest, json.loads, node_type, consolidated)


def zarrs(work):
    import zarrista

    def in_a_store(data):
        """Not timed. Opening from a store is its fastest route: `from_metadata` converts a dict."""
        store = zarrista.store.MemoryStore()
        zarrista.Array.from_metadata(json.loads(data), store).store_metadata()
        return store

    return in_a_store, zarrista.Array.open


def zarr_python(work):
    import zarr
    from zarr.core.group import GroupMetadata

    if work == "create":
        return arguments_to_create, lambda arguments: zarr.create_array({}, **arguments)
    if work == "walk":
        return None, lambda path: zarr.open_group(path, mode="r").members(max_depth=None)
    return None, lambda data: GroupMetadata.from_dict(json.loads(data))


def yaozarrs(work):
    from yaozarrs import validate_zarr_store

    return None, validate_zarr_store


def parser(work):
    import pydantic_core

    return None, pydantic_core.from_json


def serial(work):
    return None, remote_serial
