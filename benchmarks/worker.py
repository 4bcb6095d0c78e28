"""Time one side on one piece of work, and print the seconds for each input and the peak memory."""

import gc
import json
import resource
import sys
import time
from functools import partial
from pathlib import Path

import documents
import sides
import stores

WHOLE_STORES = "walk", "remote", "zip", "ome"
SMALL_STORES = {
    "walk": stores.on_disk,
    "zip": stores.zipped,
    "ome": partial(stores.distinct_plate, rows="A"),
}
WARM_UPS = {
    "v2": "v2",
    "to_v3": "v2",
    "messages": "invalid",
    "report": "invalid",
    "consolidated": "consolidated",
    "conventions": "ome_images",
}


def warm_ups(work, source):
    """Validators are built on first use. Other inputs do that, so that no timed one is cached."""
    if work not in WHOLE_STORES:
        return documents.make(WARM_UPS.get(work, "distinct"), 100, seed=-1)
    if work not in SMALL_STORES:
        return []
    SMALL_STORES[work](small := Path(f"{source}-small"), 5, seed=-1)
    return [str(small)]


def main(side, work, source):
    prepare, run = getattr(sides, side)(work)
    whole_store = work in WHOLE_STORES
    inputs = [source] if whole_store else Path(source).read_bytes().splitlines()
    for data in warm_ups(work, source):
        run(prepare(data) if prepare else data)
    inputs = [prepare(data) for data in inputs] if prepare else inputs
    clock = time.perf_counter if whole_store else time.process_time
    gc.collect()
    start = clock()
    for value in inputs:
        run(value)
    seconds = (clock() - start) / len(inputs)
    print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))


if __name__ == "__main__":
    main(*sys.argv[1:])
