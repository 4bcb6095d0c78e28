"""netCDF-C, through netCDF4."""

import netCDF4
from serving import serve


def read(root, zarr_format, groups, arrays):
    with netCDF4.Dataset(f"file://{root}#mode=zarr,file") as top:
        for path in (*groups, *arrays):
            node = top[path] if path else top
            [node.getncattr(name) for name in node.ncattrs()]
        for path, selections in arrays.items():
            if not (path or top.variables):
                raise LookupError("it opens, but has no variable")
            variable = top[path or next(iter(top.variables))]
            variable.set_auto_maskandscale(False)
            variable.set_auto_chartostring(False)
            yield from (variable[selection] for selection in selections)


serve(read)
