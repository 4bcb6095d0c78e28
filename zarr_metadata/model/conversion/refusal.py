"""How a part of a v2 node says that v3 has nothing like it."""

from zarr_metadata.problems import Loc, MetadataValidationError, ValidationProblem, expected

NO_V3_FORM = "no_v3_form"


def no_v3_form(loc: Loc, what: str, found: object) -> ValidationProblem:
    return expected(loc, NO_V3_FORM, what, found)


def refusal(loc: Loc, what: str, found: object) -> MetadataValidationError:
    return MetadataValidationError([no_v3_form(loc, what, found)])
