"""Places a check of what a test has to catch as it happens: a dialog, a request or a new tab."""

import ast
import re
from collections.abc import Sequence

from scoring.analysis.steps.modules import walk_scope
from scoring.model.values import Place
from scoring.strengthening.changes import Change, Splice
from scoring.strengthening.group import Group, Use, keys_of
from scoring.strengthening.inspected import InspectedTest, own_function
from scoring.strengthening.pages.locators import By
from scoring.strengthening.pages.page import DIALOGS, TOP, Page
from scoring.strengthening.pages.queries import Aspect, Query
from scoring.strengthening.placing.own_statements import statement_of
from scoring.strengthening.reading.source import has_its_lines, inserted, written
from scoring.strengthening.wanted import Wanted
from scoring.strengthening.writers import SeleniumWriter, writer_for
from scoring.strengthening.writers.listening import around
from scoring.strengthening.writers.playwright import PlaywrightWriter

LISTENS_FOR_DIALOGS = re.compile(r"""\.(on|once)\(\s*['"]dialog['"]""")


def as_an_event(group: Group, test: InspectedTest, wanted: Wanted) -> Change | None:
    if not test.uses_playwright:
        return _before_the_dialog_closes(group, test, wanted) if wanted.query.aspect is Aspect.DIALOG else None
    happened = next((at for at, page in enumerate(test.pages) if _has_happened(wanted.query, page)), None)
    if happened is None or test.test.has_gherkin:
        return None
    moment = test.action_before(happened)
    module, function = own_function(test.analysis)
    action = statement_of(test, moment)
    uses = group.uses(test, wanted.moment)
    answer = wanted.answer(test)
    dialogs = sum(fact.startswith(DIALOGS) for fact in test.pages[wanted.moment].events)
    is_the_first = wanted.query.aspect is not Aspect.DIALOG or dialogs == 1
    if not (isinstance(action, ast.Expr) and uses and wanted.is_alike_in(test, uses) and is_the_first):
        return None
    writer = writer_for(test, test.scope(module, function, action.lineno))
    if not isinstance(writer, PlaywrightWriter):
        return None
    code = (written(own, home) for own, home in test.analysis.functions.items())
    handles_dialogs = any(map(LISTENS_FOR_DIALOGS.search, (written(function, module), *code)))
    splices = around(action, writer, wanted.query, answer, handles_dialogs=handles_dialogs)
    if splices is None:
        return None
    return _change(test, wanted, Place(file=module.path, line=action.lineno), [*writer.imports, *splices], uses)


def _has_happened(query: Query, page: Page) -> bool:
    first = query.locator.parts[0]
    if first.by is By.TAB:
        return page.get(f"{TOP} {first.value}", "location") is not None
    return query.aspect.is_an_event and query.ask(page) is not None


def _before_the_dialog_closes(group: Group, test: InspectedTest, wanted: Wanted) -> Change | None:
    """Selenium leaves a dialog open until the test answers it."""
    code = test.code_at(wanted.moment)
    uses = group.uses(test, wanted.moment)
    if code is None or uses is None or not wanted.is_alike_in(test, uses):
        return None
    for node in (inner for statement in code.statements for inner in (statement, *walk_scope(statement))):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(dialog, "accept" | "dismiss"), [])) if has_its_lines(
                node, code.module
            ):
                writer = writer_for(test, test.scope(code.module, code.function, node.lineno))
                if isinstance(writer, SeleniumWriter):
                    lines = writer.comparison(f"{written(dialog, code.module)}.text", wanted.query, wanted.answer(test))
                    place = Place(file=code.module.path, line=node.lineno)
                    return _change(test, wanted, place, [inserted(lines, node.lineno, node, code.module)], uses)
    return None


def _change(test: InspectedTest, wanted: Wanted, place: Place, splices: list[Splice], uses: Sequence[Use]) -> Change:
    return wanted.change(test, place, tuple(splices), keys_of(each for each, _ in uses))
