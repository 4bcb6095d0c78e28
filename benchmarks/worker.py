"""Time one side on one piece of work, and print the seconds for each input and the peak memory."""

import gc
import json
import resource
import sys
import time
from pathlib import Path

import documents
import sides


def main(side, work, source):
    prepare, run = getattr(sides, side)(work)
    whole_store = work in ("walk", "remote")
    inputs = [source] if whole_store else Path(source).read_bytes().splitlines()
    # Validators are built on first use. Other documents do that, so that no timed one is cached.
    kind = {"v2": "v2", "messages": "invalid", "consolidated": "consolidated"}.get(work, "distinct")
    for data in [] if whole_store else documents.make(kind, 100, seed=-1):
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
