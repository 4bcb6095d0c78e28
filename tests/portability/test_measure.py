"""The measuring tool tells the three outcomes apart, here with this environment's tensorstore."""

import sys
from contextlib import closing
from random import Random

import pytest

pytest.importorskip("tensorstore")

from measure.bugs import plain_array
from measure.environments import READERS
from measure.running import Reader
from measure.stores import Store, random_store


@pytest.mark.parametrize(
    ("members", "outcome"),
    [({}, "opens"), ({"fill_value": 8}, "misreads"), ({"dtype": "<i8"}, "refuses")],
)
def test_outcomes(tmp_path, members, outcome):
    array, store = plain_array(Random(0), 2), Store(2)
    array.document |= members
    store.add("a", array, {})
    store.write(tmp_path)
    with closing(Reader([sys.executable, str(READERS / "read_tensorstore.py")])) as reader:
        assert reader.outcome(store, str(tmp_path))[0] == outcome


def test_a_crash_is_a_refusal_and_the_next_store_is_read():
    crashing = [sys.executable, "-c", "print('ready', flush=True); input(); raise SystemExit(3)"]
    with closing(Reader(crashing)) as reader:
        assert [reader.outcome(Store(2), "root")[0] for _ in range(2)] == ["refuses"] * 2


def test_a_seed_gives_the_same_stores():
    first, again, other = (repr(random_store(seed, 1).documents) for seed in (5, 5, 6))
    assert first == again != other
