"""How a document is spelled as bytes."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, Self

from zarr_metadata.json_values.huge import encoded


@dataclass(frozen=True, kw_only=True)
class JSONWriter:
    """The settings for writing JSON. The defaults are those of `json.dumps`.

    Attributes:
        indent: A number of spaces, a string of white space, or None for a single line.
        sort_keys: Whether members are sorted by key.
        ensure_ascii: Whether other characters are escaped.
        trailing_newline: Whether the text ends with a newline.
    """

    indent: int | str | None = None
    sort_keys: bool = False
    ensure_ascii: bool = True
    trailing_newline: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.indent, str) and self.indent.strip(" \t\r\n"):
            raise ValueError(f"expected white space as an indent, found {self.indent!r}")

    @classmethod
    def from_dict(cls, settings: Mapping[str, Any]) -> Self:
        """A writer with these settings. A key that is not a setting raises `TypeError`."""
        return cls(**settings)

    def to_dict(self) -> dict[str, Any]:
        """The settings as a mapping."""
        return asdict(self)


@lru_cache(64)
def _encoder(writer: JSONWriter) -> json.JSONEncoder:
    return json.JSONEncoder(
        indent=writer.indent,
        sort_keys=writer.sort_keys,
        ensure_ascii=writer.ensure_ascii,
        check_circular=False,
    )


def write_tree(writer: JSONWriter, tree: Any) -> bytes:
    text = encoded(_encoder(writer), tree)
    return (text + "\n" if writer.trailing_newline else text).encode()
