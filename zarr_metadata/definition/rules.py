"""Running a definition's rules, on a configuration that may have faulty settings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.problems import Collector, ValidationProblem

Problems: TypeAlias = Iterable[ValidationProblem]
"""What a rule yields or returns."""


def run_rules(
    rules: Iterable[Callable[..., Problems | None]], *arguments: Any
) -> Sequence[ValidationProblem]:
    """The problems that rules yield, skipping each rule from where it needs a faulty setting."""
    problems = None
    for rule in rules:
        try:
            for problem in rule(*arguments) or ():
                problems = problems or Collector()
                problems.append(problem)
                if problems.is_full:
                    return problems
        except FaultySetting:
            continue
    return problems or ()


class FaultySetting(AttributeError):
    """A rule read a setting that has a problem."""


class PartialConfiguration:
    """What is left of a configuration with problems. Reading a faulty setting raises `FaultySetting`."""

    def __init__(self, type_: Any, settings: Mapping[str, Any]) -> None:
        vars(self).update(settings, _type=type_)

    def __getattr__(self, name: str) -> Any:
        if name in getattr(self._type, "__pydantic_fields__", (name,)) or hasattr(
            Configuration, name
        ):
            raise FaultySetting(name)
        member = getattr(self._type, name)  # a method or a property of the configuration's class
        return member.__get__(self) if hasattr(member, "__get__") else member

    def __iter__(self) -> Any:
        raise FaultySetting


def without_faulty(definition: Any, configuration: Any, problems: Problems) -> Any:
    """The configuration less the settings in which the problems lie."""
    faulty = {definition.checker.names.get(problem.loc[0]) for problem in problems if problem.loc}
    if not faulty - {None}:
        return configuration
    settings = {k: v for k, v in vars(configuration).items() if k not in faulty and k != "_type"}
    return PartialConfiguration(definition.configuration, settings)
