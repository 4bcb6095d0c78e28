"""A reading, a model or a hierarchy as one thing to judge: nodes, and where their problems go."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import Any

import msgspec

from zarr_metadata.hierarchy.adding import place_of
from zarr_metadata.hierarchy.places import place_in_document
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.model.paths import ZMETADATA
from zarr_metadata.model.read import consolidated_in, read_tree
from zarr_metadata.model.reading import Reading
from zarr_metadata.model.record import Recorded
from zarr_metadata.model.texts import has_bom
from zarr_metadata.problems import Loc, ValidationProblem, under
from zarr_metadata.v3 import envelope

_ENCODER = msgspec.json.Encoder(enc_hook=lambda huge_number: None)


@dataclass(frozen=True)
class Subject:
    """What is judged.

    Attributes:
        nodes: Each node's reading by its path. A lone node has the empty path.
        place: Takes a node's path and a place in its document, to the location that a user sees.
        problems: Those of the whole, as they were reported.
        with_bom: The location of each file but `.zmetadata` that begins with a byte order mark.
        hierarchy: The hierarchy, if it is one.
    """

    nodes: Mapping[str, Any]
    place: Callable[[str, Loc], Loc]
    problems: tuple[ValidationProblem, ...]
    with_bom: list[Loc]
    hierarchy: Hierarchy | None = None

    def attributes_holding(self, pattern: bytes) -> Iterator[tuple[str, dict[str, Any]]]:
        """The path and attributes of each node whose attributes match a regular expression.

        This is a quick way to pass over most nodes. It searches JSON with no spaces, in which `NaN`
        and the infinities are spelled `null`.
        """
        by_path, text = self._attributes
        search = re.compile(pattern).search
        if not search(text):
            return iter(())
        return compress(by_path.items(), map(search, text.splitlines()))

    @cached_property
    def _attributes(self) -> tuple[dict[str, dict[str, Any]], bytes]:
        """The attributes of each node that has some, and a line of JSON for each."""
        by_path = {
            path: attributes
            for path, node in self.nodes.items()
            if type(tree := node.record.tree) is dict
            and type(attributes := tree.get("attributes")) is dict
        }
        return by_path, _ENCODER.encode_lines(by_path.values())


def _is_marked(key: str, data: object) -> bool:
    # No implementation that minds a byte order mark needs the `.zmetadata`.
    return has_bom(data) and not key.endswith(ZMETADATA)


def subject_of(metadata: object) -> Subject:
    if isinstance(metadata, Hierarchy):
        marked: list[Loc] = [
            (key,) for key, data in metadata.files.items() if _is_marked(key, data)
        ]
        place = partial(place_of, metadata)
        return Subject(metadata.nodes, place, metadata.problems, marked, metadata)
    if not isinstance(metadata, Recorded):
        raise TypeError(
            f"expected a reading, a model or a hierarchy, found {type(metadata).__name__}"
        )
    record = metadata.record
    reading: Any = metadata
    if not isinstance(metadata, Reading):
        reading = read_tree(record.kind, record.tree, record.context)
    texts = {(): reading.data, ("attributes",): reading.attributes_data}
    marked = [loc for loc, data in texts.items() if _is_marked(record.kind.file, data)]
    nodes, copies = reading.nodes, consolidated_in(record)
    problems = tuple(under((envelope.KEY,), copies.problems)) if copies else reading.problems
    return Subject(
        nodes,
        lambda path, loc: place_in_document(reading, path, nodes[path], loc),
        problems,
        marked,
    )
