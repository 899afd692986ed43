"""Where an assertion goes: in a step that the suite has for it, into the Then that it belongs to, or in a new one."""

from collections.abc import Iterator

from scoring.analysis.steps.definitions import Definition
from scoring.analysis.steps.gherkin import GherkinStep
from scoring.model.values import Place
from scoring.strengthening.borrowing import accessor_for
from scoring.strengthening.changes import Change, Splice
from scoring.strengthening.group import Group, keys_of
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.new_steps import as_existing_step, as_new_step
from scoring.strengthening.queries import Answer, texts_in
from scoring.strengthening.step_body import StepBody
from scoring.strengthening.style import Style
from scoring.strengthening.wanted import Wanted
from scoring.strengthening.writing import Writer


def placings(group: Group, test: InspectedTest, wanted: Wanted) -> Iterator[Change | None]:
    """The best first."""
    yield as_existing_step(group, test, wanted)
    if wanted.belongs:
        yield _within_step(group, test, wanted, spelled_out=False)
    yield as_new_step(group, test, wanted)
    if test.steps[wanted.moment].type == "then":
        yield _within_step(group, test, wanted, spelled_out=True)


def _within_step(group: Group, test: InspectedTest, wanted: Wanted, *, spelled_out: bool) -> Change | None:
    """Unless `spelled_out`, a step with parameters takes only an assertion that is in their terms."""
    probe, definition = wanted.probe, test.analysis.bindings[test.steps[wanted.moment]]
    if definition is None or (uses := group.uses(definition.module, definition.function)) is None:
        return None
    module, function, body = definition.module, definition.function, StepBody(definition.module, definition.function)
    style = Style(module, test.analysis.modules)
    if not (driver := style.driver(body.context)) or (end := body.end_of_its_work()) is None:
        return None
    versions, accessor = set(), accessor_for(group, probe, body.context)
    for each, moment in uses:
        answer, arguments = probe.ask(page := each.pages[moment]), _arguments(definition, each.steps[moment])
        values = {name: value for value, name in arguments.items()}
        element = None if probe.many else body.variable_for(probe.places(page), page, values)
        finds_it = bool(element) or not set(probe.names) & set(arguments)
        is_general = finds_it and bool(texts_in(answer)) and set(texts_in(answer)) <= set(arguments)
        outcomes = [each.steps[at].text for at in each.outcomes_around(moment)]
        if body.is_parameterised and not (is_general or (spelled_out and len(uses) == 1)):
            return None
        if answer is None or not each.is_steady(probe, moment) or each.promises.contradiction(probe, answer, outcomes):
            return None
        lines = Writer(style, driver, function, arguments).assertion(probe, answer, element, accessor)
        versions.add(tuple(end.indent + line for line in lines))
    if len(versions) > 1:
        return None
    splices = [Splice(module.path, end.line, end.line, versions.pop())]
    return wanted.change(
        test,
        Place(file=module.path, line=function.lineno),
        (*style.imports, *splices, *body.idle_pass()),
        keys_of(each for each, _ in uses),
    )


def _arguments(definition: Definition, step: GherkinStep) -> dict[Answer, str]:
    """Each parameter's name, by its value."""
    match = definition.matcher.match(step.text) if definition.matcher else None
    return {
        found.value: found.name
        for found in (match and match.arguments) or ()
        if found.name and isinstance(found.value, str)
    }
