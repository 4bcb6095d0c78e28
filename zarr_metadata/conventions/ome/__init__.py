"""OME-Zarr 0.4 and 0.5: a group's attributes, and the groups that they name.

https://ngff.openmicroscopy.org/0.4/ and https://ngff.openmicroscopy.org/0.5/
"""

from collections.abc import Iterator, Mapping
from typing import Any

from zarr_metadata.conventions.inspection import (
    Inspection,
    attributes_of,
    entries,
    is_integer_array,
    member,
    objects,
)
from zarr_metadata.conventions.ome.attributes import problems_of_members
from zarr_metadata.conventions.ome.declared import LAYOUT, Declared, declared_at
from zarr_metadata.conventions.ome.levels import check_image, level_paths
from zarr_metadata.json_values.views import fingerprint
from zarr_metadata.model.paths import key_of
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import Loc, ValidationProblem, changed, expected, missing, under
from zarr_metadata.wording import count, show

KEYS = frozenset({"ome", "multiscales", "plate", "well", "labels", "series", LAYOUT})


def check(inspection: Inspection, path: str) -> None:
    if (ome := declared_at(path, inspection.nodes)) is None:
        return
    if not ome.is_known:
        if ome.version == "0.5":
            problem = missing(("attributes", "ome"), ", which holds the metadata of OME-Zarr 0.5")
            inspection.problem(path, changed(problem, code="convention"), _hint(ome))
        else:
            where = ' under "ome"' if ome.version == "0.4" else ""
            inspection.not_checked(path, f"OME-Zarr in the version {show(ome.version)}{where}")
        return
    inspection.problems(path, _problems_of_version(inspection.nodes[path], ome), _hint(ome))
    if problems := _own_problems(inspection, ome):
        inspection.problems(path, under(ome.at, problems), _hint(ome))
        return
    if "multiscales" in ome.members:
        check_image(inspection, path, ome)
    if "labels" in ome.members:
        _check_labels(inspection, path, ome)
    if "well" in ome.members:
        for index, field in enumerate(ome.members["well"]["images"]):
            at = (*ome.at, "well", "images", index, "path")
            _require(inspection, path, at, field["path"], "multiscales")
    if "plate" in ome.members:
        _check_plate(inspection, path, ome)
    elif LAYOUT in ome.members:
        _check_collection(inspection, path, ome)


def named_paths(path: str, nodes: Mapping[str, NodeReading]) -> Iterator[tuple[str, object]]:
    """Each group and relative name that a node's attributes lead to, in any version."""
    if (ome := declared_at(path, nodes)) is None:
        return
    members, (above, _, name) = ome.members, path.rpartition("/")
    listed = objects(members.get("plate"), "wells") + objects(members.get("well"), "images")
    for image in objects(members, "multiscales"):
        listed += objects(image, "datasets")
    yield from ((path, entry.get("path")) for entry in listed)
    yield from ((path, label) for label in entries(members, "labels"))
    if "multiscales" in members and "image-label" not in members:
        yield path, "labels"
    if LAYOUT in members and "plate" not in members:
        yield from ((path, "OME"), (path, "0"))
    parent = declared_at(above, nodes) if path else None
    if parent and LAYOUT in parent.members:
        yield from ((above, image) for image in entries(members, "series"))
        if name.isascii() and name.isdigit() and len(name) < 10:  # the images are numbered from 0
            yield above, str(int(name) + 1)


def _hint(ome: Declared) -> str:
    return f"see https://ngff.openmicroscopy.org/{ome.version}/"


def _problems_of_version(node: NodeReading, ome: Declared) -> Iterator[ValidationProblem]:
    wanted, found = 3 if ome.version == "0.5" else 2, node.record.kind.format.number
    if found != wanted and ome.members.keys() & {"multiscales", "plate", "well"}:
        message = (
            f"expected Zarr v{wanted}, which OME-Zarr {ome.version} is stored in, found v{found}"
        )
        yield ValidationProblem(("zarr_format",), message, code="convention")
    # The spec has no schema for a group of labels, and ome-zarr writes one with no version.
    needs_version = ome.version == "0.5" and ome.members.keys() != {"labels"}
    if needs_version and "version" not in attributes_of(node)["ome"]:
        yield changed(missing((*ome.at, "version")), code="convention")


def _own_problems(inspection: Inspection, ome: Declared) -> list[ValidationProblem]:
    """The problems of a group's members. Each distinct value is validated once."""
    problems = []
    for name, value in ome.members.items():
        alone = {name: _without_image_name(value) if name == "multiscales" else value}
        key = fingerprint([ome.version, alone])
        if key not in inspection.verdicts:
            inspection.verdicts[key] = problems_of_members(alone, ome.version)
        problems += inspection.verdicts[key]
    if "image-label" in ome.members and "multiscales" not in ome.members:
        problem = missing(("multiscales",), ", which a label image needs")
        problems.append(changed(problem, code="convention"))
    return problems


def _without_image_name(multiscales: Any) -> Any:
    """Any string is a valid name, and the fields of a plate often differ in nothing else."""
    is_one = type(multiscales) is list and len(multiscales) == 1
    if is_one and type(member(multiscales[0], "name")) is str:
        return [{key: value for key, value in multiscales[0].items() if key != "name"}]
    return multiscales


def _valid_at(inspection: Inspection, path: str, key: str) -> Declared | None:
    """The metadata of a group, if it has this member, and is known and valid in itself."""
    ome = declared_at(path, inspection.nodes) if inspection.sound(path) else None
    is_fit = ome and ome.is_known and key in ome.members and not _own_problems(inspection, ome)
    return ome if is_fit else None


def _require(
    inspection: Inspection, path: str, at: Loc, name: str, key: str, group: str | None = None
) -> str | None:
    """The path of a group that must be there and have an OME member, if it is and does."""
    what = "a well" if key == "well" else "an image"
    if (target := inspection.require(path, at, name, what, "group", group)) is None:
        return None
    ome = declared_at(target, inspection.nodes)
    if ome is not None and (key in ome.members or not ome.is_known):
        return target
    # A `multiscales` from before 0.4 need not have a version, or anything else to know it by.
    if ome is None and any(
        map(_lists_levels, objects(attributes_of(inspection.nodes[target]), key))
    ):
        inspection.not_checked(target, "OME-Zarr with no version")
    else:
        inspection.wrong_node(path, at, what, target, f'a group without OME\'s "{key}"')
    return None


def _lists_levels(image: dict[str, object]) -> bool:
    return bool(objects(image, "datasets"))


def _check_plate(inspection: Inspection, path: str, ome: Declared) -> None:
    plate = ome.members["plate"]
    ids = {acquisition["id"] for acquisition in entries(plate, "acquisitions")}
    for index, entry in enumerate(plate["wells"]):
        at = (*ome.at, "plate", "wells", index, "path")
        target = _require(inspection, path, at, entry["path"], "well")
        if target and len(ids) > 1 and (well := _valid_at(inspection, target, "well")):
            for number, field in enumerate(well.members["well"]["images"]):
                if (found := field.get("acquisition")) not in ids:
                    at = (*well.at, "well", "images", number, "acquisition")
                    what = "the id of one of the plate's acquisitions"
                    inspection.problem(target, expected(at, "convention", what, found), _hint(well))


def _check_collection(inspection: Inspection, path: str, ome: Declared) -> None:
    """bioformats2raw's images are those that its `OME` group lists, or else numbered from 0."""
    lister = key_of(path, "OME")
    if series := _valid_at(inspection, lister, "series"):
        for index, name in enumerate(series.members["series"]):
            at = (*series.at, "series", index)
            _require(inspection, lister, at, name, "multiscales", group=path)
    elif lister not in inspection.nodes or inspection.sound(lister):
        other = declared_at(lister, inspection.nodes)
        if other is None or "series" not in other.members:
            _require(inspection, path, (*ome.at, LAYOUT), "0", "multiscales")


def _check_labels(inspection: Inspection, path: str, ome: Declared) -> None:
    image = _valid_at(inspection, path.rpartition("/")[0], "multiscales") if path else None
    targets = [
        _require(inspection, path, (*ome.at, "labels", index), name, "multiscales")
        for index, name in enumerate(ome.members["labels"])
    ]
    for target in dict.fromkeys(filter(None, targets)):
        if label := _valid_at(inspection, target, "multiscales"):
            _check_label(inspection, target, label, image)


def _check_label(
    inspection: Inspection, path: str, label: Declared, image: Declared | None
) -> None:
    source = member(member(label.members.get("image-label"), "source"), "image")
    if image and source in (None, "../..", "../../"):
        wanted = [len(multiscale["datasets"]) for multiscale in image.members["multiscales"]]
        if (found := len(label.members["multiscales"][0]["datasets"])) not in wanted:
            message = f"expected {count(wanted[0], 'level')}, as the image has, found {found}"
            at = (*label.at, "multiscales", 0, "datasets")
            inspection.problem(
                path, ValidationProblem(at, message, code="convention"), _hint(label)
            )
    for level in sorted(level_paths(path, label)) if label.version == "0.5" else ():
        if (node := inspection.sound(level)) and is_integer_array(node) is False:
            message = "expected an integer data type, since this is a label image, found another"
            key = "data_type" if node.record.kind.format.number == 3 else "dtype"
            problem = ValidationProblem((key,), message, code="convention")
            inspection.problem(level, problem, _hint(label))
