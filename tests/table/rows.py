"""The kinds of row, and how each is checked."""

from typing import Any, NamedTuple

from tests.helpers import found
from zarr_metadata import read_array_metadata_v2, read_node_metadata_v3
from zarr_metadata.v3.definition import ZARR_PYTHON_CONTEXT

HUGE = 2**70


def read(document):
    if document["zarr_format"] == 2:
        return read_array_metadata_v2(document)
    return read_node_metadata_v3(document, ZARR_PYTHON_CONTEXT)


class Verdict(NamedTuple):
    document: dict
    expected: list[str]

    def actual(self):
        return found(read(self.document))


class Equality(NamedTuple):
    documents: tuple[dict, dict]
    expected: bool

    def actual(self):
        a, b = (read(document).metadata for document in self.documents)
        return "refused" if a is None or b is None else a == b


class Fact(NamedTuple):
    """An attribute of a valid document's model."""

    document: dict
    name: str
    expected: Any

    def actual(self):
        return getattr(read(self.document).metadata, self.name)


def valid(*documents):
    return [Verdict(document, []) for document in documents]


def refused(problems, *documents):
    """`problems` are those of each document, with ", " between them."""
    return [Verdict(document, sorted(problems.split(", "))) for document in documents]


def rule(make, good, bad, problems):
    """`make` gives a valid document for each good value, and these problems for each bad one."""
    return valid(*map(make, good)) + refused(problems, *map(make, bad))


def bound(make, lowest, highest, place, code="out_of_range"):
    """A range of integers, with the value on each side of each end. None is no end."""
    good = [-HUGE if lowest is None else lowest, HUGE if highest is None else highest]
    bad = [end + step for end, step in [(lowest, -1), (highest, 1)] if end is not None]
    return rule(make, good, bad, f"{place} {code}")


def equal(make, *values):
    return [Equality((make(values[0]), make(value)), True) for value in values[1:]]


def different(make, *values):
    return [Equality((make(values[0]), make(value)), False) for value in values[1:]]
