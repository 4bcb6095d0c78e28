"""Facts about NumPy typestrs such as `<f4`, worked out without importing NumPy.

Each is spelled as `numpy.dtype(...).str` spells it: a byte order, a kind, then a size.
"""

OBJECTS = "|O"
STRINGS = "|T"  # NumPy's strings of any length


def kind(typestr: str) -> str:
    return typestr[1]


def item_size(typestr: str) -> int:
    """The bytes in one item. Objects and strings of any length have 0."""
    size = int(typestr[2:].partition("[")[0] or 0)
    return 4 * size if kind(typestr) == "U" else size


def is_integer(typestr: str) -> bool:
    return kind(typestr) in "iu"


def is_ticks(typestr: str) -> bool:
    """Whether it is a time that NumPy hands to Python as an integer, and not as a `datetime` value."""
    return typestr.endswith(("ns]", "ps]", "fs]", "as]", "m8")) or (
        kind(typestr) == "m" and typestr.endswith(("Y]", "M]"))
    )


def _plain(typestr: str) -> str:
    """The simplest numbers in an item: a time's ticks, or the parts of a complex number."""
    if kind(typestr) == "c":
        return f"{typestr[0]}f{item_size(typestr) // 2}"
    return f"{typestr[0]}i8" if kind(typestr) in "mM" else typestr


def word_size(typestr: str) -> int:
    """How many bytes change places when the byte order does."""
    return {"S": 1, "V": 1, "U": 4}.get(kind(typestr)) or item_size(_plain(typestr))


def reads_same_numbers(view: str, stored: str) -> bool:
    """Whether bytes that hold `stored` give the same numbers when they are taken as `view`."""
    if kind(view) in "mM" and kind(stored) in "mM":
        return view == stored
    return _plain(view) == _plain(stored) or (stored == "|b1" and view in ("|i1", "|u1"))


def differ_in_sign_only(a: str, b: str) -> bool:
    return _plain(a).replace("u", "i") == _plain(b).replace("u", "i") and kind(a) != kind(b)


def holds_every_integer(target: str, source: str) -> bool:
    """Whether `source` is an integer type, and `target` has an equal for each of its values."""
    if not is_integer(source):
        return False
    if kind(target) == kind(source):
        return item_size(target) >= item_size(source)
    target = _plain(target)
    return kind(target) in "if" and item_size(target) > item_size(source)


def keeps_every_bit(source: str, target: str) -> bool:
    """Whether any bytes at all come back from a cast to `target` and a cast back."""
    if kind(source) in "mM" and kind(target) in "mM":
        return source[2:] == target[2:]
    source, target = (_plain(t) if kind(t) in "mM" else t for t in (source, target))
    if (is_integer(source) and is_integer(target)) or kind(source) == kind(target) in "SUV":
        return item_size(target) >= item_size(source)
    return source[1:] == target[1:] or holds_every_integer(target, source)
