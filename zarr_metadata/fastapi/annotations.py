"""What a parameter's annotation asks for, and whether another type gives that."""

import operator
from collections.abc import Iterable, Iterator
from functools import reduce
from types import NoneType, UnionType
from typing import Annotated, Any, Never, TypeAlias, Union, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    PlainValidator,
    SkipValidation,
    TypeAdapter,
    WrapValidator,
)
from typing_inspection.typing_objects import is_typealiastype

from zarr_metadata.definition.bridge.plugin import InContext, plugins_of
from zarr_metadata.definition.several import contexts_in
from zarr_metadata.policy import Policy
from zarr_metadata.store import Hierarchy

Rule: TypeAlias = Policy | InContext

_CHECKS = Policy | InContext | AfterValidator | BeforeValidator | WrapValidator
RULE_REPLACED = (
    "pydantic drops a Policy or InContext that a PlainValidator or SkipValidation follows. "
    "Use a BeforeValidator or an AfterValidator"
)


def rules_in(annotation: Any) -> Iterator[Rule]:
    """Each policy and context that is written in an annotation. It does not look into classes."""
    return _one_by_one(part for part in _parts(annotation) if isinstance(part, Rule))


def replaces_a_rule(annotation: Any) -> bool:
    """Whether a type, or a model in it, has a rule that a later annotation throws away."""
    pending, models = [annotation], set()
    for part in (part for each in pending for part in _parts(each)):  # `pending` grows
        if isinstance(part, type) and issubclass(part, BaseModel) and part not in models:
            models.add(part)
            pending += (
                Annotated[f.annotation, *f.metadata, None] for f in part.model_fields.values()
            )
        written = get_args(part) if get_origin(part) is Annotated else ()
        for at, extra in enumerate(written):
            is_plain = extra is SkipValidation or type(extra) in (PlainValidator, SkipValidation)
            if is_plain and any(any(rules_in(earlier)) for earlier in written[:at]):
                return True
    return False


def _parts(annotation: Any, aliases: tuple[Any, ...] = ()) -> Iterator[Any]:
    """An annotation and all that is written in it, also behind aliases."""
    yield annotation
    for part in get_args(annotation):
        yield from _parts(part, aliases)
    alias = get_origin(annotation) or annotation
    if is_typealiastype(alias) and alias not in aliases:
        try:
            value = alias.__value__
        except NameError:  # it names a type that is imported only for type checkers
            return
        yield from _parts(value, (*aliases, alias))


def rules_enforced_by(annotation: Any) -> Iterator[object]:
    """Each policy and context that pydantic applies somewhere in a value of this type."""
    yield from checks_of_hierarchy(annotation) or ()
    if (documents := without_hierarchy(annotation)) is not Never:
        for plugin in plugins_of(TypeAdapter(documents)):
            yield from plugin.policies
            yield from map(InContext, plugin.contexts)


def checks_of_hierarchy(annotation: Any) -> tuple[Any, ...] | None:
    """The checks on the `Hierarchy` that a type is or has in its union, or None if there is none."""
    found = [checks for member, checks in _members(annotation, ()) if member is Hierarchy]
    return tuple(_in_force(sum(found, ()))) if found else None


def without_hierarchy(annotation: Any) -> Any:
    """The rest of a type with its annotations, or `Never` if it is only a `Hierarchy`."""
    if checks_of_hierarchy(annotation) is None:
        return annotation
    origin, parts = get_origin(annotation), get_args(annotation)
    if is_typealiastype(annotation):
        return without_hierarchy(annotation.__value__)
    if origin is Annotated:
        rest = without_hierarchy(parts[0])
        return Never if rest is Never else Annotated[rest, *parts[1:]]
    others = [rest for part in parts if (rest := without_hierarchy(part)) is not Never]
    return reduce(operator.or_, others) if any(o is not NoneType for o in others) else Never


def _one_by_one(checks: Iterable[Any]) -> Iterator[Any]:
    """The checks, with an `InContext` for each format in place of one for both."""
    for check in checks:
        if isinstance(check, InContext):
            yield from map(InContext, contexts_in(check.context))
        else:
            yield check


def satisfies(given: Any, asked: Any) -> bool:
    """Whether each value read as `given` has the type `asked`, and has passed its checks."""
    return _satisfies(given, (), asked, ())


def _satisfies(given: Any, done: tuple[Any, ...], asked: Any, wanted: tuple[Any, ...]) -> bool:
    """`done` and `wanted` are the checks that annotate the containers around each type."""
    if given == asked and _includes(done, wanted):
        return True
    return all(
        any(_member_satisfies(*member, *choice) for choice in _members(asked, wanted))
        for member in _members(given, done)
    )


def _member_satisfies(
    given: Any, done: tuple[Any, ...], asked: Any, wanted: tuple[Any, ...]
) -> bool:
    if asked is Any or asked == given:
        return _includes(done, wanted)
    classes = get_origin(given) or given, get_origin(asked) or asked
    if not all(isinstance(cls, type) for cls in classes) or not issubclass(*classes):
        return False
    if get_args(given) and len(get_args(given)) == len(get_args(asked)):
        pairs = zip(get_args(given), get_args(asked), strict=True)
        return all(_satisfies(mine, done, theirs, wanted) for mine, theirs in pairs)
    return _includes(done, wanted) and all(part is Any for part in get_args(asked))


def _members(annotation: Any, checks: tuple[Any, ...]) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """Each member of a union with the checks that apply to it, the outermost last."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if is_typealiastype(annotation):
        yield from _members(annotation.__value__, checks)
    elif origin is Annotated:
        own = [extra for extra in parts[1:] if isinstance(extra, _CHECKS)]
        yield from _members(parts[0], (*_one_by_one(own), *checks))
    elif origin in (Union, UnionType):
        for part in parts:
            yield from _members(part, checks)
    else:
        yield annotation, checks


def _includes(done: tuple[Any, ...], wanted: tuple[Any, ...]) -> bool:
    return all(check in _in_force(done) for check in _in_force(wanted))


def _in_force(checks: tuple[Any, ...]) -> list[Any]:
    """The checks, less each context that a later one of the same format replaces."""
    contexts = {type(check.context): check for check in checks if isinstance(check, InContext)}
    return [*contexts.values(), *(check for check in checks if not isinstance(check, InContext))]
