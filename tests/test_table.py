import pytest

from tests.table.__main__ import ROWS


@pytest.mark.parametrize("row", ROWS)
def test_both_sides_of_each_bound_and_rule(row):
    assert row.actual() == row.expected, row
