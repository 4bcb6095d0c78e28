"""Time this library beside its rivals, and print the ratios. It needs Python 3.12 and Linux.

python benchmarks/run.py [WORD ...] [--seed N] [--chart FILE]
"""

import argparse
import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import chart

HERE = Path(__file__).resolve().parent
ENVIRONMENTS = {
    "ours": ["--editable", f"{HERE.parent}[fastapi,remote]"],
    "rivals": ["zarr-metadata==0.6.0", "zarr", "zarrista", "fastapi"],
}
RIVALS = {
    "peer": "the peer",
    "zarrs": "zarrs",
    "zarr_python": "zarr-python",
    "parser": "`pydantic_core.from_json`",
    "serial": "fetching in turn",
}

# Title, documents, how many, the work, and each rival with the least ratio we aim for.
ROWS = [
    ("A store's arrays (layouts cached)", "store", 5000, "read", {"peer": 22, "zarrs": 1}),
    ("Arrays whose layouts all differ", "distinct", 5000, "read", {"peer": 11, "zarrs": None}),
    (
        "A store's arrays, with the cache emptied for each",
        "store",
        5000,
        "uncached",
        {"peer": None},
    ),
    ("A store's arrays, then every view (cached)", "store", 5000, "touch", {"peer": None}),
    ("A store's arrays from dicts (cached)", "store", 5000, "dict", {"peer": 8}),
    ("A store's arrays through `TypeAdapter` (cached)", "store", 5000, "pydantic", {"peer": None}),
    ("A store's v2 arrays (cached)", "v2", 5000, "v2", {"peer": 8}),
    (
        "Invalid arrays of a store, with messages (part cached)",
        "invalid",
        3000,
        "messages",
        {"peer": 5},
    ),
    (
        "Invalid arrays that all differ, with messages",
        "invalid_and_distinct",
        3000,
        "messages",
        {"peer": 5},
    ),
    (
        "Consolidated, 5,000 arrays (cached)",
        "consolidated",
        5000,
        "consolidated",
        {"peer": 12, "zarr_python": 5},
    ),
    ("200 KB of attributes", "attributes_of_200_kb", 100, "read", {"parser": 0.67, "peer": None}),
    ("Read, then hash (cached)", "store", 3000, "hash", {"peer": 2}),
    ("`update` (cached)", "store", 3000, "update", {"peer": 2}),
    ("`to_key_value`", "store", 3000, "write", {"peer": 2}),
    ("A FastAPI route in process (cached)", "store", 2000, "route", {"peer": 2}),
    ("A new process that reads one array", "store", 1, "start", {"peer": 0.7}),
    ("Scale: consolidated, 10,000 arrays", "consolidated", 10_000, "consolidated", {"peer": None}),
    (
        "Scale: consolidated, 100,000 arrays",
        "consolidated",
        100_000,
        "consolidated",
        {"peer": None},
    ),
    ("Scale: 5 MB of attributes", "large_attributes", 5 * 10**6, "read", {"peer": None}),
    ("Scale: 50 MB of attributes", "large_attributes", 50 * 10**6, "read", {"peer": None}),
    ("Store: 6,000 nodes on disk", "disk", 6000, "walk", {"zarr_python": None}),
    ("Store: 60,000 nodes on disk", "disk", 60_000, "walk", {"zarr_python": 10}),
    ("Store: 1,000 nodes behind 50 ms", "server", 1000, "remote", {"serial": 10}),
]

START = """import json, sys
from zarr_metadata.model import read_array_metadata_v3 as read
assert read(json.loads(open(sys.argv[1]).read())).metadata"""


def python_of(side):
    name = "ours" if side == "ours" else "rivals"
    folder = HERE / ".venv" / name
    python = folder / "bin" / "python"
    if not (folder / "ready").exists():
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *ENVIRONMENTS[name]], check=True)
        (folder / "ready").touch()
    return python


def measure(side, work, source):
    """Seconds for one input, and the process's peak memory in MiB."""
    python = python_of(side)
    if work == "start":
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([python, "-I", "-c", START, source], check=True, cwd=HERE)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, 0
    return json.loads(subprocess.check_output([python, HERE / "worker.py", side, work, source]))


def source_of(kind, count, seed, folder):
    """Write the inputs in another process: a child's peak memory starts at its parent's."""
    if kind == "server":
        import stores

        return stores.serve(count)
    path = Path(folder, "input")
    write = (
        "stores.on_disk(path, count)"
        if kind == "disk"
        else "path.write_bytes(b'\\n'.join(documents.make(kind, count, seed)))"
    )
    setup = f"import documents, pathlib, stores; path = pathlib.Path({str(path)!r})"
    script = f"{setup}; kind, count, seed = {kind!r}, {count}, {seed}; {write}"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=HERE)
    return str(path)


def shown(seconds, memory, with_memory):
    unit, factor = ("µs", 1e6) if seconds < 1e-3 else ("ms", 1e3) if seconds < 1 else ("s", 1)
    return f"{seconds * factor:.3g} {unit}" + (f", {memory:,.0f} MiB" if with_memory else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the rows whose title has one of these")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--chart", type=Path, help="also write an SVG chart of the ratios")
    options = parser.parse_args()
    if sys.version_info < (3, 12):
        sys.exit("The rivals need Python 3.12 or later.")
    print(f"Seed {options.seed}, Python {sys.version.split()[0]}\n")
    print("| Work | Ours | Rival | Rival's | Ratio | Floor |\n|---|--:|---|--:|--:|--:|")
    bars = []
    for title, kind, count, work, rivals in ROWS:
        if options.words and not any(word in title for word in options.words):
            continue
        is_scale = title.startswith("Scale")
        rounds = 1 if title.startswith("Store") else 3 if is_scale else 5
        with tempfile.TemporaryDirectory() as folder:
            source = source_of(kind, count, options.seed, folder)
            # The sides take turns, so that a busy moment does not fall on one of them alone.
            runs = [
                [measure(side, work, source) for side in ["ours", *rivals]] for _ in range(rounds)
            ]
        ours, *theirs = (
            [statistics.median(v) for v in zip(*side, strict=True)]
            for side in zip(*runs, strict=True)
        )
        for (rival, floor), other in zip(rivals.items(), theirs, strict=True):
            ratio = other[0] / ours[0]
            verdict = "" if floor is None else f"{floor}{'' if ratio >= floor else ' (missed)'}"
            cells = (
                title,
                shown(*ours, is_scale),
                RIVALS[rival],
                shown(*other, is_scale),
                f"{ratio:.3g}",
                verdict,
            )
            print("| " + " | ".join(cells) + " |", flush=True)
            if rival == "peer" and not is_scale:
                bars.append((title.replace("`", ""), ratio))
    if options.chart:
        options.chart.write_text(chart.svg(bars), "utf-8")


if __name__ == "__main__":
    main()
