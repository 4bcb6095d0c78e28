"""Reading declarations, each with the definition that claims it."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from zarr_metadata import limits
from zarr_metadata.definition.base import Definition, Split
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
    unknown_key,
)
from zarr_metadata.wording import show

_TOO_DEEP = past_limit(
    (), "too_deep", f"{limits.DECLARATION_DEPTH} declarations inside one another"
)
TOO_MANY_DECLARATIONS = past_limit((), "too_long", f"{limits.DECLARATIONS:,} declarations")


class TooManyDeclarations(Exception):
    """Ends a read at once. It is no `ValueError`, which pydantic would note and go on from."""


def resolve(value: object, kind: type[Definition], context: Context) -> Declaration:
    """Read one declaration alone. Its problems, if any, are in `declaration.problems`."""
    scope = Scope(context)
    try:
        tree, problems = own(value)
    except MetadataValidationError as error:
        tree, problems = None, list(error.problems)
    if problems:
        return scope.read(kind.kind, tree, (None, None, problems))
    return scope.read_member(kind.kind, *kind.syntax.read_alone(tree))


Declaration.__restore__ = staticmethod(resolve)  # type: ignore[attr-defined]


class Scope:
    """One read of some declarations.

    Pydantic has it as its validation context, and calls `read` for each field that holds a
    declaration. So those of a layout and those inside another are read in the same way.
    """

    __slots__ = ("context", "count", "depth", "faults", "faulty", "has_unclaimed", "problem_count")

    def __init__(self, context: Context) -> None:
        self.context = context
        self.count = 0  # towards the limit on declarations
        self.depth = 0  # how many declarations lie around the one that is being read
        self.faults = 0  # goes up each time that a declaration with problems is handed out
        self.problem_count = 0
        self.has_unclaimed = False
        # A faulty configuration is validated again, which would double the work at each depth.
        self.faulty: dict[tuple[type, int, int], Declaration] = {}

    def read(self, kind: type[Definition], tree: Any, parts: Split | None = None) -> Declaration:
        """The declaration that a tree is. `parts` overrides what the kind's syntax makes of it."""
        context, faults_before = self.context, self.faults
        if parts is None:
            self.count += self.depth or 1
            if self.count > limits.DECLARATIONS:
                raise TooManyDeclarations
            if faults_before and (known := self.faulty.get((kind, id(tree), self.depth))):
                self.faults += 1
                return known
            if faults_before and self.problem_count > limits.PROBLEMS:
                parts = None, None, [TOO_MANY_PROBLEMS]
            elif self.depth >= limits.DECLARATION_DEPTH:
                parts = None, None, [_TOO_DEEP]
            elif type(tree) is str:
                return context.cache.entries.get((kind, tree)) or self._read_name(kind, tree)
        name, settings, problems = parts or kind.syntax.split(tree)
        draft: Any = DeclarationDraft()
        draft.read_as, draft.context, draft.nested = kind, context, None
        draft.tree, draft.name, draft.settings = tree, name, settings
        draft.definition = definition = context.by_name.get((kind, name))
        if definition is None or (problems and settings is None):
            problems = [*problems, *self._read_unusual(draft)]
        else:
            self.depth += 1
            try:
                draft.parsed = definition.checker.validate(settings, context=self)
            except ValidationError as error:
                problems = [*problems, *self._salvage(draft, settings, error)]
            self.depth -= 1
            if definition.rules and (found := run_rules(definition.rules, draft.parsed)):
                problems = [*problems, *_drop_settings(draft, found)]
        if problems or self.faults != faults_before:
            return self._finish_faulty(draft, problems)
        draft.problems = ()
        draft.__class__ = UnclaimedDeclaration if draft.definition is None else AcceptedDeclaration
        return draft  # type: ignore[no-any-return]

    def read_member(self, kind: type[Definition], key: str | None, tree: Any) -> Declaration:
        """A declaration that lies in no other. An extra field is named by its key."""
        settings, definition = tree, None if key is None else self.context.claimant(kind, key)
        # Any extension object may say whether it must be understood.
        has_flag = type(tree) is dict and type(tree.get("must_understand")) is bool
        if has_flag and definition is not None and definition.leaves_out_must_understand:
            settings = {name: value for name, value in tree.items() if name != "must_understand"}
        try:
            return self.read(kind, tree, None if key is None else (key, settings, ()))
        except TooManyDeclarations:
            return self.read(kind, tree, (key, None, [TOO_MANY_DECLARATIONS]))

    def _read_name(self, kind: type[Definition], name: str) -> Declaration:
        """Read a bare name, such as `"uint8"`, and let the context remember it."""
        declaration, cache = self.read(kind, name, kind.syntax.split(name)), self.context.cache
        # An unclaimed one is read each time, so that the scope comes to know of it.
        if type(declaration) is AcceptedDeclaration and cache.wants(name):
            cache.keep((kind, name), name, declaration)
        return declaration

    def _read_unusual(self, draft: Any) -> Sequence[ValidationProblem]:
        """Fill in a draft that is unclaimed, has no usable settings, or is one of a family."""
        kind, name = draft.read_as, draft.name
        draft.definition = definition = None if name is None else self.context.claimant(kind, name)
        draft.parsed = definition and PartialConfiguration(definition.configuration, {})
        if definition is None:
            self.has_unclaimed = True
            return () if name is None else kind.syntax.name_problems(name, draft.tree)
        if draft.settings is None:
            return ()
        # A name such as `r16` spells out its configuration, so its problems lie in the name.
        problems = Collector()
        stray = (unknown_key((key,), value, ()) for key, value in draft.settings.items())
        problems.add(stray, kind.syntax.settings_at)
        match = re.fullmatch(definition.pattern or "", name)
        parts = {key: text for key, text in (match.groupdict() if match else {}).items() if text}
        if any(text.isdecimal() and len(text) > limits.NAME_DIGITS for text in parts.values()):
            most = f"{limits.NAME_DIGITS} digits in a name"
            return [*problems, past_limit((), "too_many_digits", most)]
        settings = {key: int(text) if text.isdecimal() else text for key, text in parts.items()}
        try:
            draft.parsed, found = definition.checker.validate(settings), Collector()
        except ValidationError as error:
            found = self._salvage(draft, settings, error)
        found += _drop_settings(draft, run_rules(definition.rules, draft.parsed))
        problems.add(changed(p, loc=(), message=f"{p.message} in {show(name)}") for p in found)
        return problems

    def _salvage(self, draft: Any, settings: Any, error: ValidationError) -> Collector:
        """Give a draft what is usable of a configuration that pydantic refused. Returns why."""
        definition = draft.definition
        checker, problems = definition.checker, Collector()
        found = checker.problems(error, settings, self)
        usable = checker.salvage(settings, found, self)
        draft.parsed, draft.nested = PartialConfiguration(definition.configuration, usable), ()
        if checker.holds_declarations and found[-1] is not TOO_MANY_PROBLEMS:
            draft.nested = _Locator(self).declarations_in(definition, settings)
        problems.add(found, definition.syntax.settings_at)
        return problems

    def _finish_faulty(self, draft: Any, own_problems: Sequence[ValidationProblem]) -> Declaration:
        """Give a draft its own problems, followed by those of the declarations inside it."""
        problems = Collector(own_problems)
        for loc, inner in held_by(draft.parsed) if draft.nested is None else draft.nested:
            problems.add(inner.problems, draft.read_as.syntax.settings_at + loc)
        draft.problems = problems.listed()
        draft.__class__ = RefusedDeclaration if own_problems else AcceptedDeclaration
        self.faults += 1
        self.problem_count += len(own_problems)
        self.faulty[draft.read_as, id(draft.tree), self.depth] = draft
        return draft  # type: ignore[no-any-return]


def _drop_settings(draft: Any, found: Sequence[ValidationProblem]) -> Collector:
    """Take from a draft the settings that its rules refused. Returns their problems, located."""
    if found and draft.nested is None:
        draft.nested = tuple(held_by(draft.parsed))
    draft.parsed = without_faulty(draft.definition, draft.parsed, found)
    problems = Collector()
    problems.add(found, draft.read_as.syntax.settings_at)
    return problems


class _Locator(Scope):
    """Finds the declarations in a faulty configuration, of which pydantic returns nothing.

    Pydantic does tell the place of each error, so here every declaration is raised as one.
    """

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def read(self, kind: type[Definition], tree: Any, parts: Split | None = None) -> Declaration:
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
