"""A group holds tests that share their files, and so are changed together: a project, or one record."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from scoring.analysis.analysis import Analysis
from scoring.analysis.steps.modules import Function, Module
from scoring.strengthening.changes import Change, Splice
from scoring.strengthening.formatting import Formatter, formatted
from scoring.strengthening.inspected import InspectedTest, own_function
from scoring.strengthening.reading.source import line_after

Use = tuple[InspectedTest, int]
"""A test runs some code in the step that ends at that moment."""


@dataclass(frozen=True, eq=False)
class Group:
    files: Mapping[str, str]
    inspected: Sequence[InspectedTest]
    chosen: frozenset[str]
    """These are the keys of the tests to strengthen. The others need only stay right."""
    failing: Sequence[Analysis] = ()
    unknown: Sequence[Analysis] = ()
    """These tests were not inspected, as they did not run or are flaky. Nothing shows that a change suits them."""
    prefix: str = ""
    """A diff shows the files under this path. Those of a record are not on disk, so they stand under its key."""
    has_unread_tests: bool = False
    """The project has further tests, which may use any code but another test's own function."""
    formatter: Formatter | None = None

    def formatted(self, change: Change) -> Change:
        if self.formatter is None:
            return change
        splices = (formatted(splice, self.files[splice.file], self.formatter) for splice in change.splices)
        return replace(change, splices=tuple(splices))

    def may_affect_the_unknown(self, splice: Splice) -> bool:
        """A splice is safe if it adds a statement to a module, or stays in a function that they do not run."""
        if not (self.unknown or self.has_unread_tests):
            return False
        known = [*self.failing, *(each.analysis for each in self.inspected)]
        modules = (module for analysis in (*self.unknown, *known) for module in analysis.modules)
        module = next((module for module in modules if module.path == splice.file), None)
        if module is None:
            return False
        around = [node for node in module.nodes if isinstance(node, Function) and _holds(node, splice)]
        if not around:
            adds_a_statement = splice.start == splice.end and not "".join(splice.lines)[:1].isspace()
            return not adds_a_statement
        if any(runs(self.unknown, module, function) for function in around):
            return True
        return self.has_unread_tests and not any(_is_its_own(analysis, splice) for analysis in known)

    def functions(self) -> Iterator[tuple[Module, Function, list[InspectedTest]]]:
        """Yields the functions that a chosen test runs and that may be changed, each with all its tests."""
        wanted = (each for each in self.inspected if each.test.record_key in self.chosen)
        found = {(m.path, f.lineno): (m, f) for each in wanted for f, m in each.analysis.functions.items()}
        for module, function in found.values():
            tests = self._tests_of(module, function)
            if tests:
                yield module, function, tests

    def uses(self, test: InspectedTest, moment: int) -> list[Use] | None:
        """Returns each use of the code of that step: of its definition, or of its statement in the test's function.

        Returns None if it also runs where no inspection shows the page.
        """
        code = test.code_at(moment)
        if code is None or runs(self.failing, code.module, code.function):
            return None
        found = []
        for each in self._tests_of(code.module, code.function):
            own = _moments_like(test, moment, each)
            if not own:
                return None
            found += [(each, at) for at in own]
        return found or None

    def _tests_of(self, module: Module, function: Function) -> list[InspectedTest]:
        """Returns none if a test that was not inspected may run the function too."""
        tests = [each for each in self.inspected if runs([each.analysis], module, function)]
        if not tests or runs(self.unknown, module, function):
            return []
        first = tests[0]
        if first.test.has_gherkin or own_function(first.analysis)[1].lineno != function.lineno:
            return [] if self.has_unread_tests else tests
        return [] if self.has_unread_tests and _has_unseen_heirs(module, function, tests) else tests


def _has_unseen_heirs(module: Module, method: Function, tests: Sequence[InspectedTest]) -> bool:
    """Tells whether a class that none of the tests is in inherits the method."""
    classes = [node for node in module.nodes if isinstance(node, ast.ClassDef)]
    family = {node.name for node in classes if method in node.body}
    for node in classes:
        if family.intersection(map(module.dotted_name, node.bases)):
            family.add(node.name)
    seen = {name for each in tests for name in (each.test.node or "").split("::")}
    return any(name.startswith("Test") for name in family - seen)


def _moments_like(test: InspectedTest, moment: int, other: InspectedTest) -> list[int]:
    """Returns the moments at which the other test ends a step with the same code. In a loop, that is its last turn."""
    step = test.steps[moment]
    if not test.test.has_gherkin:
        return [at for at, theirs in other.steps.items() if theirs.line == step.line][-1:]
    ours = test.analysis.bindings[step]
    assert ours
    bound = {at: other.analysis.bindings[theirs] for at, theirs in other.steps.items()}
    home = ours.module.path, ours.function.lineno
    return [at for at, by in bound.items() if by and (by.module.path, by.function.lineno) == home]


def _is_its_own(analysis: Analysis, splice: Splice) -> bool:
    """Tells whether the splice lies in the test's own function. A scenario has none."""
    first = analysis.scenario.steps[0]
    if first.evidence.file_path != splice.file or splice.file.endswith(".feature"):
        return False
    return _holds(own_function(analysis)[1], splice)


def _holds(function: Function, splice: Splice) -> bool:
    start = min([function.lineno, *(decorator.lineno for decorator in function.decorator_list)])
    end = line_after(function)
    return start <= splice.start < end and splice.end <= end


def runs(scenarios: Iterable[Analysis], module: Module, function: Function) -> bool:
    return any(
        (theirs.path, other.lineno) == (module.path, function.lineno)
        for scenario in scenarios
        for other, theirs in scenario.functions.items()
    )


def keys_of(tests: Iterable[InspectedTest]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.test.record_key for each in tests))
