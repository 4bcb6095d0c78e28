"""Whether a group declares OME-Zarr, and in which version."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from zarr_metadata.conventions.inspection import attributes_of, entries, member, objects
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import Loc

LAYOUT = "bioformats2raw.layout"
MEMBERS = "multiscales", "omero", "image-label", "labels", "plate", "well", "series", LAYOUT


class Declared(NamedTuple):
    """The OME metadata of one group."""

    version: Any  # as written, so of any type
    members: dict[str, Any]  # those of `MEMBERS` that it has
    at: Loc  # the place of the object that holds them

    @property
    def is_known(self) -> bool:
        """Whether it is a version that we check. 0.5 moved the members into `ome`."""
        return bool(self.version == ("0.5" if self.at[-1] == "ome" else "0.4"))


def declared_at(path: str, nodes: Mapping[str, NodeReading]) -> Declared | None:
    """The OME metadata of the group at a path, if it has any."""
    node = nodes.get(path)
    if node is None or node.node_type != "group":
        return None
    attributes = attributes_of(node)
    if type(ome := attributes.get("ome")) is dict:
        members = {key: ome[key] for key in MEMBERS if key in ome}
        version = ome.get("version", "0.5")
        if members or version not in ("0.4", "0.5"):  # a later version may have other members
            return Declared(version, members, ("attributes", "ome"))
    for key, version_of in _BEFORE_0_5.items():
        if key in attributes and (version := version_of(attributes[key])) is not None:
            keys = (key, "omero", "image-label") if key == "multiscales" else (key,)
            # SpatialData wrote its dialect as plain 0.4 before it gave it a version of its own.
            if version == "0.4" and "spatialdata_attrs" in attributes:
                version = "0.4-dev-spatialdata"
            members = {key: attributes[key] for key in keys if key in attributes}
            return Declared(version, members, ("attributes",))
    # These two have no version, and common names, so only their place makes them OME's.
    above, _, name = path.rpartition("/")
    for folder, key, needed in ("labels", "labels", "multiscales"), ("OME", "series", LAYOUT):
        if name == folder and key in attributes:
            parent = declared_at(above, nodes)
            if parent and needed in parent.members:
                return Declared(parent.version, {key: attributes[key]}, ("attributes",))
    return None


# Before 0.5, OME had no key of its own, and stating the version was optional. Other tools use the
# same keys, so each function here gives a version only for a value that has OME's shape.


def _image_version(multiscales: Any) -> Any:
    images = [m for m in multiscales if type(m) is dict] if type(multiscales) is list else []
    versions = []
    for image in images:
        if "version" in image and ("datasets" in image or "axes" in image):
            versions.append(image["version"])
        elif any("coordinateTransformations" in level for level in objects(image, "datasets")):
            versions.append("0.4")
    return next((v for v in versions if v != "0.4"), "0.4") if versions else None


def _plate_version(plate: Any) -> Any:
    if sum(bool(objects(plate, key)) for key in ("rows", "columns", "wells")) < 2:
        return None
    wells = objects(plate, "wells")
    is_old = wells and not any("rowIndex" in well or "columnIndex" in well for well in wells)
    return plate.get("version", "before 0.4" if is_old else "0.4")


def _well_version(well: Any) -> Any:
    if member(well, "version") is not None and "images" in well:
        return well["version"]
    return "0.4" if any(member(image, "path") for image in entries(well, "images")) else None


def _layout_version(layout: Any) -> Any:
    return "0.4" if layout == 3 else "before 0.4"


_BEFORE_0_5 = {
    "multiscales": _image_version,
    "plate": _plate_version,
    "well": _well_version,
    LAYOUT: _layout_version,
}
