"""zarr-python 2 and 3."""

import zarr
from serving import serve


def nodes_below(group):
    for _, array in group.arrays():
        yield array
    for _, child in group.groups():
        yield child
        yield from nodes_below(child)


def read(root, zarr_format, groups, arrays):
    top = zarr.open(root, mode="r")
    nodes = {node.path: node for node in (top, *(nodes_below(top) if groups else ()))}
    for path in (*groups, *arrays):
        dict(nodes[path].attrs)
    for path, selections in arrays.items():
        yield from (nodes[path][selection] for selection in selections)


serve(read)
