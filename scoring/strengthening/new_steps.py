"""An assertion as a Then step of its own: one line in the scenario and, if the suite has none, a definition."""

import ast
import re
from collections import Counter

from scoring.analysis.steps.binding import bind
from scoring.analysis.steps.definitions import Definition
from scoring.analysis.steps.gherkin import GherkinStep, scenarios_in
from scoring.model.values import Place
from scoring.strengthening.borrowing import accessor_for, step_for
from scoring.strengthening.changes import Change, Splice
from scoring.strengthening.group import Group, keys_of
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.page import DIALOGS
from scoring.strengthening.phrasing import Sentence, sentence_for
from scoring.strengthening.step_body import StepBody, ends_the_browser
from scoring.strengthening.style import Style
from scoring.strengthening.wanted import Wanted
from scoring.strengthening.writing import INDENT, Writer


def as_existing_step(group: Group, test: InspectedTest, wanted: Wanted) -> Change | None:
    answer, moment = wanted.answer(test), _moment_for(test, wanted)
    is_plain = isinstance(answer, str) and re.fullmatch(r'[^"\n]+', answer)
    text = step_for(group, wanted.probe, str(answer)) if is_plain else None
    return None if moment is None or text is None else _change(test, wanted, moment, text, ())


def as_new_step(group: Group, test: InspectedTest, wanted: Wanted) -> Change | None:
    probe, answer, analysis = wanted.probe, wanted.answer(test), test.analysis
    if (moment := _moment_for(test, wanted)) is None or (last := _last_outcome(test)) is None:
        return None
    style, context = Style(last.module, analysis.modules), StepBody(last.module, last.function).context or "context"
    sentence, driver = sentence_for(probe, answer, style, analysis.scenario.steps), style.driver(context)
    if not (sentence and driver) or bind(GherkinStep("", "then", sentence.text, "", 0), analysis.definitions.known):
        return None
    writer = Writer(style, driver, None, {answer: sentence.expected} if sentence.expected else {})
    body = writer.assertion(probe, answer, accessor=accessor_for(group, probe, context))
    code, end = _definition(sentence, last, style, context, body), (last.function.end_lineno or 0) + 1
    splices = (*style.imports, Splice(last.module.path, end, end, code, sentence.pattern))
    return _change(test, wanted, moment, sentence.text, splices)


def _change(test: InspectedTest, wanted: Wanted, moment: int, text: str, code: tuple[Splice, ...]) -> Change:
    place = Place(file=test.steps[moment].file, line=test.steps[moment].line)
    return wanted.change(test, place, (*_in_the_scenario(test, moment, text), *code), keys_of([test]))


def _moment_for(test: InspectedTest, wanted: Wanted) -> int | None:
    """The last at which a step can be added and finds that answer."""
    outcomes = test.outcomes_around(wanted.moment)
    moments = [*[at for at in test.steps if at < outcomes[0]][-1:], *outcomes] if outcomes else [wanted.moment]
    fitting = (at for at in reversed(moments) if wanted.probe.ask(test.pages[at]) == wanted.answer(test))
    return next((at for at in fitting if _can_follow(test, at) and test.analysis.scenario.language == "en"), None)


def _can_follow(test: InspectedTest, moment: int) -> bool:
    """The step has no table, leaves the page free to read, and is this test's alone, unlike one of an Outline."""
    step, project = test.steps[moment], test.test.project
    definition, scenarios = test.analysis.bindings[step], scenarios_in(project.files[step.file], project.language)
    sharing = sum(other.line == step.line for scenario in scenarios for other in scenario.all_steps)
    is_last_to_look = not definition or ends_the_browser(definition.function, definition.module)
    news = test.runs.first.observations[moment].changes
    return sharing == 1 and not (step.data.strip() or is_last_to_look or any(fact.startswith(DIALOGS) for fact in news))


def _in_the_scenario(test: InspectedTest, moment: int, text: str) -> list[Splice]:
    above, lines = test.steps[moment], test.test.project.files[test.test.file].split("\n")

    def line(keyword: str, rest: str) -> tuple[str]:
        model = lines[next((step for step in test.steps.values() if step.keyword == keyword), above).line - 1]
        return (f"{model[: len(model) - len(model.lstrip())]}{keyword} {rest}",)

    splices = [
        Splice(above.file, above.line + 1, above.line + 1, line("And" if above.type == "then" else "Then", text))
    ]
    below = test.step_after(moment)
    # After a Then, its And would be a Then too.
    if above.type != "then" and below and below.type == "when" and below.keyword != "When":
        splices.append(
            Splice(below.file, below.line, below.line + 1, line("When", lines[below.line - 1].split(None, 1)[1]))
        )
    return splices


def _last_outcome(test: InspectedTest) -> Definition | None:
    """The same for all tests of a project, so that a new step which several need is defined once."""
    outcomes = [found for found in test.analysis.definitions.known if found.type in ("then", "step")]
    sizes = Counter(found.module.path for found in outcomes)
    usable = (
        found
        for found in reversed(outcomes)
        if not found.conditional and found.matcher and "parse" in found.matcher.NAME
    )
    return max(usable, key=lambda found: sizes[found.module.path], default=None)


def _definition(sentence: Sentence, last: Definition, style: Style, context: str, body: list[str]) -> tuple[str, ...]:
    module, function = last.module, last.function
    decorator = ast.unparse(last.decorator.func) if last.type == "then" else style.name("behave.then")
    is_double = '"' not in sentence.pattern and re.search(r'^@\w+\("', module.source, re.MULTILINE)
    pattern = f'"{sentence.pattern}"' if is_double else repr(sentence.pattern)
    prefix = "".join(re.findall(r"^(?:step_then_|step_|then_)", function.name))
    said = re.sub(r'^the |element with \S+ | (the )?"?\{.*|"', "", sentence.pattern)
    said = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", said).lower()
    name = function.name if function.name == "step_impl" else style.variable(prefix + said, "too", None)
    indent = style.indent(function.body[0]) if function.body[0].lineno > function.lineno else INDENT
    top = function.decorator_list[0].lineno - 1
    blank_lines = [""] * (1 if "".join(module.lines[max(0, top - 2) : top]).strip() else 2)
    header = f"def {name}({', '.join([context, *['expected'] * bool(sentence.expected)])}):"
    return (*blank_lines, f"@{decorator}({pattern})", header, *(indent + line for line in body))
