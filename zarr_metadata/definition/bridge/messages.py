"""Pydantic's errors as problems: located in the document, and in Zarr's words. And the reverse."""

from collections.abc import Iterable, Sequence
from typing import Any

from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError, ValidationError

from zarr_metadata import limits
from zarr_metadata.problems import (
    Loc,
    ValidationProblem,
    brief_loc,
    expected,
    missing,
    past_limit,
    unknown_key,
    with_position,
)
from zarr_metadata.wording import count, printable, show

_TYPES = {
    "int_type": "an integer",
    "float_type": "a number",
    "bool_type": "true or false",
    "string_type": "a string",
    "none_required": "null",
    **dict.fromkeys(["tuple_type", "list_type"], "a list"),
    **dict.fromkeys(["dict_type", "model_type", "model_attributes_type"], "an object"),
}
_VALUES = {
    "greater_than_equal": ("out_of_range", "at least {ge}"),
    "greater_than": ("out_of_range", "more than {gt}"),
    "less_than_equal": ("out_of_range", "at most {le}"),
    "less_than": ("out_of_range", "less than {lt}"),
    "multiple_of": ("out_of_range", "a multiple of {multiple_of}"),
    "int_parsing_size": ("out_of_range", "a smaller integer"),
    "union_tag_invalid": ("not_allowed", "one of {expected_tags} as its {discriminator}"),
    "union_tag_not_found": ("not_allowed", "an object with {discriminator}"),
    "finite_number": ("not_finite", "a finite number"),
    "string_too_short": ("wrong_length", "a string of length {min_length} or more"),
    "string_too_long": ("wrong_length", "a string of length {max_length} or less"),
    "string_pattern_mismatch": ("bad_spelling", "a string that matches {pattern}"),
    "too_short": ("wrong_length", "a length of {min_length} or more"),
    "too_long": ("wrong_length", "a length of {max_length} or less"),
}


def locate(error: ErrorDetails, tree: Any) -> tuple[Loc, bool]:
    """An error's place without union tags, and whether it came straight from a union's branch."""
    loc: list[str | int] = []
    steps, in_branch = error["loc"], False
    for index, step in enumerate(steps, 1):
        if type(tree) is dict:
            real = step in tree
        else:
            real = type(tree) is list and type(step) is int and 0 <= step < len(tree)
        in_branch = not real and not (index == len(steps) and error["type"] == "missing")
        if not in_branch:
            loc.append(step)
        if real:
            tree = tree[step]
    return tuple(loc), in_branch


def problems_of(
    errors: Iterable[ErrorDetails], tree: Any, keys: Sequence[str] | None = None, whose: str = ""
) -> list[ValidationProblem]:
    """One problem for each fault. `keys` are the members that the tree may have."""
    problems = []
    unions: dict[Loc, list[ErrorDetails]] = {}
    for error in errors:
        if _is_long_enough(error):
            continue  # pydantic counts only the entries that passed
        loc, in_branch = locate(error, tree)
        if in_branch:
            unions.setdefault(loc, []).append(error)
        else:
            problems.append(_problem(loc, [error], keys, whose))
    if unions:
        # A branch that got inside the value says more than those that refused it whole.
        places = [*unions, *(problem.loc for problem in problems)]
        entered = {loc[:length] for loc in places for length in range(len(loc))}
        problems += [
            _problem(at, group, keys, whose) for at, group in unions.items() if at not in entered
        ]
    return problems


def _is_long_enough(error: ErrorDetails) -> bool:
    if error["type"] != "too_short" or error["ctx"]["field_type"] not in ("Tuple", "List"):
        return False
    return type(error["input"]) is list and len(error["input"]) >= error["ctx"]["min_length"]


def _problem(
    loc: Loc, errors: list[ErrorDetails], keys: Sequence[str] | None, whose: str
) -> ValidationProblem:
    first = errors[0]
    found = first["input"]
    if first["type"] == "missing":
        return missing(loc)
    if first["type"] == "extra_forbidden":
        return unknown_key(loc, found, keys if len(loc) == 1 else None)
    if first["type"] == "too_long" and first["ctx"]["max_length"] == limits.LIST_LENGTH:
        return past_limit(loc, "too_long", count(limits.LIST_LENGTH, "entry"))
    wishes = [_wish(error) for error in errors]
    # Of a union, only the branches for this type of value matter, if there are any.
    wishes = [wish for wish in wishes if wish[0] != "wrong_type"] or wishes
    code = wishes[0][0]
    choices = dict.fromkeys(words for _, words in wishes)
    if "a number" in choices:
        choices.pop("an integer", None)
    what = " or ".join(choices) + whose
    if code == "custom":
        return ValidationProblem(loc, f"{what}, found {show(found)}", input=found)
    return expected(
        loc, code, what, found, "invalid_type" if code == "wrong_type" else "invalid_value"
    )


def _wish(error: ErrorDetails) -> tuple[str, str]:
    """The code of the rule that an error breaks, and what the rule wants."""
    kind, context = error["type"], error.get("ctx", {})
    if kind in _TYPES:
        return "wrong_type", _TYPES[kind]
    if kind in _VALUES:
        return _VALUES[kind][0], _VALUES[kind][1].format_map(context)
    if kind in ("literal_error", "enum"):
        choices = context["expected"].replace("'", '"')
        if not choices.startswith('"'):
            return "not_allowed", choices.lower()
        return "not_allowed" if type(error["input"]) is str else "wrong_type", choices
    if kind == "bad_spelling":
        return kind, error["msg"]
    # From a user's own validator, or a type that no built-in definition has.
    message = error["msg"].removeprefix("Value error, ").replace("Input should be", "expected")
    return "custom", printable(message[:300])


def validation_error(title: str, problems: Sequence[ValidationProblem]) -> ValidationError:
    """Problems as pydantic errors that any handler can write as JSON."""
    return ValidationError.from_exception_data(
        title,
        [
            InitErrorDetails(
                type=PydanticCustomError(p.code, with_position(p)),
                loc=brief_loc(p.loc),
                input=p.input,
            )
            for p in problems
        ],
    )
