import itertools
import json
import random

import pytest

from zarr_metadata import UNSET
from zarr_metadata.json_values.text import Text


@pytest.mark.parametrize(
    "layout", [{}, {"indent": 2}, {"separators": (",", ":")}, {"separators": ("\r\n , ", " : ")}]
)
def test_any_mix_of_edits_in_an_object_gives_the_changed_object(layout):
    for size, added in itertools.product(range(5), range(3)):
        for fates in itertools.product(["keep", UNSET, [None]], repeat=size):
            before = {f"k{n}": {"x": '",}'} if n % 2 else n for n in range(size)}
            changes = {key: fate for key, fate in zip(before, fates, strict=True) if fate != "keep"}
            changes |= dict.fromkeys(["z", "a"][:added], 1)
            after = {key: value for key, value in (before | changes).items() if value is not UNSET}
            text = Text(json.dumps([before, 0], **layout).encode())
            edits = text.edits({(0, key): value for key, value in changes.items()})
            assert json.dumps(json.loads(text.edited(edits.values()))) == json.dumps([after, 0])


def test_removing_the_last_members_leaves_the_rest_as_it_was():
    text = Text(b'{\n  "a": 1,\n  "b": null,\n  "c": null\n}\n')
    assert text.edited(text.edits({("b",): UNSET, ("c",): UNSET}).values()) == b'{\n  "a": 1\n}\n'


def test_lines_and_columns_in_a_long_text():
    rng = random.Random(0)
    lines = ["é" * rng.choice([0, 1, 4095, 4096, 9000]) for _ in range(40)]
    text, offset = Text(("\ufeff" + "\n".join(lines)).encode()), 1
    for number, line in enumerate(lines, 1):
        for column in 1, len(line) + 1:
            assert text.position(offset + column - 1) == (number, column)
            assert text.offset(number, column) == offset + column - 1
        offset += len(line) + 1
