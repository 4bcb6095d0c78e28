"""Marking a context, and all that is in it, as built in."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from zarr_metadata.definition.base import Definition
from zarr_metadata.definition.bridge.messages import validation_error
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.read import resolve
from zarr_metadata.problems import ValidationProblem, changed

T = TypeVar("T", bound=Context)
MoreChecks = Callable[[Declaration], Iterable[ValidationProblem]]


def ready_made(module: str, name: str, context: T, more: MoreChecks = lambda _: ()) -> T:
    """The context, which users import by that name from that module.

    Pickles then name it and its definitions, and do not copy them. Each configuration class also
    gets its definition's rules, so that no invalid instance can be built. `more` gives the problems
    that a declaration would have in any array.
    """
    vars(context)["home"] = module, name
    for definition in context.definitions():
        if definition.home is None:
            vars(definition)["home"] = module, name
            cls = definition.configuration
            if getattr(cls, "__definitions__", ()) == (definition,) and not definition.pattern:
                cls.__check__ = partial(_checked, definition, context, more)
    return context


def _checked(definition: Definition, context: Context, more: MoreChecks, instance: Any) -> Any:
    value = definition.syntax.as_written(definition.name, instance)
    declaration = resolve(value, definition.kind, context)
    if problems := declaration.problems or tuple(more(declaration)):
        start = len(definition.syntax.settings_at)
        located = [changed(problem, loc=problem.loc[start:]) for problem in problems]
        raise validation_error(type(instance).__name__, located)
    return instance
