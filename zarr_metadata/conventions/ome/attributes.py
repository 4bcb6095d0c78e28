"""The OME attributes of one group, through yaozarrs.

yaozarrs gets a copy from which we have taken what it refuses though the spec allows it, and what it
would emit a Python warning for. Its models of 0.4 serve for 0.5 too: the members are the same, and
its 0.5 adds only an order of scales, where the spec orders the arrays.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails
from typing_extensions import TypedDict

from zarr_metadata import limits
from zarr_metadata.conventions.inspection import entries, member, objects
from zarr_metadata.conventions.ome.declared import LAYOUT
from zarr_metadata.definition.bridge.messages import problems_of
from zarr_metadata.problems import Loc, ValidationProblem, changed, expected, missing, past_limit
from zarr_metadata.wording import show


def problems_of_members(members: dict[str, Any], version: str) -> list[ValidationProblem]:
    """The problems of some of a group's OME members, located among them."""
    copy = json.loads(json.dumps(members), parse_float=_number)
    problems = list(_problems_of_transformations(copy))
    if not problems:
        _relax(copy)
        problems = _problems_by_yaozarrs(copy) or list(_problems_beyond_yaozarrs(members, version))
    return [changed(problem, code="convention") for problem in problems]


def _number(text: str) -> float:
    """To the spec's JSON Schemas, 1.0 is an integer."""
    number = float(text)
    return int(number) if number.is_integer() else number


@cache
def _adapter() -> TypeAdapter[Any]:
    from yaozarrs import v04

    types = {
        "multiscales": v04.Image.model_fields["multiscales"].rebuild_annotation(),
        "omero": v04.Omero,
        "image-label": v04.ImageLabel,
        "plate": v04.PlateDef,
        "well": v04.WellDef,
        "labels": list[str],
        "series": list[str],
        LAYOUT: Literal[3],
    }
    return TypeAdapter(TypedDict("Members", types, total=False))  # type: ignore[operator]


def _problems_by_yaozarrs(copy: dict[str, Any]) -> list[ValidationProblem]:
    try:
        _adapter().validate_json(json.dumps(copy), strict=True)
    except ValidationError as error:
        if (found := error.error_count()) > (most := 50 * limits.PROBLEMS):
            return [past_limit((), "convention", f"{most:,} faults to list", f"{found:,}")]
        return problems_of(_tidied(error.errors(include_url=False)), copy)
    return []


def _tidied(errors: list[ErrorDetails]) -> Iterator[ErrorDetails]:
    """The errors on one line each, less those of trying a scale as a translation, or the reverse."""
    others = {
        e["loc"][:-1] for e in errors if e["type"] == "literal_error" and e["loc"][-1] == "type"
    }
    for error in errors:
        if error["loc"][:-1] not in others:
            error["msg"] = " ".join(error["msg"].partition("\n\n")[0].split()).rstrip(".")
            yield error


def _transformations(members: dict[str, Any]) -> Iterator[tuple[Loc, Any, int]]:
    """Each transformation with its place, and the number of axes of its image."""
    for i, image in enumerate(entries(members, "multiscales")):
        holders: list[tuple[Loc, Any]] = [(("multiscales", i), image)]
        for j, level in enumerate(entries(image, "datasets")):
            holders.append((("multiscales", i, "datasets", j), level))
        for at, holder in holders:
            for k, step in enumerate(entries(holder, "coordinateTransformations")):
                yield (*at, "coordinateTransformations", k), step, len(entries(image, "axes"))


def _problems_of_transformations(members: dict[str, Any]) -> Iterator[ValidationProblem]:
    """yaozarrs guesses a missing type, and gives several errors for a wrong one."""
    for at, step, _ in _transformations(members):
        if type(step) is not dict:
            yield expected(at, "convention", "an object", step, "invalid_type")
        elif "type" not in step:
            yield missing((*at, "type"))
        elif step["type"] not in ("scale", "translation"):
            yield expected((*at, "type"), "convention", '"scale" or "translation"', step["type"])


def _relax(copy: dict[str, Any]) -> None:
    """Take out of the copy what yaozarrs is not to judge."""
    images = objects(copy, "multiscales")
    for _, step, rank in _transformations(copy):
        if type(step.get("path")) is str:  # the vector may be stored in an array
            step.setdefault(step["type"], [1] * min(rank, 5))
    for image in images:
        for key in "version", "type", "metadata":  # the spec demands no type of these
            image.pop(key, None)
        for axis in objects(image, "axes"):
            if type(axis.get("unit")) is str:  # the listed units are only recommended
                del axis["unit"]
    levels = [level for image in images for level in objects(image, "datasets")]
    for holder in levels + objects(copy.get("well"), "images"):
        if type(holder.get("path")) is str:  # any name will do for a level
            holder["path"] = (
                re.sub("[^A-Za-z0-9]", lambda m: f"U{ord(m[0]):X}", holder["path"]) or "U"
            )
    for field in objects(copy.get("well"), "images"):
        if type(field.get("path", "")) is not str:  # yaozarrs would warn of its text
            field["path"] = re.sub("[^A-Za-z0-9]", "U", str(field["path"]))
    for key in "plate", "well", "image-label":
        if type(member(copy.get(key), "version")) is str:
            del copy[key]["version"]
    if type(omero := copy.get("omero")) is dict:
        copy["omero"] = {key: omero[key] for key in omero.keys() & {"channels"}}
        for channel in objects(omero, "channels"):
            for key in "coefficient", "inverted":
                channel.pop(key, None)
    # A label may have several entries of properties, which yaozarrs would take for equal.
    for index, label in enumerate(objects(copy.get("image-label"), "properties")):
        if type(label.get("label-value")) is int:
            label["label-value"] = index


def _problems_beyond_yaozarrs(members: dict[str, Any], version: str) -> Iterator[ValidationProblem]:
    """The spec's rules that yaozarrs lacks. It has passed the members, so their types are right."""
    yield from _repeats(members, "image-label", "colors", "label-value")
    yield from _repeats(members, "plate", "acquisitions", "id")
    yield from _repeats(members, "well", "images", "path")
    for index, field in enumerate(entries(members.get("well"), "images")):
        if type(name := field["path"]) is not str or not (name.isascii() and name.isalnum()):
            at = "well", "images", index, "path"
            yield expected(at, "convention", "a name of letters and digits", name)
    plate = members.get("plate", {})
    for index, well in enumerate(entries(plate, "wells")):
        row = plate["rows"][int(well["rowIndex"])]["name"]
        column = plate["columns"][int(well["columnIndex"])]["name"]
        # The text of 0.4 wants the row first too, but its own valid examples have the column first.
        is_swapped = version == "0.4" and well["path"] == f"{column}/{row}"
        if well["path"] != f"{row}/{column}" and not is_swapped:
            what = f"{show(f'{row}/{column}')}, as rowIndex and columnIndex say"
            yield expected(("plate", "wells", index, "path"), "convention", what, well["path"])


def _repeats(
    members: dict[str, Any], outer: str, inner: str, key: str
) -> Iterator[ValidationProblem]:
    """Where the objects in a list repeat a member that must be unique."""
    seen = set()
    for index, entry in enumerate(entries(members.get(outer), inner)):
        if type(value := entry.get(key)) in (str, int, float):
            if value in seen:
                what = "a value that no other entry has"
                yield expected((outer, inner, index, key), "convention", what, value)
            seen.add(value)
