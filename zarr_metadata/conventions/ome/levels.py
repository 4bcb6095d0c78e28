"""An image's resolution levels, against the `multiscales` that lists them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from zarr_metadata.conventions.inspection import Inspection, member, path_below, shape_of
from zarr_metadata.conventions.ome.declared import Declared
from zarr_metadata.model.paths import named
from zarr_metadata.problems import Loc, ValidationProblem, expected
from zarr_metadata.wording import count, show

# Writers round, crop and pad when they shrink a level, so a length may be off by this factor.
_TOLERANCE = 1.25


class _Level(NamedTuple):
    """A level whose array was read, and has the rank of its image."""

    path: str
    at: Loc  # its entry in `datasets`
    shape: tuple[int, ...]
    scale: list[float] | None  # None if it is stored in an array


def check_image(inspection: Inspection, path: str, ome: Declared) -> None:
    """Check a group whose `multiscales` is valid in itself."""
    for index, image in enumerate(ome.members["multiscales"]):
        at = (*ome.at, "multiscales", index)
        names = [axis["name"] for axis in image["axes"]]
        levels = list(_levels(inspection, path, at, image))
        for level in levels:
            _check_array(inspection, level.path, names, ome.version)
        if _check_order(inspection, path, levels):
            _check_scales(inspection, path, levels, names)
        for number, axis in enumerate(image["axes"]):
            if axis.get("unit", "") is None:
                warning = expected((*at, "axes", number, "unit"), "null_unit", "a string", None)
                inspection.warning(path, warning, "leave the unit out: some viewers refuse a null")
    _check_unlisted(inspection, path, ome)


def level_paths(path: str, ome: Declared) -> set[str]:
    """The paths of all levels of a valid image."""
    levels = (level for image in ome.members["multiscales"] for level in image["datasets"])
    return set(filter(None, (path_below(path, level["path"]) for level in levels)))


def _levels(inspection: Inspection, path: str, at: Loc, image: dict[str, Any]) -> Iterator[_Level]:
    rank = len(image["axes"])
    for index, entry in enumerate(image["datasets"]):
        place = (*at, "datasets", index)
        target = inspection.require(path, (*place, "path"), entry["path"], "a level", "array")
        if target is None or (shape := shape_of(inspection.nodes[target])) is None:
            continue
        if len(shape) == rank:
            yield _Level(target, place, shape, entry["coordinateTransformations"][0].get("scale"))
        else:
            message = (
                f"expected {count(rank, 'dimension')} at {named(target)}, one for each axis, "
                f"found the shape {show(shape)}"
            )
            problem = ValidationProblem((*place, "path"), message, code="dimension_mismatch")
            inspection.problem(path, problem, "list one axis for each dimension of the arrays")


def _check_array(inspection: Inspection, path: str, names: list[str], version: str) -> None:
    record = inspection.nodes[path].record
    if (version, record.kind.format.number) == ("0.5", 3):
        if (found := member(record.tree, "dimension_names")) != names:
            shown = "none" if found is None else show(found)
            message = f"expected {show(names)}, the names of the image's axes, found {shown}"
            problem = ValidationProblem(("dimension_names",), message, code="dimension_mismatch")
            inspection.problem(path, problem, "set dimension_names to those: no chunk changes")
    elif (version, record.kind.format.number) == ("0.4", 2):
        # The spec shows nested chunks but has no MUST for them, so this is only a warning.
        found = member(record.tree, "dimension_separator")
        if found != "/":
            shown = "none" if found is None else show(found)
            message = f'expected "/", since OME-Zarr 0.4 nests its chunks, found {shown}'
            warning = ValidationProblem(("dimension_separator",), message, code="flat_chunk_keys")
            hint = "some viewers look only for nested chunks; the separator must match their names"
            inspection.warning(path, warning, hint)


def _check_order(inspection: Inspection, path: str, levels: list[_Level]) -> bool:
    """Report the first level that is larger than the one before it. Tell whether there was none."""
    for before, level in pairwise(levels):
        pairs = zip(before.shape, level.shape, strict=True)
        if before.shape != level.shape and all(a <= b for a, b in pairs):
            message = (
                f"expected a level no larger than the one before, {show(before.shape)}, "
                f"found {show(level.shape)} at {named(level.path)}"
            )
            problem = ValidationProblem((*level.at, "path"), message, code="level_order")
            inspection.problem(path, problem, "list the datasets from the largest to the smallest")
            return False
    return True


def _check_scales(
    inspection: Inspection, path: str, levels: list[_Level], names: list[str]
) -> None:
    """Warn of the first level that covers another extent than the largest one does."""
    for level in levels[1:]:
        if levels[0].scale is None or level.scale is None:
            continue
        for axis, name in enumerate(names):
            full, length = levels[0].shape[axis], level.shape[axis]
            fine, coarse = levels[0].scale[axis], level.scale[axis]
            if not all(1e-100 < number < 1e100 for number in (full, length, fine, coarse)):
                continue  # no ratio can be taken
            low, high = sorted((length, full * fine / coarse))
            if high - low > 1 and high > low * _TOLERANCE:
                at = (*level.at, "coordinateTransformations", 0, "scale", axis)
                what = (
                    f"a scale near {fine * full / length:.6g}, since {show(name)} has the length "
                    f"{show(length)} here and {show(full)} in {named(levels[0].path)}"
                )
                hint = "viewers will draw the levels at different sizes: correct the scale"
                inspection.warning(path, expected(at, "scale_mismatch", what, coarse), hint)
                return


def _check_unlisted(inspection: Inspection, path: str, ome: Declared) -> None:
    """Warn of arrays whose names differ only by a number from those of the levels."""
    listed = level_paths(path, ome)
    others = [child for child in inspection.hierarchy.children(path) if child not in listed]
    patterns = {_without_number(level) for level in listed} if others else set()
    rank = len(ome.members["multiscales"][0]["axes"])
    for other in others:
        if (
            _without_number(other) in patterns
            and len(shape_of(inspection.sound(other)) or ()) == rank
        ):
            message = f"expected an entry for {named(other)}, which looks like a level, found none"
            at = (*ome.at, "multiscales", 0, "datasets")
            hint = "viewers ignore it: list it, or delete it if it is left from an earlier write"
            inspection.warning(path, ValidationProblem(at, message, code="unlisted_level"), hint)


def _without_number(path: str) -> str:
    return path.rstrip("0123456789")
