"""How OME-Zarr 0.4 becomes 0.5, which is its form in Zarr v3.

https://ngff.openmicroscopy.org/0.5/#metadata
"""

from collections.abc import Mapping
from typing import Any

from zarr_metadata.conventions.inspection import attributes_of, entries, member, objects, path_below
from zarr_metadata.conventions.ome.declared import LAYOUT, declared_at
from zarr_metadata.model.conversion.refusal import refusal
from zarr_metadata.model.readings import NodeReading

# In 0.4 each of these stated its own version. In 0.5 the version is stated once, beside them.
_VERSIONED = "omero", "image-label", "plate", "well"


def upgrade(path: str, nodes: Mapping[str, NodeReading]) -> dict[str, Any]:
    """The arguments of a v2 node's `to_v3`. There are none unless it is part of OME-Zarr 0.4."""
    if nodes[path].node_type == "array":
        names = _axes_of_level(path, nodes)
        return {} if names is None else {"dimension_names": names}
    if not (members := _members_in_0_4(path, nodes)):
        return {}
    attributes = attributes_of(nodes[path])
    if "ome" in attributes:
        what = "no such attribute, since OME-Zarr 0.5 needs the name"
        raise refusal(("attributes", "ome"), what, attributes["ome"])
    ome: dict[str, Any] = {"version": "0.5"}
    for key, value in members.items():
        if key == "multiscales":
            ome[key] = [_without_version(image) for image in value]
        else:
            ome[key] = _without_version(value) if key in _VERSIONED else value
    return {"attributes": {"ome": ome} | {k: v for k, v in attributes.items() if k not in members}}


def _members_in_0_4(path: str, nodes: Mapping[str, NodeReading]) -> dict[str, Any]:
    """Those of a group's attributes that are OME's."""
    attributes = attributes_of(nodes.get(path))
    if not attributes:
        return {}
    above, _, name = path.rpartition("/")
    if name == "OME" and "series" in attributes and LAYOUT in _members_in_0_4(above, nodes):
        return {"series": attributes["series"]}
    ome = declared_at(path, nodes)
    if ome is None or ome.version != "0.4" or not ome.is_known:
        return {}
    # One group may be several things, as bioformats2raw's plates are.
    more = {
        key: attributes[key]
        for key in ("plate", "well")
        if member(attributes.get(key), "version") == "0.4"
    }
    return ome.members | more | ({LAYOUT: 3} if attributes.get(LAYOUT) == 3 else {})


def _without_version(value: Any) -> Any:
    return {k: v for k, v in value.items() if k != "version"} if type(value) is dict else value


def _axes_of_level(path: str, nodes: Mapping[str, NodeReading]) -> list[Any] | None:
    """The names of the axes of the image that lists an array as a level."""
    group, rank = path, len(nodes[path].record.tree["shape"])
    while group:
        group = group.rpartition("/")[0]
        for image in objects(_members_in_0_4(group, nodes), "multiscales"):
            levels = (level.get("path") for level in objects(image, "datasets"))
            if any(type(level) is str and path_below(group, level) == path for level in levels):
                names = [member(axis, "name") for axis in entries(image, "axes")]
                if len(names) == rank and all(type(name) is str for name in names):
                    return names
    return None
