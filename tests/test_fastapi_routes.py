"""A route enforces what its annotations say, or fails loudly."""

import asyncio
from typing import Annotated, Any, Optional

import pytest
from fastapi import APIRouter, BackgroundTasks, Body, Depends, FastAPI, Response
from fastapi.responses import PlainTextResponse
from fastapi.testclient import TestClient
from pydantic import AfterValidator, PlainValidator, RootModel, SkipValidation
from typing_extensions import TypeAliasType

import zarr_metadata as zm
from tests.helpers import LITTLE, NAN, array, encoded, envelope, ext, group
from tests.test_fastapi import locs, post
from zarr_metadata.definition import InContext
from zarr_metadata.fastapi import install, json_body, uploaded_file
from zarr_metadata.policy import Policy
from zarr_metadata.v3.definition import CORE_AND_EXTENSIONS_CONTEXT, CORE_CONTEXT

Node = zm.ZarrV3NodeMetadata
CLAIMED = Policy(refuse_unclaimed=True)
Strict = Annotated[Node, InContext(CORE_CONTEXT), CLAIMED]
Alias = TypeAliasType("Alias", Strict)
ZSTD = array(codecs=[LITTLE, ext("zstd", level=1)])
ODD = group(attributes={"_sample": {"_sa_instance_state": NAN}})


class Root(RootModel[Strict]):
    pass


def endpoint(annotation, default=None):
    """An endpoint or a dependency with one parameter."""

    def take(node):
        return node

    take.__annotations__ = {"node": annotation}
    take.__defaults__ = None if default is None else (default,)
    return take


def app_of(take, *, installed=True):
    app = FastAPI()
    if installed:
        install(app)
    app.post("/")(take)
    return app


def below(take):
    return endpoint(Any, Depends(take))


DROPPED_BY_FASTAPI = [
    endpoint(Strict, Body(...)),
    endpoint("Strict", Body(...)),
    endpoint(Alias, Body(...)),
    endpoint(Annotated[Alias, Policy()], Body(...)),
    endpoint(Annotated[Node, InContext(CORE_CONTEXT)], Body(embed=True)),
    endpoint(Annotated[list[Node], CLAIMED], Body(...)),
    endpoint(Strict, Depends(endpoint(Node))),
    endpoint(list[Alias], Depends(list)),
]
NOT_GIVEN_TO_OURS = [
    take
    for reader in (json_body, uploaded_file)
    for take in (
        endpoint(Annotated[Strict, Depends(reader())]),
        endpoint(Strict, Depends(reader())),
        endpoint("Strict", Depends(reader())),
        endpoint("Unknown", Depends(reader())),
        endpoint(Alias | None, Depends(reader())),
        endpoint(Root, Depends(reader())),
        endpoint(zm.ZarrV3ArrayMetadata, Depends(reader())),
        endpoint(Annotated[Node, AfterValidator(print)], Depends(reader())),
        endpoint(list[Strict], Depends(reader(list[Node]))),
        endpoint(
            Strict, Depends(reader(Annotated[Strict, InContext(CORE_AND_EXTENSIONS_CONTEXT)]))
        ),
        endpoint(Strict, Depends(endpoint(Node, Depends(reader())))),
    )
]


@pytest.mark.parametrize("take", DROPPED_BY_FASTAPI + NOT_GIVEN_TO_OURS)
def test_install_refuses_what_would_go_unchecked(take):
    for app in app_of(take), app_of(below(take)):
        with pytest.raises(TypeError, match="parameter 'node'"):
            post(app, "/", ZSTD)


@pytest.mark.parametrize("take", NOT_GIVEN_TO_OURS)
def test_our_dependencies_refuse_it_without_install(take):
    for app in app_of(take, installed=False), app_of(below(take), installed=False):
        for _ in range(2):
            with pytest.raises(TypeError, match="parameter 'node'"):
                post(app, "/", ZSTD)


PLAIN = PlainValidator(zm.ZarrV3ArrayMetadata.from_json)


class PlainRoot(RootModel):
    root: Annotated[Strict, PLAIN]


@pytest.mark.parametrize(
    "replaced",
    [
        Annotated[Strict, PLAIN],
        Annotated[Node, InContext(CORE_CONTEXT), AfterValidator(lambda node: node), PLAIN],
        Annotated[Alias, SkipValidation],
        SkipValidation[list[Strict]],
        list[Strict] | Annotated[Strict, PLAIN],
        TypeAliasType("PlainAlias", Annotated[Strict, PLAIN]),
        PlainRoot,
    ],
)
def test_a_rule_that_a_later_validator_replaces_is_refused(replaced):
    for reader in json_body, uploaded_file:
        with pytest.raises(TypeError, match="PlainValidator"):
            reader(replaced)
    with pytest.raises(TypeError, match=r"parameter 'node'.*PlainValidator"):
        post(app_of(endpoint(Annotated[replaced, Body()])), "/", ZSTD)


def test_a_plain_validator_that_replaces_no_rule_is_left_alone():
    class Own(RootModel):
        root: tuple[Strict, Annotated[int, PlainValidator(int)], "Own | None"]

    app = app_of(endpoint(Own, Depends(json_body(Own))))
    assert post(app, "/", [array(), "1", None]).json() == [array(), 1, None]


@pytest.mark.parametrize("installed", ["before", "after", "running", "never"])
@pytest.mark.parametrize("place", ["app", "router", "inclusion", "mount"])
def test_wherever_and_whenever_the_route_is_added(place, installed):
    take = NOT_GIVEN_TO_OURS[0] if installed == "never" else DROPPED_BY_FASTAPI[0]
    app, outer, inner = FastAPI(), APIRouter(), APIRouter()
    if installed in ("before", "running"):
        install(app)
    if installed == "running":
        assert post(app, "/a/b", ZSTD).status_code == 404
    if place == "app":
        app.post("/a/b")(take)
    elif place == "mount":
        app.mount("/a", mounted := FastAPI())
        mounted.post("/b")(take)
    else:
        inner.post("/b")(take if place == "router" else lambda: None)
        outer.include_router(inner, dependencies=[Depends(take)] if place == "inclusion" else [])
        app.include_router(outer, prefix="/a")
    if installed == "after":
        install(app)
    with pytest.raises(TypeError, match="parameter 'node'"):
        post(app, "/a/b", ZSTD)


def test_the_server_is_told_not_to_start():
    sent = []

    async def receive():
        return {"type": "lifespan.startup"}

    async def send(message):
        sent.append(message["type"])

    with pytest.raises(TypeError, match="Body"):
        asyncio.run(app_of(DROPPED_BY_FASTAPI[0])({"type": "lifespan"}, receive, send))
    assert sent == ["lifespan.startup.failed"]


@pytest.mark.parametrize(
    "take",
    [
        endpoint(Strict),
        endpoint(Alias),
        endpoint(Annotated[Strict, Body()]),
        endpoint(Annotated[Alias, Body()]),
        endpoint(Strict | None, Body(None)),
        endpoint("Annotated[Strict, Policy(rules=[lambda node: ()]), Body()]"),
        endpoint(Annotated[Strict, Depends(json_body(Strict))]),
        endpoint(Optional["Strict"], Depends(json_body(Alias))),
        endpoint(Node, Depends(json_body(Strict))),
        endpoint(
            Strict, Depends(json_body(Annotated[zm.ZarrV3ArrayMetadata, *Strict.__metadata__]))
        ),
        endpoint(Strict, Depends(endpoint(Strict))),
        endpoint(Strict, Depends(endpoint(Any, Depends(json_body(Strict))))),
        endpoint(Root, Depends(json_body(Root))),
    ],
)
def test_what_is_enforced_is_left_alone(take):
    with TestClient(app_of(take)) as client:
        assert client.post("/", json=array()).json() == array()
        assert locs(client.post("/", json=ZSTD)) == [["body", "codecs", 1]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("default", [None, Body(...), Depends(json_body(Root))])
def test_plain_fastapi_cannot_drop_a_root_model(default):
    take = endpoint(Root, default)
    take.__annotations__["return"] = Root
    app = app_of(take, installed=False)
    assert encoded(post(app, "/", ODD).json()) == encoded(ODD)
    assert locs(post(app, "/", ZSTD)) == [["body", "codecs", 1]]
    assert locs(post(app, "/", group(consolidated_metadata=envelope({"a": ZSTD})))) == [
        ["body", "consolidated_metadata", "metadata", "a", "codecs", 1]
    ]
    schemas = app.openapi()["components"]["schemas"]
    assert set(schemas["Root"]["discriminator"]["mapping"]) == {"array", "group"}
    assert not [name for name in schemas if "-" in name]


@pytest.mark.parametrize(
    "content_type",
    [
        None,
        "text/plain",
        "text/plain; application/json",
        "text/json",
        "application/jsonp",
        "application/x-www-form-urlencoded",
        "multipart/form-data; boundary=b",
        "application/json",
        "Application/JSON; charset=utf-8",
        "application/ld+json",
    ],
)
@pytest.mark.parametrize("strict", [True, False])
def test_json_body_takes_the_content_types_that_fastapi_takes(content_type, strict):
    app, router = FastAPI(strict_content_type=strict), APIRouter()
    router.post("/ours")(endpoint(Node, Depends(json_body())))
    router.post("/theirs")(endpoint(Node))
    app.include_router(router)
    headers = {"content-type": content_type} if content_type else {}
    ours, theirs = (post(app, path, group(), headers) for path in ("/ours", "/theirs"))
    assert ours.status_code == theirs.status_code
    assert ours.status_code == 200 or locs(ours) == [["body"]]


@pytest.mark.parametrize(
    "body",
    [
        b"garbage",
        b"--b\r\nno colon\r\n\r\n{}\r\n--b--",
        b"--b\r\nContent-Disposition: form-data\r\n\r\n{}\r\n--b--",
        b'--b\r\nContent-Disposition: form-data; name="\xff"\r\n\r\n{}\r\n--b--',
        b"--b\r\n",
    ],
)
@pytest.mark.parametrize("options", ["", "; boundary=b", "; boundary=b; charset=undefined"])
def test_malformed_multipart_is_the_clients_fault(body, options):
    app = app_of(endpoint(Node, Depends(uploaded_file())))
    response = post(app, "/", body, {"content-type": "multipart/form-data" + options})
    assert response.status_code in (400, 422)


@pytest.mark.parametrize("included", [False, True])
def test_a_route_with_no_return_type_keeps_every_key_and_nan(included):
    app = FastAPI()
    router = APIRouter() if included else app

    @router.post("/before", status_code=201)
    def before(node: Node):
        return node

    install(app)

    @router.post("/after")
    async def after(node: Node):
        return {"all": [node, node.to_json(), Root(node.to_json())], "part": node.attributes}

    if included:
        app.include_router(router)
        install(app)  # a second time changes nothing
    response = post(app, "/before", ODD)
    assert (response.status_code, encoded(response.json())) == (201, encoded(ODD))
    whole = {"all": [ODD] * 3, "part": ODD["attributes"]}
    assert encoded(post(app, "/after", ODD).json()) == encoded(whole)


def test_other_routes_answer_as_they_do_without_install():
    class Row:
        def __init__(self):
            self._sa_instance_state, self.name = object(), "a"

    def answers(installed):
        app, done = app_of(lambda: [Row(), vars(Row()), {1: {2}}], installed=installed), []

        def tag(response: Response):
            response.headers["x-tag"] = "1"

        @app.post("/own", dependencies=[Depends(tag)])
        def own(response: Response, tasks: BackgroundTasks):
            response.status_code = 202
            tasks.add_task(done.append, 1)

        @app.post("/stream")
        async def stream():
            yield 1

        app.post("/tagged", dependencies=[Depends(tag)])(lambda: 1)
        app.post("/empty", status_code=204)(lambda: None)
        app.post("/text", response_class=PlainTextResponse)(lambda: "a")
        app.post("/raw")(lambda: Response("a"))
        paths = "/", "/own", "/stream", "/tagged", "/empty", "/text", "/raw"
        responses = [TestClient(app).post(path) for path in paths]
        return [(r.status_code, r.content, dict(r.headers)) for r in responses], done, app.openapi()

    assert answers(installed=True) == answers(installed=False)
