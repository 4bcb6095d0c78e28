"""python -m measure [NAME ...]: where `opens_in` disagrees with the real implementations."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from measure.environments import NAMES, reader_command
from measure.running import Reader
from measure.stores import Store, random_store
from zarr_metadata.portability import opens_in
from zarr_metadata.store import read_hierarchy


def is_good_enough(tally: Counter) -> bool:
    return (
        tally["right"] >= 0.98 * tally["stores"]
        and tally["false opens"] <= 0.005 * tally["stores"]
        and not tally["missed misreads"]
    )


def compare(name: str, reader: Reader, stores: dict[Path, Store]) -> Counter:
    """Print each disagreement, and count."""
    tally = Counter({"stores": 0, "right": 0, "false opens": 0, "missed misreads": 0})
    for root, store in stores.items():
        real, detail = reader.outcome(store, str(root))
        verdict = opens_in(read_hierarchy(root), name)[name]
        said = verdict.outcome
        tally["stores"] += 1
        tally["right"] += said == real
        tally["false opens"] += said == "opens" != real
        tally["missed misreads"] += said == "opens" and real == "misreads"
        tally[real] += 1
        if said != real:
            print(f"{name} {real} store {root.name}, but we say {said}: {detail[:300]}")
            print(*(f"  {problem}" for problem in verdict.problems), sep="\n")
            print(f"  {json.dumps(store.documents)}")
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m measure", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=1000, help="how many stores to write")
    parser.add_argument("--home", type=Path, default=".cache/measure", help="for the environments")
    parser.add_argument("--python", help="a Python 3.12 to use, in place of conda-forge's")
    options = parser.parse_args()
    if others := set(options.names) - set(NAMES):
        parser.error(f"no such implementation: {', '.join(sorted(others))}")
    home, tallies = options.home.resolve(), {}
    commands = {name: reader_command(name, home, options.python) for name in options.names or NAMES}
    with tempfile.TemporaryDirectory() as folder:
        stores = {Path(folder, str(n)): random_store(options.seed, n) for n in range(options.count)}
        for root, store in stores.items():
            store.write(root)
        for name, command in commands.items():
            with closing(Reader(command)) as reader:
                tallies[name] = compare(name, reader, stores)
    for name, tally in tallies.items():
        figures = ", ".join(f"{what} {number}" for what, number in tally.items())
        print(f"{name}: {figures}{'' if is_good_enough(tally) else ' (not good enough)'}")
    return int(not all(map(is_good_enough, tallies.values())))


if __name__ == "__main__":
    sys.exit(main())
