"""A zipped store as a request's body: the `Hierarchy` in the type that a dependency reads."""

import io
import zipfile
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import TypeAdapter

from zarr_metadata.definition.bridge.plugin import InContext
from zarr_metadata.definition.several import contexts_in
from zarr_metadata.fastapi.annotations import checks_of_hierarchy
from zarr_metadata.policy import Policy
from zarr_metadata.problems import MetadataValidationError, ValidationProblem
from zarr_metadata.store import Hierarchy, StoreError, read_hierarchy


def looks_zipped(data: bytes, name: str | None) -> bool:
    """Whether a body was meant as a zip file. No JSON text begins as one does."""
    return data.startswith(b"PK") or (name or "").lower().endswith(".zip")


@dataclass(frozen=True)
class ZipReader:
    """Reads zipped stores with the contexts, policies and validators of an annotation."""

    checks: tuple[Any, ...]
    validators: TypeAdapter[Any]

    @classmethod
    def of(cls, annotation: Any) -> "ZipReader | None":
        """The reader for the `Hierarchy` in an annotation, or None if it has none."""
        checks = checks_of_hierarchy(annotation)
        if checks is None:
            return None
        others = [check for check in checks if not isinstance(check, Policy | InContext)]
        return cls(checks, TypeAdapter(Annotated[Any, *others, None]))

    def read(self, data: bytes, *, must_be_valid: bool) -> Any:
        """The hierarchy in the bytes of a zip file. Raises `MetadataValidationError`."""
        contexts = [
            c for i in self.checks if isinstance(i, InContext) for c in contexts_in(i.context)
        ]
        policies = [check for check in self.checks if isinstance(check, Policy)]
        # Other bytes must not reach `read_hierarchy`, which takes more than zip files.
        if not (data.startswith(b"PK") and _has_directory(data)):
            raise _bad_zip("other bytes, or only the start of one")
        try:
            hierarchy: Hierarchy = read_hierarchy(
                io.BytesIO(data), context=contexts, policy=policies
            )
        except StoreError as error:
            raise _bad_zip(f"one that fails: {error}") from None
        if must_be_valid and hierarchy.problems:
            raise MetadataValidationError(hierarchy.problems)
        return self.validators.validate_python(hierarchy)


def _has_directory(data: bytes) -> bool:
    try:
        return zipfile.is_zipfile(io.BytesIO(data))
    except zipfile.BadZipFile:  # such as one part of an archive that spans disks
        return False


def _bad_zip(found: str) -> MetadataValidationError:
    problem = ValidationProblem((), f"expected a zip file, found {found}", code="bad_zip")
    return MetadataValidationError([problem])
