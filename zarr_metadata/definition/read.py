"""Reading declarations, each with the definition that claims it."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from zarr_metadata import limits
from zarr_metadata.definition.base import Definition
from zarr_metadata.definition.bridge.messages import locate
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.declarations import (
    AcceptedDeclaration,
    Declaration,
    Located,
    RefusedDeclaration,
    UnclaimedDeclaration,
    held_by,
)
from zarr_metadata.definition.draft import DeclarationDraft
from zarr_metadata.definition.rules import PartialConfiguration, run_rules, without_faulty
from zarr_metadata.json_values.own import own
from zarr_metadata.problems import (
    TOO_MANY_PROBLEMS,
    Collector,
    MetadataValidationError,
    ValidationProblem,
    changed,
    past_limit,
    under,
    unknown_key,
)
from zarr_metadata.wording import show

_TOO_DEEP = past_limit(
    (), "too_deep", f"{limits.DECLARATION_DEPTH} declarations inside one another"
)


def resolve(value: object, kind: type[Definition], context: Context) -> Declaration:
    """Read one declaration alone. Its problems, if any, are in `declaration.problems`."""
    scope = Scope(context)
    try:
        tree, problems = own(value)
    except MetadataValidationError as error:
        tree, problems = None, list(error.problems)
    if problems:
        return scope.declare(kind.kind, tree, None, None, problems)
    name, tree = kind.syntax.read_alone(tree)
    return scope.read(kind.kind, tree) if name is None else scope.read_member(kind.kind, name, tree)


Declaration.__restore__ = staticmethod(resolve)  # type: ignore[attr-defined]


class Scope:
    """One read of some declarations. Pydantic has it as its validation context, and calls `read`
    for each field that holds one. So a declaration inside another is read in the same way.
    """

    __slots__ = ("context", "depth", "faults", "faulty", "problem_count")

    def __init__(self, context: Context) -> None:
        self.context = context
        self.depth = 0  # how many declarations lie around the one that is being read
        self.faults = 0  # goes up each time that a declaration with problems is handed out
        self.problem_count = 0
        # A faulty configuration is validated again, which would double the work at each depth.
        self.faulty: dict[tuple[type, int, int], Declaration] = {}

    def read(self, kind: type[Definition], tree: Any) -> Declaration:
        """The declaration that a tree is."""
        if self.faults:
            if known := self.faulty.get((kind, id(tree), self.depth)):
                self.faults += 1
                return known
            if self.problem_count > limits.PROBLEMS:
                return self.declare(kind, tree, None, None, [TOO_MANY_PROBLEMS])
        if self.depth >= limits.DECLARATION_DEPTH:
            return self.declare(kind, tree, None, None, [_TOO_DEEP])
        is_name = type(tree) is str
        declaration: Declaration | None = (
            self.context.cache.entries.get((kind, tree)) if is_name else None
        )
        if declaration is None:
            name, settings, problems = kind.syntax.split(tree)
            declaration = self.declare(kind, tree, name, settings, problems)
            if declaration.problems:
                self.faulty[kind, id(tree), self.depth] = declaration
            elif is_name and self.context.cache.wants(tree):
                self.context.cache.keep((kind, tree), tree, declaration)
        return declaration

    def read_member(self, kind: type[Definition], key: str, tree: Any) -> Declaration:
        """The declaration that a member is, named by its key."""
        settings, definition = tree, self.context.definition_of(kind, key)
        # Any extension object may say whether it must be understood.
        has_flag = type(tree) is dict and type(tree.get("must_understand")) is bool
        if has_flag and definition is not None and definition.leaves_out_must_understand:
            settings = {name: value for name, value in tree.items() if name != "must_understand"}
        return self.declare(kind, tree, key, settings, ())

    def declare(
        self,
        kind: type[Definition],
        tree: Any,
        name: str | None,
        settings: Any,
        problems: Sequence[ValidationProblem],
    ) -> Declaration:
        """The declaration with this name and these settings. `problems` are those of its syntax."""
        draft: Any = DeclarationDraft()
        draft.read_as, draft.tree, draft.name, draft.settings = kind, tree, name, settings
        draft.context = self.context
        draft.definition = definition = self.context.definition_of(kind, name)
        draft.parsed = draft.nested = None
        faults_before = self.faults
        if definition is None:
            if name is not None:
                problems = [*problems, *kind.syntax.name_problems(name, tree)]
        elif settings is None and problems:
            draft.parsed = PartialConfiguration(definition.configuration, {})
        elif definition.pattern:
            problems = [*problems, *self._parse_name(draft)]
        elif found := self._parse(draft, settings):
            problems = [*problems, *under(kind.syntax.settings_at, found)]
        has_faults = problems or self.faults != faults_before
        draft.problems = self._with_nested(draft, problems) if has_faults else ()
        if problems:
            draft.__class__ = RefusedDeclaration
        else:
            draft.__class__ = UnclaimedDeclaration if definition is None else AcceptedDeclaration
        return draft  # type: ignore[no-any-return]

    def _parse(self, draft: Any, settings: Any) -> Sequence[ValidationProblem]:
        """Give the draft whatever is usable of its configuration. Returns that one's own problems."""
        definition = draft.definition
        problems: Sequence[ValidationProblem] = ()
        self.depth += 1
        try:
            parsed = definition.checker.validate(settings, context=self)
        except ValidationError as error:
            checker = definition.checker
            problems = checker.problems(error, settings, self)
            parsed = PartialConfiguration(
                definition.configuration, checker.salvage(settings, problems, self)
            )
            can_locate = checker.holds_declarations and problems[-1] is not TOO_MANY_PROBLEMS
            draft.nested = (
                _Locator(self).declarations_in(definition, settings) if can_locate else ()
            )
        self.depth -= 1
        if definition.rules and (found := run_rules(definition.rules, parsed)):
            problems = [*problems, *found]
            draft.nested = tuple(held_by(parsed)) if draft.nested is None else draft.nested
            parsed = without_faulty(definition, parsed, found)
        draft.parsed = parsed
        return problems

    def _parse_name(self, draft: Any) -> list[ValidationProblem]:
        """The same for a name such as `r16`, which spells out its configuration."""
        definition, name = draft.definition, draft.name
        problems = Collector()
        stray = (unknown_key((key,), value, ()) for key, value in draft.settings.items())
        problems.add(stray, definition.syntax.settings_at)
        match = re.fullmatch(definition.pattern, name)
        parts = {key: text for key, text in (match.groupdict() if match else {}).items() if text}
        if any(text.isdecimal() and len(text) > limits.NAME_DIGITS for text in parts.values()):
            draft.parsed = PartialConfiguration(definition.configuration, {})
            most = f"{limits.NAME_DIGITS} digits in a name"
            return [*problems, past_limit((), "too_many_digits", most)]
        settings = {key: int(text) if text.isdecimal() else text for key, text in parts.items()}
        for problem in self._parse(draft, settings):
            problems.append(changed(problem, loc=(), message=f"{problem.message} in {show(name)}"))
        return problems

    def _with_nested(
        self, draft: Any, own_problems: Sequence[ValidationProblem]
    ) -> tuple[ValidationProblem, ...]:
        """A declaration's own problems, followed by those of the declarations inside it."""
        self.faults += 1
        self.problem_count += len(own_problems)
        problems = Collector(own_problems)
        for loc, inner in held_by(draft.parsed) if draft.nested is None else draft.nested:
            problems.add(inner.problems, draft.read_as.syntax.settings_at + loc)
        return problems.listed()


class _Locator(Scope):
    """Finds the declarations in a faulty configuration, of which pydantic returns nothing.

    Pydantic does tell the place of each error, so here every declaration is raised as one.
    """

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def read(self, kind: type[Definition], tree: Any) -> Declaration:
        raise _DeclarationHere(self.scope.read(kind, tree))

    def declarations_in(self, definition: Definition, settings: Any) -> tuple[Located, ...]:
        found = {}
        for error in definition.checker.every_error(settings, self):
            if isinstance(cause := error.get("ctx", {}).get("error"), _DeclarationHere):
                found[locate(error, settings)[0]] = cause.args[0]
        return tuple(found.items())


class _DeclarationHere(ValueError):
    def __str__(self) -> str:
        return "a declaration"
