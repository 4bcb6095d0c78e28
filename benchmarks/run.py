"""Time this library beside its rivals, and print the ratios. It needs Python 3.12 and Linux.

python benchmarks/run.py [WORD ...] [--seed N] [--chart FILE]
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from functools import cache
from pathlib import Path

import bucket
import chart
from commands import COMMANDS, FINDING, RIVAL_COMMANDS, WRITING
from rows import RIVALS, ROWS

HERE = Path(__file__).resolve().parent
ENVIRONMENTS = {
    "ours": ["--editable", f"{HERE.parent}[fastapi,remote]"],
    "rivals": [
        "zarr-metadata==0.6.0",
        "zarr[cli]",
        "zarrista",
        "zarr-lint",
        "yaozarrs[io]",
        "fastapi",
    ],
}


@cache
def programs_in(environment):
    """The `bin` folder of an environment, which is made if it lacks what is listed above."""
    folder, wanted = HERE / ".venv" / environment, ENVIRONMENTS[environment]
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists() or ready.read_text() != str(wanted):
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *wanted], check=True)
        ready.write_text(str(wanted))
    if environment == "ours":  # pip compiles what it installs, but not an editable install
        package = HERE.parent / "zarr_metadata"
        subprocess.run([python, "-m", "compileall", "-q", package], check=True)
    return folder / "bin"


def measure(side, row, source):
    """Seconds for one input, and the process's peak memory in MiB."""
    programs = programs_in("ours" if side.startswith("our") else "rivals")
    if row.work not in COMMANDS:
        worker = [programs / "python", HERE / "worker.py", side, row.work, source]
        return json.loads(subprocess.check_output(worker))
    program, *arguments = COMMANDS[row.work] if side == "ours" else RIVAL_COMMANDS[side]
    command = [programs / program, *(argument.format(source) for argument in arguments)]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds, code = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    if code != int((side, row.work) in FINDING):
        sys.stderr.buffer.write(errors)
        raise subprocess.CalledProcessError(code, command)
    return seconds, usage.ru_maxrss / 1024


def new_input(row, seed, folder):
    """Write an input in another process: a child's peak memory starts at its parent's."""
    if row.kind == "bucket":
        return bucket.serve(row.count, seed)
    path = Path(tempfile.mkdtemp(dir=folder), "input")
    arguments = [row.kind, path, str(row.count), str(seed)]
    subprocess.run([sys.executable, HERE / "stores.py", *arguments], check=True)
    if path.is_dir():
        os.sync()  # or the disk would still be busy with it while a side is timed
    return str(path)


def medians(row, seed, folder):
    """Our seconds and memory, and then each rival's."""
    runs, source = {side: [] for side in ["ours", *row.rivals]}, None
    # The sides take turns, so that a busy moment does not fall on one of them alone.
    for side in [*runs] * row.rounds:
        if source is None or row.work in WRITING:
            source = new_input(row, seed, folder)
        runs[side].append(measure(side, row, source))
    return [[statistics.median(v) for v in zip(*run, strict=True)] for run in runs.values()]


def shown(seconds, memory, with_memory):
    unit, factor = ("µs", 1e6) if seconds < 1e-3 else ("ms", 1e3) if seconds < 1 else ("s", 1)
    return f"{seconds * factor:.3g} {unit}" + (f", {memory:,.0f} MiB" if with_memory else "")


def print_cells(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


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
    # All inputs stay until the end, since some file systems are slow to write just after a removal.
    bars, failures, inputs = [], [], tempfile.TemporaryDirectory()
    for row in ROWS:
        if options.words and not any(word in row.title for word in options.words):
            continue
        try:
            ours, *theirs = medians(row, options.seed, inputs.name)
        except (subprocess.CalledProcessError, OSError, ValueError) as error:
            print_cells(row.title, "failed", "", "", "", "")
            failures.append(f"{row.title}: {error}")
            continue
        is_scale = row.title.startswith("Scale")
        for (rival, floor), other in zip(row.rivals.items(), theirs, strict=True):
            ratio = other[0] / ours[0]
            verdict = "" if floor is None else f"{floor}{'' if ratio >= floor else ' (missed)'}"
            times = shown(*ours, is_scale), RIVALS[rival], shown(*other, is_scale)
            print_cells(row.title, *times, f"{ratio:.3g}", verdict)
            if rival == "peer" and not is_scale:
                bars.append((row.title.replace("`", ""), ratio))
    if options.chart and bars:
        options.chart.write_text(chart.svg(bars), "utf-8")
    inputs.cleanup()
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
