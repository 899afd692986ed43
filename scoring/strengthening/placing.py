"""Where an assertion goes: into the Then step that it belongs to or, if none can take it, into a new one."""

import ast
import re
from typing import NamedTuple

from scoring.static.binding import bind
from scoring.static.definitions import Definition
from scoring.static.gherkin import GherkinStep, scenarios_in
from scoring.static.modules import Function, Module
from scoring.strengthening.changes import Change, Kind, Splice
from scoring.strengthening.probes import Answer, Probe, texts_in
from scoring.strengthening.promises import Pin, Source
from scoring.strengthening.step_body import StepBody, ends_the_browser
from scoring.strengthening.style import Style
from scoring.strengthening.surveyed import Surveyed
from scoring.strengthening.workshop import Workshop, keys_of
from scoring.strengthening.writing import Sentence, Writer, sentence_for, subject_of
from scoring.values import Place


class Wanted(NamedTuple):
    probe: Probe
    moment: int
    named_by: Source | None
    belongs: bool
    """The step at that moment is about the probe's subject."""


def placed(workshop: Workshop, test: Surveyed, wanted: Wanted) -> Change | None:
    if wanted.belongs and (change := _within_step(workshop, test, wanted, spelled_out=False)):
        return change
    return _as_new_step(test, wanted) or _within_step(workshop, test, wanted, spelled_out=True)


def _within_step(workshop: Workshop, test: Surveyed, wanted: Wanted, *, spelled_out: bool) -> Change | None:
    """Unless `spelled_out`, a step with parameters takes only an assertion that is in their terms."""
    probe, definition = wanted.probe, test.analysis.bindings[test.steps[wanted.moment]]
    if definition is None or (uses := workshop.uses(definition.module, definition.function)) is None:
        return None
    module, function, body = definition.module, definition.function, StepBody(definition.module, definition.function)
    style = Style(module, test.analysis.modules)
    if not (driver := style.driver(body.context)) or (end := body.end_of_its_work()) is None:
        return None
    versions = set()
    for each, moment in uses:
        answer, arguments = probe.ask(page := each.pages[moment]), _arguments(definition, each.steps[moment])
        is_general = (
            bool(texts_in(answer)) and set(texts_in(answer)) <= set(arguments) and not set(probe.names) & set(arguments)
        )
        outcomes = [each.steps[at] for at in each.outcomes_around(moment)]
        if body.is_parameterised and not (is_general or (spelled_out and len(uses) == 1)):
            return None
        if answer is None or not each.is_steady(probe, moment) or each.promises.contradiction(probe, answer, outcomes):
            return None
        element = (
            None if probe.many else body.variable_for(probe.places(page), page, {v: k for k, v in arguments.items()})
        )
        lines = Writer(style, driver, function, arguments).assertion(probe, answer, element)
        versions.add(tuple(tuple(end.indent + line for line in part) for part in lines))
    if len(versions) > 1:
        return None
    splices = [Splice(module.path, end.line, end.line, part) for part in versions.pop() if part]
    return _change(
        wanted,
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


def _as_new_step(test: Surveyed, wanted: Wanted) -> Change | None:
    probe, answer = wanted.probe, wanted.probe.ask(test.pages[wanted.moment])
    alike = [at for at in test.outcomes_around(wanted.moment) if probe.ask(test.pages[at]) == answer]
    above = next((test.steps[at] for at in reversed(alike) if _can_be_followed(test, test.steps[at])), None)
    model = test.analysis.bindings[above] if above else None
    if not (above and model and model.matcher.NAME in ("parse", "cfparse")) or test.analysis.scenario.language != "en":
        return None
    last = _last_outcome(test)
    style, context = (
        Style(last.module, test.analysis.modules),
        StepBody(last.module, last.function).context or "context",
    )
    if not (sentence := sentence_for(probe, answer, style)) or not (driver := style.driver(context)):
        return None
    if bind(GherkinStep("And", "then", sentence.text, above.file, 0), test.analysis.definitions.known):
        return None
    lines = Writer(style, driver, None, {answer: sentence.expected} if sentence.expected else {}).assertion(
        probe, answer
    )
    code = _definition(sentence, last, style, context, [*lines.lookup, *lines.check])
    written = test.test.behave_project.files[above.file].split("\n")[above.line - 1]
    splices = (
        Splice(above.file, above.line + 1, above.line + 1, (f"{_indent_of_and(test, written)}And {sentence.text}",)),
        *style.imports,
        Splice(last.module.path, (end := (last.function.end_lineno or 0) + 1), end, code),
    )
    return _change(wanted, test, Place(file=above.file, line=above.line), splices, keys_of([test]))


def _can_be_followed(test: Surveyed, step: GherkinStep) -> bool:
    """It has no table, leaves the browser open, and is this test's alone, as one of an Outline is not."""
    project, definition = test.test.behave_project, test.analysis.bindings[step]
    scenarios = scenarios_in(project.files[step.file], project.language)
    sharing = sum(other.line == step.line for scenario in scenarios for other in scenario.all_steps)
    return bool(
        definition
        and sharing == 1
        and not step.data.strip()
        and not ends_the_browser(definition.function, definition.module)
    )


def _last_outcome(test: Surveyed) -> Definition:
    """The same for all tests of a project, so that a new step which several need is defined once."""
    known = test.analysis.definitions.known
    usable = [
        found
        for found in known
        if not found.conditional and found.matcher and found.matcher.NAME in ("parse", "cfparse")
    ]
    return max(
        reversed(usable or known),
        key=lambda found: (sum(o.type == "then" and o.module is found.module for o in known), found.type == "then"),
    )


def _definition(sentence: Sentence, last: Definition, style: Style, context: str, body: list[str]) -> tuple[str, ...]:
    module, function = last.module, last.function
    decorator = ast.unparse(last.decorator.func) if last.type == "then" else style.name("behave.then")
    is_double = re.search(r"\(\s*u?\"", module.lines[last.decorator.lineno - 1]) or (
        style.quote == '"' and _has_double_patterns(module)
    )
    pattern = f'"{sentence.pattern}"' if is_double and '"' not in sentence.pattern else repr(sentence.pattern)
    words = re.sub(r"\W+", "_", re.sub(r'^the |"?\{.*', "", sentence.pattern)).strip("_")
    prefix = re.match(r"(step_then_|step_|then_)?", function.name)
    name = (
        function.name if function.name == "step_impl" else style.variable(f"{prefix[0] if prefix else ''}{words}", None)
    )
    indent = style.indent(function.body[0]) if function.body[0].lineno > function.lineno else "    "
    header = f"def {name}({', '.join([context, *['expected'] * bool(sentence.expected)])}):"
    return (
        *[""] * _blank_lines_above(function, module),
        f"@{decorator}({pattern})",
        header,
        *(indent + line for line in body),
    )


def _has_double_patterns(module: Module) -> bool:
    return bool(re.search(r"^@\w+\(\"", module.source, re.MULTILINE))


def _blank_lines_above(function: Function, module: Module) -> int:
    return (
        2
        if not "".join(
            module.lines[function.decorator_list[0].lineno - 3 : function.decorator_list[0].lineno - 1]
        ).strip()
        else 1
    )


def _indent_of_and(test: Surveyed, otherwise: str) -> str:
    lines = test.test.behave_project.files[test.test.feature_file].split("\n")
    model = next((lines[step.line - 1] for step in test.steps.values() if step.keyword == "And"), otherwise)
    return model[: len(model) - len(model.lstrip())]


def _change(wanted: Wanted, test: Surveyed, place: Place, splices: tuple[Splice, ...], keys: tuple[str, ...]) -> Change:
    subject, answer = subject_of(wanted.probe), wanted.probe.ask(test.pages[wanted.moment])
    pin = Pin(
        subject=subject, value=repr(list(answer) if isinstance(answer, tuple) else answer), named_by=wanted.named_by
    )
    return Change(Kind.ASSERTION, place, splices, f"No check noticed a wrong {subject}.", keys, (pin,))
