"""Places an assertion: in a step that the suite has for it, in the Then that it belongs to, or in a new one."""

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
    """Yields the change for each way to place the assertion, the best first. One that does not work gives None."""
    yield as_existing_step(group, test, wanted)
    if wanted.belongs:
        yield _within_step(group, test, wanted, spelled_out=False)
    yield as_new_step(group, test, wanted)
    if test.steps[wanted.moment].type == "then":
        yield _within_step(group, test, wanted, spelled_out=True)


def _within_step(group: Group, test: InspectedTest, wanted: Wanted, *, spelled_out: bool) -> Change | None:
    """Unless `spelled_out`, a step with parameters takes only an assertion that is in their terms."""
    query = wanted.query
    definition = test.analysis.bindings[test.steps[wanted.moment]]
    if definition is None:
        return None
    module = definition.module
    function = definition.function
    uses = group.uses(module, function)
    if uses is None:
        return None
    body = StepBody(module, function)
    style = Style(module, test.analysis.modules)
    driver = style.driver(body.context)
    if not driver:
        return None
    end = body.end_of_its_work()
    if end is None:
        return None
    accessor = accessor_for(group, query, body.context)
    versions = set()
    for each, moment in uses:
        page = each.pages[moment]
        answer = query.ask(page)
        arguments = _arguments(definition, each.steps[moment])
        values = {name: value for value, name in arguments.items()}
        element = None if query.many else body.variable_for(query.places(page), page, values)
        finds_it = bool(element) or not set(query.names) & set(arguments)
        is_general = finds_it and bool(texts_in(answer)) and set(texts_in(answer)) <= set(arguments)
        outcomes = [each.steps[at].text for at in each.outcomes_around(moment)]
        if body.is_parameterised and not (is_general or (spelled_out and len(uses) == 1)):
            return None
        if answer is None or not each.is_steady(query, moment) or each.promises.contradiction(query, answer, outcomes):
            return None
        lines = Writer(style, driver, function, arguments).assertion(query, answer, element, accessor)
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
    """Returns each parameter's name, by its value."""
    match = definition.matcher.match(step.text) if definition.matcher else None
    if not match or not match.arguments:
        return {}
    return {found.value: found.name for found in match.arguments if found.name and isinstance(found.value, str)}
