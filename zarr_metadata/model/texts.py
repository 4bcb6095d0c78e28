"""The bytes that a reading came from, which give its report lines and columns.

A reading needs them only if it has something to place, or if they begin with a byte order mark,
which some implementations refuse. A model never has them.
"""

from codecs import BOM_UTF8
from typing import Any

from zarr_metadata.json_values.load import BYTES

# A reader keeps a document of this size without asking whether it is needed. Code that holds on
# to many readings calls `drop_needless_text`.
SMALL_BYTES = 2048


def as_bytes(value: object) -> bytes | None:
    """What a reader was given, if that was bytes, in a form that cannot change."""
    if value is None or type(value) is bytes:
        return value
    return bytes(value) if isinstance(value, BYTES) else None


def has_bom(data: object) -> bool:
    return type(data) is bytes and data.startswith(BOM_UTF8)


def keep_text(reading: Any, name: str | None, data: object, attributes: object = None) -> None:
    """Tell a reading that has just been made where it came from."""
    state = reading.__dict__
    state["file_name"], state["data"], state["attributes_data"] = name, data, attributes


def needs_text(reading: Any, data: object, attributes: object = None) -> bool:
    return has_bom(data) or has_bom(attributes) or _may_have_findings(reading)


def _may_have_findings(reading: Any) -> bool:
    """Whether a reading's report may have something to place."""
    record = reading.record
    if reading.problems or reading.remarks:
        return True
    if reading.covers_entries or record.entries is not None:
        return bool(reading.unclaimed_declarations)
    # An extra field is unclaimed, or holds entries that have not been read yet.
    return bool(record.extra_fields or record.unclaimed())


def drop_needless_text(reading: Any) -> None:
    """Let go of a reading's bytes if there is nothing to place in them."""
    texts = reading.data, reading.attributes_data
    if any(texts) and not needs_text(reading, *texts):
        keep_text(reading, reading.file_name, None)
