"""Chunks that are named otherwise than their array's metadata says.

Every reader takes such an array for one that was never written, and gives the fill value with no
error. The rule sees only the names of a few of the array's keys.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from zarr_metadata.hierarchy.tree import MISNAMED_CHUNKS, Hierarchy
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.paths import METADATA_FILES, key_of
from zarr_metadata.model.repairs.finding import REPAIR_HINT
from zarr_metadata.model.repairs.repair import Repair
from zarr_metadata.problems import Loc, ValidationProblem
from zarr_metadata.wording import count, show

NESTED_CHUNKS = "nested_chunks"  # the code of the repair

_NUMBER = re.compile("0|[1-9][0-9]{0,18}")
# So many keys of one wrong rank are no stray files.
_ENOUGH_ALIKE = 3


class Naming(NamedTuple):
    """One way to name chunks: with `c` first or not, and with what between how many numbers."""

    has_prefix: bool
    separator: str
    rank: int

    def key(self, index: Iterable[int]) -> str:
        numbers = [str(number) for number in index]
        return self.separator.join(["c", *numbers] if self.has_prefix else numbers or ["0"])

    @property
    def first_key(self) -> str:
        return _first_key(self)


@lru_cache(256)  # a store's arrays have few namings between them
def _first_key(naming: Naming) -> str:
    return naming.key([0] * naming.rank)


class Misnamed(NamedTuple):
    """A key that looks like a chunk's, but that no reader of the array will ask for."""

    key: str
    naming: Naming
    expected: str  # the key that readers ask for in its place


def naming_of(node: Any) -> Naming | None:
    """How an array's metadata says that its chunks are named, if it has any and we can tell."""
    members, tree = node.record.members, node.record.tree
    if (shape := members.get("shape")) is None or 0 in shape:
        return None
    if node.record.kind.format.number == 2:
        separator = tree.get("dimension_separator") or "."
        return Naming(False, separator, len(shape)) if separator in (".", "/") else None
    encoding = members.get("chunk_key_encoding")
    if encoding is None or encoding.problems or encoding.name not in ("default", "v2"):
        return None
    if tree.get("storage_transformers"):  # which may move keys anywhere
        return None
    is_default = encoding.name == "default"
    separator = (encoding.settings or {}).get("separator", "/" if is_default else ".")
    return Naming(is_default, separator, len(shape))


def _parsed(key: str) -> tuple[Naming, tuple[int, ...]] | None:
    """How a key is named and the index that it spells, if it could be any array's chunk."""
    separator = "/" if "/" in key else "."
    steps = key.split(separator)
    has_prefix = steps[0] == "c"
    numbers = steps[1:] if has_prefix else steps
    if not all(map(_NUMBER.fullmatch, numbers)):
        return None
    return Naming(has_prefix, separator, len(numbers)), tuple(map(int, numbers))


def misnamed_among(node: Any, declared: Naming, keys: Iterable[str]) -> list[Misnamed]:
    """The misnamed chunks among some keys below an array, or none if any key is named rightly."""
    found: dict[Naming, dict[str, tuple[int, ...]]] = {}
    for key in sorted(keys):
        if key in METADATA_FILES:
            continue
        folder, _, name = key.rpartition("/")
        if folder and name in METADATA_FILES:  # the keys may be those of a node below the array
            return []
        if parsed := _parsed(key):
            naming, index = parsed
            if key == "0" and declared.rank == 0:  # v2's name for the one chunk of a scalar
                naming, index = naming._replace(rank=0), ()
            if key == (declared.key(index) if len(index) == declared.rank else declared.first_key):
                return []
            found.setdefault(naming, {})[key] = index
    if not found or (grid := node.grid_shape) is None:
        return []
    misnamed = []
    for naming, indexes in found.items():
        for key, index in indexes.items():
            # A stray file may have a number for its name, so the number must be a likely one.
            if naming.rank == declared.rank:
                if all(number < length for number, length in zip(index, grid, strict=True)):
                    misnamed.append(Misnamed(key, naming, declared.key(index)))
            elif not any(index) or len(indexes) >= _ENOUGH_ALIKE:
                misnamed.append(Misnamed(key, naming, declared.first_key))
    return misnamed


def problem_of(path: str, node: Any, misnamed: Sequence[Misnamed]) -> ValidationProblem:
    """The problem of an array with misnamed chunks, located in its file."""
    (key, naming, expected), kind, rank = misnamed[0], node.record.kind, len(node.shape)
    message = (
        f"expected chunk keys like {show(expected)}, found {show(key)}, "
        "so readers give only the fill value"
    )
    loc: Loc
    is_repairable = False
    if naming.rank != rank:
        loc = ("shape",)
        hint = f"the chunks are those of an array with {count(naming.rank, 'dimension')}"
    elif kind.format.number == 3:
        loc, name = ("chunk_key_encoding",), "default" if naming.has_prefix else "v2"
        hint = f'the chunks have the encoding "{name}" with the separator "{naming.separator}"'
    elif naming.has_prefix:
        loc, hint = (), 'the chunks are named as in v3, with a "c" that v2 does not have'
    else:
        loc, hint = ("dimension_separator",), f'the chunks have the separator "{naming.separator}"'
        is_unsaid = node.record.tree.get("dimension_separator") is None
        is_repairable = is_unsaid and all(other.naming == naming for other in misnamed)
    if is_repairable:
        message, hint = f"{message} (a repair exists)", REPAIR_HINT
    loc = (key_of(path, kind.file), *loc)
    return ValidationProblem(
        loc, message, "invalid_value", MISNAMED_CHUNKS, key, is_repairable, hint
    )


def separator_repairs(hierarchy: Hierarchy) -> dict[str, Repair]:
    """By its path, the repair of each v2 array whose chunks are nested though it does not say so."""
    repairs = {}
    for problem in hierarchy.problems:
        if problem.code == MISNAMED_CHUNKS and problem.repairable:
            path = str(problem.loc[0]).rpartition("/")[0]
            before = hierarchy.nodes[path].record.tree.get("dimension_separator", UNSET)
            reason = "the chunks lie in nested folders"
            writers = ("zarr-python before 2.8",)
            repairs[path] = Repair(problem.loc[1:], NESTED_CHUNKS, reason, writers, before, "/")
    return repairs
