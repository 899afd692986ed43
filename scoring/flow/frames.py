"""Where the interpreter is, and what it has collected."""

import ast
from dataclasses import dataclass, field, replace

from scoring.flow.abstract import NOTHING, UNSEEN, Known, depending_on, join
from scoring.flow.blindness import ANY_EXCEPTION
from scoring.flow.facts import Check, CheckKind, Flaw
from scoring.flow.wrappers import AnyBrowser
from scoring.static.modules import Function, Module


@dataclass
class Frame:
    """One call of one function."""

    module: Module
    variables: dict[str, Known]
    active: tuple[str, ...] = ()
    """The names of the functions under way, outermost first."""
    prepares: bool = False
    """It runs for a Given or When step."""
    condition: Known = NOTHING
    """What decides whether the current statement runs."""
    branching: bool = False
    skippable: bool = False
    swallowed: frozenset[str] = frozenset()
    exits: Known = NOTHING
    """What decided an earlier `return` or `break`, and so decides all that follows."""
    returned: list[Known] = field(default_factory=list)

    @property
    def guard(self) -> Known:
        return join([self.condition, self.exits])


@dataclass
class Collected:
    browser: AnyBrowser = field(default_factory=AnyBrowser)
    checks: list[Check] = field(default_factory=list)
    calls: dict[ast.Call, tuple[str, Module]] = field(default_factory=dict)
    """Every call that the scenario may come to, with its dotted name."""
    functions: dict[Function, Module] = field(default_factory=dict)
    """Those of the project that it may come to."""
    locators: list[str] = field(default_factory=list)
    unseen_calls: int = 0

    def failure(self, kind: CheckKind, node: ast.expr | ast.stmt, frame: Frame, raises: str) -> None:
        """Code that fails whenever it is reached checks whatever leads there."""
        self.check(kind, node, frame.guard if frame.guard.reads else UNSEEN, replace(frame, skippable=False), raises)

    def check(
        self,
        kind: CheckKind,
        node: ast.expr | ast.stmt,
        value: Known,
        frame: Frame,
        *raises: str,
        flaw: Flaw | None = None,
    ) -> None:
        if flaw is None and frame.swallowed & {*raises, *ANY_EXCEPTION}:
            if kind in (CheckKind.WAIT, CheckKind.LOOKUP):
                return  # catching these is the usual way to ask whether something is absent
            flaw = Flaw.SWALLOWED
        if frame.guard.reads:
            value = depending_on(value, frame.guard)
        if flaw is None and not value.reads:
            flaw = Flaw.CONSTANT
        evidence = frame.module.evidence(node)
        self.checks.append(
            Check(
                kind=kind,
                expression=ast.unparse(node)[:200] if kind is CheckKind.ASSERTION else evidence.quote or "",
                evidence=evidence,
                reads=tuple(sorted(value.reads)),
                literals=tuple(sorted(text[:300] for text in value.literals)),
                flaw=flaw,
                skippable=frame.skippable,
                loose=value.loose,
            )
        )
