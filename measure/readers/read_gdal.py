"""GDAL's multidimensional API."""

import numpy as np
from osgeo import gdal
from serving import serve

gdal.UseExceptions()


def read(root, zarr_format, groups, arrays):
    dataset = gdal.OpenEx(root, gdal.OF_MULTIDIM_RASTER, allowed_drivers=["Zarr"])
    top = dataset.GetRootGroup()
    for path in groups:
        (top.OpenGroupFromFullname("/" + path) if path else top).GetAttributes()
    for path, selections in arrays.items():
        array = top.OpenMDArrayFromFullname("/" + (path or top.GetMDArrayNames()[0]))
        array.GetAttributes()
        for selection in selections:
            ranges = [range(n)[s] for n, s in zip(array.shape or (), selection, strict=True)]
            start, count = [r.start for r in ranges], [len(r) for r in ranges]
            if 0 in count:  # it sees a smaller array than was written
                yield np.array([])
                continue
            if array.GetDataType().GetClass() == gdal.GEDTC_STRING:
                yield np.array([text or "" for text in array.Read(start, count)], object)
            else:
                yield array.ReadAsArray(start, count)


serve(read)
