"""Adds an assertion to the definition of a Then step, if it holds in every scenario that has the step."""

from scoring.analysis.steps.definitions import Definition
from scoring.analysis.steps.gherkin import GherkinStep
from scoring.model.values import Place
from scoring.strengthening.changes import Change, Splice
from scoring.strengthening.group import Group, keys_of
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.pages.queries import Answer, texts_in
from scoring.strengthening.placing.borrowing import lines_for
from scoring.strengthening.placing.step_body import StepBody
from scoring.strengthening.wanted import Wanted
from scoring.strengthening.writers import writer_for


def within_step(group: Group, test: InspectedTest, wanted: Wanted, *, spelled_out: bool) -> Change | None:
    """Unless `spelled_out`, a step with parameters takes only an assertion that is in their terms."""
    query = wanted.query
    definition = test.analysis.bindings[test.steps[wanted.moment]]
    if definition is None:
        return None
    module = definition.module
    function = definition.function
    uses = group.uses(test, wanted.moment)
    body = StepBody(module, function)
    end = body.end_of_its_work()
    if uses is None or end is None:
        return None
    versions = set()
    for each, moment in uses:
        page = each.pages[moment]
        answer = query.ask(page)
        arguments = arguments_of(definition, each.steps[moment])
        values = {name: value for value, name in arguments.items()}
        element = None if query.many else body.variable_for(query.places(page), page, values)
        finds_it = bool(element) or not set(query.names) & set(arguments)
        is_general = finds_it and bool(texts_in(answer)) and set(texts_in(answer)) <= set(arguments)
        # pytest-bdd gives a step its fixtures as parameters too.
        has_parameters = bool(arguments) if test.test.runner == "pytest" else body.is_parameterised
        if has_parameters and not (is_general or (spelled_out and len(uses) == 1)):
            return None
        writer = writer_for(each, each.scope(module, function, end.line), arguments)
        if writer is None or not wanted.holds_in(each, moment):
            return None
        lines = lines_for(group, each, wanted._replace(moment=moment), writer, body.context, element)
        if lines is None:
            return None
        versions.add((*writer.imports, Splice(module.path, end.line, end.line, tuple(end.indent + x for x in lines))))
    if len(versions) > 1:
        return None
    place = Place(file=module.path, line=function.lineno)
    return wanted.change(test, place, (*versions.pop(), *body.idle_pass()), keys_of(each for each, _ in uses))


def arguments_of(definition: Definition | None, step: GherkinStep) -> dict[Answer, str]:
    """Returns each parameter's name, by its value."""
    match = definition.matcher.match(step.text) if definition and definition.matcher else None
    arguments = getattr(match, "arguments", None) or ()
    return {found.value: found.name for found in arguments if found.name and isinstance(found.value, str)}
