"""Small stores that declare conventions, as `{path: document}`, and what their check finds."""

from tests.helpers import ZGROUP, array, encoded, grid, group, zarray
from zarr_metadata.conventions import check_conventions
from zarr_metadata.store import read_hierarchy


def read(files, **options):
    return read_hierarchy({key: encoded(value) for key, value in files.items()}, **options)


def findings(files, was_searched=lambda path: True):
    return check_conventions(read(files), was_searched)


def brief(problems):
    return [f"{'.'.join(map(str, p.loc))} {p.code}" for p in problems]


def problems(files):
    return brief(findings(files).problems)


def warnings(files):
    found = findings(files)
    assert found.problems == ()
    return brief(found.warnings)


def is_clean(files):
    return findings(files) == ((), (), ())


def under(path, files):
    return {f"{path}/{key}": value for key, value in files.items()}


def without(files, path):
    return {key: value for key, value in files.items() if not key.startswith(f"{path}/")}


def v3_group(attributes=None):
    return {"zarr.json": group(attributes=attributes or {})}


def v3_array(*shape, **members):
    return {"zarr.json": array(shape=list(shape), chunk_grid=grid(*[8] * len(shape)), **members)}


def ome_group(version, **members):
    if version == "0.5":
        return v3_group({"ome": {"version": version, **members}})
    return {".zgroup": ZGROUP, ".zattrs": members}


def level(version, *shape, **members):
    if version == "0.5":
        return v3_array(*shape, **{"dimension_names": ["y", "x"]} | members)
    members = {"dimension_separator": "/"} | members
    return {".zarray": zarray(shape=list(shape), chunks=[8] * len(shape), **members)}


def dataset(path, *scale):
    return {"path": path, "coordinateTransformations": [{"type": "scale", "scale": list(scale)}]}


def image(version, /, more=None, **members):
    """An image with two levels. `members` are those of its multiscale, and `more` its group's."""
    multiscale = {
        "axes": [{"name": name, "type": "space"} for name in "yx"],
        "datasets": [dataset("0", 1, 1), dataset("1", 2, 2)],
        **({"version": version} if version == "0.4" else {}),
    }
    files = ome_group(version, multiscales=[multiscale | members], **more or {})
    return files | under("0", level(version, 16, 16)) | under("1", level(version, 8, 8))


def labelled(version, **members):
    label = image(version, {"image-label": {}}, **members)
    labels = ome_group(version, labels=["cells"]) | under("cells", label)
    return image(version) | under("labels", labels)


def plate(version, field=None, **members):
    layout = {
        "rows": [{"name": "A"}],
        "columns": [{"name": "1"}, {"name": "2"}],
        "wells": [{"path": f"A/{n + 1}", "rowIndex": 0, "columnIndex": n} for n in range(2)],
    }
    well = ome_group(version, well={"images": [field or {"path": "0"}]})
    well |= under("0", image(version))
    row = ome_group(version) | under("1", well) | under("2", well)
    return ome_group(version, plate=layout | members) | under("A", row)


def collection(version, series=None):
    files = ome_group(version, **{"bioformats2raw.layout": 3})
    files |= under("OME", ome_group(version, series=series)) if series else {}
    for name in series or "01":
        files |= under(name, image(version))
    return files


def element(name, version="0.1.0", **attributes):
    return v3_group({"encoding-type": name, "encoding-version": version, **attributes})


def parts(files, **children):
    for name, child in children.items():
        files = files | under(name, child)
    return files


def frame(rows, **columns):
    attributes = {"_index": "names", "column-order": list(columns)}
    return parts(element("dataframe", "0.2.0", **attributes), names=v3_array(rows), **columns)


def sparse(rows, columns, name="csr_matrix"):
    pointers = v3_array((rows if name == "csr_matrix" else columns) + 1)
    files = element(name, shape=[rows, columns])
    return parts(files, data=v3_array(7), indices=v3_array(7), indptr=pointers)


def annotated():
    kind = element("categorical", "0.2.0", ordered=False)
    kind = parts(kind, codes=v3_array(5), categories=v3_array(2))
    age = parts(element("nullable-integer"), values=v3_array(5), mask=v3_array(5))
    return parts(
        element("anndata"),
        X=sparse(5, 3),
        obs=frame(5, kind=kind, age=age),
        var=frame(3),
        layers=parts(element("dict"), counts=sparse(5, 3, "csc_matrix")),
        obsm=parts(element("dict"), pca=v3_array(5, 2), table=frame(5)),
        varp=parts(element("dict"), near=v3_array(3, 3)),
        raw=parts(element("raw"), X=v3_array(5, 9), var=frame(9)),
    )


MULTISCALES = {"uuid": "d35379db-88df-4056-af3a-620245f8e347"}
PROJ = {"uuid": "f17cb550-5864-4468-aeb7-f3180cfb622f"}
SPATIAL = {"uuid": "689b58e2-cf7b-45e0-9fff-9cfc0883d6b4"}


def pyramid(code="EPSG:4326", dimensions="yx"):
    root = {
        "zarr_conventions": [MULTISCALES, PROJ],
        "multiscales": {"layout": [{"asset": "0"}]},
        "proj:code": code,
    }
    attributes = {"zarr_conventions": [SPATIAL], "spatial:dimensions": list(dimensions)}
    data = v3_array(4, 4, dimension_names=["y", "x"], attributes=attributes)
    return v3_group(root) | under("0", data)
