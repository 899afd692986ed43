"""A call frame says where the interpreter is."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from scoring.analysis.flow.abstract import NOTHING, Known, Variables, join
from scoring.analysis.flow.blindness import Handlers
from scoring.analysis.steps.modules import Function, Module


@dataclass
class CallFrame:
    """Holds the state of one call of one function."""

    module: Module
    scope: Variables
    active: tuple[Function | ast.Lambda, ...] = ()
    """These are the functions under way, outermost first."""
    step_type: str = ""
    """This is the type of the scenario's step for which it runs. A hook has none."""

    # These are inherited from the caller.
    condition: Known = NOTHING
    """This decides whether the current statement runs."""
    branching: bool = False
    skippable: bool = False
    catching: tuple[Handlers, ...] = ()
    """These are the handlers of each `try` around the current statement."""
    passed: frozenset[int] = frozenset()
    """These held checks must have passed for the current statement to run."""
    failed: frozenset[int] = frozenset()
    """These are the held checks whose failure is being handled."""

    exits: Known = NOTHING
    """This decided an earlier `return`, and so decides all that follows."""
    loop_exits: Known = NOTHING
    """This decided an earlier `break` or `continue`, and so decides all that follows until its loop ends."""
    may_have_left: bool = False
    """An earlier `return` may have skipped the current statement."""
    first_sleep: int = 0
    """This counts the sleeps that came before this call."""
    returned: list[Known] = field(default_factory=list)
    declared: dict[str, dict[str, Known]] = field(default_factory=dict)
    """This maps each global and nonlocal name to the variables that have it."""
    expressions: dict[str, ast.expr] = field(default_factory=dict)
    """This maps each variable that one assignment decides to the expression that was assigned."""
    at_yield: "Callable[[Known, CallFrame], None] | None" = None
    """This is called at the `yield` of a context manager or a fixture."""
    postponed: list[ast.stmt] | None = None
    """Once a fixture has yielded, this collects the statements of its teardown."""

    @property
    def guard(self) -> Known:
        return join([self.condition, self.exits, self.loop_exits])

    def variable(self, name: str) -> Known | None:
        variables = self.declared.get(name) or self.scope.holding(name)
        return variables.get(name) if variables else None

    def calling(self, module: Module, function: Function | ast.Lambda, scope: Variables) -> "CallFrame":
        """Returns the frame of a function that is called from here."""
        return CallFrame(
            module,
            scope,
            active=(*self.active, function),
            step_type=self.step_type,
            condition=self.guard,
            branching=self.branching,
            skippable=self.skippable,
            catching=self.catching,
            passed=self.passed,
            failed=self.failed,
        )

    @contextmanager
    def within(self, **changes: object) -> Iterator[None]:
        before = {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        yield
        vars(self).update(before)

    @contextmanager
    def decided_by(self, decider: Known, **changes: object) -> Iterator[None]:
        """The code in this block runs only for some values of the decider."""
        condition = join([self.condition, decider]) if decider.reads else self.condition
        with self.within(condition=condition, branching=True, **changes):
            yield
