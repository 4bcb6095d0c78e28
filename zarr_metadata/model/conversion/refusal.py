"""How a part of a v2 node says that v3 has nothing like it."""

from zarr_metadata.problems import Loc, MetadataValidationError, ValidationProblem, expected


def no_v3_form(loc: Loc, what: str, found: object) -> ValidationProblem:
    return expected(loc, "no_v3_form", what, found)


def refusal(loc: Loc, what: str, found: object) -> MetadataValidationError:
    return MetadataValidationError([no_v3_form(loc, what, found)])
