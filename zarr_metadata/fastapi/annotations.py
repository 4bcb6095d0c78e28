"""What a parameter's annotation asks for, and whether another type gives that."""

from collections.abc import Iterator
from types import UnionType
from typing import Annotated, Any, TypeAlias, Union, get_args, get_origin

from pydantic import AfterValidator, BeforeValidator, TypeAdapter, WrapValidator
from typing_inspection.typing_objects import is_typealiastype

from zarr_metadata.definition.bridge.plugin import InContext, plugins_of
from zarr_metadata.policy import Policy

Rule: TypeAlias = Policy | InContext

_CHECKS = Policy | InContext | AfterValidator | BeforeValidator | WrapValidator


def rules_in(annotation: Any, aliases: tuple[Any, ...] = ()) -> Iterator[Rule]:
    """Each policy and context that is written in an annotation. It does not look into classes."""
    if isinstance(annotation, Rule):
        yield annotation
    for part in get_args(annotation):
        yield from rules_in(part, aliases)
    alias = get_origin(annotation) or annotation
    if is_typealiastype(alias) and alias not in aliases:
        try:
            value = alias.__value__
        except NameError:  # it names a type that is imported only for type checkers
            return
        yield from rules_in(value, (*aliases, alias))


def rules_enforced_by(annotation: Any) -> Iterator[object]:
    """Each policy and context that pydantic applies somewhere in a value of this type."""
    for plugin in plugins_of(TypeAdapter(annotation)):
        yield from plugin.policies
        yield from map(InContext, plugin.contexts)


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
        yield from _members(parts[0], (*own, *checks))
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
