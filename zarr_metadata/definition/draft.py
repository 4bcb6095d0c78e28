"""The attributes of a declaration, before it is frozen."""

from typing import Any

from zarr_metadata.json_values.views import HoldsTree


class DeclarationDraft(HoldsTree):
    """A declaration while it is filled in. It then takes the class of its sort, which is frozen.

    That is several times faster than setting the attributes of a frozen object. `Declaration` says
    what each attribute is.
    """

    __slots__ = (
        "context",
        "definition",
        "name",
        "nested",
        "parsed",
        "problems",
        "read_as",
        "settings",
        "tree",
    )
    tree: Any

    def __tree__(self) -> Any:
        return self.tree
