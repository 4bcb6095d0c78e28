"""Check a catalogue of stores on a Dask cluster. It needs `pip install "dask[distributed]"`.

python examples/many_stores.py STORE... [--scheduler ADDRESS]
"""

import argparse
import sys

from distributed import Client

from zarr_metadata.store import StoreError, read_hierarchy


def check(store: str) -> tuple[bool, str]:
    """Runs on a worker, and sends back only the verdict."""
    try:
        hierarchy = read_hierarchy(store)
    except StoreError as error:
        return False, str(error)
    first = f", such as {hierarchy.problems[0]}" if hierarchy.problems else ""
    return (
        hierarchy.valid,
        f"{len(hierarchy.nodes)} nodes, {len(hierarchy.problems)} problems{first}",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", nargs="+")
    parser.add_argument("--scheduler", help="by default, a cluster on this machine")
    options = parser.parse_args()
    local = {} if options.scheduler else {"host": "127.0.0.1", "dashboard_address": None}
    with Client(options.scheduler, **local) as client:
        results = client.gather(client.map(check, options.stores, pure=False))
    for store, (_, summary) in zip(options.stores, results, strict=True):
        print(f"{store}: {summary}")
    sys.exit(0 if all(valid for valid, _ in results) else 1)
