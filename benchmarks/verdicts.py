"""Read mutated documents here and with the peer, and list each kind of disagreement.

python -m benchmarks.verdicts PEER_PYTHON [COUNT], from the project's root.
"""

import json
import subprocess
import sys
from collections import defaultdict

from tests import mutations
from zarr_metadata import read_array_metadata_v2, read_node_metadata_v3

PEER = """
import json, sys
from zarr_metadata import model
for line in sys.stdin:
    try:
        problems = getattr(model, sys.argv[1])(json.loads(line)).problems
        print(json.dumps([[p.loc, p.kind] for p in problems[:1]]))
    except Exception as error:
        print(json.dumps([[[], "raised " + type(error).__name__]]))
"""


def main(python, count="100000"):
    for samples, read in (
        (mutations.V3, read_node_metadata_v3),
        (mutations.V2, read_array_metadata_v2),
    ):
        documents = list(mutations.mutated(samples, int(count), seed=1))
        lines = "\n".join(map(json.dumps, documents))
        answers = subprocess.check_output(
            [python, "-I", "-c", PEER, read.__name__], input=lines, text=True
        )
        kinds = defaultdict(list)
        for document, answer in zip(documents, answers.splitlines(), strict=True):
            reading, theirs = read(document), json.loads(answer)
            if reading.problems and not theirs:
                loc = reading.problems[0].loc
                holders = [d.name for at, d in reading.declarations() if loc[: len(at)] == at]
                kinds[
                    "we refuse", reading.problems[0].code, holders[-1] if holders else loc[:1]
                ].append(reading.problems[0])
            elif theirs and not reading.problems:
                loc, kind = theirs[0]
                kinds[
                    "the peer refuses", kind, *[step for step in loc if isinstance(step, str)][-1:]
                ].append(json.dumps(document))
        print(f"{read.__name__}: {sum(map(len, kinds.values()))} of {count} differ")
        for kind, found in sorted(kinds.items(), key=str):
            print(len(found), *kind, "|", min(map(str, found), key=len))


if __name__ == "__main__":
    main(*sys.argv[1:])
