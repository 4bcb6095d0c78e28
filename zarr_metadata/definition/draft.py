"""The attributes of a declaration."""

from zarr_metadata.json_values.views import (
    Written,
)


class Draft(Written):
    """A declaration while it is filled in. It then takes the class of its sort, which is frozen.

    That is several times faster than setting the attributes of a frozen object.
    """

    __slots__ = (
        "_context",
        "_nested",
        "_parsed",
        "_settings",
        "_tree",
        "definition",
        "name",
        "problems",
        "read_as",
    )
