"""xarray with cftime installed, as `xarray.open_datatree(store, engine="zarr").load()`.

It reads with zarr-python, and adds the rules in `portability/xarray/`.
"""

from collections.abc import Iterable
from dataclasses import replace

from zarr_metadata.portability.implementations.zarr_python import ZARR_PYTHON
from zarr_metadata.portability.rules import Rule
from zarr_metadata.portability.subjects import Subject
from zarr_metadata.portability.verdicts import Reason
from zarr_metadata.portability.xarray.stores import store_reasons


class _DatasetRules(Rule[Subject]):
    """All of xarray's own rules as one, since they share the work of finding its datasets."""

    def __init__(self) -> None:
        super().__init__("refuses", "what is no tree of datasets", lambda subject: (), None)

    def reasons(self, subject: Subject) -> Iterable[Reason]:
        return store_reasons(subject)


def _through_xarray(rule: Rule[Subject]) -> Rule[Subject]:
    """xarray asks for no node by name, so it leaves out an unlisted one with no error."""
    is_unlisted = rule.what == "a node that consolidated metadata lacks"
    what = "a store whose consolidated metadata lacks a node: it leaves the node out"
    return replace(rule, outcome="misreads", what=what) if is_unlisted else rule


XARRAY = replace(
    ZARR_PYTHON,
    name="xarray",
    version="2026.12.0",
    store_rules=[*map(_through_xarray, ZARR_PYTHON.store_rules), _DatasetRules()],
)
