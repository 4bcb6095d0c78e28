"""Whole stores to time, written to disk.

python stores.py KIND PATH COUNT SEED writes one of them, or a file of one kind of documents.
"""

import json
import os
import random
import sys
import zipfile
from itertools import product
from pathlib import Path

import documents
from documents import GROUP, image, ome_group


def tree(arrays, group=GROUP):
    """Documents by path: a root, and groups in place of one array in a hundred."""
    nodes = {"": group}
    for i, array in enumerate(arrays):
        nodes[f"g{i // 100}/a{i}/" if i % 100 else f"g{i // 100}/"] = array if i % 100 else group
    return nodes


def as_v3_files(nodes):
    return {f"{path}zarr.json": json.dumps(node).encode() for path, node in nodes.items()}


def files(count, seed, kind=documents.store):
    """A root, groups of 99 arrays each, and so many nodes in all."""
    return as_v3_files(tree(kind(random.Random(seed), count - 1)))


def with_first_chunks(keys):
    """The files of a v3 store, and an empty first chunk for each of its arrays."""
    shapes = {key.removesuffix("zarr.json"): json.loads(keys[key]).get("shape") for key in keys}
    return keys | {f"{path}c{'/0' * len(shape)}": b"" for path, shape in shapes.items() if shape}


def write(root, keys):
    for folder in sorted({key.rpartition("/")[0] for key in keys}):
        os.makedirs(f"{root}/{folder}", exist_ok=True)
    for key, data in keys.items():
        with open(f"{root}/{key}", "wb", buffering=0) as file:
            file.write(data)


def on_disk(root, count, seed):
    write(root, files(count, seed))


def ten_stores(root, count, seed):
    write(root, as_v3_files({"": GROUP}))
    for i in range(10):
        on_disk(root / f"s{i}", count, seed + i)


def chunked(root, count, seed, kind=documents.store):
    write(root, with_first_chunks(files(count, seed, kind)))


def zipped(path, count, seed):
    with zipfile.ZipFile(path, "w") as archive:
        for key, data in with_first_chunks(files(count, seed)).items():
            archive.writestr(key, data)


def chunked_and_distinct(root, count, seed):
    chunked(root, count, seed, documents.distinct)


def many_chunks(root, count, seed):
    """So many arrays, each with ten chunks along each of three dimensions."""
    rng, keys = random.Random(seed), as_v3_files({"": GROUP})
    grid = documents.extension("regular", chunk_shape=[64] * 3)
    for i in range(count):
        array = documents.array(rng, documents.layout(rng, False) | {"chunk_grid": grid})
        keys |= as_v3_files({f"a{i}/": array | {"shape": [640] * 3}})
        keys |= {f"a{i}/c/{z}/{y}/{x}": b"" for z, y, x in product(range(10), repeat=3)}
    write(root, keys)


def pair(root, count, seed):
    """A store, and beside it a copy in which one array in ten has other attributes."""
    arrays = documents.store(random.Random(seed), count - 1)
    edited = [a if i % 10 else a | {"attributes": {"units": "?"}} for i, a in enumerate(arrays)]
    write(root, as_v3_files(tree(arrays)))
    write(f"{root}-edited", as_v3_files(tree(edited)))


def repairable(root, count, seed):
    arrays = documents.store(random.Random(seed), count - 1)
    write(root, as_v3_files(tree(array | {"dimension_names": None} for array in arrays)))


def v2_on_disk(root, count, seed):
    keys = {}
    for path, node in tree(
        documents.v2(random.Random(seed), count - 1), {"zarr_format": 2}
    ).items():
        if "attributes" in node:
            keys[f"{path}.zattrs"] = json.dumps(node.pop("attributes")).encode()
        keys[path + (".zarray" if "shape" in node else ".zgroup")] = json.dumps(node).encode()
    write(root, keys)


def plate(root, fields, seed, rows="ABCDEFGH", spread=0):
    """An OME plate with so many images in each well. Their pixel sizes vary by `spread`."""
    rng, columns = random.Random(seed), [str(number) for number in range(1, 13)]
    wells = [
        {"path": f"{row}/{column}", "rowIndex": r, "columnIndex": c}
        for (r, row), (c, column) in product(enumerate(rows), enumerate(columns))
    ]
    names = {"rows": [{"name": r} for r in rows], "columns": [{"name": c} for c in columns]}
    nodes = {"": ome_group(plate={**names, "wells": wells})} | {f"{row}/": GROUP for row in rows}
    for well in (well["path"] for well in wells):
        nodes[f"{well}/"] = ome_group(well={"images": [{"path": str(i)} for i in range(fields)]})
        for i in range(fields):
            below = image(f"{well}/{i}", 0.65 + spread * rng.random())
            nodes |= {f"{well}/{i}/{path}": node for path, node in below.items()}
    write(root, with_first_chunks(as_v3_files(nodes)))


def distinct_plate(root, fields, seed, rows="ABCDEFGH"):
    plate(root, fields, seed, rows, spread=1)


def main(kind, path, count, seed):
    if kind in globals():
        globals()[kind](Path(path), int(count), int(seed))
    else:
        Path(path).write_bytes(b"\n".join(documents.make(kind, int(count), int(seed))))


if __name__ == "__main__":
    main(*sys.argv[1:])
