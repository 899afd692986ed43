"""A group holds tests that share their files, and so are changed together: a Behave project, or one record."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from scoring.analysis.analysis import Analysis
from scoring.analysis.steps.modules import Function, Module
from scoring.strengthening.changes import Splice
from scoring.strengthening.inspected import InspectedTest


@dataclass(frozen=True, eq=False)
class Group:
    files: Mapping[str, str]
    inspected: Sequence[InspectedTest]
    chosen: frozenset[str]
    """These are the keys of the tests to strengthen. The others need only stay right."""
    failing: Sequence[Analysis] = ()
    unknown: Sequence[Analysis] = ()
    """These scenarios did not run, or are flaky. Nothing could show that a change leaves them right."""
    prefix: str = ""
    """A diff shows the files under this path. Those of a record are not on disk, so they stand under its key."""

    def may_affect_the_unknown(self, splice: Splice) -> bool:
        """A splice is safe if it adds a statement to a module, or stays in a function that they do not run."""
        if not self.unknown:
            return False
        for module in self.unknown[0].modules:
            if module.path != splice.file:
                continue
            around = [node for node in module.nodes if isinstance(node, Function) and _holds(node, splice)]
            if around:
                return any(runs(self.unknown, module, function) for function in around)
            adds_a_statement = splice.start == splice.end and not "".join(splice.lines)[:1].isspace()
            return not adds_a_statement
        return False

    def functions(self) -> Iterator[tuple[Module, Function, list[InspectedTest]]]:
        """Yields the functions that a chosen test runs and that may be changed, each with all its tests."""
        wanted = (each for each in self.inspected if each.test.record_key in self.chosen)
        found = {(m.path, f.lineno): (m, f) for each in wanted for f, m in each.analysis.functions.items()}
        for module, function in found.values():
            if not runs(self.unknown, module, function):
                yield module, function, [each for each in self.inspected if runs([each.analysis], module, function)]

    def uses(self, module: Module, function: Function) -> list[tuple[InspectedTest, int]] | None:
        """Returns each moment at which the function ends as a step.

        Returns None if it also runs where no inspection shows the page.
        """
        if runs([*self.failing, *self.unknown], module, function):
            return None
        found = []
        for each in self.inspected:
            if not runs([each.analysis], module, function):
                continue
            bound = {moment: each.analysis.bindings[step] for moment, step in each.steps.items()}
            own = [
                at
                for at, by in bound.items()
                if by and (by.module.path, by.function.lineno) == (module.path, function.lineno)
            ]
            if not own:
                return None
            found += [(each, moment) for moment in own]
        return found


def _holds(function: Function, splice: Splice) -> bool:
    start = min([function.lineno, *(decorator.lineno for decorator in function.decorator_list)])
    end = (function.end_lineno or 0) + 1
    return start <= splice.start < end and splice.end <= end


def runs(scenarios: Iterable[Analysis], module: Module, function: Function) -> bool:
    return any(
        (theirs.path, other.lineno) == (module.path, function.lineno)
        for scenario in scenarios
        for other, theirs in scenario.functions.items()
    )


def keys_of(tests: Iterable[InspectedTest]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.test.record_key for each in tests))
