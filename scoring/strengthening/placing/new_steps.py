"""Writes an assertion as a Then step: one line in the scenario and, if the suite has none, a definition."""

import ast
import re
from collections import Counter

from scoring.analysis.steps.binding import bind
from scoring.analysis.steps.definitions import Definition
from scoring.analysis.steps.gherkin import GherkinStep, scenarios_in
from scoring.model.values import Place
from scoring.strengthening.changes import Change, Splice
from scoring.strengthening.group import Group, keys_of
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.pages.page import DIALOGS
from scoring.strengthening.phrasing import Sentence, sentence_for
from scoring.strengthening.placing.borrowing import lines_for, step_for
from scoring.strengthening.placing.step_body import StepBody, ends_the_browser
from scoring.strengthening.reading.source import indent_of, line_after
from scoring.strengthening.reading.style import Style
from scoring.strengthening.wanted import Wanted
from scoring.strengthening.writers import writer_for
from scoring.strengthening.writers.selenium import INDENT


def as_existing_step(group: Group, test: InspectedTest, wanted: Wanted) -> Change | None:
    answer = wanted.answer(test)
    moment = _moment_for(test, wanted)
    if not (isinstance(answer, str) and re.fullmatch(r'[^"\n]+', answer)):
        return None
    text = step_for(group, wanted.query, answer, must_wait=wanted.must_wait(test))
    if moment is None or text is None:
        return None
    return _change(test, wanted, moment, text, ())


def as_new_step(group: Group, test: InspectedTest, wanted: Wanted) -> Change | None:
    query = wanted.query
    answer = wanted.answer(test)
    analysis = test.analysis
    moment = _moment_for(test, wanted)
    if moment is None:
        return None
    last = _last_outcome(test)
    if last is None:
        return None
    style = Style(last.module, analysis.modules)
    context = StepBody(last.module, last.function).context or "context"
    sentence = sentence_for(query, answer, style, analysis.scenario.steps)
    if sentence is None or bind(GherkinStep("", "then", sentence.text, "", 0), analysis.definitions):
        return None
    scope = test.scope(last.module, last.function, last.function.lineno)
    writer = writer_for(test, scope, {answer: sentence.expected} if sentence.expected else {}, is_in_a_new_step=True)
    body = lines_for(group, test, wanted._replace(moment=moment), writer, context) if writer else None
    if writer is None or body is None:
        return None
    code = _definition(sentence, last, style, context, body)
    end = line_after(last.function)
    splices = (*style.imports, *writer.imports, Splice(last.module.path, end, end, code, sentence.pattern))
    return _change(test, wanted, moment, sentence.text, splices)


def _change(test: InspectedTest, wanted: Wanted, moment: int, text: str, code: tuple[Splice, ...]) -> Change:
    place = Place(file=test.steps[moment].file, line=test.steps[moment].line)
    return wanted.change(test, place, (*_in_the_scenario(test, moment, text), *code), keys_of([test]))


def _moment_for(test: InspectedTest, wanted: Wanted) -> int | None:
    """Returns the last moment at which a step can be added and finds the wanted answer."""
    outcomes = test.outcomes_around(wanted.moment)
    if outcomes:
        earlier = [at for at in test.steps if at < outcomes[0]]
        moments = [*earlier[-1:], *outcomes]
    else:
        moments = [wanted.moment]
    for at in reversed(moments):
        finds_the_answer = wanted.query.ask(test.pages[at]) == wanted.answer(test)
        if finds_the_answer and _can_follow(test, at) and test.analysis.scenario.language == "en":
            return at
    return None


def _can_follow(test: InspectedTest, moment: int) -> bool:
    """The step must have no table, leave the page free to read, and be this test's alone, unlike an Outline's."""
    step = test.steps[moment]
    project = test.test.project
    definition = test.analysis.bindings[step]
    scenarios = scenarios_in(project.files[step.file], project.language)
    sharing = sum(other.line == step.line for scenario in scenarios for other in scenario.all_steps)
    may_end_the_browser = not definition or ends_the_browser(definition.function, definition.module)
    changed_facts = test.runs.first.observations[moment].changes
    if sharing != 1 or step.data.strip() or may_end_the_browser:
        return False
    return not any(fact.startswith(DIALOGS) for fact in changed_facts)


def _in_the_scenario(test: InspectedTest, moment: int, text: str) -> list[Splice]:
    above = test.steps[moment]
    lines = test.test.project.files[test.test.file].split("\n")

    def line(keyword: str, rest: str) -> tuple[str]:
        alike = next((step for step in test.steps.values() if step.keyword == keyword), above)
        example = lines[alike.line - 1]
        indent = example[: len(example) - len(example.lstrip())]
        return (f"{indent}{keyword} {rest}",)

    keyword = "And" if above.type == "then" else "Then"
    splices = [Splice(above.file, above.line + 1, above.line + 1, line(keyword, text))]
    below = test.step_after(moment)
    # After a Then, its And would be a Then too.
    if above.type != "then" and below and below.type == "when" and below.keyword != "When":
        after_keyword = lines[below.line - 1].split(None, 1)[1]
        splices.append(Splice(below.file, below.line, below.line + 1, line("When", after_keyword)))
    return splices


def _last_outcome(test: InspectedTest) -> Definition | None:
    """Returns the definition below which new steps go.

    It is the same for all tests of a project, so that a new step which several need is defined once.
    """
    outcomes = [found for found in test.analysis.definitions.known if found.type in ("then", "step")]
    sizes = Counter(found.module.path for found in outcomes)
    usable = (
        found
        for found in reversed(outcomes)
        if not found.conditional and found.matcher and "parse" in found.matcher.NAME
    )
    return max(usable, key=lambda found: sizes[found.module.path], default=None)


def _definition(sentence: Sentence, last: Definition, style: Style, context: str, body: list[str]) -> tuple[str, ...]:
    module = last.module
    function = last.function
    decorator = ast.unparse(last.decorator.func) if last.type == "then" else style.name("behave.then")
    is_double = '"' not in sentence.pattern and re.search(r'^@\w+\("', module.source, re.MULTILINE)
    pattern = f'"{sentence.pattern}"' if is_double else repr(sentence.pattern)
    name = _function_name(sentence, last.function.name, style)
    indent = indent_of(function.body[0], module) if function.body[0].lineno > function.lineno else INDENT
    top = function.decorator_list[0].lineno - 1
    lines_above = module.lines[max(0, top - 2) : top]
    blank_lines = [""] if "".join(lines_above).strip() else ["", ""]
    parameters = f"{context}, expected" if sentence.expected else context
    header = f"def {name}({parameters}):"
    return (*blank_lines, f"@{decorator}({pattern})", header, *(indent + line for line in body))


def _function_name(sentence: Sentence, neighbour: str, style: Style) -> str:
    """Names a new step's function in the manner of its neighbour."""
    if neighbour == "step_impl":
        return neighbour
    prefix = "".join(re.findall(r"^(?:step_then_|step_|then_)", neighbour))
    words = re.sub(r'^the |element with \S+ | (the )?"?\{.*|"', "", sentence.pattern)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", words).lower()
    return style.variable(prefix + words, "too", None)
