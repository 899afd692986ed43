"""Writes Playwright's code that listens, while a statement runs, for a dialog, a request or a new tab."""

import ast
import re
from dataclasses import replace

from scoring.strengthening.changes import Splice
from scoring.strengthening.pages.locators import Locator
from scoring.strengthening.pages.queries import Answer, Aspect, Query, stored_data
from scoring.strengthening.reading.source import inserted, line_after, lines_of, written
from scoring.strengthening.writers.playwright import PlaywrightWriter
from scoring.strengthening.writers.syntax import ScriptSyntax


def around(
    action: ast.stmt, writer: PlaywrightWriter, query: Query, answer: Answer, *, handles_dialogs: bool
) -> list[Splice] | None:
    """Playwright does not dismiss a dialog that something listens for. So the change does, unless the test does."""
    syntax = writer.syntax
    module = syntax.module
    name = query.aspect.value if query.aspect.is_an_event else "popup"
    if re.search(rf"\b{name}(Promise|_info|\b(?![\w'\"]) =)|\"\"\"", written(syntax.function, module)):
        return None
    spell = _in_a_script if isinstance(syntax, ScriptSyntax) else _in_python
    before, after = spell(writer, name, query, answer)
    if query.aspect is Aspect.DIALOG and not handles_dialogs:
        handler = (
            "(dialog) => dialog.dismiss()" if isinstance(syntax, ScriptSyntax) else "lambda dialog: dialog.dismiss()"
        )
        before.insert(0, f"{writer.use_the_page()}.once({syntax.literal('dialog')}, {handler}){syntax.ending}")
    if not query.aspect.is_an_event:
        in_the_tab = replace(writer, tabs={Locator(query.locator.parts[:1]): name}).assertion(query, answer)
        if in_the_tab is None:
            return None
        after += in_the_tab
    above = inserted(before, action.lineno, action, module)
    below = inserted(after, line_after(action), action, module)
    if isinstance(syntax, ScriptSyntax):
        return [above, below]
    within = (syntax.indent + line for line in lines_of(action, module))
    return [Splice(module.path, action.lineno, line_after(action), (*above.lines, *within, *below.lines))]


def _in_a_script(writer: PlaywrightWriter, name: str, query: Query, answer: Answer) -> tuple[list[str], list[str]]:
    syntax = writer.syntax
    literal = syntax.literal
    wait = f"waitForEvent({literal(name)})"
    after = [f"const {name} = await {name}Promise"]
    if query.aspect is Aspect.REQUEST:
        method, _, path = query.selector.partition(" ")
        wait = f"waitForRequest((sent) => sent.method() === {literal(method)} && sent.url().endsWith({literal(path)}))"
        after.append(f"{syntax.expect()}(request.postDataJSON()).toEqual({literal(stored_data(str(answer)))})")
    elif query.aspect is Aspect.DIALOG:
        after.append(f"{syntax.expect()}(dialog.message()).toBe({literal(answer)})")
    return [f"const {name}Promise = {writer.use_the_page()}.{wait}{syntax.ending}"], [
        line + syntax.ending for line in after
    ]


def _in_python(writer: PlaywrightWriter, name: str, query: Query, answer: Answer) -> tuple[list[str], list[str]]:
    syntax = writer.syntax
    literal = syntax.literal
    wait = "expect_popup()"
    after = [f"{name} = {syntax.awaiting}{name}_info.value"]
    if query.aspect is Aspect.REQUEST:
        method, _, path = query.selector.partition(" ")
        wait = f"expect_request(lambda sent: sent.method == {literal(method)} and sent.url.endswith({literal(path)}))"
        after.append(f"assert request.post_data_json == {literal(stored_data(str(answer)))}")
    elif query.aspect is Aspect.DIALOG:
        wait = f"expect_event({literal(name)})"
        after.append(f"assert dialog.message == {literal(answer)}")
    return [f"{'async ' if syntax.awaiting else ''}with {writer.use_the_page()}.{wait} as {name}_info:"], after
