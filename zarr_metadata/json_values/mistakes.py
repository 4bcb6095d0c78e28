"""Why bytes are not JSON, in the words of the person who wrote them."""

import codecs
import re
from typing import NamedTuple

from zarr_metadata.wording import show

_SPACE = b" \t\r\n"
_REACH = 24  # how many bytes a message quotes
_ESCAPE = r"an escape such as \\ or \n"

# How files of other sorts begin. The mark of UTF-32 begins with that of UTF-16.
_STARTS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): ("another encoding", "UTF-8", "UTF-32"),
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): ("another encoding", "UTF-8", "UTF-16"),
    (b"\x1f\x8b",): ("a compressed file", "JSON text", "gzip"),
    (b"\x28\xb5\x2f\xfd",): ("a compressed file", "JSON text", "Zstandard"),
    (b"PK\x03\x04",): ("a zip file", "JSON text", "an archive"),
}
# The cause and what was expected, by words in the parser's reason. These are all inside a string.
_IN_STRINGS = {
    "control character": ("an unclosed string, or a line break or tab in one", "a closing quote"),
    "invalid escape": ("a stray backslash", _ESCAPE),
    "surrogate": ("a lone surrogate", r"a pair of \u escapes"),
    "hex escape": (r"a lone surrogate or an unfinished \u escape", r"a pair of \u escapes"),
}
# The same, by the text at which the parser stopped.
_FOREIGN = {
    r"//|/\*|#": ("a comment", "JSON, which has none"),
    r"[bu]?'": ("single quotes", "double quotes"),
    "[\u2018\u2019\u201c\u201d]": ("curly quotes", "straight double quotes"),
    "[\u00a0\u2000-\u200d\u202f\u3000\ufeff]": ("an invisible character", "a plain space"),
    r"True\b": ("Python's True", "true"),
    r"False\b": ("Python's False", "false"),
    r"None\b": ("Python's None", "null"),
    r"-?(nan|inf)\b": ("Python's nan or inf", '"NaN", "Infinity" or "-Infinity"'),
    r"\(": ("a Python tuple", "a list in square brackets"),
    r"\.\.\.|\u2026": ("a part left out", "the whole document"),
    r"<{7}|={7}|>{7}": ("a merge conflict", "JSON"),
    r"<[!?a-zA-Z]": ("HTML or XML", "JSON"),
    r"```": ("a Markdown fence", "only the JSON inside it"),
}
_IN_WORDS = "expected ident", "invalid number"
_WORD = re.compile(rb"[\w.+-]")
_LAST_WORD = re.compile(rb"[\w.+-]*\Z")
_VALUE_START = re.compile(r'["\[{\d-]|(true|false|null|NaN|Infinity)\b')


class Mistake(NamedTuple):
    """A message that names the cause first, and the offset of the byte that it is about."""

    message: str
    offset: int


def mistake_in(data: bytes, reason: str, stop: int) -> Mistake:
    """The mistake behind the reason that the parser gives for stopping at an offset."""
    if other := _not_text(data):
        return other
    if not data.strip(_SPACE):
        return _mistake("an empty document", "JSON", "no text", 0)
    if reason.startswith("EOF"):
        ends = {"string": "a closing quote", "list": '"]"', "object": '"}"'}
        what = ends.get(reason.rpartition(" ")[2], "a value")
        return _mistake("an unfinished document", what, "the end of the text", stop)
    for words, (cause, what) in _IN_STRINGS.items():
        if words in reason:
            if words != "control character":  # the parser stopped inside the escape, or after it
                stop = max(data.rfind(b"\\", 0, stop), 0)
            return _mistake(cause, what, show(_text_at(data, stop)), stop)
    # The parser stops inside a word that begins as a number, `null` or `NaN` does.
    word = _LAST_WORD.search(data, max(stop - _REACH, 0), stop)
    if word and word[0] and (reason in _IN_WORDS or _WORD.match(data, stop)):
        reason, stop = "expected value", word.start()
    text = _text_at(data, stop)
    return _mistake(*_cause(reason, text), show(text), stop)


def _mistake(cause: str, what: str, found: str, offset: int) -> Mistake:
    return Mistake(f"{cause}: expected {what}, found {found}", offset)


def _not_text(data: bytes) -> Mistake | None:
    """The mistake of bytes that are not text in UTF-8."""
    for starts, words in _STARTS.items():
        if data.startswith(starts):
            return _mistake(*words, 0)
    if b"\0" in data[:_REACH]:
        return _mistake("a binary file or another encoding", "UTF-8", "zero bytes, as in UTF-16", 0)
    try:
        data.decode()
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data":
            found = "half a character"
            return _mistake("an unfinished document", "a closing quote", found, error.start)
        found = f"the byte 0x{data[error.start]:02x}"
        return _mistake("another encoding, such as Latin-1", "UTF-8", found, error.start)
    return None


def _text_at(data: bytes, offset: int) -> str:
    """A little of the line from an offset on, or else the line break that is there."""
    text = data[offset : offset + _REACH].decode(errors="ignore")
    return re.split(r"[\r\n]", text)[0] or text[:1]


def _cause(reason: str, text: str) -> tuple[str, str]:
    """The cause and what was expected, for a place outside any string."""
    if reason == "trailing comma":
        return "a trailing comma", "another entry after it"
    for pattern, words in _FOREIGN.items():
        if re.match(pattern, text):
            return words
    if reason == "trailing characters":
        return "text after the document", "nothing more"
    if reason == "expected `:`":
        return "a missing colon", '":" after the key'
    if reason.startswith("expected `,`"):
        what = f'"," or "{reason[-2]}"'
        if text.startswith(("]", "}")):
            return "a bracket that does not match", what
        if text.startswith(":") and reason[-2] == "]":
            return "a list that is not closed", what
        is_value = _VALUE_START.match(text)
        return "a missing comma" if is_value else "a missing comma or a stray quote", what
    if text.startswith(","):
        return "a missing value or an extra comma", "an entry"
    if reason == "key must be a string":
        return "a key without quotes", "a key in double quotes"
    if re.match(r"[+-]|\.?\d", text):
        return "a malformed number", "one such as 10, 0.5 or -1e3"
    if text.startswith(("]", "}")):
        return "a missing value", "a value"
    return "text without quotes", "a JSON value"
