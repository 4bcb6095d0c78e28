import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Annotated, NamedTuple

import pytest
from pydantic import BaseModel, ConfigDict, RootModel, TypeAdapter, ValidationError
from typing_extensions import TypeAliasType, TypedDict

import zarr_metadata as zm
from examples.house_rules import ARRAYS
from tests.helpers import LITTLE, array, envelope, ext, found, grid, group, zarray, zmetadata
from zarr_metadata.definition import InContext
from zarr_metadata.policy import Policy
from zarr_metadata.store import read_hierarchy
from zarr_metadata.v3.definition import CORE_CONTEXT


class Attributes(BaseModel):
    model_config = ConfigDict(strict=True)
    units: str
    range: tuple[int, int] | int = 0


UNITS = Policy(attributes=Attributes)


def test_its_problems_come_with_the_specs():
    reading = zm.read_node_metadata_v3(
        array(chunk_grid=grid(9000, 9000), fill_value=None, x=1, attributes={"range": [1, "2"]})
    )
    assert found(UNITS.check(ARRAYS.check(ARRAYS.check(reading)))) == [
        "attributes.range.1 attributes",
        "attributes.units attributes",
        "chunk_grid big_chunks",
        "dimension_names custom",
        "fill_value wrong_type",
        "x unclaimed",
    ]
    assert found(reading) == ["fill_value wrong_type"]


def test_a_reading_has_a_model_only_if_it_passes():
    good, bad = (
        UNITS.check(zm.read_node_metadata_v3(group(attributes=a)))
        for a in ({"units": "K", "range": [0, 1]}, {})
    )
    assert good.metadata is not None and bad.metadata is None
    assert pickle.loads(pickle.dumps((bad, UNITS))) == (bad, UNITS)
    assert found(ARRAYS.check(zm.read_node_metadata_v3(b"{"))) == ["invalid_json"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_narrow_context_is_an_allow_list(step):
    first, second = [InContext(CORE_CONTEXT), Policy(refuse_unclaimed=True)][::step]
    document = array(codecs=[LITTLE, ext("zstd", level=1)])
    for given in document, zm.ZarrV3ArrayMetadata(document, CORE_CONTEXT):
        with pytest.raises(ValidationError, match=r"codecs\.1"):
            TypeAdapter(Annotated[zm.ZarrV3NodeMetadata, first, second]).validate_python(given)
    reading = TypeAdapter(Annotated[zm.ZarrV3NodeMetadataReading, first, second]).validate_python(
        document
    )
    assert found(reading) == ["codecs.1 unclaimed"]


def test_each_consolidated_entry_is_checked():
    assert found(UNITS.check(zm.read_consolidated_metadata_v3(envelope({"a": array()})))) == [
        "metadata.a.attributes.units attributes"
    ]
    reading = zm.read_consolidated_metadata_v2(zmetadata({"a/.zarray": zarray()}))
    assert found(UNITS.check(reading)) == ["metadata.a/.zattrs.units attributes"]


def holding(**entries):
    return group(consolidated_metadata=envelope(entries))


FOREIGN = array(codecs=[LITTLE, "acme.x"])
ENTRY = "consolidated_metadata.metadata"


def test_a_group_is_checked_with_its_entries_at_any_nesting():
    reading = zm.read_node_metadata_v3(holding(a=FOREIGN, g=holding(b=FOREIGN, c=array(shape=1))))
    arrays = Policy(node_type="array", refuse_unclaimed=True)
    assert found(arrays.check(arrays.check(reading))) == [
        f"{ENTRY}.a.codecs.1 unclaimed",
        f"{ENTRY}.g.{ENTRY}.b.codecs.1 unclaimed",
        f"{ENTRY}.g.{ENTRY}.c.shape wrong_type",
    ]
    groups = Policy(node_type="group", refuse_unclaimed=True)
    assert found(groups.check(groups.check(reading))) == [f"{ENTRY}.g.{ENTRY}.c.shape wrong_type"]
    assert found(reading) == []


@pytest.mark.parametrize("more", [{}, {"other": 1}])
def test_a_context_that_does_not_claim_the_envelope_hides_no_entry(more):
    document = group(consolidated_metadata=envelope({"a": FOREIGN}) | more)
    reading = zm.read_node_metadata_v3(document, type(CORE_CONTEXT)())
    assert f"{ENTRY}.a.codecs.1 unclaimed" in found(Policy(refuse_unclaimed=True).check(reading))


def test_a_policy_checks_the_entries_of_a_model():
    adapter = TypeAdapter(Annotated[zm.ZarrV3NodeMetadata, Policy(refuse_unclaimed=True)])
    with pytest.raises(ValidationError, match=rf"{ENTRY}\.a\.codecs\.1"):
        adapter.validate_python(zm.ZarrV3GroupMetadata(holding(a=FOREIGN)))


def test_entries_are_read_once():
    seen = []
    watch = Policy(node_type="array", rules=[seen.append])
    reading = watch.check(watch.check(zm.read_node_metadata_v3(holding(a=array()))))
    assert len(seen) == 2 and seen[0] is seen[1]
    assert reading.metadata.consolidated().nodes["a"] is seen[0].metadata


Node = zm.ZarrV3NodeMetadata
CLAIMED = Policy(refuse_unclaimed=True)
ZSTD = array(codecs=[LITTLE, ext("zstd", level=1)])


class Keyed(TypedDict):
    type: Node


class Named(NamedTuple):
    node: Node


class Envelope(BaseModel):
    node: Node


@dataclass
class Record:
    node: Node


class Tree(BaseModel):
    node: Node
    children: list["Tree"] = []


class Branch(TypedDict):
    node: Node
    children: list["Branch"]


Alias = TypeAliasType("Alias", Node)
Aliases = TypeAliasType("Aliases", list[Alias])


@pytest.mark.parametrize(
    ("annotation", "wrap"),
    [
        (tuple[int, Node], lambda node: [1, node]),
        (tuple[Node, ...], lambda node: [node]),
        (dict[str, Node], lambda node: {"a": node}),
        (Sequence[Node], lambda node: [node]),
        (frozenset[Node], lambda node: [node]),
        (Keyed, lambda node: {"type": node}),
        (Named, lambda node: [node]),
        (Alias, lambda node: node),
        (Aliases, lambda node: [node]),
    ],
)
def test_an_annotation_reaches_every_node_and_changes_no_other_use(annotation, wrap):
    strict = Annotated[Node | annotation, InContext(CORE_CONTEXT), CLAIMED]
    adapter = TypeAdapter(tuple[annotation, strict, annotation])
    assert adapter.validate_python([wrap(ZSTD), wrap(array()), wrap(FOREIGN)])
    assert adapter.json_schema()
    for document in ZSTD, FOREIGN:
        with pytest.raises(ValidationError, match="unclaimed"):
            adapter.validate_python([wrap(array()), wrap(document), wrap(array())])


@pytest.mark.parametrize("extra", [CLAIMED, InContext(CORE_CONTEXT)])
@pytest.mark.parametrize(
    "holder", [Envelope, list[Envelope], Record, Tree, Branch, RootModel[Node]]
)
def test_an_annotation_that_could_not_be_enforced_is_refused(holder, extra):
    with pytest.raises(TypeError, match="annotate the Zarr field itself"):
        TypeAdapter(Annotated[Node | holder, extra])


def test_an_annotation_on_a_model_within_itself_is_refused():
    with pytest.raises(TypeError, match="recursive"):

        class Chain(BaseModel):
            node: Node
            next: "Annotated[Node | Chain, CLAIMED]"


def test_a_class_that_needs_no_change_may_be_annotated():
    class Checked(BaseModel):
        node: Annotated[Node, CLAIMED]

    adapter = TypeAdapter(Annotated[Node | Checked | Attributes, CLAIMED])
    for value in FOREIGN, {"node": FOREIGN}:
        with pytest.raises(ValidationError, match="unclaimed"):
            adapter.validate_python(value)


@pytest.mark.parametrize(
    "context",
    [
        CLAIMED,
        [CORE_CONTEXT, CLAIMED],
        {"user": 1, "policy": CLAIMED},
        {"zarr": {"policies": (CLAIMED,)}},
        SimpleNamespace(policy=CLAIMED),
    ],
)
def test_a_policy_in_the_validation_context_is_enforced(context):
    assert Envelope.model_validate({"node": array()}, context=context)
    with pytest.raises(ValidationError, match=r"node\.codecs\.1"):
        Envelope.model_validate({"node": FOREIGN}, context=context)


def test_a_policy_of_conventions_holds_where_the_read_left_them_out():
    well = {"ome": {"version": "0.5", "well": {"images": [{"path": "0"}]}}}
    store, policy = {"zarr.json": group(attributes=well)}, Policy(conventions=True)
    found = read_hierarchy(store, conventions=False, policy=policy)
    assert [problem.code for problem in found.problems] == ["missing_node"]
    store = {"zarr.json": group(attributes={"ome": {"version": "0.5", "well": {}}})}
    assert not policy.check(read_hierarchy(store, conventions=False)).valid


def test_conventions_past_a_depth_and_after_a_read():
    bad = group(attributes={"ome": {"version": "0.5", "well": {}}})
    store = {"zarr.json": group(consolidated_metadata=envelope({"a": bad})), "a/zarr.json": bad}
    (problem,) = read_hierarchy(store, depth=0).problems
    assert problem.loc[:4] == ("zarr.json", "consolidated_metadata", "metadata", "a")
    well = {"ome": {"version": "0.5", "well": {"images": [{"path": "0"}]}}}
    read = read_hierarchy({"zarr.json": group(attributes=well)})
    assert Policy(conventions=True).check(read).report() == read.report()
